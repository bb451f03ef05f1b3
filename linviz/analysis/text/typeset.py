"""Formulas as SVG, and where they stand in a text."""

import re
from collections.abc import Iterator

from linviz.base.notices import Refusal
from linviz.base.pacing import require_worker
from linviz.jobs.job import analysis

FONT_PIXELS = 20
LONGEST_FORMULA = 1000
FORMULA = re.compile(r"(?<!\\)\$(?=\S)((?:\\.|[^$\\])+?)(?<=\S)\$(?!\d)")
"""No space just inside the dollar signs and no digit after them, so that prices such as $5 and $10 stay text."""
DOUBLE_DOLLARS = re.compile(r"(?<!\\)\$\$\s*([^$]*[^$\s])\s*\$\$(?!\d)")
SIGN = re.compile(r"\\text\w*\{[^{}]*\}|((?:[=<>(\[,]|\\(?:[lg]eq?|neq?|approx|cdot|times|to))\s*)(-|\+|\\pm\b)")
"""A sign that no term precedes. Text is matched only to be passed over."""


def split_formulas(text: str) -> Iterator[tuple[str, bool]]:
    """Each piece, and whether it is a formula. `\\$` is always a dollar sign."""
    text = DOUBLE_DOLLARS.sub(lambda found: f"${' '.join(found[1].split())}$", text)
    for index, piece in enumerate(FORMULA.split(text)):
        if piece:
            yield (piece, True) if index % 2 else (piece.replace("\\$", "$"), False)


@analysis
def typeset(latex: str, inline: bool = False) -> bytes:
    """Typeset LaTeX as an SVG of black outlines, with the baseline at 0."""
    if len(latex) > LONGEST_FORMULA:
        raise Refusal(f"A formula has at most {LONGEST_FORMULA:,} characters.")
    require_worker()  # the import alone would stall the window
    import ziamath

    ziamath.config.svg2 = False  # Qt cannot draw SVG 2 symbols
    # ziamath would space every sign like a subtraction, and draw \sim as an accent.
    spaced = SIGN.sub(lambda found: f"{found[1]}{{{found[2]}}}" if found[1] else found[0], latex)
    spaced = re.sub(r"\\sim(?![a-zA-Z])", "\N{TILDE OPERATOR}", spaced)
    try:
        return str(ziamath.Latex(spaced, size=FONT_PIXELS, inline=inline).svg()).encode()
    except Exception:  # the parser's errors have no narrower class in common
        raise Refusal(f"${latex}$ is not a formula that can be typeset.") from None

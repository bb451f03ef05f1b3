"""The fitted equation, and any text, as LaTeX."""

import re

from linviz.analysis.weights.equation import equation_in
from linviz.base.notices import Refusal
from linviz.base.text import without_control_characters
from linviz.jobs.requests import FitRequest
from linviz.scene.scene import Scene

TERMS_PER_LINE = 5
TEXT_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "{}$&#%_"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)
SYMBOLS = str.maketrans(
    {"−": "-", "×": r" \times ", "·": r" \cdot ", "π": r"\pi ", "½": r"\frac{1}{2}", "′": "'", "…": r"\ldots"}
    | {"ŷ": r"\hat{y}", "\xa0": r"\,", "[": "_{", "]": "}"}
)
SYMBOLS_IN_TEXT = str.maketrans(
    {"−": "$-$", "×": r"$\times$", "·": r"$\cdot$", "±": r"$\pm$", "≈": r"$\approx$", "∞": r"$\infty$", "–": "--"}
    | {"σ": r"$\sigma$", "λ": r"$\lambda$", "χ": r"$\chi$", "δ": r"$\delta$", "π": r"$\pi$", "ŷ": r"$\hat{y}$"}
    | {"β": r"$\beta$", "γ": r"$\gamma$", "κ": r"$\kappa$", "≤": r"$\le$", "≥": r"$\ge$", "√": r"$\surd$"}
    | {"α": r"$\alpha$", "ρ": r"$\rho$", "…": r"\ldots{}", "“": "``", "”": "''"}
)
SCRIPTS = (("^", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"), ("_", "₀₁₂₃₄₅₆₇₈₉ₖ"))
PLAIN_SCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻₀₁₂₃₄₅₆₇₈₉ₖ", "0123456789-0123456789k")


def equation_latex(scene: Scene) -> str:
    """The equation for math mode with amsmath, followed by the definitions of its variables."""
    request = FitRequest.of(scene)
    if not request.model.linear:
        raise Refusal(f"{request.model.title} has no equation. Choose a linear model.")
    # The user's words are kept out of the equation until the rest of it is LaTeX, so that none is taken for maths.
    words: list[str] = []

    def placeholder(word: str) -> str:
        if re.fullmatch("[A-Za-z]", word):
            return word
        words.append(word)
        return f"<{len(words) - 1}>"

    shown = equation_in(request, placeholder)
    lines = [part for line in shown.lines() for part in _wrapped(line)]
    lines += [line.replace(" = ", " &= ") if " = " in line else f"& {line}" for line in shown.definitions]
    if len(lines) == 1:
        maths = _maths(lines[0].replace("&", ""))
    else:
        maths = "\\begin{aligned}\n" + " \\\\\n".join(map(_maths, lines)) + "\n\\end{aligned}"
    return re.sub(r"<(\d+)>", lambda found: _text(words[int(found[1])]), maths)


def text_latex(text: str) -> str:
    """Escape text for text mode. Symbols that pdfLaTeX cannot read become inline maths."""
    text = text.translate(TEXT_ESCAPES)
    for mark, characters in SCRIPTS:
        text = re.sub(f"[{characters}]+", "${}" + mark + r"{\g<0>}$", text)
    return text.translate(PLAIN_SCRIPTS).translate(SYMBOLS_IN_TEXT)


def _wrapped(line: str) -> list[str]:
    side, _, total = line.partition(" = ")
    terms = [re.sub("^([+−])\xa0", r"\1 ", term) for term in total.split(" ")]
    first, *rest = (" ".join(terms[at : at + TERMS_PER_LINE]) for at in range(0, len(terms), TERMS_PER_LINE))
    return [f"{side} &= {first}", *(rf"&\quad {more}" for more in rest)]


def _maths(line: str) -> str:
    line = re.sub(r"(?: [A-Za-z][A-Za-z-]+(?= ))+ ", r"\\text{\g<0>}", line)
    line = re.sub(r"(sin|cos|exp)\(", r"\\\1(", line).replace("score(", r"\operatorname{score}(")
    for mark, characters in SCRIPTS:
        line = re.sub(f"[{characters}]+", mark + r"{\g<0>}", line)
    return line.translate(PLAIN_SCRIPTS).translate(SYMBOLS)


def _text(word: str) -> str:
    return r"\text{" + text_latex(without_control_characters(" ".join(word.split()))) + "}"

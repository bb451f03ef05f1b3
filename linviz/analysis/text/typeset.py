"""Formulas as SVG."""

import math

from linviz.core.pacing import checkpoint
from linviz.jobs.job import analysis


@analysis
def typeset(latex: str) -> bytes:
    """Black outlines at 20 px."""
    checkpoint(math.inf)  # the import alone would stall the window
    import ziamath

    ziamath.config.svg2 = False  # Qt cannot draw SVG 2 symbols
    return str(ziamath.Latex(latex, size=20).svg()).encode()

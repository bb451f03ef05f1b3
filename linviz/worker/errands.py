"""One-off work, such as writing out a large table, that should never hold up the window."""

import math
from collections.abc import Callable, Hashable

from linviz.analysis.jobs import analysis
from linviz.core.pacing import checkpoint


@analysis
def text_from(function: Callable[..., str], *arguments: Hashable) -> str:
    checkpoint(math.inf)
    return function(*arguments)

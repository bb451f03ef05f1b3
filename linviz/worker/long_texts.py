"""One-off work, such as writing out a large table, that should never hold up the window."""

import math
from collections.abc import Callable, Hashable

from linviz.base.pacing import checkpoint
from linviz.jobs.job import analysis


@analysis
def text_from(function: Callable[..., str], *arguments: Hashable) -> str:
    checkpoint(math.inf)
    return function(*arguments)

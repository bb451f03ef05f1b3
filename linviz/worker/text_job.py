"""One-off work, such as writing out a large table, that should never hold up the window."""

from collections.abc import Callable, Hashable

from linviz.base.pacing import require_worker
from linviz.jobs.job import analysis


@analysis
def text_from(function: Callable[..., str], *arguments: Hashable) -> str:
    require_worker()
    return function(*arguments)

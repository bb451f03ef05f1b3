"""One row of the benchmark table, and the clock that fills it."""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from sklearn.exceptions import ConvergenceWarning


class Row(NamedTuple):
    work: str
    peer: str
    ours_ms: float
    peer_ms: float
    target: float
    """How many times faster than the peer we mean to be."""
    accuracy: str


def once_ms(function: Callable[[], object]) -> float:
    """The processor time of one run, for work that takes seconds."""
    began = time.process_time()
    function()
    return 1000 * (time.process_time() - began)


def best_ms(function: Callable[[], object], *, seconds: float = 1.0) -> float:
    """The least processor time of the runs that fit in `seconds`, and of at least two."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < 1000 * seconds:
        times.append(once_ms(function))
    return min(times)


def races(rows: Iterable[Row]) -> Iterator[tuple[str, ...]]:
    warnings.simplefilter("ignore", ConvergenceWarning)
    yield "Work", "Peer", "linviz", "Peer's time", "Times faster", "Target", "Accuracy"
    for row in rows:
        times = (f"{ms:,.1f} ms" for ms in (row.ours_ms, row.peer_ms))
        yield row.work, row.peer, *times, f"{row.peer_ms / row.ours_ms:.1f}×", f"{row.target:g}×", row.accuracy

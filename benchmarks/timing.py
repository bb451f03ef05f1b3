"""One row of the benchmark table, and the clock that fills it."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    peer: str
    ours_ms: float
    peer_ms: float
    target: float
    """How many times faster than the peer we mean to be."""
    accuracy: str


def best_ms(function: Callable[[], object], *, seconds: float = 1.0) -> float:
    """The fastest of the runs that fit in `seconds`, and of at least two. Other load can only slow a run."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < seconds:
        began = time.perf_counter()
        function()
        times.append(time.perf_counter() - began)
    return 1000 * min(times)

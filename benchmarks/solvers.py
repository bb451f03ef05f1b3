"""Each solver beside its peer."""

import warnings
from collections.abc import Iterator
from itertools import chain

from sklearn.exceptions import ConvergenceWarning

from benchmarks import classification_solvers, regression_solvers


def table() -> Iterator[tuple[str, ...]]:
    warnings.simplefilter("ignore", ConvergenceWarning)
    yield "Work", "Peer", "linviz", "Peer's time", "Times faster", "Target", "Accuracy"
    for row in chain(regression_solvers.rows(), classification_solvers.rows()):
        times = (f"{ms:,.1f} ms" for ms in (row.ours_ms, row.peer_ms))
        yield row.work, row.peer, *times, f"{row.peer_ms / row.ours_ms:.1f}×", f"{row.target:g}×", row.accuracy

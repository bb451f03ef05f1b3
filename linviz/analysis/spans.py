"""Which class or cluster wins along one input."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.jobs import Job, analysis
from linviz.analysis.slices import Slice, curve, inputs_on
from linviz.analysis.training import Solution
from linviz.core.arrays import Indices, Vector

BISECTIONS = 6


class Spans(NamedTuple):
    edges: Vector
    """From the left end to the right."""
    winner: Indices
    """Between each two edges: a label or cluster index, or −1."""


@analysis
def spans(source: Job, at: Slice, left: float, right: float) -> Spans:
    solution: Solution = source.result()
    x = curve(source, at, left, right)[0]
    winner = solution.predict(inputs_on(at, x)).astype(np.intp)
    changes = np.flatnonzero(np.diff(winner))
    low, high = x[changes], x[changes + 1]
    for _ in range(BISECTIONS if len(changes) else 0):
        middle = (low + high) / 2
        stays = solution.predict(inputs_on(at, middle)) == winner[changes]
        low, high = np.where(stays, middle, low), np.where(stays, high, middle)
    return Spans(np.concatenate([[left], (low + high) / 2, [right]]), np.append(winner[changes], winner[-1]))

"""The intervals along one input in which each class or cluster is predicted."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.data.slices import Slice, curve, inputs_on
from linviz.analysis.fitting.training import Solution
from linviz.core.arrays import Indices, Vector
from linviz.jobs.job import Job, analysis

BISECTIONS = 6


class DecisionIntervals(NamedTuple):
    edges: Vector
    """The ends of the intervals, ascending."""
    winner: Indices
    """The predicted label or cluster index in each interval, or −1."""


@analysis
def decision_intervals(source: Job, at: Slice, left: float, right: float) -> DecisionIntervals:
    solution: Solution = source.result()
    x = curve(source, at, left, right)[0]
    winner = solution.predict(inputs_on(at, x)).astype(np.intp)
    changes = np.flatnonzero(np.diff(winner))
    low, high = x[changes], x[changes + 1]
    for _ in range(BISECTIONS if len(changes) else 0):
        middle = (low + high) / 2
        stays = solution.predict(inputs_on(at, middle)) == winner[changes]
        low, high = np.where(stays, middle, low), np.where(stays, high, middle)
    return DecisionIntervals(
        np.concatenate([[left], (low + high) / 2, [right]]), np.append(winner[changes], winner[-1])
    )

"""A regression as geometry: y, the columns of X and ŷ as vectors with one coordinate per training row."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import training_for
from linviz.analysis.fitting.training import Solution
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix, Vector
from linviz.core.linalg.factoring import RANK_TOLERANCE
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import FitRequest


class ColumnSpace(NamedTuple):
    """The vectors in three orthonormal directions: `rank` span the columns, and the last points toward y.

    However many rows there are, a plane and one more vector need no more than three, so lengths and angles are true.
    """

    rank: int
    columns: Matrix
    """One row per column of the design."""
    target: Vector
    fitted: Vector
    row_axes: Matrix
    """The direction of each row's own coordinate, if there are just three."""


@analysis
def column_space(source: Job, request: FitRequest) -> ColumnSpace:
    trained = training_for(request)
    design, target = trained.problem.design, trained.problem.target
    if len(target) < 3:
        raise Refusal("This picture has one direction per training point, and needs three. Add a point.")
    checkpoint(30.0 * design.size)
    span = _orthonormal(design, 3)
    if len(span) > 2:
        raise Refusal(
            "The columns span three directions or more, which leaves none to draw the residual in. "
            "Use two terms at most, such as an intercept and one feature at degree 1."
        )
    if not span or not target.any():
        raise Refusal("There is nothing to project: the targets, or all the columns, are 0.")
    # Where y lies in the span, any other direction will do.
    first, second, *others = _orthonormal(np.column_stack([*span, target, np.eye(len(target), 3)]), 3)
    directions = np.array([first, second, *others] if len(span) == 2 else [first, *others, second])
    directions[directions @ target < -RANK_TOLERANCE * np.abs(target).max()] *= -1
    solution: Solution = source.result()
    fitted = directions @ solution.outputs(trained.inputs)
    row_axes = directions.T if len(target) == 3 else np.zeros((0, 3))
    return ColumnSpace(len(span), (directions @ design).T, directions @ target, fitted, row_axes)


def _orthonormal(columns: Matrix, most: int) -> list[Vector]:
    """Gram–Schmidt from the left, passing over the columns that add nothing."""
    found: list[Vector] = []
    for column in columns.T:
        rest = column
        for direction in 2 * found:  # the second pass removes the rounding of the first
            rest = rest - (direction @ rest) * direction
        if np.linalg.norm(rest) > RANK_TOLERANCE * np.linalg.norm(column):
            found.append(rest / np.linalg.norm(rest))
        if len(found) == most:
            break
    return found

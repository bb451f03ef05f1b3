"""Best-subset regression: branch and bound over all subsets of few terms, and forward selection among many."""

from typing import NamedTuple

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Indices, Mask, Matrix, Vector
from linviz.core.linalg.factoring import RANK_TOLERANCE, column_norms, eliminate
from linviz.core.linalg.reduction import Reduction
from linviz.core.tolerances import SAME_KNOT

EXACT_LIMIT = 22
"""The most terms that are searched exactly. Each further one can double the time and the memory."""
ZERO_LOSS = 1e-27
"""A loss below this share of the empty model's is zero: it is the square of a rounding error."""


class Subsets:
    """Every subset that minimizes ½‖y − Xβ‖² + λ‖β‖₀ at some λ: the lower convex hull of loss against size."""

    def __init__(self, design: Matrix, target: Vector, free_intercept: bool = False) -> None:
        weights, members, losses, self.is_exact = subsets_by_size(design, target, free_intercept)
        sizes = _lower_hull(losses)
        self.knots: Vector = np.append(-np.diff(losses[sizes]) / np.diff(sizes), 0.0)
        """Descending to 0. At each but the last, the next larger subset takes over."""
        self._weights, self._members = weights[sizes], members[sizes]

    def path(self, lambdas: Vector) -> Matrix:
        """One row of weights per λ. On a knot, the larger subset is kept."""
        passed: Indices = (lambdas[:, None] <= self.knots[:-1] * (1 + SAME_KNOT)).sum(axis=1)
        return self._weights[passed]

    def events(self) -> tuple[tuple[float, int, str], ...]:
        """λ, the design column, and whether it `enters` or `leaves` there."""
        return tuple(
            (float(lam), int(column), event)
            for lam, above, below in zip(self.knots, self._members, self._members[1:], strict=False)
            for event, changed in (("leaves", above & ~below), ("enters", below & ~above))
            for column in np.flatnonzero(changed)
        )


class BySize(NamedTuple):
    """Each array has an entry for each size, from 0 to the number of independent columns."""

    weights: Matrix
    members: Mask
    losses: Vector
    is_exact: bool


def subsets_by_size(design: Matrix, target: Vector, free_intercept: bool = False) -> BySize:
    """Minimize ½‖y − Xβ‖² over the subsets of each size, also of the sizes that no λ selects."""
    reduced = Reduction(design, target, free_intercept)
    norms = column_norms(reduced.design)
    columns, is_exact = reduced.design / norms, len(norms) <= EXACT_LIMIT
    losses, members = _forward_selection(columns, reduced.target)
    if is_exact:
        _search(columns, reduced.target, losses, members)
    in_design = np.zeros((len(losses), reduced.width), dtype=bool)
    in_design[:, reduced.columns] = members
    return BySize(reduced.restore(_refitted(columns, reduced.target, members) / norms), in_design, losses, is_exact)


def _refitted(columns: Matrix, target: Vector, members: Mask) -> Matrix:
    """The least-squares slopes of each subset."""
    slopes = np.zeros(members.shape)
    if columns.shape[1] > EXACT_LIMIT:
        # Forward selection's subsets are nested, so one QR serves them all: three times as fast at 200 columns.
        order = np.argsort(-members.sum(axis=0), kind="stable")[: members[-1].sum()]
        triangle = _square_triangle(columns[:, order], target)[:-1]
        slopes[:, order] = np.linalg.solve(triangle[:, :-1], np.where(members[:, order].T, triangle[:, -1:], 0.0)).T
        return slopes + 0.0
    for row, chosen in zip(slopes, members, strict=True):
        checkpoint(len(columns) * int(chosen.sum()) ** 2)
        q, r = np.linalg.qr(columns[:, chosen])
        row[chosen] = np.linalg.solve(r, target @ q)
    return slopes


def _forward_selection(columns: Matrix, target: Vector) -> tuple[Vector, Mask]:
    """The loss and the members for each size up to the rank, adding each time the column that helps most."""

    def gains(remaining: Matrix, lengths: Vector, residual: Array) -> Vector:
        # Of columns that are equally good, such as duplicates, rounding must not pick the later one.
        return np.abs(residual @ remaining) / lengths * np.linspace(1, 1 - SAME_KNOT, len(lengths))

    pivots = eliminate(columns, target, gains).pivots
    triangle = _square_triangle(columns[:, pivots], target)
    losses = np.cumsum(triangle[::-1, -1] ** 2)[::-1] / 2
    members = np.zeros((len(losses), columns.shape[1]), dtype=bool)
    members[:, pivots] = np.tri(len(losses), len(pivots), -1, dtype=bool)
    return losses, members


def _search(columns: Matrix, target: Vector, losses: Vector, members: Mask) -> None:
    """Improve `losses` and `members` in place, until each size has the best of all its subsets.

    This is branch and bound, in the manner of Furnival and Wilson (1974), "Regressions by Leaps and Bounds".
    Columns are decided one at a time, for all open branches together. A branch is the triangular factor of what its
    chosen columns leave of the undecided ones and the target. Only rotations touch it, so conditioning is not squared.
    """
    # Deciding the most useful columns first lets the bound cut early.
    order = np.argsort(-members.sum(axis=0), kind="stable")
    branches = _square_triangle(columns[:, order], target)[:, :, None]
    # Bit k of a branch's entry in `chosen` says whether it took the k-th column of `order`.
    chosen, sizes = np.zeros(1, dtype=np.intp), np.zeros(1, dtype=np.intp)
    noise = ZERO_LOSS * losses[0]
    for level in range(len(order)):
        checkpoint(10 * branches.size)
        independent = np.abs(branches[0, 0]) > RANK_TOLERANCE
        taken = branches[1:, 1:, independent]
        taken_chosen, taken_sizes = chosen[independent] | 1 << level, sizes[independent] + 1
        taken_losses = (taken[:, -1] ** 2).sum(axis=0) / 2
        better = taken_losses < losses[taken_sizes] * (1 - SAME_KNOT) - noise
        for size in np.unique(taken_sizes[better]):
            best = np.where(taken_sizes == size, taken_losses, np.inf).argmin()
            losses[size] = taken_losses[best]
            members[size, order] = taken_chosen[best] >> np.arange(len(order)) & 1

        branches = np.concatenate([taken, _without_first_column(branches)], axis=2)
        chosen, sizes = np.append(taken_chosen, chosen), np.append(taken_sizes, sizes)
        # A branch matters only if all its undecided columns, counted as one term, would beat the best so far.
        records = np.maximum.accumulate(losses[:0:-1])[::-1]
        to_beat = np.append(records * (1 - SAME_KNOT) - noise, 0.0)
        promising = branches[-1, -1] ** 2 / 2 < to_beat[sizes]
        if not promising.any():
            return
        branches, chosen, sizes = branches.compress(promising, axis=2), chosen[promising], sizes[promising]


def _square_triangle(columns: Matrix, target: Vector) -> Matrix:
    """The R of [X y] = QR, with rows of zeros added if it is wide."""
    size = columns.shape[1] + 1
    checkpoint(len(columns) * size**2)
    triangle = np.zeros((size, size))
    triangle[: len(columns)] = np.linalg.qr(np.column_stack([columns, target]), mode="r")
    return triangle


def _without_first_column(triangles: Array) -> Array:
    """Delete the first column of each factor along the last axis, and restore the triangle by Givens rotations."""
    rest = triangles[:, 1:].copy()
    for row in range(len(rest) - 1):
        upper, lower = rest[row, row:], rest[row + 1, row:]
        length = np.hypot(upper[0], lower[0])
        idle = length == 0  # nothing to clear, so no rotation
        length[idle] = 1.0
        cosine, sine = np.where(idle, 1.0, upper[0] / length), lower[0] / length
        upper[:], lower[:] = cosine * upper + sine * lower, cosine * lower - sine * upper
        lower[0] = 0.0
    return rest[:-1]


def _lower_hull(losses: Vector) -> Indices:
    """The sizes at the corners of the falling part of the lower convex hull, by Andrew's monotone chain."""
    values: list[float] = losses.tolist()
    corners = [0]

    def fall(start: int, end: int) -> float:
        return (values[start] - values[end]) / (end - start)

    for size, loss in enumerate(values):
        if loss < values[corners[-1]] * (1 - SAME_KNOT) - ZERO_LOSS * values[0]:
            while len(corners) > 1 and fall(corners[-2], corners[-1]) <= fall(corners[-1], size) * (1 + SAME_KNOT):
                corners.pop()
            corners.append(size)
    return np.array(corners)

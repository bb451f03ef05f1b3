"""The hinge's optimum on many rows, from a guess. Only the rows near the margin are solved for one by one.

Rows of one class that violate the same margins have, together, the loss of their mean row times their number. Other
rows have more, so an optimum of the grouped rows that splits no group is the optimum of all. This is Park and Klabjan
(2016), "An Aggregate and Iterative Disaggregate Algorithm with Proven Optimality in Machine Learning".
"""

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Indices, Mask, Matrix, Vector
from linviz.core.linalg.scaled_system import solve_scaled
from linviz.core.svm.interior_point import TOLERANCE, InteriorPoint, Margins, optima
from linviz.core.tolerances import NEVER_ZERO

MAX_CLASSES = 12
"""Each class has a group for each set of rivals."""
LEAST_SAVING = 12
"""Grouping halves a path's time where it leaves one row in this many: from 3,000 rows, with 3 classes and 2 columns."""
MAX_ROUNDS = 5
MAX_GUESSES = 25
LENGTHS = 0.25 ** np.arange(12)
"""The shares of a Newton move that are tried."""
CLOSE_GUESS = 0.3
"""A guess will do once a Newton move shifts the margins near 1 by less than this share of their distance."""
FIRST_PRODUCT = 0.2
"""Of that distance. The barrier then rounds off the hinge's corner about as much as the guess did."""
LEAST_PRODUCT = 1e-3
"""What is wrong with the guess fades as fast as the products do, so they must have far to fall."""
LEAST_WIDTH = 1e-6
"""Keeps the width positive where a whole class sits on the margin."""


def suits_grouping(margins: Margins, saving: int = LEAST_SAVING) -> bool:
    return margins.classes <= MAX_CLASSES and len(margins.design) > saving * _near_count(margins)


def optimum_near(margins: Margins, costs: Vector, lam: float, free: int, guess: Matrix) -> Matrix:
    """The optimum, from a guess that affects only the time. If grouping fails, all the rows are solved for."""
    guess = _improved(margins, costs, lam, free, guess)
    shortfalls = 1 - margins(guess)
    near, width = _near(margins, shortfalls)
    violated, is_single = shortfalls > 0, np.asarray(near.any(axis=0))
    kinds = margins.labels + margins.classes * (2 ** np.arange(len(violated)) @ violated)
    for _ in range(MAX_ROUNDS):
        if 2 * np.count_nonzero(is_single) > len(costs):
            break
        point = InteriorPoint(*_grouped(margins, costs, kinds, is_single), np.array([lam]), free)
        point.move_to(guess, max(FIRST_PRODUCT * width, LEAST_PRODUCT))
        weights: Matrix = optima(point)[0]
        shortfalls = 1 - margins(weights)
        misplaced = np.where(violated, shortfalls < 0, shortfalls > 0).any(axis=0) & ~is_single
        if not misplaced.any() and point.progress.gap[0] <= TOLERANCE * point.progress.objective[0]:
            return weights
        is_single |= misplaced
    return np.asarray(optima(InteriorPoint(margins, costs, np.array([lam]), free))[0])


def _near_count(margins: Margins) -> int:
    """Enough margins to give the curvature in every direction."""
    return 200 + 8 * len(margins.design.T) * (margins.classes - 1)


def _near(margins: Margins, shortfalls: Matrix) -> tuple[Mask, float]:
    """The margins nearest to 1, and their largest distance from it."""
    distances, count = np.abs(shortfalls), _near_count(margins)
    width = float(np.partition(distances, count, axis=None)[count]) + LEAST_WIDTH
    return distances <= width, width


def _improved(margins: Margins, costs: Vector, lam: float, free: int, weights: Matrix) -> Matrix:
    """By Newton's method on a hinge whose corner is rounded off over the nearest margins, as in Huber's loss."""
    ridge = 2 * lam * (np.arange(weights.shape[1]) >= free)
    shortfalls = 1 - margins(weights)

    def rounded(weights: Matrix, shortfalls: Matrix, width: float) -> tuple[float, Matrix]:
        """The objective, and each loss's slope."""
        slopes = np.clip(shortfalls / (2 * width) + 0.5, 0, 1)
        weighted = slopes * costs
        loss = np.vdot(weighted, shortfalls + width * (1 - slopes))
        return float(loss + np.vdot(ridge * weights, weights) / 2), weighted

    for _ in range(MAX_GUESSES):
        checkpoint(10 * shortfalls.size * weights.shape[1])
        near, width = _near(margins, shortfalls)
        value, slopes = rounded(weights, shortfalls, width)
        rows = np.flatnonzero(near.any(axis=0))
        curved = Margins(margins.design[rows], margins.labels[rows], margins.classes)
        curvature = near[:, rows] * costs[rows] / (2 * width)
        hessian = curved.hessians(curvature[None], ridge[None, None] + NEVER_ZERO)[0]
        move = solve_scaled(hessian, (margins.transposed(slopes) - ridge * weights).ravel()).reshape(weights.shape)
        gains = margins(move)
        if np.sqrt(np.mean(gains[near] ** 2)) < CLOSE_GUESS * width:
            return weights + move
        for length in LENGTHS:
            if rounded(weights + length * move, shortfalls - length * gains, width)[0] < value:
                break
        else:
            break  # no length gains anything
        weights, shortfalls = weights + length * move, shortfalls - length * gains
    return weights


def _grouped(margins: Margins, costs: Vector, kinds: Indices, is_single: Mask) -> tuple[Margins, Vector]:
    """The single rows, then the mean of each kind of the others; and the weight of each."""
    shared = np.where(is_single, 0.0, costs)
    totals = np.bincount(kinds, shared)
    used = np.flatnonzero(totals)
    means = np.array([np.bincount(kinds, shared * column)[used] for column in margins.design.T]) / totals[used]
    design = np.hstack([margins.design[is_single].T, means]).T
    labels = np.append(margins.labels[is_single], used % margins.classes)
    return Margins(design, labels, margins.classes), np.append(costs[is_single], totals[used])

"""The hinge's optimum on many rows, from a guess. Only the rows near the margin are solved for one by one.

Rows of one class that pay to the same rivals lose together what their mean row loses, times their number. Otherwise
they lose more, so an optimum of the grouped rows that splits no group is the optimum of all. This is Park and Klabjan
(2016), "An Aggregate and Iterative Disaggregate Algorithm with Proven Optimality in Machine Learning".
"""

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Indices, Mask, Matrix, Vector
from linviz.core.linalg.scaled_system import solve_scaled
from linviz.core.svm.interior_point import TOLERANCE, InteriorPoint, Leads, optima
from linviz.core.tolerances import NEVER_ZERO

MAX_CLASSES = 12
"""Each class has a group for each set of rivals."""
LEAST_SAVING = 4
"""Grouping pays where it leaves fewer than one row in this many."""
MAX_ROUNDS = 5
MAX_GUESSES = 25
LENGTHS = 0.25 ** np.arange(12)
"""The shares of a Newton move that are tried."""
CLOSE_GUESS = 0.3
"""A guess will do once a Newton move shifts the leads near the margin by less than this share of their distance."""
FIRST_PRODUCT = 0.2
"""Of that distance. The barrier then rounds off the hinge's corner about as much as the guess did."""
LEAST_PRODUCT = 1e-3
"""What is wrong with the guess fades as fast as the products do, so they must have far to fall."""
LEAST_WIDTH = 1e-6
"""For where a whole class sits on the margin."""


def suits_grouping(leads: Leads) -> bool:
    return leads.classes <= MAX_CLASSES and len(leads.design) > LEAST_SAVING * _near_count(leads)


def optimum_near(leads: Leads, costs: Vector, lam: float, free: int, guess: Matrix) -> Matrix:
    """Where the groups do not settle the matter, all the rows are solved for. So the guess changes only the time."""
    guess = _improved(leads, costs, lam, free, guess)
    shortfalls = 1 - leads(guess)
    near, width = _near(leads, shortfalls)
    paying, is_single = shortfalls > 0, np.asarray(near.any(axis=0))
    kinds = leads.labels + leads.classes * (2 ** np.arange(len(paying)) @ paying)
    for _ in range(MAX_ROUNDS):
        if 2 * np.count_nonzero(is_single) > len(costs):
            break
        point = InteriorPoint(*_grouped(leads, costs, kinds, is_single), np.array([lam]), free)
        point.move_to(guess, max(FIRST_PRODUCT * width, LEAST_PRODUCT))
        weights: Matrix = optima(point)[0]
        shortfalls = 1 - leads(weights)
        strays = np.where(paying, shortfalls < 0, shortfalls > 0).any(axis=0) & ~is_single
        if not strays.any() and point.progress.gap[0] <= TOLERANCE * point.progress.objective[0]:
            return weights
        is_single |= strays
    return np.asarray(optima(InteriorPoint(leads, costs, np.array([lam]), free))[0])


def _near_count(leads: Leads) -> int:
    """Enough leads to give the curvature in every direction."""
    return 200 + 8 * len(leads.design.T) * (leads.classes - 1)


def _near(leads: Leads, shortfalls: Matrix) -> tuple[Mask, float]:
    """The leads nearest the margin, and how far from it they reach."""
    distances, count = np.abs(shortfalls), _near_count(leads)
    width = float(np.partition(distances, count, axis=None)[count]) + LEAST_WIDTH
    return distances <= width, width


def _improved(leads: Leads, costs: Vector, lam: float, free: int, weights: Matrix) -> Matrix:
    """By Newton's method on a hinge whose corner is rounded off over the nearest leads, as in Huber's loss."""
    ridge = 2 * lam * (np.arange(weights.shape[1]) >= free)
    shortfalls = 1 - leads(weights)

    def rounded(weights: Matrix, shortfalls: Matrix, width: float) -> tuple[float, Matrix]:
        """The objective, and each loss's slope."""
        slopes = np.clip(shortfalls / (2 * width) + 0.5, 0, 1)
        weighted = slopes * costs
        loss = np.vdot(weighted, shortfalls + width * (1 - slopes))
        return float(loss + np.vdot(ridge * weights, weights) / 2), weighted

    for _ in range(MAX_GUESSES):
        checkpoint(10 * shortfalls.size * weights.shape[1])
        near, width = _near(leads, shortfalls)
        value, slopes = rounded(weights, shortfalls, width)
        rows = np.flatnonzero(near.any(axis=0))
        curved = Leads(leads.design[rows], leads.labels[rows], leads.classes)
        stiffness = near[:, rows] * costs[rows] / (2 * width)
        hessian = curved.hessians(stiffness[None], ridge[None, None] + NEVER_ZERO)[0]
        move = solve_scaled(hessian, (leads.pull(slopes) - ridge * weights).ravel()).reshape(weights.shape)
        gains = leads(move)
        if np.sqrt(np.mean(gains[near] ** 2)) < CLOSE_GUESS * width:
            return weights + move
        for length in LENGTHS:
            if rounded(weights + length * move, shortfalls - length * gains, width)[0] < value:
                break
        else:
            break  # no length gains anything
        weights, shortfalls = weights + length * move, shortfalls - length * gains
    return weights


def _grouped(leads: Leads, costs: Vector, kinds: Indices, is_single: Mask) -> tuple[Leads, Vector]:
    """The single rows, then the mean of each kind of the others; and the weight of each."""
    shared = np.where(is_single, 0.0, costs)
    totals = np.bincount(kinds, shared)
    used = np.flatnonzero(totals)
    means = np.array([np.bincount(kinds, shared * column)[used] for column in leads.design.T]) / totals[used]
    design = np.hstack([leads.design[is_single].T, means]).T
    labels = np.append(leads.labels[is_single], used % leads.classes)
    return Leads(design, labels, leads.classes), np.append(costs[is_single], totals[used])

"""Where no row on the margin ties two classes together, a range of intercepts is optimal. This picks one of them."""

import numpy as np

from linviz.core.arrays import Matrix, Vector
from linviz.core.class_scores import contrasts
from linviz.core.svm.interior_point import TOLERANCE, Margins

ACTIVE = 1e-6
"""A margin this close to 1 is an active constraint."""
MAX_STEPS = 50
CENTERED = 1e-9
"""The share of its distance from 1 by which the last step may still move a margin."""


def centered(margins: Margins, costs: Vector, optimum: Matrix) -> Matrix:
    """The optimum that maximizes Σ c log |shortfall|: the analytic center, for which an interior point heads too.

    So it does not matter from which side a solver came.
    """
    shortfalls = 1 - margins(optimum)
    rivals, rows = np.nonzero(np.abs(shortfalls) < ACTIVE)
    links = np.eye(margins.classes, dtype=bool)
    links[margins.labels[rows], margins.rivals[rivals, rows]] = True
    # Classes that are tied, if only by way of a third, shift together: the distinct rows of the links' transitive
    # closure are these groups. The first class's group sorts last, and stays.
    shifting = np.unique(np.linalg.matrix_power(links | links.T, margins.classes), axis=0)[:-1].astype(float)
    if not len(shifting):
        return optimum
    slopes = (shifting[:, margins.rivals] - shifting[:, None, margins.labels]).reshape(len(shifting), -1)
    moved = slopes.any(axis=0)
    slopes, before, weights = slopes[:, moved], shortfalls.ravel()[moved], np.tile(costs, len(shortfalls))[moved]
    shifts, after = np.zeros(len(shifting)), before
    for _ in range(MAX_STEPS):
        shares = slopes / after
        move = np.linalg.lstsq((shares * weights) @ shares.T, shares @ weights)[0]  # Newton's
        changes = move @ shares
        shifts += move / max(1, -2 * changes.min())  # no margin goes more than half way to 1
        after = before + shifts @ slopes
        if np.abs(changes).max() < CENTERED:
            break
    loss = (np.maximum(shortfalls, 0) @ costs).sum()
    if not weights @ (np.maximum(after, 0) - np.maximum(before, 0)) <= TOLERANCE * loss:
        return optimum  # an active constraint was taken for an inactive one
    middle = optimum.copy()
    middle[:, 0] += contrasts(margins.classes) @ (shifts @ shifting)
    return middle

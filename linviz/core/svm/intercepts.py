"""Where no row on the margin ties two classes together, a range of intercepts is optimal. This picks one of them."""

import numpy as np

from linviz.core.arrays import Matrix, Vector
from linviz.core.class_scores import contrasts
from linviz.core.svm.interior_point import TOLERANCE, Leads

PINNED = 1e-6
"""A lead this close to the margin sits on it."""
MAX_STEPS = 50
CENTERED = 1e-9
"""The share of its distance from the margin by which the last step may still move a lead."""


def centered(leads: Leads, costs: Vector, optimum: Matrix) -> Matrix:
    """The optimum that maximizes Σ c log |shortfall|: the analytic center, for which an interior point heads too.

    So it does not matter from which side a solver came.
    """
    shortfalls = 1 - leads(optimum)
    rivals, rows = np.nonzero(np.abs(shortfalls) < PINNED)
    links = np.eye(leads.classes, dtype=bool)
    links[leads.labels[rows], leads.rivals[rivals, rows]] = True
    # Classes that are tied, if only by way of a third, shift together: the distinct rows of the links' transitive
    # closure are these groups. The first class's group sorts last, and stays.
    shifting = np.unique(np.linalg.matrix_power(links | links.T, leads.classes), axis=0)[:-1].astype(float)
    if not len(shifting):
        return optimum
    slopes = (shifting[:, leads.rivals] - shifting[:, None, leads.labels]).reshape(len(shifting), -1)
    moved = slopes.any(axis=0)
    slopes, before, weights = slopes[:, moved], shortfalls.ravel()[moved], np.tile(costs, len(shortfalls))[moved]
    shifts, after = np.zeros(len(shifting)), before
    for _ in range(MAX_STEPS):
        shares = slopes / after
        move = np.linalg.lstsq((shares * weights) @ shares.T, shares @ weights)[0]  # Newton's
        changes = move @ shares
        shifts += move / max(1, -2 * changes.min())  # no lead goes more than half way to the margin
        after = before + shifts @ slopes
        if np.abs(changes).max() < CENTERED:
            break
    loss = (np.maximum(shortfalls, 0) @ costs).sum()
    if not weights @ (np.maximum(after, 0) - np.maximum(before, 0)) <= TOLERANCE * loss:
        return optimum  # a lead that sits on the margin was not quite on it
    middle = optimum.copy()
    middle[:, 0] += contrasts(leads.classes) @ (shifts @ shifting)
    return middle

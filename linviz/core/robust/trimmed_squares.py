"""Least trimmed squares: the fit to the best half of the rows, which outliers in the other half do not affect."""

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Indices, Matrix, Vector
from linviz.core.regression.ridge import Spectrum
from linviz.core.tolerances import ROUNDING, SAME_LOSS

SAMPLE_ROWS = 1000
"""Large data is searched on this many rows, and only the best fit is refined on them all."""
MAX_STARTS, MIN_STARTS = 300, 10
SEARCH_WORK = 3e7
"""Starts times the multiply-adds of one fit. With many columns there are fewer starts."""
FINALISTS = 10
NORMAL_MAD = 1.4826
"""Turns the median absolute value of normal noise into its standard deviation."""
EXACT_FIT = 1e-10
"""A residual scale below this share of the target's spread is the error of the solve, and no noise."""
MIN_RIDGE = 1e-30
"""Keeps solvable a subset whose rows are all zeros, where a ridge in proportion adds nothing."""


def least_trimmed_squares(design: Matrix, target: Vector, *, free_intercept: bool = False) -> Vector:
    """Minimize the sum of the h smallest squared residuals, where h = ⌊(n + rank + 1)/2⌋.

    The search is FAST-LTS: Rousseeuw and Van Driessen (2006), "Computing LTS Regression for Large Data Sets". From
    many exact fits to a few rows, it takes concentration steps: a refit to the h closest rows, which never makes
    things worse. It is repeatable, but not certain to find the global minimum.
    """
    order = _canonical_order(design, target)
    design, target = design[order], target[order]
    whole = Spectrum(design, target, free_intercept)
    kept = (len(target) + whole.rank + 1) // 2
    if kept >= len(target) or whole.rank == 0:
        return whole.weights(0.0)

    # In orthonormal coordinates, the search does not depend on the features' units.
    count = min(len(target), max(SAMPLE_ROWS, 4 * whole.rank))
    root = whole.covariance_root() * np.sqrt(len(target) / count)
    sample = np.linspace(0, len(target) - 1, count).round().astype(np.intp)
    level = float(np.median(target)) if free_intercept else 0.0
    weights: Vector = root @ _search(design[sample] @ root, target[sample] - level)
    weights[0] += level

    lowest = np.inf
    for _ in range(50 if count == len(target) else 3):
        errors = np.abs(target - design @ weights)
        closest = np.argpartition(errors, kept - 1)[:kept]
        loss = float(errors[closest] @ errors[closest])
        if loss >= lowest * (1 - SAME_LOSS):
            break
        lowest, weights = loss, Spectrum(design[closest], target[closest], free_intercept).weights(0.0)
    return weights


def residual_scale(target: Vector, residuals: Vector) -> float:
    """1.4826 × the median |residual|. Where most rows are fitted exactly, a hundredth of the target's spread."""
    scale = NORMAL_MAD * float(np.median(np.abs(residuals)))
    deviations = np.abs(target - np.median(target))
    constant_size = abs(float(target[0])) or 1.0
    spread = float(np.median(deviations[deviations > 0])) if deviations.any() else constant_size
    rounding = EXACT_FIT * spread + ROUNDING * float(np.median(np.abs(target)))
    return scale if scale > rounding else spread / 100


def _canonical_order(design: Matrix, target: Vector) -> Indices:
    """An order of the rows that depends only on their values."""
    checkpoint(100 * len(target))
    order = np.argsort(target)
    if np.diff(target[order]).all():
        return order
    checkpoint(100 * design.size)
    return np.lexsort([*design.T[::-1], target])


def _search(basis: Matrix, target: Vector) -> Vector:
    """The best weights found for columns that are about orthonormal."""
    rows, rank = basis.shape
    kept = (rows + rank + 1) // 2
    starts = int(np.clip(SEARCH_WORK / (rows * rank**2), MIN_STARTS, MAX_STARTS))
    subsets = np.argpartition(np.random.default_rng(0).random((starts, rows)), rank - 1)[:, :rank]
    # The fit to all rows is one more start, and the only good one when there are too many columns to draw clean rows.
    weights = np.vstack([_fit_each(basis, target, subsets), _fit_each(basis, target, np.arange(rows)[None])])
    previous = np.zeros(0)
    for step in range(30):
        squares = (target - weights @ basis.T) ** 2
        subsets = np.argpartition(squares, kept - 1)[:, :kept]
        losses = np.take_along_axis(squares, subsets, axis=1).sum(axis=1)
        if step == 2:  # two concentration steps already tell the good starts from the bad
            finalists = np.sort(np.argsort(losses)[:FINALISTS])
            subsets, losses = subsets[finalists], losses[finalists]
        elif step > 2 and (losses >= previous * (1 - SAME_LOSS)).all():
            break
        previous, weights = losses, _fit_each(basis, target, subsets)
    best: Vector = weights[(losses <= losses.min() * (1 + SAME_LOSS)).argmax()]
    return best


def _fit_each(basis: Matrix, target: Vector, subsets: Indices) -> Matrix:
    """Least squares on each row's subset, through normal equations that a tiny ridge penalty keeps solvable."""
    rank = basis.shape[1]
    checkpoint(subsets.size * rank * (rank + 10))
    chosen = basis.take(subsets, axis=0)
    grams = chosen.mT @ chosen
    grams += (ROUNDING * np.trace(grams, axis1=1, axis2=2) + MIN_RIDGE)[:, None, None] * np.eye(rank)
    return np.asarray(np.linalg.solve(grams, chosen.mT @ target[subsets][:, :, None])[:, :, 0], dtype=float)

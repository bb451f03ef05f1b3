"""Newton's method for a convex potential: it reaches the minimum of IRLS in a few steps rather than hundreds."""

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix, Vector
from linviz.core.robust.potentials import Potential
from linviz.core.tolerances import ROUNDING

MOST_STEPS = 200
TOLERANCE = 1e-9
"""Converged is when no coordinate moves by more than this share of δ, or of the largest residual if that is smaller."""
FLAT = 1e-9
"""A direction with less than this share of the rows' mean weight as its curvature has none."""
MOST_CUTS = 60
NEARLY_LEVEL = 0.01
"""A line search ends where the slope is this share of what it was."""


def newton_minimum(
    basis: Matrix, target: Vector, shape: Potential, delta: float, shrinkage: Vector, start: Vector
) -> Vector | None:
    """Minimize Σ δ²ρ(rᵢ/δ)/ω(0) + ½ Σ shrinkageⱼ βⱼ² on orthonormal columns, where ρ is `shape`.

    None if the minimum is not found, or not unique: then it matters how one gets there.
    """
    from scipy.linalg.lapack import dpotrf, dpotrs

    current, factored, factor = start, np.zeros(0), np.zeros((0, 0))
    for _ in range(MOST_STEPS):
        checkpoint(basis.size * (len(start) + 10))
        residuals = target - basis @ current
        row_weights, curvatures = shape.relative_weight(residuals / delta), shape.relative_curvature(residuals / delta)
        floor = FLAT * row_weights.mean()
        if not np.array_equal(curvatures, factored):
            bent = curvatures > 0
            rows = basis[bent]
            rows *= np.sqrt(curvatures[bent, None])
            factor, failed = dpotrf(rows.T @ rows + np.diag(shrinkage + floor))
            if failed:
                return None
            factored = curvatures
        move = dpotrs(factor, (row_weights * residuals) @ basis - shrinkage * current)[0]
        if np.abs(move).max() <= TOLERANCE * min(delta, np.abs(residuals).max()) + ROUNDING * np.abs(current).max():
            return current + move if factor.diagonal().min() ** 2 > floor / np.sqrt(FLAT) else None
        pull, stiffness = (shrinkage * move) @ current, (shrinkage * move) @ move
        current = current + move * _length(
            shape, residuals / delta, basis @ move / delta, pull / delta**2, stiffness / delta**2
        )
    return None


def _length(shape: Potential, residuals: Vector, change: Vector, pull: float, stiffness: float) -> float:
    """How much of a move to take: where the slope along it is nearly 0, by Newton's method within a bracket."""

    def slope(length: float) -> float:
        left = residuals - length * change
        return pull + length * stiffness - float((shape.relative_weight(left) * left) @ change)

    low, high, length, level = 0.0, 1.0, 1.0, NEARLY_LEVEL * abs(slope(0.0))
    for _ in range(MOST_CUTS):
        rise = slope(length)
        if abs(rise) <= level or (rise < 0 and length == 1):
            return length
        low, high = (length, high) if rise < 0 else (low, length)
        bend = stiffness + float(shape.relative_curvature(residuals - length * change) @ change**2)
        guess = length - rise / bend if bend else low
        length = guess if low < guess < high else np.sqrt(low * high) or high / 16
    return low

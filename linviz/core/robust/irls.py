"""Robust regression by iteratively reweighted least squares."""

from collections.abc import Iterator

import numpy as np

from linviz.core.arrays import Matrix, Vector
from linviz.core.linalg.factoring import column_norms
from linviz.core.regression.ridge import Spectrum
from linviz.core.robust.potentials import Potential
from linviz.core.steps import Status, Step
from linviz.core.tolerances import ROUNDING

MAX_STEPS = 1000
TOLERANCE = 1e-10
"""Converged is when no residual moves by more than this share of δ, or of the largest residual if that is smaller."""


def irls(
    design: Matrix, target: Vector, lam: float, potential: Potential, start: Vector, *, free_intercept: bool = False
) -> Iterator[Step]:
    """Minimize Σ ρ(yᵢ − xᵢᵀβ) + (λ/2)‖β‖² by the steps β ← (XᵀWX + λI)⁻¹XᵀWy, with W = diag ω(rᵢ).

    Each step minimizes a quadratic that lies above the objective and touches it at β, so the objective never rises.
    This is IRLS: Holland and Welsch (1977), "Robust Regression Using Iteratively Reweighted Least-Squares".
    """

    def objective_at(weights: Vector, residuals: Vector) -> float:
        scaled = np.sqrt(lam) * weights[int(free_intercept) :]
        return float(potential.value(residuals).sum() + scaled @ scaled / 2)

    typical_entries = column_norms(design) / np.sqrt(len(target))
    weights, residuals = start, target - design @ start
    objective = objective_at(weights, residuals)
    status: Status = "not-converged"
    for _ in range(MAX_STEPS):
        yield Step(weights, objective)
        proposal = _minimize_majorant(design, target, lam, potential, weights, residuals, free_intercept)
        previous, residuals = residuals, target - design @ proposal
        value, sizes = objective_at(proposal, residuals), np.abs(residuals)
        noise = ROUNDING * (sizes + typical_entries @ np.abs(proposal))
        # Near the minimum, the fall is lost in rounding and would show as a rise. A real rise means a failed solve.
        if value > objective and value > objective_at(weights, np.abs(previous) + noise) * (1 + TOLERANCE):
            break
        weights, objective = proposal, min(objective, value)
        if (np.abs(residuals - previous) <= TOLERANCE * min(potential.delta, sizes.max()) + noise).all():
            status = "converged"
            break
    yield Step(weights, objective, status)


def _minimize_majorant(
    design: Matrix,
    target: Vector,
    lam: float,
    potential: Potential,
    weights: Vector,
    residuals: Vector,
    free_intercept: bool,
) -> Vector:
    row_weights = potential.relative_weight(residuals)
    if not row_weights.any():
        # Every row has weight 0, so only the penalty remains.
        return weights if lam == 0 else np.where(np.arange(len(weights)) < free_intercept, weights, 0.0)
    largest = float(row_weights.max())
    row_weights /= largest
    if lam == 0:
        # Solving for the change leaves alone the directions that the rows with any weight do not determine.
        return weights + Spectrum(design, residuals, free_intercept, row_weights).weights(0.0)
    return Spectrum(design, target, free_intercept, row_weights).weights(lam / potential.peak_weight / largest)

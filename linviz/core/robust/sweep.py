"""Many robust fits to the same rows at once, for paths and error curves."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.class_scores import FEW_CELLS, NormPenalty, block_gram
from linviz.core.newton import newton_steps
from linviz.core.regression.ridge import Spectrum
from linviz.core.robust.irls import MAX_STEPS
from linviz.core.robust.potentials import Potential
from linviz.core.smooth_loss import Evaluation, SmoothLoss
from linviz.core.steps import last
from linviz.core.tolerances import DAMPING, ROUNDING

MIN_NEWTON_CELLS = 1000
"""Rows times rank. Below this, IRLS on all fits in one batch is faster than Newton on each: fourfold at 40."""
MAX_NEWTON_STEPS = 50
NEWTON_RUNS = 3
"""A run can stop early if outliers dominate the objective. Each further run takes at least one more step."""
TOLERANCE = 1e-9
"""Converged is when no coordinate moves by more than this share of δ, or of the largest residual if that is smaller."""
FLAT = 1e-9
"""A curvature this small counts as none. It is added to each row's, so that Newton's move is always defined."""
BATCH_ENTRIES = 2_000_000
"""Bounds the memory: fits in a batch, times rows, times rank."""
MAX_PENALTY_RATIO = 1e100
"""A penalty this many times a singular value already zeroes its direction, and its square is still finite."""
MIN_CURVATURE = 1e-200
"""Keeps a step defined when no row has any weight, so that damping in proportion adds nothing."""


class RunningGram:
    """`block_gram` along a path, updated for the rows whose curvature changed. It halves the time of Huber's."""

    def __init__(self) -> None:
        self._last: tuple[Array, Matrix] | None = None

    def __call__(self, design: Matrix, curvatures: Array) -> Matrix:
        if self._last and design.size > FEW_CELLS:
            known, gram = self._last
            if len(rows := np.flatnonzero(curvatures != known)) < len(design) / 4:
                self._last = curvatures, gram + block_gram(design[rows], (curvatures - known)[:, :, rows])
                return self._last[1].copy()
        self._last = curvatures, block_gram(design, curvatures)
        return self._last[1].copy()


class PotentialLoss(SmoothLoss):
    """Σ ρ(yᵢ − xᵢᵀβ)/ω(0), for a convex potential.

    Residuals are updated from those at `start`, so that a large target adds no rounding noise to the line search.
    """

    direct_unknowns = np.inf

    def __init__(self, design: Matrix, target: Vector, potential: Potential, start: Matrix) -> None:
        self.design, self.potential, self._start, self._at_start = design, potential, start, target - start.T @ design.T

    def residuals(self, weights: Matrix) -> Matrix:
        return self._at_start - (weights - self._start).T @ self.design.T

    def evaluate(self, weights: Matrix) -> Evaluation:
        residuals = self.residuals(weights)
        return Evaluation(float(self.potential.value(residuals).sum()) / self.potential.peak_weight, residuals)

    def slopes(self, residuals: Matrix) -> Matrix:
        return -residuals * self.potential.relative_weight(residuals)

    def curvatures(self, residuals: Matrix) -> Array:
        return (self.potential.relative_curvature(residuals) + FLAT)[None]

    def curvature_roots(self, residuals: Matrix) -> Array:
        return np.sqrt(self.curvatures(residuals))


def robust_fits(
    design: Matrix, target: Vector, spectrum: Spectrum, fits: Sequence[tuple[float, Potential]], start: Vector
) -> Matrix:
    """Minimize Σ ρ(rᵢ) + (λ/2)‖β‖² for each pair of λ and ρ; a row of weights each. The ρ may differ in δ only.

    These are the steps of `irls` from the same start, taken in batches. In coordinates where the design is
    orthonormal and the penalty diagonal, the normal equations are well enough conditioned to be solved in batches.
    A convex problem that is not tiny takes Newton's steps to the same minimum instead.
    """
    if spectrum.rank == 0 or not fits:
        return np.zeros((len(fits), len(start)))
    checkpoint(design.size * spectrum.rank)
    root = spectrum.covariance_root()
    basis, fitted = design @ root, design @ start
    origin = fitted @ basis
    shrinkage = np.zeros((len(fits), spectrum.rank))
    strengths = np.sqrt([[lam / potential.peak_weight] for lam, potential in fits])
    free = spectrum.rank - len(spectrum.singular)
    shrinkage[:, free:] = np.minimum(strengths / spectrum.singular, MAX_PENALTY_RATIO) ** 2
    deltas = np.array([[potential.delta] for _, potential in fits])
    shape = replace(fits[0][1], delta=1.0)
    solutions = np.full(shrinkage.shape, np.nan)
    if shape.convex and basis.size > MIN_NEWTON_CELLS:
        # With the columns scaled by their singular values, the penalty is the same on each.
        scales = np.append(np.ones(free), spectrum.singular / spectrum.singular[:1])
        scaled, previous, gram = np.asfortranarray(basis * scales), origin, RunningGram()
        # From the smoothest problem on, each starts at the minimum of the one before.
        for index in np.lexsort((-strengths[:, 0], -deltas[:, 0])):
            units = deltas[index] * scales
            found = (previous / units)[:, None]
            loss = PotentialLoss(scaled, target / deltas[index], shape, found)
            penalty = NormPenalty(shrinkage[index, free : free + 1].sum() / 2, bool(free))
            for _ in range(NEWTON_RUNS):
                found = last(islice(newton_steps(loss, penalty, found, gram), MAX_NEWTON_STEPS)).weights
                if _is_unique_minimum(loss, penalty, found, scales):
                    solutions[index] = previous = found[:, 0] * units
                    break
    unsolved, size = np.flatnonzero(np.isnan(solutions[:, 0])), max(1, BATCH_ENTRIES // basis.size)
    for batch in (unsolved[first : first + size] for first in range(0, len(unsolved), size)):
        solutions[batch] = _batched_irls(basis, target, shape, deltas[batch], shrinkage[batch], origin)
    return np.asarray(solutions @ root.T)


def _is_unique_minimum(loss: PotentialLoss, penalty: NormPenalty, weights: Matrix, scales: Vector) -> bool:
    """Whether the gradient vanishes and the Hessian is regular. Among many minima, IRLS must choose, as in a fit."""
    residuals = loss.residuals(weights)
    gradient = (loss.gradient(residuals) + penalty.gradient(weights))[:, 0] / scales
    rounding = ROUNDING * np.abs(weights[:, 0] * scales).max()
    if not np.abs(gradient).max() <= 100 * TOLERANCE * min(1.0, np.abs(residuals).max()) + rounding:
        return False
    curved = np.flatnonzero(loss.potential.relative_curvature(residuals[0]) > FLAT)
    if len(curved) == residuals.size or (penalty.lam > FLAT and len(curved)):
        return True
    subsets = (loss.design[rows] / scales for rows in (curved[: 2 * len(scales)], curved))  # a few rows often suffice
    return any(np.linalg.eigvalsh(rows.T @ rows)[0] > FLAT for rows in subsets)


def _batched_irls(
    basis: Matrix, target: Vector, shape: Potential, deltas: Matrix, shrinkage: Matrix, origin: Vector
) -> Matrix:
    solutions = np.tile(origin, (len(deltas), 1))
    running = np.arange(len(deltas))
    diagonal = np.arange(basis.shape[1])
    for _ in range(MAX_STEPS):
        checkpoint(len(running) * basis.size * (len(diagonal) + 10))
        current = solutions[running]
        residuals = target - current @ basis.T
        row_weights = shape.relative_weight(residuals / deltas[running])
        hessians = (basis.T * row_weights[:, None, :]) @ basis
        curvatures = hessians[:, diagonal, diagonal]
        hessians[:, diagonal, diagonal] += shrinkage[running] + DAMPING * curvatures + MIN_CURVATURE
        slopes = (row_weights * residuals) @ basis - shrinkage[running] * current
        moves = np.linalg.solve(hessians, slopes[:, :, None])[:, :, 0]
        solutions[running] += moves
        scales = np.minimum(deltas[running, 0], np.abs(residuals).max(axis=1))
        limits = TOLERANCE * scales + ROUNDING * np.abs(current).max(axis=1)
        running = running[np.abs(moves).max(axis=1) > limits]
        if not len(running):
            break
    return solutions

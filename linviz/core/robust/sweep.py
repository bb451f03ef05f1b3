"""Many robust fits to the same rows at once, for paths and error curves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix, Vector
from linviz.core.regression.ridge import Spectrum
from linviz.core.robust.irls import MOST_STEPS
from linviz.core.robust.newton import TOLERANCE, newton_minimum
from linviz.core.robust.potentials import Potential
from linviz.core.tolerances import DAMPING, ROUNDING

WORTH_NEWTON = 10_000
"""Rows times rank. Below this, many cheap steps side by side are quicker than few steps of one fit after another."""
BATCH_ENTRIES = 2_000_000
"""Bounds the memory: fits in a batch, times rows, times rank."""
STRONGEST = 1e100
"""A penalty this many times a singular value already zeroes its direction, and its square is still finite."""
LEAST_CURVATURE = 1e-200
"""Keeps a step defined when no row has any weight, so that damping in proportion adds nothing."""


def robust_fits(
    design: Matrix, target: Vector, spectrum: Spectrum, fits: Sequence[tuple[float, Potential]], start: Vector
) -> Matrix:
    """Minimize Σ ρ(rᵢ) + (λ/2)‖β‖² for each pair of λ and ρ; a row of weights each. The ρ may differ in δ only.

    These are the steps of `irls` from the same start, taken side by side. In coordinates where the design is
    orthonormal and the penalty diagonal, the normal equations are well enough conditioned to be solved in batches.
    A large convex problem takes Newton's steps to the same minimum instead.
    """
    if spectrum.rank == 0 or not fits:
        return np.zeros((len(fits), len(start)))
    checkpoint(design.size * spectrum.rank)
    root = spectrum.covariance_root()
    basis, fitted = design @ root, design @ start
    origin = fitted @ basis
    shrinkage = np.zeros((len(fits), spectrum.rank))
    strengths = np.sqrt([[lam / potential.peak_weight] for lam, potential in fits])
    shrinkage[:, spectrum.rank - len(spectrum.singular) :] = np.minimum(strengths / spectrum.singular, STRONGEST) ** 2
    deltas = np.array([[potential.delta] for _, potential in fits])
    shape = replace(fits[0][1], delta=1.0)
    solutions = np.full(shrinkage.shape, np.nan)
    if shape.convex and basis.size > WORTH_NEWTON:
        previous = origin
        # From the smoothest problem on, each starts at the minimum of the one before.
        for index in np.lexsort((-strengths[:, 0], -deltas[:, 0])):
            found = newton_minimum(basis, target, shape, deltas[index, 0], shrinkage[index], previous)
            if found is not None:
                solutions[index] = previous = found
    unsolved, size = np.flatnonzero(np.isnan(solutions[:, 0])), max(1, BATCH_ENTRIES // basis.size)
    for batch in (unsolved[first : first + size] for first in range(0, len(unsolved), size)):
        solutions[batch] = _converge(basis, target, shape, deltas[batch], shrinkage[batch], origin)
    return np.asarray(solutions @ root.T)


def _converge(
    basis: Matrix, target: Vector, shape: Potential, deltas: Matrix, shrinkage: Matrix, origin: Vector
) -> Matrix:
    solutions = np.tile(origin, (len(deltas), 1))
    running = np.arange(len(deltas))
    diagonal = np.arange(basis.shape[1])
    for _ in range(MOST_STEPS):
        checkpoint(len(running) * basis.size * (len(diagonal) + 10))
        current = solutions[running]
        residuals = target - current @ basis.T
        row_weights = shape.relative_weight(residuals / deltas[running])
        hessians = (basis.T * row_weights[:, None, :]) @ basis
        curvatures = hessians[:, diagonal, diagonal]
        hessians[:, diagonal, diagonal] += shrinkage[running] + DAMPING * curvatures + LEAST_CURVATURE
        slopes = (row_weights * residuals) @ basis - shrinkage[running] * current
        moves = np.linalg.solve(hessians, slopes[:, :, None])[:, :, 0]
        solutions[running] += moves
        scales = np.minimum(deltas[running, 0], np.abs(residuals).max(axis=1))
        limits = TOLERANCE * scales + ROUNDING * np.abs(current).max(axis=1)
        running = running[np.abs(moves).max(axis=1) > limits]
        if not len(running):
            break
    return solutions

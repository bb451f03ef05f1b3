"""The Gaussian kernel as a feature map, and ridge and the SVM on its features.

A fit is f = b + Σ αᵢ K(xᵢ, ·), a sum of bumps. Its weights are b, and then an α for each landmark.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.class_scores import contrasts
from linviz.core.svm.hinge import ACCEPTABLE, margins_and_costs
from linviz.core.svm.interior_point import InteriorPoint, optima

EXACT_ROWS = 1000
MOST_LANDMARKS = 500
MOST_CELLS = 20_000_000
"""Rows times landmarks. A longer table gets fewer landmarks, down to `FEWEST_LANDMARKS`."""
FEWEST_LANDMARKS = 50
ROUNDING = 1e-13
"""The factorization of K stops once no entry is off by more."""
BLOCK_CELLS = 50_000
"""Of a kernel matrix, so that they stay in the processor's cache."""
LEAST_EXPONENT = -60.0
"""A bump is nothing by here. Further out it would bring subnormal numbers, which are very slow."""
MOST_CANCELLED = 1e4
"""Up to this γ‖x‖², expanding ‖x − x′‖² into products leaves twelve digits."""


def gaussian(rows: Matrix, centers: Matrix, gamma: float) -> Matrix:
    """exp(−γ‖x − x′‖²), with a column for each center."""
    checkpoint(len(rows) * len(centers) * (4 + rows.shape[1] / 8))
    left, right = (math.sqrt(gamma) * (each - centers[:1]) for each in (rows, centers))
    if (squares := np.vecdot(right, right)).max(initial=0) < MOST_CANCELLED:
        left = np.column_stack([2 * left, -np.vecdot(left, left), np.ones(len(left))])
        exponents = left @ np.column_stack([right, np.ones(len(right)), -squares]).T
    else:
        exponents = np.array([-np.square(left - center).sum(axis=1) for center in right]).T
    return np.asarray(np.exp(exponents.clip(LEAST_EXPONENT, 0, out=exponents), out=exponents))


def landmarks(design: Matrix) -> Indices:
    """The rows that carry a bump: all of them, or a seeded sample that does not depend on their order."""
    if len(design) <= EXACT_ROWS:
        return np.arange(len(design))
    checkpoint(design.size + 100.0 * len(design))
    random, count = np.random.default_rng(0), np.clip(MOST_CELLS // len(design), FEWEST_LANDMARKS, MOST_LANDMARKS)
    order = np.argsort(design @ random.normal(size=design.shape[1]))
    return np.sort(random.choice(order, count, replace=False))


@dataclass(frozen=True, eq=False)
class Bumps:
    """Predicts from rows. A classifier's weights have a column for each class."""

    centers: Matrix
    gamma: float
    weights: Array

    def __call__(self, rows: Matrix) -> Array:
        if np.array_equal(rows, self.centers):
            return self._at_centers.copy()
        on_grid = self._on_grid(rows)
        return self._summed(rows) if on_grid is None else on_grid

    @property
    def squared_norm(self) -> float:
        """αᵀKα."""
        return max(float(np.vdot(self.weights[1:], self._at_centers - self.weights[0])), 0.0)

    @cached_property
    def _at_centers(self) -> Array:
        return self._summed(self.centers)

    def _summed(self, rows: Matrix) -> Array:
        checkpoint(4.0 * len(rows) * len(self.centers))
        blocks = np.array_split(rows, 1 + len(rows) * len(self.centers) // BLOCK_CELLS)
        sums = [gaussian(block, self.centers, self.gamma) @ self.weights[1:] for block in blocks]
        return np.asarray(np.concatenate(sums) + self.weights[0])

    def _on_grid(self, rows: Matrix) -> Array | None:
        """A bump is a product over the columns, so a plot's grid needs exponentials only along its two edges."""
        varies = (rows != rows[:1]).any(axis=0)
        if varies.sum() != 2:
            return None
        (x, across), (y, up) = (np.unique(column, return_inverse=True) for column in rows.T[varies])
        if len(x) * len(y) > len(rows):
            return None
        wide, tall = (
            gaussian(edge[:, None], column[:, None], self.gamma)
            for edge, column in zip((x, y), self.centers.T[varies], strict=True)
        )
        heights = self.weights[1:].T * gaussian(rows[:1, ~varies], self.centers[:, ~varies], self.gamma)[0]
        return np.asarray(((wide * heights[..., None, :]) @ tall.T)[..., across, up].T + self.weights[0])


class KernelFeatures:
    """A design of ones and Φ, where ΦΦᵀ = K. A pivoted Cholesky factor needs few columns while the bumps are wide.

    With fewer landmarks than rows it is Nyström's approximation: Williams and Seeger (2001), "Using the Nyström Method
    to Speed Up Kernel Machines".
    """

    def __init__(self, rows: Matrix, centers: Matrix, gamma: float) -> None:
        checkpoint(len(rows) * len(centers) * (10 + len(centers) / 50))
        from scipy.linalg import lapack, solve_triangular

        self._count, self._is_exact = len(centers), len(centers) == len(rows)
        factor, order, rank, _ = lapack.dpstrf(gaussian(centers, centers, gamma).T, ROUNDING, True, True)
        factor, self._pivots = np.tril(factor[:, :rank]), order[:rank] - 1
        self._triangle = factor[:rank]
        self.design: Matrix = np.ones((len(rows), 1 + rank), order="F")
        if self._is_exact:
            self.design[order - 1, 1:] = factor
            return
        for first in range(0, len(rows), EXACT_ROWS):
            block = slice(first, first + EXACT_ROWS)
            near = gaussian(rows[block], centers[self._pivots], gamma)
            self.design[block, 1:] = solve_triangular(self._triangle, near.T, lower=True, check_finite=False).T

    def ridge(self, target: Vector, lambdas: Vector) -> Matrix:
        """The weights that minimize ½‖y − f‖² + (λ/2)αᵀKα, with a row for each λ."""
        features = self.design[:, 1:]
        checkpoint(features.size * features.shape[1] / (10 if len(lambdas) == 1 else 2))
        means, level = features.mean(axis=0), target.mean()
        centered, deviations = features - means, target - level
        gram, moments = centered.T @ centered, deviations @ centered
        if len(lambdas) == 1:
            slopes = np.linalg.solve(gram + lambdas[0] * np.eye(len(gram)), moments)[:, None]
        else:
            values, vectors = np.linalg.eigh(gram)
            slopes = vectors @ ((moments @ vectors)[:, None] / (values[:, None] + lambdas))
        duals = (deviations[:, None] - centered @ slopes) / lambdas
        # They sum to 0, but for a rounding error that 1/λ has magnified.
        return self._weights(np.vstack([level - means @ slopes, slopes]), duals - duals.mean(axis=0)).T

    def svm(self, labels: Indices, classes: int, lam: float, margin: float, costs: Vector) -> tuple[Matrix, bool]:
        """The weights at the optimum of `svm_steps`, and whether it was reached."""
        point = InteriorPoint(*margins_and_costs(self.design, labels, classes, costs), np.array([lam * margin]), 1)
        weights = self._weights(optima(point)[0].T, point.row_shares[0].T / (2 * lam * margin))
        has_converged = point.progress.gap[0] <= ACCEPTABLE * point.progress.objective[0]
        return margin * weights @ contrasts(classes), bool(has_converged)

    def _weights(self, primal: Matrix, duals: Matrix) -> Matrix:
        """From the weights on `design`, and the α of every row. Those α serve only where every row is a landmark."""
        if not self._is_exact:
            duals = np.zeros((self._count, primal.shape[1]))
            duals[self._pivots] = np.linalg.solve(self._triangle.T, primal[1:])
        return np.vstack([primal[0], duals])

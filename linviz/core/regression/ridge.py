"""Ridge regression and least squares, which is its limit as λ → 0."""

import numpy as np

from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.linalg.factoring import column_norms, dependencies, singular_directions
from linviz.core.linalg.reduction import Reduction

NULL_SPACE_LIMIT = 50
"""The most null directions that are listed: wide data has thousands."""
WIDEST_RANGE = 1e10
"""The largest ratio between the ends of a suggested range of λ."""
ANY_RANGE = (1e-3, 1e3)
"""Suggested where there is nothing to shrink, so that λ makes no difference."""
SINGULAR_LIMITS = (1e-45, 1e45)
"""A range of λ goes by the squares of singular values, and these keep it between 1e-100 and 1e100."""


class Spectrum:
    """One SVD, from which the ridge fit at any λ follows: λ only shrinks each singular direction.

    The fit minimizes ½‖y − Xβ‖² + (λ/2)‖β‖², and at λ = 0 is the least-squares solution of least norm. A target with
    several columns gives weights with as many.
    See Hastie, Tibshirani and Friedman, The Elements of Statistical Learning, §3.4.1.
    """

    def __init__(
        self, design: Matrix, target: Array, free_intercept: bool = False, row_weights: Vector | None = None
    ) -> None:
        self._reduced = Reduction(design, target, free_intercept, row_weights)
        self._coordinates, self.singular, self._right = singular_directions(self._reduced.design, self._reduced.target)
        self.rank = len(self.singular) + int(free_intercept)

    def weights(self, lam: float) -> Array:
        weights: Array = self.path(np.array([lam]))[0]
        return weights

    def path(self, lambdas: Vector) -> Array:
        """The weights at each λ, stacked along a new first axis."""
        gains = self._gains(np.asarray(lambdas, dtype=float)[:, None])
        if self._coordinates.ndim == 1:
            return self._reduced.restore((gains * self._coordinates) @ self._right)
        return self._reduced.restore(self._right.T @ (gains[:, :, None] * self._coordinates))

    def degrees_of_freedom(self, lam: float) -> float:
        """Σ d²/(d² + λ), and one more for a free intercept."""
        if lam == 0:
            return float(self.rank)
        return float(self.singular @ self._gains(lam)) + int(self._reduced.free_intercept)

    def lambda_range(self) -> tuple[float, float]:
        """From a λ that barely shrinks the weakest direction to one that leaves little of the strongest."""
        if not len(self.singular):
            return ANY_RANGE
        weakest, strongest = np.clip(self.singular[[-1, 0]], *SINGULAR_LIMITS)
        high = float(100 * strongest**2)
        return max(float(weakest**2 / 1000), high / WIDEST_RANGE), high

    def covariance_root(self) -> Matrix:
        """A matrix L, one column per unit of rank, such that the least-squares weights have covariance σ²LLᵀ."""
        slopes = self._moves(self._right / self.singular[:, None])
        if not self._reduced.free_intercept:
            return slopes
        # The mean of the target is uncorrelated with the slopes, and moves only the intercept.
        return np.column_stack([np.eye(self._reduced.width, 1) / np.sqrt(self._reduced.rows), slopes])

    def null_space(self) -> Matrix:
        """Independent columns of length 1 that the design maps to zero; at most `NULL_SPACE_LIMIT` of them."""
        reduced = self._reduced
        if self.rank == reduced.width:
            return np.zeros((reduced.width, 0))
        combined = self._moves(dependencies(reduced.design, len(self.singular), NULL_SPACE_LIMIT))
        constant = np.setdiff1d(np.arange(reduced.free_intercept, reduced.width), reduced.columns)[:NULL_SPACE_LIMIT]
        alone = np.zeros((reduced.width, len(constant)))
        alone[constant, np.arange(len(constant))] = 1.0
        alone[:1] -= reduced.means[constant]
        basis = np.column_stack([combined, alone])[:, :NULL_SPACE_LIMIT]
        basis /= column_norms(basis)
        return basis

    def _moves(self, slopes: Matrix) -> Matrix:
        """For each row of changes to the reduced slopes, a column of changes to the weights that keeps the mean fit."""
        return self._reduced.restore(slopes, relative=True).T

    def _gains(self, lam: float | Array) -> Array:
        """d/(d² + λ), without squaring d."""
        with np.errstate(over="ignore"):
            return 1 / (self.singular + lam / self.singular)

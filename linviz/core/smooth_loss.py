"""What Newton's method needs to know of a loss."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.steps import Status
from linviz.core.tolerances import NEVER_ZERO


class Evaluation(NamedTuple):
    loss: float
    fitted: Matrix
    """What the derivatives are computed from, such as probabilities or means. One column per row of the data."""


class SmoothLoss(ABC):
    """A convex sum over the rows, each term a function of that row's scores X @ W @ coding.

    A loss with one score a row defines just the three abstract methods.
    """

    coding: Matrix = np.ones((1, 1))
    null_loss = math.inf
    """The loss at zero weights, for a loss that has no curvature far above it."""
    separated_below = -math.inf
    """An unpenalized loss below this has no finite minimum."""
    direct_unknowns: float = 120
    """Beyond this many, conjugate gradients are faster than forming the Hessian."""

    def __init__(self, design: Matrix) -> None:
        self.design = design

    @abstractmethod
    def evaluate(self, weights: Matrix) -> Evaluation:
        """The loss must not be negative, since the tolerance is a share of it."""

    @abstractmethod
    def slopes(self, fitted: Matrix) -> Matrix:
        """Each row's derivative in its scores, shaped (scores, rows)."""

    @abstractmethod
    def curvature_roots(self, fitted: Matrix) -> Array:
        """For each row an S, shaped (vectors, scores, rows), such that SSᵀ is its Hessian."""

    def gradient(self, fitted: Matrix) -> Matrix:
        return (self.coding @ self.slopes(fitted) @ self.design).T

    def curvatures(self, fitted: Matrix) -> Array:
        """Each row's Hessian, shaped (vectors, vectors, rows)."""
        roots = self.curvature_roots(fitted)
        return np.asarray(np.einsum("akn,bkn->abn", roots, roots))

    def mean_curvatures(self, fitted: Matrix) -> Vector:
        """One number a row that approximates its Hessian, for preconditioning."""
        return np.asarray(self.curvatures(fitted)[0, 0])

    def preconditioner(self, fitted: Matrix, ridge: Matrix) -> Callable[[Matrix], Matrix]:
        """Multiplies by a rough inverse of the Hessian. Jacobi's serves, since callers make the columns orthogonal."""
        diagonal = np.einsum("n,nj,nj->j", self.mean_curvatures(fitted), self.design, self.design)[:, None] + ridge
        return lambda residual: residual / (diagonal + NEVER_ZERO)

    def hessian_times(self, fitted: Matrix, direction: Matrix) -> Matrix:
        return np.asarray(self.design.T @ (self.curvatures(fitted)[0].T * (self.design @ direction)))

    def unpenalized_status(self, move: Matrix) -> Status:
        """The status once Newton's `move` no longer lowers the loss."""
        return "converged"

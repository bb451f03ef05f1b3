"""The loss of softmax and logistic regression, Σ −log P(yᵢ | xᵢ), with its derivatives."""

from collections.abc import Callable

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.class_scores import block_gram, indicators
from linviz.core.smooth_loss import Evaluation, SmoothLoss
from linviz.core.steps import Status
from linviz.core.tolerances import NEVER_ZERO

MAX_BLOCK = 500
"""The most columns for which a matrix is inverted and held for each class."""
BLOCK_DAMPING = 1e-8
VANISHED_MOVE = 1e-2
"""A last move that changes no margin by this much is at a minimum. Under separation it changes some by about 1."""
NO_NARROWING = 1e-7
"""A margin that narrows by less than this share of the greatest widening does so by the error of the solve."""


def softmax(scores: Array) -> Array:
    """Probabilities proportional to exp(score), along the last axis."""
    powers = np.exp(scores - np.max(scores, axis=-1, keepdims=True))
    probabilities: Array = powers / powers.sum(axis=-1, keepdims=True)
    return probabilities


def log_softmax(scores: Array) -> Array:
    shifted = scores - np.max(scores, axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))


class CrossEntropy(SmoothLoss):
    """The loss of the scores X @ W @ coding, where `coding` has a row per weight vector and a column per class.

    Each row's loss is multiplied by its entry of `row_weights`. Probabilities have one row per class, since numpy
    sums down columns far faster than along short rows.
    """

    separated_below = 1e-3
    """Below log 2, every row is on its own side. Going on to this loss lets the boundary settle between the classes."""
    _inverses: Array | None = None
    _products = 0

    def __init__(self, design: Matrix, labels: Indices, coding: Matrix, row_weights: Vector | None = None) -> None:
        self.design, self.labels, self.coding = design, labels, coding
        self.row_weights = np.ones(len(labels)) if row_weights is None else row_weights
        self.truth = indicators(labels, coding.shape[1])
        self._weighted_truth = self.truth * self.row_weights
        self._weighted_rivals = self.row_weights - self._weighted_truth
        self.shape = (design.shape[1], len(coding))
        self.null_loss = len(labels) * np.log(coding.shape[1])

    def scores(self, weights: Matrix) -> Matrix:
        """One row per class."""
        return np.asarray(np.dot(self.coding.T, weights.T @ self.design.T))

    def evaluate(self, weights: Matrix) -> Evaluation:
        scores = self.scores(weights)
        scores -= scores.max(axis=0)  # the log-sum-exp shift: no power overflows, and no probability changes
        powers = np.exp(scores)
        totals = powers.sum(axis=0)
        loss = np.log(totals) @ self.row_weights - np.vdot(scores, self._weighted_truth)
        return Evaluation(float(loss), powers / totals)

    def slopes(self, probabilities: Matrix) -> Matrix:
        # The own class's is minus the sum of the others': P − 1 would lose every digit where P is nearly 1.
        slopes: Matrix = probabilities * self._weighted_rivals
        slopes -= self.truth * slopes.sum(axis=0)
        return slopes

    def batch_gradient(self, weights: Matrix, batch: Indices | None) -> Matrix:
        """The gradient, or its unbiased estimate from some rows."""
        part = self
        if batch is not None:
            part = CrossEntropy(self.design[batch], self.labels[batch], self.coding, self.row_weights[batch])
        return part.gradient(part.evaluate(weights).fitted) * (len(self.labels) / len(part.labels))

    def curvature_roots(self, probabilities: Matrix) -> Array:
        """A row's Hessian is the covariance of its class's code."""
        # Deviations first: E[cc] − E[c]E[c] would lose every digit on a row whose class is nearly certain.
        deviations = self.coding[:, :, None] - (self.coding @ probabilities)[:, None]
        return deviations * np.sqrt(probabilities * self.row_weights)

    def mean_curvatures(self, probabilities: Matrix) -> Vector:
        return np.asarray((probabilities * (1 - probabilities)).sum(axis=0) / len(self.coding))

    def preconditioner(self, probabilities: Matrix, ridge: Matrix) -> Callable[[Matrix], Matrix]:
        """Block Jacobi, with a block for each class: a fifth of the products on the digits.

        The blocks are inverted anew whenever the products since the last time have cost as much as that does.
        """
        rows, columns = self.design.shape
        if ridge.any() and columns <= MAX_BLOCK and self._products > columns / 4 + 4 * columns**2 / rows:
            checkpoint(len(probabilities) * columns**2 * (rows + 4 * columns))
            curvatures = probabilities * (1 - probabilities) * self.row_weights
            blocks = np.array([block_gram(self.design, one[None, None]) + np.diag(ridge[:, 0]) for one in curvatures])
            scales = (np.einsum("kii->ki", blocks) + NEVER_ZERO) ** -0.5
            across, down = scales[:, None], scales[:, :, None]
            inverses = np.linalg.inv(blocks * across * down + BLOCK_DAMPING * np.eye(columns))
            self._inverses, self._products = inverses * across * down, 0
        if (known := self._inverses) is None:
            return super().preconditioner(probabilities, ridge)
        return lambda residual: (self.coding @ (known @ (residual @ self.coding).T[:, :, None])[:, :, 0]).T

    def hessian_times(self, probabilities: Matrix, direction: Matrix) -> Matrix:
        self._products += 1
        changes = self.scores(direction)
        changes -= np.einsum("kn,kn->n", probabilities, changes)
        changes *= probabilities * self.row_weights
        return (self.coding @ (changes @ self.design)).T

    def unpenalized_status(self, move: Matrix) -> Status:
        """At a minimum the move vanishes. If classes are separable, it widens some margins and narrows none.

        These are the complete and quasi-complete separation of Albert and Anderson (1984).
        """
        changes = self.scores(move)
        widening = (changes * self.truth).sum(axis=0) - changes
        if np.abs(widening).max() < VANISHED_MOVE:
            return "converged"
        return "separable" if widening.min() >= -NO_NARROWING * widening.max() else "running"

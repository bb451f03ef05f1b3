"""The loss of softmax and logistic regression, Σ −log P(yᵢ | xᵢ), with its derivatives."""

from typing import NamedTuple

import numpy as np

from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.class_scores import indicators


def softmax(scores: Array) -> Array:
    """Probabilities proportional to exp(score), along the last axis."""
    powers = np.exp(scores - np.max(scores, axis=-1, keepdims=True))
    probabilities: Array = powers / powers.sum(axis=-1, keepdims=True)
    return probabilities


def log_softmax(scores: Array) -> Array:
    behind = scores - np.max(scores, axis=-1, keepdims=True)
    return np.asarray(behind - np.log(np.exp(behind).sum(axis=-1, keepdims=True)))


class Evaluation(NamedTuple):
    loss: float
    probabilities: Matrix
    """One row per class: sums over a few classes are far quicker down the columns than along short rows."""


class CrossEntropy:
    """The loss of the scores X @ W @ coding, where `coding` has a row per weight vector and a column per class.

    Each row's loss is multiplied by its entry of `row_weights`.
    """

    def __init__(self, design: Matrix, labels: Indices, coding: Matrix, row_weights: Vector | None = None) -> None:
        self.design, self.labels, self.coding = design, labels, coding
        self.row_weights = np.ones(len(labels)) if row_weights is None else row_weights
        self.truth = indicators(labels, coding.shape[1])
        self._weighted_truth = self.truth * self.row_weights
        self._weighted_rivals = self.row_weights - self._weighted_truth
        self.shape = (design.shape[1], len(coding))

    def scores(self, weights: Matrix) -> Matrix:
        """One row per class."""
        return (weights @ self.coding).T @ self.design.T

    def evaluate(self, weights: Matrix) -> Evaluation:
        scores = self.scores(weights)
        scores -= scores.max(axis=0)  # the log-sum-exp shift: no power overflows, and no probability changes
        powers = np.exp(scores)
        totals = powers.sum(axis=0)
        loss = np.log(totals) @ self.row_weights - np.vdot(scores, self._weighted_truth)
        return Evaluation(float(loss), powers / totals)

    def gradient(self, probabilities: Matrix) -> Matrix:
        return (self.coding @ (self.slopes(probabilities) @ self.design)).T

    def slopes(self, probabilities: Matrix) -> Matrix:
        """Of each row's loss in each class's score."""
        # The own class's is minus the sum of the others': P − 1 would lose every digit where P is nearly 1.
        slopes: Matrix = probabilities * self._weighted_rivals
        slopes -= self.truth * slopes.sum(axis=0)
        return slopes

    def batch_gradient(self, weights: Matrix, batch: Indices | None) -> Matrix:
        """The gradient, or its unbiased estimate from some rows."""
        part = self
        if batch is not None:
            part = CrossEntropy(self.design[batch], self.labels[batch], self.coding, self.row_weights[batch])
        return part.gradient(part.evaluate(weights).probabilities) * (len(self.labels) / len(part.labels))

    def curvatures(self, probabilities: Matrix) -> Array:
        """Each row's Hessian in its scores, shaped (vectors, vectors, rows): the covariance of its class's code."""
        # Deviations first: E[cc] − E[c]E[c] would lose every digit on a row whose class is nearly certain.
        roots = self.curvature_roots(probabilities)
        covariances: Array = np.einsum("akn,bkn->abn", roots, roots)
        return covariances

    def curvature_roots(self, probabilities: Matrix) -> Array:
        """For each row an S, shaped (vectors, classes, rows), whose SSᵀ is its curvature."""
        deviations = self.coding[:, :, None] - (self.coding @ probabilities)[:, None]
        roots: Array = deviations * np.sqrt(probabilities * self.row_weights)
        return roots

    def hessian_times(self, probabilities: Matrix, direction: Matrix) -> Matrix:
        changes = self.scores(direction)
        changes -= np.einsum("kn,kn->n", probabilities, changes)
        changes *= probabilities * self.row_weights
        return (self.coding @ (changes @ self.design)).T

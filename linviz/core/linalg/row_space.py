"""The design, rotated onto its row space, where a classifier's solver is well conditioned and has few unknowns."""

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Matrix

CANCELLED = 1e-13
"""What is left of a combination of columns, as a share of their lengths, when it is zero but for rounding."""


class RowSpace:
    """The design along its principal axes, centered if the intercept is free.

    Rotation changes neither the scores nor a squared penalty. The null space is left out, so there are
    no more columns than rows, and the weights that come back are the smallest that give their scores.
    """

    def __init__(self, design: Matrix, free_intercept: bool) -> None:
        checkpoint(8 * design.size * min(design.shape))
        self.free = int(free_intercept)
        features = design[:, self.free :]
        self._means = column_means(features) if free_intercept else np.zeros(features.shape[1])
        centered = features - self._means
        sizes = np.sqrt(np.einsum("ij,ij->j", centered, centered))
        # With the largest columns first, the factorization keeps the digits of the small ones.
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        axes = np.zeros((len(sizes), min(len(design), len(order))))
        axes[order] = _principal_axes(centered[:, order])
        rotated = axes.T @ centered.T
        # A direction is null if its columns cancel to rounding error, however small they are beside others.
        # Centering a column far from 0 also leaves the rounding of its mean, about a hundredth of that share.
        magnitudes = sizes + np.abs(self._means) * len(design) ** 0.5 / 100
        rounding = CANCELLED * (magnitudes @ np.abs(axes))
        kept = np.sqrt(np.einsum("ij,ij->i", rotated, rotated)) > rounding
        self._axes = axes[:, kept]
        self.design: Matrix = np.vstack([design[:, : self.free].T, rotated[kept]]).T

    def reduce(self, weights: Matrix) -> Matrix:
        """Weights for the rotated design that give the same scores."""
        slopes = weights[self.free :]
        return np.vstack([weights[: self.free] + self._means @ slopes, self._axes.T @ slopes])

    def restore(self, weights: Array) -> Array:
        """Weights for the original design that give the same scores, for one matrix or a stack."""
        slopes = self._axes @ weights[..., self.free :, :]
        return np.concatenate([weights[..., : self.free, :] - self._means[None] @ slopes, slopes], axis=-2)


def column_means(columns: Matrix) -> Matrix:
    """Means that are exact for a constant column, so that centering leaves it all zeros."""
    means: Matrix = columns[0] + (columns - columns[0]).mean(axis=0)
    return means


def _principal_axes(columns: Matrix) -> Matrix:
    if len(columns) > columns.shape[1]:  # QR first is twice as fast from 5,000 rows
        columns = np.asarray(np.linalg.qr(columns, mode="r"))
    return np.linalg.svd(columns.T, full_matrices=False)[0]

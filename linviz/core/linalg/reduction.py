"""The first step of penalized least squares: center to remove the intercept, and reduce tall data by QR."""

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Matrix, Vector

BLOCK_ROWS = 4096
"""Tall data is factored in blocks that stay in the processor's cache: twice as fast at 100,000 × 30."""


class Reduction:
    """A small problem without an intercept whose ‖y − Xβ‖² equals the original's at every β.

    It has at most one row per column of the design and the target together. Columns that can explain nothing are
    left out, so their coefficients are exactly 0. With `row_weights`, the loss is Σ wᵢ(yᵢ − xᵢᵀβ)².
    """

    def __init__(self, design: Matrix, target: Array, free_intercept: bool, row_weights: Vector | None = None) -> None:
        rows, self.width = np.shape(design)
        checkpoint(rows * self.width * (8 + self.width if rows > self.width else 8))
        self.free_intercept = free_intercept
        self.rows = rows
        first = 1 if free_intercept else 0
        table = np.column_stack([np.asarray(design, dtype=float)[:, first:], target])
        terms = self.width - first
        means = _center(table, row_weights) if free_intercept else np.zeros(table.shape[1])
        if row_weights is not None:
            table *= np.sqrt(row_weights)[:, None]
        if rows > table.shape[1]:
            table = triangle(table)
        useful = np.flatnonzero(table[:, :terms].any(axis=0))
        target_columns = terms if np.ndim(target) == 1 else slice(terms, None)
        self.columns = useful + first
        """The original column behind each of the reduced design's."""
        self.design: Matrix = table[:, useful]
        self.target: Array = table[:, target_columns].copy()
        self.means: Vector = np.concatenate([np.zeros(first), means[:terms]])
        """What was subtracted from each original column."""
        self.target_mean = means[target_columns]

    def restore(self, slopes: Array, *, relative: bool = False) -> Array:
        """The original problem's weights from the reduced one's, one solution per entry of the first axis.

        If `relative`, both are changes to a solution.
        """
        weights = np.zeros((len(slopes), self.width, *slopes.shape[2:]))
        weights[:, self.columns] = slopes
        if self.free_intercept:
            weights[:, 0] = (0.0 if relative else self.target_mean) - weights.swapaxes(1, -1) @ self.means
        return weights


def _center(table: Matrix, row_weights: Vector | None) -> Vector:
    """Subtract the column means in place, and return them."""
    shares = np.ones(len(table)) if row_weights is None else row_weights
    # Measured from one of its own entries, a constant column is exactly zero, which its rounded mean would not give.
    origin = table[shares.argmax()].copy()
    table -= origin
    offset = shares @ table / shares.sum()
    table -= offset
    means: Vector = origin + offset
    return means


def triangle(table: Array) -> Array:
    """The R of table = QR, by tall-and-skinny QR: the R of the blocks' stacked Rs is that of the whole.

    A stack of tables gives a stack of triangles.
    """
    rows, size = table.shape[-2], max(BLOCK_ROWS, 8 * table.shape[-1])
    if rows > size:
        blocks = []
        for first in range(0, rows, size):
            checkpoint()
            blocks.append(np.linalg.qr(table[..., first : first + size, :], mode="r"))
        table = np.concatenate(blocks, axis=-2)
    return np.asarray(np.linalg.qr(table, mode="r"))

"""Centering and scaling of columns, learned from the training rows."""

from dataclasses import dataclass

import numpy as np

from linviz.core.arrays import Matrix, Vector

CONSTANT_SPREAD = 16 * np.finfo(float).eps
"""Of a column's size. Powers of a z-score that should be constant, such as (±1)², differ by a few roundings."""


@dataclass(frozen=True, eq=False)
class Scaling:
    """(column − shift)/scale. An infinite scale turns a column that carries no information into zeros."""

    shift: Vector
    scale: Vector

    @staticmethod
    def none(columns: int) -> "Scaling":
        return Scaling(np.zeros(columns), np.ones(columns))

    @staticmethod
    def of(columns: Matrix, *, standardize: bool, centered: bool, drop_constant: bool) -> "Scaling":
        low, high = columns.min(axis=0), columns.max(axis=0)
        size = np.maximum(np.abs(low), np.abs(high))
        constant = high - low <= CONSTANT_SPREAD * size
        shift, scale = np.zeros(len(low)), np.ones(len(low))
        if standardize:
            shift = np.where(constant, low, columns.mean(axis=0)) if centered else shift
            scale = np.where(constant, size, columns.std(axis=0))
            scale[scale == 0] = 1
        return Scaling(shift, np.where(constant & drop_constant, np.inf, scale))

    def __call__(self, columns: Matrix) -> Matrix:
        return (columns - self.shift) / self.scale

    def undo(self, scaled: Matrix) -> Matrix:
        return scaled * np.where(np.isinf(self.scale), 0, self.scale) + self.shift

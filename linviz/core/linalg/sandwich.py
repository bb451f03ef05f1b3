"""The covariance of weights fitted to rows that come in groups."""

import numpy as np

from linviz.core.arrays import Indices, Matrix


def clustered_root(root: Matrix, design: Matrix, slopes: Matrix, groups: Indices) -> Matrix:
    """From a root of H⁻¹ to one of H⁻¹(Σ ggᵀ)H⁻¹, where g is a group's gradient (Liang and Zeger, 1986).

    `slopes` has a row per weight vector: the derivative of each row's loss by that vector's score.
    """
    gradients = np.array([np.bincount(groups, column * slope) for slope in slopes for column in design.T])
    return np.asarray(root @ np.transpose(np.linalg.qr(gradients.T @ root, mode="r")))

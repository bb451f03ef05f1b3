"""Principal components: the SVD of the centered data."""

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix, Vector
from linviz.core.linalg.row_space import column_means

SAME_ENTRY = 1e-9
"""Entries of a unit vector that are this close in size differ by rounding."""


def principal_components(points: Matrix) -> tuple[Matrix, Vector]:
    """The directions of most variance, one a row with its largest entry positive, and the variance along each.

    Each maximizes the variance of Xv over unit v at right angles to those before it. They are the right singular
    vectors of the centered data (Hastie, Tibshirani and Friedman, The Elements of Statistical Learning, §14.5.1).
    There are as many as the points have rows or columns, whichever is fewer. Variances divide by n.
    """
    singular, axes = principal_spreads(points - column_means(points))
    components = axes.T
    sizes = np.abs(components)
    # Two standardized columns always tie, and rounding must not flip their component: the first of them decides.
    largest = (sizes >= sizes.max(axis=1, keepdims=True) - SAME_ENTRY).argmax(axis=1)
    signs = np.sign(components[np.arange(len(components)), largest])
    return components * signs[:, None] + 0.0, singular**2 / len(points)


def principal_spreads(deviations: Matrix) -> tuple[Vector, Matrix]:
    """The SD along each principal axis of DᵀD, and the axes as columns."""
    checkpoint(6.0 * deviations.size * min(deviations.shape))
    if len(deviations) > deviations.shape[1]:  # QR first is twice as fast from 5,000 rows
        deviations = np.asarray(np.linalg.qr(deviations, mode="r"))
    _, spreads, axes = np.linalg.svd(deviations, full_matrices=False)
    return spreads, axes.T


def project(mean: Vector, components: Matrix, points: Matrix) -> Matrix:
    """The points' coordinates along the components, measured from the mean."""
    return (points - mean) @ components.T

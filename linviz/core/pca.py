"""Principal components: the SVD of the centered data."""

import numpy as np

from linviz.core.arrays import Matrix, Vector
from linviz.core.pacing import checkpoint
from linviz.core.row_space import column_means


def principal_components(points: Matrix) -> tuple[Matrix, Vector]:
    """The directions of most variance, one a row with its largest entry positive, and the variance along each.

    There are as many as the points have rows or columns, whichever is fewer. Variances divide by n.
    """
    checkpoint(6 * points.size * min(points.shape))
    centered = points - column_means(points)
    if len(centered) > centered.shape[1]:
        centered = np.asarray(np.linalg.qr(centered, mode="r"))
    _, singular, components = np.linalg.svd(centered, full_matrices=False)
    sizes = np.abs(components)
    # Two standardized columns always tie, and rounding must not flip their component: the first of them decides.
    largest = (sizes >= sizes.max(axis=1, keepdims=True) - 1e-9).argmax(axis=1)
    signs = np.sign(components[np.arange(len(components)), largest])
    return components * signs[:, None] + 0.0, singular**2 / len(points)


def project(mean: Vector, components: Matrix, points: Matrix) -> Matrix:
    """The points' coordinates along the components, measured from the mean."""
    return (points - mean) @ components.T

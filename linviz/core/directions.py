"""Projections of many columns onto a plane: principal components and Fisher's discriminants."""

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix, Vector

SHRINKAGE = 1e-3
"""Of the mean variance. It keeps a direction in which no class varies from outweighing all the others."""


def principal_directions(rows: Matrix, count: int) -> Matrix:
    """A unit column for each of the first principal components; zeros for one that the rows lack."""
    checkpoint(4.0 * rows.size * min(rows.shape))
    found = np.zeros((rows.shape[1], count))
    if rows.size:
        _, sizes, directions = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
        kept = directions[:count][sizes[:count] > 1e-9 * sizes[0]]
        found[:, : len(kept)] = kept.T
    return _signed(found)


def widest_remaining(rows: Matrix, shown: Vector) -> Vector:
    """Weights of the columns that give the first principal component of their residuals on `shown`."""
    rows, shown = rows - rows.mean(axis=0), shown - shown.mean()
    slopes = shown @ rows / (shown @ shown or 1)
    residuals = rows - np.outer(shown, slopes)
    if np.linalg.norm(residuals) <= 1e-9 * np.linalg.norm(rows):
        return np.zeros(rows.shape[1])
    direction = principal_directions(residuals, 1)[:, 0]
    return np.asarray(np.linalg.lstsq(rows, residuals @ direction, rcond=1e-9)[0])


def discriminant_directions(rows: Matrix, labels: Vector) -> Matrix:
    """Fisher's first two, in units of the SD within a class. Two classes have one, and then the widest remaining."""
    checkpoint(8.0 * rows.size * min(rows.shape))
    rows = rows - rows.mean(axis=0)
    present, own = np.unique(labels, return_inverse=True)
    means = np.array([rows[own == index].mean(axis=0) for index in range(len(present))])[own]
    span = np.linalg.svd(rows, full_matrices=False)[2].T  # smaller than the columns' space where the rows are few
    within = (rows - means) @ span
    variances, axes = np.linalg.eigh(within.T @ within / len(rows))
    whitening = span @ axes / np.sqrt(variances.clip(0) + SHRINKAGE * (np.mean(rows**2) or 1))
    found = whitening @ principal_directions(means @ whitening, 2)
    for index in np.flatnonzero(~found.any(axis=0)):
        found[:, index] = widest_remaining(rows, rows @ found[:, 0])
    return _signed(found)


def class_separation(rows: Matrix, labels: Vector) -> Vector:
    """For each column, the share of its variance that lies between the classes."""
    checkpoint(8.0 * rows.size)
    rows = rows - rows.mean(axis=0)
    groups = [rows[labels == label] for label in np.unique(labels)]
    between = np.sum([len(group) * group.mean(axis=0) ** 2 for group in groups], axis=0)
    return np.asarray(between / np.where(np.ptp(rows, axis=0) > 0, (rows**2).sum(axis=0), np.inf))


def _signed(directions: Matrix) -> Matrix:
    """With the largest entry of each positive, so that a picture is not mirrored by chance."""
    if not len(directions):
        return directions
    largest = directions[np.abs(directions).argmax(axis=0), np.arange(directions.shape[1])]
    return directions * np.where(largest < 0, -1, 1)

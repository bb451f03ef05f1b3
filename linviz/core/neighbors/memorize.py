"""A dictionary as a classifier: perfect on what it has seen, silent elsewhere."""

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Indices, Matrix


def recall(design: Matrix, labels: Indices, classes: int, queries: Matrix) -> Matrix:
    """Each class's share of the training rows that equal the query; a row of −∞ where there is none."""
    checkpoint(100 * (design.size + queries.size))
    points, places = np.unique(np.vstack([design, queries]), axis=0, return_inverse=True)
    cells = np.bincount(places[: len(design)] * classes + labels, minlength=len(points) * classes)
    counts = cells.reshape(-1, classes)[places[len(design) :]]
    seen = counts.sum(axis=1, keepdims=True)
    return np.where(seen > 0, counts / np.maximum(seen, 1), -np.inf)

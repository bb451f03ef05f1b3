"""A dictionary as a classifier: perfect on what it has seen, silent elsewhere."""

import numpy as np

from linviz.core.arrays import Indices, Matrix
from linviz.core.linalg.distinct import distinct_rows


def recall(design: Matrix, labels: Indices, classes: int, queries: Matrix) -> Matrix:
    """Each class's share of the training rows that equal the query; a row of −∞ where there is none."""
    points, places = distinct_rows(np.vstack([design, queries]))
    cells = np.bincount(places[: len(design)] * classes + labels, minlength=len(points) * classes)
    counts = cells.reshape(-1, classes)[places[len(design) :]]
    seen = counts.sum(axis=1, keepdims=True)
    return np.where(seen > 0, counts / np.maximum(seen, 1), -np.inf)

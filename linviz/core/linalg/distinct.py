"""The distinct rows of a matrix, in an order that owes nothing to the order they came in."""

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Indices, Matrix


def distinct_rows(rows: Matrix) -> tuple[Matrix, Indices]:
    """The distinct rows, sorted by their first column and then the next, and where each given row went."""
    checkpoint(100 * rows.size)
    order = np.lexsort(rows.T[::-1]) if rows.shape[1] else np.arange(len(rows))
    ordered = rows[order]
    is_new = np.ones(len(rows), dtype=bool)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    places = np.empty(len(rows), dtype=np.intp)
    places[order] = np.cumsum(is_new) - 1
    return ordered[is_new], places

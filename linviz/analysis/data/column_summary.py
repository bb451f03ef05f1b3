"""A column's histogram and its number of missing cells."""

from typing import NamedTuple

import numpy as np

from linviz.core.arrays import Mask, Vector
from linviz.scene.tables.roles import sample_of, sampled_rows
from linviz.scene.tables.table import Column

MOST_BARS = 12


class ColumnSummary(NamedTuple):
    bars: Vector
    """Counts: of each value where there are few, of the commonest labels, or else in bins of equal width."""
    has_gaps: bool
    """Whether the bars are a few separate values, and so stand apart."""
    missing: int


def column_summary(column: Column, visible: Mask) -> ColumnSummary:
    """The bars leave out hidden rows, and come from a sample of a long column. Every missing cell is counted."""
    cells = sample_of(column)[visible[sampled_rows(len(visible))]]
    values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    missing = int(np.count_nonzero(np.isnan(column.values)))
    if column.kind == "text":
        shown = counts if len(counts) <= MOST_BARS else np.sort(counts)[::-1][:MOST_BARS]
        return ColumnSummary(shown.astype(float), True, missing)
    if len(values) <= 2:
        return ColumnSummary(counts.astype(float), True, missing)
    if values[-1] < values[0] + 2 * MOST_BARS and not np.any(values % 1):
        # Bins would hold now one whole number and now two, and show a comb that is not in the data.
        bars = np.bincount((values - values[0]).astype(int), counts).astype(float)
        return ColumnSummary(bars, len(bars) <= MOST_BARS, missing)
    halves = values / 2  # so that the range of the largest numbers cannot overflow
    bins = np.minimum((halves - halves[0]) / np.ptp(halves) * MOST_BARS, MOST_BARS - 1).astype(int)
    return ColumnSummary(np.bincount(bins, counts, MOST_BARS).astype(float), False, missing)

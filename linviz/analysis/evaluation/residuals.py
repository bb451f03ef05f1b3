"""The residuals along a column, and the trend that is left in them."""

import numpy as np

from linviz.analysis.data.positions import against_fitted
from linviz.analysis.data.slices import RowPositions
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Vector
from linviz.core.regression.lowess import lowess
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import Sample
from linviz.scene.tables.table import TRAIN, Column

FEWEST_ROWS = 8
"""With fewer rows, a smoother merely joins the points."""
MAX_TREND_POINTS = 40
CONSTANT_TOLERANCE = 1e-9
"""Fitted values that differ by less than this share of the targets' range differ by rounding."""


@analysis
def against_column(source: Job, sample: Sample, column: Column, ids: Column, levels: tuple[float, ...]) -> RowPositions:
    """A column's cell on x, or its place among `levels`, and the residual on y. Rows without the cell are left out."""
    placed = against_fitted(source, sample)
    checkpoint(100.0 * len(placed.x))
    cells = column.values[ids.values.searchsorted(placed.ids)]
    placed = placed._replace(x=np.searchsorted(levels, cells).astype(float) if levels else cells)
    return RowPositions(*(values[~np.isnan(cells)] for values in placed))


@analysis
def residual_trend(placer: Job, by_level: bool) -> tuple[Vector, Vector]:
    """The training residuals' mean at each level, or their LOWESS curve. Empty if x is constant or the rows are few."""
    placed: RowPositions = placer.result()
    x, y, target = (values[placed.sets == TRAIN] for values in (placed.x, placed.y, placed.target))
    if len(x) < FEWEST_ROWS or not CONSTANT_TOLERANCE * np.ptp(target) < np.ptp(x) < 1e100:
        return np.empty(0), np.empty(0)
    checkpoint(100.0 * len(x))
    if by_level:
        at, level = np.unique(x, return_inverse=True)
        return at, np.bincount(level, y) / np.bincount(level)
    ordered = np.sort(x)
    # Only where there are rows, since a local line that is carried across a gap can go anywhere.
    at = np.unique(ordered[np.searchsorted(ordered, np.linspace(ordered[0], ordered[-1], MAX_TREND_POINTS))])
    return at, lowess(x, y, at)

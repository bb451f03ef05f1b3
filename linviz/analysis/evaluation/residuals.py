"""The trend that is left in the residuals."""

import numpy as np

from linviz.analysis.fitting.fit import predictions
from linviz.analysis.fitting.rows import usable_rows
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Vector
from linviz.core.regression.lowess import lowess
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import Sample
from linviz.scene.tables.table import TRAIN

FEWEST_ROWS = 8
"""With fewer rows, a smoother merely joins the points."""
MAX_TREND_POINTS = 40
CONSTANT_TOLERANCE = 1e-9
"""Fitted values that differ by less than this share of the targets' range differ by rounding."""


@analysis
def residual_trend(source: Job, sample: Sample) -> tuple[Vector, Vector]:
    """The LOWESS curve of the training residuals against the fitted values. Empty if the fit is flat or tiny."""
    rows = usable_rows(sample)
    train = rows.of_set(TRAIN)
    fitted, target = predictions(source, sample)[train], rows.target[train]
    if len(train) < FEWEST_ROWS or not CONSTANT_TOLERANCE * np.ptp(target) < np.ptp(fitted) < 1e100:
        return np.empty(0), np.empty(0)
    checkpoint(100.0 * len(train))
    ordered = np.sort(fitted)
    # Only where there are rows, since a local line that is carried across a gap can go anywhere.
    at = np.unique(ordered[np.searchsorted(ordered, np.linspace(ordered[0], ordered[-1], MAX_TREND_POINTS))])
    return at, lowess(fitted, target - fitted, at)

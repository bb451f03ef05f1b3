"""95% intervals around predictions."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.prediction import predict_table
from linviz.analysis.statistics.inference import band_half_widths
from linviz.base.notices import Refusal
from linviz.core.arrays import Matrix
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest
from linviz.scene.tables.table import Table


class Intervals(NamedTuple):
    """A low and a high end for each row. NaN where it has no prediction, and everywhere if there is a `reason`."""

    confidence: Matrix
    prediction: Matrix
    reason: str = ""


@analysis
def intervals_for(request: FitRequest, table: Table) -> Intervals | None:
    """The confidence and prediction intervals at a table's rows, or None for a model that has none."""
    if request.model.task != "regression" or not request.model.has_inference(request.settings):
        return None
    predicted = predict_table(request, table)
    try:
        half_widths = band_half_widths(request, predicted.inputs)
    except Refusal as refusal:
        undefined = np.full((len(table), 2), np.nan)
        return Intervals(undefined, undefined, str(refusal))
    middle = np.where(predicted.answered, predicted.values, np.nan)
    confidence, prediction = (np.column_stack([middle - half, middle + half]) for half in half_widths)
    return Intervals(confidence, prediction)

"""What the fit says about each row of its own table."""

import numpy as np

from linviz.analysis.fitting.prediction import predict_own_rows
from linviz.analysis.fitting.rows import plotted_name
from linviz.base.pacing import checkpoint
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest
from linviz.scene.formulas.columns import target_column
from linviz.scene.points import transformed
from linviz.scene.tables.table import Column, Table

COMPONENTS_SHOWN = 2


def result_names(request: FitRequest) -> tuple[str, ...]:
    """Known before the fit is, so that a table can hold their places."""
    if request.model.task == "projection":
        return tuple(f"PC{number}" for number in range(1, COMPONENTS_SHOWN + 1))
    if request.model.task == "clustering":
        return ("cluster",)
    target = str(request.columns.target)
    if request.model.task == "regression":
        return f"predicted {plotted_name(request.columns, target)}", "residual"
    return f"predicted {plotted_name(request.columns, target)}", "correct"


@analysis
def row_results(request: FitRequest, table: Table) -> tuple[Column, ...]:
    """A residual is actual minus predicted, in the units that were fitted. A row without an answer has empty cells."""
    task, names = request.model.task, result_names(request)
    checkpoint(20.0 * len(table) * (len(request.columns.features) + 1))
    predicted = predict_own_rows(request, table)
    values = np.where(predicted.answered, predicted.values.T, np.nan)
    if task == "projection":
        return tuple(map(Column, names, values))
    if task == "clustering":
        return (Column(names[0], values, "text", predicted.labels),)
    target = target_column(request.columns, table)
    if task == "regression":
        residuals = transformed(request.columns, target.name, target.values) - values
        return Column(names[0], values, target.kind), Column(names[1], residuals)
    distinct, inverse = np.unique(target.values, return_inverse=True)
    places = {label: place for place, label in enumerate(predicted.labels)}
    actual = np.array([places.get(target.text(value), -1) for value in distinct])[inverse]
    correct = np.where(np.isnan(values) | np.isnan(target.values), np.nan, values == actual)
    return Column(names[0], values, "text", predicted.labels), Column(names[1], correct, "text", ("no", "yes"))

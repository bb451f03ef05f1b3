"""Predictions for rows that are not in the fitted table."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.rows import check_magnitude, usable_rows
from linviz.core.arrays import Array, Mask, Matrix
from linviz.core.notices import Notice, Refusal
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest
from linviz.scene.table import Table


class Predictions(NamedTuple):
    answered: Mask
    """False where a feature is missing or the model has no answer."""
    values: Array
    """A number per row; an index into `labels`; or a row of coordinates for a projection."""
    labels: tuple[str, ...]
    """The classes or the clusters."""
    probabilities: Matrix | None
    notices: tuple[Notice, ...]
    inputs: Matrix
    """As the model saw them, with 0 for what is missing."""


@analysis
def predict_table(request: FitRequest, table: Table) -> Predictions:
    """The table holds the feature columns by name."""
    result, model = fit(request), request.model
    features = [replace(table[table.spelled(name)], name=name) for name in request.columns.features]
    for column in features:
        if (column.kind == "date") != (request.table[column.name].kind == "date") and not column.is_empty:
            raise Refusal(f"“{column.name}” holds dates in only one of the two tables.")
    table = Table(tuple(features), table.ids, table.sets)
    inputs = result.encoding.inputs(table)
    answered: Mask = np.asarray(~np.isnan(inputs).any(axis=1))
    notices = result.encoding.unseen_levels(table)
    if not answered.all():
        message = f"{(~answered).sum():,} of the rows to predict lack a feature, so they get no prediction."
        notices.append(Notice("rows-skipped", message))
    inputs = np.nan_to_num(inputs)
    check_magnitude(inputs)
    outputs = result.solution.outputs(inputs)
    if model.task in ("regression", "projection"):
        return Predictions(answered, outputs, (), None, tuple(notices), inputs)
    labels = usable_rows(request.sample).labels or tuple(str(index + 1) for index in range(outputs.shape[1]))
    best = result.solution.answers(outputs)
    probabilities = model.probabilities(outputs) if model.probabilities else None
    return Predictions(answered & (best >= 0), best, labels, probabilities, tuple(notices), inputs)

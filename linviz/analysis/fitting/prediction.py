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
from linviz.scene.table import Column, Table

TRUTH_SPELLINGS = {"false": "false", "0": "false", "0.0": "false", "true": "true", "1": "true", "1.0": "true"}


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
    table = Table(tuple(_respelled(column, request.table[column.name]) for column in features), table.ids, table.sets)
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


def _respelled(column: Column, fitted: Column) -> Column:
    """R writes TRUE, pandas True and a database 1. Where the fitted labels are truth values, any of those will do."""
    own = {level.lower(): level for level in fitted.levels}
    if not own or not own.keys() <= {"false", "true"}:
        return column
    values, inverse = np.unique(column.values, return_inverse=True)
    labels = [
        text if text in fitted.levels else own.get(TRUTH_SPELLINGS.get(text.lower(), ""), text)
        for text in map(column.text, values)
    ]
    levels = tuple(sorted(set(labels) - {""}))
    codes = {level: float(code) for code, level in enumerate(levels)} | {"": np.nan}
    return Column(column.name, np.array([codes[label] for label in labels])[inverse], "text", levels)

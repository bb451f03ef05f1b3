"""Predictions for rows that are not in the fitted table."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.reasons import Reason, first_reasons, reason_column, reason_notices
from linviz.analysis.fitting.rows import check_magnitude, undefined_rows, usable_rows
from linviz.analysis.fitting.unseen_levels import unseen_levels
from linviz.base.notices import Notice, Refusal
from linviz.core.arrays import Array, Mask, Matrix
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest
from linviz.scene.tables.own_cells import LARGEST_EXACT, as_labels, unread_rows
from linviz.scene.tables.spelling import Spelling
from linviz.scene.tables.table import Column, Table, level_codes

TRUTH_SPELLINGS = {"false": "false", "0": "false", "0.0": "false", "true": "true", "1": "true", "1.0": "true"}


class Predictions(NamedTuple):
    answered: Mask
    reasons: Column
    """For each row that is not answered, a sentence that says why."""
    values: Array
    """A number per row; an index into `labels`; or a row of coordinates for a projection."""
    labels: tuple[str, ...]
    """The classes or the clusters."""
    probabilities: Matrix | None
    notices: tuple[Notice, ...]
    inputs: Matrix
    """As the model saw them, with 0 for what is missing and not filled."""


@analysis
def predict_table(request: FitRequest, table: Table) -> Predictions:
    """The table holds the feature columns by name."""
    result, model = fit(request), request.model
    features = [replace(table[table.spelled(name)], name=name) for name in request.columns.features]
    for column in features:
        if (column.kind == "date") != (request.table[column.name].kind == "date") and not column.is_empty:
            raise Refusal(f"“{column.name}” holds dates in only one of the two tables.")
    features = [_as_fitted_labels(column, table.ids, request.table[column.name]) for column in features]
    table = Table(tuple(_respelled(column, request.table[column.name]) for column in features), table.ids, table.sets)
    inputs = result.encoding.inputs(table)
    reasons = list(_lacking_inputs(request, table))
    takes_shares = np.asarray(np.isnan(inputs[:, np.array(result.encoding.is_plain, dtype=bool)]).any(axis=1))
    inputs = np.nan_to_num(result.solution.filling(inputs))
    check_magnitude(inputs)
    reasons += (one._replace(rows=one.rows[~takes_shares[one.rows]]) for one in unseen_levels(request, table, inputs))
    values = outputs = result.solution.outputs(inputs)
    labels: tuple[str, ...] = ()
    if model.task not in ("regression", "projection"):
        labels = usable_rows(request.sample).labels or tuple(str(index + 1) for index in range(outputs.shape[1]))
        values = result.solution.answers(outputs)
        reasons.append(Reason("no-answer", "the model has no answer for these inputs", np.flatnonzero(values < 0)))
    probabilities = model.probabilities(outputs) if model.probabilities else None
    reasons = first_reasons(reasons, len(table))
    why, notices = reason_column(reasons, len(table)), reason_notices(reasons, len(table))
    return Predictions(np.isnan(why.values), why, values, labels, probabilities, notices, inputs)


def predict_own_rows(request: FitRequest, table: Table) -> Predictions:
    """For the fit's own table. A held-out row is scored whatever its levels, so it keeps its answer."""
    predicted = predict_table(request, table)
    if predicted.answered.all():
        return predicted
    is_scored = np.isin(table.ids.values, usable_rows(request.sample).ids)
    if predicted.labels:
        is_scored &= predicted.values >= 0
    return predicted._replace(answered=predicted.answered | is_scored)


def _lacking_inputs(request: FitRequest, table: Table) -> Iterator[Reason]:
    filled = fit(request).encoding.filled
    for column in table.columns:
        if len(unread := np.flatnonzero(unread_rows(column, table.ids))):
            yield Reason("unreadable-cell", f"“{column.name}” cannot be read as {_expected(column)}", unread)
        if column.name not in filled:
            yield Reason("rows-skipped", f"“{column.name}” is missing", np.flatnonzero(np.isnan(column.values)))
    for name, rows in undefined_rows(request.columns, table).items():
        yield Reason("rows-skipped", f"“{name}” is undefined", np.flatnonzero(rows))


def _expected(column: Column) -> str:
    spelling = column.spelling or Spelling()
    if column.kind == "date":
        return f"a {spelling.date_order} date" if spelling.date_order else "a date"
    return "a time" if spelling.time_format else f"a number in {spelling.unit}" if spelling.unit else "a number"


def _as_fitted_labels(column: Column, ids: Column, fitted: Column) -> Column:
    """Numbers, where the fit has labels. 501 will do for 00501 if no other label is that number."""
    if (column.kind, fitted.kind) != ("number", "text"):
        return column
    alike: dict[float | None, list[str]] = defaultdict(list)
    for level in fitted.levels:
        alike[_short_number(level)].append(level)
    sole: dict[float | None, str]
    sole = {number: levels[0] for number, levels in alike.items() if number is not None and len(levels) == 1}
    column = as_labels(column, ids)
    return _relabeled(column, lambda label: sole.get(_short_number(label), label))


def _short_number(label: str) -> float | None:
    """None for a word, and for a key with more digits than a double keeps."""
    with suppress(ValueError):
        if abs(number := float(label)) < LARGEST_EXACT:
            return number
    return None


def _respelled(column: Column, fitted: Column) -> Column:
    """R writes TRUE, pandas True and a database 1. Where the fitted labels are truth values, any of those will do."""
    own = {level.lower(): level for level in fitted.levels}
    if not own or not own.keys() <= {"false", "true"}:
        return column
    return _relabeled(
        column, lambda text: text if text in fitted.levels else own.get(TRUTH_SPELLINGS.get(text.lower(), ""), text)
    )


def _relabeled(column: Column, new_label: Callable[[str], str]) -> Column:
    values, inverse = np.unique(column.values, return_inverse=True)
    labels = [new_label(column.text(value)) for value in values]
    levels = tuple(sorted(set(labels) - {""}))
    return Column(column.name, level_codes(labels, levels)[inverse], "text", levels)

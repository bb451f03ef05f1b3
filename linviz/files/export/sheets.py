"""Results as CSV, and rows as text for the clipboard."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np

from linviz.analysis.fitting.coefficients import exact_coefficients
from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.prediction import Predictions, predict_own_rows, predict_table
from linviz.analysis.statistics.coefficient_table import coefficient_table
from linviz.analysis.statistics.inference import intervals_for
from linviz.analysis.text.listing import Listing
from linviz.analysis.weights.path import path_listing
from linviz.analysis.weights.two_classes import shows_difference
from linviz.base.notices import Refusal
from linviz.base.numbers import count_of
from linviz.base.pacing import counted
from linviz.core.arrays import Vector
from linviz.files.atomic import write_atomically
from linviz.files.export.listings import as_csv, escape_formula
from linviz.jobs.requests import FitRequest
from linviz.scene.exclusion import set_column
from linviz.scene.formulas.columns import target_name
from linviz.scene.scene import Scene
from linviz.scene.tables.own_cells import OwnCells, own_cells
from linviz.scene.tables.table import Column, Table

CELLS_AT_ONCE = 100_000  # a cell takes eight times the memory as a Python string


def predictions_csv(scene: Scene, other: Table | None = None) -> str:
    """Every row of the data, or of `other`, with what the fit says about it."""
    table = scene.data.table if other is None else other
    added = [set_column(scene.data)] if other is None else []
    predicted = _predictions(scene, other)
    added += _predicted_columns(FitRequest.of(scene), table, predicted)
    added += [predicted.reasons] if predicted.reasons.levels else []
    names = [_unused_name(column.name, table) for column in added]
    own = [_file_cells(column, table.ids) for column in table.columns]
    return _sheet([*table.by_name, *names], [*table.columns, *added], own)


def blanks_text(scene: Scene, other: Table | None = None) -> str:
    """A message that counts the rows without a prediction, or "" if there are none."""
    answered = _predictions(scene, other).answered
    blanks = f"{(~answered).sum():,} of {count_of(len(answered), 'row')}"
    return "" if answered.all() else f"The prediction is blank in {blanks}; the note column says why."


def coefficients_csv(scene: Scene) -> str:
    """The coefficient table with a row per term. A classifier has a column per weight vector, and so has each test."""
    request = FitRequest.of(scene)
    if not request.model.linear:
        raise Refusal(f"{request.model.title} has no coefficients. Choose a linear model.")
    result, table = fit(request), coefficient_table(request, False)
    terms = ("intercept", *result.solution.features.names())
    vectors, tests = result.vector_names or ("coefficient",), table.header[2:]
    if len(vectors) > 1:
        tests = [f"{test} ({vector})" for test in tests for vector in vectors]
    if shows_difference(vectors, result.classes):  # the table holds only that, and such a model has no tests
        numbers = exact_coefficients(request).tolist()
    else:
        columns = np.array([row[1:] for row in table.rows], dtype=float).T
        numbers = columns.reshape(len(vectors) + len(tests), -1).T.tolist()
    if len(numbers) < len(terms):  # an intercept that was not fitted
        numbers.insert(0, [0.0] * len(vectors) + [None] * len(tests))
    rows = [(term, *cells) for term, cells in zip(terms, numbers, strict=True)]
    return as_csv(Listing(("term", *vectors, *tests), rows, overall=table.overall))


def path_csv(scene: Scene, lambdas: tuple[float, ...] | None = None) -> str:
    return as_csv(path_listing(scene, lambdas))


def rows_as_text(table: Table, ids: Iterable[int]) -> str:
    """The rows with their header, tab-separated for pasting into a spreadsheet."""
    table = table.take(table.rows_with(ids))
    # Only keys keep their spelling: dates and times must paste back without the rest of their column.
    own = [_file_cells(column, table.ids, only_keys=True) for column in table.columns]
    return _sheet(list(table.by_name), table.columns, own, "\t")


def save_sheet(text: str, path: Path) -> None:
    # Excel takes a file for UTF-8 only if it has the mark, and plain ASCII spares other readers that mark.
    write_atomically(path, text.encode("ascii" if text.isascii() else "utf-8-sig"))


def _predicted_columns(request: FitRequest, table: Table, predicted: Predictions) -> list[Column]:
    def answered(values: Vector) -> Vector:
        return np.where(predicted.answered, values, np.nan)

    if request.model.task == "projection":
        return [Column(f"component {index}", answered(along)) for index, along in enumerate(predicted.values.T, 1)]
    if request.model.task == "clustering":
        return [_labels("cluster", predicted.labels, answered(predicted.values))]
    columns = request.columns
    is_stored_class = request.model.task == "classification" and not columns.response  # which no transform touches
    heading = f"predicted {columns.target if is_stored_class else target_name(columns)}"
    if request.model.task == "regression":
        return [Column(heading, answered(predicted.values)), *_interval_columns(request, table)]
    added = [_labels(heading, predicted.labels, answered(predicted.values))]
    if predicted.probabilities is not None:
        by_class = zip(fit(request).classes, predicted.probabilities.T, strict=True)
        added += [Column(f"P({name})", answered(probability)) for name, probability in by_class]
    return added


def _interval_columns(request: FitRequest, table: Table) -> list[Column]:
    intervals = intervals_for(request, table)
    if intervals is None or intervals.reason:
        return []
    return [
        Column(f"95% {kind} {end}", values)
        for kind, ends in (("confidence", intervals.confidence), ("prediction", intervals.prediction))
        for end, values in zip(("from", "to"), ends.T, strict=True)
    ]


def _predictions(scene: Scene, other: Table | None) -> Predictions:
    request = FitRequest.of(scene)
    return predict_own_rows(request, scene.data.table) if other is None else predict_table(request, other)


def _labels(name: str, levels: tuple[str, ...], indices: Iterable[float]) -> Column:
    return Column(name, np.asarray(indices, dtype=float), "text", levels)


def _unused_name(name: str, table: Table) -> str:
    candidates = (name, *(f"{name} ({number})" for number in range(2, len(table.columns) + 2)))
    return next(candidate for candidate in candidates if candidate not in table.by_name)


def _cells(column: Column, values: Vector) -> list[str]:
    if column.kind == "number":
        return [repr(value).removesuffix(".0") if value == value else "" for value in (values + 0.0).tolist()]
    distinct, inverse = np.unique(values, return_inverse=True)
    texts = [escape_formula(column.text(value)) for value in distinct]
    return [texts[index] for index in inverse.tolist()]


def _file_cells(column: Column, ids: Column, *, only_keys: bool = False) -> OwnCells | None:
    """The cells as the file had them. A row without one has the index -1, and its value is written."""
    if not (column.spelling and column.spelling.cells) or (only_keys and column.kind != "number"):
        return None
    texts, codes = own_cells(column, ids)
    has_value = ~np.isnan(column.values)
    if only_keys or column.spelling.decimal == ",":  # A sheet has one decimal mark, or 1.300 would be misread.
        is_key = np.array([*map(str.isdigit, texts), False])[codes]
        codes[~is_key & (has_value | only_keys)] = -1
    if column.kind == "number":  # An apostrophe would make text of -$5.
        codes[np.array([*(escape_formula(text) != text for text in texts), False])[codes] & has_value] = -1
    return texts, codes


def _sheet(
    header: Sequence[str], columns: Sequence[Column], own: Sequence[OwnCells | None] = (), delimiter: str = ","
) -> str:
    """Write the columns as delimited text. `own` has the original cells of the first columns."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(map(escape_formula, header))
    count = max(CELLS_AT_ONCE // len(columns), 1)
    for first in counted(range(0, len(columns[0].values), count)):
        rows = slice(first, first + count)
        cells = (_block(column, spelled, rows) for column, spelled in zip_longest(columns, own))
        writer.writerows(zip(*cells, strict=True))
    return text.getvalue()


def _block(column: Column, own: OwnCells | None, rows: slice) -> list[str]:
    if own is None:
        return _cells(column, column.values[rows])
    texts, codes = own[0], own[1][rows]
    printed = iter(_cells(column, column.values[rows][codes < 0]))
    return [next(printed) if code < 0 else escape_formula(texts[code]) for code in codes.tolist()]

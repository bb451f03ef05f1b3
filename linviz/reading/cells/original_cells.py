"""Keep a column's cells as the file has them, where its values would print otherwise."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from msgspec import structs

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Vector
from linviz.reading.cells.numbers import is_missing, parse_number
from linviz.reading.cells.spellings import Cells
from linviz.scene.tables.spelling import PackedCells, Spelling
from linviz.scene.tables.table import Column

DATES_COMPARED = 1000
"""Printing a date is slow. The others are compared with these by their lengths."""


def with_original_cells(column: Column, cells: Cells, missing: tuple[str, ...]) -> Column:
    """Attach the file's text to the column if its values would print differently. `missing` has the user's codes."""
    checkpoint()
    column, cells = with_missing(column, missing), cells.spelled or cells
    if cells.plain is not None and all(map(is_missing, cells.spellings)):
        return column
    values = np.full(len(cells.spellings), np.nan)
    values[cells.codes] = column.values[cells.rows]
    if _print_as_written(column, cells.spellings, values):
        return column
    empty = [cells.spellings[index] for index in np.flatnonzero(np.isnan(values))]
    column = with_missing(column, _meant_as_missing(column, empty))
    codes = np.full(len(column.values), -1, np.int32)
    codes[cells.rows] = cells.codes
    packed = PackedCells.of(cells.spellings, values, codes)
    return replace(column, spelling=structs.replace(column.spelling or Spelling(), cells=packed))


def with_missing(column: Column, texts: Iterable[str]) -> Column:
    """Record that these texts also stand for a missing value."""
    spelling = column.spelling or Spelling()
    missing = tuple(sorted({*spelling.missing, *texts} - {""}))
    return replace(column, spelling=structs.replace(spelling, missing=missing))


def code_values(missing: Iterable[str], spelling: Spelling) -> list[float]:
    """Those codes for a missing cell that are numbers, so that -999 also stands for -999.0."""
    return [number.under(spelling.decimal or ".") for number in map(parse_number, missing) if number]


def _print_as_written(column: Column, texts: list[str], values: Vector) -> bool:
    if column.kind == "text":
        return {"", *column.levels}.issuperset(texts)
    if column.kind == "date":
        first = texts[:DATES_COMPARED]
        return first == list(map(column.text, values[:DATES_COMPARED])) and {*map(len, texts)} == {*map(len, first)}
    printed = ("" if math.isnan(value) else repr(value).removesuffix(".0") for value in values.tolist())
    return all(map(str.__eq__, texts, printed))


def _meant_as_missing(column: Column, empty: list[str]) -> list[str]:
    """The cells without a value that were marked as missing, as opposed to unreadable."""
    if column.kind == "text":
        return empty
    spelling = column.spelling or Spelling()
    codes = code_values(spelling.missing, spelling)
    return [
        text for text in empty if is_missing(text) or any(value in codes for value in code_values([text], spelling))
    ]

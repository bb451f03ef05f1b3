"""A column's cells as its file had them: 00501 for 501, and 4+ where a number is missing."""

import re
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from linviz.core.arrays import Indices, Mask
from linviz.scene.tables.spelling import FileCells, PackedCells
from linviz.scene.tables.table import Column, in_label_order, level_codes

LARGEST_EXACT = 2**53
"""From here on, a double cannot hold every whole number."""
KEY = re.compile(r"\+?\d+(\.\d*[1-9]\d*)?")
"""Spellings that may differ in meaning although they are one number: 007 and 7, or the versions 1.1 and 1.10."""
OwnCells: TypeAlias = tuple[list[str], Indices]
"""The file's distinct cells, and each row's index into them: -1 for a plain number, and for an edited cell."""


def own_cells(column: Column, ids: Column) -> OwnCells:
    codes = np.full(len(column.values), -1)
    if not (column.spelling and column.spelling.cells):
        return [], codes
    cells = column.spelling.cells.unpacked()
    is_from_file = (ids.values >= 0) & (ids.values < len(cells.codes))
    codes[is_from_file] = cells.codes[ids.values[is_from_file].astype(np.intp)]
    as_read = cells.values[codes]
    codes[(as_read != column.values) & ~(np.isnan(as_read) & np.isnan(column.values))] = -1
    return cells.texts, codes


def cell_behind(column: Column, row_id: int, value: float) -> str | None:
    """The file's cell where the value cannot stand for it: a key such as 00501, or a cell that could not be read."""
    if not (column.spelling and column.spelling.cells):
        return None
    cells = _unpacked(column.spelling.cells)
    if not 0 <= row_id < len(cells.codes) or (code := cells.codes[row_id]) < 0:
        return None
    text: str = cells.texts[code]
    if np.isnan(value):
        return text if np.isnan(cells.values[code]) and text not in ("", *column.spelling.missing) else None
    return text if column.kind == "number" and cells.values[code] == value and text.isdigit() else None


@lru_cache(maxsize=32)
def _unpacked(cells: PackedCells) -> FileCells:
    return cells.unpacked()


def unread_rows(column: Column, ids: Column) -> Mask:
    """The rows whose cell was filled in the file but could not be parsed."""
    is_empty = np.isnan(column.values)
    if not column.spelling or not is_empty.any():
        return np.zeros(len(is_empty), bool)
    texts, codes = own_cells(column, ids)
    missing = {"", *column.spelling.missing}
    is_filled: Mask = np.array([*(text not in missing for text in texts), False])[codes]
    return is_empty & is_filled


def as_labels(column: Column, ids: Column) -> Column:
    """A column of numbers as text, with its own cells for labels. 2 and 2.0 count as one, as do 5mg and 5 mg."""
    texts, codes = own_cells(column, ids)
    missing = column.spelling.missing if column.spelling else ()
    is_plain = codes < 0
    as_read = np.full(len(texts), np.nan)
    as_read[codes[~is_plain]] = column.values[~is_plain]
    cells = list(zip(texts, as_read.tolist(), strict=True))
    # Each number has one label besides its keys: its shortest spelling.
    shortest = {value: text for text, value in sorted(cells, key=lambda cell: -len(cell[0])) if value == value}
    labels = [
        "" if text in missing else text if KEY.fullmatch(text) else shortest.get(value, text) for text, value in cells
    ]
    numbers, inverse = np.unique(column.values[is_plain], return_inverse=True)
    codes[is_plain] = len(labels) + inverse
    labels += [shortest.get(number) or column.text(number) for number in numbers.tolist()]
    levels = in_label_order({labels[code] for code in np.unique(codes)} - {""})
    return Column(column.name, level_codes(labels, levels)[codes], "text", tuple(levels))


def as_categories(column: Column, ids: Column) -> Column:
    """The column to use as a factor: as text if its numbers would merge distinct cells or drop some."""
    is_spelled = column.kind == "number" and column.spelling and column.spelling.cells
    return _categories(column, ids) if is_spelled else column


@lru_cache(maxsize=16)
def _categories(column: Column, ids: Column) -> Column:
    labels = as_labels(column, ids)
    numbers = np.unique(column.values[~np.isnan(column.values)])
    is_lossy = len(labels.levels) > len(numbers) or np.any(np.abs(numbers) >= LARGEST_EXACT)
    return labels if is_lossy else column

"""Find the numbers, such as -999, that stand for a missing value."""

import re
from collections.abc import Collection
from itertools import product, takewhile

import numpy as np

from linviz.base.notices import option
from linviz.base.numbers import count_of, first_few
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Vector
from linviz.reading.cells.original_cells import with_missing
from linviz.reading.findings import Findings, quoted
from linviz.scene.tables.table import Column

RUN_OF_NINES = re.compile(r"-?9(9*\.)?9+")
NEGATIVE_OF_ONE_DIGIT = re.compile(r"-(0\.0*)?[1-9]0*")
MIN_OTHER_VALUES = 5
"""The range of fewer distinct values is too unreliable to judge a code by."""
RANGES_BEYOND = 3
SHARED_FROM = (-99, 999)
"""A code at or beyond these is seldom a measurement, so once found in one column it counts in all."""


def without_missing_codes(columns: list[Column], settled: Collection[str], findings: Findings) -> list[Column]:
    """Replace missing-value codes by NaN. The `settled` columns already use the training table's codes."""
    suspects = {one.name: _distinct(one) for one in columns if one.name not in settled and _may_hold_codes(one)}
    proven = {code for distinct, counts in suspects.values() for code in _far_codes(distinct, counts)}
    shared = [code for code in proven if code <= SHARED_FROM[0] or code >= SHARED_FROM[1]]
    cleaned, reports = [], []
    for column in columns:
        if column.name in suspects and (codes := _codes(*suspects[column.name], shared)):
            column, report = _without(column, codes)
            reports.append(report)
        if shared and column.kind == "number":  # Rows to predict may have them in a column that has none here.
            low, high = np.fmin.reduce(column.values), np.fmax.reduce(column.values)
            column = with_missing(column, (column.text(code) for code in shared if not low <= code <= high))
        cleaned.append(column)
    if reports:
        _report(reports, findings)
    return cleaned


def without_new_codes(column: Column, fitted: Column | None, findings: Findings) -> Column:
    """Rows to predict may have a code that the training table lacked. It must be far from the fitted values too."""
    if fitted is None or fitted.kind != "number" or not _may_hold_codes(column):
        return column
    low, high = np.fmin.reduce(fitted.values), np.fmax.reduce(fitted.values)
    codes = [code for code in _far_codes(*_distinct(column)) if _is_far(code, low, high)]
    if not codes:
        return column
    column, report = _without(column, codes)
    _report([report], findings)
    return column


def _without(column: Column, codes: list[float]) -> tuple[Column, str]:
    """The column with these codes as missing cells, and a phrase for the notice."""
    is_code, spelled = np.isin(column.values, codes), list(map(column.text, codes))
    report = f"{' and '.join(spelled)} in {count_of(int(is_code.sum()), 'cell')} of {quoted(column.name)}"
    return with_missing(column.holding(np.where(is_code, np.nan, column.values)), spelled), report


def _report(reports: list[str], findings: Findings) -> None:
    findings.add(
        "missing-code",
        f"Took numbers far from the others for codes of a missing value: {first_few(reports)}. "
        "If they are real values, use " + option("keep-codes", True) + ".",
    )


def _is_far(value: float, low: float, high: float) -> bool:
    return max(low - value, value - high) > RANGES_BEYOND * (high - low)


def _looks_like_a_code(value: float) -> bool:
    spelled = np.format_float_positional(value, trim="-")
    return bool(RUN_OF_NINES.fullmatch(spelled) or NEGATIVE_OF_ONE_DIGIT.fullmatch(spelled))


def _may_hold_codes(column: Column) -> bool:
    """A quick test of the minimum and maximum, which avoids sorting most columns."""
    if column.kind != "number" or column.is_index or len(column.values) <= MIN_OTHER_VALUES:
        return False
    return _looks_like_a_code(np.fmin.reduce(column.values)) or _looks_like_a_code(np.fmax.reduce(column.values))


def _distinct(column: Column) -> tuple[Vector, Vector]:
    """Its values in ascending order, and how often each occurs."""
    checkpoint()
    distinct, counts = np.unique(column.values[~np.isnan(column.values)], return_counts=True)
    return distinct, counts.astype(float)


def _codes(distinct: Vector, counts: Vector, shared: list[float]) -> list[float]:
    """A column's own codes, and those of the table that lie outside its other values."""
    own = _far_codes(distinct, counts)
    others = distinct[~np.isin(distinct, [*own, *shared])]
    if len(others) < MIN_OTHER_VALUES:
        return own
    is_outside = (distinct < others[0]) | (distinct > others[-1])
    return sorted(distinct[is_outside].tolist())


def _far_codes(distinct: Vector, counts: Vector) -> list[float]:
    """The repeated codes far from the other values. Several are judged together, or -999 would hide -99 and 999."""

    def is_suspect(place: int) -> bool:
        return counts[place] > 1 and _looks_like_a_code(distinct[place])

    size = len(distinct)
    lowest, highest = (len(list(takewhile(is_suspect, places))) for places in (range(size), reversed(range(size))))
    codes: list[float] = []
    for start, stop in product(range(lowest + 1), range(size - highest, size + 1)):
        if stop - start >= MIN_OTHER_VALUES:
            low, high = float(distinct[start]), float(distinct[stop - 1])
            outer = [*distinct[:start].tolist(), *distinct[stop:].tolist()]
            if all(_is_far(value, low, high) for value in outer):
                codes = max(codes, outer, key=len)
    return codes

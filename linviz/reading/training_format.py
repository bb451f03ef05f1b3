"""Parse rows to predict in the format of the training columns, since a few rows seldom reveal their own."""

import math
from collections.abc import Iterable

import numpy as np
from msgspec import structs

from linviz.base.notices import option
from linviz.base.numbers import count_of
from linviz.core.arrays import Mask, Vector
from linviz.reading.cells.columns import ColumnParser, present_and_numbers
from linviz.reading.cells.date_columns import date_order
from linviz.reading.cells.dates import Dates, numbers_as_days
from linviz.reading.cells.digit_patterns import coalesce, has
from linviz.reading.cells.labels import MISSING_LABEL, clean_label, is_case_significant
from linviz.reading.cells.numbers import Number, is_missing, proven_mark
from linviz.reading.cells.original_cells import code_values, with_original_cells
from linviz.reading.cells.spellings import Cells
from linviz.reading.cells.times import read_times
from linviz.reading.findings import Findings, quoted
from linviz.reading.layout.profile import is_word
from linviz.reading.options import DETECT
from linviz.scene.tables.spelling import DateOrder, DecimalMark, Spelling, TimeFormat
from linviz.scene.tables.table import Column

SWAPPED: dict[DateOrder, DateOrder] = {"day-first": "month-first", "month-first": "day-first"}
LEAP_YEAR_DAYS = 366


def matching_columns(names: Iterable[str], fitted: Iterable[Column]) -> dict[str, Column]:
    """The fitted column for each name, in any letter case. Numbers that came from no file give nothing to follow."""
    known = {column.name: column for column in fitted if column.spelling or column.kind != "number"}
    names = list(names)
    folded = {name.casefold(): column for name, column in known.items() if name not in names}
    return {name: column for name in names if (column := known.get(name) or folded.get(name.casefold()))}


def needs_text(fitted: Column, file_mark: DecimalMark | None) -> bool:
    """Whether a cell that looks like a plain number may be something else."""
    spelling = fitted.spelling or Spelling()
    return fitted.kind != "number" or bool(spelling.time_format) or spelling.decimal not in (None, file_mark or ".")


def column_like(fitted: Column, name: str, cells: Cells, parser: ColumnParser) -> Column:
    """Parse cells in the format of `fitted`. Others become missing; if all are words, the column is text."""
    spelling = fitted.spelling or Spelling()
    missing = (*spelling.missing, *parser.options.missing)
    spelling = structs.replace(spelling, missing=missing, cells=None)
    texts = ["" if text in missing else text for text in cells.spellings]
    filled = [text for text in texts if not is_missing(text)]
    if fitted.kind == "text" or (filled and not cells.plain_count() and all(map(is_word, filled))):
        return _labels(fitted, name, cells, texts)
    if fitted.kind == "date":
        values = cells.values(_days(fitted, name, cells, texts, parser))
    elif spelling.time_format:
        values = cells.values(_hours(fitted, texts, spelling.time_format))
    else:
        numbers, mark = _numbers(spelling, name, cells, texts, parser)
        values = cells.values(numbers)
        values[np.isinf(values) | np.isin(values, code_values(missing, spelling))] = np.nan
        spelling = structs.replace(spelling, decimal=mark)
    return Column(name, values, fitted.kind, spelling=spelling)


def frame_column_like(fitted: Column, column: Column, findings: Findings) -> Column:
    """Like `column_like`, for a data frame's column. A numeric one only has its missing-value codes replaced."""
    if column.kind != "text":
        codes = code_values(fitted.spelling.missing, fitted.spelling) if fitted.spelling else []
        is_code = np.isin(column.values, codes) & (column.kind == "number")
        return column.holding(np.where(is_code, np.nan, column.values))
    cells = Cells.of_labels(column)
    return with_original_cells(
        column_like(fitted, column.name, cells, ColumnParser(DETECT, None, False, findings)), cells, ()
    )


def _labels(fitted: Column, name: str, cells: Cells, texts: list[str]) -> Column:
    own, by_case = set(fitted.levels), {level.lower(): level for level in fitted.levels}
    if len(by_case) < len(own) or is_case_significant(own):
        by_case = {}
    labels = [
        label if label in own else by_case.get(label.lower(), "" if MISSING_LABEL.fullmatch(label) else label)
        for label in map(clean_label, texts)
    ]
    return cells.labeled(name, labels)


def _numbers(
    spelling: Spelling, name: str, cells: Cells, texts: list[str], parser: ColumnParser
) -> tuple[Vector, DecimalMark]:
    """The value of each spelling, and the decimal mark that these cells have."""
    numbers: list[Number | None] = [
        number if number and number.unit in ("", spelling.unit) else None
        for number in present_and_numbers(texts, np.ones(len(texts), bool))[1]
    ]
    mark = spelling.decimal
    if mark is None or parser.options.decimal or parser.is_workbook:
        mark = parser.options.decimal or ("." if parser.is_workbook else parser.decimal_mark(name, cells, numbers))
    elif (proven_mark(numbers) or parser.file_mark or mark) != mark:
        ambiguous = np.array([bool(number and number.other_value is not None) for number in numbers], bool)
        cause = "other numbers have another decimal mark than the training table. Use " + option("decimal")
        _report_ambiguous("ambiguous-number", name, cells, ambiguous, cause, parser.findings)
        numbers = [None if is_ambiguous else number for number, is_ambiguous in zip(numbers, ambiguous, strict=True)]
    return np.array([number.under(mark) if number else math.nan for number in numbers]), proven_mark(numbers) or mark


def _hours(fitted: Column, texts: list[str], known: TimeFormat) -> Vector:
    if known != "h:mm:ss":
        return read_times(texts, known).hours
    # No fitted time had just two parts, so their size has to tell.
    return _nearest(fitted, [read_times(texts, "h:mm").hours, read_times(texts, "m:ss").hours])


def _days(fitted: Column, name: str, cells: Cells, texts: list[str], parser: ColumnParser) -> Vector:
    spelling, dates = fitted.spelling or Spelling(), Dates(texts)
    if spelling.date_format in ("month-year", "month-day"):
        dates.lone_is_year = spelling.date_format == "month-year"
    order, is_ambiguous = _order(fitted, name, cells, dates, parser)
    days = np.where(is_ambiguous, np.nan, dates.days(order))
    if (is_short := has(dates.short_years_in(order))).any():
        days[is_short] = _nearest(fitted, [_years_later(days[is_short], years) for years in (0, -100, 100)])
    if dates.lacks_year.any():
        days[dates.lacks_year] = _in_fitted_years(fitted, days[dates.lacks_year])
    if spelling.date_format == "number" or (name, "date") in parser.options.kinds:
        numbers = present_and_numbers(texts, ~dates.is_date)[1]
        days = coalesce(days, numbers_as_days(np.array([number.value if number else np.nan for number in numbers])))
    return days


def _order(fitted: Column, name: str, cells: Cells, dates: Dates, parser: ColumnParser) -> tuple[DateOrder, Mask]:
    """The order of day and month, and the spellings that get no value because it is in doubt."""
    spelling, year_may_lead = fitted.spelling, False
    order, doubts = parser.options.date_order or (spelling.date_order if spelling else None), Findings()
    if order is None:
        order = date_order(name, cells, dates, None, parser.is_european, doubts) or "day-first"
        year_may_lead = _year_may_lead(fitted, dates, order)
    own, swapped = dates.days(order), dates.days(SWAPPED.get(order, "day-first"))
    votes_against, votes_for = int(np.sum(has(swapped) & ~has(own))), int(np.sum(has(own) & ~has(swapped)))
    # Of a frame or an older scene no spelling is known, and a series among the new rows is too little to go by.
    is_proven = order != "year-first" and (
        votes_for > votes_against or (order == "day-first" and dates.is_dotted.any())
    )
    if doubts.needs_review or year_may_lead or not (spelling or parser.options.date_order or is_proven):
        cause = "the training table does not show the order of day, month and year. Use " + option("date-order")
    elif order in SWAPPED and not parser.options.date_order and votes_against > max(votes_for, 1):  # one may be a typo
        cause = f"other dates are not {order}, as those of the training table are. Use " + option("date-order")
    else:
        return order, np.zeros(len(own), bool)
    rivals = [swapped, dates.days("month-first")] if order == "year-first" else [swapped]
    rivals += [dates.days("year-first")] if year_may_lead else []
    is_ambiguous = has(own) & np.any([has(days) & (days != own) for days in rivals], axis=0)
    _report_ambiguous("ambiguous-date", name, cells, is_ambiguous, cause, parser.findings)
    return order, is_ambiguous


def _year_may_lead(fitted: Column, dates: Dates, order: DateOrder) -> bool:
    """Whether 24/03/01 read year first lies about as near to the fitted dates as it does in `order`, or nearer."""
    chosen = dates.may_start_with_year & ~dates.is_month_fixed & has(dates.days(order))
    if order == "year-first" or not chosen.any():
        return False
    readings = np.array([dates.days("year-first")[chosen], dates.days(order)[chosen]])
    inside = readings.clip(np.fmin.reduce(fitted.values), np.fmax.reduce(fitted.values))
    year_first, own = np.abs(readings - inside).max(axis=1)
    return bool(year_first <= own + LEAP_YEAR_DAYS)


def _report_ambiguous(code: str, name: str, cells: Cells, is_ambiguous: Mask, cause: str, findings: Findings) -> None:
    if count := cells.count(is_ambiguous):
        findings.add(
            code,
            f"In {quoted(name)}, {count_of(count, 'cell')} can be read in two ways and became missing "
            f"{cells.where(is_ambiguous)}: " + cause + ".",
            review=True,
        )


def _in_fitted_years(fitted: Column, days: Vector) -> Vector:
    """Days without a year lie in the first year of the fitted ones or in the next, if those had no year either."""
    if not fitted.spelling or fitted.spelling.date_format != "month-day":
        return np.full(len(days), np.nan)
    first, own = (_dates(one).astype("datetime64[Y]").astype(int) for one in (np.fmin.reduce(fitted.values), days))
    return _nearest(fitted, [_years_later(days, first - own + later) for later in (0, 1)])


def _dates(days: Vector) -> np.ndarray:
    return np.floor(np.nan_to_num(days)).astype(np.int64).astype("datetime64[D]")


def _years_later(days: Vector, years: int | np.ndarray) -> Vector:
    months = _dates(days).astype("datetime64[M]")
    later = months + np.asarray(12 * years).astype("timedelta64[M]")
    moved: Vector = days + (later.astype("datetime64[D]") - months.astype("datetime64[D]")).astype(float)
    return moved


def _nearest(fitted: Column, readings: list[Vector]) -> Vector:
    """For each cell, the reading that lies nearest to the range of the fitted values; in a tie the first."""
    stacked, low, high = np.array(readings), np.fmin.reduce(fitted.values), np.fmax.reduce(fitted.values)
    distances = np.nan_to_num(np.abs(stacked - stacked.clip(low, high)), nan=np.inf)
    return np.take_along_axis(stacked, distances.argmin(axis=0)[None], axis=0).ravel()

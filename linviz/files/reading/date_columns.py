"""Make a column of dates or of times, and say what had to be assumed."""

import numpy as np

from linviz.analysis.text.numbers import count_of
from linviz.core.arrays import Mask, Vector
from linviz.files.reading.cells import Cells
from linviz.files.reading.dates import Dates
from linviz.files.reading.findings import Findings, kind_flag, quoted
from linviz.files.reading.layouts import has
from linviz.files.reading.options import DateOrder
from linviz.files.reading.times import Times
from linviz.scene.table import Column, date_text

UNDISPUTED_YEARS = (1969, 2029)
"""Within these, spreadsheets and the C library give a two-digit year the same century."""
LONGEST_NIGHT = 12
"""A clock that goes back by more hours than this from one row to the next has passed midnight."""


def date_order(
    name: str, cells: Cells, dates: Dates, chosen: DateOrder | None, is_european: bool, findings: Findings
) -> DateOrder | None:
    """The user's order, or that which makes more cells dates, or the custom. None if it makes no difference."""
    day_first, month_first = dates.days("day-first"), dates.days("month-first")
    depends: Mask = dates.is_date & (day_first != month_first)
    if not depends.any():
        return None
    if chosen:
        return chosen
    if lead := int(has(day_first).sum() - has(month_first).sum()):
        return "day-first" if lead > 0 else "month-first"
    if dates.is_dotted[depends].all():
        return "day-first"
    order: DateOrder = "day-first" if is_european else "month-first"
    findings.add(
        "ambiguous-date",
        f"In {quoted(name)}, {count_of(cells.count(depends), 'date')} can be read in two ways "
        f"{cells.where(depends)}. They were read {order}; for the other way, use --date-order "
        f"{'month-first' if is_european else 'day-first'}.",
        review=True,
    )
    return order


def date_column(name: str, cells: Cells, dates: Dates, days: Vector, findings: Findings) -> Column:
    """`days` has the value of each spelling."""
    values = cells.values(days)
    is_lone, lacks_year = dates.is_lone & has(days), dates.lacks_year & has(days)
    is_disputed = has(days) & ((dates.short_years < UNDISPUTED_YEARS[0]) | (dates.short_years > UNDISPUTED_YEARS[1]))
    if lacks_year.any():
        if np.array_equal(lacks_year, has(days)):
            values = _across_new_year(values)
        findings.add(
            "year-assumed",
            f"In {quoted(name)}, read {count_of(cells.count(lacks_year), 'date')} as a day and a month without a year "
            f"{cells.where(lacks_year)}, {_consequence(values)}",
            review=True,
        )
    elif dates.may_start_with_year(days):
        findings.add(
            "two-digit-years",
            f"In {quoted(name)}, the year may come first {cells.where(has(days))}. It was read from the last two "
            f"digits, {_consequence(values)}",
            review=True,
        )
    elif is_lone.any() or is_disputed.any():
        is_short = has(dates.short_years) & has(days)
        findings.add(
            "two-digit-years",
            f"In {quoted(name)}, read the year of {count_of(cells.count(is_short), 'date')} from two digits "
            f"{cells.where(is_short)}, {_consequence(values)}",
        )
    return Column(name, values, "date")


def time_column(name: str, cells: Cells, times: Times, findings: Findings) -> Column:
    values, is_time = cells.values(times.hours), has(times.hours)
    message = (
        f"In {quoted(name)}, read {count_of(cells.count(is_time), 'time')} as hours {cells.where(is_time)}. "
        f"That one is {times.hours[is_time][0]:.4g}."
    )
    if times.are_short_ones_minutes:
        message += " Those of two parts were taken for minutes and seconds."
    steps = np.diff(values)
    midnights = np.flatnonzero(steps < -LONGEST_NIGHT)
    if len(midnights) and len(midnights) == np.count_nonzero(steps < 0) and np.nanmax(values) <= 24:
        message += f" They start again from 0 at midnight, first on line {cells.lines[midnights[0] + 1]}."
    findings.add("times-as-hours", f"{message} To keep them as labels, use {kind_flag(name, 'text')}.")
    return Column(name, values)


def _across_new_year(days: Vector) -> Vector:
    """Rows that are in order but for going from December to January go on into the next year."""
    known = days[has(days)]
    year_length = 366 if date_text(known[0]).startswith("2000") else 365
    onward = np.unwrap(known, period=year_length)
    if np.all(np.diff(onward) >= 0):
        days[has(days)] = onward
    return days


def _consequence(days: Vector) -> str:
    first, last = date_text(np.nanmin(days)), date_text(np.nanmax(days))
    return f"so the column runs from {first} to {last}. If that is wrong, write the years in full."

"""Make a column of dates or of times, and say what had to be assumed."""

import numpy as np

from linviz.base.notices import Message, option
from linviz.base.numbers import count_of
from linviz.core.arrays import Mask, Vector
from linviz.reading.cells.dates import Dates, is_regular_series
from linviz.reading.cells.digit_patterns import has
from linviz.reading.cells.spellings import Cells
from linviz.reading.cells.times import Times
from linviz.reading.findings import Findings, quoted
from linviz.scene.tables.spelling import DateOrder, Spelling
from linviz.scene.tables.table import Column, date_text

UNAMBIGUOUS_YEARS = (1969, 2029)
"""Within these, spreadsheets and the C library give a two-digit year the same century."""
SHARE_OF_TYPOS = 1 / 10
"""Up to this share of a column's dates, or a single one, may be mistyped: 31/04/21 does not prove a year 2031."""
LONGEST_NIGHT = 12
"""A clock that goes back by more hours than this from one row to the next has passed midnight."""


def date_order(
    name: str, cells: Cells, dates: Dates, chosen: DateOrder | None, is_european: bool, findings: Findings
) -> DateOrder | None:
    """The date order that the user chose, else the one that the dates imply, else the usual. None if irrelevant."""
    if not dates.has_several_orders:
        return None
    orders: list[DateOrder] = ["day-first", "month-first"]
    if dates.may_start_with_year.any():
        orders.append("year-first")
    if not _order_dependent(dates, orders).any():
        return None
    if chosen in orders:
        return chosen
    readable = _most_readable(dates, orders)
    if not _order_dependent(dates, readable).any():
        return readable[0]
    possible = _orders_giving_a_series(dates, readable) or _without_unlikely_years(dates, readable)
    depends = _order_dependent(dates, possible)
    if not depends.any():
        return possible[0]
    if dates.is_month_fixed[depends].all():
        return "day-first"  # 01-Mar-24 is how spreadsheets and databases write the first of March.
    is_dotted = dates.is_dotted[depends].all()
    if is_dotted and "year-first" not in possible:
        return "day-first"
    order: DateOrder = "month-first" if "month-first" in possible and not (is_european or is_dotted) else possible[0]
    others = [part for other in possible if other != order for part in (" or ", option("date-order", other))][1:]
    findings.add(
        "ambiguous-date",
        f"In {quoted(name)}, {count_of(cells.count(depends), 'date')} can be read in more than one way "
        f"{cells.where(depends)}. They were read {order}; if that is wrong, use " + Message.of(*others, "."),
        review=True,
    )
    return order


def _order_dependent(dates: Dates, orders: list[DateOrder]) -> Mask:
    """The spellings whose value depends on which of these orders is right."""
    first, *others = map(dates.days, orders)
    differs = np.zeros(len(first), bool)
    for days in others:
        differs |= (days != first) & (has(days) | has(first))
    return differs


def _most_readable(dates: Dates, orders: list[DateOrder]) -> list[DateOrder]:
    """The orders that make the most spellings dates."""
    counts = {order: int(has(dates.days(order)).sum()) for order in orders}
    year_first, year_last = counts.get("year-first", 0), max(counts["day-first"], counts["month-first"])
    if not year_last or year_first - year_last > max(1, SHARE_OF_TYPOS * year_first):
        return [order for order in orders if counts[order] == year_first]
    return [order for order in orders if counts[order] >= year_last]


def _orders_giving_a_series(dates: Dates, orders: list[DateOrder]) -> list[DateOrder]:
    """The orders in which the moments are a regular series or, failing that, their days are."""
    known = {order: dates.days(order)[has(dates.days(order))] for order in orders}
    by_moment = [order for order in orders if is_regular_series(known[order])]
    return by_moment or [order for order in orders if is_regular_series(np.floor(known[order]))]


def _without_unlikely_years(dates: Dates, orders: list[DateOrder]) -> list[DateOrder]:
    """A leading year is rare. It stays in question only if it brings the dates much closer together."""
    spans = {order: np.nanmax(dates.days(order)) - np.nanmin(dates.days(order)) for order in orders}
    year_last: list[DateOrder] = [order for order in orders if order != "year-first"]
    return orders if 2 * spans.get("year-first", np.inf) < min(spans[order] for order in year_last) else year_last


def date_column(name: str, cells: Cells, dates: Dates, order: DateOrder, days: Vector, findings: Findings) -> Column:
    """Build the column from `days`, the value of each distinct cell, and report any years that were assumed."""
    values = cells.values(days)
    is_lone, lacks_year = dates.is_lone & has(days), dates.lacks_year & has(days)
    short_years = dates.short_years_in(order)
    has_ambiguous_century = has(days) & ((short_years < UNAMBIGUOUS_YEARS[0]) | (short_years > UNAMBIGUOUS_YEARS[1]))
    if lacks_year.any():
        if np.array_equal(lacks_year, has(days)):
            values = _across_new_year(values)
        findings.add(
            "year-assumed",
            f"In {quoted(name)}, read {count_of(cells.count(lacks_year), 'date')} as a day and a month without a year "
            f"{cells.where(lacks_year)}, {_range_message(values)}",
            review=True,
        )
    elif is_lone.any() or has_ambiguous_century.any():
        is_short = has(short_years) & has(days)
        findings.add(
            "two-digit-years",
            f"In {quoted(name)}, read the year of {count_of(cells.count(is_short), 'date')} from two digits "
            f"{cells.where(is_short)}, {_range_message(values)}",
        )
    return Column(name, values, "date")


def time_column(name: str, cells: Cells, times: Times, findings: Findings) -> Column:
    values, is_time = cells.values(times.hours), has(times.hours)
    message = (
        f"In {quoted(name)}, read {count_of(cells.count(is_time), 'time')} as hours {cells.where(is_time)}. "
        f"That one is {times.hours[is_time][0]:.4g}."
    )
    if times.format == "m:ss":
        message += " Those of two parts were taken for minutes and seconds."
    steps = np.diff(values)
    midnights = np.flatnonzero(steps < -LONGEST_NIGHT)
    if len(midnights) and len(midnights) == np.count_nonzero(steps < 0) and np.nanmax(values) <= 24:
        message += f" They start again from 0 at midnight, first on line {cells.lines[midnights[0] + 1]}."
    findings.add("times-as-hours", f"{message} To keep them as labels, use " + option("kind", (name, "text")) + ".")
    return Column(name, values, spelling=Spelling(time_format=times.format))


def _across_new_year(days: Vector) -> Vector:
    """Continue into the next year where ordered dates without a year go from December to January."""
    known = days[has(days)]
    year_length = 366 if date_text(known[0]).startswith("2000") else 365
    onward = np.unwrap(known, period=year_length)
    if np.all(np.diff(onward) >= 0):
        days[has(days)] = onward
    return days


def _range_message(days: Vector) -> str:
    first, last = date_text(np.nanmin(days)), date_text(np.nanmax(days))
    return f"so the column runs from {first} to {last}. If that is wrong, write the years in full."

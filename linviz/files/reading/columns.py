"""Decide whether a column holds numbers, dates or text, and say what was in doubt."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import TypeVar

import numpy as np

from linviz.analysis.numbers import count_of, first_few
from linviz.core.arrays import Indices
from linviz.core.pacing import checkpoint
from linviz.files.reading.cells import Cells
from linviz.files.reading.dates import Date, number_as_date, parse_date
from linviz.files.reading.findings import Findings, kind_flag, quoted
from linviz.files.reading.labels import text_column
from linviz.files.reading.numbers import Number, is_missing, parse_number, proven_mark
from linviz.files.reading.options import DateOrder, DecimalMark, ReadOptions
from linviz.scene.table import Column, ColumnKind

Parsed = TypeVar("Parsed")
DATE_NAME = re.compile(r"(?<![a-z])(date|datum|fecha)(?![a-z])", re.IGNORECASE)


@dataclass
class Judge:
    """Makes the columns of one file, and remembers what it chose for them."""

    options: ReadOptions
    file_mark: DecimalMark | None
    is_european: bool
    """Whether the delimiter is a semicolon, which goes with decimal commas and with the day before the month."""
    findings: Findings
    date_orders: list[DateOrder] = field(default_factory=list)
    marks: list[DecimalMark] = field(default_factory=list)

    def column(self, name: str, cells: Cells, declared: ColumnKind | None) -> Column:
        if declared == "text":
            return text_column(name, cells, self.options.missing, True, self.findings)
        present = [not is_missing(cell) and cell not in self.options.missing for cell in cells.spellings]
        numbers = _parsed(cells, present, parse_number)
        is_number = [number is not None for number in numbers]
        total, number_count = (cells.plain_count() + cells.count(chosen) for chosen in (present, is_number))
        if declared == "number" or (not declared and 2 * number_count >= total):
            return self._numbers(name, cells, present, numbers)
        dates = _parsed(cells, present, parse_date)
        if declared:
            dates = [
                number_as_date(number.value) if number else date for number, date in zip(numbers, dates, strict=True)
            ]
        is_date = [date is not None for date in dates]
        if declared or 2 * cells.count(is_date) >= total:
            return self._dates(name, cells, present, dates)
        for kind, chosen in (("number", is_number), ("date", is_date)):
            if 5 * cells.count(chosen) >= total:
                others = [here and not fits for here, fits in zip(present, chosen, strict=True)]
                self.findings.add(
                    "read-as-text",
                    f"{quoted(name)} has some {kind}s but was read as text, for "
                    f"{count_of(cells.count(others), 'cell')} of other kinds {cells.where(others)}. "
                    f"To make those missing, use {kind_flag(name, kind)}.",
                    review=True,
                )
        return text_column(name, cells, self.options.missing, False, self.findings)

    @cached_property
    def _missing_numbers(self) -> list[float]:
        return [number.value for number in map(parse_number, self.options.missing) if number]

    def _numbers(self, name: str, cells: Cells, present: list[bool], numbers: list[Number | None]) -> Column:
        numbers = self._in_one_unit(name, cells, numbers)
        mark = self._mark(name, cells, numbers) if any(numbers) else "."
        values = [number.under(mark) if number else math.nan for number in numbers]
        self._report_odd(name, cells, present, values, "number")
        if count := cells.count(infinite := list(map(math.isinf, values))):
            message = f"In {quoted(name)}, {count_of(count, 'infinite cell')} became missing {cells.where(infinite)}."
            self.findings.add("infinite-cells", message)
        column = cells.values([math.nan if math.isinf(value) else value for value in values])
        if self._missing_numbers:
            column[np.isin(column, self._missing_numbers)] = np.nan
        if DATE_NAME.search(name) and np.isfinite(column).any() and not np.any((column < 20_000) | (column > 60_000)):
            self.findings.add(
                "serial-dates",
                f"{quoted(name)} holds numbers. If they are a spreadsheet's dates, use {kind_flag(name, 'date')}.",
            )
        return Column(name, column)

    def _in_one_unit(self, name: str, cells: Cells, numbers: list[Number | None]) -> list[Number | None]:
        """Drop the numbers that have another unit than most: 500 g must not stand beside 2 kg as 500."""
        units = Counter[str]()
        for number, count in zip(numbers, cells.counts().tolist(), strict=True):
            if number and number.unit:
                units[number.unit] += count
        if not units:
            return numbers
        unit = units.most_common(1)[0][0]
        with_unit = [bool(number and number.unit == unit) for number in numbers]
        self.findings.add(
            "unit-dropped",
            f"In {quoted(name)}, read {count_of(cells.count(with_unit), 'number')} as written, without the "
            f"{quoted(unit)} {cells.where(with_unit)}.",
            review=bool(cells.plain_count()) or any(number and number.value and not number.unit for number in numbers),
        )
        return [number if number and number.unit in ("", unit) else None for number in numbers]

    def _mark(self, name: str, cells: Cells, numbers: list[Number | None]) -> DecimalMark:
        """The decimal mark that settles this column's ambiguous cells."""
        has_fractions = cells.plain is not None and bool((cells.plain % 1 > 0).any())
        plain_mark = (self.file_mark or ".") if has_fractions else None
        mark = self.options.decimal or plain_mark or proven_mark(numbers) or self.file_mark
        ambiguous = [bool(number and number.other_value is not None) for number in numbers]
        if mark is None:
            has_comma = any(chosen and "," in cell for chosen, cell in zip(ambiguous, cells.spellings, strict=True))
            mark, other = (",", "point") if has_comma and self.is_european else (".", "comma")
            if has_comma or (any(ambiguous) and self.is_european):
                example = next(number for number in numbers if number and number.other_value is not None)
                self.findings.add(
                    "ambiguous-number",
                    f"In {quoted(name)}, {count_of(cells.count(ambiguous), 'cell')} can be read in two ways "
                    f"{cells.where(ambiguous)}. That one was read as {example.under(mark):g}; "
                    f"for the other way, use --decimal {other}.",
                    review=True,
                )
        if count := cells.count(other_way := [bool(number and number.mark not in (None, mark)) for number in numbers]):
            self.findings.add(
                "mixed-decimals",
                f"In {quoted(name)}, the decimal mark is “{mark}”, but the other one was read in "
                f"{count_of(count, 'cell')} {cells.where(other_way)}. Check --decimal.",
                review=True,
            )
        if any(ambiguous) or proven_mark(numbers):
            self.marks.append(mark)
        return mark

    def _dates(self, name: str, cells: Cells, present: list[bool], dates: list[Date | None]) -> Column:
        order = self._date_order(name, cells, dates)
        days = [date and (date.day_first if order == "day-first" else date.month_first) for date in dates]
        values = [day if isinstance(day, float) else math.nan for day in days]
        self._report_odd(name, cells, present, values, "date")
        return Column(name, cells.values(values), "date")

    def _date_order(self, name: str, cells: Cells, dates: list[Date | None]) -> DateOrder:
        depends = [bool(date and date.day_first != date.month_first) for date in dates]
        if not any(depends):
            return "day-first"
        lead = sum((date.month_first is None) - (date.day_first is None) for date in dates if date)
        is_dotted = all(date.is_dotted for date in compress(dates, depends) if date)  # dots go with the day first
        is_day_first = lead > 0 if lead else is_dotted or self.is_european
        order: DateOrder = self.options.date_order or ("day-first" if is_day_first else "month-first")
        if not (lead or is_dotted or self.options.date_order):
            self.findings.add(
                "ambiguous-date",
                f"In {quoted(name)}, {count_of(cells.count(depends), 'date')} can be read in two ways "
                f"{cells.where(depends)}. They were read {order}; for the other way, use --date-order "
                f"{'month-first' if is_day_first else 'day-first'}.",
                review=True,
            )
        self.date_orders.append(order)
        return order

    def _report_odd(self, name: str, cells: Cells, present: list[bool], values: list[float], kind: ColumnKind) -> None:
        odd = [here and math.isnan(value) for here, value in zip(present, values, strict=True)]
        if count := cells.count(odd):
            self.findings.add(
                "odd-cells",
                f"In {quoted(name)}, {count_of(count, 'cell')} could not be read as a {kind} and became missing "
                f"{cells.where(odd)}. To keep every cell as a label, use {kind_flag(name, 'text')}.",
                review=True,
            )


def report_missing(columns: list[Column], lines: Indices, findings: Findings) -> None:
    """A fit skips these rows, and by then the file's lines are forgotten."""
    gaps = [
        f"{len(rows):,} in {quoted(column.name)} ({'first ' * (len(rows) > 1)}on line {lines[rows[0]]})"
        for column in columns
        if not column.is_empty and len(rows := np.flatnonzero(np.isnan(column.values)))
    ]
    if gaps:
        findings.add("missing-cells", f"Missing cells: {first_few(gaps)}.")


def _parsed(cells: Cells, present: list[bool], parse: Callable[[str], Parsed | None]) -> list[Parsed | None]:
    parsed: list[Parsed | None] = []
    for index, (cell, here) in enumerate(zip(cells.spellings, present, strict=True)):
        if index % 20_000 == 0:
            checkpoint()
        parsed.append(parse(cell) if here else None)
    return parsed

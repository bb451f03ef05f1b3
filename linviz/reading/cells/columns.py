"""Decide whether a column holds numbers, dates or text, and report what was ambiguous."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from linviz.base.notices import option
from linviz.base.numbers import count_of, first_few
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Indices, Mask, Vector
from linviz.reading.cells.date_columns import date_column, date_order, time_column
from linviz.reading.cells.dates import Dates, are_dotted_months, are_packed_dates, dotted_months, numbers_as_days
from linviz.reading.cells.digit_patterns import coalesce, has
from linviz.reading.cells.labels import text_column
from linviz.reading.cells.numbers import Number, is_missing, parse_number, proven_mark
from linviz.reading.cells.original_cells import code_values
from linviz.reading.cells.spellings import Cells
from linviz.reading.cells.times import read_times
from linviz.reading.findings import Findings, on_line, quoted
from linviz.reading.options import ReadOptions
from linviz.scene.tables.spelling import DateOrder, DecimalMark, Spelling
from linviz.scene.tables.table import Column, ColumnKind

DATE_NAME = re.compile(r"(?<![a-z])(date|datum|fecha)(?![a-z])", re.IGNORECASE)
LIKELY_SERIAL_NUMBERS = (20_000, 60_000)
"""A spreadsheet's dates from 1954 to 2064."""
MIN_SHARE_FOR_KIND = 1 / 2
"""The share of non-missing cells that must be numbers, or dates. The others become missing, with a notice."""
SHARE_FOR_NOTICE = 1 / 5
"""Labels with fewer numbers or dates among them than this were surely meant as labels."""
CELLS_PER_CHECKPOINT = 20_000


@dataclass
class ColumnParser:
    """Parses the columns of one file, and records the decimal marks and date orders that it chose."""

    options: ReadOptions
    file_mark: DecimalMark | None
    is_european: bool
    """Whether the delimiter is a semicolon, which goes with decimal commas and with the day before the month."""
    findings: Findings = field(default_factory=Findings)
    date_orders: list[DateOrder] = field(default_factory=list)
    marks: list[DecimalMark] = field(default_factory=list)

    @property
    def is_workbook(self) -> bool:
        """A workbook's numbers have no spelling of their own: the reader writes them with a point."""
        return self.options.sheet is not None

    def column(self, name: str, cells: Cells, declared: ColumnKind | None) -> Column:
        if declared == "text":
            return text_column(name, cells, self.options.missing, True, self.findings)
        if not cells.spellings and declared != "date":
            return self._detect_months(self._numbers(name, cells, np.zeros(0, bool), []), declared)
        # Dates and times go first: they are read in bulk, and spare their cells the slower questions.
        spellings = cells.spellings
        if self.options.missing:
            spellings = ["" if cell in self.options.missing else cell for cell in spellings]
        dates = Dates(spellings)
        times = read_times(spellings) if dates.may_be_times else None
        is_time = has(times.hours) if times else np.zeros(len(spellings), bool)
        present, numbers = present_and_numbers(spellings, ~dates.is_date & ~is_time)
        is_number = np.fromiter(map(bool, numbers), bool, len(numbers))

        total = cells.plain_count() + cells.count(present)
        number_count = cells.plain_count() + cells.count(is_number)
        date_count, time_count = cells.count(dates.is_date), cells.count(is_time)
        if declared == "date":
            return self._dates(name, cells, present, dates, numbers)
        if (
            times
            and time_count > max(date_count, number_count)
            and (declared or time_count >= MIN_SHARE_FOR_KIND * total)
        ):
            self._report_unreadable(name, cells, present & ~is_time, "time")
            return time_column(name, cells, times, self.findings)
        if declared or number_count >= MIN_SHARE_FOR_KIND * total:
            return self._detect_months(self._numbers(name, cells, present, numbers), declared)
        if date_count >= MIN_SHARE_FOR_KIND * total:
            return self._dates(name, cells, present, dates, [])
        for kind, chosen in (("number", is_number | is_time), ("date", dates.is_date)):
            if cells.count(chosen) >= SHARE_FOR_NOTICE * total:
                others = present & ~chosen
                self.findings.add(
                    "read-as-text",
                    f"{quoted(name)} has some {kind}s but was read as text, for "
                    f"{count_of(cells.count(others), 'cell')} of other kinds {cells.where(others)}. "
                    "To make those missing, use " + option("kind", (name, kind)) + ".",
                    review=True,
                )
        return text_column(name, cells, self.options.missing, False, self.findings)

    def _detect_months(self, column: Column, declared: ColumnKind | None) -> Column:
        """09.2022 is spelled like a number, so only the whole column shows that it is a month."""
        if declared or not are_dotted_months(column.values):
            return column
        self.findings.add(
            "numbers-as-months",
            f"In {quoted(column.name)}, numbers such as {column.values[has(column.values)][0]:.6g} were read as a "
            "month of a year. To keep them as numbers, use " + option("kind", (column.name, "number")) + ".",
        )
        return Column(column.name, dotted_months(column.values), "date", spelling=Spelling(date_format="number"))

    def _numbers(self, name: str, cells: Cells, present: Mask, numbers: list[Number | None]) -> Column:
        numbers = self._keep_commonest_unit(name, cells, numbers)
        mark = self.decimal_mark(name, cells, numbers) if any(numbers) else "."
        values = [number.under(mark) if number else math.nan for number in numbers]
        self._report_unreadable(name, cells, present & np.isnan(values), "number")
        if count := cells.count(infinite := list(map(math.isinf, values))):
            message = f"In {quoted(name)}, {count_of(count, 'infinite cell')} became missing {cells.where(infinite)}."
            self.findings.add("infinite-cells", message)
        column = cells.values([math.nan if math.isinf(value) else value for value in values])
        if self.options.missing:
            column[np.isin(column, code_values(self.options.missing, Spelling()))] = np.nan
        low, high = LIKELY_SERIAL_NUMBERS
        if DATE_NAME.search(name) and np.isfinite(column).any() and not np.any((column < low) | (column > high)):
            self.findings.add(
                "serial-dates",
                f"{quoted(name)} holds numbers. If they are a spreadsheet's dates, use "
                + option("kind", (name, "date"))
                + ".",
            )
        elif are_packed_dates(column):
            self.findings.add(
                "packed-dates",
                f"{quoted(name)} holds numbers such as {np.nanmin(column):.0f}. If they are dates, use "
                + option("kind", (name, "date"))
                + ", or the steps between them will be uneven.",
                review=True,
            )
        if not any(number and (number.mark or number.other_value is not None) for number in numbers):
            known = self.file_mark or ("." if np.any(column % 1 > 0) else None)
        else:
            known = mark
        unit = next((number.unit for number in numbers if number and number.unit), "")
        return Column(name, column, spelling=Spelling(None if self.is_workbook else known, unit))

    def _keep_commonest_unit(self, name: str, cells: Cells, numbers: list[Number | None]) -> list[Number | None]:
        """Drop the numbers that have another unit than most: 500 g must not stand beside 2 kg as 500."""
        units = Counter[str]()
        for number, count in zip(numbers, cells.counts.tolist(), strict=True):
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

    def decimal_mark(self, name: str, cells: Cells, numbers: list[Number | None]) -> DecimalMark:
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
                    "for the other way, use " + option("decimal", other) + ".",
                    review=True,
                )
        elif mark == "," and not self.options.decimal:
            self._report_thousands(name, cells, numbers)
        if count := cells.count(other_way := [bool(number and number.mark not in (None, mark)) for number in numbers]):
            self.findings.add(
                "mixed-decimals",
                f"In {quoted(name)}, the decimal mark is “{mark}”, but the other one was read in "
                f"{count_of(count, 'cell')} {cells.where(other_way)}. Check " + option("decimal") + ".",
                review=True,
            )
        if any(ambiguous) or proven_mark(numbers):
            self.marks.append(mark)
        return mark

    def _report_thousands(self, name: str, cells: Cells, numbers: list[Number | None]) -> None:
        """Other cells prove the decimal comma, but a reader who is used to points would not expect the result."""
        dotted = [
            bool(number and number.other_value is not None and "." in cell)
            for number, cell in zip(numbers, cells.spellings, strict=True)
        ]
        if count := cells.count(dotted):
            self.findings.add(
                "point-as-thousands",
                f"In {quoted(name)}, the point was read as a thousands separator in {count_of(count, 'cell')} "
                f"{cells.where(dotted)}, since other numbers have decimal commas. For decimals, use "
                + option("decimal", "point")
                + ".",
            )

    def _dates(self, name: str, cells: Cells, present: Mask, dates: Dates, numbers: list[Number | None]) -> Column:
        """Parse a column of dates. Any `numbers` are converted to dates too."""
        order = date_order(name, cells, dates, self.options.date_order, self.is_european, self.findings)
        if order == "day-first" and dates.is_month_fixed[dates.is_date].all():
            order = None  # 13-Mar-24 does not show how the same hand would write 04/05/2024.
        if order:
            self.date_orders.append(order)
        days: Vector = dates.days(order or "day-first")
        if any(numbers):
            days = coalesce(days, numbers_as_days(np.array([number.value if number else np.nan for number in numbers])))
        self._report_unreadable(name, cells, present & np.isnan(days), "date")
        column = date_column(name, cells, dates, order or "day-first", days, self.findings)
        spelling = Spelling(
            date_order=order or self.options.date_order,
            date_format="number" if any(numbers) else dates.short_format,
        )
        return replace(column, spelling=spelling)

    def _report_unreadable(self, name: str, cells: Cells, odd: Mask, kind: str) -> None:
        if count := cells.count(odd):
            exception = ", except in factor()" if kind == "number" else ""
            self.findings.add(
                "odd-cells",
                f"In {quoted(name)}, {count_of(count, 'cell')} could not be read as a {kind} and became missing "
                f"{cells.where(odd)}{exception}. To keep every cell as a label, use "
                + option("kind", (name, "text"))
                + ".",
                review=True,
            )


def report_missing(columns: list[Column], lines: Indices, findings: Findings) -> None:
    """Report missing cells now, while their line numbers are still known."""
    gaps = [
        f"{len(rows):,} in {quoted(column.name)} ({on_line(len(rows), lines[rows[0]])})"
        for column in columns
        if not column.is_empty and len(rows := np.flatnonzero(np.isnan(column.values)))
    ]
    if gaps:
        findings.add("missing-cells", f"Missing cells: {first_few(gaps)}.")


def present_and_numbers(spellings: list[str], unread: Mask) -> tuple[Mask, list[Number | None]]:
    """Which spellings are not a missing cell, and those of the `unread` that are numbers."""
    present = np.ones(len(spellings), bool)
    numbers: list[Number | None] = [None] * len(spellings)
    for step, index in enumerate(np.flatnonzero(unread).tolist()):
        if step % CELLS_PER_CHECKPOINT == 0:
            checkpoint()
        if is_missing(spellings[index]):
            present[index] = False
        else:
            numbers[index] = parse_number(spellings[index])
    return present, numbers

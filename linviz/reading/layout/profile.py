"""The shape of a table's typical row, used to tell titles, headers and footers from data."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from statistics import median_low

from linviz.reading.cells.dates import DATES
from linviz.reading.cells.numbers import UNIT, is_missing, parse_number
from linviz.reading.cells.times import TIMES
from linviz.reading.source.records import Record

FIRST_COLUMNS_JUDGED, LAST_COLUMNS_JUDGED = 40, 5
"""Of a wide table the last columns are judged too: that is where the target usually is."""
RULE = re.compile(r":?[-=]{3,}:?")
"""The line under the header of a Markdown or SQL table."""
BRACKETED = re.compile(r"\(.*\)|\[.*\]|-")


@lru_cache(maxsize=4096)
def is_number(cell: str) -> bool:
    return parse_number(cell) is not None


@lru_cache(maxsize=4096)
def is_value(cell: str) -> bool:
    """Whether the cell is a number, or is laid out as a date or a time."""
    return is_number(cell) or bool(DATES.match(cell) or TIMES.match(cell))


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_value(cell)


def reach(record: Record) -> int:
    """The record's length without the empty cells at its end."""
    return next((length for length in range(len(record.cells), 0, -1) if record.cells[length - 1]), 0)


def looks_like_units(row: Record) -> bool:
    def is_unit(cell: str) -> bool:
        return bool(
            BRACKETED.fullmatch(cell) or UNIT.fullmatch(unicodedata.normalize("NFKC", cell)) or RULE.match(cell)
        )

    return 2 * sum(map(is_unit, row.filled)) >= len(row.filled)


@dataclass(frozen=True)
class Profile:
    width: int
    """The usual number of cells in a row."""
    reach: int
    """The width without the columns at the end that are always empty."""
    filled: int
    """The usual number of cells that are not empty."""
    value_columns: tuple[int, ...]
    """Which of the columns hold mostly numbers, dates or times."""
    number_columns: frozenset[int]
    """The value columns that hold mostly numbers. Above one of these, Jan-22 is a name."""

    @staticmethod
    def of(records: list[Record]) -> "Profile":
        width = len(records[-1].cells)
        judged = sorted({*range(FIRST_COLUMNS_JUDGED), *range(max(width - LAST_COLUMNS_JUDGED, 0), width)})

        def has_value(record: Record) -> bool:
            return any(is_value(record.cells[column]) for column in judged if column < len(record.cells))

        rows = [record for record in records if has_value(record)] or records
        widths = Counter(len(row.cells) for row in rows)
        first_width = len(records[0].cells)
        usual = max(widths, key=lambda width: (widths[width], width == first_width, width))
        rows = [row for row in rows if len(row.cells) == usual]
        columns = {column: [row.cells[column] for row in rows] for column in judged if column < usual}
        values = {column: sum(map(is_value, cells)) for column, cells in columns.items()}
        value_columns = [
            column for column, cells in columns.items() if values[column] >= max(sum(map(is_word, cells)), 1)
        ]
        numbers = [column for column in value_columns if 2 * sum(map(is_number, columns[column])) >= values[column]]
        filled = median_low(len(row.filled) for row in rows)
        return Profile(usual, max(map(reach, rows)), filled, tuple(value_columns), frozenset(numbers))

    def is_value_at(self, column: int, cell: str) -> bool:
        return is_number(cell) if column in self.number_columns else is_value(cell)

    def value_cells(self, record: Record) -> list[str]:
        """The record's cells in the places where rows have numbers or dates."""
        return [record.cells[column] for column in self.value_columns if column < len(record.cells)]

    def values(self, record: Record) -> int:
        """How many of the record's cells in the value columns are numbers, dates or times."""
        return sum(map(self.is_value_at, self.value_columns, self.value_cells(record)))

    def words(self, record: Record) -> int:
        """How many of the record's cells in the value columns are words."""
        return sum(not is_missing(cell) for cell in self.value_cells(record)) - self.values(record)

    def is_typical(self, record: Record) -> bool:
        return self.values(record) > 0 and not self.words(record) and 2 * len(record.filled) > self.filled

"""What a table's rows are like, as the measure by which a title, a header or a footer is told from them."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from statistics import median_low

from linviz.files.reading.dates import parse_date
from linviz.files.reading.numbers import is_missing, parse_number
from linviz.files.reading.records import Record

COLUMNS_JUDGED = 40


@lru_cache(maxsize=4096)
def is_value(cell: str) -> bool:
    return bool(parse_number(cell) or parse_date(cell))


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_value(cell)


def reach(record: Record) -> int:
    """The record's length without the empty cells at its end."""
    return next((length for length in range(len(record.cells), 0, -1) if record.cells[length - 1]), 0)


@dataclass(frozen=True)
class Profile:
    width: int
    """The usual number of cells in a row."""
    reach: int
    """The width without the columns at the end that are always empty."""
    filled: int
    """The usual number of cells that are not empty."""
    value_columns: tuple[int, ...]
    """Which of the columns hold mostly numbers or dates."""

    @staticmethod
    def of(records: list[Record]) -> "Profile":
        width = len(records[-1].cells)
        # Of a wide table the last columns are judged too: that is where the target usually is.
        judged = sorted({*range(COLUMNS_JUDGED), *range(max(width - 5, 0), width)})

        def has_value(record: Record) -> bool:
            return any(is_value(record.cells[column]) for column in judged if column < len(record.cells))

        rows = [record for record in records if has_value(record)] or records
        widths = Counter(len(row.cells) for row in rows)
        first_width = len(records[0].cells)
        usual = max(widths, key=lambda width: (widths[width], width == first_width, width))
        rows = [row for row in rows if len(row.cells) == usual]
        columns = {column: [row.cells[column] for row in rows] for column in judged if column < usual}
        value_columns = tuple(
            column for column, cells in columns.items() if sum(map(is_value, cells)) >= max(sum(map(is_word, cells)), 1)
        )
        return Profile(usual, max(map(reach, rows)), median_low(len(row.filled) for row in rows), value_columns)

    def value_cells(self, record: Record) -> list[str]:
        """The record's cells in the places where rows have numbers or dates."""
        return [record.cells[column] for column in self.value_columns if column < len(record.cells)]

    def values(self, record: Record) -> int:
        return sum(map(is_value, self.value_cells(record)))

    def words(self, record: Record) -> int:
        return sum(map(is_word, self.value_cells(record)))

    def is_typical(self, record: Record) -> bool:
        return self.values(record) > 0 and not self.words(record) and 2 * len(record.filled) > self.filled

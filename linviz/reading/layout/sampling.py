"""Judge from lines spread over the file which columns can be converted to numbers as they are read."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from linviz.reading.cells.numbers import AMBIGUOUS, PLAIN, is_missing, parse_number, proven_mark
from linviz.reading.cells.spellings import Cells
from linviz.reading.source.records import Cursor, record_of
from linviz.scene.tables.spelling import DecimalMark

MOST_LINES, MOST_CELLS, FEWEST_LINES = 500, 60_000, 5
"""The sample only has to be quick: a column that it misjudges is read again."""
PLAIN_PER_ODD = 4
"""With fewer plain numbers for each other spelling, it is quicker to judge each spelling once."""
MOST_CELLS_SPELLED, MOST_COLUMNS_SPELLED = 200_000, 200
"""A larger table keeps the text of its plain numbers only where they may be keys, so there 2.50 becomes 2.5."""
KEY = re.compile(r"0\d|\+|\d{16,}$")


class Plan(NamedTuple):
    mark: DecimalMark | None
    """The decimal mark that the user chose or that the file proves."""
    plain_columns: list[int]
    spelled_columns: frozenset[int] = frozenset()
    """Columns of plain numbers whose text is needed too."""
    code_lengths: tuple[tuple[int, int], ...] = ()
    """Columns whose sampled cells all have one number of digits, as postal codes do, each with that number."""

    def without(self, columns: set[int]) -> "Plan":
        plain = [column for column in self.plain_columns if column not in columns]
        return self._replace(plain_columns=plain, spelled_columns=self.spelled_columns - columns)

    def padded_columns(self, cells: list[Cells]) -> set[int]:
        """The columns of fixed-length codes in which a number is too short: the sample missed its leading zeros."""
        return {
            column
            for column, length in self.code_lengths
            if column not in self.spelled_columns
            and (numbers := cells[column].plain) is not None
            and np.any((numbers >= 0) & (numbers < 10 ** (length - 1)))
        }


def plan_columns(body: Cursor, end: Cursor, delimiter: str, width: int, decimal: DecimalMark | None) -> Plan:
    count = max(min(MOST_LINES, MOST_CELLS // width), FEWEST_LINES)
    rows = [record_of(0, line, delimiter).cells for line in _spread_lines(body, end, count)]
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    spellings = {cell for cells in columns[:1000] for cell in cells}
    mark = decimal or proven_mark(map(parse_number, spellings))
    plain = PLAIN[mark or "."]

    def is_plain(cells: tuple[str, ...]) -> bool:
        # Between semicolons, 1.200 may be a thousand: that takes the whole column to judge.
        if mark is None and delimiter == ";" and any(map(AMBIGUOUS.fullmatch, cells)):
            return False
        others = [cell for cell in cells if not plain.fullmatch(cell)]
        return len(cells) - len(others) > PLAIN_PER_ODD * sum(not is_missing(cell) for cell in others)

    numeric = [index for index, cells in enumerate(columns) if is_plain(cells)]
    is_small = (end.line - body.line) * width <= MOST_CELLS_SPELLED and width <= MOST_COLUMNS_SPELLED
    spelled = frozenset(index for index in numeric if is_small or any(map(KEY.match, columns[index])))
    return Plan(
        mark, numeric, spelled, tuple((index, length) for index in numeric if (length := _code_length(columns[index])))
    )


def _code_length(cells: tuple[str, ...]) -> int:
    """The common length of cells that are all whole numbers of three digits or more; otherwise 0."""
    if not (cells[0].isdigit() or is_missing(cells[0])):
        return 0
    lengths = {len(cell) if cell.isdigit() else 0 for cell in cells if cell.isdigit() or not is_missing(cell)}
    return min(lengths) if len(lengths) == 1 and min(lengths) > 2 else 0


def _spread_lines(body: Cursor, end: Cursor, count: int) -> Iterator[str]:
    text, start = body.text, body.position
    stride = (end.position - start) // count if end.line - body.line > count else 0
    while start < end.position:
        stop = text.find("\n", start) + 1 or len(text)
        yield text[start:stop]
        start = text.find("\n", start + stride) + 1 or len(text)

"""Judge from lines spread over the file which columns can be converted to numbers as they are read."""

from collections.abc import Iterator
from typing import NamedTuple

from linviz.files.reading.numbers import AMBIGUOUS, PLAIN, is_missing, parse_number, proven_mark
from linviz.files.reading.options import DecimalMark
from linviz.files.reading.records import Cursor, record_of

MOST_LINES, MOST_CELLS, FEWEST_LINES = 500, 60_000, 5
"""The sample only has to be quick: a column that it misjudges is read again."""
PLAIN_PER_ODD = 4
"""With fewer plain numbers for each other spelling, it is quicker to judge each spelling once."""


class Plan(NamedTuple):
    mark: DecimalMark | None
    """The decimal mark that the user chose or that the file proves."""
    plain_columns: list[int]

    def without(self, columns: set[int]) -> "Plan":
        return Plan(self.mark, [column for column in self.plain_columns if column not in columns])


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

    return Plan(mark, [index for index, cells in enumerate(columns) if is_plain(cells)])


def _spread_lines(body: Cursor, end: Cursor, count: int) -> Iterator[str]:
    text, start = body.text, body.position
    stride = (end.position - start) // count if end.line - body.line > count else 0
    while start < end.position:
        stop = text.find("\n", start) + 1 or len(text)
        yield text[start:stop]
        start = text.find("\n", start + stride) + 1 or len(text)

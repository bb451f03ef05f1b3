"""Split text into records of cells, and find the delimiter that does so."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from linviz.base.notices import Refusal
from linviz.reading.cells.numbers import is_missing, parse_number
from linviz.reading.options import SPACES, WIDE_SPACES

WIDE_GAP = re.compile(r"\s{2,}|\t")
QUOTED = re.compile(r'"[^"]*"')
QUOTED_CELL = "\0"
"""Stands for a quoted cell, whose content says nothing about the delimiter."""
SEPARATING_COMMA = re.compile(r"(?<!\d),|,(?!\d)")
DELIMITER_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n', re.IGNORECASE)
SURE_COMMENT = re.compile(r"#(\s|$|[-=#*]{2})")
"""Unlike #N/A and #1, this starts no row of data."""
LINES_JUDGED, CHARACTERS_JUDGED = 100, 2000
"""Enough lines to outvote a title, and enough of each to show its delimiter."""
LONGEST_PREAMBLE = 1000
"""Lines of comments that may stand before them."""


class Record(NamedTuple):
    line: int
    cells: list[str]
    text: str

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def next_line(self) -> int:
        """The line below the record, whose quoted cells may span several."""
        return self.line + self.text.count("\n") + 1


@dataclass
class Cursor:
    """A place in the text, at the start of a line."""

    text: str
    position: int = 0
    line: int = 1

    def lines(self, end: int) -> Iterator[str]:
        """Move on to `end`, giving each line with its line break."""
        while self.position < end:
            start, self.position = self.position, self.text.find("\n", self.position, end) + 1 or end
            self.line += 1
            yield self.text[start : self.position]

    def rows(self, delimiter: str, end: int) -> Iterator[tuple[int, list[str]]]:
        """Move on to `end`, giving each record's first line number and its unstripped cells."""
        line = self.line
        try:
            for cells in _split(self.lines(end), delimiter):
                yield line, cells
                line = self.line
        except csv.Error:
            raise Refusal(f"Line {line} has a quote that is never closed, or a cell of enormous length.") from None

    def records(self, delimiter: str) -> Iterator[Record]:
        """The records from here on that are not blank."""
        start = self.position
        for line, cells in self.rows(delimiter, len(self.text)):
            record = Record(line, [cell.strip() for cell in cells], self.text[start : self.position].strip())
            start = self.position
            if any(record.cells):
                yield record


def at_line(text: str, line: int) -> Cursor:
    """A cursor at the start of this line, or at the end of a text that is shorter."""
    cursor = Cursor(text)
    for _ in islice(cursor.lines(len(text)), min(line - 1, len(text))):
        pass
    return cursor


def record_of(line: int, text: str, delimiter: str) -> Record:
    return next(Cursor(text, 0, line).records(delimiter), Record(line, [], ""))


def is_comment(cells: list[str], width: int) -> bool:
    """A row of the right width that starts with #N/A or #1 is data."""
    first = cells[0].lstrip()
    return first.startswith("#") and (len(cells) != width or first.startswith(("# ", "##")) or first == "#")


def find_delimiter(text: str) -> str:
    """A mark that most lines have outside quotes; failing that, runs of spaces."""
    if declared := DELIMITER_LINE.match(text):
        return declared[1]
    filled = (line[:CHARACTERS_JUDGED].rstrip("\r\n") for line in Cursor(text).lines(len(text)) if line.strip())
    start = list(islice(filled, LONGEST_PREAMBLE))
    lines = ([line for line in start if not SURE_COMMENT.match(line)] or start)[:LINES_JUDGED]
    bare = [QUOTED.sub(QUOTED_CELL, line) for line in lines]
    # The later lines get a vote of their own, since the title of a short table can outnumber its rows.
    parts = (bare, bare[len(bare) // 2 :])
    candidates = [mark for mark in "\t;|," if any(2 * sum(mark in line for line in part) > len(part) for part in parts)]
    with_commas = [line for line in parts[1] if "," in line]
    if "," in candidates and 2 * sum(not SEPARATING_COMMA.search(line) for line in with_commas) > len(with_commas):
        # Commas that stand only between digits are part of the numbers, if anything else can split the lines.
        spaced = all(len(line.split()) > 1 and all(map(parse_number, line.split())) for line in with_commas)
        if len(candidates) > 1 or spaced:
            candidates.remove(",")
    if candidates:
        best = max(candidates, key=lambda mark: _delimiter_score(bare, mark))
        return (best == "\t" and _spacing_beside_tabs(bare)) or best
    return _spacing(bare) or next((mark for mark in ";,|" if mark in bare[0]), "\t")


def _delimiter_score(lines: list[str], delimiter: str) -> tuple[int, int]:
    """How many lines split into the same number of cells and, to break ties, how many cells are numbers."""
    rows = [line.split(delimiter) for line in lines]
    alike = max(Counter(len(row) for row in rows if len(row) > 1).values())
    return alike, sum(parse_number(cell.strip()) is not None for row in rows for cell in row)


def _spacing_beside_tabs(lines: list[str]) -> str | None:
    """The run of spaces that splits the lines, if tabs alone would leave several numbers in one cell."""

    def holds_several_numbers(cell: str) -> bool:
        words = cell.split()
        # Two with a single space between them may be one value, such as a telephone number.
        are_several = len(words) > 2 or (len(words) == 2 and (QUOTED_CELL in words or "  " in cell))
        are_values = all(word == QUOTED_CELL or is_missing(word) or parse_number(word) for word in words)
        return are_several and are_values and not parse_number(cell)

    crowded = sum(any(holds_several_numbers(cell.strip()) for cell in line.split("\t")) for line in lines)
    if 2 * crowded <= len(lines) or not (spacing := _spacing(lines)):
        return None
    # A header between tabs that has one name for those numbers says that they are one cell.
    return spacing if _consistent_lines(lines, spacing) >= _delimiter_score(lines, "\t")[0] else None


def _consistent_lines(lines: list[str], delimiter: str) -> int:
    """How many lines split into the same number of cells."""
    rows = _split((line.replace('"', "") for line in lines), delimiter)
    width, count = Counter(map(len, rows)).most_common(1)[0]
    return count if width > 1 else 0


def _spacing(lines: list[str]) -> str | None:
    """Which run of spaces splits the most lines alike, if any does. Otherwise the text is a single column."""
    best = max((SPACES, WIDE_SPACES), key=lambda spacing: _consistent_lines(lines, spacing))
    has_cells = any(word == QUOTED_CELL or parse_number(word) for line in lines for word in line.split()[:20])
    return best if _consistent_lines(lines, best) and (has_cells or best == WIDE_SPACES) else None


def _split(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    if delimiter == WIDE_SPACES:
        return (WIDE_GAP.split(line.strip()) for line in lines)
    if delimiter == SPACES:
        lines = (" ".join(line.split()) + "\n" for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)

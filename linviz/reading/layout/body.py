"""Read the rows of data a chunk at a time, so that a large file is never all in memory as strings."""

import csv
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from numpy.typing import NDArray

from linviz.base.notices import Refusal, option
from linviz.base.numbers import count_of
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Indices, Matrix
from linviz.reading.cells.spellings import Cells
from linviz.reading.findings import Findings, first_of
from linviz.reading.layout.header import HeaderLayout
from linviz.reading.layout.sampling import Plan
from linviz.reading.options import SPACES, WIDE_SPACES
from linviz.reading.source.records import Cursor, is_comment

CHUNK_CHARACTERS = 500_000
"""Large enough to hide the cost of each call, and small enough to stay in the processor's cache."""
# What `float` would accept but should not becomes "!", so that it gets a closer look.
FOR_FLOAT = {".": str.maketrans("_", "!"), ",": str.maketrans(",._", ".!!")}
IRREGULAR_ROWS = {
    "comments-skipped": ("Skipped {rows} starting with # {where}.", False),
    "header-repeated": ("Skipped {rows} repeating the header {where}.", False),
    "short-rows": ("Found {rows} with too few cells {where}; the last cells count as missing.", True),
    "ragged-rows-skipped": ("Skipped {rows} whose cells do not line up with the columns {where}.", True),
    "rows-joined": ("Found {rows} where a quoted cell takes in the lines below {where}. Is a quote astray?", True),
}


@dataclass
class Occurrences:
    line: int
    text: str
    count: int = 0


class Body:
    """Reads the rows of data between two cursors."""

    def __init__(self, start: Cursor, end: Cursor, delimiter: str, top: HeaderLayout, plan: Plan) -> None:
        self._start, self._end, self._cursor = start.position, end.position, replace(start)
        self._delimiter, self._width, self._mark = delimiter, len(top.names), plan.mark or "."
        self._needed_width = top.profile.reach
        self._headers = [_comparable(record.cells) for record in (top.header, *top.subheaders) if record]
        self._suspect_starts = {"", *(header[0] for header in self._headers)}
        """How an empty row or a repeated header starts."""
        self._spelled_columns = plan.spelled_columns
        self._plain_columns = [column for column in plan.plain_columns if column not in plan.spelled_columns]
        self._other_columns = sorted(set(range(self._width)) - set(self._plain_columns))
        kinds = dict.fromkeys(range(self._width), "O") | dict.fromkeys(self._plain_columns, "f8")
        self._record = np.dtype([(str(column), kind) for column, kind in kinds.items()])
        capacity = end.line - start.line
        self._count = 0
        self._lines = np.empty(capacity, np.intp)
        self._plain = np.empty((len(self._plain_columns), capacity))
        self._codes = np.empty((len(self._other_columns), capacity), np.int32)
        self._spellings = [defaultdict[str, int](count().__next__) for _ in range(self._width)]
        """For each column, its spellings numbered as they come, so that one that repeats is judged only once."""
        self._exceptions: dict[int, list[tuple[int, int]]] = defaultdict(list)
        """For each plain column, the row and code of each cell that is not plain after all."""
        self._irregular: dict[str, Occurrences] = {}

    def read(self) -> list[Cells]:
        cursor = self._cursor
        while cursor.position < self._end:
            checkpoint(done=(cursor.position - self._start) / (self._end - self._start))
            stop = cursor.text.find("\n", cursor.position + CHUNK_CHARACTERS, self._end) + 1 or self._end
            if not (self._take_mixed(stop) if self._other_columns else self._take_numbers(stop)):
                self._take_rows(stop)
        checkpoint(done=1.0)
        lines, every_row = self._lines[: self._count], np.arange(self._count)

        columns, spellings = {}, [list(map(str.strip, codes)) for codes in self._spellings]
        for column, plain in zip(self._plain_columns, self._plain, strict=True):
            rows, odd = np.array(self._exceptions[column], np.intp).reshape(-1, 2).T
            columns[column] = Cells(lines, plain[: self._count], rows, odd.astype(np.int32), spellings[column])
        for column, codes in zip(self._other_columns, self._codes, strict=True):
            columns[column] = Cells(lines, None, every_row, codes[: self._count], spellings[column])
        for column in self._spelled_columns:
            columns[column] = self._as_plain(columns[column])
        return [columns[column] for column in range(self._width)]

    def _as_plain(self, spelled: Cells) -> Cells:
        """Split a column that was read as text into plain numbers and other cells, keeping the text."""
        numbers = self._floats(spelled.spellings)
        is_plain = np.isfinite(numbers)
        is_odd = ~is_plain & np.fromiter(map(bool, spelled.spellings), bool, len(numbers))
        odd = spelled.take(is_odd[spelled.codes])
        plain = np.where(is_plain, numbers, np.nan)[spelled.codes]
        return Cells(spelled.lines, plain, spelled.rows_with(is_odd), odd.codes, odd.spellings, spelled)

    def report(self, findings: Findings) -> None:
        for code, tally in self._irregular.items():
            sentence, review = IRREGULAR_ROWS[code]
            where = first_of(tally.count, tally.line, tally.text)
            message = sentence.format(rows=count_of(tally.count, "row"), where=where)
            if code == "ragged-rows-skipped":
                message += " Check " + option("delimiter") + ", or put quotes around cells that contain it."
            findings.add(code, message, review=review)

    def _take_numbers(self, stop: int) -> bool:
        """Take a chunk in one call, if each of its lines is a full row of plain numbers, empty cells and NA."""
        cursor = self._cursor
        chunk = cursor.text[cursor.position : stop].replace("\r", "").removesuffix("\n")
        if self._mark == ",":
            chunk = chunk.translate(FOR_FLOAT[","])
        if not chunk.strip() or self._delimiter in (".", self._mark):
            return False
        numbers = _parse_numbers(chunk, self._delimiter)
        if numbers is None:
            numbers = _parse_numbers(_with_nans(chunk, self._delimiter), self._delimiter)
        rows = chunk.count("\n") + 1
        if numbers is None or numbers.shape != (rows, self._width):
            return False
        if np.isinf(numbers).any() or np.isnan(numbers).all(axis=1).any():
            return False
        self._append(np.arange(cursor.line, cursor.line + rows), numbers)
        cursor.position, cursor.line = stop, cursor.line + rows
        return True

    def _take_mixed(self, stop: int) -> bool:
        """Like `_take_numbers`, with text columns too. Numbers must use a decimal point."""
        cursor = self._cursor
        chunk = cursor.text[cursor.position : stop].replace("\r", "").removesuffix("\n")
        if not self._plain_columns or self._mark != "." or self._delimiter in (SPACES, WIDE_SPACES):
            return False
        if '"' in chunk and not self._has_simple_quotes(chunk):
            return False
        lines = chunk.split("\n")
        if self._has_odd_start([line.partition(self._delimiter)[0].strip('"') for line in lines]):
            return False
        try:
            records = np.loadtxt(lines, self._record, delimiter=self._delimiter, comments=None, quotechar='"', ndmin=1)
        except ValueError:
            return False
        numbers = np.array([records[str(column)] for column in self._plain_columns]).T
        if not np.isfinite(numbers).all():
            return False
        self._code(records[str(column)].tolist() for column in self._other_columns)
        self._append(np.arange(cursor.line, cursor.line + len(lines)), numbers)
        cursor.position, cursor.line = stop, cursor.line + len(lines)
        return True

    def _has_simple_quotes(self, chunk: str) -> bool:
        """Whether quotes only enclose whole cells, each on one line, and can hide no repeated header's first cell."""
        mark, pieces = self._delimiter, chunk.split('"')
        outside = "\n" + '"'.join(pieces[::2]) + "\n"  # one quote stands for each quoted cell
        opened = outside.count(mark + '"') + outside.count('\n"')
        closed = outside.count('"' + mark) + outside.count('"\n')
        is_whole = 2 * opened == 2 * closed == len(pieces) - 1 and outside.count("\n") == chunk.count("\n") + 2
        return is_whole and not any(mark in start for start in self._suspect_starts)

    def _has_odd_start(self, first_cells: list[str]) -> bool:
        """Whether one of these rows may be a comment, an empty row or a repeated header."""
        starts = "\0".join(first_cells).lower()
        return "#" in starts or not self._suspect_starts.isdisjoint(map(str.strip, starts.split("\0")))

    def _code(self, other_columns: Iterable[list[str]]) -> None:
        for column, codes, cells in zip(self._other_columns, self._codes, other_columns, strict=True):
            numbered = map(self._spellings[column].__getitem__, cells)
            codes[self._count : self._count + len(cells)] = np.fromiter(numbered, np.intp, len(cells))

    def _take_rows(self, stop: int) -> None:
        lines, grid = self._split(stop)
        self._code(grid[:, column].tolist() for column in self._other_columns)
        cells = grid[:, self._plain_columns]
        numbers = self._floats(cells.ravel().tolist()).reshape(cells.shape)
        for row, place in np.argwhere(~np.isfinite(numbers)).tolist():
            numbers[row, place] = math.nan
            if cell := cells[row, place]:
                column = self._plain_columns[place]
                self._exceptions[column].append((self._count + row, self._spellings[column][cell]))
        self._append(lines, numbers)

    def _append(self, lines: Indices, numbers: Matrix) -> None:
        rows = slice(self._count, self._count + len(lines))
        self._lines[rows], self._plain[:, rows] = lines, numbers.T
        self._count += len(lines)

    def _floats(self, cells: list[str]) -> Matrix:
        """NaN for each cell that is not a plain number."""
        remaining = iter("\0".join(cells).translate(FOR_FLOAT[self._mark]).split("\0"))
        numbers: list[float] = []
        while len(numbers) < len(cells):
            try:
                # Runs at C speed, keeps what it has converted, and goes on after the cell that failed.
                numbers.extend(map(float, remaining))
            except ValueError:
                numbers.append(math.nan)
        return np.array(numbers)

    def _split(self, stop: int) -> tuple[Indices, NDArray[np.object_]]:
        """The rows up to `stop` or just past it: their lines and their cells."""
        cursor, width = self._cursor, self._width
        lines: list[int] = []
        flat: list[str] = []
        start = cursor.position
        for line, cells in cursor.rows(self._delimiter, self._end):
            if cursor.line > line + 1 or (cursor.position == self._end and cells and cells[-1].endswith("\n")):
                self._check_quotes(line, cells, cursor.text[start : cursor.position])
            is_regular = (
                len(cells) == width and "#" not in cells[0] and cells[0].strip().lower() not in self._suspect_starts
            )
            if is_regular or self._is_data_row(line, cells):
                lines.append(line)
                flat += cells if is_regular else (cells + [""] * width)[:width]
            start = cursor.position
            if start >= stop:
                break
        return np.array(lines, np.intp), np.array(flat, object).reshape(-1, width)

    def _is_data_row(self, line: int, cells: list[str]) -> bool:
        """Whether an irregular row is data. Skipped and short rows are counted for the notices."""
        if not "".join(cells).strip():
            return False
        is_aligned = self._delimiter in (SPACES, WIDE_SPACES)
        if is_comment(cells, self._width):
            code = "comments-skipped"
        elif _comparable(cells) in self._headers:
            code = "header-repeated"
        elif "".join(cells[self._width :]).strip() or (is_aligned and len(cells) < self._width):
            # Between spaces there is no telling which cell of a short row is the missing one.
            code = "ragged-rows-skipped"
        elif len(cells) < self._needed_width:
            code = "short-rows"
        else:
            return True
        self._note(code, line, self._delimiter.join(cells))
        return code == "short-rows"

    def _check_quotes(self, line: int, cells: list[str], text: str) -> None:
        """Refuse or report a stray quote, which would merge the rows below it into one cell."""
        try:
            list(csv.reader(text.splitlines(True), delimiter=self._delimiter[0], skipinitialspace=True, strict=True))
        except csv.Error:
            raise Refusal(f"A quote is not closed where it should be {first_of(1, line, text)}.") from None
        if any("\n" in cell and cell.count(self._delimiter) >= self._width - 1 for cell in cells):
            self._note("rows-joined", line, text)

    def _note(self, code: str, line: int, text: str) -> None:
        self._irregular.setdefault(code, Occurrences(line, text)).count += 1


def _parse_numbers(chunk: str, delimiter: str) -> Matrix | None:
    separator = None if delimiter == SPACES else delimiter
    try:
        return np.loadtxt(chunk.split("\n"), delimiter=separator, comments=None, quotechar='"', ndmin=2)
    except (ValueError, TypeError):
        return None


def _with_nans(chunk: str, delimiter: str) -> str:
    """Spell the commonest missing cells so that `loadtxt` takes them."""
    chunk = f"\n{chunk}\n".replace("NA", "nan")
    if delimiter not in (SPACES, WIDE_SPACES):
        # Twice between delimiters, since neighboring empty cells share one.
        for left, right in (("\n", delimiter), (delimiter, "\n"), (delimiter, delimiter), (delimiter, delimiter)):
            chunk = chunk.replace(left + right, f"{left}nan{right}")
    return chunk[1:-1]


def _comparable(cells: list[str]) -> list[str]:
    return "\0".join(cell.strip().lower() for cell in cells).rstrip("\0").split("\0")

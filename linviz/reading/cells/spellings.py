"""A column before parsing: its plain numbers, and each other distinct text (a "spelling") stored once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count

import numpy as np
from numpy.typing import NDArray

from linviz.core.arrays import Indices, Mask, Vector
from linviz.reading.findings import first_of
from linviz.scene.tables.table import Column

MAX_INTERNED = 50_000
"""If that many of a column's spellings have hardly repeated, the rest will not either: they are timestamps or names."""


class Spellings:
    """Numbers the spellings of a column as they come, so that one that repeats is judged only once."""

    def __init__(self) -> None:
        self._codes = defaultdict[str, int](count().__next__)
        self._cells_seen = 0
        self._unchecked: list[str] = []

    def code(self, cell: str) -> int:
        """The code of one cell. Do not mix this with `codes` in one column."""
        return self._codes[cell]

    def codes(self, cells: list[str]) -> Indices:
        known = len(self._codes)
        if known > MAX_INTERNED and 2 * known > self._cells_seen:
            first = known + len(self._unchecked)
            self._unchecked += cells
            return np.arange(first, first + len(cells))
        self._cells_seen += len(cells)
        return np.fromiter(map(self._codes.__getitem__, cells), np.intp, len(cells))

    def stripped(self) -> list[str]:
        return list(map(str.strip, [*self._codes, *self._unchecked]))


@dataclass(frozen=True)
class Cells:
    lines: Indices
    """The line number of each row."""
    plain: Vector | None
    """In a numeric column, the cells that `float` could convert, and NaN elsewhere."""
    rows: Indices
    """The rows, ascending, whose cells are not in `plain`."""
    codes: NDArray[np.int32]
    """For each of `rows`, its index into `spellings`."""
    spellings: list[str]
    """The distinct texts, in order of first appearance. In a long column one may be listed again."""
    spelled: "Cells | None" = None
    """The same column with the text of its plain numbers too, if that was kept."""

    @staticmethod
    def of_labels(column: Column) -> "Cells":
        """Convert a data frame's text column. Its row numbers serve as line numbers."""
        rows, spellings = np.arange(len(column.values)), [*column.levels, ""]
        codes = np.nan_to_num(column.values, nan=len(column.levels)).astype(np.int32)
        return Cells(rows + 1, None, rows, codes, spellings)

    @cached_property
    def counts(self) -> Indices:
        return np.bincount(self.codes, minlength=len(self.spellings))

    def plain_count(self) -> int:
        return 0 if self.plain is None else int(np.isfinite(self.plain).sum())

    def count(self, chosen: Sequence[bool] | Mask) -> int:
        """How many cells have one of the chosen spellings."""
        return int(self.counts[np.asarray(chosen, bool)].sum())

    def rows_with(self, chosen: Sequence[bool] | Mask) -> Indices:
        is_chosen: Mask = np.asarray(chosen, bool)[self.codes]
        return self.rows[is_chosen]

    def where(self, chosen: Sequence[bool] | Mask) -> str:
        """The line and text of the first cell that has one of the chosen spellings."""
        row = self.rows_with(chosen)[0]
        return first_of(self.count(chosen), self.lines[row], self.spelling_at(row))

    def spelling_at(self, row: int) -> str:
        """The text of a cell. `row` must be among `rows`."""
        return self.spellings[int(self.codes[np.searchsorted(self.rows, row)])]

    def values(self, by_spelling: Sequence[float] | Vector) -> Vector:
        """The whole column, given the value of each spelling. The plain numbers are completed in place."""
        values = np.full(len(self.lines), np.nan) if self.plain is None else self.plain
        values[self.rows] = np.asarray(by_spelling)[self.codes]
        return values

    def take(self, kept: Mask) -> "Cells":
        """Select rows, undoing what `values` wrote into the plain numbers."""
        spelled = kept[self.rows]
        rows, codes = (kept.cumsum() - 1)[self.rows[spelled]], self.codes[spelled]
        plain = None if self.plain is None else self.plain[kept]
        if plain is not None:
            plain[rows] = np.nan
        is_used = np.bincount(codes, minlength=len(self.spellings)) > 0
        renumbered = (is_used.cumsum() - 1).astype(np.int32)
        spellings = list(compress(self.spellings, is_used))
        return Cells(
            self.lines[kept], plain, rows, renumbered[codes], spellings, self.spelled and self.spelled.take(kept)
        )

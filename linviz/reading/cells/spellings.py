"""A column before parsing: its plain numbers, and each other distinct text (a "spelling") stored once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from linviz.core.arrays import Indices, Mask, Vector
from linviz.reading.findings import first_of
from linviz.scene.tables.table import Column, in_label_order, level_codes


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
    """The distinct texts, in order of first appearance. Those that differed only in padding are listed again."""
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

    def labeled(self, name: str, labels: list[str]) -> Column:
        """The column of text, given the label of each spelling. An empty label is a missing cell."""
        levels = tuple(in_label_order(set(labels) - {""}))
        return Column(name, self.values(level_codes(labels, levels)), "text", levels)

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

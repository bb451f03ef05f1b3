"""A column between splitting and judging: the numbers that were plain, and each other spelling once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from linviz.core.arrays import Indices, Vector
from linviz.files.reading.findings import first_of


@dataclass(frozen=True)
class Cells:
    lines: Indices
    """The line of each row."""
    plain: Vector | None
    """For a column expected to hold numbers, those that needed no thought, and NaN elsewhere."""
    rows: Indices
    """The rows, ascending, whose cells are not in `plain`."""
    codes: NDArray[np.int32]
    """For each of `rows`, its index into `spellings`."""
    spellings: list[str]

    def counts(self) -> Indices:
        return np.bincount(self.codes, minlength=len(self.spellings))

    def plain_count(self) -> int:
        return 0 if self.plain is None else int(np.isfinite(self.plain).sum())

    def count(self, chosen: list[bool]) -> int:
        """How many cells have one of the chosen spellings."""
        return int(self.counts()[chosen].sum()) if any(chosen) else 0

    def where(self, chosen: list[bool]) -> str:
        """The line and text of the first cell that has one of the chosen spellings."""
        first = np.array(chosen)[self.codes].argmax()
        return first_of(self.count(chosen), self.lines[self.rows[first]], self.spellings[self.codes[first]])

    def values(self, by_spelling: list[float]) -> Vector:
        """The whole column, given the value of each spelling. The plain numbers are completed in place."""
        values = np.full(len(self.lines), np.nan) if self.plain is None else self.plain
        values[self.rows] = np.array(by_spelling)[self.codes]
        return values

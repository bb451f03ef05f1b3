"""A whole table of results, as it is copied or exported."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

Cell: TypeAlias = str | float | None
"""Text stays text and a number keeps its digits. None or NaN stands for what is undefined."""


class Listing(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    """Sentences under the table. CSV leaves them out, so that it stays a rectangle that any program reads."""
    overall: Sequence[tuple[str, Cell]] = ()
    """The numbers in the notes, by name. CSV gives each a column, the same in every row."""

    @staticmethod
    def of(*columns: tuple[str, ArrayLike], notes: Sequence[str] = ()) -> "Listing":
        """From named columns. They are pairs, since a name of the user's may repeat one of ours."""
        cells = (np.asarray(values, dtype=object).tolist() for _, values in columns)
        return Listing([name for name, _ in columns], list(zip(*cells, strict=True)), notes)

"""A whole table of results, as it is copied or exported."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

Cell: TypeAlias = str | float | None
"""Text stays text and a number keeps its digits. None or NaN stands for what is undefined."""


class Listing(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()
    """Sentences under the table. CSV leaves them out, so that it stays a rectangle that any program reads."""
    overall: Sequence[tuple[str, Cell]] = ()
    """The numbers in the notes, by name. CSV gives each a column, the same in every row."""

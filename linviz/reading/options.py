"""What the user can say about how to read a table, and what comes back."""

from dataclasses import dataclass

from linviz.base.notices import Notice
from linviz.scene.tables.spelling import DateOrder, DecimalMark
from linviz.scene.tables.table import ColumnKind, Table

NO_HEADER = 0
SPACES = " "
"""The delimiter that stands for any run of spaces and tabs."""
WIDE_SPACES = "  "
"""The delimiter for aligned text whose cells hold single spaces: two spaces or more, or a tab."""
DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "spaces": SPACES, "wide-spaces": WIDE_SPACES}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table. None means "detect" or, in a `Reading`, that the option did not apply to the file."""

    delimiter: str | None = None
    """One character, or `WIDE_SPACES`."""
    decimal: DecimalMark | None = None
    header_row: int | None = None
    """The line that holds the column names, counted from 1, or `NO_HEADER`."""
    last_row: int | None = None
    """The last line of data, whatever it looks like. Detecting it leaves out totals and notes."""
    encoding: str | None = None
    sheet: str | None = None
    date_order: DateOrder | None = None
    missing: tuple[str, ...] = ()
    """Codes for a missing cell besides the usual ones, such as "-200"."""
    kinds: tuple[tuple[str, ColumnKind], ...] = ()
    keep_codes: bool = False
    """Whether numbers that look like codes for a missing value, such as -999, stay numbers."""


DETECT = ReadOptions()


@dataclass(frozen=True)
class Reading:
    table: Table
    notices: tuple[Notice, ...]
    detected: ReadOptions
    """The options that were used. `missing` and `kinds` are as given; the table's columns have their kinds."""
    sheets: tuple[str, ...]
    """The sheets of a workbook; empty for text."""
    first_lines: tuple[str, ...]
    """The start of the file as it is written; the cells of a workbook are joined by tabs."""
    needs_review: bool
    """Whether something was guessed or set aside that the user should confirm."""

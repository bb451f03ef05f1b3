"""The largest table that is read. Each check comes before the memory is taken."""

from linviz.base.notices import Refusal

MAX_BYTES = 500_000_000
MAX_CELLS = 50_000_000
MAX_SHEET_CELLS = 20_000_000
"""Lower, because a workbook's cells are all unpacked at once."""
MAX_COLUMNS = 50_000
MAX_LINE_CHARACTERS = 100 * MAX_COLUMNS


def check_size(size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise Refusal(f"{what} is too large: {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES / 1e6:,.0f} MB.")


def check_lines(text: str) -> None:
    """Refuse a text with a line longer than `MAX_LINE_CHARACTERS`, without visiting every line."""
    start = 0
    while len(text) - start > MAX_LINE_CHARACTERS:
        line_break = text.rfind("\n", start, start + MAX_LINE_CHARACTERS + 1)
        if line_break < 0:
            line = text.count("\n", 0, start) + 1
            raise Refusal(
                f"Line {line} is too long for a row of a table: the limit is {MAX_LINE_CHARACTERS:,} characters."
            )
        start = line_break + 1


def check_shape(rows: int, columns: int, max_cells: int = MAX_CELLS) -> None:
    if columns > MAX_COLUMNS:
        raise Refusal(f"The table has too many columns: {columns:,}, and the limit is {MAX_COLUMNS:,}.")
    if rows * columns > max_cells:
        raise Refusal(
            f"The table has too many cells: {rows:,} rows of {columns:,} columns, and the limit is {max_cells:,} cells."
        )

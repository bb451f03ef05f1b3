"""Turn a sheet into tab-separated text, a line for each row, so that it is read like any other table."""

import csv
import io
from datetime import timedelta
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from linviz.base.notices import Refusal, option
from linviz.base.numbers import count_of, first_few
from linviz.base.pacing import checkpoint
from linviz.reading.cells.numbers import AMBIGUOUS
from linviz.reading.findings import Findings, quoted
from linviz.reading.source.extent import without_far_cells

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

ROWS_JUDGED = 50
"""Enough to get past a sheet's title to its numbers."""
ROWS_PER_CHECKPOINT = 2000


class Sheet(NamedTuple):
    name: str
    text: str
    all_names: tuple[str, ...]


class Book(NamedTuple):
    sheets: dict[str, "CalamineSheet"]
    hidden: set[str]
    strays: dict[str, list[str]]


def read_sheet(content: bytes, name: str | None, findings: Findings, most_rows: int | None = None) -> Sheet:
    book = _unpacked(content)
    if name is None:
        name = _choose_sheet(book, findings)
    elif name not in book.sheets:
        raise Refusal(f"There is no sheet called {quoted(name)}. The sheets are {', '.join(book.sheets)}.")
    if strays := book.strays.get(name):
        message = f"Set aside {count_of(len(strays), 'cell')} far from the table: {first_few(strays)}."
        findings.add("stray-cells", message)
    rows = book.sheets[name].to_python(skip_empty_area=False, nrows=most_rows)
    _fill_merged(rows, book.sheets[name])
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for start in range(0, len(rows), ROWS_PER_CHECKPOINT):
        checkpoint()
        writer.writerows(map(_cell_text, row) for row in rows[start : start + ROWS_PER_CHECKPOINT])
    return Sheet(name, text.getvalue(), tuple(book.sheets))


def _unpacked(content: bytes) -> Book:
    try:
        from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum
    except ImportError:  # pyproject.toml leaves it out where it has no wheel
        raise Refusal("Workbooks need the package python-calamine, which is missing. Save the sheet as CSV.") from None

    try:
        content, strays = without_far_cells(content) if content.startswith(b"PK") else (content, {})
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            hidden = {sheet.name for sheet in listed if sheet.visible != SheetVisibleEnum.Visible}
            sheets = {sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=True) for sheet in listed}
            return Book(sheets, hidden, strays)
    except (Refusal, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError:
        raise Refusal("The workbook is protected by a password. Save a copy without one.") from None
    except BaseException as error:  # A panic inside calamine is no `Exception`.
        raise Refusal("The file is a damaged workbook, or an archive that is no workbook.") from error


def _choose_sheet(book: Book, findings: Findings) -> str:
    """The first visible sheet that is shaped like a table and holds numbers; failing that, the nearest to it."""

    def score(name: str) -> tuple[bool, bool]:
        sheet = book.sheets[name]
        cells = (cell for row in islice(sheet.iter_rows(), ROWS_JUDGED) for cell in row)
        return sheet.height > 2 and sheet.width > 1, sum(type(cell) in (int, float) for cell in cells) > 2

    filled = [name for name, sheet in book.sheets.items() if sheet.height]
    scores = {name: score(name) for name in filled if name not in book.hidden}
    if filled and not scores:
        raise Refusal(
            f"Only hidden sheets hold anything: {', '.join(map(quoted, filled))}. Choose with " + option("sheet") + "."
        )
    if not scores:
        raise Refusal("The workbook is empty.")
    chosen = max(scores, key=scores.__getitem__)
    if others := [name for name in filled if name != chosen]:
        named = [f"{quoted(name)} (hidden)" if name in book.hidden else quoted(name) for name in others]
        findings.add(
            "other-sheets",
            f"Read the sheet {quoted(chosen)}, and not {', '.join(named)}. Choose with " + option("sheet") + ".",
            review=any(scores.get(name) == scores[chosen] for name in others),
        )
    return chosen


def _fill_merged(rows: list[list[Any]], sheet: "CalamineSheet") -> None:
    """A label merged down several rows belongs to each of them, but the file holds it only in the first."""
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        # What spans columns too is a title or a note.
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]


def _cell_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # The zero keeps a true 1.234 from being taken for a thousand beside text cells with decimal commas.
        return text + "0" if AMBIGUOUS.fullmatch(text) else text
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(cell).total_seconds(), 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
        return f"-{clock}" if cell < timedelta(0) else clock
    return " ".join(str(cell).splitlines())

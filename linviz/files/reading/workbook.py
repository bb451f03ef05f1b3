"""Turn a sheet into tab-separated text, a line for each row, so that it is read like any other table."""

import csv
import io
import re
import zipfile
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from linviz.core.notices import Refusal
from linviz.core.pacing import checkpoint
from linviz.files.reading.findings import Findings, quoted
from linviz.files.reading.limits import MAX_SHEET_CELLS, check_shape, check_size
from linviz.files.reading.numbers import AMBIGUOUS

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')


class Sheet(NamedTuple):
    name: str
    text: str
    all_names: tuple[str, ...]


def read_sheet(content: bytes, name: str | None, findings: Findings, most_rows: int | None = None) -> Sheet:
    sheets = _unpacked(content)
    if name is None:
        name = _likeliest(sheets, findings)
    elif name not in sheets:
        raise Refusal(f"There is no sheet called {quoted(name)}. The sheets are {', '.join(sheets)}.")
    rows = sheets[name].to_python(skip_empty_area=False, nrows=most_rows)
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for start in range(0, len(rows), 2000):
        checkpoint()
        writer.writerows(map(_cell_text, row) for row in rows[start : start + 2000])
    return Sheet(name, text.getvalue(), tuple(sheets))


def _unpacked(content: bytes) -> dict[str, "CalamineSheet"]:
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum

    try:
        if content.startswith(b"PK"):
            _check_extent(content)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            return {name: book.get_sheet_by_name(name) for name in names}
    except (Refusal, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError:
        raise Refusal("The workbook is protected by a password. Save a copy without one.") from None
    except BaseException as error:  # A panic inside calamine is no `Exception`.
        raise Refusal("The file is a damaged workbook, or an archive that is no workbook.") from error


def _check_extent(content: bytes) -> None:
    """Calamine allocates a sheet's whole rectangle, so one stray cell in a far corner would end the process."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), "The unpacked workbook")
        for member in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                xml = archive.read(member)
                rows, columns = _extent(DIMENSION.findall(xml[:4096]))
                # The stated extent is optional, and counts cells that are only formatted.
                if not 0 < rows * columns <= MAX_SHEET_CELLS:
                    check_shape(*_extent(FILLED_CELL.findall(xml)), MAX_SHEET_CELLS)


def _extent(references: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    last_row = max((int(digits) for _, digits in references), default=0)
    last_letters = max((letters.rjust(3) for letters, _ in references), default=b"").strip()
    return last_row, sum(26**place * (letter - ord("A") + 1) for place, letter in enumerate(last_letters[::-1]))


def _likeliest(sheets: dict[str, "CalamineSheet"], findings: Findings) -> str:
    """The first sheet that is shaped like a table and holds numbers; failing that, the nearest to it."""

    def merit(name: str) -> tuple[bool, bool]:
        sheet = sheets[name]
        cells = (cell for row in islice(sheet.iter_rows(), 50) for cell in row)
        return sheet.height > 2 and sheet.width > 1, sum(type(cell) in (int, float) for cell in cells) > 2

    merits = {name: merit(name) for name, sheet in sheets.items() if sheet.height}
    if not merits:
        raise Refusal("The workbook is empty.")
    chosen = max(merits, key=merits.__getitem__)
    if others := [name for name in merits if name != chosen]:
        findings.add(
            "other-sheets",
            f"Read the sheet {quoted(chosen)}, and not {', '.join(map(quoted, others))}. Choose with --sheet.",
            review=any(merits[name] == merits[chosen] for name in others),
        )
    return chosen


def _cell_text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # The zero keeps a true 1.234 from being taken for a thousand beside text cells with decimal commas.
        return text + "0" if AMBIGUOUS.fullmatch(text) else text
    return " ".join(str(cell).splitlines())

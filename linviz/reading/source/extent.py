"""Keep a workbook's sheets small enough to unpack.

Calamine allocates the whole rectangle around a sheet's cells, so one stray cell in a far corner would cost gigabytes.
Such cells are cut from the sheet's XML first.
"""

import io
import re
import zipfile
from pathlib import PurePosixPath
from xml.etree import ElementTree

import numpy as np

from linviz.core.arrays import Indices, Mask
from linviz.reading.limits import MAX_SHEET_CELLS, check_shape, check_size

SHEET_FILE = re.compile(r"xl/worksheets/[^/]+\.xml")
DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
HARMLESS_CELLS = 50_000
"""A rectangle of this size is read in an instant, however empty it is."""
FAR_ROWS, FAR_COLUMNS = 1000, 100
"""Nobody continues a table after this many empty rows or columns."""
MOST_STRAYS = 100
"""More cells than this were put there on purpose."""


def without_far_cells(content: bytes) -> tuple[bytes, dict[str, list[str]]]:
    """The xlsx file without its stray cells, and their references by sheet. A sheet still too large is refused."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), "The unpacked workbook")
        changed: dict[str, bytes] = {}
        strays: dict[str, list[str]] = {}
        for member in filter(SHEET_FILE.fullmatch, archive.namelist()):
            xml = archive.read(member)
            if references := _far_cells(xml):
                pattern = rf'<c r="(?:{"|".join(references)})".*?</c>'.encode()
                changed[member] = DIMENSION.sub(b'<dimension ref="A1"', re.sub(pattern, b"", xml, flags=re.DOTALL))
                strays[_sheet_name(archive, member)] = references
        if not changed:
            return content, {}
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as trimmed:
            for member in archive.namelist():
                trimmed.writestr(member, changed.get(member) or archive.read(member))
        return copy.getvalue(), strays


def _far_cells(xml: bytes) -> list[str]:
    # The stated extent is optional, and counts cells that are only formatted.
    if stated := DIMENSION.search(xml[:4096]):
        area = _column_number(stated[1]) * int(stated[2])
        is_dense = area <= min(2 * xml.count(b"</c>"), MAX_SHEET_CELLS)
        if area <= HARMLESS_CELLS or is_dense:
            return []
    cells = FILLED_CELL.findall(xml)
    if not cells:
        return []
    numbers = {letters: _column_number(letters) for letters in {letters for letters, _ in cells}}
    rows = np.array([int(digits) for _, digits in cells])
    columns = np.array([numbers[letters] for letters, _ in cells])
    is_far = _beyond_a_gap(rows, FAR_ROWS) | _beyond_a_gap(columns, FAR_COLUMNS)
    if is_far.all():
        is_far[:] = False
    check_shape(int(rows[~is_far].max()), int(columns[~is_far].max()), MAX_SHEET_CELLS)
    return [b"".join(cells[index]).decode() for index in np.flatnonzero(is_far)]


def _beyond_a_gap(places: Indices, gap: int) -> Mask:
    """The cells past the first wide gap that has only a few, and fewer than lie before it."""
    ordered = np.sort(places)
    for last in np.flatnonzero(np.diff(ordered) > gap).tolist():
        if len(places) - (last + 1) <= min(MOST_STRAYS, last):
            return places > int(ordered[last])
    return np.zeros(len(places), bool)


def _column_number(letters: bytes) -> int:
    return sum(26**place * (letter - ord("A") + 1) for place, letter in enumerate(letters[::-1]))


def _sheet_name(archive: zipfile.ZipFile, member: str) -> str:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    ids = {
        link.get("Id") for link in links if link.get("Target", "").endswith(f"worksheets/{PurePosixPath(member).name}")
    }
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    return next((sheet.get("name", "") for sheet in sheets if ids & set(sheet.attrib.values())), "")

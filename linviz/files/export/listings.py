"""A table of results as CSV, Markdown or LaTeX."""

import csv
import io
import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from linviz.analysis.text.listing import Cell, Listing
from linviz.base.numbers import number
from linviz.base.text import without_control_characters
from linviz.files.export.latex import text_latex

DIGITS = 4
"""Significant digits in Markdown and LaTeX. CSV has every digit."""
FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
SIGNED_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
MARKDOWN_SIGNS = re.compile(r"[\\`*_\[\]<>|~&$#!]")


def escape_formula(text: str) -> str:
    """Prefix an apostrophe to text that a spreadsheet would run as a formula."""
    return f"'{text}" if FORMULA.match(text) and not SIGNED_NUMBER.fullmatch(text) else text


def as_csv(listing: Listing) -> str:
    def cell(value: Cell) -> str:
        if isinstance(value, str):
            return escape_formula(value)
        return "" if value is None or math.isnan(value) else repr(float(value) + 0.0).removesuffix(".0")

    text, overall = io.StringIO(), dict(listing.overall)
    rows = [(*listing.header, *overall), *((*row, *overall.values()) for row in listing.rows)]
    csv.writer(text).writerows(map(cell, row) for row in rows)
    return text.getvalue()


def as_markdown(listing: Listing) -> str:
    def escaped(cell: Cell) -> str:
        return MARKDOWN_SIGNS.sub(r"\\\g<0>", cell_text(cell))

    rule = [":--" if is_text else "--:" for is_text in _text_columns(listing)]
    rows = [map(escaped, listing.header), rule, *(map(escaped, row) for row in listing.rows)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join([table, *map(escaped, listing.notes)]) + "\n"


def as_latex(listing: Listing) -> str:
    """A LaTeX tabular that needs no package."""

    def line(row: Sequence[Cell]) -> str:
        cells = " & ".join(text_latex(cell_text(cell)) for cell in row)
        # After \\, LaTeX would take a bracket or a star for an option.
        return re.sub(r"^(?=[\[*])", "{}", cells) + r" \\"

    sides = "".join("l" if is_text else "r" for is_text in _text_columns(listing))
    lines = [rf"\begin{{tabular}}{{{sides}}}", r"\hline", line(listing.header), r"\hline", *map(line, listing.rows)]
    table = "\n".join([*lines, r"\hline", r"\end{tabular}"])
    return "\n\n".join([table, *(text_latex(cell_text(note)) for note in listing.notes)]) + "\n"


def cell_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return without_control_characters(" ".join(cell.split()))
    if cell is None or math.isnan(cell):
        return "–"
    return str(cell).replace("-", "−") if isinstance(cell, int) else number(cell, DIGITS)


def _text_columns(listing: Listing) -> list[bool]:
    return [any(isinstance(row[at], str) for row in listing.rows) for at in range(len(listing.header))]


class TableFormat(NamedTuple):
    name: str
    suffix: str
    write: Callable[[Listing], str]


TABLE_FORMATS = (
    TableFormat("CSV", ".csv", as_csv),
    TableFormat("Markdown", ".md", as_markdown),
    TableFormat("LaTeX", ".tex", as_latex),
)

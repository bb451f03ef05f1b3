"""The steps from a file, or from pasted text, to a table."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from linviz.base.notices import Message, Refusal, option
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Indices, Mask
from linviz.reading.cells.columns import ColumnParser, report_missing
from linviz.reading.cells.missing_codes import without_missing_codes, without_new_codes
from linviz.reading.cells.names import as_index, is_unnamed, unique_names
from linviz.reading.cells.numbers import is_missing
from linviz.reading.cells.original_cells import with_original_cells
from linviz.reading.cells.spellings import Cells
from linviz.reading.findings import Findings, quoted
from linviz.reading.layout.body import Body
from linviz.reading.layout.footer import find_end
from linviz.reading.layout.header import HeaderLayout, find_header
from linviz.reading.layout.sampling import Plan, plan_columns
from linviz.reading.layout.stray_cells import without_strays
from linviz.reading.layout.totals import (
    LEFT_LABEL_COLUMNS,
    NAMES_A_TOTAL,
    ends_in_sums,
    find_totals,
    report_kept,
    report_set_aside,
)
from linviz.reading.limits import check_lines, check_shape, check_size
from linviz.reading.options import DETECT, NO_HEADER, WIDE_SPACES, Reading, ReadOptions
from linviz.reading.source.decoding import WORK_PER_BYTE, decoded, file_bytes, is_workbook
from linviz.reading.source.records import Cursor, at_line, find_delimiter
from linviz.reading.source.workbook import read_sheet
from linviz.reading.training_format import column_like, matching_columns, needs_text
from linviz.scene.tables.table import Column, Table

PREVIEW_BYTES = 2_000_000
PREVIEW_ROWS = 500
LINES_SHOWN, CHARACTERS_SHOWN = 50, 1000


class RawColumn(NamedTuple):
    """A column's names and cells before they are parsed."""

    name: str
    written_name: str
    cells: Cells
    fitted: Column | None
    """In rows to predict, the training column whose format this one follows."""


def read_table(path: Path, options: ReadOptions = DETECT, fitted: Sequence[Column] = ()) -> Reading:
    """Read delimited text or a workbook. Which it is depends on the content, not on the name.

    For rows to predict, `fitted` has the training table's columns. Those of the same names are read in their spelling.
    """
    return _read_file(path, options, fitted, head_only=False)


def preview_table(path: Path, options: ReadOptions = DETECT, fitted: Sequence[Column] = ()) -> Reading:
    """Read only the first few hundred rows. The rest of the file may bring further notices."""
    reading = _read_file(path, options, fitted, head_only=True)
    return replace(reading, detected=replace(reading.detected, last_row=options.last_row))


def read_text(text: str, options: ReadOptions = DETECT) -> Reading:
    """Read text, such as cells pasted from a spreadsheet."""
    check_size(len(text), "The text")
    checkpoint(work=len(text) * WORK_PER_BYTE)
    return _read(_normalized(text), options, (), Findings())


def _read_file(path: Path, options: ReadOptions, fitted: Sequence[Column], head_only: bool) -> Reading:
    findings = Findings()
    most_rows = PREVIEW_ROWS + (options.header_row or 0) if head_only else None
    content = file_bytes(path, PREVIEW_BYTES if head_only else None)
    if is_workbook(content):
        sheet = read_sheet(content, options.sheet, findings, most_rows)
        reading = _read(_normalized(sheet.text), replace(options, delimiter="\t", sheet=sheet.name), fitted, findings)
        return replace(reading, detected=replace(reading.detected, delimiter=None), sheets=sheet.all_names)
    text, encoding = decoded(content, options.encoding, findings)
    del content  # The bytes are as large as the text.
    text = _normalized(text)
    if most_rows and (end := at_line(text, most_rows + 1).position) < len(text):
        # The cut must not fall inside a quoted cell that spans lines.
        while text.count('"', 0, end) % 2 and (quote := text.find('"', end)) >= 0:
            end = text.find("\n", quote) + 1 or len(text)
        text = text[:end]
    return _read(text, replace(options, encoding=encoding), fitted, findings)


def _normalized(text: str) -> str:
    """End every line with a line feed, and remove the invisible characters that exports leave."""
    # Windows line ends stay, since a copy of a large text would double the memory.
    if "\r" in text and text.count("\r") > text.count("\r\n"):
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    for mark in "\0\x1a\ufeff\u200b":
        if mark in text:
            text = text.replace(mark, "")
    return text


def _read(text: str, options: ReadOptions, fitted: Sequence[Column], findings: Findings) -> Reading:
    if not text or text.isspace():
        raise Refusal("The file is empty: it has no data.")
    check_lines(text)
    delimiter = options.delimiter or ("\t" if _is_one_column(text, fitted) else find_delimiter(text))
    if delimiter != WIDE_SPACES and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise Refusal(f"“{delimiter}” cannot be the delimiter: it must be one character, and not a quote.")
    top = find_header(text, delimiter, options.header_row, findings)
    start = at_line(text, top.first_data_line)
    end = find_end(start, delimiter, top.profile, options.last_row, findings)
    if end.line <= start.line:
        raise Refusal(
            f"There are no rows of data between lines {start.line} and {end.line - 1}. See " + option("last-row") + "."
        )
    check_shape(end.line - start.line, len(top.names))

    names = unique_names(top.names, findings)
    if not fitted and (unknown := [name for name, _ in options.kinds if name not in names]):
        raise Refusal(f"There is no column called {quoted(unknown[0])}. The columns are {', '.join(names[:20])}.")
    declared = {names.index(name) for name, kind in options.kinds if kind != "number" and name in names}
    plan = plan_columns(start, end, delimiter, len(names), options.decimal)
    followed = matching_columns(names, fitted)
    declared |= {names.index(name) for name, column in followed.items() if needs_text(column, plan.mark)}
    cells = _read_cells(start, end, delimiter, top, plan.without(declared), findings)
    places, rows = without_strays(top.names, cells, findings)
    sources = [RawColumn(names[place], top.names[place], cells[place], followed.get(names[place])) for place in places]
    new_parser = partial(ColumnParser, options, plan.mark, delimiter == ";")
    columns, sources, parser = _without_totals(
        _select_rows(sources, rows), top.header is not None, new_parser, findings, is_to_predict=bool(fitted)
    )
    lines, cells_of = sources[0].cells.lines, {source.name: source.cells for source in sources}
    report_missing([column for column in columns if column.name not in followed], lines, findings)
    if not options.keep_codes:
        columns = without_missing_codes(columns, followed.keys(), findings)
        columns = [without_new_codes(column, followed.get(column.name), findings) for column in columns]
    columns = [with_original_cells(column, cells_of[column.name], options.missing) for column in columns]

    detected = replace(
        options,
        delimiter=delimiter,
        decimal=plan.mark or next(iter(parser.marks), None),
        header_row=top.header.line if top.header else NO_HEADER,
        last_row=int(cells[0].lines[cells[0].lines > lines[-1]].min(initial=end.line)) - 1,
        date_order=options.date_order or next(iter(parser.date_orders), None),
    )
    shown = islice(Cursor(text).lines(len(text)), LINES_SHOWN)
    first_lines = tuple(line[:CHARACTERS_SHOWN].rstrip("\r\n") for line in shown)
    return Reading(Table.of(columns), findings.notices(), detected, (), first_lines, findings.needs_review)


def _is_one_column(text: str, fitted: Sequence[Column]) -> bool:
    """Under a header that is just a fitted column's name, a comma or a space is part of a cell."""
    header = text[: text.find("\n")].strip().casefold()
    return any(column.name.casefold() == header for column in fitted)


def _read_cells(
    start: Cursor, end: Cursor, delimiter: str, top: HeaderLayout, plan: Plan, findings: Findings
) -> list[Cells]:
    body = Body(start, end, delimiter, top, plan)
    cells = body.read()
    misjudged = {
        column
        for column in plan.plain_columns
        if cells[column].spellings
        and cells[column].count([not is_missing(cell) for cell in cells[column].spellings])
        > cells[column].plain_count()
    }
    if (padded := plan.padded_columns(cells)) or misjudged:
        # The sample misled. These columns may be text or keys, and then their numbers are needed as they were spelled.
        del body, cells
        plan = plan._replace(spelled_columns=plan.spelled_columns | padded).without(misjudged)
        return _read_cells(start, end, delimiter, top, plan, findings)
    body.report(findings)
    if not len(cells[0].lines):
        raise Refusal(Message.of("The file has no rows of data.", *(" " + one.message for one in findings.notices())))
    return cells


def _without_totals(
    sources: list[RawColumn],
    has_header: bool,
    new_parser: Callable[[], ColumnParser],
    findings: Findings,
    *,
    is_to_predict: bool,
) -> tuple[list[Column], list[RawColumn], ColumnParser]:
    """Only the numbers show which rows are totals. If any are, the columns are judged again without them."""
    parser = new_parser()
    columns = _columns(sources, has_header, parser)
    totals = find_totals(_labels(sources, parser.options), columns)
    if totals[-1] and totals.sum() == 1 and sources[0].cells.lines[-1] == parser.options.last_row:
        totals[-1] = False  # The user asked for this very row.
    if totals.any():
        report_set_aside(_labels(sources, parser.options), columns, totals, findings)
        sources, parser = _select_rows(sources, ~totals), new_parser()
        columns = _columns(sources, has_header, parser)
    lines = sources[0].cells.lines
    # Rows to predict are often round numbers that add up by chance, and one answer too many does no harm.
    if not (totals[-1] or is_to_predict or _keeps_last_row(columns, lines, parser.options)) and ends_in_sums(columns):
        findings.add(
            "total-rows",
            f"Set aside the last row, on line {lines[-1]}, which is the sum of those above it. "
            "To keep it, use " + option("last-row", lines[-1]) + ".",
        )
        sources, parser = _select_rows(sources, np.arange(len(lines)) < len(lines) - 1), new_parser()
        columns = _columns(sources, has_header, parser)
    findings.extend(parser.findings)
    if parser.options.last_row is None:
        report_kept(_labels(sources, parser.options), columns, sources[0].cells.lines, findings)
    return columns, sources, parser


def _keeps_last_row(columns: list[Column], lines: Indices, options: ReadOptions) -> bool:
    """Whether the user asked for it: by its line, or by declaring that the word “Total” in it is a label."""
    declared = [column for column in columns if (column.name, "text") in options.kinds]
    return lines[-1] == options.last_row or any(NAMES_A_TOTAL.search(one.text(one.values[-1])) for one in declared)


def _select_rows(sources: list[RawColumn], rows: Mask) -> list[RawColumn]:
    return sources if rows.all() else [source._replace(cells=source.cells.take(rows)) for source in sources]


def _labels(sources: list[RawColumn], options: ReadOptions) -> dict[str, Cells]:
    """The columns that may name a total. In one that is declared to be text, every word is a label."""
    outer = [*sources[:LEFT_LABEL_COLUMNS], sources[-1]]
    return {name: cells for name, _, cells, _ in outer if (name, "text") not in options.kinds}


def _columns(sources: list[RawColumn], has_header: bool, parser: ColumnParser) -> list[Column]:
    kinds = dict(parser.options.kinds)
    columns: list[Column] = []
    for name, written_name, cells, fitted in sources:
        column = column_like(fitted, name, cells, parser) if fitted else parser.column(name, cells, kinds.get(name))
        if not is_unnamed(written_name):
            columns.append(column)
        elif not column.is_empty:
            columns.append(as_index(column) if has_header and all(other.is_index for other in columns) else column)
    if not columns:
        raise Refusal("The file has no data: every cell is empty or missing.")
    return columns

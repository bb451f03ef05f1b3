"""The flags that say how to read a table, and the report of how it was read."""

import argparse
from collections.abc import Mapping
from dataclasses import asdict
from typing import TypeVar

import numpy as np

from linviz.core.notices import Refusal
from linviz.files.reading import DELIMITERS, NO_HEADER, Reading, ReadOptions
from linviz.files.reading.findings import amount
from linviz.files.reading.options import DateOrder, DecimalMark
from linviz.scene.table import Column, ColumnKind

Choice = TypeVar("Choice")
DECIMALS: dict[str, DecimalMark] = {"point": ".", "comma": ",", ".": ".", ",": ","}
DATE_ORDERS: dict[str, DateOrder] = {"day-first": "day-first", "month-first": "month-first"}
KINDS: dict[str, ColumnKind] = {"number": "number", "text": "text", "date": "date"}
MOST_COLUMNS_LISTED = 100


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a table", "Each is detected unless it is given.")
    group.add_argument("--delimiter", metavar="MARK", help=f"one character, or {', '.join(DELIMITERS)}")
    group.add_argument("--decimal", metavar="point|comma", help="the decimal mark, which settles 1,200 and 1.200")
    group.add_argument("--header-row", metavar="LINE|none", help="the line with the column names, counted from 1")
    group.add_argument("--last-row", metavar="LINE", help="the last line of data")
    group.add_argument("--encoding", metavar="NAME", help="such as utf-8, cp1251 or shift-jis")
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    group.add_argument("--date-order", metavar="day-first|month-first", help="settles 03/04/2020")
    group.add_argument(
        "--missing", metavar="A,B,…", action="append", help="more codes for a missing cell, such as -200"
    )
    group.add_argument("--kind", metavar="COLUMN=KIND", action="append", help="number, text or date; can be repeated")


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    delimiter, decimal, order = arguments.delimiter, arguments.decimal, arguments.date_order
    has_no_header = str(arguments.header_row).lower() in ("none", "0") and arguments.header_row is not None
    return ReadOptions(
        delimiter=delimiter and (DELIMITERS | {"space": " ", "\\t": "\t"}).get(delimiter.lower(), delimiter),
        decimal=None if decimal is None else _choice("--decimal", decimal, DECIMALS),
        header_row=NO_HEADER if has_no_header else _line("--header-row", arguments.header_row),
        last_row=_line("--last-row", arguments.last_row),
        encoding=arguments.encoding,
        sheet=arguments.sheet,
        date_order=None if order is None else _choice("--date-order", order, DATE_ORDERS),
        missing=tuple(code.strip() for codes in arguments.missing or () for code in codes.split(",")),
        kinds=tuple(map(_kind, arguments.kind or ())),
    )


def table_json(reading: Reading) -> dict[str, object]:
    columns = reading.table.columns
    return {
        "rows": len(reading.table),
        "columns": [column.name for column in columns],
        "kinds": [column.kind for column in columns],
        "missing": [_missing_count(column) for column in columns],
        "index_columns": [column.name for column in columns if column.is_index],
        "read_as": asdict(reading.detected) | {"kinds": dict(reading.detected.kinds)},
        "sheets": list(reading.sheets),
        "needs_review": reading.needs_review,
        "notices": [notice._asdict() for notice in reading.notices],
    }


def table_text(reading: Reading) -> str:
    table, used = reading.table, reading.detected
    delimiter_names = {mark: name for name, mark in DELIMITERS.items()}
    settings = {
        "sheet": used.sheet if reading.sheets else None,
        "encoding": used.encoding,
        "delimiter": used.delimiter and delimiter_names.get(used.delimiter, used.delimiter),
        "decimal": used.decimal and ("point" if used.decimal == "." else "comma"),
        "header row": used.header_row or "none",
        "last row": used.last_row,
        "date order": used.date_order,
    }
    listed = table.columns[:MOST_COLUMNS_LISTED]
    width = max(len(column.name) for column in listed)
    lines = [
        f"{amount(len(table), 'row')}, {amount(len(table.columns), 'column')}",
        "; ".join(f"{name}: {value}" for name, value in settings.items() if value),
        "",
        *(f"  {column.name:{width}}  {column.kind:6}  {_summary(column)}" for column in listed),
    ]
    if unlisted := len(table.columns) - len(listed):
        lines.append(f"  and {amount(unlisted, 'more column')}")
    if reading.notices:
        lines += ["", *(f"Note: {notice.message}" for notice in reading.notices)]
    return "\n".join(lines)


def _choice(flag: str, text: str, choices: Mapping[str, Choice]) -> Choice:
    if text.lower() not in choices:
        raise Refusal(f"{flag} takes {' or '.join(name for name in choices if len(name) > 1)}, not “{text}”.")
    return choices[text.lower()]


def _line(flag: str, text: str | None) -> int | None:
    if text is not None and not (text.isdecimal() and len(text) < 12 and int(text) > 0):
        raise Refusal(f"{flag} takes a line number, counted from 1, not “{text}”.")
    return None if text is None else int(text)


def _kind(text: str) -> tuple[str, ColumnKind]:
    name, _, kind = text.rpartition("=")
    if not name:
        raise Refusal(f"--kind takes COLUMN=KIND, such as zip=text, not “{text}”.")
    return name, _choice("--kind", kind, KINDS)


def _missing_count(column: Column) -> int:
    return int(np.isnan(column.values).sum())


def _summary(column: Column) -> str:
    if column.is_empty:
        return "empty"
    if column.kind == "text":
        more = ", …" if len(column.levels) > 4 else ""
        parts = [f"{amount(len(column.levels), 'label')}: {', '.join(column.levels[:4])}{more}"]
    else:
        parts = [f"{column.text(np.nanmin(column.values))} to {column.text(np.nanmax(column.values))}"]
    if missing := _missing_count(column):
        parts.append(f"{missing:,} missing")
    return "; ".join([*parts, "row names"] if column.is_index else parts)

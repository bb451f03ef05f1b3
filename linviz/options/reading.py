"""The flags that say how to read a table."""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar, get_args

from linviz.base.notices import Refusal
from linviz.reading import DELIMITERS, NO_HEADER, ReadOptions
from linviz.scene.tables.spelling import DateOrder, DecimalMark
from linviz.scene.tables.table import ColumnKind

Choice = TypeVar("Choice")
DECIMALS: dict[str, DecimalMark] = {"point": ".", "comma": ",", ".": ".", ",": ","}
DATE_ORDERS: dict[str, DateOrder] = {order: order for order in get_args(DateOrder)}
KINDS: dict[str, ColumnKind] = {"number": "number", "text": "text", "date": "date"}


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a table", "Each is detected unless it is given.")
    group.add_argument("--delimiter", metavar="MARK", help=f"one character, or {', '.join(DELIMITERS)}")
    group.add_argument("--decimal", metavar="point|comma", help="the decimal mark, which settles 1,200 and 1.200")
    group.add_argument("--header-row", metavar="LINE|none", help="the line with the column names, counted from 1")
    group.add_argument("--last-row", metavar="LINE", help="the last line of data")
    group.add_argument("--encoding", metavar="NAME", help="such as utf-8, cp1251 or shift-jis")
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    group.add_argument("--date-order", metavar="|".join(DATE_ORDERS), help="settles 03/04/2020 and 24/03/01")
    group.add_argument(
        "--missing", metavar="A,B,…", action="append", help="more codes for a missing cell, such as -200"
    )
    group.add_argument("--keep-codes", action="store_true", help="keep numbers such as -999 that look like such codes")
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
        keep_codes=arguments.keep_codes,
    )


def options_to_predict(arguments: argparse.Namespace) -> ReadOptions:
    """The spelling of cells carries over to a file of rows to predict; its layout is its own."""
    return replace(read_options(arguments), header_row=None, last_row=None, sheet=None, delimiter=None)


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

"""The options that say how to read a table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar, get_args

from linviz.base.notices import Refusal, option
from linviz.options.declared import Options
from linviz.reading import DELIMITERS, NO_HEADER, ReadOptions
from linviz.scene.tables.spelling import DateOrder, DecimalMark
from linviz.scene.tables.table import ColumnKind

Choice = TypeVar("Choice")
DECIMALS: dict[str, DecimalMark] = {"point": ".", "comma": ",", ".": ".", ",": ","}
DATE_ORDERS: dict[str, DateOrder] = {order: order for order in get_args(DateOrder)}
KINDS: dict[str, ColumnKind] = {"number": "number", "text": "text", "date": "date"}


def read_options(options: Options) -> ReadOptions:
    delimiter, decimal, order = options.delimiter, options.decimal, options.date_order
    has_no_header = str(options.header_row).lower() in ("none", "0") and options.header_row is not None
    return ReadOptions(
        delimiter=delimiter and (DELIMITERS | {"space": " ", "\\t": "\t"}).get(delimiter.lower(), delimiter),
        decimal=None if decimal is None else _choice("decimal", decimal, DECIMALS),
        header_row=NO_HEADER if has_no_header else _line("header-row", options.header_row),
        last_row=_line("last-row", options.last_row),
        encoding=options.encoding,
        sheet=options.sheet,
        date_order=None if order is None else _choice("date-order", order, DATE_ORDERS),
        missing=tuple(code.strip() for codes in options.missing or () for code in codes.split(",")),
        kinds=tuple(map(_kind, options.kind or ())),
        keep_codes=bool(options.keep_codes),
    )


def given_to_read(options: ReadOptions) -> dict[str, object]:
    """The inverse of `read_options`."""
    names = {mark: name for name, mark in DELIMITERS.items()}
    given = {
        "delimiter": names.get(options.delimiter or "", options.delimiter),
        "decimal": options.decimal and ("point" if options.decimal == "." else "comma"),
        "header-row": "none" if options.header_row == NO_HEADER else options.header_row,
        "last-row": options.last_row and str(options.last_row),
        "encoding": options.encoding,
        "sheet": options.sheet,
        "date-order": options.date_order,
        "missing": list(options.missing),
        "kind": [f"{name}={kind}" for name, kind in options.kinds],
        "keep-codes": options.keep_codes,
    }
    return {name: value for name, value in given.items() if value}


def options_to_predict(options: Options) -> ReadOptions:
    """A file of rows to predict shares the options for cells, but not those for layout."""
    return replace(read_options(options), header_row=None, last_row=None, sheet=None, delimiter=None)


def _choice(name: str, text: str, choices: Mapping[str, Choice]) -> Choice:
    if text.lower() not in choices:
        raise Refusal(option(name) + f" takes {' or '.join(word for word in choices if len(word) > 1)}, not “{text}”.")
    return choices[text.lower()]


def _line(name: str, text: str | None) -> int | None:
    if text is not None and not (text.isdecimal() and len(text) < 12 and int(text) > 0):
        raise Refusal(option(name) + f" takes a line number, counted from 1, not “{text}”.")
    return None if text is None else int(text)


def _kind(text: str) -> tuple[str, ColumnKind]:
    name, _, kind = text.rpartition("=")
    if not name:
        raise Refusal(option("kind") + f" takes COLUMN=KIND, such as zip=text, not “{text}”.")
    return name, _choice("kind", kind, KINDS)

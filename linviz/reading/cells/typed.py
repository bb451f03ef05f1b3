"""Read a value that the user types."""

import math
import re

import numpy as np

from linviz.base.notices import Refusal
from linviz.reading.cells.dates import Dates
from linviz.reading.cells.labels import clean_label
from linviz.reading.cells.numbers import is_missing, parse_number
from linviz.reading.findings import quoted
from linviz.scene.tables.table import Column

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
"""One cell has no others to settle the order of its day and month."""


def parse_cell(column: Column, text: str) -> float:
    """The value that `column` would hold for this text; NaN for a missing one. A label must be one of its levels."""
    text = clean_label(text)
    if column.kind == "text":
        if text and text not in column.levels:
            raise Refusal(f"{quoted(text)} is not one of the labels of {quoted(column.name)}.")
        return float(column.levels.index(text)) if text else math.nan
    if is_missing(text):
        return math.nan
    if column.kind == "date":
        days = float(Dates([text]).days("day-first")[0])
        if math.isnan(days) or not ISO_DATE.match(text):
            raise Refusal(f"{quoted(text)} is not a date. Write it as 2024-01-31 or 2024-01-31 14:30.")
        return days
    number = parse_number(text)
    if number is None or not math.isfinite(number.value):
        raise Refusal(f"{quoted(text)} is not a finite number.")
    if number.unit and column.spelling and number.unit != column.spelling.unit:
        own = f"is in {column.spelling.unit}" if column.spelling.unit else "has no unit"
        raise Refusal(f"{quoted(text)} is in {number.unit}, but {quoted(column.name)} {own}.")
    if number.other_value is not None and "," in text:
        raise Refusal(f"{quoted(text)} is ambiguous. Write it as {number.value:g} or {number.other_value:g}.")
    return number.value


def parse_typed_number(text: str) -> float:
    value = parse_cell(Column("", np.empty(0)), text)
    if math.isnan(value):
        raise Refusal(f"{quoted(text)} is not a number." if text else "Type a number.")
    return value

"""Read tables as people save them. Any bytes give a `Reading` or a `Refusal`."""

from linviz.reading.cells.typed import parse_cell, parse_typed_number
from linviz.reading.options import DELIMITERS, NO_HEADER, Reading, ReadOptions
from linviz.reading.reader import preview_table, read_table, read_text

__all__ = [
    "DELIMITERS",
    "NO_HEADER",
    "ReadOptions",
    "Reading",
    "parse_cell",
    "parse_typed_number",
    "preview_table",
    "read_table",
    "read_text",
]

"""Read tables as people save them. Any bytes give a `Reading` or a `Refusal`."""

from linviz.files.reading.options import DELIMITERS, NO_HEADER, Reading, ReadOptions
from linviz.files.reading.reader import preview_table, read_table, read_text
from linviz.files.reading.typed import parse_cell, parse_typed_number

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

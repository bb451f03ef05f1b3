"""Read tables as people save them."""

import csv
from pathlib import Path

import numpy as np

from linviz.files.reading.options import DETECT, Reading, ReadOptions
from linviz.scene.table import Column, Table

__all__ = ["ReadOptions", "Reading", "read_table", "read_text"]


def read_table(path: Path, options: ReadOptions = DETECT) -> Reading:
    return read_text(path.read_text(encoding="utf-8"), options)


def read_text(text: str, options: ReadOptions = DETECT) -> Reading:
    names, *rows = csv.reader(text.splitlines())
    columns = []
    for name, cells in zip(names, zip(*rows, strict=True), strict=True):
        try:
            columns.append(Column(name, np.array(["nan" if cell in ("", "NA") else cell for cell in cells], float)))
        except ValueError:
            columns.append(Column.of_text(name, cells))
    return Reading(Table.of(columns), (), options, (), (), False)

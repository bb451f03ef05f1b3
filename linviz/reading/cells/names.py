"""Make the column names unique."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from linviz.base.numbers import count_of
from linviz.reading.cells.labels import clean_label
from linviz.reading.findings import Findings, quoted
from linviz.scene.tables.table import Column

UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?")


def is_unnamed(written: str) -> bool:
    return UNNAMED.fullmatch(written) is not None


def unique_names(written: list[str], findings: Findings) -> list[str]:
    """A column without a name is called by its place, and a repeated name is numbered."""
    wanted = [clean_label(name.replace("\n", " ")) or f"column {place}" for place, name in enumerate(written, 1)]
    taken, uses = set(wanted), Counter[str]()
    names, renamed = [], []
    for name in wanted:
        uses[name] += 1
        unique = name
        if uses[name] > 1:
            while (unique := f"{name} ({uses[name]})") in taken:
                uses[name] += 1
            renamed.append(unique)
        names.append(unique)
    if renamed:
        findings.add(
            "duplicate-names",
            f"Numbered {count_of(len(renamed), 'column')} whose name was taken; the first is now {quoted(renamed[0])}.",
        )
    return names


def as_index(column: Column) -> Column:
    """A first column without a name holds row names, unless it holds dates or measurements."""
    is_data = column.kind == "date" or (column.kind == "number" and bool(np.any(column.values % 1 > 0)))
    return column if is_data else replace(column, is_index=True)

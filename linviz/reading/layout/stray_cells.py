"""Set aside what was typed beside a table: a remark, or a cell hit by accident."""

import numpy as np

from linviz.base.numbers import count_of
from linviz.core.arrays import Mask
from linviz.reading.cells.names import is_unnamed
from linviz.reading.cells.spellings import Cells
from linviz.reading.findings import Findings, first_of

ROWS_PER_STRAY = 10
"""A column without a name that fills more rows than one in this many is data."""


def without_strays(names: list[str], all_cells: list[Cells], findings: Findings) -> tuple[list[int], Mask]:
    """The columns and the rows of the table itself. Strays lie right of the last name, in nearly empty columns."""
    named = max((place + 1 for place, name in enumerate(names) if not is_unnamed(name)), default=len(names))
    lines = all_cells[0].lines
    beside = {place: _filled(all_cells[place]) for place in range(named, len(names))}
    most = max(len(lines) // ROWS_PER_STRAY, 1)
    strays = {place: filled for place, filled in beside.items() if 0 < filled.sum() <= most < len(lines)}
    kept = [place for place in range(len(names)) if place not in strays]
    if not strays:
        return kept, np.ones(len(lines), bool)
    place, filled = next(iter(strays.items()))
    cells, row, count = all_cells[place], int(filled.argmax()), sum(int(filled.sum()) for filled in strays.values())
    text = cells.spelling_at(row) if cells.plain is None or row in cells.rows else f"{cells.plain[row]:g}"
    findings.add(
        "stray-cells",
        f"Set aside {count_of(count, 'cell')} beside the table, under no name {first_of(count, lines[row], text)}.",
    )
    return kept, np.any([_filled(all_cells[place]) for place in kept], axis=0)


def _filled(cells: Cells) -> Mask:
    filled = np.zeros(len(cells.lines), bool) if cells.plain is None else ~np.isnan(cells.plain)
    filled[cells.rows_with([bool(spelling) for spelling in cells.spellings])] = True
    return filled

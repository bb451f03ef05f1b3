"""A few named values as labelled bars, in panels that stand side by side or one above the other as room allows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from linviz.core.arrays import Indices, Vector
from linviz.views.marks import Color, Mark, Points
from linviz.views.parts.page import CHARACTER, Box, Page, fitting
from linviz.views.parts.rows import class_symbol

HEADING = 20.0
ROW = 30.0
SMALLEST, LARGEST = 0.85, 1.7


class Entry(NamedTuple):
    name: str
    color: Color
    """A class slot also gives it its symbol."""
    is_chosen: bool = False


class Panel(NamedTuple):
    titles: tuple[str, ...]
    """Alternative titles, from the longest to the shortest."""
    values: Vector
    texts: Sequence[str]
    low: float
    high: float


def bar_marks(page: Page, box: Box, entries: Sequence[Entry], panels: Sequence[Panel], rank: Vector) -> Iterator[Mark]:
    """If not all the entries fit, those of highest `rank` are kept."""
    is_stacked = len(panels) == 1 or box.width < max(box.height, 250)
    # Comparing a few entries matters more than the steps that lead to the last panel.
    while (
        is_stacked and len(panels) > 1 and box.height / len(panels) < SMALLEST * (HEADING + ROW * min(len(entries), 3))
    ):
        panels = [*panels[:-2], panels[-1]]
    height = box.height / (len(panels) if is_stacked else 1)
    room = (height / SMALLEST - HEADING) / ROW
    count = len(entries) if len(entries) <= room else max(int(room - 0.5), 1)
    kept = np.sort(np.argsort(-rank, kind="stable")[:count])
    if count < len(entries):
        yield page.text(box.right, box.bottom - 6, f"and {len(entries) - count:,} more", 1, SMALLEST, "muted")
        box = box.inset(bottom=14)
        height = box.height / (len(panels) if is_stacked else 1)
    across = box.width / (190 if is_stacked else 120 * len(panels))
    size = float(np.clip(min(height / (HEADING + ROW * count + 6), across), SMALLEST, LARGEST))
    if is_stacked:
        for part, panel in zip(box.rows(len(panels), 4), panels, strict=True):
            longest = max(len(panel.texts[index]) for index in kept)
            names = part.inset(right=(longest + 1.5) * CHARACTER * size)
            yield from _names(page, names, entries, kept, size, 0.0)
            yield from _panel(page, part, entries, panel, kept, size)
        return
    width = min((max(len(entries[index].name) for index in kept) + 4) * CHARACTER * size, 0.28 * box.width)
    yield from _names(page, box._replace(width=width), entries, kept, size, 8 * size)
    for part, panel in zip(box.inset(left=width).columns(len(panels), 12 * size), panels, strict=True):
        yield from _panel(page, part, entries, panel, kept, size)


def _lines(box: Box, count: int, size: float) -> Vector:
    """The middle of each entry's line of text."""
    pitch = min((box.height - HEADING * size) / count, 1.6 * ROW * size)
    return box.top + (HEADING + 9) * size + pitch * np.arange(count)


def _names(page: Page, box: Box, entries: Sequence[Entry], kept: Indices, size: float, drop: float) -> Iterator[Mark]:
    for index, y in zip(kept, _lines(box, len(kept), size) + drop, strict=True):
        entry, indent = entries[index], 0.0
        if isinstance(entry.color, int):
            yield Points(*page.at([box.left + 6 * size], [y]), class_symbol(entry.color), 10 * size, color=entry.color)
            indent = 16 * size
        name = fitting(box.width - indent, size, entry.name)
        yield page.text(box.left + indent, y, name, 0, size, bold=entry.is_chosen)


def _panel(page: Page, box: Box, entries: Sequence[Entry], panel: Panel, kept: Indices, size: float) -> Iterator[Mark]:
    yield page.text(box.left, box.top + 9 * size, fitting(box.width, size, *panel.titles), 0, size, "muted")
    unit = box.width / (panel.high - panel.low)
    zero = box.left - panel.low * unit
    for index, y in zip(kept, _lines(box, len(kept), size), strict=True):
        entry, length = entries[index], panel.values[index] * unit
        track = Box(box.left, y + 8.5 * size, box.width, 9 * size)
        yield page.fill(track, "faint", 0.25)
        yield page.fill(track._replace(left=zero + min(length, 0), width=abs(length)), entry.color)
        if panel.low < 0:
            yield page.fill(Box(zero - 0.5, track.top - 1.5, 1, track.height + 3), "muted")
        yield page.text(box.right, y, panel.texts[index], 1, size, bold=entry.is_chosen)

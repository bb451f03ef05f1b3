"""The legend: beside the title, and on further lines under it if need be."""

from collections.abc import Iterable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from linviz.gui.plots.easel import Easel, elided
from linviz.gui.plots.layout import LEGEND_LINE, LINE, MARGIN, Layout, text_width
from linviz.views.marks import Arrow, Handle, Line, Mark, Points, Rule

LONGEST_ENTRY = 300
GAP = 12


def legend_lines(marks: Iterable[Mark], width: float, height: float, title_end: float) -> list[list[Mark]]:
    """It may take a fifth of the card. A legend that cannot stand beside the title whole starts under it."""
    entries = list({mark.label: mark for mark in marks if mark.label}.values())
    whole, beside = width - 2 * MARGIN + GAP, width - MARGIN - title_end
    lines, room = [list[Mark]()], beside
    if beside < sum(_width(entry, width) for entry in entries) <= whole:
        room = 0
    for entry in entries:
        if _width(entry, width) > room:
            lines.append([])
            room = whole
        lines[-1].append(entry)
        room -= _width(entry, width)
    return lines[: 1 + max(1, int(height / LEGEND_LINE / 5))]


def paint_legend(easel: Easel, layout: Layout, lines: Sequence[Sequence[Mark]]) -> list[QRectF]:
    """Returns the places where it covers the plot, as a passing entry may."""
    covered = []
    for index, line in enumerate(lines):
        width = sum(_width(entry, layout.width) for entry in line) - GAP
        at = QPointF(layout.width - MARGIN - 2 - width, 8 + index * LEGEND_LINE)
        if at.y() + LINE > layout.top:
            covered.append(QRectF(at.x() - 4, at.y() - 1, width + 8, LEGEND_LINE))
            easel.plate(covered[-1], easel.theme.color("paper", 0.85), radius=2)
        for entry in line:
            _swatch(easel, entry, at + QPointF(0, LINE / 2))
            easel.write(at + QPointF(_swatch_width(entry) + 5, 0), _text(entry, layout.width), "ink")
            at += QPointF(_width(entry, layout.width), 0)
    return covered


def _text(mark: Mark, card_width: float) -> str:
    return elided(mark.label, min(LONGEST_ENTRY, card_width - 2 * MARGIN - 27))


def _width(mark: Mark, card_width: float) -> float:
    return _swatch_width(mark) + 5 + text_width(_text(mark, card_width)) + GAP


def _swatch_width(mark: Mark) -> float:
    return 20 if isinstance(mark, Line | Rule | Arrow) else 12


def _swatch(easel: Easel, mark: Mark, at: QPointF) -> None:
    alpha = max(mark.alpha, 0.25)
    if isinstance(mark, Line | Rule | Arrow):
        dashed = not isinstance(mark, Arrow) and mark.dashed
        easel.line(at, at + QPointF(20, 0), easel.theme.color(mark.color, alpha), mark.width, dashed)
    elif isinstance(mark, Points | Handle):
        size = 9 if isinstance(mark.size, np.ndarray) else round(min(max(mark.size, 8), 12))
        easel.symbols([(at.x() + 6, at.y())], mark.symbol, size, mark.fill, mark.color, alpha)
    else:
        easel.plate(QRectF(at.x(), at.y() - 6, 12, 12), easel.theme.color(mark.color, mark.alpha**0.8), radius=2)

"""The legend: beside the title, and on further lines under it if need be."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from linviz.core.text import displayed
from linviz.gui.fonts import elided, plot_font, text_width
from linviz.gui.plots.style import LINE, Style
from linviz.views.marks import Arrow, Handle, Line, Mark, Points, Rule

LEGEND_LINE = 19.0
LONGEST_ENTRY = 300
GAP = 12


class Sample(pg.ItemSample):
    """Of a mark rather than of an item, since an entry may have nothing in sight."""

    def __init__(self, mark: Mark, style: Style) -> None:
        super().__init__(mark)  # type: ignore[no-untyped-call]
        self._style = style
        self.setFixedWidth(_sample_width(mark) * style.zoom)
        self.setFixedHeight(LINE * style.zoom)

    def boundingRect(self) -> QRectF:
        return QRectF(self.rect())

    def paint(self, painter: QPainter, *_: Any) -> None:
        mark, style, zoom, alpha = self.item, self._style, self._style.zoom, max(self.item.alpha, 0.45)
        end = QPointF(self.width() - 5 * zoom, self.height() / 2)
        if isinstance(mark, Line | Rule | Arrow):
            painter.setPen(style.pen(mark.color, alpha, mark.width, not isinstance(mark, Arrow) and mark.dashed))
            painter.drawLine(end - QPointF(20 * zoom, 0), end)
        elif isinstance(mark, Points | Handle):
            size = 9 if isinstance(mark.size, np.ndarray) else round(min(max(mark.size, 8), 12))
            style.marker(mark.symbol, size, mark.fill, mark.color, alpha).paint(painter, end - QPointF(6 * zoom, 0))
        else:
            box = QRectF(end - QPointF(12, 6) * zoom, end + QPointF(0, 6) * zoom)
            painter.fillRect(box, style.theme.color(mark.color, mark.alpha**0.8))


class LegendLine(pg.LegendItem):
    layout: Any

    def __init__(self, plot: pg.PlotItem) -> None:
        super().__init__(horSpacing=0)  # type: ignore[no-untyped-call]
        self.setParentItem(plot)
        self.setZValue(2)
        self.layout.setContentsMargins(0, 0, 0, 0)
        self._looks: object = None

    def show_entries(self, entries: Sequence[Mark], style: Style, width: float, top_right: QPointF) -> None:
        looks = (
            style,
            [[vars(one).get(name) for name in ("color", "alpha", "symbol", "fill", "width")] for one in entries],
        )
        if looks != self._looks:
            self._looks, self.columnCount = looks, max(len(entries), 1)
            self.clear()
            self.setBrush(style.theme.color("paper", 0.85))
            self.opts |= {"labelTextColor": style.theme.color("ink"), "labelTextSize": "medium"}
            for entry in entries:
                self.addItem(Sample(entry, style), "")
                self.items[-1][1].item.setFont(plot_font(style.zoom))
                self.items[-1][1].item.document().setDocumentMargin(0)
        for entry, (_, label) in zip(entries, self.items, strict=True):
            if label.text != (text := html.escape(_text(entry, width, style.zoom))):  # pyqtgraph's labels are HTML
                label.setText(text)
        self.layout.activate()
        self.resize(self.layout.preferredSize())
        self.setPos((top_right - QPointF(self.width(), 0)).toPoint())


def legend_lines(marks: Iterable[Mark], width: float, beside: float, zoom: float) -> list[list[Mark]]:
    """The first line has the room `beside` the title. A legend that fits whole only under the title starts there."""
    entries = list({mark.label: mark for mark in marks if mark.label}.values())
    widths = [zoom * _sample_width(one) + text_width(_text(one, width, zoom), zoom) for one in entries]
    lines, room = [list[Mark]()], 0 if beside < sum(widths) <= width else beside
    for entry, needed in zip(entries, widths, strict=True):
        if needed > room:
            lines.append([])
            room = width
        lines[-1].append(entry)
        room -= needed
    return lines


def _text(mark: Mark, width: float, zoom: float) -> str:
    return elided(displayed(mark.label), min(LONGEST_ENTRY * zoom, width - 40 * zoom), zoom)


def _sample_width(mark: Mark) -> float:
    return GAP + (25 if isinstance(mark, Line | Rule | Arrow) else 17)

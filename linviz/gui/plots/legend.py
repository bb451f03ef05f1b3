"""pyqtgraph's legend, beside the title or under it."""

import html
import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QGraphicsGridLayout

from linviz.base.text import displayed
from linviz.gui.fonts import elided, plot_font, text_width
from linviz.gui.plots.style import Style
from linviz.views.marks import Arrow, Handle, Line, Mark, Points, Readout, Rule

LEGEND_LINE = 20
LONGEST_ENTRY = 300
SAMPLE = 34
"""The width of a sample, with the gaps on both sides."""


class Legend(pg.LegendItem):
    """It is laid out at normal scale, and scaled as a whole."""

    layout: Any
    _looks: object = None

    def show_marks(
        self,
        marks: Iterable[Mark],
        style: Style,
        right: float,
        title_end: float,
        most: int,
        reserved: float = 0,
        top: int = 0,
        transient: Iterable[Mark] = (),
        most_for_classes: int = 0,
    ) -> int:
        """Returns how many lines it takes under the title's, which is at most `most`.

        The end of the title's line may be `reserved`. A title that wraps ends on line `top`. Entries that are
        `transient`, such as a hover's, take the place of the last ones rather than a line that would cover the plot.
        Classes are the last to go, and may take `most_for_classes` lines instead.
        """
        own, brief = (
            {elided(displayed(one.label), min(LONGEST_ENTRY, right - 50)): one for one in some if one.label}
            for some in (marks, transient)
        )
        kept = list(own.items())[: int(right / SAMPLE) * (max(most, most_for_classes) + 1)]
        while True:
            entries = dict(kept) | brief
            first, columns = _arranged(tuple(entries), right - reserved - title_end, right, may_drop=most > 0)
            if (columns and first + math.ceil(len(entries) / columns) - 1 <= most) or not entries:
                break
            others = [one for one in kept if not isinstance(one[1].color, int)]
            if most < most_for_classes and len(others) < len(kept):
                most += 1
            elif kept:
                kept.remove((others or kept)[-1])
            else:
                brief.popitem()
        columns = columns or 1
        looks = [_look(mark) for mark in entries.values()]
        if (looks, columns, style) != self._looks:
            self._looks, self.columnCount = (looks, columns, style), columns
            self._rebuild(looks, style)
        for text, (_, label) in zip(entries, self.items, strict=True):
            if label.text != (text := html.escape(text)):  # pyqtgraph's labels are HTML
                label.setText(text, color=style.theme.color("ink"), size="medium")
        self.layout.activate()
        self.resize(self.layout.preferredSize())
        left = right - (0 if first else reserved) - 6 - self.width()
        self.setPos(round(left * style.zoom), round((3 + (top + first) * LEGEND_LINE) * style.zoom))
        return max(first + math.ceil(len(entries) / columns) - 1, 0)

    def _rebuild(self, looks: list[tuple[Any, ...]], style: Style) -> None:
        self.clear()
        self.setLayout(None)  # type: ignore[arg-type]  # a grid never forgets a column
        self.layout = QGraphicsGridLayout(self)
        self.layout.setContentsMargins(0, 0, 0, 0)
        self.layout.setVerticalSpacing(0)
        self.layout.setHorizontalSpacing(2)
        self.setScale(style.zoom)
        self.setBrush(style.theme.color("paper", 0.85))
        for look in looks:
            self.addItem(_sample(Style(style.theme), *look), "")
            self.items[-1][1].item.setFont(plot_font())
            self.items[-1][1].item.document().setDocumentMargin(2)
        for column in range(1, self.layout.columnCount(), 2):  # after each label
            self.layout.setColumnSpacing(column, 7)


@lru_cache(maxsize=256)
def _arranged(texts: tuple[str, ...], beside_room: float, under_room: float, *, may_drop: bool) -> tuple[int, int]:
    """The first line, 0 beside the title or 1 if it may drop under it; and the columns, or 0 if none fits."""
    widths = [SAMPLE + text_width(text) for text in texts]
    beside, under = _columns(widths, beside_room), _columns(widths, under_room) or 1
    is_no_longer = beside and math.ceil(len(widths) / beside) <= math.ceil(len(widths) / under)
    return (0, beside) if is_no_longer or not (may_drop and texts) else (1, under)


def _columns(widths: list[float], room: float) -> int:
    """The largest number of columns that fits, or 0."""
    counts = range(1, len(widths) + 1)
    return max((n for n in counts if sum(max(widths[at::n]) for at in range(n)) <= room), default=0)


def _look(mark: Mark) -> tuple[Any, ...]:
    if isinstance(mark, Line | Rule | Arrow):
        return "", mark.width, not isinstance(mark, Arrow) and mark.dashed, mark.color, max(mark.alpha, 0.3)
    if isinstance(mark, Readout):
        return "", 3.0, False, mark.color, 1.0
    if isinstance(mark, Points | Handle):
        size = np.median(mark.size) if isinstance(mark.size, np.ndarray) else mark.size
        return mark.symbol, min(max(float(size), 9), 12), mark.fill, mark.color, max(mark.alpha, 0.5)
    return "s", 14, "solid", mark.color, mark.alpha**0.8


def _sample(style: Style, symbol: str, size: float, fill: Any, color: str, alpha: float) -> pg.GraphicsObject:
    """An item for the legend to copy, since an entry may have nothing in sight."""
    marker = style.marker(symbol or "o", size, fill, color, alpha)
    pen = pg.mkPen(marker.pen if symbol else style.pen(color, alpha, size, dashed=fill))
    pen.setCosmetic(False)
    if not symbol:
        return pg.PlotCurveItem(pen=pen, antialias=True)
    return pg.ScatterPlotItem(symbol=marker.outline, size=1, pen=pen, brush=marker.brush, antialias=True)

"""Pens and markers at the size that a plot is shown."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QPainterPath, QPen, QTransform
from PySide6.QtWidgets import QGraphicsItem

from linviz.gui.theme import Theme
from linviz.views.marks import Color

LINE = 17.0
"""The room for a line of text, in pixels at normal scale."""
GROWTH = {"s": 0.9, "t": 1.1, "t1": 1.1, "t2": 1.1, "t3": 1.1, "d": 1.3, "p": 1.12, "h": 1.08, "star": 1.3, "+": 1.2}
"""Size factors that make all symbols look equally large."""


class Marker(NamedTuple):
    """The fields are named after a scatter item's arguments. The symbol is one unit wide."""

    symbol: QPainterPath
    size: float
    pen: QPen
    brush: QBrush

    @property
    def outline(self) -> QPainterPath:
        return QTransform.fromScale(self.size, self.size).map(self.symbol)


@dataclass(frozen=True)
class Style:
    """pyqtgraph knows a marker that it has drawn before by the identity of its parts, so these are cached."""

    theme: Theme
    zoom: float = 1.0
    """The scale factor for text, lines and markers."""
    is_figure: bool = False
    """A figure is drawn exactly, without the bitmaps that save time on screen."""

    def reset_bitmap_cache(self, item: QGraphicsItem) -> None:
        """Reset the item's bitmap cache. Qt would scroll the stale bitmap of an item that exceeds the window."""
        for part in () if self.is_figure else (item, *item.childItems()):
            part.setCacheMode(QGraphicsItem.CacheMode.NoCache)
            part.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    @lru_cache(maxsize=512)  # noqa: B019
    def pen(self, color: Color, alpha: float = 1.0, width: float = 1.0, dashed: bool = False) -> QPen:
        pen = QPen(self.theme.color(color, alpha), width * self.zoom, c=Qt.PenCapStyle.FlatCap)
        pen.setCosmetic(True)
        if dashed:
            pen.setDashPattern([6 / width, 4 / width])
        return pen

    @lru_cache(maxsize=512)  # noqa: B019
    def marker(self, symbol: str, size: float, fill: str, color: Color, alpha: float = 1.0) -> Marker:
        shape = QPainterPath(Symbols[symbol])
        if fill in ("solid", "grip"):  # a rim of paper keeps overlapping points apart
            size, pen, brush = size + 0.8, self.pen("paper", alpha**2, 0.8), self.theme.color(color, alpha)
        else:
            pen = self.pen(color, alpha, 1.3 if fill == "none" else max(1.6, size / 6.5))
            size, brush = max(size - 1.5, 1), self.theme.color("paper", 0 if fill == "none" else alpha)
        if fill == "grip":
            shape.addPath(QTransform.fromScale(0.55, 0.55).map(Symbols["+"]))
        if fill == "dotted":
            shape.addEllipse(QPointF(), 0.07, 0.07)
        return Marker(shape, size * self.zoom * GROWTH.get(symbol, 1.0), pen, QBrush(brush))

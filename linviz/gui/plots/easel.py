"""A painter with the few strokes that plots are made of, alike on screen and in a figure."""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from pyqtgraph.functions import arrayToQPath
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPen, QPixmap, QTransform

from linviz.core.arrays import Vector
from linviz.gui.plots.layout import LINE, text_width
from linviz.gui.theme import Theme, plot_font
from linviz.views.marks import Color

Place: TypeAlias = tuple[float, float]
MOST_STAMPS = 600
GROWTH = {"s": 0.9, "t": 1.1, "t1": 1.1, "t2": 1.1, "t3": 1.1, "d": 1.3, "p": 1.12, "h": 1.08, "star": 1.3, "+": 1.2}
"""So that all shapes look equally large."""
_stamps: dict[Hashable, QPixmap] = {}


def pen(color: QColor, width: float = 1.0, dashed: bool = False) -> QPen:
    made = QPen(color, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.BevelJoin)
    if dashed:
        made.setDashPattern([6 / width, 4 / width])
    return made


def path_through(x: Vector, y: Vector) -> QPainterPath:
    path: QPainterPath = arrayToQPath(x, y, connect="finite")  # type: ignore[no-untyped-call]
    return path


def elided(text: str, width: float, size: float = 1.0, bold: bool = False) -> str:
    if text_width(text, size, bold) <= width:
        return text
    return QFontMetricsF(plot_font(size, bold)).elidedText(text, Qt.TextElideMode.ElideRight, width)


def blank_pixmap(width: float, height: float, density: float) -> QPixmap:
    pixmap = QPixmap(max(math.ceil(width * density), 1), max(math.ceil(height * density), 1))
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap


@lru_cache(maxsize=256)
def _shape(symbol: str, size: float) -> QPainterPath:
    size *= GROWTH.get(symbol, 1.0)
    return QTransform.fromScale(size, size).map(QPainterPath(Symbols[symbol]))


@dataclass(frozen=True)
class Easel:
    painter: QPainter
    theme: Theme
    density: float | None = None
    """Device pixels per unit on screen, where bitmaps save time. None in a figure, which stays exact."""

    def __post_init__(self) -> None:
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def bitmap(self, box: QRectF, draw: Callable[["Easel"], None]) -> QPixmap:
        density = self.density or 1.0
        pixmap = blank_pixmap(box.width(), box.height(), density)
        with QPainter(pixmap) as painter:
            painter.scale(density, density)
            painter.translate(-box.topLeft())
            draw(Easel(painter, self.theme, density))
        return pixmap

    def paste(self, pixmap: QPixmap, corners: Iterable[Place]) -> None:
        """On whole device pixels, where Qt copies rather than resamples."""
        painter, density = self.painter, self.density or 1.0
        transform, ratio = painter.worldTransform(), painter.device().devicePixelRatioF()
        painter.setWorldTransform(QTransform.fromScale(1 / ratio, 1 / ratio))
        for x, y in corners:
            painter.drawPixmap(round(x * density), round(y * density), pixmap)
        painter.setWorldTransform(transform)

    def stamp(self, key: Hashable, box: QRectF, draw: Callable[[QPainter], None], places: Iterable[Place]) -> None:
        """Repeat a small drawing, made around the origin within `box`, at each position."""
        if self.density is None:
            for across, down in places:
                self.painter.save()
                self.painter.translate(across, down)
                draw(self.painter)
                self.painter.restore()
            return
        key = (key, self.theme.name, self.density)
        if key not in _stamps:
            if len(_stamps) > MOST_STAMPS:
                _stamps.clear()
            _stamps[key] = self.bitmap(box, lambda easel: draw(easel.painter))
        left, top = box.left(), box.top()
        self.paste(_stamps[key], ((x + left, y + top) for x, y in places))

    def symbols(self, places: Iterable[Place], symbol: str, size: float, fill: str, color: Color, alpha: float) -> None:
        def draw(painter: QPainter) -> None:
            ink, paper = self.theme.color(color, alpha), self.theme.color("paper", alpha)
            if fill == "solid":
                painter.strokePath(_shape(symbol, size), pen(paper, 1.6))
                painter.fillPath(_shape(symbol, size), ink)
                return
            shape = _shape(symbol, max(size - 1.5, 1))
            if fill != "none":
                painter.fillPath(shape, paper)
            painter.strokePath(shape, pen(ink, 1.3 if fill == "none" else max(1.6, size / 6.5)))
            if fill == "dotted":
                painter.fillPath(_shape("o", size / 3), ink)

        reach = math.ceil(0.7 * size + 2)
        self.stamp((symbol, size, fill, color, alpha), QRectF(-reach, -reach, 2 * reach, 2 * reach), draw, places)

    def write(self, corner: QPointF, text: str, color: Color, size: float = 1.0, bold: bool = False) -> None:
        """One line, from its top left corner. Text is only ever drawn as plain text."""
        self.painter.setFont(plot_font(size, bold))
        self.painter.setPen(self.theme.text_color(color))
        self.painter.drawText(corner + QPointF(0, 13 * size), text)

    def write_with_halo(self, corner: QPointF, text: str, color: Color, size: float, bold: bool) -> None:
        def draw(painter: QPainter) -> None:
            outline, halo = QPainterPath(), pen(self.theme.color("paper", 0.85), 3.5)
            outline.addText(0, 13 * size, plot_font(size, bold), text)
            halo.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.strokePath(outline, halo)
            Easel(painter, self.theme).write(QPointF(), text, color, size, bold)

        box = QRectF(-3, -2, text_width(text, size, bold) + 6, LINE * size + 4)
        self.stamp((text, color, size, bold), box, draw, [(corner.x(), corner.y())])

    def plate(self, box: QRectF, fill: QColor, border: QColor | None = None, radius: float = 4) -> None:
        self.painter.setPen(pen(border) if border else QPen(Qt.PenStyle.NoPen))
        self.painter.setBrush(fill)
        self.painter.drawRoundedRect(box, radius, radius)
        self.painter.setBrush(Qt.BrushStyle.NoBrush)

    def line(self, start: QPointF, end: QPointF, color: QColor, width: float = 1.0, dashed: bool = False) -> None:
        self.painter.setPen(pen(color, width, dashed))
        self.painter.drawLine(start, end)

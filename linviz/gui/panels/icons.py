"""The plots' markers as icons, for the classes and sets that panels list."""

from functools import lru_cache

from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap

from linviz.gui.plots.style import Style
from linviz.gui.theme import Theme
from linviz.views.marks import Color

SIDE, DENSITY = 16, 3


@lru_cache(maxsize=128)
def marker_icon(theme: Theme, symbol: str, fill: str, color: Color) -> QIcon:
    pixmap = QPixmap(SIDE * DENSITY, SIDE * DENSITY)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(QRectF(pixmap.rect()).center())
        drawSymbol(painter, *Style(theme, DENSITY).marker(symbol, 10.5, fill, color))
    return QIcon(pixmap)

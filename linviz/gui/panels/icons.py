"""The plots' markers as icons, so that a panel names a class or a set by its look."""

from functools import lru_cache

from PySide6.QtGui import QIcon, QPainter

from linviz.gui.plots.easel import Easel, blank_pixmap
from linviz.gui.theme import Theme
from linviz.views.marks import Color

SIDE, DENSITY = 16, 3


@lru_cache(maxsize=128)
def marker_icon(theme: Theme, symbol: str, fill: str, color: Color) -> QIcon:
    pixmap = blank_pixmap(SIDE, SIDE, DENSITY)
    with QPainter(pixmap) as painter:
        painter.scale(DENSITY, DENSITY)
        Easel(painter, theme).symbols([(SIDE / 2, SIDE / 2)], symbol, 10.5, fill, color, 1.0)
    return QIcon(pixmap)

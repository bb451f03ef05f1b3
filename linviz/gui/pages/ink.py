"""The pen's strokes."""

from collections.abc import Iterable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from linviz.gui.theme import Theme
from linviz.scene.scene import Stroke

PEN_SHARE = 0.0055
"""The pen's width, as a fraction of the height of the slide's body."""


def paint_ink(painter: QPainter, strokes: Iterable[Stroke], body: QRectF, theme: Theme) -> None:
    left, top, width, height = body.x(), body.y(), body.width(), body.height()
    cap, join = Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
    painter.setPen(QPen(theme.color("accent"), PEN_SHARE * height, c=cap, j=join))
    for stroke in strokes:
        painter.drawPolyline([QPointF(left + x * width, top + y * height) for x, y in stroke])

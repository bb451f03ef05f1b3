"""An overlay on the whole window for the pen's ink, the spotlight and the blank screen."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QCursor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from linviz.gui.session import Session

SPOT_SHARE = 0.11
PEN_SHARE = 0.005
"""The spotlight's radius and the pen's width, as fractions of the window's height."""


class ScreenOverlay(QWidget):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self.is_blank = self.has_spot = self.has_pen = False
        self._window, self._session, self._spot = window, session, QPoint()
        self._strokes: list[list[QPointF]] = []
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.hide()
        session.navigated.connect(self.wipe)

    def toggle_blank(self) -> None:
        self.is_blank = not self.is_blank
        self._show()

    def toggle_spot(self) -> None:
        self.is_blank, self.has_spot = False, not self.has_spot
        self._show()

    def toggle_pen(self) -> None:
        """Turning the pen off keeps the ink, and returns the mouse to the plots."""
        self.is_blank, self.has_pen = False, not self.has_pen
        self._show()
        if self.has_pen and not self._session.focus.is_presenting:  # it takes every click, even one on a menu
            self._session.said.emit("The pen is on. Esc puts it away.")

    def wipe(self) -> None:
        self._strokes.clear()
        self._show()

    def lift(self) -> None:
        self.is_blank = self.has_spot = self.has_pen = False
        self.wipe()

    def follow(self, at: QPoint) -> None:
        if self.has_spot:
            reach = round(SPOT_SHARE * self.height()) + 2
            for center in (self._spot, at):
                self.update(center.x() - reach, center.y() - reach, 2 * reach, 2 * reach)
            self._spot = at

    def _show(self) -> None:
        self._spot = self._window.mapFromGlobal(QCursor.pos())
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not (self.is_blank or self.has_pen))
        self.setGeometry(self._window.rect())
        self.setVisible(self.is_blank or self.has_spot or self.has_pen or bool(self._strokes))
        self.raise_()
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self.wipe()
        elif not self.is_blank:
            self._strokes.append([event.position() + QPointF(0.1, 0)])  # so that a click leaves a dot
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._strokes and not self.is_blank and event.buttons() & Qt.MouseButton.LeftButton:
            self._strokes[-1].append(event.position())
            reach, newest = PEN_SHARE * self.height() + 2, QPolygonF(self._strokes[-1][-2:]).boundingRect()
            self.update(newest.adjusted(-reach, -reach, reach, reach).toAlignedRect())

    def paintEvent(self, event: QPaintEvent) -> None:
        shade, height = QPainterPath(), self.height()
        shade.addRect(self.rect())
        if not self.is_blank:
            shade.addEllipse(QPointF(self._spot), SPOT_SHARE * height, SPOT_SHARE * height)
        ink = self._session.theme.color("accent")
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(ink, PEN_SHARE * height, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
            for stroke in self._strokes:
                painter.drawPolyline(stroke)
            if self.is_blank or self.has_spot:
                painter.fillPath(shade, QColor(0, 0, 0, 255 if self.is_blank else 120))

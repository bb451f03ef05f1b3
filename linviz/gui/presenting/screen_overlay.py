"""An overlay on the whole window for the pen's ink, the spotlight and the blank screen."""

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QCursor, QMouseEvent, QPainter, QPainterPath, QPaintEvent, QRegion
from PySide6.QtWidgets import QWidget

from linviz.gui.pages.ink import PEN_SHARE, paint_ink
from linviz.gui.session import Session
from linviz.scene.lessons import edit_step
from linviz.scene.scene import Place, Stroke

SPOT_SHARE = 0.11
"""The spotlight's radius, as a fraction of the window's height."""


class ScreenOverlay(QWidget):
    """Ink is loose until it is kept with its step. On a board the pen is always at hand, and all ink is kept."""

    def __init__(self, window: QWidget, body: QWidget, session: Session) -> None:
        super().__init__(window)
        self.is_blank = self.has_spot = self.has_pen = self._is_board = False
        self._window, self._body, self._session, self._spot = window, body, session, QPoint()
        self._loose: list[Stroke] = []
        self._kept: tuple[Stroke, ...] = ()
        self._last = QPointF()
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.hide()
        body.installEventFilter(self)
        session.navigated.connect(self.wipe)

    @property
    def is_in_use(self) -> bool:
        return self.is_blank or self.has_spot or self.has_pen or bool(self._loose)

    def refresh(self) -> None:
        step = self._session.work.step
        if (step.ink, step.is_board) != (self._kept, self._is_board):
            self._kept, self._is_board = step.ink, step.is_board
            self._show()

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
            self._session.said.emit("The pen is on. K keeps its ink with a lesson's step, and Esc puts it away.")

    def keep_ink(self) -> None:
        if self._loose and self._session.work.lesson:
            self._store(*self._kept, *self._loose)
            self._session.said.emit("The ink is kept with this step.")
        else:
            self._session.said.emit("To keep ink, first draw on a lesson's step with the pen. Key: I")

    def wipe(self) -> None:
        self._loose.clear()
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

    def _store(self, *ink: Stroke) -> None:
        self._session.revise(edit_step(self._session.work, ink=ink))
        self.refresh()
        self.wipe()

    @property
    def _box(self) -> QRect:
        return QRect(self._body.mapTo(self._window, QPoint()), self._body.size())

    def _show(self) -> None:
        self._spot = self._window.mapFromGlobal(QCursor.pos())
        takes_mouse = self.is_blank or self.has_pen or self._is_board
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not takes_mouse)
        self.setGeometry(self._window.rect())
        # A board leaves the buttons and menus around it in reach.
        self.setMask(QRegion(self._box) if self._is_board and not (self.is_blank or self.has_spot) else QRegion())
        self.setVisible(self.is_in_use or self._is_board or bool(self._kept))
        self.raise_()
        self.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Move) and not self.isHidden():
            self._show()
        return False

    def _place(self, at: QPointF) -> Place:
        box = self._box
        return round((at.x() - box.x()) / max(box.width(), 1), 4), round((at.y() - box.y()) / max(box.height(), 1), 4)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.is_blank:
            return
        if event.button() == Qt.MouseButton.RightButton:
            self.wipe() if self._loose else self._store()
        elif event.button() == Qt.MouseButton.LeftButton:
            self._last = event.position()
            self._loose.append((self._place(self._last + QPointF(0.4, 0)),))  # so that a click leaves a dot
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._loose and not self.is_blank and event.buttons() & Qt.MouseButton.LeftButton:
            self._loose[-1] += (self._place(event.position()),)
            reach, newest = PEN_SHARE * self.height() + 2, QRectF(self._last, event.position()).normalized()
            self._last = event.position()
            self.update(newest.adjusted(-reach, -reach, reach, reach).toAlignedRect())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_board and self._loose:
            self._store(*self._kept, *self._loose)

    def paintEvent(self, event: QPaintEvent) -> None:
        shade, height = QPainterPath(), self.height()
        shade.addRect(self.rect())
        if not self.is_blank:
            shade.addEllipse(QPointF(self._spot), SPOT_SHARE * height, SPOT_SHARE * height)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_ink(painter, (*self._kept, *self._loose), QRectF(self._box), self._session.theme)
            if self.is_blank or self.has_spot:
                painter.fillPath(shade, QColor(0, 0, 0, 255 if self.is_blank else 120))

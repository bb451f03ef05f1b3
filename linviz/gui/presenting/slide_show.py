"""Full screen, large type, a spotlight and a blank screen."""

from collections.abc import Callable

from PySide6.QtCore import QByteArray, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QCursor, QPainter, QPainterPath, QPaintEvent, QScreen
from PySide6.QtWidgets import QMainWindow, QWidget

from linviz.gui.session import Session

SMALLEST_ZOOM = 1.42
"""Makes the plots' text 18 pixels high on a screen of 1024 by 768."""
SIZE_STEP = 1.1
SIZES = (-3, 5)
SPOT_SHARE = 0.11


class Veil(QWidget):
    """Darkens the window, wholly or all but around the pointer."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.is_blank = self.has_spot = False
        self._window, self._spot = window, QPoint()
        self.hide()

    def set(self, *, blank: bool, spot: bool) -> None:
        self.is_blank, self.has_spot = blank, spot
        self._spot = self._window.mapFromGlobal(QCursor.pos())
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not blank)
        self.setGeometry(self._window.rect())
        self.setVisible(blank or spot)
        self.raise_()
        self.update()

    def follow(self, at: QPoint) -> None:
        if self.has_spot:
            reach = round(SPOT_SHARE * self.height()) + 2
            for center in (self._spot, at):
                self.update(center.x() - reach, center.y() - reach, 2 * reach, 2 * reach)
            self._spot = at

    def paintEvent(self, event: QPaintEvent) -> None:
        shade = QPainterPath()
        shade.addRect(self.rect())
        if not self.is_blank:
            shade.addEllipse(QPointF(self._spot), SPOT_SHARE * self.height(), SPOT_SHARE * self.height())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(shade, QColor(0, 0, 0, 255 if self.is_blank else 120))


class SlideShow:
    def __init__(self, window: QMainWindow, session: Session) -> None:
        self.veil = Veil(window)
        self.desk_geometry = QByteArray()
        """The window's place before presenting."""
        self._window, self._session, self._size = window, session, 0

    @property
    def zoom(self) -> float:
        if not self._session.focus.is_presenting:
            return 1.0
        growth = max(1.0, min(self._window.width() / 1024, self._window.height() / 768))
        return round(SMALLEST_ZOOM * growth * SIZE_STEP**self._size, 2)

    def start(self, screen: QScreen | None = None) -> None:
        window, screen = self._window, screen or self._window.screen()
        if not self._session.focus.is_presenting:
            self.desk_geometry = window.saveGeometry()
        self._session.set_focus(is_presenting=True)
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.setScreen(screen)
        window.setGeometry(screen.geometry())
        window.showFullScreen()

    def stop(self) -> None:
        self.veil.set(blank=False, spot=False)
        self._session.set_focus(is_presenting=False)
        self._window.showNormal()
        self._window.restoreGeometry(self.desk_geometry)

    def resize_text(self, by: int) -> None:
        self._size = min(max(self._size + by, SIZES[0]), SIZES[1])
        self._session.touch()

    def toggle_blank(self) -> None:
        if self._session.focus.is_presenting:
            self.veil.set(blank=not self.veil.is_blank, spot=self.veil.has_spot)

    def turn_page(self, turn: Callable[[], None]) -> None:
        """Behind a blank screen nobody would see it, so the first press only brings the slide back."""
        self.toggle_blank() if self.veil.is_blank else turn()

    def toggle_spot(self) -> None:
        self.veil.set(blank=False, spot=not self.veil.has_spot)

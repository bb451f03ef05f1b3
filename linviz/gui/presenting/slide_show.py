"""Full screen, large type, and the keys of a clicker."""

from collections.abc import Callable

from PySide6.QtCore import QByteArray, QEvent, QObject, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QScreen
from PySide6.QtWidgets import QApplication, QLineEdit, QMainWindow, QWidget

from linviz.gui.presenting.navigator import LessonNavigator
from linviz.gui.presenting.screen_overlay import ScreenOverlay
from linviz.gui.presenting.speaker_view import SpeakerView, other_screen
from linviz.gui.printing.slide_layout import SMALLEST_ZOOM, slide_zoom
from linviz.gui.session import Session
from linviz.scene.lessons import has_notes

SIZE_STEP = 1.1
SIZES = (-3, 5)
FORWARD_KEYS = (Qt.Key.Key_Right, Qt.Key.Key_Return, Qt.Key.Key_Enter)


def _may_place_windows() -> bool:
    """On Wayland the compositor does that, and it ends a program that resizes a maximized window."""
    return not QGuiApplication.platformName().startswith("wayland")


class SlideShow(QObject):
    def __init__(self, window: QMainWindow, body: QWidget, session: Session, navigator: LessonNavigator) -> None:
        super().__init__(window)
        self.overlay, self.speaker = ScreenOverlay(window, body, session), SpeakerView(window, session)
        self.normal_geometry = QByteArray()
        self._window, self._session, self._navigator, self._size = window, session, navigator, 0

    @property
    def zoom(self) -> float:
        if not self._session.focus.is_presenting:
            return 1.0
        fitting = max(SMALLEST_ZOOM, slide_zoom(self._window.width(), self._window.height()))
        return round(fitting * self.text_scale, 2)

    @property
    def text_scale(self) -> float:
        return SIZE_STEP**self._size if self._session.focus.is_presenting else 1.0

    def start(self, screen: QScreen | None = None) -> None:
        window, screen = self._window, screen or self._usual_screen()
        if not self._navigator.may_leave():
            return
        if not self._session.focus.is_presenting:
            self.normal_geometry = window.saveGeometry()
        self._session.set_focus(is_presenting=True)
        window.setScreen(screen)
        if _may_place_windows():
            window.setWindowState(Qt.WindowState.WindowNoState)
            window.setGeometry(screen.geometry())
        window.setWindowState(window.windowState() | Qt.WindowState.WindowFullScreen)
        window.show()
        window.windowHandle().installEventFilter(self)

    def stop(self) -> None:
        self.overlay.lift()
        self.speaker.hide()
        self._session.set_focus(is_presenting=False)
        if _may_place_windows():
            self._window.showNormal()
            self._window.restoreGeometry(self.normal_geometry)
        else:
            self._window.setWindowState(self._window.windowState() & ~Qt.WindowState.WindowFullScreen)

    def _usual_screen(self) -> QScreen:
        """With speaker notes the slides go to the second screen, since the notes need the primary one."""
        lesson, screen = self._session.work.lesson, self._window.screen()
        needs_room = lesson and has_notes(lesson) and screen == QGuiApplication.primaryScreen()
        return (other_screen(screen) if needs_room else None) or screen

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Right, Enter and Left turn the slides wherever the focus is, unless something is being typed."""
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress):
            return False
        focus, held = self._window.focusWidget(), event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        is_busy = held or QApplication.activePopupWidget() or (isinstance(focus, QLineEdit) and focus.isModified())
        is_busy = is_busy or self._session.focus.has_ended  # these keys then work the card's buttons
        if is_busy or not self._session.focus.is_presenting or event.key() not in (*FORWARD_KEYS, Qt.Key.Key_Left):
            return False
        self.turn_page(self._navigator.forward if event.key() in FORWARD_KEYS else self._navigator.back)
        return True

    def resize_text(self, by: int) -> None:
        self._size = min(max(self._size + by, SIZES[0]), SIZES[1])
        self._session.touch()

    def toggle_blank(self) -> None:
        if self._session.focus.is_presenting:
            self.overlay.toggle_blank()

    def turn_page(self, turn: Callable[[], None]) -> None:
        """While the screen is blanked, the first press only brings the slide back."""
        self.toggle_blank() if self.overlay.is_blank else turn()

"""The speaker's notes, on a screen that the audience does not see."""

from time import monotonic

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QScrollArea, QWidget

from linviz.controls.actions import ACTION_TITLES
from linviz.controls.slides import has_click
from linviz.gui.pages.page_view import PageView
from linviz.gui.presenting.caption import Caption
from linviz.gui.session import Session
from linviz.gui.widgets import Label, column, holder, row
from linviz.scene.lessons import has_notes

TEXT_ZOOM = 1.8


def other_screen(screen: QScreen) -> QScreen | None:
    """The primary one if possible. Screens that overlap are mirrors, which show the same."""
    screens = (QGuiApplication.primaryScreen(), *QGuiApplication.screens())
    return next((other for other in screens if not other.geometry().intersects(screen.geometry())), None)


class SpeakerView(QWidget):
    """A window that never takes the keyboard focus from the slides."""

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window, Qt.WindowType.Window | Qt.WindowType.WindowDoesNotAcceptFocus)
        self.setWindowTitle("Speaker notes")
        self.setObjectName("presenting")
        for attribute in (Qt.WidgetAttribute.WA_ShowWithoutActivating, Qt.WidgetAttribute.WA_StyledBackground):
            self.setAttribute(attribute)
        self._slides, self._session, self._start_time = window, session, 0.0
        self.title, self.notes, self.ahead = Caption("title"), Caption("caption"), Caption("muted")
        self.clock, self.page = Label(role="muted"), PageView(session, is_for_speaker=True)
        self._ticker = QTimer(self, interval=1000)
        self._ticker.timeout.connect(session.touch)
        page = holder(column(self.notes, None))
        page.setObjectName("scrolled")
        scroller = QScrollArea(widgetResizable=True)
        scroller.setWidget(page)
        top = row(self.title, self.clock)
        top.setStretch(0, 1)
        middle = row(self.page, scroller, spacing=20)
        middle.setStretch(0, 3)
        middle.setStretch(1, 2)
        self.setLayout(column(top, middle, self.ahead, spacing=20, margins=(32, 24, 32, 24)))
        # When a screen goes, the system moves its windows to another one, which may be the audience's.
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.screenRemoved.connect(self.hide)
        for changed in (application.screenAdded, application.screenRemoved):
            changed.connect(session.touch)

    def refresh(self) -> None:
        work, beside = self._session.work, other_screen(self._slides.screen())
        if not (self._session.focus.is_presenting and work.lesson and has_notes(work.lesson) and beside):
            self._ticker.stop()
            return self.hide()
        if not self._ticker.isActive():
            self._start_time = monotonic()
            self._ticker.start()
        if self.isHidden() or not beside.geometry().contains(self.geometry().center()):
            self.hide()
            self.setStyleSheet(self._session.theme.style_sheet(TEXT_ZOOM))
            self.setScreen(beside)
            self.setGeometry(beside.availableGeometry().adjusted(40, 60, -40, -40))
            self.show()
        minutes, seconds = divmod(int(monotonic() - self._start_time), 60)
        self.clock.setText(f"{work.index + 1} / {len(work.lesson.steps)}  ·  {minutes}:{seconds:02}")
        self.title.show_text(work.step.title)
        self.notes.show_text(work.step.notes)
        self.page.refresh()
        self.ahead.show_text(self._next_text())

    def _next_text(self) -> str:
        work = self._session.work
        if self._session.has_lines_ahead:
            return "Next click: the next line."
        if self._session.focus.clicked_on is None and has_click(step := work.step):
            does = ACTION_TITLES[step.action.kind] if step.action else "Show the answer"
            return f"Next click: {does}. {step.answer}"
        following = work.as_saved.steps[work.index + 1 :]
        return f"Next slide: {following[0].title}" if following else "This is the last slide."

"""The current step's page, as far as it has been clicked."""

from PySide6.QtCore import QPointF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from linviz.gui.pages.layout import PageLayout
from linviz.gui.pages.typeset_page import TypesetPage
from linviz.gui.session import Session
from linviz.gui.widgets import set_shown

FAINT = 0.4
LARGEST_IN_WINDOW = QSizeF(1200, 620)
"""In the window the title does not grow, and the text should not outgrow it."""


class PageView(QWidget):
    """The speaker and the author see what is still to come, faint."""

    def __init__(self, session: Session, *, is_for_speaker: bool = False) -> None:
        super().__init__(accessibleName="Page", focusPolicy=Qt.FocusPolicy.ClickFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._session, self._is_for_speaker = session, is_for_speaker
        self._page, self._ahead, self._picture = TypesetPage((), {}, (), True), 0.0, QPixmap()
        self._shown: object = None
        self._text_scale = 1.0
        self.hide()

    def refresh(self, text_scale: float = 1.0) -> None:
        work, focus = self._session.work, self._session.focus
        set_shown(self, work.step.page or not (work.step.plots or self._is_for_speaker))
        if self._session.is_in_gesture:
            return
        self._page, self._text_scale = TypesetPage.of(work.step, waits=False), text_scale
        self._ahead = FAINT if self._is_for_speaker or (focus.is_editing and not focus.is_presenting) else 0.0
        for following in work.lesson.steps[work.index + 1 : work.index + 2] if work.lesson else ():
            TypesetPage.of(following, waits=False)  # so that its formulas are ready
        if self._shown != (shown := (self._page, self._ahead, text_scale, focus.page_clicks, self._session.theme)):
            self._shown, self._picture = shown, QPixmap()
            self.setAccessibleDescription(work.step.page)
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._picture = QPixmap()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._picture.isNull():  # kept, since the pen and the spotlight repaint it as they move
            self._picture = QPixmap(self.size() * self.devicePixelRatioF())
            self._picture.setDevicePixelRatio(self.devicePixelRatioF())
            self._picture.fill(self._session.theme.color("paper"))
            focus, room = self._session.focus, QSizeF(self.size())
            room = room if focus.is_presenting else room.boundedTo(LARGEST_IN_WINDOW)
            layout = PageLayout(self._page, room, self._session.theme, self._text_scale)
            with QPainter(self._picture) as painter:
                layout.paint(painter, QPointF((self.width() - room.width()) / 2, 0), focus.page_clicks, self._ahead)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)

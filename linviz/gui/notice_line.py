"""Notices, folded into one line at the foot of the window. A click opens them all."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from linviz.gui.popup import Popup
from linviz.gui.session import Session
from linviz.gui.widgets import Label, button, column, icon_button, row, set_shown, tip

LIST_WIDTH = 520
Offer = tuple[str, Callable[[], object]]


class Message(NamedTuple):
    text: str
    offer: Offer | None = None
    """The title and callback of a button that resolves it."""


class NoticeList(Popup):
    def __init__(self, parent: QWidget, messages: Sequence[Message]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.texts = [Label(message.text, wraps=True) for message in messages]
        links = ([self.link(*message.offer)] if message.offer else [] for message in messages)
        lines = [row(text, None, *link, spacing=12) for text, link in zip(self.texts, links, strict=True)]
        self.fill(column(*lines, spacing=9))
        for text in self.texts:
            text.ensurePolished()
            text.setFixedSize(LIST_WIDTH, text.heightForWidth(LIST_WIDTH))


class NoticeLine(QFrame):
    """It replaces the hint line, which has the same height, so that the plots do not move."""

    def __init__(self, session: Session, hints: QWidget) -> None:
        super().__init__()
        self.setObjectName("notices")
        self._session, self._hints = session, hints
        self._by_topic: dict[str, Sequence[Message]] = {}
        self._data_title = session.scene.data.title
        session.changed.connect(self._follow_data)
        self.text = Label()
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.offer = button("", self._take_offer, role="link")
        self.more = button("", self._open, role="link", name="Show all notices")
        close = icon_button("✕", "Close the notices", self.clear, "Close", "link")
        box = row(self.text, self.more, self.offer, close, spacing=14, margins=(8, 0, 8, 0))
        box.setStretch(0, 1)
        self.setLayout(box)
        self.hide()

    @property
    def messages(self) -> list[Message]:
        return [message for messages in self._by_topic.values() for message in messages]

    def post(self, topic: str, messages: Sequence[Message]) -> None:
        """Show messages, replacing the earlier ones on the same topic."""
        self._follow_data()
        self._by_topic[topic] = messages
        self._show()

    def clear(self) -> None:
        self._by_topic.clear()
        self._show()

    def _follow_data(self) -> None:
        """Clear the notices when other data is opened."""
        if self._data_title != (title := self._session.scene.data.title):
            self._data_title = title
            self.clear()

    def _show(self) -> None:
        messages = self.messages
        set_shown(self._hints, not messages)
        set_shown(self, messages)
        if not messages:
            return
        first, *others = messages
        self.offer.setText(first.offer[0] if first.offer else "")
        self.more.setText(f"+{len(others)} more ▴" if others else "Read ▴")
        set_shown(self.offer, first.offer)
        if box := self.layout():
            box.activate()
        self.text.setText(
            self.text.fontMetrics().elidedText(first.text, Qt.TextElideMode.ElideRight, self.text.width())
        )
        self.text.setToolTip(tip(first.text))

    def _take_offer(self) -> None:
        if offer := self.messages[0].offer:
            offer[1]()

    def _open(self) -> None:
        opened = NoticeList(self.window(), self.messages)
        opened.adjustSize()
        opened.open_at(self.mapToGlobal(QPoint(self.width() - opened.width(), -opened.height())))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show()

"""Toasts, banners and question boxes."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QMessageBox, QWidget

from linviz.base.text import displayed
from linviz.gui.notice_line import Offer
from linviz.gui.widgets import Label, button, column, icon_button, row

MOST_BANNERS = 3
Answer = QMessageBox.StandardButton


@contextmanager
def question(window: QWidget, text: str, answers: Answer) -> Iterator[QMessageBox]:
    box = QMessageBox(QMessageBox.Icon.Question, "linviz", displayed(text), answers, window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    yield box
    box.deleteLater()


class Toast(Label):
    """A brief message at the bottom of the window. Longer text stays longer."""

    def __init__(self, over: QWidget) -> None:
        super().__init__(role="toast", wraps=True)
        self.setParent(over)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._clock = QTimer(self, singleShot=True)
        self._clock.timeout.connect(self.hide)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def say(self, text: str) -> None:
        self.setText(text)
        self.ensurePolished()
        room, metrics = (self.parentWidget() or self).size(), self.fontMetrics()
        width = min(metrics.horizontalAdvance(text) + 4 * metrics.height(), room.width() - 16)
        height = self.heightForWidth(width)
        self.setGeometry((room.width() - width) // 2, room.height() - height - 3, width, height)
        self.raise_()
        self.show()
        self._clock.start(2500 + 50 * len(text))


class Banner(QFrame):
    def __init__(self, topic: str, text: str, offers: Sequence[Offer], on_close: Callable[[], object] | None) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.topic, self.text = topic, Label(text, wraps=True)
        self.buttons = {name: button(name, run) for name, run in offers}
        close = icon_button("✕", "Close", on_close)
        for one in (*self.buttons.values(), close):
            one.clicked.connect(self.dismiss)
        box = row(self.text, *self.buttons.values(), close, margins=(12, 5, 6, 11))
        box.setStretch(0, 1)
        self.setLayout(box)

    def dismiss(self) -> None:
        self.hide()
        self.deleteLater()


class Banners(QWidget):
    posted = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._box = column(spacing=0)
        self.setLayout(self._box)

    @property
    def shown(self) -> list[Banner]:
        return [banner for banner in self.findChildren(Banner) if not banner.isHidden()]

    def post(
        self, topic: str, text: str, offers: Sequence[Offer] = (), on_close: Callable[[], object] | None = None
    ) -> Banner:
        """Show a banner, replacing any earlier one on the same topic."""
        self.withdraw(topic)
        for old in self.shown[: -MOST_BANNERS + 1]:
            old.dismiss()
        banner = Banner(topic, text, offers, on_close)
        self._box.addWidget(banner)
        banner.show()
        self.posted.emit(text)
        return banner

    def withdraw(self, topic: str) -> None:
        if banner := self.about(topic):
            banner.dismiss()

    def about(self, topic: str) -> Banner | None:
        return next((banner for banner in self.shown if banner.topic == topic), None)


class Faults(QObject):
    """Turns a logged error, from any thread, into a signal with one line and the details."""

    happened = Signal(str, str)

    def __init__(self) -> None:
        super().__init__()
        self._handler = logging.StreamHandler(self)
        self._handler.setLevel(logging.ERROR)
        logging.getLogger("linviz").addHandler(self._handler)

    def write(self, details: str) -> None:
        """The handler calls this once for each record."""
        self.happened.emit(details.strip().splitlines()[-1][:200], details.removesuffix("\n"))

    def stop(self) -> None:
        logging.getLogger("linviz").removeHandler(self._handler)

"""A side panel. In a short window it first hides its optional parts, and then scrolls."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QScrollArea, QSizePolicy, QWidget

from linviz.gui.session import Session
from linviz.gui.widgets import column, holder, set_shown

PADDING = 11


def _height_of(widget: QWidget, width: int) -> int:
    return widget.heightForWidth(width) if widget.hasHeightForWidth() else widget.sizeHint().height()


class Card(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("card")
        self._session = session
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._refit = QTimer(self, singleShot=True, interval=0)
        self._refit.timeout.connect(self._fit)

    def fill(
        self,
        scrolled: QBoxLayout,
        *,
        folded: QWidget,
        spare: Sequence[QWidget] = (),
        head: QWidget | None = None,
        foot: QWidget | None = None,
    ) -> None:
        """`spare` are parts of `scrolled` that are shown, in this order, as far as there is room.

        They keep their places when `folded` is opened, so that nothing moves from under the pointer.
        """
        self._folded = folded
        scrolled.setContentsMargins(PADDING, 4, PADDING, 6)
        scrolled.addStretch(1)
        self._inside, self.spare, self._spacing = holder(scrolled), spare, scrolled.spacing()
        self._fixed = [part for part in (head, foot) if part]
        self._inside.setObjectName("scrolled")
        self._inside.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.scroller.setWidget(self._inside)
        box = column(*filter(None, [head]), self.scroller, None, *filter(None, [foot]), spacing=0)
        box.setStretchFactor(self.scroller, 1000)  # the gap gets only what the scroller does not need
        self.setLayout(box)
        for part in (self._inside, *self._fixed):
            part.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._refit.start()
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._session.touch()  # the folded equation is as long as the width allows
        self._refit.start()

    def _fit(self) -> None:
        if self._session.is_in_gesture:  # a slider must not move from under the pointer
            # A new line, such as "Edited", takes free room at once, or a scroll bar would come and go.
            self.scroller.setMaximumHeight(max(self.scroller.maximumHeight(), self._height_beside_bar))
            return self._refit.start(200)
        self._refit.setInterval(0)
        room = self.contentsRect()
        heights = {part: _height_of(part, room.width() - 2 * PADDING) + self._spacing for part in self.spare}
        needed = _height_of(self._inside, room.width()) - sum(heights[one] for one in heights if not one.isHidden())
        free = room.height() - sum(_height_of(part, room.width()) for part in self._fixed)
        if not self._folded.isHidden():
            free += _height_of(self._folded, room.width() - 2 * PADDING)
        for part, height in heights.items():
            set_shown(part, fits := needed + height <= free)
            needed += height if fits else 0
        self.scroller.setMaximumHeight(max(needed, self._height_beside_bar))

    @property
    def _height_beside_bar(self) -> int:
        """Beside a scroll bar the text wraps onto more lines, which would keep a passing bar there for good."""
        bar = self.scroller.verticalScrollBar().sizeHint().width()
        return _height_of(self._inside, self.contentsRect().width() - bar)

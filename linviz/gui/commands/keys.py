"""Keys that work on any layout and wherever the focus is, a free-text field aside."""

import sys
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QTableView,
    QWidget,
)

from linviz.gui.plots.canvas import Canvas
from linviz.gui.presenting.screen_overlay import ScreenOverlay
from linviz.gui.widgets import NumberField

NUMBER_KEYS = "0123456789.,+-eE%"
NUMBER_STARTS = "0123456789.,-"
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
ARROWS = {Qt.Key.Key_Down: "[-", Qt.Key.Key_Up: "]+"}
"""The character that each arrow key stands for in a plot, without and with Shift."""
COMMAND_KEYS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
LAST_LATIN = 0x24F
US_ROWS = {16: "qwertyuiop[]", 30: "asdfghjkl", 44: "zxcvbnm,."}
US_KEYS = {first + at: sign for first, signs in US_ROWS.items() for at, sign in enumerate(signs)}
"""By scan code. On a layout with another alphabet, a key stands for the sign that a US keyboard has in its place."""
MAC_KEYS = dict(enumerate("asdfhgzxcv§bqweryt123465=97-80]ou[ip\rlj'k;\\,/nm."))
"""`US_KEYS` by virtual key code, since macOS gives no scan codes."""
FIRST_SCAN_CODE = 0 if sys.platform == "win32" else 8
ALT_GR = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class Keys(QObject):
    """Watches the native window, which sees every key first. A shortcut for `[` never fires on a German keyboard."""

    def __init__(
        self,
        window: QWidget,
        typed: dict[str, Callable[[], object]],
        overlay: ScreenOverlay,
        focus_plots: Callable[[], object],
        take_point_key: Callable[[QKeyEvent], bool],
        take_reply_key: Callable[[str], bool],
    ) -> None:
        super().__init__(window)
        self._window, self._typed, self._overlay, self._focus_plots = window, typed, overlay, focus_plots
        self._take_point_key, self._take_reply_key = take_point_key, take_reply_key

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            self._overlay.follow(event.position().toPoint())
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        text, focus = self._text_of(event), self._window.focusWidget()
        if event.type() == QEvent.Type.KeyPress and event.key() in ENTER_KEYS and focus and _is_text_box(focus):
            self._enter(focus, event)
            return True
        is_in_plot = isinstance(focus, Canvas) and not QApplication.activePopupWidget()
        if event.type() == QEvent.Type.KeyPress and is_in_plot and self._take_point_key(event):
            return True
        is_free = text and not (QApplication.activePopupWidget() or _takes(focus, text))
        if event.type() == QEvent.Type.KeyPress and is_free and self._take_reply_key(text):
            return True
        if not text or QApplication.activePopupWidget() or (text not in self._typed and not _takes(focus, text)):
            return False
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()  # it arrives again as a key press, rather than as a shortcut
            return True
        if _takes(focus, text):
            return False
        self._typed[text]()
        return True

    def _enter(self, box: QWidget, event: QKeyEvent) -> None:
        """Pass Enter to a text box, then return the focus to the plots, so that shortcuts work again."""
        QApplication.sendEvent(box, event)
        if self._window.focusWidget() is box:
            self._focus_plots()

    def _text_of(self, event: QKeyEvent) -> str:
        text, is_shifted = event.text(), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        held = event.modifiers() & COMMAND_KEYS
        if not held and event.key() in ARROWS and isinstance(self._window.focusWidget(), Canvas):
            return ARROWS[Qt.Key(event.key())][is_shifted]
        # AltGr and the Mac's Option key type brackets, and look like command keys.
        types_a_sign = held in (ALT_GR, Qt.KeyboardModifier.AltModifier) and not text.isalnum()
        if text.isalpha() and ord(text[0]) > LAST_LATIN and not _takes(self._window.focusWidget(), text):
            text = _us_sign(event) or text
        if len(text) != 1 or not text.isprintable() or (held and not types_a_sign):
            return ""
        return text.upper() if is_shifted and text.upper() in self._typed else text.lower()


def _us_sign(event: QKeyEvent) -> str | None:
    if sys.platform == "darwin":
        return MAC_KEYS.get(event.nativeVirtualKey())
    return US_KEYS.get(event.nativeScanCode() - FIRST_SCAN_CODE)


def _is_text_box(widget: QWidget) -> bool:
    """A table's cell editor does not count, since the focus should stay in the table after Enter."""
    holder = widget.parentWidget()
    return isinstance(widget, QLineEdit) and not isinstance(holder and holder.parentWidget(), QAbstractItemView)


def _takes(focus: QWidget | None, text: str) -> bool:
    if isinstance(focus, NumberField):
        return text in (NUMBER_KEYS if focus.isModified() or not focus.hasSelectedText() else NUMBER_STARTS)
    if isinstance(focus, QTableView):
        return text != " "  # typing begins to edit a cell
    if isinstance(focus, QAbstractButton | QComboBox | QAbstractItemView):
        return text == " "
    return isinstance(focus, QLineEdit | QPlainTextEdit)

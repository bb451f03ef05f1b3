"""Small widgets in the app's style. Any text given to them stays text."""

import html
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QStyle,
    QVBoxLayout,
    QWidget,
)

from linviz.base.text import displayed, without_control_characters

Box = TypeVar("Box", bound=QBoxLayout)
Index = QModelIndex | QPersistentModelIndex
Margins = tuple[int, int, int, int]
"""Left, top, right and bottom."""


def tip(text: str) -> str:
    """Escape text for a tooltip. Marking it as HTML also makes Qt wrap it."""
    return f"<p>{html.escape(displayed(text))}</p>" if text else ""


def caption(text: str) -> str:
    """Escape text for a button or a menu, where an ampersand would mark a shortcut."""
    return displayed(text).replace("&", "&&")


class Label(QLabel):
    """Plain text, whose look the style sheet gives by role. With `is_prose` it follows its own writing direction."""

    def __init__(self, text: str = "", role: str = "", *, wraps: bool = False, is_prose: bool = False) -> None:
        super().__init__(wordWrap=wraps, textFormat=Qt.TextFormat.PlainText)
        self._prepare = without_control_characters if is_prose else displayed
        self.setText(text)
        self.setProperty("role", role)
        if wraps:  # one long word must not widen the panel
            self.setMinimumWidth(1)

    def setText(self, text: str) -> None:
        super().setText(self._prepare(text))


class Remark(Label):
    """A wrapping label that takes no room while it is empty."""

    def __init__(self, role: str) -> None:
        super().__init__(role=role, wraps=True)
        self.hide()

    def setText(self, text: str) -> None:
        super().setText(text)
        set_shown(self, text)


def heading(text: str) -> QLabel:
    return Label(text.upper(), "heading")


def button(
    text: str, run: Callable[[], object] | None = None, help: str = "", role: str = "", *, name: str = ""
) -> QPushButton:
    """`name` is what screen readers say in place of the text."""
    made = QPushButton(caption(text), autoDefault=False)
    made.setAccessibleName(name)
    made.setToolTip(tip(help))
    made.setProperty("role", role)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so that after a click, Space still plays the solver
    if run:
        made.clicked.connect(lambda: run())
    return made


def icon_button(
    sign: str, name: str, run: Callable[[], object] | None, help: str = "", role: str = "flat"
) -> QPushButton:
    """A button that shows only a sign. Screen readers get its `name`, which is also the default tooltip."""
    return button(sign, run, help or name, role, name=name)


def check_box(text: str, run: Callable[[bool], object], help: str = "") -> QCheckBox:
    made = QCheckBox(caption(text))
    made.setToolTip(tip(help))
    made.clicked.connect(lambda: run(made.isChecked()))
    return made


def text_field(name: str, placeholder: str = "", text: str = "") -> QLineEdit:
    made = QLineEdit(text, placeholderText=placeholder)
    made.setAccessibleName(name)
    return made


def _filled(box: Box, items: Sequence[QWidget | QLayout | None], spacing: int, margins: Margins) -> Box:
    box.setContentsMargins(*margins)
    box.setSpacing(spacing)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QWidget):
            box.addWidget(item)
        else:
            box.addLayout(item)
    return box


def row(*items: QWidget | QLayout | None, spacing: int = 6, margins: Margins = (0, 0, 0, 0)) -> QHBoxLayout:
    """None stands for a gap that stretches."""
    return _filled(QHBoxLayout(), items, spacing, margins)


def column(*items: QWidget | QLayout | None, spacing: int = 6, margins: Margins = (0, 0, 0, 0)) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margins)


def holder(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def add_checkable(menu: QMenu, text: str, run: Callable[[], object], is_checked: bool) -> QAction:
    menu.addAction(caption(text), run)
    action = menu.actions()[-1]
    action.setCheckable(True)
    action.setChecked(is_checked)
    return action


def set_shown(widget: QWidget, shown: object) -> None:
    if widget.isHidden() == bool(shown):
        widget.setVisible(bool(shown))


class Choice(QComboBox):
    """A drop-down list that reports only what the user picks."""

    picked = Signal(object)

    def __init__(self, name: str, help: str = "") -> None:
        super().__init__(maxVisibleItems=24, minimumContentsLength=6)
        self.setToolTip(tip(help))
        self.setAccessibleName(name)
        self._choices: Sequence[tuple[Any, str]] = ()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.activated.connect(lambda index: self.picked.emit(self._choices[index][0]))

    def offer(self, choices: Sequence[tuple[Any, str]], current: object) -> None:
        """Set the choices, as pairs of value and title. An empty title makes a separator."""
        if choices != self._choices:
            self._choices = choices
            self.clear()
            self.addItems([displayed(title) for _, title in choices if title])
            for index in (index for index, (_, title) in enumerate(choices) if not title):
                self.insertSeparator(index)
            widest = max((title for _, title in choices), key=len, default="")
            self.view().setMinimumWidth(min(self.fontMetrics().horizontalAdvance(widest) + 40, 500))
        self.setCurrentIndex(next((at for at, (value, title) in enumerate(choices) if value == current and title), -1))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Polish and self.parentWidget():
            # On Linux and macOS a screen reader takes a combo box's name from its buddy, which must be a sibling.
            name = QLabel(self.accessibleName(), self.parentWidget(), textFormat=Qt.TextFormat.PlainText)
            name.hide()
            name.setBuddy(self)
            self.destroyed.connect(name.deleteLater)
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the panel


class Slider(QSlider):
    def __init__(self, name: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Jump to the clicked position."""
        self.setSliderDown(True)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            handle = self.height() - 2
            at = round(event.position().x() - handle / 2)
            self.setValue(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), at, self.width() - handle))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def show_position(self, low: int, high: int, position: int) -> None:
        """Set the range and position without emitting signals."""
        if not self.isSliderDown():
            self.blockSignals(True)
            self.setRange(low, high)
            self.setValue(position)
            self.blockSignals(False)


class NumberField(QLineEdit):
    """Keys that cannot be part of a number remain commands while it has the focus."""

    entered = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignRight)
        self.setAccessibleName(name)
        self.setProperty("role", "number")
        self.editingFinished.connect(self._finish)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.isModified() or self.hasSelectedText():
            super().mousePressEvent(event)
        else:
            self.selectAll()

    def event(self, event: QEvent) -> bool:
        """Pass Undo, Redo and Home to the window unless the text is being edited."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride and not self.isModified():
            keys = QKeySequence.StandardKey
            if event.matches(keys.Undo) or event.matches(keys.Redo) or event.key() == Qt.Key.Key_Home:
                return False
        return super().event(event)

    def show_text(self, text: str) -> None:
        if text != self.text() and not (self.hasFocus() and self.isModified()):
            self.setText(text)
            if self.hasFocus():
                self.selectAll()

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.entered.emit(self.text().strip())


def chain_tab_order(root: QWidget | None) -> None:
    """Set the tab order from the layouts. Qt's default, the order of creation, breaks as controls are added."""

    def walk(item: QWidget | QLayout | None) -> Iterator[QWidget]:
        if isinstance(item, QScrollArea):
            yield from walk(item.widget())
        elif isinstance(item, QWidget) and item.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield item
            yield from (one for one in item.findChildren(QPushButton) if one.window() is item.window())  # on a plot
        elif isinstance(item, QWidget):
            yield from walk(item.layout()) if item.layout() else item.findChildren(QPushButton)
        elif item is not None and (owner := item.parentWidget()):
            # Not itemAt: its wrappers outlive their items, and PySide returns them for whatever takes the address.
            children = (one for one in (*owner.children(), *item.children()) if isinstance(one, QWidget | QLayout))
            places = {item.indexOf(child): child for child in children}
            for place in sorted(places.keys() - {-1}):
                yield from walk(places[place])

    for first, second in pairwise(walk(root)):
        QWidget.setTabOrder(first, second)

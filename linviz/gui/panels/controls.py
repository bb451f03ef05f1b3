"""A widget for any setting, made from its declaration."""

import math
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QLineEdit, QWidget

from linviz.base.notices import Refusal
from linviz.base.numbers import full_number, number
from linviz.catalog.parameters import Kind, Parameter, Value
from linviz.controls.control import Control
from linviz.gui.session import Session
from linviz.gui.widgets import Choice, Label, NumberField, Slider, check_box, column, row, tip
from linviz.reading import parse_typed_number
from linviz.views.parts.knobs import reaches_zero, snapped
from linviz.views.view import Context
from linviz.worker.scheduler import Pending

LONGEST_TEXT = 2000
NOTCHES = 200
ZERO_NOTCHES = 6
"""On a log slider that includes 0, zero lies this many notches below the low end."""


class ControlWidget(QWidget):
    def __init__(self, session: Session, control: Control) -> None:
        super().__init__()
        self.setToolTip(tip(control.parameter.help))
        self.setObjectName(control.parameter.name)
        self.session, self.control = session, control

    def set(self, value: Value, topic: object = None) -> None:
        self.session.edit(lambda scene: self.control.apply(scene, value), topic)
        self.session.touch()  # a refused value must give way to the real one

    def refresh(self, context: Context) -> None:
        raise NotImplementedError


class Switch(ControlWidget):
    def __init__(self, session: Session, control: Control) -> None:
        super().__init__(session, control)
        self.box = check_box(control.parameter.label, self.set)
        self.box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(row(self.box))

    def refresh(self, context: Context) -> None:
        self.box.setChecked(bool(self.control.value))


def _is_long(parameter: Parameter[Value]) -> bool:
    """Whether the label and the choices need more than one line of a narrow list."""
    return len(parameter.label) + max((len(title) for _, title in parameter.choices[:30]), default=0) > 17


class Picker(ControlWidget):
    def __init__(self, session: Session, control: Control, is_narrow: bool, in_a_row: bool) -> None:
        super().__init__(session, control)
        self.choice, name = Choice(control.parameter.label), Label(control.parameter.label)
        self.choice.picked.connect(self.set)
        self.setLayout(
            column(name, self.choice, spacing=3)
            if in_a_row or (is_narrow and _is_long(control.parameter))
            else row(name, self.choice, spacing=10)
        )

    def refresh(self, context: Context) -> None:
        parameter = self.control.parameter
        choices = ((None, "Default"), *parameter.choices) if parameter.default is None else parameter.choices
        self.choice.offer(choices, self.control.value)


class Typed(ControlWidget):
    """Free text, which takes effect as it is typed."""

    def __init__(self, session: Session, control: Control) -> None:
        super().__init__(session, control)
        self.field = QLineEdit(maxLength=LONGEST_TEXT)
        self.field.setAccessibleName(control.parameter.label)
        self.field.textEdited.connect(lambda text: self.set(text, topic=self))
        self.setLayout(column(Label(control.parameter.label), self.field, spacing=3))

    def refresh(self, context: Context) -> None:
        text = str(self.control.value)
        if text != self.field.text():
            self.field.setText(text)
            self.field.setCursorPosition(0)


class Number(ControlWidget):
    """A slider over the range that suits the data, and a field that takes any legal value."""

    def __init__(self, session: Session, control: Control) -> None:
        super().__init__(session, control)
        name = control.parameter.label
        self.slider, self.field, self._span = Slider(name), NumberField(name), (0.0, 1.0)
        self.slider.sliderPressed.connect(session.begin_gesture)
        self.slider.sliderReleased.connect(session.end_gesture)
        self.slider.valueChanged.connect(self._slide)
        self.slider.setSingleStep(1 if control.parameter.kind == "integer" else 4)
        self.slider.setEnabled(False)
        self.field.entered.connect(self._type)
        self.field.setMinimumWidth(56)
        self.setLayout(column(row(Label(name), self.field), self.slider, spacing=0))

    def refresh(self, context: Context) -> None:
        control, is_automatic = self.control, self.control.value is None
        word = "auto" if is_automatic else control.parameter.zero if control.value == 0 else ""
        self.field.show_text(word or full_number(control.number(context)))
        if not self.slider.isSliderDown():
            self._span = control.span(context.scene)
        self.slider.setEnabled(True)
        try:
            value = control.number(context)
        except (Refusal, ValueError):  # there is no fit, or it does not work this setting out
            return
        if is_automatic:
            self.field.show_text(f"auto {number(value)}")
        self.slider.show_position(*self._notches(value))

    def _notches(self, value: float) -> tuple[int, int, int]:
        """The slider's minimum, its maximum, and the value's position."""
        (low, high), parameter = self._span, self.control.parameter
        if parameter.kind == "integer":
            return int(low), int(min(high, 1e9)), int(min(value, 1e9))
        first = -ZERO_NOTCHES * reaches_zero(parameter)
        if parameter.kind == "log":
            share = math.log(value / low) / (math.log(high / low) or 1) if value > 0 else -1
        else:
            share = (value - low) / (high - low or 1)
        return first, NOTCHES, round(NOTCHES * min(max(share, -1), 1))

    def _slide(self, notch: int) -> None:
        (low, high), parameter, share = self._span, self.control.parameter, notch / NOTCHES
        if parameter.kind == "integer":
            return self.set(notch)
        if notch < 0 and self.control.value == 0 and not self.slider.isSliderDown():
            share = 0  # an arrow key steps over the gap
        value = low * (high / low) ** share if parameter.kind == "log" else round(low + (high - low) * share, 6)
        self.set(snapped(parameter, value, low, high))

    def _type(self, text: str) -> None:
        try:
            is_automatic = self.control.parameter.default is None and (not text or text.lower().startswith("auto"))
            self.set(None if is_automatic else parse_typed_number(text))
        except Refusal as refusal:
            self.session.said.emit(str(refusal))
            self.session.touch()


class ControlList(QWidget):
    """Widgets are hidden and reused, never deleted: under a style sheet, Qt leaks 2 KB for each deleted combo box."""

    def __init__(self, session: Session, *, is_narrow: bool = False, in_a_row: bool = False) -> None:
        super().__init__()
        self.widgets: dict[tuple[str, Kind, str], ControlWidget] = {}
        self._made: dict[tuple[object, ...], ControlWidget] = {}
        self._session, self._is_narrow, self._in_a_row = session, is_narrow, in_a_row
        self._box: QBoxLayout = row(spacing=28) if in_a_row else column(spacing=7)
        self.setLayout(self._box)

    def show_controls(self, controls: Sequence[Control], context: Context) -> None:
        wanted = {(one.parameter.name, one.parameter.kind, one.parameter.label): one for one in controls}
        if list(wanted) != list(self.widgets):
            self._rebuild(wanted)
        for key, widget in self.widgets.items():
            widget.control = wanted[key]
            try:
                widget.refresh(context)
            except Pending:
                continue  # the others need not wait

    def _rebuild(self, wanted: dict[tuple[str, Kind, str], Control]) -> None:
        for key, widget in self.widgets.items():
            self._box.removeWidget(widget)
            if key not in wanted:
                widget.hide()
        self.widgets = {key: self.widgets.get(key) or self._reused(control) for key, control in wanted.items()}
        for widget in self.widgets.values():
            self._box.addWidget(widget, int(self._in_a_row))
            widget.show()
        self._session.rearranged.emit()

    def _reused(self, control: Control) -> ControlWidget:
        parameter = control.parameter
        key = parameter.name, parameter.kind, parameter.label, parameter.help, _is_long(parameter)
        if key not in self._made:
            self._made[key] = self._made_for(control)
        return self._made[key]

    def _made_for(self, control: Control) -> ControlWidget:
        if control.parameter.kind == "switch":
            return Switch(self._session, control)
        if control.parameter.kind in ("choice", "class"):
            return Picker(self._session, control, self._is_narrow, self._in_a_row)
        if control.parameter.kind == "text":
            return Typed(self._session, control)
        return Number(self._session, control)

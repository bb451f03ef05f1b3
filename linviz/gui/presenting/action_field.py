"""A form field for a lesson step's action and, for a sweep, its setting and end value."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from linviz.base.notices import Refusal
from linviz.base.numbers import full_number
from linviz.controls.actions import ACTION_TITLES, sweep_across, sweepable
from linviz.controls.control import control_named, main_knob
from linviz.gui.widgets import Choice, Label, Remark, column, holder, row, set_shown, text_field
from linviz.reading import parse_typed_number
from linviz.scene.scene import Action, Scene


class ActionField(QWidget):
    changed = Signal(object)
    _scene: Scene

    def __init__(self, kinds: Sequence[str | None]) -> None:
        super().__init__()
        self.chosen: Action | None = None
        self._kinds = [(kind, ACTION_TITLES[kind] if kind else "Nothing") for kind in kinds]
        self.kind, self.knob, self.to = Choice("Action"), Choice("Knob to sweep"), text_field("Sweep to")
        self.to.setMaximumWidth(76)
        self.kind.picked.connect(self._choose_kind)
        self.knob.picked.connect(lambda name: self._choose(sweep_across(self._scene, name)))
        self.to.editingFinished.connect(self._type_end)
        self._sweep, self.mistake = holder(row(self.knob, Label("to"), self.to)), Remark("mistake")
        self.setLayout(column(self.kind, self._sweep, self.mistake, spacing=4))

    def show_action(self, scene: Scene, action: Action | None) -> None:
        if action != self.chosen:
            self.mistake.setText("")
            self.to.setText(full_number(action.to) if action else "")
        self._scene, self.chosen = scene, action
        self.kind.offer(self._kinds, action and action.kind)
        self.knob.offer(sweepable(scene), action and action.knob)
        set_shown(self._sweep, action and action.kind == "sweep")

    def _choose(self, action: Action | None) -> None:
        self.show_action(self._scene, action)
        self.changed.emit(action)

    def _choose_kind(self, kind: Any) -> None:
        knobs, usual = dict(sweepable(self._scene)), main_knob(self._scene)
        if kind != "sweep":
            self._choose(Action(kind) if kind else None)
        elif knobs:
            self._choose(sweep_across(self._scene, usual if usual in knobs else next(iter(knobs))))
        else:
            self._choose(self.chosen)
            self.mistake.setText("This model has no knob to sweep.")

    def _type_end(self) -> None:
        if self.chosen and self.to.isModified():
            try:
                end = control_named(self._scene, self.chosen.knob).parameter.check(parse_typed_number(self.to.text()))
                self._choose(Action("sweep", self.chosen.knob, float(str(end))))
            except Refusal as refusal:
                self.mistake.setText(str(refusal))

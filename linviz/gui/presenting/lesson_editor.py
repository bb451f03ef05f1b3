"""Writes a lesson, beside the window that shows its current step."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from linviz.analysis.text.numbers import typed_number
from linviz.controls.actions import ACTION_TITLES
from linviz.controls.control import all_controls, main_knob
from linviz.core.notices import Refusal
from linviz.files.reading import parse_typed_number
from linviz.gui.presenting.navigator import LessonNavigator
from linviz.gui.session import Session
from linviz.gui.widgets import Choice, button, column, heading, holder, label, row, set_shown
from linviz.scene.history import Work
from linviz.scene.lessons import add_step, delete_step, edit_step, move_step, name_lesson
from linviz.scene.scene import Action, Scene
from linviz.views.view import Context

NUMBERS = ("integer", "linear", "log")
NAME = Qt.ItemDataRole.UserRole


class LessonEditor(QDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        navigator: LessonNavigator,
        as_shown: Callable[[], Scene],
        save: Callable[[], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Lesson")
        self._session, self._is_showing = session, False
        self.name = QLineEdit(placeholderText="The lesson's title")
        self.name.setAccessibleName("Lesson title")
        self.name.textEdited.connect(lambda text: self._revise(lambda work: name_lesson(work, text), "name"))
        self.steps = QListWidget()
        self.steps.setAccessibleName("Steps")
        self.steps.currentRowChanged.connect(lambda index: None if self._is_showing else navigator.go_to(index))
        self.add = button("Add this scene", lambda: self._revise(lambda work: add_step(work, as_shown())), role="main")
        self.update_step = button("Update the step", lambda: self._set(scene=as_shown()), "Store the scene on show.")
        self.up, self.down = (button(text, partial(self._move, by)) for text, by in (("Up", -1), ("Down", 1)))
        self.delete = button("Delete", lambda: self._revise(delete_step))
        self.title = QLineEdit(placeholderText="Title")
        self.title.setAccessibleName("Step title")
        self.title.textEdited.connect(lambda text: self._set(title=text))
        self.caption = QPlainTextEdit(tabChangesFocus=True)
        self.caption.setAccessibleName("Caption")
        self.caption.setMaximumHeight(76)
        self.caption.setPlaceholderText("A line or two, such as a question to try")
        self.caption.textChanged.connect(lambda: self._set(caption=self.caption.toPlainText()))
        self.knobs = QListWidget()
        self.knobs.setAccessibleName("Knobs on the slide")
        self.knobs.setMaximumHeight(120)
        self.knobs.itemChanged.connect(self._tick)
        self.action, self.swept, self.to = Choice("Action"), Choice("Knob to sweep"), QLineEdit()
        self.to.setAccessibleName("Sweep to")
        self.action.picked.connect(self._choose_action)
        self.swept.picked.connect(self._sweep_across)
        self.to.editingFinished.connect(self._type_end)
        self._sweep = holder(row(self.swept, label("to"), self.to))
        fields = (self.title, self.caption, heading("Knobs on the slide"), self.knobs, heading("Page Down first plays"))
        self._step = holder(column(heading("This step"), *fields, self.action, self._sweep))
        buttons = row(self.add, self.update_step), row(self.up, self.down, self.delete)
        box = column(
            self.name, self.steps, *buttons, self._step, row(None, button("Save…", save), button("Close", self.hide))
        )
        box.setContentsMargins(12, 12, 12, 12)
        self.setLayout(box)
        self.resize(340, 640)

    def refresh(self, context: Context) -> None:
        work, self._is_showing = self._session.work, True
        steps, step, controls = work.lesson.steps if work.lesson else (), work.step, all_controls(work.scene)
        titles = [f"{number}. {one.title}" for number, one in enumerate(steps, 1)]
        if titles != [self.steps.item(at).text() for at in range(self.steps.count())]:
            self.steps.clear()
            self.steps.addItems(titles)
        self.steps.setCurrentRow(work.index if steps else -1)
        for field, text in ((self.name, work.lesson.title if work.lesson else ""), (self.title, step.title)):
            if field.text() != text:
                field.setText(text)
        if self.caption.toPlainText() != step.caption:
            self.caption.setPlainText(step.caption)
        if list(controls) != [self.knobs.item(at).data(NAME) for at in range(self.knobs.count())]:
            self.knobs.clear()
            for name, control in controls.items():
                QListWidgetItem(control.parameter.label, self.knobs).setData(NAME, name)
        for at, name in enumerate(controls):
            is_on = name in ([main_knob(work.scene)] if step.knobs is None else step.knobs)
            self.knobs.item(at).setCheckState(Qt.CheckState.Checked if is_on else Qt.CheckState.Unchecked)
        self.action.offer([(None, "Nothing"), *ACTION_TITLES.items()], step.action and step.action.kind)
        numbers = [(name, one.parameter.label) for name, one in controls.items() if one.parameter.kind in NUMBERS]
        self.swept.offer(numbers, step.action and step.action.knob)
        if step.action and not self.to.hasFocus():
            self.to.setText(typed_number(step.action.to))
        set_shown(self._sweep, step.action and step.action.kind == "sweep")
        for widget in (self.name, self._step, self.up, self.down, self.delete, self.update_step):
            widget.setEnabled(bool(steps))
        self._is_showing = False

    def _revise(self, change: Callable[[Work], Work], topic: object = None) -> None:
        if not self._is_showing:
            self._session.revise(change(self._session.work), topic)

    def _set(self, **changes: object) -> None:
        typing = (self._session.work.index, *changes) if changes.keys() & {"title", "caption"} else None
        self._revise(lambda work: edit_step(work, **changes), typing)

    def _move(self, by: int) -> None:
        self._revise(lambda work: move_step(work, by))

    def _tick(self) -> None:
        items = (self.knobs.item(at) for at in range(self.knobs.count()))
        self._set(knobs=tuple(item.data(NAME) for item in items if item.checkState() == Qt.CheckState.Checked))

    def _choose_action(self, kind: Any) -> None:
        if kind == "sweep":
            self._sweep_across(main_knob(self._session.scene))
        else:
            self._set(action=Action(kind) if kind else None)

    def _sweep_across(self, name: str) -> None:
        """To the end of its slider that is farther away."""
        scene, end = self._session.scene, 1.0
        if control := all_controls(scene).get(name):
            low, high = control.span(scene)
            middle = (low * high) ** 0.5 if control.parameter.kind == "log" else (low + high) / 2
            end = high if float(control.value or 0) < middle else low
        self._set(action=Action("sweep", name, float(end)))

    def _type_end(self) -> None:
        action = self._session.work.step.action
        try:
            if action and (control := all_controls(self._session.scene).get(action.knob)):
                end = control.parameter.check(parse_typed_number(self.to.text()))
                self._set(action=Action("sweep", action.knob, float(str(end))))
        except Refusal as refusal:
            self._session.said.emit(str(refusal))

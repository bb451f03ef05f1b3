"""The fields of a step's exercise."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit, QScrollArea, QWidget

from linviz.base.notices import Refusal
from linviz.base.numbers import full_number
from linviz.controls.exercises import MEASURES, unit_of
from linviz.gui import widgets
from linviz.gui.session import Session
from linviz.gui.widgets import Label, Remark, check_box, column, holder, row, set_shown, text_field
from linviz.reading import parse_typed_number
from linviz.scene.exercises import MOST_CHOICES, MOST_GOALS
from linviz.scene.scene import Choice, Exercise, Goal

KINDS = ((None, "No exercise"), ("choice", "A choice"), ("number", "A number"), ("goal", "A goal in the scene"))


class ExerciseForm(QScrollArea):
    """It calls `change` with the exercise after each edit. There is always one empty row to add to."""

    def __init__(self, session: Session, change: Callable[..., None]) -> None:
        super().__init__(widgetResizable=True)
        self._session, self._change = session, change
        self._shown: object = None
        self._kind, self._hint = self._list("Kind of exercise"), self._field("Hint", "Hint after a wrong attempt")
        self._choices = [
            (
                check_box("Correct", self._store),
                self._field(f"Text of choice {at}", f"Choice {at}"),
                self._field(f"Hint of choice {at}", "Its own hint"),
            )
            for at in range(1, MOST_CHOICES + 1)
        ]
        self._goals = [
            (self._list(f"Measure {at}"), self._field(f"Least {at}", "At least"), self._field(f"Most {at}", "At most"))
            for at in range(1, MOST_GOALS + 1)
        ]
        self._value, self._tolerance = self._field("Correct number", "The number"), self._field("Tolerance", "0")
        self._locked = check_box("With the step's knobs alone", self._store, "Other settings and the terms must stay.")
        self._choice_rows = [holder(row(*one)) for one in self._choices]
        self._goal_rows = [holder(row(one, Label("≥"), least, Label("≤"), most)) for one, least, most in self._goals]
        for line in self._goal_rows:
            for field in line.findChildren(QLineEdit):
                field.setMaximumWidth(90)
        self._number, self._mistake = holder(row(self._value, Label("±"), self._tolerance)), Remark("mistake")
        top = row(self._kind, self._hint)
        top.setStretch(0, 1)
        top.setStretch(1, 2)
        note = Label("The caption asks, and the second caption explains.", "muted")
        rows = *self._choice_rows, self._number, *self._goal_rows, self._locked
        body = holder(column(top, self._mistake, *rows, note, None, spacing=4))
        body.setObjectName("scrolled")
        self.setWidget(body)

    def refresh(self) -> None:
        work = self._session.work
        exercise = work.step.exercise
        if self._shown != (work.index, exercise):  # otherwise it is what was typed, and stays as it was typed
            self._shown = work.index, exercise
            self._kind.offer(KINDS, exercise and exercise.kind)
            self._fill(exercise or Exercise("goal"))
        kind = exercise and exercise.kind
        _show_rows(self._choice_rows, [bool(text.text()) for _, text, _ in self._choices], kind == "choice")
        _show_rows(self._goal_rows, [one.currentIndex() > 0 for one, _, _ in self._goals], kind == "goal")
        set_shown(self._number, kind == "number")
        set_shown(self._locked, kind == "goal")
        self._hint.setEnabled(kind is not None)

    def _fill(self, exercise: Exercise) -> None:
        units = {name: unit_of(name, self._session.scene) for name in MEASURES}
        measures = [(name, f"{title}, in %" if units[name] else title) for name, (title, _) in MEASURES.items()]
        texts = {self._hint: exercise.hint, self._value: _text(exercise.value)}
        texts[self._tolerance] = _text(exercise.tolerance or None)
        for (tick, text, hint), choice in zip(
            self._choices, (*exercise.choices, *[Choice("")] * MOST_CHOICES), strict=False
        ):
            tick.setChecked(choice.correct)
            texts |= {text: choice.text, hint: choice.hint}
        for (measure, least, most), goal in zip_longest(self._goals, exercise.goals):
            measure.offer([(None, "Choose a measure…"), *measures], goal and goal.measure)
            texts |= {least: _text(goal.min), most: _text(goal.max)} if goal else {least: "", most: ""}
        for field, words in texts.items():
            field.setText(words)
            field.setCursorPosition(0)
        self._locked.setChecked(exercise.locked)
        self._mistake.setText("")

    def _store(self, _: object) -> None:
        try:
            exercise = self._typed()
        except Refusal as refusal:
            return self._mistake.setText(str(refusal))
        self._mistake.setText("")
        self._shown = self._session.work.index, exercise
        self._change(exercise=exercise)
        self._session.touch()

    def _typed(self) -> Exercise | None:
        match KINDS[self._kind.currentIndex()][0]:
            case "choice":
                choices = (Choice(text.text(), tick.isChecked(), hint.text()) for tick, text, hint in self._choices)
                exercise = Exercise("choice", choices=tuple(one for one in choices if one.text))
            case "number":
                exercise = Exercise("number", value=_number(self._value), tolerance=abs(_number(self._tolerance) or 0))
            case "goal":
                chosen = ((one.currentIndex() - 1, bounds) for one, *bounds in self._goals)
                goals = tuple(Goal(list(MEASURES)[at], *map(_number, bounds)) for at, bounds in chosen if at >= 0)
                exercise = Exercise("goal", goals=goals, locked=self._locked.isChecked())
            case _:
                return None
        return replace(exercise, hint=self._hint.text())

    def _field(self, name: str, placeholder: str) -> QLineEdit:
        field = text_field(name, placeholder)
        field.textEdited.connect(self._store)
        return field

    def _list(self, name: str) -> widgets.Choice:
        choice = widgets.Choice(name)
        choice.picked.connect(self._store)
        return choice


def _show_rows(rows: Sequence[QWidget], are_filled: Sequence[bool], is_wanted: bool) -> None:
    for at, line in enumerate(rows):
        set_shown(line, is_wanted and (at == 0 or any(are_filled[at - 1 :])))


def _number(field: QLineEdit) -> float | None:
    return parse_typed_number(field.text().removesuffix("%")) if field.text().strip() else None


def _text(value: float | None) -> str:
    return "" if value is None else full_number(value)

"""A step's exercise under its caption: the choices or a field for the number, *Check*, and the feedback."""

from functools import partial

from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from linviz.controls.exercises import Feedback, judged, longest_feedback, prompt, solution_text
from linviz.gui.engine import Engine
from linviz.gui.presenting.caption import Caption
from linviz.gui.session import Session
from linviz.gui.widgets import NumberField, button, column, row, set_shown
from linviz.scene.exercises import MOST_CHOICES
from linviz.scene.history import Work
from linviz.scene.scene import Exercise

FEEDBACK_COLORS = {True: "test", False: "fit", None: "ink"}


class ChoiceText(Caption):
    def __init__(self, number: QPushButton) -> None:
        super().__init__("caption", is_centered=True)
        self.number = number

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.number.click()


class ExerciseBar(QWidget):
    def __init__(self, session: Session, engine: Engine) -> None:
        super().__init__()
        self._session, self._engine, self._chosen = session, engine, ""
        self._checked: tuple[Work, str] | None = None
        self._step: object = None
        self.choices, grid = list[ChoiceText](), QGridLayout()
        for index in range(MOST_CHOICES):
            number = button(str(index + 1), partial(self._choose, index), name=f"Choice {index + 1}")
            number.setCheckable(True)
            self.choices.append(text := ChoiceText(number))
            grid.addWidget(number, index // 2, 2 * (index % 2))
            grid.addWidget(text, index // 2, 2 * (index % 2) + 1)
            grid.setColumnStretch(2 * (index % 2) + 1, 1)
        grid.setSpacing(6)
        self.field, self.feedback = NumberField("Your answer"), Caption("", is_centered=True)
        self.field.setProperty("role", "")
        self.field.setPlaceholderText("Number")
        self.field.textEdited.connect(lambda _: session.touch())
        self.field.returnPressed.connect(self.check)
        last = row(self.field, button("Check", self.check, "Key: C", "main"), self.feedback, spacing=10)
        last.setStretch(2, 1)
        self.setLayout(column(grid, last, margins=(0, 4, 0, 2)))
        session.navigated.connect(self._clear)

    @property
    def _reply(self) -> str:
        return self._chosen or self.field.text()

    def check(self) -> None:
        self._engine.when_ready(self._submit)  # after the edits of keys that are still waiting

    def _submit(self) -> None:
        """The feedback is computed as a part of each frame, so it waits for the fit and goes with the next change."""
        if self._session.work.step.exercise:
            self._checked = self._session.work, self._reply
            self._session.touch()
        else:
            self._session.said.emit("There is no exercise here.")

    def take_key(self, sign: str) -> bool:
        """A digit picks a choice, or begins the number. False if the key is not for the exercise."""
        exercise = self._session.work.step.exercise or Exercise("goal")
        if exercise.kind == "choice" and sign in "123456789"[: len(exercise.choices)]:
            self._choose(int(sign) - 1)
        elif exercise.kind == "number" and sign in "-0123456789":
            self.field.setFocus()
            self.field.clear()
            self.field.insert(sign)
        else:
            return False
        return True

    def refresh(self) -> None:
        session, work = self._session, self._session.work
        set_shown(self, exercise := work.step.exercise)
        if not (work.lesson and exercise):
            return
        if self._step != (work.index, exercise):
            self._step = work.index, exercise
            self._clear()
        choices = exercise.choices if exercise.kind == "choice" else ()
        for index, text in enumerate(self.choices):
            text.show_text(choices[index].text if index < len(choices) else "")
            text.number.setChecked(str(index) == self._chosen)
            for widget in (text, text.number):
                set_shown(widget, index < len(choices))
        set_shown(self.field, exercise.kind == "number")
        self.field.setFixedWidth(6 * self.field.fontMetrics().height())
        if self._checked != (work, self._reply):
            self._checked = None
            solution = solution_text(exercise) if session.focus.clicked_on else ""
            return self._say(Feedback(solution or prompt(exercise, work.scene)), exercise)
        self._say(Feedback("Checking…"), exercise)  # this stays while the worker is at it
        self._say(feedback := judged(work.lesson.steps[work.index], work.scene, self._reply), exercise)
        if feedback.is_correct and session.focus.clicked_on is None:  # show the explanation, but play no solution
            session.set_focus(clicked_on=work.scene)

    def _say(self, feedback: Feedback, exercise: Exercise) -> None:
        color = self._session.theme.colors[FEEDBACK_COLORS[feedback.is_correct]]
        if self.feedback.styleSheet() != (style := f"QLabel {{ color: {color} }}"):
            self.feedback.setStyleSheet(style)
        scene = self._session.scene
        self.feedback.show_text(feedback.text, prompt(exercise, scene), longest_feedback(exercise, scene))

    def _choose(self, index: int) -> None:
        self._chosen = str(index)
        self._session.touch()

    def _clear(self) -> None:
        self._chosen, self._checked = "", None
        self.field.clear()

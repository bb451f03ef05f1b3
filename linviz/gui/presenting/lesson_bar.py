"""A lesson step's title and caption, above the plots."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from linviz.controls.actions import ACTION_TITLES
from linviz.gui.engine import Engine
from linviz.gui.presenting.caption import Caption
from linviz.gui.presenting.exercise_bar import ExerciseBar
from linviz.gui.presenting.navigator import LessonNavigator
from linviz.gui.prose import pieces_of
from linviz.gui.session import Session
from linviz.gui.widgets import Label, button, column, holder, icon_button, row, set_shown
from linviz.views.view import Context


class LessonBar(QFrame):
    def __init__(
        self, session: Session, engine: Engine, navigator: LessonNavigator, edit: Callable[[], object]
    ) -> None:
        super().__init__()
        self._session, self._navigator = session, navigator
        self.title, self.caption, self.count = Caption("title"), Caption("caption"), Label()
        self.back = icon_button("‹", "Previous step", navigator.back, "The step before. Key: Page Up", role="")
        self.forward = button("", navigator.forward, "Key: Page Down", "main")
        self.restore = button("Restore", navigator.restore, "Undo all scribbling on this step. Key: Home", "link")
        self._edit = button("Edit", edit, "Edit the lesson.", "link")
        self._buttons = holder(row(self.restore, self._edit, self.back, self.forward))
        top = row(self.title, self.count, self._buttons, spacing=10)
        top.setStretch(0, 1)
        for widget in (self.count, self._buttons):
            top.setAlignment(widget, Qt.AlignmentFlag.AlignTop)
        self.exercise = ExerciseBar(session, engine)
        self._box = column(top, self.caption, self.exercise, spacing=2)
        self.setLayout(self._box)

    def set_zoom(self, zoom: float) -> None:
        self._box.setContentsMargins(*(round(margin * zoom) for margin in (12, 5, 12, 4)))

    def refresh(self, context: Context) -> None:
        work, has_click, is_slide = (
            self._session.work,
            self._navigator.has_click_ahead,
            self._session.focus.is_presenting,
        )
        set_shown(self, work.lesson)
        if work.lesson:
            step = work.step
            self.title.show_text(step.title)
            self.caption.show_text(self._session.slide.caption, step.caption, step.answer)
            for following in work.lesson.steps[work.index + 1 : work.index + 2]:  # so that its formulas are ready
                for text in (following.title, following.caption):
                    pieces_of(text, waits=False)
            click = ACTION_TITLES[step.action.kind] if step.action and not step.exercise else "Show the answer"
            click = "Next line" if self._session.has_lines_ahead else click
            self.count.setText(
                ("▶  " if has_click and is_slide else "") + f"{work.index + 1} / {len(work.lesson.steps)}"
            )
            self.count.setMinimumHeight(self.title.fontMetrics().height())
            onward = "Next ›" if work.index + 1 < len(work.lesson.steps) else "Finish"
            self.forward.setText(f"▶ {click}" if has_click else onward)
            self.forward.setEnabled(not self._session.focus.has_ended)
            self.back.setEnabled(work.index > 0 or self._session.focus.page_clicks > 0)
            set_shown(self.restore, context.is_played or work.scene != work.lesson.steps[work.index].scene)
            set_shown(self.caption, step.caption or step.answer)
            set_shown(self._edit, not self._session.focus.is_editing)
            set_shown(self._buttons, not is_slide)
            self.exercise.refresh()  # last, since it may wait for a fit

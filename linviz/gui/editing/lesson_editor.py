"""The lesson editor, docked under the panels and plots that show the current step."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QMimeData, Qt
from PySide6.QtWidgets import QDockWidget, QFrame, QListWidget, QMenu, QTabWidget, QWidget

from linviz.analysis.text.markdown import click_count
from linviz.base.text import displayed
from linviz.controls.slides import has_click
from linviz.gui.editing.exercise_form import ExerciseForm
from linviz.gui.editing.page_form import PageForm, image_in
from linviz.gui.editing.preview import Preview
from linviz.gui.editing.step_form import StepForm
from linviz.gui.preferences import Preferences
from linviz.gui.presenting.annotating import HELP, Annotator
from linviz.gui.presenting.navigator import LessonNavigator
from linviz.gui.session import Session
from linviz.gui.widgets import button, column, holder, icon_button, row, set_shown, text_field
from linviz.scene.lessons import delete_steps, edit_step, insert_steps, move_step, name_lesson
from linviz.scene.scene import LessonStep
from linviz.views.view import Context

HEIGHT = 236
TYPED = {"title", "caption", "answer", "notes", "exercise"}


class LessonEditor(QDockWidget):
    def __init__(
        self,
        session: Session,
        navigator: LessonNavigator,
        annotator: Annotator,
        preferences: Preferences,
        save: Callable[[], object],
        show_overview: Callable[[], object],
    ) -> None:
        super().__init__("Lesson", features=QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        self.setTitleBarWidget(QWidget())
        self._session, self._navigator, self._annotator = session, navigator, annotator
        self.form, self.preview = StepForm(session, self._set), Preview(session)
        self.page, self.tabs = PageForm(session, preferences), QTabWidget(documentMode=True)
        words = row(self.form.words, self.form.staging, spacing=12)
        words.setStretch(0, 1)
        self.tabs.addTab(holder(words), "Caption and click")
        self.tabs.addTab(self.page, "Page")
        self.exercise = ExerciseForm(session, self._set)
        self.tabs.addTab(self.exercise, "Exercise")
        box = row(self._step_list(show_overview), self.tabs, self._slide_column(save), spacing=12)
        for place, stretch in enumerate((2, 7, 3)):
            box.setStretch(place, stretch)
        box.setContentsMargins(10, 8, 10, 8)
        card = QFrame()
        card.setObjectName("card")
        card.setLayout(box)
        self.setWidget(card)

    def _step_list(self, show_overview: Callable[[], object]) -> QWidget:
        self.name = text_field("Lesson title", "The lesson's title")
        self.name.textEdited.connect(lambda text: self._session.revise(name_lesson(self._session.work, text), "name"))
        self.steps = QListWidget()
        self.steps.setAccessibleName("Steps")
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.steps.setMinimumHeight(50)
        # Queued, since a question must not open in the middle of the list's own handling of a click.
        self.steps.currentRowChanged.connect(self._choose, Qt.ConnectionType.QueuedConnection)
        self.add = button("Add this scene", self.add_step, "As a new step, after this one.", "main")
        self.update_step = button("Update the step", self._update, "The scene differs from the step. Store it.")
        self.up = icon_button("↑", "Up", partial(self._move, -1))
        self.down = icon_button("↓", "Down", partial(self._move, 1))
        self.delete = button("Delete", self._delete, "Delete this step. Undo brings it back.", "flat")
        overview = button(
            "Overview", show_overview, "Duplicate and reorder steps, or insert another lesson's. Key: O", "flat"
        )
        order = row(self.up, self.down, None, overview, self.delete, spacing=0)
        others, menu = icon_button("▾", "Add another kind of step", None, role=""), QMenu(self)
        menu.addAction("Add a page", self.add_page)
        menu.addAction("Add a blank board", partial(self.add_page, is_board=True))
        others.setMenu(menu)
        adding = row(self.add, others, spacing=2)
        adding.setStretch(0, 1)
        return holder(column(self.name, self.steps, order, self.update_step, adding, spacing=4))

    def _slide_column(self, save: Callable[[], object]) -> QWidget:
        self.played = button("▶ Click", self._toggle_click, "Show the slide after its click, or before it again.")
        self.arrows = button("↗ Arrow", self._annotator.toggle, f"Arrows and notes. {HELP}")
        for switch in (self.played, self.arrows):
            switch.setCheckable(True)
        buttons = row(self.played, self.arrows, None, button("Save…", save), button("Close", self.finish), spacing=4)
        return holder(column(self.preview, buttons, spacing=4))

    def finish(self) -> None:
        if self._navigator.may_leave():
            self._annotator.hide()
            self._session.set_focus(is_editing=False)

    def add_step(self) -> None:
        self._navigator.add_step()
        self._annotator.hide()

    def add_page(self, *, is_board: bool = False) -> None:
        if self._navigator.may_leave():
            work, (title, page) = self._session.work, ("Board", "") if is_board else ("Page", "- A first point")
            self._session.revise(
                insert_steps(work, [LessonStep(work.scene, title, page=page, plots=False)], work.index)
            )
            self._navigator.restore()
            if not is_board:
                self.tabs.setCurrentWidget(self.page)
                self.page.refresh()
                self.page.text.selectAll()
                self.page.text.setFocus()

    def take_image(self, content: QMimeData) -> bool:
        """Put a pasted or dropped image on the step's page. False if it is no image."""
        if (image := image_in(content)) is not None:
            if self._session.work.lesson is None:
                self.add_step()
            self.tabs.setCurrentWidget(self.page)
            self.page.refresh()
            self.page.add_image(image)
        return image is not None

    def refresh(self, context: Context) -> None:
        work, scene = self._session.work, self._navigator.scene_to_store()
        steps = work.lesson.steps if work.lesson else ()
        titles = [displayed(f"{number}. {one.title}") for number, one in enumerate(steps, 1)]
        self.steps.blockSignals(True)
        if titles != [self.steps.item(at).text() for at in range(self.steps.count())]:
            self.steps.clear()
            self.steps.addItems(titles)
        self.steps.setCurrentRow(work.index if steps else -1)
        self.steps.blockSignals(False)
        if self.name.text() != work.as_saved.title:
            self.name.setText(work.as_saved.title)
            self.name.setCursorPosition(0)
        self.form.refresh()
        self.exercise.refresh()
        self.page.refresh()
        for widget in (self.name, self.tabs, self.up, self.down, self.delete):
            widget.setEnabled(bool(steps))
        for part in (self.form.staging, self.arrows):
            part.setEnabled(work.step.plots)
        set_shown(self.update_step, steps and scene != steps[work.index].scene)
        self.played.setEnabled(has_click(work.step) or context.is_played or click_count(work.step.page) > 0)
        self.played.setChecked(context.is_played)
        self.arrows.setChecked(self._annotator.isVisible())
        step = replace(work.step, scene=scene, notes="")
        self.preview.show_step(step, context.is_played, must_wait=not self._navigator.is_drawn)

    def _set(self, **changes: object) -> None:
        if changes.keys() & {"action", "hide"}:
            self._navigator.rewind()
        typing = (self._session.work.index, *changes) if changes.keys() & TYPED else None
        self._session.revise(edit_step(self._session.work, **changes), typing)

    def _choose(self, index: int) -> None:
        if index not in (-1, self._session.work.index):
            self._navigator.turn_to(index)

    def _update(self) -> None:
        self._set(scene=self._navigator.scene_to_store())
        self._navigator.restore()

    def _move(self, by: int) -> None:
        self._navigator.rewind()
        self._session.revise(move_step(self._session.work, by))

    def _delete(self) -> None:
        self._session.revise(delete_steps(self._session.work, [self._session.work.index]))
        self._navigator.restore()

    def _toggle_click(self) -> None:
        self._navigator.forward() if self._navigator.has_click_ahead else self._navigator.rewind()
        self._session.touch()

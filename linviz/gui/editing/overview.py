"""All of a lesson's steps at a glance: to jump to one, to rearrange them, and to insert another lesson's."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QMenu, QPushButton, QWidget

from linviz.files.library import bundled_lesson, lesson_files, lesson_plan
from linviz.files.scenes import SUFFIX, load_lesson
from linviz.gui.documents.loading import Loader
from linviz.gui.editing.thumbnails import Thumbnails
from linviz.gui.preferences import Preferences
from linviz.gui.presenting.navigator import LessonNavigator
from linviz.gui.session import Session
from linviz.gui.widgets import Label, button, caption, column, holder, icon_button, row
from linviz.scene.history import Work
from linviz.scene.lessons import delete_steps, go_to, insert_steps, move_step
from linviz.scene.scene import Lesson
from linviz.views.registry import check_views
from linviz.views.view import Context

FIVE_COLUMNS = 1280
"""In a wider window the thumbnails grow."""
PRESENTING = "Arrows and Enter, or a click, go to a step. Esc goes back."
EDITING = "Enter or a double click goes to a step. Drag one to move it."


class Overview(QDialog):
    def __init__(
        self, window: QWidget, session: Session, navigator: LessonNavigator, loader: Loader, preferences: Preferences
    ) -> None:
        super().__init__(window)
        self.setWindowTitle("Overview")
        self._window, self._session, self._navigator = window, session, navigator
        self._loader, self._preferences = loader, preferences
        self._insert_after: int | None = None
        """While another lesson's steps are on show, the step that the chosen ones will follow."""
        self.grid, self.hint = Thumbnails(session), Label(role="muted", wraps=True)
        self.grid.itemActivated.connect(self._activate)
        self.grid.itemClicked.connect(lambda: self._activate() if session.focus.is_presenting else None)
        self.grid.dragged.connect(lambda row: self._move(row - self.grid.currentRow()))
        self.sources, menu = button("Insert from ▾", help="Steps of another lesson, after this one."), QMenu(self)
        self.sources.setMenu(menu)
        menu.aboutToShow.connect(partial(self._list_sources, menu))
        self._editing = holder(
            row(
                _keyed(icon_button("←", "Move earlier", partial(self._move, -1), role=""), "Ctrl+Left"),
                _keyed(icon_button("→", "Move later", partial(self._move, 1), role=""), "Ctrl+Right"),
                _keyed(button("Duplicate", self._duplicate), "Ctrl+D"),
                _keyed(button("Delete", self._delete), "Del"),
                _keyed(button("Undo", self._undo), "Ctrl+Z"),
                self.sources,
            )
        )
        self._insert = button("Insert the selected steps", self._activate, role="main")
        self._close = button("Close", self.reject)
        QShortcut(QKeySequence("O"), self, self.reject)
        foot = row(self.hint, self._editing, self._insert, self._close)
        foot.setStretch(0, 1)
        self.setLayout(column(self.grid, foot, margins=(10, 10, 10, 10)))

    def present(self) -> None:
        if not self._navigator.may_leave():
            return
        is_presenting, room = self._session.focus.is_presenting, self._window.geometry()
        self.setWindowFlag(Qt.WindowType.FramelessWindowHint, is_presenting)
        self.setGeometry(room if is_presenting else room.adjusted(8, 30, -8, -8))
        zoom = max(room.width() / FIVE_COLUMNS, 1.0)
        self.grid.set_zoom(zoom)
        self.setStyleSheet(self._session.theme.style_sheet(zoom) if is_presenting else "")
        self.open()
        self.activateWindow()
        self._show_own()

    def refresh(self, context: Context) -> None:
        self.grid.draw_one()

    def reject(self) -> None:
        super().reject() if self._insert_after is None else self._show_own()

    def _show_own(self) -> None:
        work, self._insert_after = self._session.work, None
        self.grid.show_steps((work.lesson or work.as_saved).steps, work.index)
        self._show_controls(PRESENTING if self._session.focus.is_presenting else EDITING)

    def _show_other(self, lesson: Lesson) -> None:
        if self.isVisible():
            self._insert_after = self.grid.currentRow()
            self.grid.show_steps(lesson.steps, 0)
            self.grid.selectAll()
            self._show_controls(f"Choose the steps to insert after step {self._insert_after + 1}. Ctrl+click adds one.")

    def _show_controls(self, hint: str) -> None:
        is_own = self._insert_after is None
        self.hint.setText(hint)
        self._editing.setVisible(is_own and not self._session.focus.is_presenting)
        self._insert.setVisible(not is_own)
        self._close.setText("Close" if is_own else "Cancel")
        self.grid.setFocus()

    def _list_sources(self, menu: QMenu) -> None:
        if menu.isEmpty():
            menu.addAction("A file…", self._ask_for_file)
            menu.addSeparator()
            for name in lesson_files():
                menu.addAction(
                    caption(lesson_plan(name).title), partial(self._load, name, partial(bundled_lesson, name))
                )

    def _ask_for_file(self) -> None:
        if path := self._preferences.ask_what_to_open(self, "Insert steps from", f"Lessons and scenes (*{SUFFIX})"):
            self._load(path.name, lambda: check_views(load_lesson(path), path.name))

    def _load(self, name: str, read: Callable[[], Lesson]) -> None:
        self._loader.load(name, read, self._show_other, self.hint.setText)

    def _activate(self, *_: object) -> None:
        if self._insert_after is not None:
            chosen = [self.grid.steps[row] for row in self.grid.chosen]
            self._change(insert_steps(self._session.work, chosen, self._insert_after) if chosen else self._session.work)
        elif self.isVisible():  # one click can count as both a click and an activation
            self.accept()
            if self.grid.currentRow() != self._session.work.index:
                self._navigator.go_to(self.grid.currentRow())

    def _move(self, by: int) -> None:
        if self._editing.isVisible():
            self._change(move_step(go_to(self._session.work, self.grid.currentRow()), by), "moving")

    def _duplicate(self) -> None:
        if rows := self.grid.chosen:
            self._change(insert_steps(self._session.work, [self.grid.steps[row] for row in rows], rows[-1]))

    def _delete(self) -> None:
        self._change(delete_steps(self._session.work, self.grid.chosen))

    def _undo(self) -> None:
        self._session.undo()
        self._show_own()

    def _change(self, work: Work, topic: object = None) -> None:
        self._session.revise(work, topic)
        self._navigator.restore()
        self._show_own()


def _keyed(made: QPushButton, key: str) -> QPushButton:
    QShortcut(QKeySequence(key), made, made.click)  # a button's own shortcut waits for an animation
    made.setToolTip(f"{made.accessibleName() or made.text()}. Key: {key}")
    return made

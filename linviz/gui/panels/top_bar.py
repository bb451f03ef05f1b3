"""The toolbar: tasks, tools, undo, search, open, export and presenting."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from linviz.catalog.model import Task
from linviz.gui.command import TOOLS
from linviz.gui.session import Session
from linviz.gui.widgets import button, icon_button, row, set_shown
from linviz.scene.points import clear_points
from linviz.views.view import Context

TASKS: dict[Task, tuple[str, str]] = {
    "regression": ("Regression", "Predict a number."),
    "classification": ("Classification", "Predict a label."),
    "clustering": ("Clustering", "Find groups without labels."),
    "projection": ("Reduction", "Reduce the dimension: find the directions that matter."),
}
"""Each task's title and help. The last is called “Reduction” on screen, since “Projection” is a view."""
MARGIN, SPACING = 8, 4


class TopBar(QFrame):
    def __init__(
        self,
        session: Session,
        open: Callable[[], None],
        gallery: Callable[[], None],
        present: Callable[[], None],
    ) -> None:
        super().__init__()
        self.setObjectName("top-bar")
        self._session = session
        self.tasks = {task: button(title, partial(session.visit, task), help) for task, (title, help) in TASKS.items()}
        self.tools = {
            tool: button(name, partial(session.set_focus, tool=tool), f"{help} Key: {key}")
            for tool, name, key, help in TOOLS
        }
        for one in (*self.tasks.values(), *self.tools.values()):
            one.setCheckable(True)
            one.clicked.connect(session.touch)  # a second click must not leave it unchecked
        self.clear = button(
            "Clear", lambda: session.edit(clear_points), "Remove all the points that are drawn or generated."
        )
        self.undo, self.redo = icon_button("↶", "Undo", session.undo), icon_button("↷", "Redo", session.redo)
        for one in (self.undo, self.redo):
            one.setStyleSheet("font-size: 18px")
        self.export = button("Export ▾", help="Figures, tables and scripts.")
        self.open = button("Open…", open, "A table (CSV, text or a workbook), a scene or a lesson. Dropping works too.")
        self.lessons = button("Lessons", gallery, "The gallery of lessons and examples.")
        self.present = button("▶ Present", present, "Full screen, for a projector. Key: F5")
        self.search = button(
            "Search…",
            help="Find any view, model, example, lesson or command. Key: Ctrl+K",
            role="search",
            name="Search",
        )
        tools = *self.tools.values(), self.clear, self.undo, self.redo
        ways = self.search, self.open, self.export, self.lessons, self.present
        self._buttons = *self.tasks.values(), *tools, *ways
        box = row(*self.tasks.values(), None, *tools, None, *ways, spacing=SPACING, margins=(MARGIN, 4, MARGIN, 8))
        self.setLayout(box)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A narrow bar leaves out buttons that the menus also have, rather than squeeze their words."""
        spare = [self.export, self.open, self.redo, self.undo, self.lessons]
        needed = 3 * MARGIN + sum(one.sizeHint().width() + SPACING for one in self._buttons)
        for one in spare:
            set_shown(one, needed <= self.width())
            needed -= one.sizeHint().width() + SPACING if one.isHidden() else 0

    def refresh(self, context: Context) -> None:
        for task, one in self.tasks.items():
            one.setChecked(task == context.scene.task)
        for tool, one in self.tools.items():
            one.setChecked(tool == self._session.focus.tool)
        self.clear.setEnabled(context.scene.data.recipe is not None)
        self.undo.setEnabled(self._session.history.can_undo)
        self.redo.setEnabled(self._session.history.can_redo)

"""Tasks, tools, undo, and the ways in and out."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame

from linviz.gui.commands import TOOLS
from linviz.gui.session import Session
from linviz.gui.widgets import button, row
from linviz.scene.scene import TASKS
from linviz.scene.sources import switch_task
from linviz.views.view import Context

TASK_HELP = ("Predict a number.", "Predict a label.", "Find groups without labels.", "Find the directions that matter.")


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
        self.tasks = {
            task: button(task.capitalize(), partial(session.edit, partial(switch_task, task=task)), help)
            for task, help in zip(TASKS, TASK_HELP, strict=True)
        }
        self.tools = {
            tool: button(name, partial(session.set_focus, tool=tool), f"{help} Key: {key}")
            for tool, name, key, help in TOOLS
        }
        for one in (*self.tasks.values(), *self.tools.values()):
            one.setCheckable(True)
            one.clicked.connect(session.touch)  # a second click must not leave it unchecked
        self.undo, self.redo = button("↶", session.undo, "Undo", "flat"), button("↷", session.redo, "Redo", "flat")
        for one, name in ((self.undo, "Undo"), (self.redo, "Redo")):
            one.setAccessibleName(name)
            one.setStyleSheet("font-size: 18px")
        self.export = button("Export ▾", help="Figures, tables and scripts.")
        self.open = button("Open…", open, "A table (CSV, text or a workbook), a scene or a lesson. Dropping works too.")
        self.lessons = button("Lessons", gallery, "The gallery of lessons and examples.")
        self.present = button("▶ Present", present, "Full screen, for a projector. Key: F5")
        tools, files = (
            (*self.tools.values(), self.undo, self.redo),
            (self.open, self.export, self.lessons, self.present),
        )
        box = row(*self.tasks.values(), None, *tools, None, None, *files, spacing=4)
        box.setContentsMargins(8, 4, 8, 8)
        self.setLayout(box)

    def refresh(self, context: Context) -> None:
        for task, one in self.tasks.items():
            one.setChecked(task == context.scene.task)
        for tool, one in self.tools.items():
            one.setChecked(tool == self._session.focus.tool)
        self.undo.setEnabled(self._session.history.can_undo)
        self.redo.setEnabled(self._session.history.can_redo)

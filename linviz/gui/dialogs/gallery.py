"""The bundled courses and examples, as thumbnails."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QTabWidget, QWidget

from linviz.files.library import asset, courses, examples, lesson_files, lesson_plan
from linviz.gui.widgets import button, column, row, tip

THUMBNAIL = QSize(208, 130)


class Gallery(QDialog):
    def __init__(
        self, parent: QWidget, open_lesson: Callable[[str], None], open_example: Callable[[str], None]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Lessons and examples")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.tabs = QTabWidget()
        lessons = {name: lesson_plan(name) for name in lesson_files()}
        for course, names in courses().items():
            entries = [(course, "The whole course", "All these lessons, joined by slides and boards.")]
            entries += [
                (name, f"{number}. {lessons[name].title}", lessons[name].step[0]["caption"])
                for number, name in enumerate(names, 1)
            ]
            self._add(lessons[course].title, "lesson", entries, open_lesson)
        entries = [(one.name, one.title, f"{one.about} {one.credit}") for one in examples().values()]
        self._add("Example data", "example", entries, open_example)
        box = column(self.tabs, row(None, button("Close", self.reject)))  # on macOS it has no title bar
        box.setContentsMargins(10, 10, 10, 10)
        self.setLayout(box)
        size = QSize(4 * (THUMBNAIL.width() + 20) + 56, 3 * (THUMBNAIL.height() + 56) + 105)
        self.resize(size.boundedTo(self.screen().availableSize()))
        self.tabs.currentWidget().setFocus()

    def _add(self, title: str, kind: str, entries: list[tuple[str, str, str]], open_one: Callable[[str], None]) -> None:
        thumbnails = QListWidget()
        thumbnails.setAccessibleName(title)
        thumbnails.setIconSize(THUMBNAIL)
        thumbnails.setWordWrap(True)
        thumbnails.setGridSize(THUMBNAIL + QSize(20, 56))
        thumbnails.setViewMode(QListWidget.ViewMode.IconMode)
        thumbnails.setMovement(QListWidget.Movement.Static)
        thumbnails.setResizeMode(QListWidget.ResizeMode.Adjust)
        thumbnails.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for name, text, about in entries:
            picture = QPixmap(str(asset("thumbnails", f"{kind}-{name}.png")))
            item = QListWidgetItem(QIcon(picture), text, thumbnails)
            item.setToolTip(tip(about))
            item.setSizeHint(THUMBNAIL + QSize(14, 50))
            item.setData(Qt.ItemDataRole.UserRole, name)
        for signal in (thumbnails.itemClicked, thumbnails.itemActivated):
            signal.connect(partial(self._open, open_one))
        self.tabs.addTab(thumbnails, title)

    def _open(self, open_one: Callable[[str], None], item: QListWidgetItem) -> None:
        if self.isVisible():  # one click can count as both a click and an activation
            name = item.data(Qt.ItemDataRole.UserRole)
            self.accept()
            open_one(name)

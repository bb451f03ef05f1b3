"""Files that macOS hands over: those dropped on the Dock's icon, or opened from the Finder."""

import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class DockApplication(QApplication):
    """A drop that starts the app may arrive before there is a window, so it waits here."""

    _waiting: Path | None = None
    _open: Callable[[Path], None] | None = None

    def __init__(self) -> None:
        # macOS also announces each path on the command line as a file to open, even the launcher's own script. Qt
        # passes over those that it finds among its arguments. It is given no flags, since it has some of its own.
        words = sys.orig_argv[1:] if sys.platform == "darwin" else []
        super().__init__(["linviz", *(word for word in words if not word.startswith("-"))])

    def open_drops_with(self, open_file: Callable[[Path], None]) -> None:
        self._open = open_file
        QTimer.singleShot(0, self, self._open_waiting)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent) or not event.file():
            return super().event(event)
        self._waiting = self._waiting or Path(event.file())  # the first of several, as with a drop on the window
        QTimer.singleShot(0, self, self._open_waiting)
        return True

    def _open_waiting(self) -> None:
        if self._open and self._waiting:
            path, self._waiting = self._waiting, None
            self._open(path)

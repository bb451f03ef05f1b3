"""Keeps the autosave up to date, and tells the user while it cannot."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer

from linviz.files.atomic import Stamp
from linviz.files.autosave import Autosave
from linviz.gui.documents.writing import Writer
from linviz.gui.messages import Banners
from linviz.gui.preferences import data_folder
from linviz.scene.scene import Lesson

AUTOSAVE_AFTER_MS = 700
RETRY_AFTER_MS = 5000


class Unsaved(NamedTuple):
    lesson: Lesson
    path: Path | None
    stamp: Stamp | None


class Autosaver(QObject):
    def __init__(self, writer: Writer, banners: Banners, unsaved: Callable[[], Unsaved | None]) -> None:
        super().__init__()
        self.autosave = Autosave(data_folder() / "autosave")
        self._writer, self._banners, self._unsaved = writer, banners, unsaved
        self._latest: Unsaved | None = None
        self._is_warning_closed = False
        self._clock = QTimer(self, singleShot=True, interval=AUTOSAVE_AFTER_MS)
        self._retry = QTimer(self, singleShot=True, interval=RETRY_AFTER_MS)
        self._clock.timeout.connect(self._write)
        self._retry.timeout.connect(self._write)

    def refresh(self) -> None:
        # Not restarted, so that steady work is kept too.
        if not self._clock.isActive() and self._unsaved() != self._latest:
            self._clock.start()

    def stop(self) -> None:
        self._clock.stop()
        self._retry.stop()

    def _write(self) -> None:
        unsaved = self._latest = self._unsaved()

        def write() -> None:
            if unsaved is self._latest:  # else a newer one is waiting behind this
                self.autosave.discard() if unsaved is None else self.autosave.save(*unsaved)

        def done() -> None:
            if unsaved is self._latest:
                self._retry.stop()
                self._is_warning_closed = False
                self._banners.withdraw("autosave")

        self._writer.write(write, done, self._warn)

    def _warn(self, cause: str) -> None:
        def close() -> None:
            self._is_warning_closed = True

        self._retry.start()
        if not (self._is_warning_closed or self._banners.about("autosave")):
            text = f"Your unsaved work is not protected against a crash, so save it. Autosave keeps trying. {cause}"
            self._banners.post("autosave", text, on_close=close)

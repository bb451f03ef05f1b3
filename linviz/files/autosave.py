"""Keeps a window's work on disk, so that the next start can offer it back after a crash.

Each window has a folder of its own and holds a lock beside it. The system frees the lock however the process ends,
so a folder whose lock can be taken is abandoned.
"""

import os
import shutil
import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

import msgspec
from filelock import BaseFileLock, FileLock

from linviz.base.notices import Refusal
from linviz.files.atomic import Stamp, write_atomically
from linviz.files.scenes import READABLE_ROWS, SavedColumn, decode, encode, encoded_columns, loaded_column
from linviz.scene.scene import Lesson
from linviz.scene.tables.table import Column

FOLDER_SUFFIX = ".work"
RECORD = "record.json"
NAME = "The autosaved work"


class Record(msgspec.Struct):
    saved_at: datetime
    path: bytes | None
    homes: dict[str, str]
    """Maps each column's digest to the file in the folder that holds it."""
    scene: msgspec.Raw
    stamp: Stamp | None = None
    """The modification time and size of `path` when the window last read or wrote it."""


class Autosave:
    """Its methods may be called from any thread. A save that fails raises a refusal and leaves the last one whole."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / f"{uuid.uuid4().hex}{FOLDER_SUFFIX}"
        self._lock = _lock_of(self._folder)
        self._busy = threading.Lock()
        self._homes: dict[str, str] = {}

    def save(self, lesson: Lesson, path: Path | None, stamp: Stamp | None = None) -> None:
        """Write the lesson, reusing columns already on disk. `path` is where the user last saved it, if anywhere."""
        columns: list[Column] = []
        scene = msgspec.Raw(encode(lesson, columns.append))
        with self._busy:
            try:
                self._claim_folder()
                homes = self._store(columns)
                place = bytes(path.absolute()) if path else None
                record = Record(datetime.now().astimezone(), place, homes, scene, stamp)
                write_atomically(self._folder / RECORD, msgspec.json.encode(record))
                self._homes = homes
                for name in {file.name for file in self._folder.iterdir()} - {RECORD, *homes.values()}:
                    (self._folder / name).unlink()
            except OSError as error:
                raise Refusal(f"Cannot autosave in {self._folder.parent}: {error.strerror}.") from None

    def discard(self) -> None:
        """Delete the autosave, once the work is saved or given up. A later save starts afresh."""
        with self._busy:
            shutil.rmtree(self._folder, ignore_errors=True)
            self._lock.release()
            _remove(self._folder)

    def _claim_folder(self) -> None:
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        if not self._lock.is_locked:
            self._lock.acquire(timeout=5)
        self._folder.mkdir(mode=0o700, exist_ok=True)

    def _store(self, columns: list[Column]) -> dict[str, str]:
        """Write the columns that are not on disk: a file for each long one, and one for all the short ones."""
        on_disk = {file.name for file in self._folder.iterdir()}
        homes = {c.digest: self._homes[c.digest] for c in columns if self._homes.get(c.digest) in on_disk}
        new = [column for column in columns if column.digest not in homes]
        batches = {f"{column.digest}.json": [column] for column in new if len(column.values) > READABLE_ROWS}
        if short := [column for column in new if len(column.values) <= READABLE_ROWS]:
            batches[f"{uuid.uuid4().hex}.json"] = short
        for name, batch in batches.items():
            write_atomically(self._folder / name, *encoded_columns(batch))
            homes |= {column.digest: name for column in batch}
        return homes


@dataclass(frozen=True)
class Abandoned:
    """The work of a window whose process is gone."""

    folder: Path
    record: Record

    @property
    def saved_at(self) -> datetime:
        return self.record.saved_at.astimezone()

    @property
    def path(self) -> Path | None:
        return None if self.record.path is None else Path(os.fsdecode(self.record.path))

    def load(self) -> Lesson:
        @cache
        def columns_in(name: str) -> dict[str, Column]:
            saved = msgspec.json.decode((self.folder / name).read_bytes(), type=dict[str, SavedColumn])
            return {digest: loaded_column(column) for digest, column in saved.items()}

        try:
            return decode(bytes(self.record.scene), NAME, lambda digest: columns_in(self.record.homes[digest])[digest])
        except OSError as error:
            raise Refusal(f"{NAME} cannot be read: {error.strerror}.") from None

    def discard(self) -> None:
        _remove(self.folder)


def abandoned(folder: Path) -> list[Abandoned]:
    """The autosaves of windows that crashed, newest first. Incomplete ones are deleted."""
    found = []
    for work in folder.glob(f"*{FOLDER_SUFFIX}"):
        with suppress(OSError, ValueError, msgspec.MsgspecError):  # a live window's lock times out: an OSError too
            with _lock_of(work).acquire(timeout=0):
                content = (work / RECORD).read_bytes() if (work / RECORD).exists() else None
            if content is None:
                _remove(work)
            else:
                found.append(Abandoned(work, msgspec.json.decode(content, type=Record)))
    return sorted(found, key=lambda work: work.saved_at, reverse=True)


def _lock_of(folder: Path) -> BaseFileLock:
    return FileLock(folder.with_suffix(".lock"), thread_local=False)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.with_suffix(".lock").unlink()

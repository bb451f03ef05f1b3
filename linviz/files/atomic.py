"""Writes files atomically, and never over the file being read."""

import os
import shutil
import stat
import sys
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from linviz.base.notices import Refusal

Stamp: TypeAlias = tuple[int, int]
"""A file's modification time and size."""
WINDOWS_LOCK_ERRORS = (5, 32)
"""“Access is denied” and “sharing violation”: how a rename fails onto a file that another program holds open."""


def write_atomically(path: Path, *content: bytes) -> None:
    """Write to a temporary file and rename it, so that a failure leaves `path` unchanged."""
    target = path.resolve()  # write through a link, not over it
    temporary = target.parent / f".linviz-{uuid.uuid4().hex}.part"
    try:
        if target.exists() and not target.is_file():
            raise Refusal(f"Cannot write {path}: it is a folder, a pipe or a device, and not a file.")
        if target.exists() and _is_protected(target):
            raise Refusal(f"Cannot write {path}: it is write-protected.")
        with temporary.open("xb") as file:
            file.writelines(content)
            file.flush()
            os.fsync(file.fileno())
        if target.is_file():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        with suppress(OSError):
            temporary.unlink()
        if getattr(error, "winerror", None) in WINDOWS_LOCK_ERRORS:
            raise Refusal(f"Cannot write {path}: it is locked, most likely because it is open in Excel.") from None
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from None


def stamp_of(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _is_protected(file: Path) -> bool:
    """Whether the file is read-only, which a rename would ignore. The mode is checked too, for the superuser."""
    return not (os.access(file, os.W_OK) and file.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))


def check_not_a_source(output: str | Path, sources: Iterable[str | Path | None]) -> None:
    """Refuse to overwrite an input, even through a link or a name in another letter case."""
    for source in filter(None, sources):
        if is_same_file(output, source):
            raise Refusal(f"{output} is the file being read, and would be lost. Choose another name.")


def is_same_file(output: str | Path, source: str | Path) -> bool:
    try:
        # The shell may have opened a file as standard input.
        read = os.fstat(sys.stdin.fileno()) if source == "-" and sys.stdin else os.stat(source)
        return os.path.samestat(os.stat(output), read)
    except (OSError, ValueError):
        return False

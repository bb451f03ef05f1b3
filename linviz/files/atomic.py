"""Writes a file whole or not at all."""

import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

from linviz.core.notices import Refusal


def write_atomically(path: Path, content: bytes) -> None:
    """A failure leaves what was at `path` as it was."""
    target = path.resolve()  # write through a link, not over it
    draft = target.parent / f".linviz-{uuid.uuid4().hex}.part"
    try:
        if target.exists() and not target.is_file():
            raise Refusal(f"Cannot write {path}: it is a folder, a pipe or a device, and not a file.")
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.is_file():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from None

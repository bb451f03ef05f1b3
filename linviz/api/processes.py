"""Runs linviz's commands in another process.

A process has one Qt application, on one platform plugin. So drawing here would clash with a notebook's own Qt.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from tempfile import TemporaryFile
from typing import NoReturn

from linviz.base.notices import Refusal

OTHER_QT = ("QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH", "PYQTGRAPH_QT_LIB")
"""Packages that bring their own Qt, such as OpenCV, set these for it."""
REFUSED = 2
NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""Or Windows would open one for the process, where ours has none."""


def run_to_end(words: Sequence[str], piped: bytes) -> None:
    done = subprocess.run(
        _command(words), input=piped, capture_output=True, env=_environment(), creationflags=NO_CONSOLE
    )
    if done.returncode:
        _fail(done.returncode, done.stderr)


def start_window(words: Sequence[str], piped: bytes) -> None:
    """Returns once the window is open. It outlives this process, and an interrupt here does not reach it."""
    # These files have no name, and go when the last process closes them. Unlike a pipe, they need nobody at our end.
    with TemporaryFile() as source, TemporaryFile() as errors:
        source.write(piped)
        source.seek(0)
        process = subprocess.Popen(
            _command(words),
            stdin=source,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=_environment() | {"LINVIZ_ANNOUNCE": "1"},
            start_new_session=True,
            creationflags=NO_CONSOLE,
        )
        assert process.stdout
        with process.stdout:
            is_open = any(line.strip() == b"open" for line in process.stdout)
        if not is_open:
            status = process.wait()
            errors.seek(0)
            _fail(status, errors.read())
    threading.Thread(target=process.wait, daemon=True).start()  # or a closed window would linger as a zombie


def _command(words: Sequence[str]) -> list[str]:
    # -P keeps the user's own random.py or linviz.py in the working folder from being imported.
    return [sys.executable, "-P", "-m", "linviz", *words]


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in OTHER_QT}


def _fail(status: int, errors: bytes) -> NoReturn:
    text = errors.decode(errors="replace").strip()
    if status == REFUSED:
        raise Refusal(text.partition("linviz: ")[2] or text)
    raise RuntimeError(f"linviz stopped with status {status}.\n{text}")

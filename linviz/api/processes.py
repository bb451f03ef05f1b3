"""Runs linviz's commands in another process.

A process has one Qt application, on one platform plugin. So drawing here would clash with a notebook's own Qt.
"""

import atexit
import os
import pickle
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import Any, NoReturn

from linviz.base.notices import Refusal

OTHER_QT = ("QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH", "PYQTGRAPH_QT_LIB")
"""Packages that bring their own Qt, such as OpenCV, set these for it."""
REFUSED = 2
NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""Keeps Windows from opening a console for the new process."""


class _Server:
    """A process that stays, to run one command after another. It ends with this one, when its input closes."""

    def __init__(self) -> None:
        self._errors = TemporaryFile()  # noqa: SIM115
        self.process = _start("linviz.cli.serving", stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors)

    def run(self, words: Sequence[str], piped: bytes) -> tuple[int, bytes]:
        assert self.process.stdin
        assert self.process.stdout
        try:
            pickle.dump((words, piped), self.process.stdin)
            self.process.stdin.flush()
            answer: tuple[int, bytes] = pickle.load(self.process.stdout)
        except (EOFError, OSError):
            status = self.process.wait()
            self._errors.seek(0)
            _fail(status, self._errors.read())
        return answer

    def stop(self) -> None:
        with suppress(OSError), self._errors, self.process:
            self.process.kill()


_idle: defaultdict[int, list[_Server]] = defaultdict(list)
"""Idle servers by process id, since a forked child must not share its parent's. A thread removes the one it uses."""


def run_to_end(words: Sequence[str], piped: bytes) -> None:
    idle = _idle[os.getpid()]
    try:
        server = idle.pop()
    except IndexError:
        server = _Server()
    else:
        if server.process.poll() is not None:
            server.stop()
            return run_to_end(words, piped)
    try:
        status, errors = server.run(words, piped)
    except BaseException:  # after an interrupt, its answer would be taken for the next one's
        server.stop()
        raise
    idle.append(server)
    if status:
        _fail(status, errors)


@atexit.register
def _stop_servers() -> None:
    for server in _idle.pop(os.getpid(), ()):
        server.stop()


def start_window(words: Sequence[str], piped: bytes) -> None:
    """Returns once the window is open. It outlives this process, and an interrupt here does not reach it."""
    # These files go when the last process closes them. Unlike a pipe, they need nobody at our end.
    with TemporaryFile() as source, TemporaryFile() as errors:
        source.write(piped)
        source.seek(0)
        if status := _start("linviz.cli.detaching", *words, stdin=source, stdout=errors, stderr=errors).wait():
            errors.seek(0)
            _fail(status, errors.read())


def _start(module: str, *words: str, **streams: Any) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        # -P keeps the user's own random.py or linviz.py in the working folder from being imported.
        [sys.executable, "-P", "-m", module, *words],
        env={name: value for name, value in os.environ.items() if name not in OTHER_QT},
        start_new_session=True,
        creationflags=NO_CONSOLE,
        **streams,
    )


def _fail(status: int, errors: bytes) -> NoReturn:
    text = errors.decode(errors="replace").strip()
    if status == REFUSED:
        raise Refusal(text.partition("linviz: ")[2] or text)
    raise RuntimeError(f"linviz stopped with status {status}.\n{text}")

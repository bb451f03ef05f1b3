"""A progress bar on standard error, for a command that takes long. Only a terminal gets one."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from time import monotonic

from linviz.base.pacing import paced

PATIENCE = 1.0
"""Seconds. A command that is done sooner shows nothing."""
REDRAW = 0.1
WIDTH = 24


class _Bar:
    def __init__(self, label: str) -> None:
        self._label, self._shown = label, ""
        self._done: float | None = None
        self._began = monotonic()
        self._due = self._began + PATIENCE

    def advance(self, work: float, done: float | None) -> None:
        if done is not None:
            self._done = done if done < 1 else None  # a stage that is over says nothing of the next
        if (now := monotonic()) < self._due:
            return
        self._due = now + REDRAW
        bar = "" if self._done is None else f" [{'#' * round(WIDTH * self._done):-<{WIDTH}}] {self._done:4.0%}"
        self.show(f"{self._label}{bar} {now - self._began:.0f} s")

    def show(self, line: str) -> None:
        """Overwrite the previous line."""
        if line != self._shown:
            print(line.ljust(len(self._shown)), end="\r", file=sys.stderr, flush=True)
            self._shown = line


@contextmanager
def progress_bar(label: str) -> Iterator[None]:
    """Show a bar. Output that is printed meanwhile is held back until the bar is gone."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    bar, printed = _Bar(label), io.StringIO()
    try:
        with paced(bar.advance), redirect_stdout(printed):
            yield
    finally:
        bar.show("")
        print(printed.getvalue(), end="")

"""Reads a file on a thread of its own, with progress and Cancel."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer

from linviz.base.notices import Refusal
from linviz.base.pacing import paced
from linviz.gui.messages import Banners

Result = TypeVar("Result")
QUICK_SECONDS = 0.08
POLL_MS = 100


class _Cancelled(Exception):
    pass


class Loader(QObject):
    def __init__(self, banners: Banners) -> None:
        super().__init__()
        self._banners, self._threads = banners, ThreadPoolExecutor(2)
        self._cancelled, self._done = Event(), 0.0
        self._running: tuple[str, Future[Any], Callable[[Any], None], Callable[[str], None]] | None = None
        self._clock = QTimer(self, interval=POLL_MS)
        self._clock.timeout.connect(self._poll)

    @property
    def is_busy(self) -> bool:
        return self._running is not None

    def load(
        self, name: str, read: Callable[[], Result], take: Callable[[Result], None], refused: Callable[[str], None]
    ) -> None:
        self.cancel()
        cancelled = self._cancelled = Event()

        def pace(work: float, done: float | None) -> None:
            if cancelled.is_set():
                raise _Cancelled
            self._done = done or self._done

        def run() -> Result:
            with paced(pace):
                return read()

        self._done, self._running = 0.0, (name, future := self._threads.submit(run), take, refused)
        wait([future], QUICK_SECONDS)
        self._clock.start()
        self._poll()

    def cancel(self) -> None:
        self._cancelled.set()
        self._clock.stop()
        self._banners.withdraw("loading")
        self._running = None

    def _poll(self) -> None:
        if self._running is None:
            return
        name, future, take, refused = self._running
        if not future.done():
            banner = self._banners.about("loading")
            banner = banner or self._banners.post("loading", "", [("Cancel", self.cancel)], self.cancel)
            banner.text.setText(f"Reading {name}… {self._done:.0%}")
            return
        self.cancel()
        try:
            take(future.result())
        except Refusal as refusal:
            refused(str(refusal))

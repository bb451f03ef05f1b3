"""Writes files on a thread of its own, in the order that they were asked for."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from PySide6.QtCore import QObject, Qt, Signal

from linviz.base.notices import Refusal

Done = Callable[[], object]
Refused = Callable[[str], object]


class Writer(QObject):
    _written = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._thread = ThreadPoolExecutor(1)
        self._unreported: deque[tuple[Future[None], Done, Refused]] = deque()
        self._written.connect(self.report, Qt.ConnectionType.QueuedConnection)

    def write(self, write: Callable[[], None], done: Done, refused: Refused) -> None:
        """`done` or `refused` is called later, on the window's thread."""
        self._unreported.append((future := self._thread.submit(write), done, refused))
        future.add_done_callback(lambda _: self._written.emit())

    def report(self, *, wait: bool = False) -> None:
        """Run the callbacks of the finished writes. With `wait`, wait for all writes first."""
        while self._unreported and (wait or self._unreported[0][0].done()):
            future, done, refused = self._unreported.popleft()
            try:
                future.result()
            except Refusal as refusal:
                refused(str(refusal))
            except Exception:
                refused("The file could not be written.")  # or the window would wait for this write for ever
                raise
            else:
                done()

    def close(self) -> None:
        """Finish the queued writes without running their callbacks."""
        self._thread.shutdown()
        self._unreported.clear()

"""The window's handle on the worker. Sending and receiving happen on threads of their own."""

import itertools
import multiprocessing
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import SimpleQueue

from linviz.jobs.job import Job, Outcome
from linviz.worker.messages import Finished, Packer, Progress
from linviz.worker.server import serve

MAX_CRASHES = 3
"""A job that heads the queue at this many crashes of the worker is taken to be their cause."""


class Worker:
    def __init__(self, wake: Callable[[], None]) -> None:
        """`wake` is called from another thread when `collect` has something."""
        self.process: BaseProcess | None = None
        self.progress: float | None = None
        self._wake = wake
        self._outbox: SimpleQueue[dict[int, Job] | None] = SimpleQueue()
        self._inbox: SimpleQueue[Finished | Progress | None] = SimpleQueue()
        self._wanted: dict[int, Job] = {}
        self._tickets = itertools.count()
        self._crashes: Counter[int] = Counter()

    def want(self, jobs: list[Job]) -> None:
        """Replace all that is wanted. What is running and no longer listed stops at its next checkpoint."""
        if jobs == list(self._wanted.values()):
            return
        tickets = {job: ticket for ticket, job in self._wanted.items()}
        self._wanted = {tickets[job] if job in tickets else next(self._tickets): job for job in jobs}
        self.progress = None
        self._send()

    def collect(self) -> list[tuple[Job, Finished]]:
        """The wanted jobs that have finished since the last call. Late results are dropped."""
        finished = []
        while not self._inbox.empty():
            message = self._inbox.get() or self._restart()
            if isinstance(message, Progress) and message.ticket in self._wanted:
                self.progress = message.done
            elif isinstance(message, Finished) and message.ticket in self._wanted:
                finished.append((self._wanted.pop(message.ticket), message))
        return finished

    def stop(self) -> None:
        process, self.process = self.process, None
        if process:
            self._outbox.put(None)
            process.kill()
            process.join()

    def _send(self) -> None:
        if self.process is None and self._wanted:
            self._start()
        self._outbox.put(dict(self._wanted))

    def _restart(self) -> Finished | None:
        self.stop()
        first = next(iter(self._wanted), None)
        if first is None:
            return None
        self._crashes = Counter({first: self._crashes[first] + 1})
        if self._crashes[first] < MAX_CRASHES:
            self._send()
            return None
        self._start()
        self._outbox.put({ticket: job for ticket, job in self._wanted.items() if ticket != first})
        return Finished(first, Outcome(refusal="This keeps stopping the worker; it may need too much memory."), 1.0)

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(theirs,), name="linviz-worker", daemon=True)
        self.process.start()
        theirs.close()
        self._outbox = SimpleQueue()
        threading.Thread(target=_send_newest, args=(ours, self._outbox), daemon=True).start()
        threading.Thread(target=self._receive, args=(ours, self.process), daemon=True).start()

    def _receive(self, connection: Connection, process: BaseProcess) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._inbox.put(connection.recv())
                if self.process is process:
                    self._wake()
        if self.process is process:
            self._inbox.put(None)  # it died
            self._wake()


def _send_newest(connection: Connection, outbox: "SimpleQueue[dict[int, Job] | None]") -> None:
    packer = Packer()
    with suppress(OSError):
        while (wanted := outbox.get()) is not None:
            if outbox.empty():
                connection.send_bytes(packer.pack(wanted))

"""The worker process: it computes the most urgent job, and polls for new requests at every checkpoint."""

import multiprocessing
import os
import signal
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from time import perf_counter, thread_time
from typing import cast

from linviz.base.pacing import paced
from linviz.jobs.job import CACHE, Job, Outcome
from linviz.worker.heap import REST_SECONDS, trim_heap
from linviz.worker.messages import Finished, Progress, Unpacker

POLL_SECONDS = 0.002
PROGRESS_SECONDS = 0.2
NICENESS = 5


class _Cancelled(BaseException):
    """Aborts a job that the window no longer wants."""


class Server:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._unpacker = Unpacker()
        self._wanted: dict[int, Job] = {}
        self._running: list[int] = []
        self._finished: set[int] = set()
        self._last_poll = self._last_report = self._nested_seconds = 0.0

    def serve(self) -> None:
        while True:
            if not (self._wanted or self._connection.poll(REST_SECONDS)):
                trim_heap()
            self._receive(wait=not self._wanted)
            if self._wanted:
                self._run(next(iter(self._wanted)))

    def _receive(self, *, wait: bool) -> None:
        while self._connection.poll(None if wait else 0):
            wanted = self._unpacker.unpack(self._connection.recv_bytes())
            # The window may have asked again before an answer reached it.
            self._finished &= wanted.keys()
            self._wanted = {ticket: job for ticket, job in wanted.items() if ticket not in self._finished}
            wait = False

    def _run(self, ticket: int) -> None:
        job, failure = self._wanted[ticket], ""
        began, nested_before = thread_time(), self._nested_seconds
        self._running.append(ticket)
        try:
            with paced(self._checkpoint):
                outcome = cast(Outcome | None, CACHE.get(job)) or job.compute()
        except _Cancelled:
            return
        except MemoryError:
            outcome = Outcome(refusal="There is not enough memory for this. Use fewer rows or terms.")
        except Exception:
            outcome, failure = Outcome(refusal="This could not be computed."), traceback.format_exc()
        finally:
            self._running.pop()
            seconds = thread_time() - began - (self._nested_seconds - nested_before)
            self._nested_seconds += seconds
        self._wanted.pop(ticket, None)
        self._finished.add(ticket)
        self._connection.send(Finished(ticket, outcome, seconds, failure))

    def _checkpoint(self, work: float, done: float | None) -> None:
        ticket, now = self._running[-1], perf_counter()
        if done is not None and now - self._last_report > PROGRESS_SECONDS:
            self._last_report = now
            self._connection.send(Progress(ticket, done))
        if now - self._last_poll < POLL_SECONDS:
            return
        self._last_poll = now
        self._receive(wait=False)
        # A more urgent job, such as the displayed fit, runs right here, so a long one loses nothing by giving way.
        while ticket in self._wanted and (first := next(iter(self._wanted))) not in self._running:
            self._run(first)
            self._receive(wait=False)
        if ticket not in self._wanted:
            raise _Cancelled


def serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the window's to handle
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        Server(connection).serve()


def _exit_with_parent() -> None:
    """A daemon process would outlive a parent that is killed outright."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)

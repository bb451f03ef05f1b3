"""Decides, as the window draws, which analyses run on the spot and which wait for the worker."""

from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from time import perf_counter, thread_time

from linviz.base.pacing import paced
from linviz.jobs.job import CACHE, Job, Outcome, scheduled_by

SECONDS_PER_OPERATION = 1e-9


class Pending(Exception):
    """The result is not there yet; the worker has been asked for it."""

    delay = 0
    """Raised by a caller that makes do with a rougher result meanwhile. The worker takes the least delay first."""
    is_optional = False
    """Set by a caller whose result is true without it, so that even exports go first."""


class _TooSlow(Exception):
    """Aborts an analysis that has exceeded its time budget."""


class Scheduler:
    """An analysis gets a few milliseconds. One that needs more, or did last time, goes to the worker."""

    def __init__(self) -> None:
        self._deferred: list[tuple[Job, Pending, int | None]] = []
        self._turn: int | None = None
        self._durations: dict[Callable[..., object], float] = {}
        self._budget = 0.0
        self._deadline = 0.0
        self._is_running = False

    @property
    def wanted(self) -> list[Job]:
        """The jobs for the worker, the most urgent first."""
        return list(dict.fromkeys(job for job, *_ in sorted(self._deferred, key=lambda asked: asked[1].delay)))

    @property
    def needed(self) -> list[Job]:
        """Those of them that are not optional."""
        needed = {job for job, pending, _ in self._deferred if not pending.is_optional}
        return [job for job in self.wanted if job in needed]

    def start_frame(self, skipped: Container[int | None] = ()) -> None:
        """What was asked for in the turns that this frame skips is still wanted, until it has come."""
        self._deferred = [asked for asked in self._deferred if asked[2] in skipped and not CACHE.get(asked[0])]

    @contextmanager
    def allowing(self, seconds: float, turn: int | None = None) -> Iterator[None]:
        """Within this, analyses share that much time, and raise `Pending` rather than take more."""
        self._budget, self._deadline, self._turn = seconds, perf_counter() + seconds, turn
        with scheduled_by(self._run), paced(None):
            yield

    def took(self, job: Job, seconds: float) -> None:
        self._durations[job.analysis] = seconds

    def _run(self, job: Job) -> Outcome:
        if self._is_running:
            if self._was_slow(job):
                raise _TooSlow
            return job.compute()
        if job not in self.wanted and not self._was_slow(job):
            began, self._is_running = thread_time(), True
            try:
                with paced(self._checkpoint):
                    return job.compute()
            except _TooSlow:
                # By processor time: one stall of a busy machine must not send the rest of a drag to the worker.
                if thread_time() - began > self._budget / 2:
                    self.took(job, 3 * self._budget)  # a guess, which lets a part with far more time try
            finally:
                self._is_running = False
        self._deferred.append((job, Pending(), self._turn))
        raise self._deferred[-1][1]

    def _was_slow(self, job: Job) -> bool:
        return self._durations.get(job.analysis, 0) > 0.7 * self._budget

    def _checkpoint(self, work: float, done: float | None) -> None:
        if perf_counter() + work * SECONDS_PER_OPERATION > self._deadline:
            raise _TooSlow

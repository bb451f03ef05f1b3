"""Redraws the window after each change, and sends analyses that are too slow for a frame to the worker."""

import logging
from collections.abc import Callable, Iterable
from functools import partial
from itertools import cycle
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from linviz.base.notices import Refusal
from linviz.gui.session import Session
from linviz.jobs.job import CACHE, Job
from linviz.views.view import Context
from linviz.worker.client import Worker
from linviz.worker.heap import REST_SECONDS, trim_heap
from linviz.worker.scheduler import Pending, Scheduler

LARGE_VIEW_SECONDS = 0.055
SMALL_VIEW_SECONDS = 0.012
FIRST_FRAME_SECONDS = 0.08
DIM_AFTER_SECONDS = 0.15
LONE_FRAME_SECONDS = 0.022
"""The budget for a frame outside a drag. It is larger, since no next frame is waiting."""
MOVING_FRAME_SECONDS = 0.011
"""While the hand moves, a part in its turn has what is left of this, so that painting still fits into 1/60 s."""
SPARE_SECONDS = 0.002
"""The least budget, which is also that of analyses that no plot needs. Slower ones go to the worker."""
TURNS = 3
HAND_RESTS_MS = 35
log = logging.getLogger("linviz")


class RefreshTask(NamedTuple):
    """Something that redraws itself from the context, and the time that its analyses may take."""

    refresh: Callable[[Context], None]
    seconds: float = SMALL_VIEW_SECONDS
    follows_pointer: bool = False
    turn: int | None = None
    """While the hand moves, it is redrawn only in this one of every `TURNS` frames. None is every frame."""


class _Export(NamedTuple):
    task: Callable[[], object]
    awaited: list[Job]


class Engine(QObject):
    exports_changed = Signal()
    _worker_finished = Signal()

    def __init__(self, session: Session, parts: Callable[[], Iterable[RefreshTask]]) -> None:
        super().__init__()
        self.worker = Worker(self._worker_finished.emit)
        self._session, self._parts = session, parts
        self._scheduler = Scheduler()
        self._tasks: list[Callable[[], object]] = []
        self._exports: dict[Path | None, _Export] = {}
        self._frame = QTimer(self, singleShot=True, interval=0)
        self._frame.timeout.connect(self.draw)
        self._idle_timer = QTimer(self, singleShot=True, interval=round(1000 * REST_SECONDS))
        self._idle_timer.timeout.connect(trim_heap)
        self._hand_timer = QTimer(self, singleShot=True, interval=HAND_RESTS_MS)
        self._hand_timer.timeout.connect(self._catch_up)
        self._turns = cycle(range(TURNS))
        self._is_stopped = False
        self._completed: object = None
        """The last state, ignoring hover, that was drawn with no analysis pending."""
        session.changed.connect(self.redraw)
        session.navigated.connect(self._tasks.clear)  # they were meant for the scene that has gone
        self._worker_finished.connect(self._collect, Qt.ConnectionType.QueuedConnection)

    @property
    def is_drawn(self) -> bool:
        return self._completed is not None and not (self._frame.isActive() or self._tasks)

    @property
    def is_settled(self) -> bool:
        return self.is_drawn and not (self._exports or self._session.focus.jumped_from)

    @property
    def export_destinations(self) -> list[Path | None]:
        return list(self._exports)

    def redraw(self) -> None:
        if not self._is_stopped:
            self._frame.start()

    def when_ready(self, task: Callable[[], object]) -> None:
        """Run a task that needs analyses. It is retried until they are ready, so it must act only at its end."""
        self._tasks.append(task)
        self.redraw()

    def export(self, destination: Path | None, task: Callable[[], object]) -> None:
        """Like `when_ready`, for writing a file or (None) the clipboard. It replaces a task with that destination.

        It may take minutes, so commands, plots and later exports go first.
        """
        self._exports.pop(destination, None)
        self._exports[destination] = _Export(task, [])
        self.exports_changed.emit()
        self.redraw()

    def cancel_exports(self) -> None:
        self._exports.clear()
        self._session.said.emit("Cancelled. Nothing more is written.")
        self.exports_changed.emit()
        self.redraw()

    def draw_first(self) -> None:
        """Draw the first frame without starting the worker. What was too slow once is not tried at length again."""
        self._draw(LONE_FRAME_SECONDS if self._scheduler.wanted else FIRST_FRAME_SECONDS)
        self._frame.stop()

    def draw(self) -> None:
        """In a gesture, frames that follow each other closely draw only some parts, until the hand rests."""
        is_in_gesture = self._session.is_in_gesture
        turn = next(self._turns) if is_in_gesture and self._hand_timer.isActive() else None
        self._draw(0.0 if is_in_gesture else LONE_FRAME_SECONDS, turn)
        self._ask_worker()
        self._hand_timer.start() if is_in_gesture else self._hand_timer.stop()

    def _catch_up(self) -> None:
        if self._completed is None and not self._frame.isActive():
            self._draw(0.0)
            self._ask_worker()

    def _ask_worker(self) -> None:
        needed, wanted = self._scheduler.needed, self._scheduler.wanted
        self._try_exports()
        for_exports = [job for export in reversed(self._exports.values()) for job in export.awaited]
        self.worker.want(list(dict.fromkeys(needed + for_exports + wanted)))
        self._idle_timer.start()

    def stop(self) -> None:
        self._is_stopped = True
        self._frame.stop()
        self._hand_timer.stop()
        self.worker.stop()

    def _draw(self, least_seconds: float, turn: int | None = None) -> None:
        skipped = set() if turn is None else set(range(TURNS)) - {turn}
        self._scheduler.start_frame(skipped)
        while self._tasks and self._attempt(self._tasks[0], LARGE_VIEW_SECONDS):
            del self._tasks[0]
        self._frame.stop()  # this frame shows what the tasks have changed
        session = self._session
        context, deadline = session.context._replace(is_moving=bool(skipped)), perf_counter() + MOVING_FRAME_SECONDS
        state = session.work, session.focus, session.touches
        for part in self._parts():
            if part.turn not in skipped and (part.follows_pointer or state != self._completed):
                seconds = max(part.seconds, least_seconds)
                if skipped and part.turn == turn:
                    seconds = min(seconds, max(deadline - perf_counter(), SPARE_SECONDS))
                self._attempt(partial(part.refresh, context), seconds, part.turn)
        self._completed = None if skipped or self._scheduler.wanted else state

    def _try_exports(self) -> None:
        for destination, (task, awaited) in list(self._exports.items()):
            # An export is tried again only on news from the worker, so that it does not slow every frame.
            if not awaited or any(map(CACHE.get, awaited)):
                self._scheduler.start_frame()
                if self._attempt(task, LARGE_VIEW_SECONDS):
                    del self._exports[destination]
                    self.exports_changed.emit()
                else:
                    awaited[:] = self._scheduler.wanted

    def _attempt(self, task: Callable[[], object], seconds: float, turn: int | None = None) -> bool:
        """False if the task still waits for the worker. Errors are caught, so that the other tasks still run."""
        try:
            with self._scheduler.allowing(seconds, turn):
                task()
        except Pending:
            return False
        except Refusal as refusal:
            self._session.said.emit(str(refusal))
        except Exception:
            log.exception("Drawing failed")
        return True

    def _collect(self) -> None:
        if self._is_stopped:
            return
        for job, finished in self.worker.collect():
            CACHE.put(job, finished.outcome)
            self._scheduler.took(job, finished.seconds)
            if finished.failure:
                log.error("An analysis failed\n%s", finished.failure)
            if not self._hand_timer.isActive() or self._exports:  # else the next move or the rest will draw it
                self.redraw()

"""Draws a frame whenever something has changed, and hands the worker what the frame could not wait for."""

import logging
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from linviz.analysis.jobs import CACHE, Job
from linviz.core.notices import Refusal
from linviz.gui.session import Session
from linviz.views.view import Context
from linviz.worker.client import Worker
from linviz.worker.scheduler import Pending, Scheduler

LARGE_VIEW_SECONDS = 0.055
SMALL_VIEW_SECONDS = 0.012
FIRST_FRAME_SECONDS = 0.08
DIM_AFTER_SECONDS = 0.15
"""Whatever has waited this long for the worker fades."""
LONE_FRAME_SECONDS = 0.022
"""Outside a drag no next frame is waiting, so a little more is done on the spot rather than in a second frame."""
log = logging.getLogger("linviz")


class Part(NamedTuple):
    """Something that redraws itself from the context, and the time that its analyses may take."""

    refresh: Callable[[Context], None]
    seconds: float = SMALL_VIEW_SECONDS
    follows_pointer: bool = False


class Engine(QObject):
    progressed = Signal()
    _woken = Signal()

    def __init__(self, session: Session, parts: Callable[[], Iterable[Part]]) -> None:
        super().__init__()
        self.worker = Worker(self._woken.emit)
        self._session, self._parts = session, parts
        self._scheduler = Scheduler()
        self._tasks: list[Callable[[], object]] = []
        self._exports: list[Callable[[], object]] = []
        self._for_export: list[Job] = []
        self._frame = QTimer(self, singleShot=True, interval=0)
        self._frame.timeout.connect(self.draw)
        self._is_stopped = False
        self._completed: object = None
        """The state, hover aside, for which every part has had all that it asked for."""
        session.changed.connect(self.redraw)
        session.moved_on.connect(self._tasks.clear)  # they were meant for the scene that has gone
        self._woken.connect(self._collect, Qt.ConnectionType.QueuedConnection)

    @property
    def is_drawn(self) -> bool:
        """Whether all that is on screen is up to date."""
        return self._completed is not None and not (self._frame.isActive() or self._tasks)

    @property
    def is_settled(self) -> bool:
        return self.is_drawn and not self._exports

    def redraw(self) -> None:
        if not self._is_stopped:
            self._frame.start()

    def when_ready(self, task: Callable[[], object]) -> None:
        """Run a task that needs analyses. It starts afresh until they are all there, so it acts only at its end."""
        self._tasks.append(task)
        self.redraw()

    def export(self, task: Callable[[], object]) -> None:
        """The same for a task that changes nothing here. It may take minutes, so commands and plots go first."""
        self._exports.append(task)
        self.redraw()

    def draw_first(self) -> None:
        """Before the window shows. Starting the worker can wait until it has been painted."""
        self._draw(FIRST_FRAME_SECONDS)
        self._frame.stop()

    def draw(self) -> None:
        self._draw(0.0 if self._session.is_in_gesture else LONE_FRAME_SECONDS)
        for_screen = self._scheduler.wanted
        # An export is tried again only on news from the worker, so that it does not slow every frame.
        if not self._for_export or any(map(CACHE.get, self._for_export)):
            self._scheduler.start_frame()
            self._work_off(self._exports)
            self._for_export = self._scheduler.wanted
        self.worker.want(list(dict.fromkeys(for_screen + self._for_export)))

    def stop(self) -> None:
        self._is_stopped = True
        self._frame.stop()
        self.worker.stop()

    def _draw(self, least_seconds: float) -> None:
        self._scheduler.start_frame()
        self._work_off(self._tasks)
        self._frame.stop()  # this frame shows what the tasks have changed
        session = self._session
        context, state = session.context, (session.work, session.focus, session.touches)
        for part in self._parts():
            if part.follows_pointer or state != self._completed:
                self._attempt(partial(part.refresh, context), max(part.seconds, least_seconds))
        self._completed = None if self._scheduler.wanted else state

    def _work_off(self, tasks: list[Callable[[], object]]) -> None:
        while tasks and self._attempt(tasks[0], LARGE_VIEW_SECONDS):
            del tasks[0]

    def _attempt(self, task: Callable[[], object], seconds: float) -> bool:
        """Whether it is over, for better or worse. One part's failure must not keep the others from drawing."""
        try:
            with self._scheduler.allowing(seconds):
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
            self.redraw()
        self.progressed.emit()

"""Runs inside a window's process: drags something at 60 moves a second, and counts the frames that show it."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtTest import QTest

MOVES, RATE = 150, 60
REACH = 60
"""The radius of the hand's circle, in pixels."""


class FrameCounter(QObject):
    """Counts each plot's paints that show a new move, with no mark left from an earlier one."""

    def __init__(self, plots: list[Any]) -> None:
        super().__init__()
        self.move = 0
        self.shown: dict[QObject, set[int]] = defaultdict(set)
        for plot in plots:
            plot.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            plot = watched.parent()
            is_stale = hasattr(plot, "content") and plot.content.is_waiting
            self.shown[plot] |= set() if is_stale or not self.move else {self.move}
        return False


def _grip(window: Any, what: str) -> QPoint:
    """Where to press."""
    if what == "bare":
        return window.rect().center()
    from linviz.gui.widgets import Slider  # here, so that the bare window does not load linviz
    from linviz.views.marks import Points, Rule

    if what == "slider":
        slider = next(one for one in window.model_panel.knob.findChildren(Slider) if one.isVisible())
        return slider.mapTo(window, slider.rect().center())
    for canvas in window.stage.canvases:
        on = canvas.plot.projection
        middle, marks = on.rect.center(), list(canvas.content.marks)
        if what == "line":
            rules = [mark for mark in marks if isinstance(mark, Rule) and mark.drag and mark.x is not None]
            places = [QPointF(on.rule_point(rule).x(), on.rect.top() + 12) for rule in rules]
        elif what == "point":
            rows = [mark for mark in marks if isinstance(mark, Points) and mark.ids is not None]
            places = [on.point(x, y) for mark in rows for x, y in zip(mark.x, mark.y, strict=True)]
        else:
            window.session.set_focus(tool="brush" if what == "brush" else "select")
            places = [middle]
        if places:
            return canvas.viewport().mapTo(
                window, min(places, key=lambda at: (at - middle).manhattanLength()).toPoint()
            )
    raise LookupError(f"no {what} to drag")


def drag(window: Any, what: str, wait: Callable[[], object]) -> dict[str, float]:
    """Milliseconds between the large plot's frames and of processor time a move; the slowest plot's rate."""
    plots = [window] if what == "bare" else window.stage.canvases
    start, handle, loop = _grip(window, what), window.windowHandle(), QEventLoop()
    QTest.mousePress(handle, Qt.MouseButton.LeftButton, pos=start)
    wait()
    counter, began, busy = FrameCounter(plots), time.perf_counter(), time.thread_time()

    def move() -> None:
        """A move that comes while the window is busy is merged with the next, as a desktop does."""
        if (due := int(RATE * (time.perf_counter() - began))) > MOVES:
            loop.quit()
        elif due > counter.move:
            counter.move, turn = due, due / 8
            # A zigzag, since along one axis a circle would stand still at its ends.
            across = (1 + due / MOVES) / math.pi * math.asin(math.sin(turn))
            QTest.mouseMove(handle, start + (REACH * QPointF(across, math.cos(turn) - 1)).toPoint())
        clock.start(max(0, math.ceil(1000 * (began + (counter.move + 1) / RATE - time.perf_counter()))))

    clock = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
    clock.timeout.connect(move)
    move()
    loop.exec()
    clock.stop()
    busy, seconds = time.thread_time() - busy, MOVES / RATE
    large, slowest = len(counter.shown[plots[0]]), min(map(len, counter.shown.values()))
    QTest.mouseRelease(handle, Qt.MouseButton.LeftButton, pos=start)
    between = 1000 * seconds / large if large else math.inf
    return {"between": between, "busy": 1000 * busy / MOVES, "slowest": slowest / seconds}

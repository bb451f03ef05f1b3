"""Runs inside a window's process, in place of its event loop, and times the answers to keys and clicks."""

import json
import math
import random
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.hand import drag

QUIET_SECONDS = 0.25
IDLE_SECONDS = 2.0
GESTURES = 14
PATIENCE_SECONDS = 4.0
"""A drag starts after this long even if an error curve is still being computed, which may take minutes."""


class Stopwatch(QObject):
    """A plot has answered once it has been painted with no result still to come."""

    def __init__(self) -> None:
        super().__init__()
        (self.window,) = (widget for widget in QApplication.topLevelWidgets() if widget.isVisible())
        self.is_bare = not hasattr(self.window, "stage")
        self.plots = [view.viewport() for view in ([self.window] if self.is_bare else self.window.stage.canvases)]
        self.painted: set[QObject] = set()
        self.longest_frame = 0.0
        for plot in self.plots:
            plot.installEventFilter(self)

    @property
    def _is_settled(self) -> bool:
        return self.is_bare or self.window.engine.is_settled

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            self.painted.add(watched)
        return False

    def time(self, act: Callable[[], object], patience: float = math.inf) -> tuple[float, float]:
        """Seconds until the large plot has answered, and until all have."""
        began = large = last = now = time.perf_counter()
        while now < began + patience and (now < last + QUIET_SECONDS or not self._is_settled):
            self.painted.clear()
            before = time.perf_counter()
            act()
            # From the last turn's end, since another thread may hold the interpreter while this one sleeps.
            act, earlier, now = QApplication.processEvents, now, time.perf_counter()
            self.longest_frame = max(self.longest_frame, now - earlier)
            large = now if self.plots[0] in self.painted else large
            last = now if self.painted else last
            if now - before < 1e-4:
                time.sleep(2e-4)
        return large - began, last - began

    def turn_knob(self) -> tuple[float, float]:
        """Always onward, so that no fit comes from the cache."""
        return self.time(partial(QTest.keyClick, self.window.windowHandle(), Qt.Key.Key_BracketRight))

    def add_point(self, chance: random.Random) -> tuple[float, float]:
        size, handle = self.window.size(), self.window.windowHandle()
        at = QPoint(int(size.width() * chance.uniform(0.35, 0.6)), int(size.height() * chance.uniform(0.2, 0.42)))
        self.time(partial(QTest.mouseMove, handle, at))
        return self.time(partial(QTest.mouseClick, handle, Qt.MouseButton.LeftButton, pos=at))


def _median_ms(times: list[tuple[float, float]]) -> list[float]:
    """A click on a point adds none, and so paints nothing."""
    return [1000 * statistics.median(each) for each in zip(*(pair for pair in times if pair[1] > 0), strict=True)]


def _rest(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def _costs_at_rest() -> dict[str, float]:
    import psutil  # here, so that it is no part of the start

    window, children = psutil.Process(), psutil.Process().children()
    _rest(IDLE_SECONDS)  # for the last autosave
    before = sum(sum(process.cpu_times()[:2]) for process in (window, *children))
    _rest(IDLE_SECONDS)
    busy = sum(sum(process.cpu_times()[:2]) for process in (window, *children)) - before
    # The processes share their libraries, which would otherwise count twice.
    memory = window.memory_info().rss + sum(child.memory_full_info().uss for child in children)
    return {"megabytes": memory / 1e6, "idle": busy / IDLE_SECONDS}


def _measure(launched: float, screen: str, extent: str) -> int:
    width, height, _, is_presenting = json.loads(screen)
    watch = Stopwatch()
    while not watch.painted:
        QApplication.processEvents()
    figures = {"start": 1000 * (time.time() - launched)}
    if extent != "start":
        if is_presenting and not watch.is_bare:
            watch.window.slide_show.start()
        watch.window.showNormal()
        watch.window.resize(width, height)
        timed = {"save": _saving, "curve": _curve, "all": _answers}.get(extent)
        watch.time(partial(_rest, 1.5), math.inf if timed else PATIENCE_SECONDS)
        watch.longest_frame = 0.0
        if timed:
            figures |= timed(watch) | _costs_at_rest()
        else:
            figures |= drag(watch.window, extent, partial(watch.time, QApplication.processEvents, PATIENCE_SECONDS))
    print(json.dumps(figures))
    if not watch.is_bare:
        watch.window.shut_down()
    return 0


def _answers(watch: Stopwatch) -> dict[str, float]:
    chance = random.Random(0)
    knob = _median_ms([watch.turn_knob() for _ in range(GESTURES)])
    point = _median_ms([watch.add_point(chance) for _ in range(GESTURES)])
    return {"knob": knob[1], "point": point[0], "all": point[1], "frame": 1000 * watch.longest_frame}


def _saving(watch: Stopwatch) -> dict[str, float]:
    """The longest frame of an autosave and then a save, after an edit that leaves the plots as they are."""
    from msgspec.structs import replace  # here, so that the bare window loads neither

    from linviz.gui.preferences import data_folder

    window, quiet = watch.window, QApplication.processEvents
    window.session.edit(lambda scene: replace(scene, data=replace(scene.data, title="Edited")))
    watch.time(quiet)
    while not any(data_folder().glob("autosave/*/record.json")):
        watch.time(quiet)
    watch.time(window.documents.save)
    while window.documents.is_modified:
        watch.time(quiet)
    return {"frame": 1000 * watch.longest_frame}


def _curve(watch: Stopwatch) -> dict[str, float]:
    """From choosing softmax for the digits until its error curve is there in rough, and until every view is exact."""
    from linviz.files.library import example_scene
    from linviz.scene.edits import choose_model, set_display

    window, scene = watch.window, choose_model(example_scene("digits"), "softmax")
    window.session.edit(lambda _: set_display(scene, views=("data", "error")))
    began, rough = time.perf_counter(), 0.0
    while not (rough and window.engine.is_settled):
        _rest(0.005)
        curve = window.stage.canvases[1].content
        rough = rough or ((curve.rough or curve.is_complete) and not curve.is_waiting and time.perf_counter())
    return {"rough": 1000 * (rough - began), "all": 1000 * (time.perf_counter() - began)}


def run(main: Callable[[], object]) -> None:
    """The last arguments are `start`, `all`, `save`, `curve` or what to drag; the screen; and the time of launch."""
    launched, screen, extent = float(sys.argv.pop()), sys.argv.pop(), sys.argv.pop()
    QApplication.exec = lambda *_: _measure(launched, screen, extent)
    main()

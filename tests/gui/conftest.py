import logging
import multiprocessing

import pytest
from PySide6.QtCore import QEvent

from linviz.gui import engine
from linviz.gui.stage import gliding
from linviz.gui.window import Window
from linviz.scene.history import Work
from linviz.scene.scene import Scene
from linviz.scene.sources import opening_scene
from linviz.worker.client import Worker
from tests.gui.driver import Driver

pytest.register_assert_rewrite("tests.gui.inspection")


class SharedWorker(Worker):
    """Starting a process takes a second, so one serves each test's window in turn."""

    def __init__(self):
        super().__init__(lambda: self.wake())
        self.wake = None

    def lent(self, wake):
        self.wake = wake
        return self

    def take_back(self, window):
        self.wake, window.engine.worker = lambda: None, Worker(lambda: None)
        self.want([])


@pytest.fixture(scope="package")
def worker():
    shared = SharedWorker()
    yield shared
    shared.stop()
    assert not multiprocessing.active_children()


@pytest.fixture
def launch(qapp, worker, tmp_path, monkeypatch, caplog):
    """Opens a window on a scene or some work, in place of the last. A logged error fails the test."""
    monkeypatch.setenv("LINVIZ_DATA", str(tmp_path / "data" / "linviz"))
    monkeypatch.setattr(engine, "Worker", worker.lent)
    monkeypatch.setattr(gliding, "GLIDE_MS", 0)
    monkeypatch.setattr(gliding, "GHOST_MS", 0)
    qapp.setStyle("Fusion")
    qapp.clipboard().clear()
    drivers = []

    def close():
        while drivers:
            driver = drivers.pop()
            driver.attendant.stop()
            worker.take_back(driver.window)
            driver.window.shut_down()
            driver.window.hide()
            driver.window.deleteLater()
            qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            assert not driver.attendant.unexpected
            assert not driver.attendant.replies

    def launch(start=None):
        close()
        start = start or opening_scene()
        drivers.append(Driver(Window(Work(start) if isinstance(start, Scene) else start)))
        return drivers[0]

    yield launch
    close()
    assert not [record.getMessage() for record in caplog.get_records("call") if record.levelno >= logging.ERROR]


@pytest.fixture
def app(launch):
    """The window as it opens: a noisy sine with a ridge fit."""
    return launch()

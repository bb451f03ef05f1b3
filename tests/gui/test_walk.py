"""A seeded random walk through the real window. `--walk 20000 -n0 -s` is the long one, and prints its progress.

The seed fixes the choices, but not which results arrive between two actions, so a failure reports its last
actions and leaves its scene in a file.
"""

import logging
import multiprocessing
import sys
from concurrent.futures import Future
from time import monotonic

import pytest
from PySide6.QtCore import QEventLoop, QTimer, qInstallMessageHandler
from PySide6.QtGui import QPixmapCache

from linviz.catalog import all_models
from linviz.catalog.parameters import Values
from linviz.files.library import bundled_lesson, lesson_files
from linviz.files.scenes import save_lesson
from linviz.gui import engine
from linviz.gui.application import BITMAP_KILOBYTES
from linviz.gui.command import TOOLS
from linviz.views.registry import all_views
from linviz.worker.client import Worker
from tests.gui.attendant import Answer
from tests.gui.driver import run_events
from tests.gui.inspection import check_against_fresh_analysis, check_words
from tests.gui.memory import usage
from tests.gui.walk import Walker

SETTLE_EVERY = 15
PATIENCE_SECONDS = 2
"""Some analyses take minutes. The walk moves on, as a user would, and compares as soon as the window has settled."""
GLANCE_SECONDS = 0.1
MOST_OWED = 5
"""Comparisons that may be outstanding at the end, because the last scenes were slow."""
LONG = 20_000
"""Actions enough to come by every model and view, and to go on for 10,000 after the caches have filled."""
SAMPLE_EVERY = 250
MOST_MEGABYTES = 450
ALLOWED_GROWTH = {
    "in_use_megabytes": 10,
    "worker_megabytes": 50,
    "qt_objects": 150,
    "python_objects": 5000,
    "threads": 2,
}
"""In 10,000 actions. The worker is younger, and imports parts of SciPy as it needs them."""
STATES = {
    "grouped rows": lambda session: session.scene.data.dealing.groups,
    "filled gaps": lambda session: session.scene.columns.fill,
    "an exercise": lambda session: session.work.step.exercise,
    "a page of text": lambda session: session.work.step.page,
    "presenting": lambda session: session.focus.is_presenting,
}
log = logging.getLogger("linviz")


def compare_once_settled(walker, seconds):
    """Whether it settled in that time."""
    window, deadline = walker.window, monotonic() + seconds
    window.stage.canvases[0].setFocus()  # enters what is half typed

    def is_settled():
        walker.finish_dialogs()
        return window.engine.is_drawn and not window.documents.loader.is_busy

    for _ in range(3):  # a frame may add controls, whose layout calls for another
        walker.app.wait_until(lambda: is_settled() or monotonic() > deadline)
    if not is_settled():
        return False
    assert window.navigator._running or not window.session.is_in_gesture
    check_words(window)
    check_against_fresh_analysis(window)
    return True


def everything(window):
    """The names of what a long walk must come by. A setting that only another one brings out is left to chance."""
    settings = (one for model in all_models().values() for one in model.parameters if one.applies(Values()))
    entries = (entry.text() for menu in window.menus.values() for entry in menu.actions())
    lessons = (bundled_lesson(name).title for name in lesson_files())
    names = (one.name for one in (*all_models().values(), *all_views(), *settings))
    return {*STATES, *names, *entries, *lessons, *(tool for tool, *_ in TOOLS)} - {"", "&Quit"}


def in_use(app):
    settings, lesson = app.scene.settings, app.session.work.lesson
    states = (name for name, holds in STATES.items() if holds(app.session))
    return {*states, settings.model, *dict(settings.pairs), *app.views, app.session.focus.tool, lesson and lesson.title}


def log_qt_message(kind, context, message):
    """Except those about being offscreen, and about a drag that leaves the window."""
    if not message.startswith(("This plugin does not support", "Mouse event at")):
        log.error("Qt says: %s", message)


@pytest.fixture
def walker(launch, request, tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "Worker", Worker)  # its own, to kill
    monkeypatch.setattr(sys, "excepthook", lambda *error: log.error("Uncaught", exc_info=error))
    QPixmapCache.setCacheLimit(BITMAP_KILOBYTES)  # as in the app
    walker = Walker(launch(), request.config.getoption("--walk-seed"), tmp_path / "files")
    handler = qInstallMessageHandler(log_qt_message)
    yield walker
    qInstallMessageHandler(handler)
    walker.window.engine.stop()
    save_lesson(walker.app.session.work.as_saved, tmp_path / "last.linviz")
    print(*walker.trail, walker.app.session.focus, f"The scene is in {tmp_path / 'last.linviz'}", sep="\n")


@pytest.mark.no_qt_log
@pytest.mark.qt_no_exception_capture
def test_a_random_walk(walker, request, caplog):
    in_an_event_loop(lambda: walk(walker, request.config.getoption("--walk"), caplog))


def in_an_event_loop(run):
    """As in the app. Outside one, a dialog's own loop deletes closed widgets that are still handling a click."""
    loop, outcome = QEventLoop(), Future()

    def attempt():
        try:
            outcome.set_result(run())
        except BaseException as failure:
            outcome.set_exception(failure)
        loop.quit()

    QTimer.singleShot(0, attempt)
    loop.exec()
    outcome.result()


def walk(walker, count, caplog):
    app, others = walker.app, multiprocessing.active_children()
    began, compared, samples, seen, was_idle = monotonic(), 0, [], set(), True
    others = [process for process in others if process is not app.window.engine.worker.process]
    for done in range(1, count + 1):
        # Only a worker that lives long can be seen to grow, and a job that is cut short thrice is given up.
        walker.may_kill = done <= LONG / 4 and was_idle
        walker.act()
        if compared < done // SETTLE_EVERY:
            compared += compare_once_settled(walker, GLANCE_SECONDS if done % SETTLE_EVERY else PATIENCE_SECONDS)
            was_idle = app.window.engine.is_settled
        check_words(app.window)
        assert not [record for record in caplog.records if record.levelno >= logging.ERROR], f"at action {done}"
        seen |= in_use(app)
        if done % SAMPLE_EVERY == 0:
            samples.append(usage(app.window))
            tally = f"{walker.kills} kills, {compared} of {done // SETTLE_EVERY} compared"
            print(f"{done} actions, {monotonic() - began:.0f} s, {tally}, {samples[-1]}", flush=True)

    walker.leave_the_slide()
    app.attendant.improvise = Answer.Discard
    app.choose("File", "New")
    assert compare_once_settled(walker, 120)
    assert compared >= count // SETTLE_EVERY - MOST_OWED
    app.choose("File", "Quit")
    run_events()
    assert not app.window.isVisible()
    assert set(multiprocessing.active_children()) <= set(others)

    if count >= LONG:
        missed = everything(app.window) - seen - {name for topic, name in walker.tried if topic == "menu"}
        assert not missed
        assert max(one.window_megabytes for one in samples) < MOST_MEGABYTES
        # Each depends on the scene of the moment, so it is the floor of 2,500 actions that must not rise.
        width, apart = 2_500 // SAMPLE_EVERY, 10_000 // SAMPLE_EVERY
        for name, allowed in ALLOWED_GROWTH.items():
            figures = [getattr(one, name) for one in samples]
            assert min(figures[-width:]) < min(figures[-width - apart : -apart]) + allowed, name

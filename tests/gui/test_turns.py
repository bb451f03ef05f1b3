"""What is drawn while the hand moves, and once it rests. The tests say when it rests, so no clock has a say."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QSignalBlocker

from linviz.gui import engine
from linviz.jobs.job import CACHE, Outcome
from linviz.scene.edits import choose_model
from linviz.scene.history import Work
from linviz.scene.sources import opening_scene
from linviz.views.marks import Shade, look_alike
from linviz.worker.scheduler import Pending, Scheduler
from tests.gui.driver import run_events
from tests.scenes import configured
from tests.worker.gated_jobs import gated


@pytest.fixture
def moving(launch, monkeypatch):
    """Opens a scene in a window whose hand never rests by itself, and whose analyses never run out of time."""
    monkeypatch.setattr(engine, "HAND_RESTS_MS", 10**8)
    monkeypatch.setattr(Scheduler, "_checkpoint", lambda *_: None)
    monkeypatch.setattr(Scheduler, "_was_slow", lambda *_: False)

    def opened(scene):
        app = launch(Work(scene))
        app.is_hurried = True
        return app

    return opened


def rest(app):
    app.window.engine._hand_timer.timeout.emit()
    app.settle()


def alike(marks, others):
    return len(marks) == len(others) and all(map(look_alike, marks, others))


def shown(app):
    return {view: list(app.canvas(view).content.marks) for view in app.views}


def test_the_large_plot_follows_each_move_and_the_rest_take_turns(moving):
    app = moving(opening_scene())
    start, bars, redrawn = app.at_row(3), app.window.model_panel.errors, []
    with app.holding(start) as move_to:
        # Any timer may ask for a further frame, which would take the next turn. Here each move gets exactly one.
        with QSignalBlocker(app.window.engine._frame):
            app.window.engine.draw()
            for step in range(1, 7):
                before, summary = shown(app), bars.summary
                move_to(start + QPoint(0, 8 * step))
                run_events()
                app.window.engine.draw()
                changed = {view for view, marks in shown(app).items() if not alike(marks, before[view])}
                redrawn.append(changed | ({"bars"} if bars.summary != summary else set()))
        rest(app)
        rested, summary = shown(app), bars.summary
        app.session.touch()
        app.window.engine.draw_first()
        assert all(alike(marks, rested[view]) for view, marks in shown(app).items())
        assert bars.summary == summary
    assert all("data" in parts and len(parts) == 2 for parts in redrawn), redrawn
    assert set.union(*redrawn[:3]) == set.union(*redrawn[3:]) == {"data", "path", "error", "bars"}


def test_a_small_plot_in_the_hand_follows_each_move(moving):
    app = moving(opening_scene())
    with app.holding(app.at_share(0.3, 0.9, "path")) as move_to:
        for share in (0.4, 0.5, 0.6):
            before = shown(app)
            move_to(app.at_share(share, 0.9, "path"))
            run_events()
            assert not any(alike(shown(app)[view], before[view]) for view in ("data", "path"))


def test_regions_are_coarse_but_current_in_motion_and_fine_at_rest(moving):
    app = moving(configured(choose_model(opening_scene("classification"), "knn"), k=1))
    start, fine = app.at_row(3), app.drawn().one(Shade).slots.size
    with app.holding(start) as move_to:
        for share in (0.1, 0.9):
            move_to(app.at_share(share, 0.9))
            run_events()
            slots = app.drawn().one(Shade).slots
            assert slots.size < fine / 2
            under_the_hand = slots[tuple(np.round(np.array([0.9, share]) * (np.array(slots.shape) - 1)).astype(int))]
            assert under_the_hand == app.rows[3][2]
        rest(app)
        assert app.drawn().one(Shade).slots.size == fine


def test_a_part_that_waits_for_its_turn_keeps_its_place_with_the_worker_until_the_answer_comes(tmp_path):
    scheduler = Scheduler()
    with pytest.raises(Pending), scheduler.allowing(1.0, turn=2):
        gated(tmp_path)
    scheduler.start_frame(skipped={1, 2})
    (job,) = scheduler.wanted
    CACHE.put(job, Outcome())
    scheduler.start_frame(skipped={0, 2})
    assert scheduler.wanted == []

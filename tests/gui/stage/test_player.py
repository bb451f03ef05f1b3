"""Stepping through a solver."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from linviz.gui.stage import solver_player as player
from linviz.views.marks import Handle
from tests.views.drawn import scene_from


@pytest.fixture
def robust(launch):
    return launch(scene_from("outliers", "robust"))


def step_on_show(app):
    return int(app.window.stage.player.caption.text().partition(" of ")[0])


def test_steps_go_either_way_and_the_last_is_the_fit(robust):
    app, fit = robust, robust.curve
    app.type("n")
    start = app.curve
    assert step_on_show(app) == 0
    app.push("Step on")
    assert step_on_show(app) == 1
    assert 0 < np.abs(app.curve - fit).max() < np.abs(start - fit).max()
    app.type("N")
    assert app.curve == pytest.approx(start)
    app.slide("Solver step", 0, 0.5)
    assert step_on_show(app) > 1
    app.slide("Solver step", 0.5, 1)
    assert app.curve == pytest.approx(fit)
    assert not app.find("Undo").isEnabled()


def test_the_slider_can_be_scrubbed_to_its_end_and_back(robust):
    robust.type("n")
    robust.slide("Solver step", 0, 1, 0)
    assert step_on_show(robust) == 0


def test_space_plays_to_the_end(robust, monkeypatch):
    monkeypatch.setattr(player, "STEP_MS", (0, 0))
    app, fit, steps = robust, robust.curve, []
    app.session.changed.connect(lambda: steps.append(app.session.focus.step))
    app.type(" ")
    app.wait_until(lambda: not app.session.focus.is_playing)
    app.settle()
    played = list(dict.fromkeys(step for step in steps if step is not None))
    assert app.curve == pytest.approx(fit)
    app.type("N")
    assert played == list(range(step_on_show(app) + 1))


def test_space_pauses(robust, monkeypatch):
    monkeypatch.setattr(player, "STEP_MS", (10**6, 10**6))
    robust.type(" ")
    assert robust.session.focus.is_playing
    robust.type(" ")
    assert (robust.session.focus.is_playing, step_on_show(robust)) == (False, 0)


def test_a_closed_form_gives_way_to_descent_or_says_that_it_has_no_steps(app):
    app.type("n")
    assert "gradient descent" in app.toast
    assert step_on_show(app) == 0
    app.pick("Model", "Best subset")
    app.type("n")
    assert "no steps" in app.toast


def test_a_cluster_center_can_be_dragged(launch):
    app = launch(scene_from("blobs", "kmeans"))
    center, rows = app.drawn().all(Handle)[0], {row: place[:2] for row, place in app.rows.items()}
    start = app.at(center.x, center.y)
    app.drag(start, start + QPoint(40, 20))
    assert start + QPoint(40, 20) in [app.at(*placed) for placed in app.scene.start]
    assert {row: place[:2] for row, place in app.rows.items()} == rows

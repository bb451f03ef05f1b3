"""Jumps glide and leave a ghost, and side plots refit their axes once the hand lets go."""

import numpy as np
import pytest
from PySide6.QtCore import QVariantAnimation

from linviz.catalog.common import LAMBDA
from linviz.controls.actions import take_best
from linviz.gui.stage import gliding
from linviz.scene.sources import opening_scene
from linviz.views.marks import Handle, Line


@pytest.fixture
def app(launch, monkeypatch):
    """Its glides are so slow that the test moves them on."""
    monkeypatch.setattr(gliding, "GLIDE_MS", 600_000)
    app = launch()
    app.is_hurried = True
    return app


def glide_to(app, share):
    app.wait_until(lambda: app.session.is_in_gesture)
    app.window.findChild(gliding.Glider).findChild(QVariantAnimation).setCurrentTime(round(share * gliding.GLIDE_MS))
    app.wait_until(lambda: app.window.engine.is_drawn)
    return app.value(LAMBDA.label)


def ghosts(app):
    return app.drawn().all(Line, color="fit", alpha=0.3)


def click_the_star(app):
    star = app.drawn("error").one(Handle, label="best")
    app.click(app.at(star.x, star.y, "error"))


@pytest.mark.parametrize("jump", [lambda app: app.push("★ Best λ"), lambda app: app.type("*"), click_the_star])
def test_a_jump_glides_to_its_value_in_one_step_of_undo_and_leaves_a_ghost(app, jump):
    start, curve, best = app.scene, app.drawn().one(Line, color="fit", width=3.0), take_best(app.scene)
    jump(app)
    assert start.settings[LAMBDA] < glide_to(app, 0.4) < glide_to(app, 0.7) < best.settings[LAMBDA]
    assert (glide_to(app, 1), app.scene) == (best.settings[LAMBDA], best)
    (ghost,) = ghosts(app)
    assert ghost.y == pytest.approx(curve.y)
    app.press("Ctrl+Z")
    app.settle()
    assert (app.scene, ghosts(app), app.session.history.can_undo) == (start, [], False)


def test_any_input_ends_a_glide_at_its_goal(app):
    start = app.scene
    app.push("☆ Take 1 SE")
    assert glide_to(app, 0.5) < app.scene.settings[LAMBDA]
    app.type("s")
    app.settle()
    assert app.session.context.scene is app.scene is not start
    assert not ghosts(app)


def heights(app, view):
    return np.concatenate([np.asarray(line.y) for line in app.drawn(view).all(Line)])


def is_in_frame(app, view):
    bottom, top = app.limits(view)[2:]
    return bottom <= np.nanmin(heights(app, view)) and np.nanmax(heights(app, view)) <= top


@pytest.mark.parametrize(
    ("task", "view", "keys", "start", "end"),
    [("regression", "path", "", (0.5, 0.53), (0.485, 0.98)), ("clustering", "elbow", "[[", (0.7, 0.6), (0.98, 0.98))],
)
def test_a_side_plot_holds_still_during_a_drag_and_refits_after_it(launch, task, view, keys, start, end):
    app = launch(opening_scene(task))
    app.type(keys)  # a lone center stays clear of the point that is dragged
    app.push("Clear")
    for place in [(0.48, 0.5), (0.5, 0.53), (0.53, 0.5), (0.45, 0.45), (0.3, 0.2), (0.7, 0.6)]:
        app.click(app.at_share(*place))
    assert is_in_frame(app, view)
    limits, data_limits = app.limits(view), app.limits()
    with app.holding(app.at_share(*start)) as move_to:
        move_to(app.at_share(*end))
        assert app.limits(view) == limits
        assert not is_in_frame(app, view)
    assert is_in_frame(app, view)
    assert app.limits() == data_limits

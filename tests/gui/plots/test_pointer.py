"""Drawing, moving and removing points, and moving the view."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from linviz.scene.history import Work
from linviz.scene.sources import opening_scene
from linviz.views.marks import Line, Points, Shade
from tests.gui.driver import Button, Modifier
from tests.scenes import configured, lesson_of

EMPTY_SPOT = (0.15, 0.1)


def training_row(app):
    """The one nearest the middle."""
    middle = app.at_share(0.5, 0.5)
    rows = [row for row, (_, _, color) in app.rows.items() if color == "train"]
    return min(rows, key=lambda row: (app.at_row(row) - middle).manhattanLength())


def test_a_click_adds_a_point_and_a_right_click_removes_it(app):
    rows, curve, spot = app.rows, app.curve, app.at_share(*EMPTY_SPOT)
    assert not app.shows("train", spot)
    app.click(spot)
    (added,) = app.rows.keys() - rows.keys()
    assert app.at_row(added) == spot
    assert app.shows("train", spot)
    assert not np.allclose(app.curve, curve)
    app.click(spot, Button.RightButton)
    assert app.rows == rows
    assert app.curve == pytest.approx(curve)
    assert not app.shows("train", spot)


def test_a_click_may_slip(app):
    count, limits, spot = len(app.rows), app.limits(), app.at_share(*EMPTY_SPOT)
    app.drag(spot, spot + QPoint(3, 2))
    assert (len(app.rows), app.limits()) == (count + 1, limits)


def test_the_fit_and_its_path_follow_a_drag_which_is_one_step_of_undo(app):
    row, rows = training_row(app), app.rows
    start, limits = app.at_row(row), [app.limits(view) for view in app.views]
    with app.holding(start) as move_to:
        for rise in (30, 60):
            curve, path = app.curve, app.drawn("path").all(Line)[0].y
            move_to(start - QPoint(0, rise))
            assert app.at_row(row) == start - QPoint(0, rise)
            assert not np.allclose(app.curve, curve)
            assert not np.allclose(app.drawn("path").all(Line)[0].y, path, equal_nan=True)
            assert [app.limits(view) for view in app.views] == limits
    moved = app.rows
    app.press("Ctrl+Z")
    assert app.rows == rows
    assert not app.find("Undo").isEnabled()
    app.push("Redo")
    assert app.rows == moved


def test_undo_in_the_middle_of_a_drag_ends_it(app):
    rows, start = app.rows, app.at_row(training_row(app))
    with app.holding(start) as move_to:
        move_to(start + QPoint(0, 30))
        app.press("Ctrl+Z")
        move_to(start + QPoint(0, 60))
    assert app.rows == rows


def test_a_key_in_the_middle_of_a_drag_is_not_lost(app):
    row = training_row(app)
    start = app.at_row(row)
    with app.holding(start) as move_to:
        move_to(start + QPoint(0, 30))
        app.type("-")
        move_to(start + QPoint(0, 60))
    assert (app.number("Degree"), app.at_row(row)) == ("8", start + QPoint(0, 60))


def test_a_drag_does_not_reach_into_the_next_step_of_a_lesson(launch):
    first, second = opening_scene(), configured(opening_scene(), degree=2)
    app = launch(Work.of(lesson_of(first, second)))
    start = app.at_row(training_row(app))
    with app.holding(start) as move_to:
        move_to(start + QPoint(0, 30))
        app.press("PgDown")
        move_to(start + QPoint(0, 60))
    assert app.scene == second


def test_a_point_dragged_out_of_sight_gets_an_arrow_until_the_view_is_refitted(app):
    row, limits = training_row(app), app.limits()
    app.choose("Edit", "Select tool")
    edge = QPoint(app.at_row(row).x(), app.at_share(0, 0).y() - 9)
    before = app.screen()[edge.y(), edge.x() - 1 : edge.x() + 2]
    app.push("Residuals")
    app.drag(app.at_row(row), edge + QPoint(0, 80))
    assert app.limits() == limits
    assert app.rows[row][1] < limits[2]
    assert app.screen()[edge.y(), edge.x() - 1 : edge.x() + 2].min() < before.min() - 60
    app.type("f")
    assert app.limits()[2] < app.rows[row][1]


def test_the_brush_sprays_and_the_eraser_wipes_in_one_step_each(app):
    app.push("Clear")
    stroke = [app.at_share(across, 0.5) for across in (0.2, 0.5, 0.8)]
    app.type("d")
    app.drag(*stroke)
    sprayed = app.rows
    assert len(sprayed) > 20
    assert max(abs(app.at_row(row).y() - stroke[0].y()) for row in sprayed) < 40
    app.push("Erase")
    app.drag(*stroke[:2])
    assert len(sprayed) / 4 < len(app.rows) < 0.7 * len(sprayed)
    app.press("Ctrl+Z")
    assert app.rows == sprayed
    app.press("Ctrl+Z")
    assert not app.rows


def test_a_box_selects_points_to_move_relabel_and_delete(launch):
    app = launch(opening_scene("classification"))
    rows, corner, far = app.rows, app.at_share(0.01, 0.99), app.at_share(0.5, 0.01)
    boxed = {row for row in rows if app.at_row(row).x() < far.x()}
    app.type("s")
    app.drag(corner, far)
    assert app.session.focus.selection == boxed
    assert len(app.drawn().one(Points, color="accent", size=20).x) == len(boxed)

    grip = app.at_row(min(boxed))
    app.drag(grip, grip + QPoint(20, 0))
    shifts = {row: app.rows[row][0] - x for row, (x, _, _) in rows.items()}
    assert {row for row, shift in shifts.items() if shift} == boxed
    assert np.ptp([shifts[row] for row in boxed]) < 1e-9

    app.type("2")
    assert {app.rows[row][2] for row in boxed} == {1}
    app.press("Del")
    assert app.rows.keys() == rows.keys() - boxed


def test_a_digit_chooses_the_class_to_draw_and_a_new_class_gets_a_region(launch):
    app = launch(configured(opening_scene("classification"), lam=0.01))
    rows, new = app.rows, 4
    app.type("5")
    app.click(app.at_share(0.03, 0.05))
    assert [app.rows[row][2] for row in app.rows.keys() - rows.keys()] == [new]
    assert new in app.drawn().one(Shade).slots


def test_pan_zoom_and_refit_leave_the_scene_alone(app):
    scene, limits, spot = app.scene, app.limits(), app.at_share(*EMPTY_SPOT)
    row = training_row(app)
    place = app.at_row(row)
    app.drag(spot, spot + QPoint(40, 0))
    assert app.at_row(row) == place + QPoint(40, 0)
    app.drag(app.at_row(row), place, keys=Modifier.ControlModifier)
    assert app.limits() == pytest.approx(limits)
    app.wheel(place, 3)
    assert app.limits()[1] - app.limits()[0] < 0.7 * (limits[1] - limits[0])
    assert (app.at_row(row) - place).manhattanLength() <= 12
    app.type("f")
    assert app.limits() == limits
    app.type("z")
    assert app.limits()[0] > limits[0]
    app.type("Z")
    assert app.limits() == pytest.approx(limits)
    assert app.scene is scene


def test_a_wild_curve_leaves_the_frame_without_rescaling_it(app):
    limits = app.limits()
    app.enter("Penalty λ", "0")
    app.enter("Degree", "15")
    assert np.abs(app.curve).max() > 2 * limits[3]
    assert app.limits() == limits


def test_each_task_keeps_its_points_and_its_model(app):
    app.click(app.at_share(*EMPTY_SPOT))
    app.pick("Model", "Lasso")
    drawn = app.rows
    app.push("Classification")
    app.click(app.at_share(0.03, 0.05))
    labeled = app.rows
    assert app.drawn().all(Shade)
    app.press("Ctrl+1")
    assert (app.rows, app.find("Model").currentText()) == (drawn, "Lasso")
    app.press("Ctrl+2")
    assert app.rows == labeled


def test_a_log_axis_survives_being_zoomed_all_the_way_out(app):
    app.wheel(app.at_share(0.5, 0.5, "error"), -60)
    assert app.limits("error")[:2] == (1e-250, 1e250)
    assert "10²⁰⁰" in app.tick_labels("error", "bottom")


def test_a_test_row_under_the_pointer_leaves_no_trace_when_it_is_hidden(app):
    app.type("t")
    app.hover(app.at_row(next(row for row, (_, _, color) in app.rows.items() if color == "test")))
    assert app.drawn().all(Points, color="accent", alpha=0.3)
    app.type("t")
    assert not app.drawn().all(Points, color="accent", alpha=0.3)

"""The knobs, and the ways to see overfitting."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from linviz.catalog.common import LAMBDA
from linviz.scene.tables.table import TEST, TRAIN
from linviz.views.marks import Handle, Line, Points, Rule
from tests.scenes import noisy_cells, scene_with
from tests.views.drawn import scene_from


def lambdas_on_show(app):
    lines = (app.drawn(view).one(Rule, color="fit").x for view in ("path", "error"))
    return {app.value("Penalty λ"), app.scene.settings[LAMBDA], *lines}


def on_knob_line(app, view):
    return QPoint(app.at(app.scene.settings[LAMBDA], 0, view).x(), app.at_share(0, 0.7, view).y())


def errors(app):
    return {name: line.text for name, line in app.window.model_panel.errors.summary.lines.items() if name != "guessing"}


def curves(app):
    """All but the fit and the truth."""
    return [line for line in app.drawn().all(Line) if line.label and line.color not in ("fit", "truth")]


def test_lambda_is_one_value_however_it_is_turned(app):
    ways = (
        lambda: app.slide("Penalty λ", 0.5, 0.7),
        lambda: app.enter("Penalty λ", "0.037"),
        lambda: app.type("]"),
        lambda: app.drag(on_knob_line(app, "path"), app.at_share(0.4, 0.5, "path")),
        lambda: app.drag(on_knob_line(app, "error"), app.at_share(0.6, 0.5, "error")),
    )
    slider, ranges, seen = app.slider("Penalty λ"), [app.limits(view) for view in app.views], {}
    for turn in ways:
        curve = app.curve
        turn()
        (value,) = lambdas_on_show(app)
        seen[value] = slider.value()
        assert not np.allclose(app.curve, curve)
        assert [app.limits(view) for view in app.views] == ranges
    assert {0.037, 0.05} < seen.keys()
    assert sorted(seen, key=seen.get) == sorted(seen)
    app.press(*["Ctrl+Z"] * len(ways))
    assert lambdas_on_show(app) == {1e-5}


def test_lambda_reaches_zero_and_comes_back(app):
    ways = (
        lambda: app.slide("Penalty λ", 0.5, 0),
        lambda: app.enter("Penalty λ", "0"),
        lambda: app.type("[" * 15),
        lambda: app.drag(on_knob_line(app, "path"), app.at_share(-0.1, 0.5, "path")),
    )
    for turn in ways:
        turn()
        assert lambdas_on_show(app) == {0}
        app.type("]")
        assert min(lambdas_on_show(app)) > 0


def test_a_field_shows_a_number_as_the_title_does_and_takes_either_spelling(app):
    for typed, value, shown in (("2.5e-7", 2.5e-7, "2.5×10⁻⁷"), ("3×10⁻⁶", 3e-6, "3×10⁻⁶"), ("10⁶", 1e6, "10⁶")):
        app.enter("Penalty λ", typed)
        assert (app.scene.settings[LAMBDA], app.number("Penalty λ")) == (value, shown)
        assert app.drawn().all(Line, label=f"ridge, λ = {shown}, degree 9")


@pytest.mark.parametrize("text", ["-1", "1e999", "1.2.3"])
def test_a_bad_value_is_refused_and_gives_way_to_the_real_one(app, text):
    app.enter("Penalty λ", text)
    assert app.toast
    assert lambdas_on_show(app) == {1e-5}


def test_the_lasso_shows_its_zeros(launch):
    app = launch(scene_from("diabetes", "lasso"))
    app.slide("Penalty λ", 0.5, 1)
    assert "10 at zero" in app.drawn("path").texts
    app.slide("Penalty λ", 0.5, 0)
    assert not [text for text in app.drawn("path").texts if "at zero" in text]


def test_from_an_overfitted_curve_to_the_best_lambda_and_its_test_error(app):
    before, best = errors(app), app.drawn("error").one(Handle, label="best")
    app.click(app.at(best.x, best.y, "error"))
    assert lambdas_on_show(app) == {best.x}
    app.press("Ctrl+Z")
    app.push("★ Best λ")
    assert lambdas_on_show(app) == {best.x}
    after = errors(app)
    assert float(after["held out"]) < float(before["held out"])
    assert float(after["train"]) > float(before["train"])
    assert "test" not in after
    assert not app.drawn().all(Points, color="test")
    app.push("Test rows")
    assert len(app.rows) == len(app.scene.data.table)
    assert app.drawn("error").one(Points, label="test").y[0] == pytest.approx(float(errors(app)["test"]), 0.01)


def test_shares_are_typed_or_dragged(app):
    split = app.window.data_panel.split
    app.enter("validation share", "50")
    app.enter("test share", "0")
    assert [count.text() for count in split.counts] == ["19", "19", "0"]
    assert [color for _, _, color in app.rows.values()].count("validation") == 19
    app.enter("test share", "60%")
    assert "less than 1" in app.toast
    assert app.number("test share") == "0%"
    app.drag(app.place_of(split.bar, 0.5), app.place_of(split.bar, 0.8), app.place_of(split.bar, 1))
    assert [count.text() for count in split.counts] == ["38", "0", "0"]


def test_points_drawn_into_other_sets_change_no_fit(app):
    before, count = app.drawn().one(Line, color="fit", width=3.0), len(app.rows)
    app.push("validation")
    app.click(app.at_share(0.15, 0.1))
    app.push("test")
    app.click(app.at_share(0.25, 0.1))
    assert "hidden" in app.toast
    assert (len(app.rows), app.scene.data.table.sets.values[-1]) == (count + 1, TEST)
    # The line gains a vertex at each new point, so it is compared where it had vertices before.
    after = app.drawn().one(Line, color="fit", width=3.0)
    assert np.interp(before.x, after.x, after.y) == pytest.approx(before.y)


def test_a_pin_keeps_its_curve_and_errors_across_models(app):
    fit, scores = app.drawn().one(Line, color="fit", width=3.0), errors(app)
    app.type("p")
    app.pick("Model", "Lasso")
    app.enter("Penalty λ", "1")
    assert app.drawn().one(Line, color="pin0").y == pytest.approx(fit.y)
    pinned, current, _ = app.window.model_panel.named.listed.lines
    assert pinned.cells == scores != current.cells
    app.push("Remove the pins")
    assert not app.drawn().all(Line, color="pin0")


def test_a_fold_shows_its_held_out_points_and_its_fit(app):
    app.pick("Validation", "5 folds")
    held = []
    for fold in "12345":
        app.enter("Show fold", fold)
        held += list(app.drawn().one(Points, label="held out").x)
        assert len(curves(app)) == 1
    table = app.scene.data.table
    assert sorted(held) == sorted(table["x"].values[table.sets.values == TRAIN])


def test_hovering_previews_a_fit_without_changing_the_scene(app):
    scene = app.scene
    app.hover(app.at_share(0.97, 0.5, "error"))
    (preview,) = curves(app)
    assert np.ptp(preview.y) < 0.1 * np.ptp(app.curve)
    app.hover(app.at_row(next(row for row, (_, _, color) in app.rows.items() if color == "train")))
    (without,) = curves(app)
    assert "without" in without.label
    app.hover(QPoint(5, 400))
    assert not curves(app)
    assert app.scene is scene


def test_an_automatic_delta_holds_still_during_a_drag(launch):
    app = launch(scene_from("outliers", "robust"))
    (name,) = (one.control.parameter.label for one in app.window.model_panel.knob.widgets.values())
    before = app.number(name)
    assert before.startswith("auto ")
    app.type("s")
    app.drag(app.at_share(0.01, 0.99), app.at_share(0.5, 0.01))
    start = app.at_row(min(app.session.focus.selection))
    with app.holding(start) as move_to:
        move_to(start + QPoint(0, 70))
        assert app.number(name) == before
    assert app.number(name).startswith("auto ")
    assert app.number(name) != before


def test_a_typed_input_gets_a_prediction(app):
    readouts = app.window.model_panel.readouts
    app.push(readouts.inputs)
    app.type("0.5")
    fit = app.drawn().one(Line, color="fit", width=3.0)
    assert float(readouts.prediction.text().removeprefix("y = ").replace("−", "-")) == pytest.approx(
        np.interp(0.5, fit.x, fit.y), abs=0.01
    )


def test_the_error_curve_frames_its_valley_and_offers_the_simplest_choice_and_another_deal(launch):
    app = launch(scene_from("diabetes", "lasso"))
    low, high = app.limits("error")[2:]
    assert 45 < low < app.drawn("error").one(Handle, label="best").y < high < 70
    simplest = app.drawn("error").one(Handle, label="1 SE").x
    app.push("☆ Take 1 SE")
    assert app.scene.settings[LAMBDA] == simplest
    before, table = app.drawn("error").one(Line, color="validation").y, app.scene.data.table
    app.push("Reshuffle folds")
    assert not np.allclose(app.drawn("error").one(Line, color="validation").y, before)
    assert app.scene.data.table == table


def test_a_classifier_can_be_judged_by_log_loss(launch):
    app = launch(scene_with(noisy_cells(3), "softmax"))
    app.pick("Score", "Log loss")
    drawn = app.drawn("error")
    assert drawn.frame.y.label == "log loss"
    assert drawn.one(Line, color="train").y[-1] == pytest.approx(np.log(3), abs=0.05)


def test_the_split_counts_leave_out_skipped_rows(launch):
    app = launch(scene_with({"x": [1, 2, np.nan, 4, 5], "y": [1, 3, 2, np.nan, 4]}))
    assert [count.text() for count in app.window.data_panel.split.counts] == ["3", "0", "0"]


def test_a_choice_that_still_waits_is_dropped_with_its_view(app):
    app.find("☆ Take 1 SE").click()
    app.session.edit(lambda _: scene_from("iris", "qda"))
    app.settle()
    assert app.scene.settings == scene_from("iris", "qda").settings

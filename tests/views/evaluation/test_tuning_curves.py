"""The path, the error curve, bias and variance, and the learning curve."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from linviz.catalog.common import LAMBDA
from linviz.scene.edits import set_display, set_option
from linviz.scene.points import move_to_set
from linviz.scene.tables.table import TEST, VALIDATION
from linviz.views.marks import Grip, Handle, Line, Note, Points, Rule
from linviz.views.parts.tuning import SCORE
from tests.scenes import noisy_cells, scene_with
from tests.views.drawn import draw, scene_from, vertices

SLOPE = {"x": [-1.0, 1, 2], "y": [-2.0, 2, 2]}
"""On the first two rows, ridge's slope is 4/(2 + λ) and the lasso's (2 − λ/2)₊."""


def two_training_rows(model, **settings):
    return move_to_set(scene_with(SLOPE, model, **settings), [2], VALIDATION)


@pytest.mark.parametrize(
    ("model", "slope"), [("ridge", lambda lam: 4 / (2 + lam)), ("lasso", lambda lam: np.maximum(2 - lam / 2, 0))]
)
def test_the_path_is_the_closed_form(model, slope):
    drawn = draw(two_training_rows(model, lam=1.0), "path")
    lambdas, slopes = vertices(drawn.one(Line, color="term0")).T
    assert_allclose(slopes, slope(lambdas), atol=1e-12)
    assert_allclose(vertices(drawn.one(Points)), [(1, slope(1))])


@pytest.mark.parametrize("view", ["path", "error", "bias-variance"])
def test_dragging_the_line_sets_lambda_and_reaches_zero(view):
    scene = scene_from("line", "ridge")
    drawn = draw(scene, view)
    drag = drawn.one(Rule, color="fit").drag
    assert drag(scene, Grip(2.3456, 0)).settings[LAMBDA] == 2.35
    assert drag(scene, Grip(drawn.frame.x.low, 0)).settings[LAMBDA] == 0


def test_the_error_curve_marks_the_test_error_only_once_it_is_revealed():
    scene = move_to_set(scene_with(SLOPE, "ridge", lam=2.0), [2], TEST)
    assert not draw(scene, "error").all(Points, color="test")
    revealed = draw(set_display(scene, test_revealed=True), "error")
    assert_allclose(vertices(revealed.one(Points, color="test")), [(2, 0)], atol=1e-9)


def test_the_error_curves_are_rmse_and_the_star_sets_the_best_lambda():
    scene = two_training_rows("ridge")
    drawn = draw(scene, "error")
    lambdas, train = vertices(drawn.one(Line, color="train")).T
    assert_allclose(train, 2 - 4 / (2 + lambdas))
    assert_allclose(drawn.one(Line, color="validation").y, np.abs(2 - 8 / (2 + lambdas)), atol=1e-12)
    assert drawn.one(Handle, label="best").drag(scene, Grip(0, 0)).settings[LAMBDA] == pytest.approx(2, rel=0.15)


def test_a_narrow_valley_leaves_most_of_the_error_curve_in_its_frame():
    random = np.random.default_rng(0)
    columns = random.normal(size=300) + 0.3 * random.normal(size=(6, 300))
    last_component = np.linalg.svd(columns / columns.std(axis=1, keepdims=True), full_matrices=False)[2][-1]
    cells = {f"x{index}": column for index, column in enumerate(columns)}
    drawn = draw(scene_with(cells | {"y": 100 * last_component + random.normal(size=300)}, "pcr"), "error")
    held_out = drawn.one(Line, color="validation").y
    assert held_out[-2] > 3 * held_out[-1]
    assert ((drawn.frame.y.low < held_out) & (held_out < drawn.frame.y.high)).all()


def test_bias_variance_and_noise_add_up_and_trade_places():
    drawn = draw(scene_from("line", "ridge"), "bias-variance")
    bias, variance, total = (line.y for line in drawn.all(Line))
    noise = drawn.one(Rule, color="truth").y
    assert noise == pytest.approx(0.25**2)
    assert_allclose(bias + variance + noise, total)
    assert bias[0] < variance[0]
    assert bias[-1] == pytest.approx(1 / 3, rel=0.3)  # a flat fit misses 2x − 1 by about its variance


def test_both_learning_curves_approach_the_noise():
    drawn = draw(scene_from("line", "least-squares"), "learning-curve")
    train, fresh = drawn.one(Line, label="train").y, drawn.one(Line, label="fresh rows").y
    assert train[0] == pytest.approx(0, abs=1e-9)
    assert fresh[0] > 0.3
    assert_allclose([train[-1], fresh[-1]], 0.25, rtol=0.1)


def test_the_learning_curve_of_a_table_reaches_its_own_size():
    drawn = draw(scene_from("weather", "least-squares"), "learning-curve")
    assert drawn.frame.x.low < drawn.one(Rule).x == 5 < drawn.frame.x.high


def test_a_subset_of_a_fixed_size_is_not_marked_on_the_path():
    drawn = draw(scene_with(noisy_cells(rows=20), "best-subset", keep=1), "path")
    assert not drawn.all(Points) + drawn.all(Rule, color="fit")
    assert "does not choose" in drawn.one(Note).text


def test_the_error_curve_is_in_sight_where_guessing_wins():
    random = np.random.default_rng(13)
    cells = {"u": random.normal(size=600), "v": random.normal(size=600), "y": np.repeat(["no", "yes"], [287, 313])}
    drawn = draw(set_option(scene_with(cells, "logistic"), SCORE, "error"), "error")
    heights = vertices(drawn.one(Line, color="validation"))[:, 1]
    assert drawn.frame.y.low < heights.min() < heights[0] < drawn.frame.y.high

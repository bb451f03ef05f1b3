"""Coefficient bars, the coefficient table and the confusion matrix."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from linviz.scene.edits import toggle_test
from linviz.scene.points import move_to_set
from linviz.scene.tables.table import TEST, VALIDATION
from linviz.views.marks import Boxes, Line, Sheet, Text
from linviz.views.view import Hover
from tests.scenes import configured, scene_with
from tests.views.drawn import draw, scene_from, vertices, with_options

PLANE = {"u": [0.0, 4, 0, 4], "v": [0.0, 0, 6, 6], "y": [1.0, 9, -5, 3]}
"""y = 1 + 2u − v, where u and v have SDs of 2 and 3."""


@pytest.mark.parametrize(
    ("standardize", "label", "lengths"),
    [(True, "coefficient × its term's SD", [4, -3]), (False, "not standardized", [2, -1])],
)
def test_bars_are_the_coefficients_in_the_units_that_the_axis_names(standardize, label, lengths):
    drawn = draw(scene_with(PLANE, "least-squares", standardize=standardize), "coefficients")
    assert_allclose([bar.sides[0, 1] for bar in drawn.all(Boxes)], lengths)
    assert drawn.frame.x.label == label
    assert [text.text for text in drawn.all(Text, x=0)] == ["u", "v"]


def test_bars_follow_the_solver_from_zero():
    drawn = draw(scene_with(PLANE, "least-squares", solver="gd"), "coefficients", step=0)
    assert drawn.frame.title.endswith("2 of 2 at zero")


def test_a_classifier_has_a_group_of_bars_for_each_class():
    drawn = draw(scene_from("iris", "softmax"), "coefficients")
    lengths = [drawn.one(Boxes, label=name).sides[:, 1] for name in ("setosa", "versicolor", "virginica")]
    assert (lengths[0] < 0).all()
    assert (lengths[2] > 0).all()
    assert_allclose(sum(lengths), 0, atol=1e-6)


def test_thousands_of_terms_keep_their_peak_and_name_it():
    inputs = np.random.default_rng(0).normal(size=(2000, 40))
    table = {f"g{index}": column for index, column in enumerate(inputs)} | {"y": -3 * inputs[1234]}
    scene = configured(scene_with(table, "ridge"), lam=1.0)
    drawn = draw(scene, "coefficients", (300, 200))
    peak, strokes = drawn.all(Text)[0], vertices(drawn.one(Line, color="faint"))
    assert (peak.text, peak.x) == ("g1234", 1235)
    assert strokes[:, 1].min() == peak.y
    assert len(strokes) <= 600
    assert draw(scene, "coefficients", hover=Hover("coefficients", peak.x, peak.y)).texts[-1].startswith("g1234: −")


def test_the_table_for_stack_loss_is_the_published_one():
    table, summary = draw(scene_from("stackloss", "least-squares"), "inference").one(Sheet).blocks
    assert table.rows[0][3] == "t"
    assert table.rows[1] == ("intercept", "−39.92", "11.9", "−3.36", "0.0038", "−65 to −14.8", "–")
    assert table.rows[2][1:] == ("0.7156", "0.135", "5.31", "< 0.0001", "0.431 to 1", "2.91")
    assert summary.rows == [
        ("R² 0.9136, adjusted R² 0.8983",),
        ("F(3, 17) = 59.9, p < 0.0001",),
        ("σ ≈ 3.24, 95% χ² interval 2.43 to 4.86",),
        ("rank 4 of 4, residual degrees of freedom 17",),
    ]


def test_logistic_regression_is_tested_with_z():
    scene = scene_with({"x": [0.0] * 4 + [1.0] * 4, "class": list("aaababbb")}, "logistic")
    table, _ = draw(scene, "inference").one(Sheet).blocks
    assert table.rows[0][3] == "z"
    assert table.rows[2][:3] == ("x", "2.197", "1.63")  # log 9 and √(2 + 2/3)


def test_a_small_table_keeps_every_coefficient_and_scrolls():
    sheet = draw(scene_from("diabetes", "least-squares"), "inference", (300, 150)).one(Sheet)
    assert sheet.scrolls
    assert len(sheet.blocks[0].rows) == 12
    assert sheet.blocks[0].rows[0] == ("", "estimate", "SE", "t", "p", "VIF")


def test_what_is_undefined_comes_with_its_reason():
    table, summary = draw(scene_with({"x": [0.0, 1], "y": [1.0, 3]}, "least-squares"), "inference").one(Sheet).blocks
    assert table.rows[2] == ("x", "2", "–", "–", "–", "–", "1")
    assert "no residual is left" in " ".join(line for (line,) in summary.rows)


def counts_in(scene):
    """From the top left."""
    texts = sorted(draw(scene, "confusion").all(Text), key=lambda text: (-text.y, text.x))
    return [int(text.text) for text in texts if text.text.isdigit()]


def test_confusion_counts_the_chosen_rows_and_the_test_rows_only_once_revealed():
    scene = scene_with({"x": [0.0, 10, 1, 8, 9, 2], "class": list("abaabb")}, "knn", k=1)
    scene = move_to_set(move_to_set(scene, [2, 3, 4], VALIDATION), [5], TEST)
    assert counts_in(scene) == [1, 1, 0, 1]
    assert counts_in(with_options(scene, {"confusion-rows": "train"})) == [1, 0, 0, 1]
    assert counts_in(with_options(scene, {"confusion-rows": "test"})) == [1, 1, 0, 1]
    assert counts_in(toggle_test(scene)) == [0, 0, 1, 0]
    assert draw(scene, "confusion", hover=Hover("confusion", 1.5, 1.5)).texts[-1] == "a → b: 1 of 2 (50%)"


def test_rows_without_an_answer_have_a_column_of_their_own():
    scene = move_to_set(scene_with({"x": [0.0, 1, 1, 2], "class": list("abba")}, "memorize"), [2, 3], VALIDATION)
    assert counts_in(scene) == [0, 0, 1, 0, 1, 0]
    assert draw(scene, "confusion").frame.x.ticks[-1][1] == "no answer"

"""The pictures of a regression: a curve, a color map, and predictions against targets."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from linviz.scene.pins import pin_fit
from linviz.scene.points import move_to_set, remove_points
from linviz.scene.sources import regenerate
from linviz.scene.tables.table import VALIDATION
from linviz.views.marks import Area, Line, Note, Points, Text
from tests.scenes import configured, scene_with
from tests.views.drawn import cells, draw, scene_from, vertices, with_options

PLANE = {"u": [0.0, 4, 0, 4, 2], "v": [0.0, 0, 3, 3, 1], "y": [1.0, 9, -2, 6, 4]}
"""y = 1 + 2u − v."""


def test_the_curve_is_the_line_of_the_worked_example():
    drawn = draw(scene_from("weather", "least-squares"))
    x, y = vertices(drawn.one(Line, width=3.0)).T
    assert_allclose(y, 97.396 - 1.4675 * x, atol=0.01)
    assert "Austin" in drawn.texts
    assert "Sydney" not in drawn.texts


def test_a_curve_along_one_feature_holds_the_others_at_their_means():
    drawn = draw(with_options(scene_with(PLANE, "least-squares"), {"picture": "curve"}))
    x, y = vertices(drawn.one(Line, width=3.0)).T
    assert_allclose(y, 1 + 2 * x - np.mean(PLANE["v"]), atol=1e-9)
    assert "at its mean" in drawn.frame.title


def test_contours_are_labeled_with_the_prediction_along_them():
    drawn = draw(scene_with(PLANE, "least-squares"))
    labels = drawn.all(Text, tidy=True)
    assert len(labels) > 5
    for label in labels:
        assert float(label.text.replace("−", "-")) == pytest.approx(1 + 2 * label.x - label.y, abs=1e-6)
    assert drawn.frame.plane[:2] == ("u", "v")


def test_a_point_on_the_surface_has_the_tint_of_the_band_around_it():
    drawn = draw(scene_with(PLANE | {"u": [0.3, 4.3, 0.3, 4.3, 2.3], "y": [1.6, 9.6, -1.4, 6.6, 4.6]}, "least-squares"))
    tinted = [points for points in drawn.all(Points, fill="solid") if points.color != "paper"]
    assert sum(len(points.x) for points in tinted) == 5
    for points in tinted:
        u, v = vertices(drawn.all(Area, color=points.color, alpha=points.alpha)[0]).T
        band, target = 1 + 2 * u - v, 1 + 2 * points.x - points.y
        assert band.min() < target[0] < band.max()
        assert np.ptp(band) < 3


def test_the_legend_names_a_set_whose_rows_come_last_in_a_long_table():
    scene = scene_with({"x": np.arange(4000.0), "y": np.arange(4000.0)}, "least-squares")
    drawn = draw(move_to_set(scene, [3999], VALIDATION))
    assert drawn.all(Points, label="validation")


def test_a_crowded_surface_draws_a_sample_and_says_so():
    drawn = draw(regenerate(scene_from("surface", "ridge"), size=5000))
    assert len(drawn.rows) <= 1500
    assert "5,000" in drawn.one(Note).text


def test_agreement_puts_each_row_at_its_prediction_and_its_target():
    scene = scene_from("stackloss", "least-squares")
    design = np.column_stack([np.ones(21), cells(scene, *scene.columns.features)])
    target = cells(scene, "stack loss")[:, 0]
    expected = np.column_stack([design @ np.linalg.lstsq(design, target)[0], target])
    drawn = draw(scene)
    assert_allclose([row[:2] for row in drawn.rows.values()], expected)
    assert_allclose(*vertices(drawn.one(Line, label="predicted = actual")).T)
    assert drawn.frame.plane == (None, "stack loss", False)


def test_agreement_keeps_a_pinned_fit_beside_the_current_one():
    scene = scene_from("stackloss", "ridge", lam=0.1)
    pinned = draw(configured(pin_fit(scene), lam=100.0)).one(Points, color="pin0")
    assert_allclose(pinned.y, draw(scene).one(Points, color="train").y)


def test_a_pin_with_other_inputs_is_not_drawn():
    table = {"x": [1.0, 2, 3, 4, 5], "color": list("aabbc"), "y": [1.0, 3, 2, 5, 4]}
    scene = pin_fit(scene_with(table, features=["x", "color"]))
    assert [mark for mark in draw(remove_points(scene, [0])).marks if mark.color == "pin0"]
    assert not [mark for mark in draw(remove_points(scene, [4])).marks if mark.color == "pin0"]

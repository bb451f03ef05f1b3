"""The pictures of a classifier: regions, scores along one feature, and the table for text features."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from linviz.catalog.abilities.thresholds import THRESHOLD
from linviz.scene.tables.table import TRAIN
from linviz.scene.terms import with_formula
from linviz.views.marks import Boxes, Grip, Handle, Line, Points, Rule, Shade, Sheet
from tests.scenes import noisy_cells, scene_with
from tests.views.drawn import cells, draw, scene_from, vertices

LINE = {"x": [0.0, 1, 2, 3], "class": ["a", "a", "b", "b"]}
"""Least squares scores 0.4x − 0.1."""
GAP = {"u": [-1.0, -1, 1, 1, -3, 3], "v": [0.0, 1, 0, 1, 0.5, 0.5], "class": ["a", "a", "b", "b", "a", "b"]}


def test_regions_meet_midway_between_mirrored_classes():
    drawn = draw(scene_with(GAP, "softmax"))
    assert_allclose(vertices(drawn.one(Line, color="ink"))[:, 0], 0, atol=1e-6)
    slots = drawn.one(Shade).slots
    assert (slots[:, 0] == drawn.rows[0][2]).all()
    assert (slots[:, -1] == drawn.rows[2][2]).all()


def test_margin_lines_run_through_the_support_vectors():
    drawn = draw(scene_with(GAP, "svm", lam=0.001))
    for slot, u in ((0, -1), (1, 1)):
        assert_allclose(vertices(drawn.one(Line, color=slot, dashed=True))[:, 0], u, atol=1e-3)
    assert_allclose(drawn.one(Points, label="4 support vectors").x, [-1, -1, 1, 1])


def test_the_boundary_follows_its_handle():
    scene = scene_with(GAP, "ls-classifier")
    handle = draw(scene).one(Handle)
    assert handle.x == pytest.approx(0, abs=1e-9)
    moved = handle.drag(scene, Grip(1.1, 0.3))
    assert moved.settings[THRESHOLD] == pytest.approx(0.5 + 1.1 * 5 / 22)
    assert_allclose(vertices(draw(moved).one(Line, color="ink"))[:, 0], 1.1)


def test_three_classes_have_no_threshold_to_drag():
    assert not draw(scene_from("blobs", "ls-classifier")).all(Handle)
    assert not [rule for rule in draw(scene_from("blobs", "ls-classifier", ["x1"])).all(Rule) if rule.drag]


def test_memorization_tints_its_training_points_and_nothing_else():
    scene = scene_from("blobs", "memorize")
    drawn = draw(scene)
    assert (drawn.one(Shade).slots == -1).all()
    halos = np.concatenate([vertices(points) for points in drawn.all(Points, alpha=0.3)])
    assert_allclose(np.sort(halos, axis=0), np.sort(cells(scene, "x1", "x2", row_set=TRAIN), axis=0))


def test_two_classes_lie_at_0_and_1_under_their_score():
    drawn = draw(scene_with(LINE, "ls-classifier"))
    x, y = vertices(drawn.one(Line, color="fit")).T
    assert_allclose(y, 0.4 * x - 0.1, atol=1e-12)
    assert [row[:2] for row in drawn.rows.values()] == [(0, 0), (1, 0), (2, 1), (3, 1)]
    assert drawn.frame.plane == ("x", None, True)


def test_dragging_the_threshold_moves_the_border_of_the_tints():
    scene = scene_with(LINE, "ls-classifier")
    moved = draw(scene).one(Rule, y=0.5).drag(scene, Grip(0, 0.704))
    assert moved.settings[THRESHOLD] == 0.7
    assert draw(moved).one(Boxes, color=1).sides[0, 0] == pytest.approx(2, abs=1e-3)


def test_probabilities_add_up_to_1_above_a_lane_for_each_class():
    drawn = draw(scene_from("iris", "softmax", ["petal length"]))
    assert_allclose(sum(drawn.one(Line, color=slot).y for slot in range(3)), 1)
    heights = {name: height for height, name in drawn.frame.y.ticks}
    lanes = np.array([heights[name] for name in ("setosa", "versicolor", "virginica")])
    assert all(np.abs(lanes - y).argmin() == slot and y < 0 for _, y, slot in drawn.rows.values())


def test_text_features_give_a_table_of_answers():
    table = {"color": ["red"] * 4 + ["blue"] * 3, "class": ["a", "a", "a", "b", "a", "b", "b"]}
    (block,) = draw(scene_with(table, "logistic", features=["color"])).one(Sheet).blocks
    assert block.rows[1:] == [("red", "4", "a", "25%"), ("blue", "3", "b", "66.7%")]


def test_a_formula_with_a_text_column_has_the_ellipses_of_its_features():
    scene = scene_with(noisy_cells(2), "lda", features=["u", "v", "color"])
    ticked, written = (draw(one).all(Line, width=2.2) for one in (scene, with_formula(scene, "y ~ u + v + color")))
    assert len(ticked) >= 2
    np.testing.assert_allclose(*(np.vstack([vertices(line) for line in lines]) for lines in (ticked, written)))

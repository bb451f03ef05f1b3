"""The answer at the cursor: its bars, its neighbors and the weight arrows."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from linviz.scene.edits import set_display
from linviz.scene.tables.table import TRAIN
from linviz.views.marks import Arrow, Boxes, Line, Note, Rule
from linviz.views.view import Hover
from tests.scenes import configured, scene_with
from tests.views.drawn import cells, draw, scene_from, vertices, with_options

BLOBS = scene_from("blobs", "softmax", lam=1.0, standardize=False)
GRID = {"u": [1.0, 0, -2, 0, 5], "v": [0.0, 2, 0, -2, 5], "class": ["a", "b", "b", "a", "b"]}
LINE = {"x": [0.0, 1, 2, 4], "y": [1.0, 3, 5, 9]}


@pytest.fixture(scope="module")
def oracle():
    rows = cells(BLOBS, "x1", "x2", "class", row_set=TRAIN)
    return LogisticRegression(C=0.5, tol=1e-10, solver="newton-cg").fit(rows[:, :2], rows[:, 2])


def bar_shares(drawn, color):
    """Of their tracks' length."""
    left, right, _, _ = drawn.all(Boxes, color="faint")[0].sides[0]
    return [np.ptp(bar.sides[0, :2]) / (right - left) for bar in drawn.all(Boxes, color=color)]


@pytest.mark.parametrize("size", [(220, 450), (300, 200), (900, 600)])
def test_bars_go_from_scores_through_exponentials_to_probabilities(oracle, size):
    drawn = draw(BLOBS, "cursor", size, hover=Hover("data", 0.5, 0.2))
    scores, shares = oracle.decision_function([[0.5, 0.2]])[0], oracle.predict_proba([[0.5, 0.2]])[0]
    printed = [float(text.replace("−", "-")) for text in drawn.texts if text.lstrip("−").replace(".", "").isdigit()]
    np.testing.assert_allclose(printed, [*scores, *np.exp(scores), *shares], atol=0.0051)
    np.testing.assert_allclose([bar_shares(drawn, slot)[2] for slot in range(3)], shares, atol=1e-5)
    assert f"predicts {'ABC'[shares.argmax()]}" in drawn.texts


def test_huge_scores_do_not_overflow():
    texts = draw(BLOBS, "cursor", (900, 400), hover=Hover("data", 5000, 0)).texts
    assert texts[texts.index("exp(s − max s)") + 1 :][:3] == ["0.00", "1.00", "0.00"]


def test_without_a_pointer_the_cross_marks_the_spot_that_the_bars_explain():
    scene = set_display(BLOBS, views=("data", "cursor"))
    x, y = vertices(draw(scene).one(Line, color="paper")).mean(axis=0)
    assert draw(scene, "cursor").texts == draw(scene, "cursor", hover=Hover("data", x, y)).texts
    assert not draw(BLOBS).all(Line, color="paper")


def test_tied_neighbors_share_the_last_places():
    scene, hover = scene_with(GRID, "knn", k=3), Hover("data", 0, 0)
    votes = draw(scene, "cursor", hover=hover)
    np.testing.assert_allclose([bar_shares(votes, 0), bar_shares(votes, 1)], [[5 / 9], [4 / 9]])
    assert {"1.67 of 3", "1.33 of 3", "predicts a"} <= set(votes.texts)
    drawn = draw(scene, hover=hover)
    assert vertices(drawn.one(Line, width=1.2, dashed=False))[1::2].tolist() == [[1, 0]]
    assert vertices(drawn.one(Line, width=1.2, dashed=True))[1::2].tolist() == [[0, 2], [-2, 0], [0, -2]]


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize(("metric", "power"), [("euclidean", 2), ("manhattan", 1), ("chebyshev", np.inf)])
def test_the_ball_reaches_exactly_to_the_kth_neighbor(metric, power, standardize):
    scene, spot = scene_from("moons", "knn", k=7, metric=metric, standardize=standardize), np.array([0.3, 0.1])
    points = cells(scene, "x1", "x2", row_set=TRAIN)
    scale = points.std(axis=0) if standardize else 1
    apart = np.linalg.norm((points - spot) / scale, power, axis=1)
    drawn = draw(scene, hover=Hover("data", *spot))
    ball = vertices(drawn.one(Line, color="ink", width=1.5, dashed=True))
    np.testing.assert_allclose(np.linalg.norm((ball - spot) / scale, power, axis=1), np.sort(apart)[6])
    np.testing.assert_array_equal(vertices(drawn.one(Line, width=1.2))[1::2], points[apart.argsort()[:7]])


def test_a_regression_adds_up_its_terms_at_the_pointers_x():
    scene, hover = scene_with(LINE), Hover("data", 3, -50)
    assert {"ŷ = 7", "intercept", "1", "x", "6"} <= set(draw(scene, "cursor", hover=hover).texts)
    drawn = draw(scene, hover=hover)
    assert "ŷ = 7" in drawn.texts
    assert drawn.one(Rule).x == 3
    assert "ŷ = 7" not in draw(with_options(scene, {"probe": False}), hover=hover).texts


def test_neighbors_for_regression_show_the_targets_that_they_average():
    texts = draw(scene_with(LINE, "knn-regression", k=2), "cursor", hover=Hover("data", 3.2, 0)).texts
    assert {"ŷ = 7", "row 4", "9", "row 3", "5"} <= set(texts)


def test_many_neighbors_are_counted_where_they_do_not_fit():
    scene = scene_with({"x": np.arange(200.0), "y": np.arange(200.0)}, "knn-regression", k=150)
    texts = draw(scene, "cursor", (900, 3000), hover=Hover("data", 0, 0)).texts
    assert f"and {150 - sum(text.startswith('row') for text in texts)} more" in texts


def test_memorizing_has_no_answer_between_the_points():
    scene = scene_with(GRID, "memorize")
    assert "no answer" in draw(scene, "cursor", hover=Hover("data", 0.5, 0.5)).one(Note).text
    assert "predicts b" in draw(scene, "cursor", hover=Hover("data", 0.01, 2.01, 1)).texts


def test_arrows_are_the_weights_and_stand_on_their_zero_lines(oracle):
    drawn = draw(with_options(BLOBS, {"arrows": True}))
    for slot, (weights, bias) in enumerate(zip(oracle.coef_, oracle.intercept_, strict=True)):
        arrow, zero = drawn.one(Arrow, color=slot), vertices(drawn.one(Line, color=slot, dashed=True))
        np.testing.assert_allclose(np.subtract(arrow.end, arrow.start), weights, atol=1e-5)
        np.testing.assert_allclose(np.vstack([zero, arrow.start]) @ weights + bias, 0, atol=1e-4)


def test_arrows_need_equal_scales_and_flat_scores():
    scene = scene_from("penguins", "softmax")
    assert not draw(scene).frame.equal
    scene = with_options(scene, {"arrows": True})
    assert draw(scene).frame.equal
    assert not draw(configured(scene, degree=2)).all(Arrow)

"""The pictures in three dimensions and the biplot, against scikit-learn and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.preprocessing import scale

from linviz.analysis.data.space import Space, separation
from linviz.views.marks import Area, Arrow, Facets, Line, Note, Points
from linviz.views.registry import suited_views
from linviz.views.view import Context
from tests.scenes import configured, scene_with
from tests.views.drawn import draw, vertices, with_options

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(60, 3)) @ [[1, 0.4, 0], [0, 3, 1], [0, 0, 0.5]]
Y = X @ [2, -1, 3] + RANDOM.normal(size=60)
FEATURES = dict(zip("abc", X.T, strict=True))


def side_views(scene):
    """Looking along the second axis and along the first, which between them give all three coordinates."""
    return [draw(with_options(scene, {"surface-turn": turn, "surface-tilt": 0.0}), "surface") for turn in (0.0, -90.0)]


def unprojected(scene, marks, points):
    """The vertices of some marks in the data's units, with the scales read off where the rows' `points` are drawn."""
    found = []
    for drawn, axes in zip(side_views(scene), ((0, 2), (1, 2)), strict=True):
        placed = np.array([drawn.rows[row][:2] for row in range(len(points))])
        lines = [np.polyfit(placed[:, side], points[:, axis], 1) for side, axis in enumerate(axes)]
        found.append([np.polyval(line, vertices(marks(drawn))[:, side]) for side, line in enumerate(lines)])
        assert_allclose(np.polyval(lines[1], placed[:, 1]), points[:, 2], atol=1e-9)
    return np.column_stack([found[0][0], found[1][0], found[0][1]])


@pytest.mark.parametrize("features", ["ab", "abc"])
def test_the_surface_is_the_plane_and_the_points_are_their_residuals_off_it(features):
    scene, width = scene_with(FEATURES | {"y": Y}, features=features), len(features)
    oracle = sm.OLS(Y, sm.add_constant(X[:, :width])).fit()
    level = oracle.params[0] + oracle.params[3:] @ X[:, 2:width].mean(axis=0)
    points = np.column_stack([X[:, :2], level + X[:, :2] @ oracle.params[1:3] + oracle.resid])
    edge = unprojected(scene, lambda drawn: drawn.one(Line, color="fit", width=2.0), points)
    assert_allclose(edge[:, 2], level + edge[:, :2] @ oracle.params[1:3], atol=1e-8)


@pytest.mark.parametrize("tilt", [90.0, -90.0])
def test_points_on_the_far_side_are_drawn_before_the_surface(tilt):
    drawn = draw(with_options(scene_with(FEATURES | {"y": Y}, features="ab"), {"surface-tilt": tilt}), "surface")
    before = drawn.marks[: drawn.marks.index(drawn.one(Facets))]
    behind = {int(row) for mark in before if isinstance(mark, Points) for row in mark.ids}
    residuals = Y - LinearRegression().fit(X[:, :2], Y).predict(X[:, :2])
    assert behind == set(np.flatnonzero(residuals * tilt < 0))
    assert sum(len(vertices(sticks)) for sticks in drawn.all(Line, alpha=0.7)) == 2 * len(Y)


def test_the_separating_plane_is_where_the_probability_is_one_half():
    labels = Y + 4 * np.random.default_rng(1).normal(size=60) > 0
    scene = scene_with(FEATURES | {"y": np.where(labels, "yes", "no")}, "logistic")
    corners = unprojected(scene, lambda drawn: drawn.one(Area), X)
    oracle = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(X, labels)
    assert_allclose(oracle.predict_proba(corners), 0.5, atol=1e-6)
    moved = unprojected(configured(scene, threshold=0.3), lambda drawn: drawn.one(Area), X)
    assert_allclose(oracle.predict_proba(moved)[:, 1], 0.3, atol=1e-6)
    assert "planes" in draw(configured(scene, degree=2), "surface").one(Note).text


def test_among_three_classes_a_plane_ends_where_another_class_wins():
    labels = np.digitize(Y + 4 * np.random.default_rng(1).normal(size=60), [-2, 2])
    context = Context.of(scene_with(FEATURES | {"y": np.array(list("pqr"))[labels]}, "logistic"))
    found = separation(context.source, Space(context.request.sample, (0, 1, 2), False), ((-9.0, 9.0),) * 3)
    oracle = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(X, labels)
    ranked = np.sort(oracle.decision_function(np.vstack(found.polygons)), axis=1)
    assert len(found.polygons) == 3
    assert_allclose(ranked[:, 2], ranked[:, 1], atol=1e-5)


def test_too_few_features_are_offered_no_surface():
    assert "surface" not in suited_views(scene_with({"a": X[:, 0], "y": Y}))


def test_the_biplot_shows_the_scores_and_the_named_loadings():
    drawn, oracle = draw(scene_with(FEATURES, "pca", standardize=True), "biplot"), PCA(2).fit(scale(X))
    stretch = float(next(mark.label for mark in drawn.all(Line)).removeprefix("loadings × "))
    tips = dict(zip(drawn.texts, (arrow.end for arrow in drawn.all(Arrow)), strict=True))
    assert_allclose([tips[name] for name in "abc"], stretch * oracle.components_.T, atol=1e-9)
    assert_allclose([drawn.rows[row][:2] for row in range(60)], oracle.transform(scale(X)), atol=1e-9)

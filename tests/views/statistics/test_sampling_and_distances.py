"""The two views that simulate."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from linviz.base.notices import Refusal
from linviz.scene.sources import regenerate
from linviz.views.marks import Boxes, Line, Note
from tests.scenes import scene_with
from tests.views.drawn import draw, scene_from, vertices, with_options

TABLE = {"x": [0.0, 1, 2, 4, 5], "y": [1.0, 4, 4, 9, 12]}


def test_both_histograms_follow_their_densities():
    drawn = draw(with_options(scene_from("line", "least-squares"), {"draws": 5000}), "sampling")
    for bars, curve in zip(drawn.all(Boxes, color="other"), drawn.all(Line, color="ink"), strict=True):
        left, right, base, top = bars.sides.T
        density = np.interp((left + right) / 2, curve.x, curve.y)
        assert np.abs(top - density).sum() < 0.08 * (density - base).sum()


def test_a_table_is_simulated_from_its_fit_and_says_so():
    drawn = draw(scene_with(TABLE), "sampling", (900, 500))
    error = np.sqrt(np.polyfit(TABLE["x"], TABLE["y"], 1, cov=True)[1][0, 0])
    assert "around the fit" in drawn.frame.title
    assert {f"β̂ of x, standard error {error:.3g}", "scaled χ²(3)"} <= set(drawn.texts)
    assert "β̂ of intercept" in draw(with_options(scene_with(TABLE), {"sampled-term": 0}), "sampling").texts[0]


def test_a_model_that_cannot_follow_the_truth_is_called_out():
    assert any("too high" in text for text in draw(scene_from("sine", "least-squares"), "sampling").texts)
    assert not any("too high" in text for text in draw(scene_from("line", "least-squares"), "sampling").texts)


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        (scene_with(TABLE, degree=4), "no residual is left"),
        (scene_with({"copy": TABLE["x"]} | TABLE), "rank-deficient"),
        (regenerate(scene_from("line", "least-squares"), noise=0.0), "no noise"),
    ],
)
def test_sampling_that_is_undefined_gets_a_sentence(scene, words):
    with pytest.raises(Refusal, match=words):
        draw(scene, "sampling")


def extremes(points, queries, metric):
    apart = np.sort(cdist(points[:queries], points, metric))[:, 1:]
    return np.array([apart[:, 0].mean(), apart[:, -1].mean()]) / apart.mean()


@pytest.mark.parametrize(("metric", "name"), [("euclidean",) * 2, ("manhattan", "cityblock"), ("chebyshev",) * 2])
def test_nearest_and_farthest_close_in_as_dimensions_are_added(metric, name):
    points = np.random.default_rng(0).random((200, 1000))
    curves = vertices(draw(scene_from("blobs", "knn", metric=metric), "distances").one(Line))
    for dimensions in (1, 10, 1000):
        np.testing.assert_allclose(curves[curves[:, 0] == dimensions, 1], extremes(points[:, :dimensions], 50, name))
    nearest, farthest = curves[curves[:, 0] == 1000, 1]
    assert nearest > 0.85 * farthest


def test_a_wide_table_shows_its_own_rows():
    points = np.random.default_rng(1).normal(size=(30, 8)) * np.arange(1, 9)
    scene = scene_with({f"x{index}": column for index, column in enumerate(points.T)} | {"y": np.arange(30.0)})
    curves = vertices(draw(scene, "distances").one(Line, color="fit"))
    np.testing.assert_allclose(curves[curves[:, 0] == 8, 1], extremes(points / np.ptp(points, axis=0), 30, "euclidean"))


def test_equal_rows_have_no_distances():
    scene = scene_with({f"x{index}": [1.0] * 4 for index in range(6)} | {"y": [1.0, 2, 3, 4]})
    assert "rows that differ" in draw(scene, "distances").one(Note).text

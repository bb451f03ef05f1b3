"""Clusters and components, and the two views that help to choose k."""

import numpy as np
import pytest
from msgspec.structs import replace
from numpy.testing import assert_allclose

from linviz.catalog.models.kmeans import CLUSTERS
from linviz.scene.edits import set_value
from linviz.views.marks import Arrow, Boxes, Grip, Handle, Line, Points, Rule, Shade
from tests.scenes import configured, scene_with
from tests.views.drawn import cells, draw, scene_from, vertices, with_options

CORNERS = {"u": [0.0, 0, 10, 10], "v": [0.0, 2, 0, 2]}
IRIS = ["sepal length", "sepal width", "petal length", "petal width"]


def handles(drawn, fill):
    return [(handle.x, handle.y) for handle in drawn.all(Handle, fill=fill)]


def colors(drawn):
    return [color for _, (_, _, color) in sorted(drawn.rows.items())]


@pytest.mark.parametrize("standardize", [False, True])
def test_each_center_is_the_mean_of_the_points_of_its_color(standardize):
    drawn = draw(scene_from("blobs", "kmeans", standardize=standardize))
    assert len(drawn.all(Handle)) == 3
    for center in drawn.all(Handle):
        assert_allclose(vertices(drawn.one(Points, color=center.color)).mean(axis=0), (center.x, center.y))


@pytest.mark.parametrize("seed", range(4))
def test_clusters_keep_their_colors_whichever_restart_wins_and_when_a_center_is_picked_up(seed):
    scene = scene_with({"u": [0.0, 0, 10, 10, 20, 20], "v": [0.0, 2] * 3}, "kmeans", k=3, seed=seed)
    drawn = draw(scene)
    assert colors(drawn) == colors(draw(drawn.one(Handle, color=1).drag(scene, Grip(9, 1)))) == [0, 0, 1, 1, 2, 2]
    strip = draw(scene_with({"u": [0.0, 1, 10, 11, 20, 21]}, "kmeans", k=3, seed=seed))
    assert strip.one(Boxes, color=1).sides[0, 0] == pytest.approx(5.5, abs=1e-2)


def test_a_dragged_center_starts_lloyd_from_all_the_centers():
    scene = scene_with(CORNERS, "kmeans", k=2)
    first, second = draw(scene).all(Handle)
    scene = first.drag(scene, Grip(5, -1))
    assert scene.start == ((5, -1), (second.x, second.y))
    scene = draw(scene).all(Handle, fill="grip")[1].drag(scene, Grip(5, 3))
    drawn = draw(scene)
    assert handles(drawn, "grip") == [(5, -1), (5, 3)]
    assert handles(drawn, "solid") == [(5, 0), (5, 2)]  # a local minimum
    assert "100 from your centers" in draw(scene, "elbow").texts


def test_another_k_discards_the_placed_centers():
    scene = replace(scene_with(CORNERS, "kmeans", k=2), start=((5.0, -1.0), (5.0, 3.0)))
    assert set_value(scene, CLUSTERS, 2).start == scene.start
    assert len(draw(set_value(scene, CLUSTERS, 3)).all(Handle)) == 3


def test_a_move_shifts_the_centers_and_only_the_next_assignment_recolors():
    scene = replace(scene_with({"x": [0.0, 2, 3, 13]}, "kmeans", k=2), start=((0.0,), (1.0,)))
    assigned, moved, reassigned = (draw(scene, step=step) for step in range(3))
    assert handles(assigned, "solid") == [(0, 0), (1, 0)]
    assert handles(moved, "solid") == handles(reassigned, "solid") == [(0, 0), (6, 0)]
    assert colors(assigned) == colors(moved) == [0, 1, 1, 1]
    assert colors(reassigned) == [0, 0, 0, 1]
    assert reassigned.one(Boxes, color=1).sides[0, 0] == pytest.approx(3, abs=1e-3)


@pytest.mark.parametrize("picture", ["components", "features"])
def test_with_many_features_a_center_goes_where_it_is_dragged_and_has_no_cell(picture):
    scene = with_options(scene_from("iris", "kmeans", IRIS, standardize=True), {"wide-picture": picture})
    drawn = draw(draw(scene).all(Handle)[0].drag(scene, Grip(1.5, 2.0)))
    assert_allclose(handles(drawn, "grip")[0], (1.5, 2.0))
    assert not drawn.all(Shade)


def test_arrows_are_one_sd_long_and_points_land_on_the_first():
    drawn = draw(scene_with(CORNERS, "pca", k=1))
    assert_allclose([(arrow.start, arrow.end) for arrow in drawn.all(Arrow)], [[(5, 1), (10, 1)], [(5, 1), (5, 2)]])
    assert_allclose(vertices(drawn.one(Points, color="fit")), [(0, 1), (0, 1), (10, 1), (10, 1)], atol=1e-12)
    assert {"PC1: SD 5, 96.2%", "PC2: SD 1, 3.8%, dropped"} < set(drawn.texts)
    assert drawn.frame.plane == ("u", "v", True)


def test_a_wide_table_lies_on_two_components_colored_by_its_labels():
    scene = scene_from("iris", "pca", IRIS)
    centered = cells(scene, *IRIS) - cells(scene, *IRIS).mean(axis=0)
    drawn = draw(scene)
    shown = np.array([row[:2] for _, row in sorted(drawn.rows.items())])
    assert_allclose(np.abs(shown), np.abs(centered @ np.linalg.svd(centered)[2][:2].T))
    assert drawn.frame.x.label.startswith("PC1, 92.5%")
    assert drawn.one(Points, label="versicolor").ids.tolist() == list(range(50, 100))
    assert set(colors(draw(with_options(scene, {"color-by": ""})))) == {"train"}


def test_the_elbow_curve_is_the_objective_for_each_k():
    scene = scene_with(CORNERS, "kmeans", k=1)
    drawn = draw(scene, "elbow")
    assert_allclose(vertices(drawn.one(Line))[:4], [(1, 104), (2, 4), (3, 2), (4, 0)])
    assert drawn.one(Rule).drag(scene, Grip(2.3, 0)) == configured(scene, k=2)


def test_variance_bars_add_up_to_the_curve():
    scene = scene_from("iris", "pca", IRIS)
    drawn = draw(scene, "variance")
    assert_allclose(drawn.one(Boxes, color="fit").sides[:, 3], [92.46, 5.31], atol=0.01)
    assert_allclose(drawn.one(Line).y, [92.46, 97.77, 99.48, 100], atol=0.01)
    assert "100% kept" in draw(drawn.one(Rule).drag(scene, Grip(9, 0)), "variance").texts

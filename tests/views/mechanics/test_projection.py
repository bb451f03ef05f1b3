"""The projection picture, read back into three dimensions."""

import numpy as np
import pytest

from linviz.base.notices import Refusal
from linviz.scene.edits import set_display
from linviz.views.marks import Arrow, Backdrop, Grip, Line
from linviz.views.registry import suited_views
from tests.scenes import scene_with
from tests.views.drawn import draw, with_options

THREE = {"x": [1.0, 2, 4], "y": [1.0, 5, 2]}
MANY = {"x": [1.0, 2, 4, 5, 9, 3], "y": [1.0, 5, 2, -3, 0, 8]}


def arrows_in_space(scene):
    """ŷ, y and the columns, from a look from above and one from the side."""
    above, side = (
        np.array(
            [
                np.subtract(arrow.end, arrow.start)
                for arrow in draw(with_options(scene, {"turn": 0.0, "tilt": tilt}), "projection").all(Arrow)
            ]
        )
        for tilt in (90.0, 0.0)
    )
    return np.column_stack([above, side[:, 1]])


def cosines(vectors):
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return units @ units.T


@pytest.mark.parametrize("cells", [THREE, MANY])
@pytest.mark.parametrize("intercept", ["free", "none"])
def test_angles_and_lengths_are_true_and_the_residual_is_perpendicular(cells, intercept):
    y, design = np.array(cells["y"]), np.vander(cells["x"], 2, increasing=True)[:, int(intercept == "none") :]
    fitted = design @ np.linalg.lstsq(design, y)[0]
    arrows = arrows_in_space(scene_with(cells, standardize=False, intercept=intercept))
    np.testing.assert_allclose(cosines(arrows), cosines(np.array([fitted, y, *design.T])), atol=1e-12)
    assert np.linalg.norm(arrows[0]) == pytest.approx(np.linalg.norm(fitted) / np.linalg.norm(y))
    np.testing.assert_allclose(arrows[2:] @ (arrows[1] - arrows[0]), 0, atol=1e-12)


def test_ridge_stays_in_the_plane_but_misses_the_foot():
    scene = scene_with(MANY, "ridge", lam=5.0)
    assert arrows_in_space(scene)[0, 2] == pytest.approx(0, abs=1e-12)
    assert draw(scene, "projection").all(Line, label="perpendicular")
    assert not draw(scene_with(MANY), "projection").all(Line, label="perpendicular")


def test_an_exact_fit_has_no_residual():
    assert draw(scene_with({"x": [1.0, 2, 4], "y": [3.0, 5, 9]}), "projection").all(Line, label="‖y − ŷ‖ = 0")


def test_dragging_turns_the_picture_and_leaves_the_fit_alone():
    scene = scene_with(THREE)
    drag = draw(scene, "projection").one(Backdrop).drag
    turned = drag(scene, Grip(0, 0, 0.5, -0.1))
    assert dict(turned.display.options.pairs) == {"turn": 10.0, "tilt": 36.0}
    assert (turned.data, turned.settings) == (scene.data, scene.settings)
    assert draw(turned, "projection").all(Arrow)[0].end != draw(scene, "projection").all(Arrow)[0].end
    assert dict(drag(scene, Grip(0, 0, 3, -9)).display.options.pairs) == {"turn": -75.0, "tilt": 90.0}


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        (set_display(scene_with(THREE, degree=2), views=("projection",)), "two terms at most"),
        (scene_with({"x": [1.0, 2], "y": [1.0, 5]}), "needs three"),
        (scene_with(THREE | {"y": [0.0] * 3}), "nothing to project"),
    ],
)
def test_what_cannot_be_drawn_gets_a_sentence(scene, words):
    with pytest.raises(Refusal, match=words):
        draw(scene, "projection")


@pytest.mark.parametrize(
    ("other", "settings", "is_offered"),
    [
        (None, {}, True),
        (None, {"degree": 2}, False),
        (None, {"degree": 2, "intercept": "none"}, True),
        ([2.0, 7, 1, 8, 2, 8], {}, False),
        ([3.0, 5, 9, 11, 19, 7], {}, True),
    ],
)
def test_it_is_offered_only_where_it_can_be_drawn(other, settings, is_offered):
    scene = scene_with({"z": other} | MANY, features=("x", "z")) if other else scene_with(MANY, **settings)
    assert ("projection" in suited_views(scene)) == is_offered
    assert not is_offered or draw(scene, "projection").all(Arrow)

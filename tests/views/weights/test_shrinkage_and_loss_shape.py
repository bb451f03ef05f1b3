"""What a penalty does to each coefficient, and what a loss charges each row."""

import numpy as np
import pytest

from linviz.analysis.fitting.fit import fit
from linviz.base.notices import Refusal
from linviz.catalog.common import LAMBDA, STANDARDIZE
from linviz.core.robust.potentials import POTENTIALS
from linviz.jobs.requests import FitRequest
from linviz.scene.sources import choose_generator, opening_scene, regenerate
from linviz.scene.tables.table import TRAIN
from linviz.views.marks import Grip, Handle, Line, Note, Points
from tests.scenes import configured, scene_with
from tests.views.drawn import cells, draw, scene_from, vertices


def heights_on(line, x):
    return np.interp(x, *vertices(line).T)


def standing(drawn):
    return np.vstack([vertices(mark) for mark in drawn.all(Points) if mark.ids is not None])


def test_the_orthonormal_example_is_ready_as_chosen_and_leaves_no_trace():
    scene = choose_generator(opening_scene(), "orthonormal")
    columns = cells(scene, *scene.columns.features, row_set=TRAIN)
    assert columns.T @ columns == pytest.approx(np.eye(8))
    assert not draw(scene, "shrinkage").all(Note)
    after = choose_generator(scene, "sine")
    assert after.settings[STANDARDIZE]
    assert after.data.split == opening_scene().data.split


@pytest.mark.parametrize(("standardize", "lam"), [(False, 1.0), (True, 8.0)])
@pytest.mark.parametrize("model", ["ridge", "lasso", "best-subset", "elastic-net"])
def test_perpendicular_columns_put_the_coefficients_on_the_models_curve(model, standardize, lam):
    drawn = draw(scene_from("orthonormal", model, standardize=standardize, lam=lam), "shrinkage")
    x, y = np.hstack([(points.x, points.y) for points in drawn.all(Points)])
    assert y == pytest.approx(heights_on(drawn.one(Line, color="fit"), x), abs=1e-9)
    assert not np.allclose(x, y)
    assert ("curves at λ/40" in drawn.texts) == standardize


@pytest.mark.parametrize("model", ["ridge", "lasso", "best-subset"])
def test_the_handle_sets_lambda_so_as_to_stay_under_the_pointer(model):
    scene = scene_from("orthonormal", model, standardize=False)
    handle = draw(scene, "shrinkage").one(Handle)
    grip = Grip(handle.x, 1.0) if model == "ridge" else Grip(2.0, 0.0)
    dragged = handle.drag(scene, grip)
    moved = draw(dragged, "shrinkage").one(Handle)
    assert dragged.settings[LAMBDA] != scene.settings[LAMBDA]
    assert (moved.x, moved.y) == pytest.approx(grip[:2], abs=0.01)


def test_other_columns_get_a_sentence():
    assert "not orthonormal" in draw(scene_from("correlated", "ridge"), "shrinkage").one(Note).text
    with pytest.raises(Refusal, match="no coefficient to shrink"):
        draw(scene_with({"x": [1.0, 1.0], "y": [0.0, 1.0]}, "ridge"), "shrinkage")


@pytest.mark.parametrize("potential", POTENTIALS)
def test_the_majorant_touches_the_loss_and_never_lies_below_it(potential):
    scene = scene_from("outliers", "robust", potential=potential, delta=0.5)
    drawn = draw(draw(scene, "loss-shape").one(Handle).drag(scene, Grip(-0.8, 0.0)), "loss-shape")
    majorant, handle, rho = drawn.one(Line, label="majorant"), drawn.one(Handle), POTENTIALS[potential](0.5)
    assert (majorant.y >= rho.value(majorant.x) - 1e-12).all()
    assert (handle.x, handle.y) == pytest.approx((-0.8, rho.value(np.array(0.8))))
    assert heights_on(majorant, [-0.8, 0.8]) == pytest.approx([handle.y] * 2)


def test_the_weights_are_drawn_between_their_floor_and_their_peak():
    weights = draw(scene_from("outliers", "robust", delta=0.5), "loss-shape").one(Line, label="weight ω")
    peak, half, quarter = heights_on(weights, [0.0, 1.0, 2.0])
    assert peak < 0
    assert peak - half == pytest.approx(2 * (half - quarter))


@pytest.mark.parametrize(
    ("source", "model", "factor"),
    [
        ("line", "lasso", 1),
        ("outliers", "robust", 1),
        ("moons", "logistic", 1),
        ("blobs", "softmax", 1),
        ("blobs", "svm", 1),
        ("two-blobs", "ls-classifier", 8),
        ("blobs", "ls-classifier", 8),
    ],
)
def test_the_heights_of_the_rows_add_up_to_the_loss(source, model, factor):
    scene = configured(scene_from(source, model), margin=2.0, degree=2, lam=0.5)
    drawn = draw(scene, "loss-shape")
    assert standing(drawn)[:, 1].sum() == pytest.approx(factor * fit(FitRequest.of(scene)).loss)
    assert ("× 8" in drawn.frame.y.label) == (factor == 8)


def test_the_rows_move_with_the_player():
    assert standing(draw(scene_from("moons", "logistic"), "loss-shape", step=0))[:, 1] == pytest.approx(np.log(2))


def test_the_logistic_bound_touches_twice_and_never_lies_below():
    scene = scene_from("moons", "logistic")
    drawn = draw(draw(scene, "loss-shape").one(Handle).drag(scene, Grip(-2.0, 0.0)), "loss-shape")
    bound = drawn.one(Line, label="bound")
    assert (bound.y >= np.log1p(np.exp(-bound.x)) - 1e-12).all()
    assert heights_on(bound, [-2, 2]) == pytest.approx(np.log1p(np.exp([2, -2])))
    assert {"0–1", "hinge", "logistic", "squared"} < {line.label for line in drawn.all(Line)}


def test_very_many_rows_are_thinned_and_the_plot_says_so():
    drawn = draw(regenerate(scene_from("line", "ridge"), size=10_000), "loss-shape")
    assert len(standing(drawn)) == 600
    assert any(text.startswith("600 of ") for text in drawn.texts)

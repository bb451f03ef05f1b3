"""The plane of two weights, and the equally good solutions of a rank-deficient fit."""

import numpy as np
import pytest

from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.weights.bowl import bowl
from linviz.base.notices import Refusal
from linviz.jobs.requests import FitRequest
from linviz.scene.sources import regenerate
from linviz.scene.tables.table import TRAIN, VALIDATION
from linviz.views.marks import Grip, Handle, Line, Note, Points
from linviz.views.registry import view_named
from linviz.views.view import Context
from linviz.views.weights.weight_choice import chosen_pair
from tests.scenes import scene_with
from tests.views.drawn import cells, draw, scene_from, vertices, with_options


def plane(scene, **context):
    return draw(scene, "weight-space", **context)


def costs(scene, points, part):
    """The model's own loss or penalty, with the last vector's first two slopes replaced."""
    request = FitRequest.of(scene)
    solution, found = fit(request).solution, []
    for point in points:
        weights = solution.weights.copy()
        weights.reshape(len(weights), -1)[1:3, -1] = point
        found.append(getattr(request.model, part).value(training_for(request).problem, solution.settings, weights))
    return np.array(found)


@pytest.mark.parametrize(
    ("source", "model", "lam"),
    [
        ("correlated", "ridge", 20.0),
        ("correlated", "lasso", 12.0),
        ("correlated", "elastic-net", 10.0),
        ("surface", "robust", 20.0),
        ("two-blobs", "logistic", 2.0),
        ("blobs", "softmax", 5.0),
        ("blobs", "svm", 20.0),
        ("blobs", "ls-classifier", 30.0),
    ],
)
def test_the_ball_touches_the_contour_at_the_solution(source, model, lam):
    scene = scene_from(source, model, lam=lam)
    drawn, result = plane(scene), fit(FitRequest.of(scene))
    ball, contour = vertices(drawn.one(Line, color="series0")), vertices(drawn.one(Line, label="loss"))
    solution = vertices(drawn.one(Points, color="fit", alpha=1.0))
    for outline in (ball, contour):
        assert np.linalg.norm(outline - solution, axis=1).min() < 1e-6
    assert costs(scene, ball, "penalty") == pytest.approx(result.penalty)
    assert costs(scene, ball, "loss").min() == pytest.approx(result.loss, rel=1e-5)
    assert costs(scene, contour[::5], "loss") == pytest.approx(result.loss, rel=0.03)


def test_the_path_runs_from_least_squares_to_zero():
    path = vertices(plane(scene_from("correlated", "lasso")).one(Line, label="path"))
    assert path[0] == pytest.approx(fit(FitRequest.of(scene_from("correlated", "least-squares"))).solution.weights[1:])
    assert not path[-1].any()


@pytest.mark.parametrize("power", [0.0, 0.5])
def test_a_pointed_ball_touches_the_same_contour_on_an_axis(power):
    scene = with_options(scene_from("correlated", "ridge", lam=20.0), {"q": power})
    touch = vertices(plane(scene).one(Points, color="series2"))
    assert np.count_nonzero(touch) == 1
    assert costs(scene, touch, "loss") == pytest.approx(fit(FitRequest.of(scene)).loss, rel=0.01)


def test_a_free_intercept_stretches_the_ball_into_a_band():
    scene = scene_from("line", "ridge", lam=10.0)
    drawn = plane(scene)
    band = vertices(drawn.one(Line, color="series0"))
    assert drawn.frame.equal
    assert np.abs(band[:, 0]).min() > drawn.frame.x.high
    assert np.abs(band[:, 1]) == pytest.approx(fit(FitRequest.of(scene)).solution.weights[1])


def test_the_track_ends_where_the_player_stands():
    scene = scene_from("line", "least-squares", solver="gd", step_size=0.01)
    track = vertices(plane(scene, step=1).one(Line, label="solver"))
    problem = training_for(FitRequest.of(scene)).problem
    assert track == pytest.approx(np.array([[0, 0], 0.01 * problem.target @ problem.design]))


def test_the_options_choose_the_terms_and_the_class():
    scene = with_options(scene_from("blobs", "softmax"), {"weight-x": "2", "weight-y": "0", "weight-class": "B"})
    drawn = plane(scene)
    assert dict(view_named(scene, "weight-space").options(scene)[1].choices)["2"] == "x2"
    assert (drawn.frame.x.label, drawn.frame.y.label) == ("β of x2 (B)", "β of intercept (B)")
    solution = vertices(drawn.one(Points, color="fit", alpha=1.0))[0]
    assert solution == pytest.approx(fit(FitRequest.of(scene)).solution.weights[[2, 0], 1])


def test_contours_from_a_sample_say_so_and_still_touch(monkeypatch):
    monkeypatch.setattr("linviz.analysis.weights.loss_contours.MOST_SCORES", 200)
    scene = regenerate(scene_from("two-blobs", "logistic", lam=100.0), size=2000)
    drawn = plane(scene)
    radius = np.linalg.norm(fit(FitRequest.of(scene)).solution.weights[1:])
    assert "200 of the rows" in drawn.one(Note).text
    assert np.linalg.norm(vertices(drawn.one(Line, label="loss")), axis=1).min() == pytest.approx(radius, rel=2e-3)


def test_twin_columns_share_their_weight_along_a_line():
    u = np.arange(6.0)
    cells = {"w": u**2, "u": u, "twin": u, "y": 4 * u}
    scene = scene_with(cells, "least-squares", features=("w", "u", "twin"), standardize=False)
    drawn = plane(scene)
    assert (drawn.frame.x.label, drawn.frame.y.label) == ("β of u", "β of twin")
    assert vertices(drawn.one(Line, label="equally good")).sum(axis=1) == pytest.approx([4, 4])
    handle = plane(drawn.one(Handle).drag(scene, Grip(4.5, 0.5))).one(Handle)
    assert (handle.x, handle.y) == pytest.approx((4, 0), abs=0.01)


def test_sliding_keeps_the_training_fit_and_changes_the_curve_between():
    scene = scene_with({"x": [0.0, 1.0, 3.0], "y": [1.0, 0.0, 2.0]}, "least-squares", degree=4)
    drawn = draw(with_options(scene, {"slide": 1.0}))
    slid, own = drawn.one(Line, label="equally good"), drawn.one(Line, color="fit", width=3.0)
    assert np.interp([0, 1, 3], slid.x, slid.y) == pytest.approx([1, 0, 2], abs=1e-8)
    assert np.abs(slid.y - own.y).max() > 0.1


def test_sliding_moves_the_predictions_of_the_held_out_rows_in_sight():
    scene = with_options(scene_from("sparse", "least-squares"), {"slide": 1.0})
    drawn = draw(scene)
    moved = drawn.one(Points, label="equally good")
    assert np.array_equal(moved.y, cells(scene, "y", row_set=VALIDATION)[:, 0])
    assert not np.allclose(moved.x, drawn.one(Points, color="validation", label="").x)
    assert not np.isin(moved.y, cells(scene, "y", row_set=TRAIN)).any()


def test_degenerate_planes_get_a_sentence():
    with pytest.raises(Refusal, match="fewer than two coefficients"):
        plane(scene_from("line", "ridge", degree=0))
    assert "shrunk to nothing" in plane(scene_from("correlated", "lasso", lam=1e4)).one(Note).text
    assert "no ball" in plane(scene_from("correlated", "best-subset", lam=1e-9)).one(Note).text


@pytest.mark.parametrize("model", ["softmax", "svm"])
def test_two_classes_have_one_plane_of_the_difference_of_their_weights(model):
    scene = scene_from("two-blobs", model, lam=5.0)
    drawn, request = plane(scene), FitRequest.of(scene)
    result, problem = fit(request), training_for(request).problem
    weights = result.solution.weights
    assert vertices(drawn.one(Points, color="fit", alpha=1.0))[0] == pytest.approx(weights[1:, 1] - weights[1:, 0])

    def cost(point, part):
        mirrored = np.vstack([weights[0], np.outer(point, (-0.5, 0.5))])
        return part.value(problem, result.solution.settings, mirrored)

    for point in vertices(drawn.one(Line, label="loss"))[::9]:
        assert cost(point, request.model.loss) == pytest.approx(result.loss, rel=0.03)
    for *point, height in bowl(request, chosen_pair(Context.of(scene))).mesh[-1, ::9]:
        assert cost(point, request.model.loss) + cost(point, request.model.penalty) == pytest.approx(height)

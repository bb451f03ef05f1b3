"""The objective by step, and a line placed by hand."""

import numpy as np
import pytest
from msgspec.structs import replace

from linviz.analysis.fitting.by_hand import attempt_of
from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.fitting.playback import solution_at
from linviz.base.numbers import number
from linviz.catalog.common import LAMBDA
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import set_option
from linviz.scene.scene import BY_HAND
from linviz.scene.tables.table import TRAIN
from linviz.views.marks import Boxes, Grip, Handle, Line, Note, Points, Readout, Rule
from tests.views.drawn import cells, draw, scene_from, vertices, with_options


def by_hand(source, model, start=(), options=None, **settings):
    return replace(
        with_options(scene_from(source, model, **settings), {"by-hand": True} | (options or {})), start=start
    )


def test_the_curve_is_the_solvers_objective_with_the_player_on_it():
    scene = scene_from("outliers", "robust")
    drawn, trace = draw(scene, "solver", step=2), fit(FitRequest.of(scene)).trace
    assert np.array_equal(drawn.one(Line, color="fit").y, trace)
    assert drawn.one(Rule, color="accent").x == 2
    assert drawn.one(Points, color="accent").y == [trace[2]]
    assert f"converged in {len(trace) - 1} steps" in drawn.texts


def test_a_closed_form_says_so_and_still_compares():
    scene = scene_from("line", "ridge")
    assert "closed form" in draw(scene, "solver").one(Note).text
    drawn = draw(with_options(scene, {"compare-solvers": True}), "solver")
    curves = [drawn.one(Line, label=name).y for name in ("Newton", "Descent", "SGD")]
    assert len({curve[0] for curve in curves}) == 1
    assert [curve[-1] for curve in curves] == pytest.approx([drawn.one(Rule).y] * 3, rel=1e-2)


def test_auto_takes_the_name_of_the_solver_that_it_stands_for():
    scene = with_options(scene_from("blobs", "logistic", lam=5.0, batch_size=200), {"compare-solvers": True})
    labels = {line.label: line.color for line in draw(scene, "solver").all(Line)}
    assert labels["Newton"] == "fit"
    assert not {"Auto", "IRLS"} & labels.keys()  # IRLS needs two classes


def test_the_distance_to_the_minimum_falls_to_rounding():
    scene = with_options(scene_from("blobs", "softmax"), {"excess": True})
    drawn, trace = draw(scene, "solver"), fit(FitRequest.of(scene)).trace
    assert drawn.frame.y.scale == "log"
    assert drawn.one(Line).y == pytest.approx(trace - trace[-1], abs=1e-10)


def test_a_diverging_step_size_is_named():
    drawn = draw(scene_from("line", "least-squares", solver="gd", step_size=0.7), "solver")
    assert drawn.one(Note).text == "Descent diverges at step size 0.7."


def test_the_lit_batch_is_the_one_that_made_the_step():
    scene = scene_from("line", "least-squares", solver="sgd", batch_size=3, step_size=0.01, standardize=False)
    lit = draw(scene, step=1).one(Points, label="batch")
    scale = 0.01 * len(cells(scene, "x", row_set=TRAIN)) / 3
    assert solution_at(FitRequest.of(scene), 1).weights == pytest.approx([scale * lit.y.sum(), scale * lit.x @ lit.y])
    assert not draw(scene).all(Points, label="batch")


@pytest.mark.parametrize("settings", [{}, {"degree": 5}, {"basis": "legendre", "degree": 3}, {"standardize": False}])
def test_a_dragged_line_is_scored_by_its_own_residuals(settings):
    scene = by_hand("line", "least-squares", **settings)
    for index, grip in enumerate((Grip(0.1, -0.8), Grip(0.9, 0.8))):
        scene = draw(scene).all(Handle)[index].drag(scene, grip)
    drawn, (x, y) = draw(scene), cells(scene, "x", "y", row_set=TRAIN).T
    line = drawn.one(Line, color="accent", width=2.5)
    assert line.y == pytest.approx(2 * line.x - 1, abs=1e-8)
    assert f"your loss {number(np.sum((y - 2 * x + 1) ** 2) / 2, 4)}" in drawn.texts
    assert f"optimum {number(fit(FitRequest.of(scene)).loss, 4)}" in drawn.texts
    assert not drawn.all(Readout, color="fit")  # a sample in that color would call any fit the optimum
    assert drawn.all(Handle)[0].drag(scene, Grip(0.9, 0.0)) == scene  # a vertical line is no function


@pytest.mark.parametrize("model", ["logistic", "softmax", "svm", "ls-classifier"])
def test_a_boundary_placed_on_the_optimum_scores_the_optimum(model):
    scene = by_hand("moons", model, lam=1.0)
    on_optimum = vertices(draw(scene).one(Line, color="ink", width=2.0))[[3, -3]]
    best = fit(FitRequest.of(scene)).solution.step.objective
    for points in (on_optimum, on_optimum[::-1]):
        attempt = attempt_of(FitRequest.of(scene), tuple(map(tuple, points)))
        assert attempt.step.objective == pytest.approx(best, rel=1e-4)
        assert np.ptp(attempt.outputs(points), axis=1) == pytest.approx([0, 0], abs=1e-9)


def test_handles_follow_swapped_axes():
    scene = by_hand("two-blobs", "softmax", ((-1.0, 2.0), (1.0, -1.0)), {"x": "x2", "y": "x1"})
    handle = draw(scene).all(Handle, color="accent")[0]
    assert (handle.x, handle.y) == (2, -1)
    assert handle.drag(scene, Grip(0.5, -2.0)).start == ((-2.0, 0.5), (1.0, -1.0))


def test_the_solver_starts_from_the_line_and_can_end_in_a_local_minimum():
    scene = by_hand("leverage", "robust", ((0.0, 0.3), (2.2, -1.1)), potential="tukey")
    assert solution_at(FitRequest.of(scene), 0).outputs(np.array([[0.0], [2.2]])) == pytest.approx([0.3, -1.1])
    assert "local minimum" in draw(scene).one(Note).text
    assert set_option(scene, BY_HAND, False).start == ()


def test_a_start_that_the_solver_ignores_is_not_part_of_the_request():
    assert FitRequest.of(by_hand("line", "lasso", ((0.0, 0.0), (1.0, 1.0)))).start == ()
    assert FitRequest.of(by_hand("line", "robust", ((0.0, 0.0), (1.0, 1.0)))).across(LAMBDA).start == ()


def test_the_hidden_optimum_gives_way_to_the_attempt():
    scene = by_hand("line", "least-squares", ((0.0, 0.5), (1.0, 0.5)), {"hide-optimum": True})
    assert draw(scene).one(Line, color="fit", width=3.0).y == pytest.approx(0.5)


def test_three_classes_get_a_sentence():
    assert "two classes" in draw(by_hand("blobs", "softmax")).one(Note).text


def test_squares_are_square_on_screen_and_add_up_to_the_loss():
    scene = with_options(scene_from("line", "least-squares"), {"squares": True})
    drawn, request = draw(scene, size=(700, 300)), FitRequest.of(scene)
    left, right, low, high = drawn.one(Boxes).sides.T
    x, y = drawn.frame.x, drawn.frame.y
    assert len(left) == len(training_for(request).inputs)
    assert 700 * (x.share(right) - x.share(left)) == pytest.approx(300 * (y.share(high) - y.share(low)))
    assert np.sum((high - low) ** 2) / 2 == pytest.approx(fit(request).loss)

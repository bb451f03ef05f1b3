"""The verdict on a fit, and the errors that the panel lists beside it."""

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import log_loss
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from linviz.analysis.evaluation.validation import Folds
from linviz.analysis.statistics.held_out import guessing
from linviz.base.notices import Refusal
from linviz.controls.actions import take_best
from linviz.controls.errors import error_summary, model_list
from linviz.controls.slides import after, before
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import set_columns, toggle_test
from linviz.scene.pins import pin_fit
from linviz.scene.points import move_to_set
from linviz.scene.scene import LessonStep
from linviz.scene.tables.table import TEST, VALIDATION
from linviz.views.marks import Points
from linviz.views.parts.held_out import verdict_on
from linviz.views.view import Context
from tests.scenes import configured, scene_with
from tests.views.drawn import draw, scene_from

X = np.linspace(0, 1, 10)
ARCH = {"x": X, "y": 4 * X * (1 - X) + 0.06 * np.random.default_rng(1).normal(size=10)}
NOISE = {"x": np.linspace(0, 1, 40), "y": np.random.default_rng(1).normal(size=40)}


def verdict(cells, model="least-squares", **settings):
    return verdict_on(Context.of(scene_with(cells, model, **settings)))


def with_powers(cells, degree):
    scene = scene_with(cells)
    return set_columns(scene, replace(scene.columns, terms=((f"poly(x, {degree})",),)))


@pytest.mark.parametrize(
    ("cells", "degree", "headline"),
    [
        (ARCH, 1, "Underfits"),
        (ARCH, 2, "About right"),
        (ARCH, 9, "Overfits"),
        (NOISE, 0, "No better than guessing"),
        (NOISE, 15, "Overfits"),
        ({"x": X, "y": 2 * X + 1}, 3, "About right"),
        ({"x": X[:2], "y": X[:2]}, 1, "Too few rows to judge"),
        ({"x": X[:3], "y": X[:3]}, 1, "Too few rows to judge"),
    ],
)
def test_the_verdict_on_a_degree(cells, degree, headline):
    assert verdict(cells, degree=degree).headline == headline


def test_the_best_lambda_is_not_about_right_at_a_degree_that_underfits():
    x = np.linspace(0, 1, 40)
    cells = {"x": x, "y": x + 3 * x**2 + 0.03 * np.random.default_rng(0).normal(size=40)}
    context = Context.of(take_best(scene_with(cells, "ridge", degree=1)))
    assert verdict_on(context).sentence.startswith("Underfits: λ is about right, but degree")
    assert verdict_on(context, with_other_knobs=False).tone == "neutral"


def test_a_penalty_that_cancels_every_term_does_not_hide_a_better_degree():
    found = verdict_on(Context.of(take_best(scene_from("sine", "best-subset", degree=1))))
    assert found.headline == "Underfits"
    assert "with λ" in found.reason


def test_the_verdict_names_a_degree_that_has_too_many_terms_to_try():
    columns = np.random.default_rng(0).normal(size=(25, 200))
    found = verdict({f"x{at}": column for at, column in enumerate(columns[1:])} | {"y": columns.sum(axis=0)}, "ridge")
    assert (found.headline, found.tone) == ("About right", "neutral")
    assert found.reason.endswith("degree 2 was not tried")


def test_a_model_without_knobs_is_judged_against_guessing_and_never_called_right():
    headlines = [verdict_on(Context.of(with_powers(*case))).headline for case in ((ARCH, 2), (ARCH, 9), (NOISE, 1))]
    assert headlines == ["Beats guessing", "Overfits", "No better than guessing"]


def test_the_bars_are_leave_one_out_errors_of_the_model_and_of_the_mean():
    lines = error_summary(Context.of(scene_with(ARCH, "ridge", lam=0.37, standardize=False))).lines
    for name, oracle in (("held out", Ridge(0.37)), ("guessing", DummyRegressor())):
        predicted = cross_val_predict(oracle, X[:, None], ARCH["y"], cv=LeaveOneOut())
        assert lines[name].size == pytest.approx(np.sqrt(np.mean((predicted - ARCH["y"]) ** 2)))


def test_guessing_between_even_classes_is_wrong_half_of_the_time():
    labels = np.array(["a", "b"] * 5)
    errors = guessing(FitRequest.of(scene_with({"x": X, "y": labels}, "softmax")).sample, Folds(0)).errors
    shares = cross_val_predict(DummyClassifier(), X[:, None], labels, cv=LeaveOneOut(), method="predict_proba")
    assert errors == pytest.approx({"error": 0.5, "log-loss": log_loss(labels, shares)})


def test_a_drag_reads_the_error_off_the_curve_and_says_so():
    context = Context.of(scene_with(ARCH, "ridge", degree=5, lam=0.0123))
    exact, read = (error_summary(one).lines["held out"] for one in (context, context._replace(in_gesture=True)))
    panning = context._replace(in_gesture=True, before_gesture=context.request)
    assert error_summary(panning).lines["held out"] == exact != read
    assert (exact.text[0], read.text[0]) == ("0", "≈")
    assert read.size == pytest.approx(exact.size, rel=0.02)


def test_pins_are_scored_on_the_rows_that_all_can_use():
    u, v, noise = np.random.default_rng(0).normal(size=(3, 30))
    cells = {"u": u, "v": np.where(np.arange(30) < 12, np.nan, v), "y": u + noise}
    scene = pin_fit(scene_with(cells, features=["u"]))
    listed = model_list(Context.of(set_columns(scene, replace(scene.columns, features=("u", "v")))))
    alone = error_summary(Context.of(scene_with({name: one[12:] for name, one in cells.items()}, features=["u"])))
    assert listed.title == "RMSE on the same 18 rows"
    assert listed.lines[0].cells["train"] == alone.lines["train"].text
    assert [line.name for line in listed.lines if "held out" in line.cells] == ["u", "u + v", "guessing"]


@pytest.mark.parametrize(("model", "settings"), [("least-squares", {}), ("ridge", {"lam": 0.0})])
def test_the_error_curve_holds_both_errors_of_a_wild_fit(model, settings):
    scene = scene_with(ARCH, model, degree=9, **settings)
    drawn, held_out = draw(scene, "error"), error_summary(Context.of(scene)).lines["held out"]
    axis = drawn.frame.y
    assert axis.scale == "log"
    assert drawn.one(Points, color="validation").y[0] == pytest.approx(held_out.size)
    assert axis.low < drawn.one(Points, color="train").y[0] < held_out.size < axis.high
    assert {"train 0", f"held out {held_out.text}"} <= set(drawn.texts)


def test_a_slide_keeps_its_verdict_for_the_answer_or_leaves_it_out():
    step = LessonStep(configured(scene_with(ARCH), degree=9), caption="Is it any good?", answer="No.")
    assert (before(step).verdict, before(step).cross_validated["validation"][1]) == (None, "?")
    assert after(step).verdict.headline == "Overfits"
    without = after(replace(step, verdict=False))
    assert (without.verdict, without.cross_validated) == (None, {})


@pytest.mark.parametrize("model", ["softmax", "svm"])
def test_a_line_through_rings_underfits_whatever_a_larger_penalty_gains(model):
    context = Context.of(scene_from("circles", model, degree=1))
    assert verdict_on(context).sentence.startswith("Underfits: it is too simple for the data; degree")
    assert verdict_on(context, with_other_knobs=False).headline != "Overfits"


def test_underfitting_by_a_penalty_blames_the_penalty():
    assert verdict(ARCH, "ridge", degree=2, lam=100).reason.startswith("the penalty is too strong; λ")


def test_revealed_test_rows_that_fail_take_back_a_good_verdict():
    x = NOISE["x"]
    scene = move_to_set(scene_with({"x": x, "y": np.where(x < 0.8, x, -x) + 0.02 * NOISE["y"]}), range(32, 40), TEST)
    headlines = [verdict_on(Context.of(one)).headline for one in (scene, toggle_test(scene))]
    assert headlines == ["About right", "Fails the test"]


def test_there_is_no_guess_without_training_rows():
    scene = scene_with({"x": X, "y": X}, "ridge")
    scene = move_to_set(scene, frozenset(scene.data.table.ids.values.astype(int).tolist()), VALIDATION)
    with pytest.raises(Refusal, match="no rows to train on"):
        guessing(FitRequest.of(scene).sample, Folds(None))


def test_a_robust_fit_that_finds_the_line_among_outliers_is_not_called_guessing():
    assert verdict_on(Context.of(scene_from("outliers", "robust"))).headline == "Fits most rows"
    wild = NOISE | {"y": NOISE["y"] + 100 * (np.arange(40) % 8 == 0)}
    assert verdict(wild, "robust").headline == "No better than guessing"

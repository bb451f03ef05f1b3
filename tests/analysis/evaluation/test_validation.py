import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from linviz.analysis.evaluation.validation import Folds, error_curve, fit_without, fold_ids, tunable
from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.ranges import interpolating_degree, sweep_values
from linviz.analysis.fitting.rows import usable_rows
from linviz.base.notices import Refusal
from linviz.catalog import all_models
from linviz.catalog.common import DEGREE
from linviz.jobs.requests import FitRequest
from linviz.scene import points
from linviz.scene.scene import Split
from linviz.scene.sources import opening_scene, regenerate, set_split
from linviz.scene.tables.table import TEST, TRAIN, VALIDATION
from tests.scenes import configured, noisy_cells, scene_with

SUPERVISED = {name: model for name, model in all_models().items() if tunable(model)}


def scene_for(model, rows=60, **settings):
    return scene_with(noisy_cells(3 * (all_models()[model].task == "classification"), rows), model, **settings)


def curve_of(scene, over, values, folds=None):
    return error_curve(FitRequest.of(scene), over, tuple(values), Folds(folds), "error")


def disturbed(scene, *sets):
    """With the rows of these sets moved far away, in a class and a level of their own."""
    table = scene.data.table
    ids = table.ids.values[np.isin(table.sets.values, sets)]
    table, code = points.with_label(table, "color", "amber")
    scene = points.edit_table(scene, table.with_cells(table.rows_with(ids[::2]), {"color": code}))
    shifts = {"u": 100, "v": -50} | ({"y": 30} if scene.task == "regression" else {})
    return points.remove_points(points.relabel_points(points.move_points(scene, ids, shifts), ids[::3], "ant"), ids[:1])


@pytest.mark.parametrize("model", all_models())
@pytest.mark.parametrize("basis", ["polynomial", "spline"])
def test_held_out_rows_change_no_fit(model, basis):
    settings = {"basis": basis, "degree": 3, "standardize": True, "lam": 0.5}
    scene = scene_for(model, features=["u", "v", "color"], split=Split(0.2, 0.2), **settings)
    before, after = (fit(FitRequest.of(one)) for one in (scene, disturbed(scene, VALIDATION, TEST)))
    inputs = usable_rows(FitRequest.of(scene).sample).inputs
    np.testing.assert_array_equal(before.solution.outputs(inputs), after.solution.outputs(inputs))
    assert (before.solution.settings, before.classes) == (after.solution.settings, after.classes)


@pytest.mark.parametrize("model", SUPERVISED.values(), ids=SUPERVISED)
@pytest.mark.parametrize("folds", [None, 3])
def test_test_rows_change_no_choice(model, folds):
    scene, knob = scene_for(model.name, features=["u", "color"], split=Split(0.2, 0.2)), tunable(model)[0]
    other = disturbed(scene, TEST)
    assert sweep_values(scene, knob) == sweep_values(other, knob)
    before, after = (curve_of(one, knob.name, [1, 2, 4], folds) for one in (scene, other))
    np.testing.assert_array_equal(before.validation, after.validation)
    assert (before.best, before.one_standard_error) == (after.best, after.one_standard_error)


@pytest.mark.parametrize(
    ("model", "over", "values"),
    [
        ("ridge", "lambda", [0, 0.1, 10]),
        ("lasso", "lambda", [0.01, 1]),
        ("least-squares", "degree", [0, 1, 3]),
        ("knn", "k", [1, 4]),
        ("softmax", "lambda", [0.1, 5]),
    ],
)
@pytest.mark.parametrize("folds", [4, 0], ids=["4-fold", "leave-one-out"])
def test_cross_validation_agrees_with_a_plain_loop(model, over, values, folds):
    scene = scene_for(model, rows=18, degree=2)
    held_out = [fold_ids(FitRequest.of(scene).sample, Folds(folds), index) for index in range(folds or 18)]
    assert sorted(row for fold in held_out for row in fold) == list(range(18))
    curve, sizes = curve_of(scene, over, values, folds), [len(fold) for fold in held_out]
    for index, value in enumerate(values):
        one = configured(scene, **{over: value})
        errors = [fit(FitRequest.of(points.move_to_set(one, ids, TEST))).scores["test"].error for ids in held_out]
        assert curve.validation[index] == pytest.approx(np.average(errors, weights=sizes))
        assert curve.train[index] == pytest.approx(fit(FitRequest.of(one)).scores["train"].error)
        if not folds:
            assert curve.standard_error[index] == pytest.approx(np.std(errors, ddof=1) / np.sqrt(18))


def test_validation_rows_are_used_if_there_are_any():
    scene = opening_scene()
    curve = curve_of(scene, "lambda", [1e-5, 1])
    assert curve.method == "validation"
    assert curve.validation[0] == pytest.approx(fit(FitRequest.of(scene)).scores["validation"].error)
    assert curve_of(set_split(scene, Split()), "lambda", [1]).method == "10-fold"


def test_folds_are_stratified_and_seeded():
    sample = FitRequest.of(scene_for("softmax")).sample
    labels = usable_rows(sample).target.astype(int)
    for index in range(5):
        assert np.bincount(labels[list(map(int, fold_ids(sample, Folds(5), index)))]).tolist() == [4, 4, 4]
    assert set(fold_ids(sample, Folds(5), 0)) != set(fold_ids(sample, Folds(5, seed=1), 0))


def test_the_one_standard_error_choice_is_the_simplest_that_is_close():
    lambdas = np.geomspace(1e-3, 1e3, 25)
    curve = curve_of(scene_for("ridge", degree=3), "lambda", lambdas.tolist(), 5)
    close = curve.validation <= curve.validation.min() + curve.standard_error[curve.validation.argmin()]
    assert curve.best == curve.validation.argmin()
    assert curve.best < curve.one_standard_error == np.flatnonzero(close)[-1]


def test_a_tie_goes_to_the_simpler_model():
    x = np.arange(12.0)
    assert curve_of(scene_with({"x": x, "y": x**2}), "degree", range(6), 4).best == 2
    apart = scene_with({"x": x + 100 * (x > 5), "y": 1 * (x > 5)}, "knn")
    assert curve_of(apart, "k", [1, 3, 2], 0).best == 1


def test_the_error_peaks_at_interpolation_and_falls_again():
    errors = []
    for seed in range(9):
        scene = configured(regenerate(opening_scene(), size=114, seed=seed), basis="fourier", lam=0)
        scene = points.move_to_set(points.move_to_set(scene, range(114), VALIDATION), range(14), TRAIN)
        curve = curve_of(scene, "degree", [3, 13, 50])
        assert curve.train[2] < 1e-12
        errors.append(curve.validation)
    assert interpolating_degree(FitRequest.of(scene).across(DEGREE)) == 13
    few, interpolating, many = np.median(errors, axis=0)
    assert interpolating > 100 * max(few, many)
    assert many < 1


def test_the_fit_without_a_point_is_that_of_the_rest():
    scene = configured(opening_scene(), lam=0.1)
    row = scene.data.table.ids.values[scene.data.table.sets.values == TRAIN][0]
    wanted = fit(FitRequest.of(points.remove_points(scene, [row]))).solution.coefficients
    np.testing.assert_allclose(fit_without(FitRequest.of(scene), (row,)).coefficients, wanted)


def test_a_fold_that_trains_on_one_class_answers_with_it():
    scene = scene_with({"x": [1, 2, 3, 9], "y": ["a", "a", "a", "b"]})
    assert curve_of(scene, "lambda", [0.1], 0).validation == pytest.approx([0.25])


@pytest.mark.parametrize(
    ("rows", "over", "message"), [(1, "lambda", "at least two"), (2001, "lambda", "2,000 rows"), (9, "k", "over k")]
)
def test_what_cannot_be_validated_is_refused(rows, over, message):
    with pytest.raises(Refusal, match=message):
        curve_of(scene_for("ridge", rows), over, [1], 0)


def test_the_curve_against_degree_stops_sooner_with_many_rows_but_holds_the_chosen_degree():
    many = configured(regenerate(opening_scene(), size=200_000), degree=2)
    assert max(sweep_values(regenerate(many, size=100), DEGREE)) == 20
    assert 2 < max(sweep_values(many, DEGREE)) < 10
    assert max(sweep_values(configured(many, degree=12), DEGREE)) == 12


def test_a_degree_that_is_too_large_is_refused_by_its_own_number():
    scene = scene_with({f"x{at}": np.linspace(0, 1, 5) for at in range(65)}, degree=20)
    with pytest.raises(Refusal, match="Degree 20 on 64 features"):
        sweep_values(scene, DEGREE)


@pytest.mark.parametrize("over", ["lambda", "degree"])
def test_log_loss_is_pooled_over_the_folds(over):
    scene = scene_for("softmax", features=["u", "v"], standardize=False, lam=2)
    request = FitRequest.of(scene)
    rows, chances = usable_rows(request.sample), np.zeros((60, 3))
    for index in range(5):
        held = np.isin(rows.ids, fold_ids(request.sample, Folds(5), index))
        oracle = LogisticRegression(C=1 / 4, solver="newton-cholesky", tol=1e-12)
        chances[held] = oracle.fit(rows.inputs[~held], rows.target[~held]).predict_proba(rows.inputs[held])
    curve = error_curve(request, over, (2 if over == "lambda" else 1,), Folds(5), "log-loss")
    assert curve.validation[0] == pytest.approx(log_loss(rows.target, chances))


def test_a_certain_mistake_has_infinite_log_loss_and_an_svm_has_none():
    curve = error_curve(FitRequest.of(scene_for("knn")), "k", (1, 40), Folds(5), "log-loss")
    assert (curve.validation[0], curve.best, curve.notices[0].code) == (np.inf, 1, "infinite-log-loss")
    with pytest.raises(Refusal, match="no probabilities"):
        error_curve(FitRequest.of(scene_for("svm")), "lambda", (1.0,), Folds(5), "log-loss")


def test_the_standard_error_on_validation_rows_is_that_of_a_mean_of_their_losses():
    scene = configured(opening_scene(), lam=0.1)
    request = FitRequest.of(scene)
    rows = usable_rows(request.sample)
    held = rows.of_set(VALIDATION)
    losses = (fit(request).solution.predict(rows.inputs[held]) - rows.target[held]) ** 2
    wanted = np.std(losses, ddof=1) / np.sqrt(len(losses))
    assert curve_of(scene, "lambda", [0.1]).standard_error[0] == pytest.approx(wanted)


def test_the_standard_error_over_unequal_folds_weighs_each_by_its_size():
    scene = scene_for("ridge", rows=18, lam=0.1)
    held_out = [fold_ids(FitRequest.of(scene).sample, Folds(4), index) for index in range(4)]
    errors = [fit(FitRequest.of(points.move_to_set(scene, ids, TEST))).scores["test"].error for ids in held_out]
    variance = np.cov(errors, aweights=[len(ids) for ids in held_out], ddof=0)
    assert curve_of(scene, "lambda", [0.1], 4).standard_error[0] == pytest.approx(np.sqrt(variance / 3))


@pytest.mark.parametrize("seed", range(8))
def test_classes_that_tie_in_a_fold_are_answered_as_by_a_fit_of_its_own(seed):
    cells = {"x": np.random.default_rng(seed).integers(0, 2, 60), "y": ["a", "b"] * 30}
    scene, lambdas = scene_with(cells, "logistic"), (0.1, 1.0, 10.0)
    rows, alone = usable_rows(FitRequest.of(scene).sample), []
    for request in (FitRequest.of(configured(scene, lam=lam)) for lam in lambdas):
        misses = 0
        for ids in (fold_ids(request.sample, Folds(10), fold) for fold in range(10)):
            misses += (fit_without(request, ids).predict(rows.inputs) != rows.target)[np.isin(rows.ids, ids)].sum()
        alone.append(misses / 60)
    assert curve_of(scene, "lambda", lambdas, 10).validation == pytest.approx(alone)


def test_log_loss_is_finite_where_a_probability_underflows():
    scores = np.array([[0.0, -2000.0], [1.0, 3.0]])
    losses = all_models()["qda"].probabilities.log_losses(scores, np.array([[False, True], [False, False]]))
    assert losses.tolist() == [2000.0, np.inf]

import numpy as np
import pytest
from scipy import stats

from linviz.analysis.evaluation.validation import outputs_along
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.statistics.resampling import (
    FRESH_SEEDS,
    SIMULATIONS,
    bias_variance,
    irreducible_error,
    known_truth,
    learning_curve,
    other_fits,
    other_samples,
)
from linviz.base.notices import Refusal
from linviz.catalog.common import LAMBDA
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import choose_model, set_transform
from linviz.scene.points import clear_points
from linviz.scene.scene import Recipe
from linviz.scene.sources import choose_generator, opening_scene
from linviz.scene.tables.generators import generator_named
from linviz.scene.tables.table import TRAIN
from tests.scenes import configured, noisy_cells, scene_with

LINE = configured(choose_model(choose_generator(opening_scene(), "line"), "least-squares"), degree=1)


@pytest.mark.parametrize("generator", ["sine", "outliers"])
@pytest.mark.parametrize("fresh_x", [False, True])
def test_bias_variance_and_noise_add_up_to_the_simulated_error(generator, fresh_x):
    scene = configured(choose_generator(opening_scene(), generator), degree=4)
    request, recipe, lambdas = FitRequest.of(scene), scene.data.recipe, (0.01, 1.0, 100.0)
    parts = bias_variance(request, "lambda", lambdas, recipe, fresh_x)
    rows, truth, errors = usable_rows(request.sample), generator_named(generator), []
    inputs = truth.draw(300, recipe.noise, FRESH_SEEDS - 1)[0]
    for index, seen in enumerate(other_samples(request.sample, recipe, fresh_x, SIMULATIONS)):
        predicted = outputs_along(rows, seen, request.settings, LAMBDA, lambdas, inputs).predictions
        errors.append((predicted - truth.targets_at(inputs, recipe.noise, 2 * FRESH_SEEDS + index)) ** 2)
    np.testing.assert_allclose(parts.bias_squared + parts.variance + parts.noise, np.mean(errors, (0, 2)), rtol=0.04)
    assert parts.variance[-1] < parts.variance[0]
    assert parts.bias_squared[-1] > parts.bias_squared[0]


def test_the_right_model_has_no_bias_and_the_variance_of_the_formula():
    parts = bias_variance(FitRequest.of(LINE), "degree", (0, 1), LINE.data.recipe, False)
    x = LINE.data.table["x"].values[LINE.data.table.sets.values == TRAIN]
    spread = (1 / 12 + (0.5 - x.mean()) ** 2) / x.var()
    assert parts.bias_squared[0] > 0.25
    assert parts.bias_squared[1] == pytest.approx(0, abs=1e-20)
    assert parts.variance[1] == pytest.approx(0.25**2 / len(x) * (1 + spread), rel=0.3)


def test_the_noise_floor_and_the_bayes_error():
    assert irreducible_error(Recipe("sine", 10, 0.3, 0)) == pytest.approx(0.09)
    wanted = stats.norm.cdf(-np.hypot(1, 0.6) / 0.8)
    assert irreducible_error(Recipe("two-blobs", 10, 0.8, 0)) == pytest.approx(wanted, rel=0.03)


def test_the_truth_is_known_only_for_the_generators_own_question():
    assert known_truth(LINE) == LINE.data.recipe
    for scene in (set_transform(LINE, "x", "log"), clear_points(LINE), scene_with(noisy_cells())):
        assert known_truth(scene) is None


def test_fits_to_other_samples_differ_and_average_to_the_truth():
    lines = np.array([one.coefficients for one in other_fits(FitRequest.of(LINE), LINE.data.recipe, False)])
    assert lines.mean(axis=0) == pytest.approx([-1, 2])
    assert lines.std(axis=0).min() > 0.05


def test_a_large_table_has_other_fits_of_a_linear_model_only():
    x = np.random.default_rng(0).normal(size=(5, 100_000))
    cells = {"a": x[0], "b": x[1], "c": x[2], "d": x[3], "y": 2 * x[0] + x[4]}
    fits = other_fits(FitRequest.of(scene_with(cells, "least-squares")), None, False)
    slopes = np.array([one.coefficients[1] for one in fits])
    assert (len(slopes), slopes.mean()) == (30, pytest.approx(2, abs=0.01))
    assert slopes.std() == pytest.approx(100_000**-0.5, rel=0.4)
    with pytest.raises(Refusal, match="only a linear model"):
        other_fits(FitRequest.of(scene_with({**cells, "e": -x[0]}, "knn-regression")), None, False)


def test_the_learning_curves_close_in_on_the_noise_from_both_sides():
    curve = learning_curve(FitRequest.of(LINE), LINE.data.recipe)
    assert curve.train[0] < 1e-20
    assert curve.held_out[0] > 1.5 * 0.25**2
    assert (curve.train[-1], curve.held_out[-1]) == pytest.approx((0.25**2, 0.25**2), rel=0.15)


@pytest.mark.parametrize("classes", [0, 3])
def test_a_tables_learning_curve_keeps_rows_aside_to_score(classes):
    curve = learning_curve(FitRequest.of(scene_with(noisy_cells(classes, rows=100))), None)
    assert curve.sizes[-1] == 80
    assert curve.held_out[-1] < curve.held_out[0]


def test_too_few_rows_for_a_learning_curve():
    with pytest.raises(Refusal, match="more training rows"):
        learning_curve(FitRequest.of(scene_with({"x": [1, 2], "y": [1, 2]})), None)

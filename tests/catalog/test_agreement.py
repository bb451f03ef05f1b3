"""The equation, the sweep and the script all agree with `predictor`, for every model."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from linviz.analysis.evaluation.validation import tunable
from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.weights.equation import equation
from linviz.catalog import all_models
from linviz.catalog.common import DEGREE
from linviz.jobs.requests import FitRequest
from tests.analysis.fitting.test_fit import by_hand
from tests.files.export.test_script import assert_repeats
from tests.scenes import noisy_cells, scene_with

MODELS = list(all_models().values())
INVERSE_LINKS = {"log ŷ": np.exp}


def for_each(condition):
    return pytest.mark.parametrize("model", list(filter(condition, MODELS)), ids=lambda model: model.name)


def example(model, **settings):
    cells = noisy_cells(3 * (model.task == "classification"))
    if model.task == "regression":
        cells["y"] = np.random.default_rng(0).poisson(np.exp(cells["y"] - 5)).astype(float)
    return scene_with(cells, model.name, features="uv", **settings), np.column_stack([cells["u"], cells["v"]]), cells


@for_each(lambda model: model.linear)
def test_the_equation_gives_the_predictions(model):
    scene, inputs, cells = example(model, lam=0.5)
    request = FitRequest.of(scene)
    shown, outputs = equation(request), fit(request).solution.outputs(inputs)
    values = by_hand(shown._replace(digits=12), cells)
    if model.task == "regression":
        assert_allclose(INVERSE_LINKS.get(shown.sides[0], np.asarray)(values[:, 0]), outputs, rtol=1e-8)
    else:  # a reference class has no line, and scores 0
        assert_allclose(values, outputs[:, : values.shape[1]], atol=1e-8)


@for_each(tunable)
def test_a_sweep_gives_the_predictions_of_separate_fits(model):
    scene, inputs, _ = example(model)
    request = FitRequest.of(scene)
    for parameter in set(tunable(model)) - {DEGREE}:
        separate = [fit(request.setting(parameter, value)).solution.outputs(inputs) for value in (1, 2)]
        assert_allclose(training_for(request).sweep(request.settings, parameter, (1, 2), inputs), separate, atol=1e-4)


@for_each(lambda model: model.task == "regression")
def test_the_script_gives_the_predictions_for_counts(model):
    assert_repeats(example(model, lam=0.5)[0])


def test_only_models_with_a_target_can_be_tuned():
    assert all(model.task in ("regression", "classification") for model in filter(tunable, MODELS))

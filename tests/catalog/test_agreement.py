"""The equation, the sweep and the script all agree with `predictor`, for the catalog and for a model with a link."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.metrics import mean_poisson_deviance

from linviz.analysis.evaluation.validation import Folds, error_curve, scoring_name, tunable
from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.statistics.held_out import held_out_error
from linviz.analysis.weights.equation import equation
from linviz.catalog import all_models
from linviz.catalog.common import DEGREE
from linviz.controls.errors import error_summary
from linviz.jobs.requests import FitRequest
from linviz.scene.scene import Split
from linviz.scene.tables.table import TRAIN, VALIDATION
from linviz.views.registry import suited_views
from linviz.views.view import Context
from tests.analysis.fitting.test_fit import by_hand
from tests.catalog.poisson import POISSON
from tests.files.export.test_script import assert_repeats
from tests.scenes import noisy_cells, scene_with
from tests.views.drawn import draw

MODELS = [*all_models().values(), POISSON]
INVERSE_LINKS = {"log ŷ": np.exp}
pytestmark = pytest.mark.usefixtures("with_poisson")


@pytest.fixture
def with_poisson(monkeypatch):
    monkeypatch.setitem(all_models(), POISSON.name, POISSON)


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


def test_poisson_matches_statsmodels_and_is_tuned_by_its_deviance():
    scene, inputs, cells = example(POISSON, split=Split(0.3, 0.3))
    request, design = FitRequest.of(scene), sm.add_constant(inputs)
    train, held = (request.table.sets.values == one for one in (TRAIN, VALIDATION))
    peer = sm.GLM(cells["y"][train], design[train], sm.families.Poisson()).fit()
    assert_allclose(fit(request).solution.coefficients, peer.params, rtol=1e-8)
    assert fit(request).loss == pytest.approx(peer.deviance / 2)
    expected = mean_poisson_deviance(cells["y"][held], peer.predict(design[held]))
    for over, values in (("lambda", (1e-9, 1.0)), ("degree", (1, 2))):
        curve = error_curve(request, over, values, Folds())
        assert scoring_name(POISSON.task, curve.scoring) == "mean deviance"
        assert curve.validation[0] == pytest.approx(expected)
    assert held_out_error(request, Folds(), curve.scoring).error == pytest.approx(expected)


def test_the_views_of_poisson_draw_and_name_its_score():
    scene = example(POISSON, lam=0.5)[0]
    assert not suited_views(scene).keys() & {"projection", "loss-shape"}
    assert all(draw(scene, name).marks for name in suited_views(scene).keys() - {"learning-curve"})
    assert draw(scene, "error").frame.y.label.startswith("mean deviance")
    summary = error_summary(Context.of(scene))
    assert (summary.measure, summary.second_measure) == ("mean deviance", "RMSE")


def test_only_models_with_a_target_can_be_tuned():
    assert all(model.task in ("regression", "classification") for model in filter(tunable, MODELS))

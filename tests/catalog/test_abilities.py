"""What is drawn of a model is what it minimizes, for the catalog and for the manual's example."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import QuantileRegressor

from linviz.analysis.fitting.fit import fit, training_for
from linviz.catalog import all_models, model_named
from linviz.files.export.script import script_for
from linviz.jobs.requests import FitRequest, parameter_of
from linviz.views.marks import Line, Points
from linviz.views.registry import suited_views
from tests.catalog.test_properties import for_each
from tests.scenes import noisy_cells, scene_with
from tests.views.drawn import cells, draw


def drawn_loss(scene):
    """The heights of the rows in the picture of the loss, added up, in the units that its axis names."""
    drawn = draw(scene, "loss-shape")
    _, _, times = drawn.frame.y.label.partition("loss × ")
    return sum(np.sum(mark.y) for mark in drawn.all(Points) if mark.ids is not None) / float(times or 1)


@for_each(lambda model: model.residual_loss or model.margin_loss)
@pytest.mark.parametrize("classes", [2, 3])
def test_the_drawn_loss_adds_up_to_the_loss_that_the_solver_minimized(settings, classes):
    is_classifier = model_named(settings.model).task == "classification"
    scene = scene_with(noisy_cells(classes * is_classifier, seed=classes), settings.model, **dict(settings.pairs))
    result = fit(FitRequest.of(scene))
    assert drawn_loss(scene) == pytest.approx(result.loss)
    assert drawn_loss(scene) + result.penalty == pytest.approx(result.solution.step.objective)


@pytest.mark.parametrize("model", all_models().values(), ids=all_models())
def test_abilities_come_with_the_settings_that_they_read(model):
    assert bool(model.penalty) == bool(parameter_of(model, "lambda"))
    assert bool(model.penalty and model.linear) == bool(model.path)
    named = [
        model.knob,
        model.threshold and model.threshold.parameter,
        model.margin and model.margin.width,
        model.neighbors and model.neighbors.size,
    ]
    assert set(filter(None, named)) <= set(model.parameters)
    assert {*model.data_defaults, *model.ranges, *model.sweeps} <= {one.name for one in model.parameters}


@pytest.fixture
def example(monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text(encoding="utf-8")
    module = {}
    exec(re.search(r"## Adding a model.*?```python\n(.*?)```", manual, re.DOTALL)[1], module)
    monkeypatch.setitem(all_models(), "least-absolute", module["MODEL"])
    return scene_with(noisy_cells(rows=25), "least-absolute", features=["u", "v"])


def test_the_manuals_example_fits_and_so_does_its_script(example):
    result, peer = fit(FitRequest.of(example)), QuantileRegressor(alpha=0)
    peer.fit(cells(example, "u", "v"), cells(example, "y")[:, 0])
    assert_allclose(result.solution.coefficients, [peer.intercept_, *peer.coef_])
    script = {}
    exec(script_for(example), script)
    assert_allclose(script["predicted"], peer.predict(cells(example, "u", "v")))


def test_the_manuals_example_draws_its_own_loss_and_contours(example):
    request = FitRequest.of(example)
    result, problem = fit(request), training_for(request).problem
    assert all(draw(example, name).marks for name in suited_views(example).keys() - {"projection", "learning-curve"})
    assert drawn_loss(example) == pytest.approx(result.solution.step.objective)
    # The last contour is the outermost. Along it the sum of |residuals| stays level, as the sum of squares would not.
    contours = draw(example, "weight-space").one(Line, label="loss")
    points = np.column_stack([contours.x, contours.y])
    slopes = points[np.flatnonzero(np.isnan(points[:, 0]))[-2] + 1 : -1]
    weights = np.column_stack([np.full(len(slopes), result.solution.weights[0]), slopes])
    losses = np.abs(problem.target - weights @ problem.design.T).sum(axis=1)
    assert len(losses) > 10
    assert_allclose(losses, losses[0], rtol=0.005)

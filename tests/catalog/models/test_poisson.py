"""Poisson regression against statsmodels, scikit-learn and its optimality conditions."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.metrics import mean_poisson_deviance

import linviz
from linviz.controls.errors import error_summary
from linviz.scene import edits, sources
from linviz.views.marks import Band
from linviz.views.registry import suited_views
from linviz.views.view import Context
from tests.files.export.test_script import assert_repeats
from tests.scenes import scene_with
from tests.views.drawn import draw, with_options

RANDOM = np.random.default_rng(0)
U, V = RANDOM.uniform(0, 2, (2, 120))
COUNTS = RANDOM.poisson(np.exp(0.2 + U - 0.5 * V)).astype(float)
CELLS, DESIGN = {"u": U, "v": V, "y": COUNTS}, np.column_stack([np.ones(120), U, V])
PEER = sm.GLM(COUNTS, DESIGN, sm.families.Poisson())


def codes(report):
    return [notice["code"] for notice in report["notices"]]


def test_the_coefficient_table_and_the_band_are_those_of_statsmodels():
    report, peer = linviz.fit(CELLS, model="poisson").report(CELLS), PEER.fit(tol=1e-12)
    found = report["inference"]
    assert_allclose(found["rate_ratios"], np.exp(peer.params))
    assert_allclose([found["standard_errors"], found["p"]], [peer.bse, peer.pvalues], rtol=1e-5)
    wanted = [peer.deviance, peer.null_deviance, peer.aic, peer.bic_llf]
    assert_allclose([found[key] for key in ("deviance", "null_deviance", "aic", "bic")], wanted)
    assert_allclose(report["confidence_intervals"], peer.get_prediction(DESIGN).conf_int(), rtol=1e-6)
    assert report["objective"] == pytest.approx(np.sum(peer.mu - COUNTS * np.log(peer.mu))) == report["trace"][-1]
    assert not codes(report)


def test_clustered_errors_are_those_of_statsmodels():
    groups = np.arange(120) // 4
    found = linviz.fit(CELLS | {"g": groups}, "y ~ u + v", model="poisson", groups="g").report()["inference"]
    peer = PEER.fit(cov_type="cluster", cov_kwds={"groups": groups}, tol=1e-12)
    assert_allclose(found["clustered"]["standard_errors"], peer.bse, rtol=1e-6)


def test_the_prediction_interval_holds_new_counts():
    low, high = np.transpose(linviz.fit(CELLS, model="poisson").report(CELLS)["prediction_intervals"])
    fresh = np.random.default_rng(1).poisson(np.exp(0.2 + U - 0.5 * V), (200, 120))
    assert low.min() == 0
    assert 0.95 < np.mean((low <= fresh) & (fresh <= high)) < 0.995  # whole numbers make it cautious


@pytest.mark.filterwarnings("ignore:The counts vary")
@pytest.mark.parametrize("scale", [1, 1e6])
@pytest.mark.parametrize("intercept", ["free", "penalized", "none"])
def test_a_penalized_fit_has_no_gradient_left(intercept, scale):
    fit = linviz.fit(CELLS | {"y": COUNTS * scale}, model="poisson", lam=7, intercept=intercept, standardize=False)
    weights = np.array([fit.intercept, *fit.coefficients.values()])
    gradient = DESIGN.T @ (np.exp(DESIGN @ weights) - COUNTS * scale) + 7 * weights * [intercept != "free", 1, 1]
    assert_allclose(gradient[int(intercept == "none") :], 0, atol=1e-6 * scale)


def test_it_is_tuned_by_the_mean_deviance():
    held = np.arange(120) % 3 == 0
    cells = CELLS | {"part": np.where(held, "validation", "train")}
    curve = linviz.fit(cells, "y ~ u + v", model="poisson", split_column="part").tune("lambda", [0])
    peer = sm.GLM(COUNTS[~held], DESIGN[~held], sm.families.Poisson()).fit()
    assert curve["validation_error"] == [pytest.approx(mean_poisson_deviance(COUNTS[held], peer.predict(DESIGN[held])))]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_what_poisson_does_not_suit_is_said():
    assert codes(linviz.fit(CELLS | {"y": COUNTS * 5}, model="poisson").report()) == ["overdispersed"]
    zeros = linviz.fit({"g": list("aaabbb"), "y": [0, 0, 0, 2, 3, 4]}, model="poisson").report()
    assert (codes(zeros), zeros["inference"]) == (["separable", "no-inference"], None)
    with pytest.raises(linviz.Refusal, match="negative value: −1"):
        linviz.fit(CELLS | {"y": COUNTS - 1}, model="poisson")


@pytest.mark.parametrize("settings", [{}, {"degree": 6, "lam": 0.1}, {"intercept": "none"}])
def test_the_script_repeats_the_fit(settings):
    assert_repeats(scene_with(CELLS, "poisson", features="u", **settings), 1e-4)


def test_the_residuals_are_deviance_residuals():
    drawn = draw(scene_with(CELLS, "poisson"), "residuals")
    heights = np.concatenate([mark.y for mark in drawn.marks if getattr(mark, "ids", None) is not None])
    assert drawn.frame.y.label == "deviance residual"
    assert_allclose(np.sort(heights), np.sort(PEER.fit().resid_deviance), atol=1e-6)


def test_on_the_generated_counts_a_line_goes_negative_and_the_poisson_band_does_not():
    scene = sources.choose_generator(edits.choose_model(sources.opening_scene(), "least-squares"), "counts")
    scene = with_options(scene, {"confidence": True})
    lowest = {}
    for model in ("least-squares", "poisson"):
        chosen = edits.choose_model(scene, model)
        (band,) = (mark for mark in draw(chosen, "data").marks if isinstance(mark, Band))
        lowest[model] = band.low.min()
    assert lowest["least-squares"] < 0 < lowest["poisson"]
    assert not suited_views(chosen).keys() & {"projection", "loss-shape", "influence", "sampling"}
    assert error_summary(Context.of(chosen)).measure == "mean deviance"

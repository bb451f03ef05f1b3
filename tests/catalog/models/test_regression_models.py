from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn import linear_model

from linviz.catalog import model_named, resolve
from linviz.catalog.common import LAMBDA
from linviz.catalog.models.robust import DELTA
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem
from linviz.core.robust import sweep as robust_sweep
from linviz.core.steps import last

PENALIZED = ["ridge", "lasso", "elastic-net", "best-subset", "robust"]


def sample(rows=30, terms=4, free_intercept=True):
    random = np.random.default_rng(0)
    design = np.column_stack([np.ones(rows), random.normal(size=(rows, terms))])
    return Problem(design, 2 + 3 * design[:, 1] + random.normal(size=rows), free_intercept)


def fit(name, problem, values=None):
    model = model_named(name)
    settings = model.complete(problem, resolve(Settings(model=name).updated(values or {})))
    return model, settings, last(model.steps(problem, settings))


@pytest.mark.parametrize("name", ["least-squares", "ridge", "lasso", "elastic-net"])
@pytest.mark.parametrize("free_intercept", [True, False])
def test_the_stated_scikit_learn_call_gives_the_same_fit(name, free_intercept):
    problem = sample(free_intercept=free_intercept)
    model, settings, final = fit(name, problem, {"lambda": 6.0, "l1-ratio": 0.3})
    peer = eval(model.equivalent(problem, settings), dict(vars(linear_model))).set_params(tol=1e-12)
    features = problem.design[:, int(free_intercept) :]
    assert_allclose(problem.design @ final.weights, peer.fit(features, problem.target).predict(features), atol=1e-8)


def test_inference_matches_statsmodels():
    problem = sample()
    model, settings, final = fit("least-squares", problem)
    root, sigma, freedom, _ = model.inference.uncertainty(problem, settings, final.weights)
    peer = sm.OLS(problem.target, problem.design).fit()
    assert freedom == peer.df_resid
    assert_allclose(sigma**2 * root[:, 0] @ root[:, 0].T, peer.cov_params())


def test_sigma_is_undefined_for_an_interpolating_fit():
    problem = sample(rows=3)
    model, settings, final = fit("least-squares", problem)
    assert model.inference.uncertainty(problem, settings, final.weights).sigma is None
    assert model.facts(problem, settings) == {"rank": 3}


@pytest.mark.parametrize(("solver", "tolerance"), [("newton", 1e-12), ("gd", 1e-5), ("sgd", 0.1)])
def test_the_watchable_solvers_go_from_the_start_to_the_closed_form(solver, tolerance):
    problem = replace(sample(), start=np.full(5, -4.0))
    model, settings, final = fit("ridge", problem, {"solver": solver, "lambda": 9.0})
    assert_allclose(next(model.steps(problem, settings)).weights, -4)
    assert_allclose(final.weights, fit("ridge", problem, {"lambda": 9.0})[2].weights, atol=tolerance)


@pytest.mark.parametrize("name", PENALIZED)
def test_only_an_unpenalized_fit_is_called_rank_deficient(name):
    problem = sample(rows=3)
    (notice,) = model_named(name).notices(problem, *fit(name, problem, {"lambda": 0.0})[1:])
    assert notice.code == "rank-deficient"
    assert "rank 3 but 5 parameters" in notice.message
    assert model_named(name).notices(problem, *fit(name, problem, {"lambda": 1.0})[1:]) == []


@pytest.mark.parametrize("name", PENALIZED)
def test_the_slider_runs_from_almost_no_penalty_to_almost_no_slopes(name):
    problem = sample()
    model, settings, unpenalized = fit(name, problem, {"lambda": 0.0})
    loose, tight = model.path.weights(problem, settings, np.array(model.slider_range(problem, settings, LAMBDA)))
    assert_allclose(loose, unpenalized.weights, atol=0.02)
    assert_allclose(tight[1:], 0, atol=0.05)


@pytest.mark.parametrize("name", PENALIZED)
@pytest.mark.parametrize("design", [np.zeros((3, 0)), np.zeros((3, 2)), np.ones((1, 2))], ids=["none", "zero", "row"])
def test_a_design_with_nothing_in_it_has_a_fit_and_a_path(name, design):
    problem = Problem(design, np.arange(1.0, 1 + len(design)))
    model, settings, final = fit(name, problem, {"lambda": 0.0})
    path = model.path.weights(problem, settings, np.array([0, *model.slider_range(problem, settings, LAMBDA)]))
    assert np.isfinite(path).all()
    assert_allclose(design @ final.weights, design.any(axis=1) * problem.target)


def test_a_greedy_search_says_so():
    problem = sample(terms=25)
    model, settings, final = fit("best-subset", problem)
    assert [notice.code for notice in model.notices(problem, settings, final)] == ["greedy"]


@pytest.mark.parametrize("potential", ["huber", "tukey", "cauchy"])
@pytest.mark.parametrize(("parameter", "values"), [(LAMBDA, [0.0, 30.0, 0.1, 2.0]), (DELTA, [0.5, 20.0, 1.0])])
def test_a_robust_sweep_matches_the_separate_fits(potential, parameter, values):
    problem = sample()
    problem.target[:4] += 30
    model, settings, _ = fit("robust", problem, {"potential": potential})
    separate = [problem.design @ last(model.steps(problem, settings.set(parameter, each))).weights for each in values]
    assert_allclose(model.sweep(problem, settings, parameter, values, problem.design), separate, atol=1e-6)


@pytest.mark.parametrize("potential", ["huber", "fair", "log-cosh", "charbonnier"])
@pytest.mark.parametrize(("parameter", "values"), [(LAMBDA, [30.0, 0.1, 2.0]), (DELTA, [0.2, 20.0, 1.0])])
def test_a_large_convex_sweep_needs_no_irls_to_reach_its_minima(potential, parameter, values, monkeypatch):
    monkeypatch.setattr(robust_sweep, "MIN_NEWTON_CELLS", 0)
    monkeypatch.setattr(robust_sweep, "FEW_CELLS", 0)
    monkeypatch.delattr(robust_sweep, "_batched_irls")
    test_a_robust_sweep_matches_the_separate_fits(potential, parameter, values)


def test_of_many_minima_a_large_sweep_ends_on_that_of_irls(monkeypatch):
    monkeypatch.setattr(robust_sweep, "MIN_NEWTON_CELLS", 0)
    problem = Problem(np.ones((4, 1)), np.array([0.0, 1, 9, 12]), True)
    model, settings, final = fit("robust", problem, {"delta": 0.1})
    swept = model.sweep(problem, settings, DELTA, [4.5, 0.1], problem.design)
    assert_allclose(swept[1], problem.design @ final.weights)


def test_the_start_decides_which_local_minimum_is_found():
    problem = sample(terms=1)
    problem.design[:6, 1] += 40
    model, settings, trimmed = fit("robust", problem, {"potential": "tukey"})
    captured = fit("robust", problem, {"potential": "tukey", "start": "least-squares"})[2]
    dragged = fit("robust", replace(problem, start=captured.weights), {"potential": "tukey"})[2]
    assert trimmed.weights[1] > 2 > captured.weights[1]
    assert_allclose(dragged.weights, captured.weights, atol=1e-6)
    assert not model.row_weights(problem, settings, trimmed.weights)[:6].any()

from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from linviz.base.notices import Refusal
from linviz.core import fit_robust
from linviz.core.robust.irls import irls
from linviz.core.robust.potentials import POTENTIALS
from linviz.core.robust.trimmed_squares import least_trimmed_squares, residual_scale
from linviz.core.steps import last

DEFINITIONS = {
    "fair": lambda x, d: abs(x) - d * np.log(abs(x) / d + 1),
    "huber": lambda x, d: np.where(abs(x) < d, x**2, 2 * d * abs(x) - d**2),
    "log-cosh": lambda x, d: np.log(np.cosh(x / d)),
    "charbonnier": lambda x, d: (1 + x**2 / d**2) ** 0.6 - 1,
    "welsch": lambda x, d: 1 - np.exp(-(x**2) / 2 / d**2),
    "geman-mcclure": lambda x, d: x**2 / (2 * d**2 + x**2),
    "tukey": lambda x, d: np.where(abs(x) <= 6**0.5 * d, 1 - (1 - x**2 / 6 / d**2) ** 3, 1),
    "tanh": lambda x, d: np.tanh(x**2 / 2 / d**2),
    "cauchy": lambda x, d: np.log(1 + x**2 / d**2),
}


def line_with_leverage_points(rows=40):
    random = np.random.default_rng(0)
    x = random.uniform(0, 10, rows)
    target = 1 + 2 * x + 0.3 * random.normal(size=rows)
    x[: rows // 4] += 60
    return np.column_stack([np.ones(rows), x]), target


@pytest.mark.parametrize("name", POTENTIALS)
def test_a_potential_follows_its_definition(name):
    potential, definition, x = POTENTIALS[name](0.8, 1.2), DEFINITIONS[name], np.linspace(-25, 25, 501) + 5e-4
    assert_allclose(potential.value(x), definition(x, 0.8), rtol=1e-8)
    slopes = (definition(x + 1e-6, 0.8) - definition(x - 1e-6, 0.8)) / 2e-6
    assert_allclose(potential.derivative(x), slopes, atol=1e-7)
    assert potential.convex == (np.diff(slopes) > -1e-6).all()


@pytest.mark.parametrize("name", POTENTIALS)
def test_a_potential_is_finite_at_the_extremes(name):
    potential, x = POTENTIALS[name](1e-9, 2.0), np.array([0, 1e-300, 1e300])
    assert np.isfinite(potential.value(x)).all()
    assert_allclose(potential.relative_weight(x)[:2], 1)


@pytest.mark.parametrize("name", POTENTIALS)
@pytest.mark.parametrize("lam", [0, 3])
def test_irls_descends_to_a_stationary_point(name, lam):
    design, target = line_with_leverage_points()
    potential = POTENTIALS[name](1.5, 1.2)
    steps = list(irls(design, target, lam, potential, np.array([0.0, 1.8]), free_intercept=True))
    values = [DEFINITIONS[name](target - design @ s.weights, 1.5).sum() + lam * s.weights[1] ** 2 / 2 for s in steps]
    assert_allclose([step.objective for step in steps], values, rtol=1e-11)
    assert (np.diff(values) < 1e-11).all()
    assert [step.status for step in steps[-2:]] == ["running", "converged"]
    weights = steps[-1].weights
    assert_allclose(potential.derivative(target - design @ weights) @ design, [0, lam * weights[1]], atol=1e-6)


def test_huber_matches_statsmodels():
    data = sm.datasets.stackloss.load()
    design, target = np.asarray(sm.add_constant(data.exog)), np.asarray(data.endog)
    peer = sm.RLM(target, design, M=sm.robust.norms.HuberT(1.345)).fit(conv="coefs", tol=1e-12)
    assert_allclose(fit_robust(design[:, 1:], target, delta=1.345 * peer.scale), peer.params, rtol=1e-6)


def test_running_out_of_steps_is_reported(monkeypatch):
    monkeypatch.setattr("linviz.core.robust.irls.MAX_STEPS", 2)
    design, target = line_with_leverage_points()
    assert last(irls(design, target, 0, POTENTIALS["fair"](), np.zeros(2))).status == "not-converged"
    with pytest.raises(Refusal, match="did not converge"):
        fit_robust(design, target, intercept=False)


def test_a_line_that_no_row_pulls_stays_where_it_is():
    design, target = line_with_leverage_points()
    final = last(irls(design, target, 0, POTENTIALS["tukey"](), np.array([500.0, 1.0]), free_intercept=True))
    assert final.weights.tolist() == [500, 1]


@pytest.mark.parametrize("rows", [40, 5000])
def test_leverage_points_do_not_capture_a_redescending_fit(rows):
    design, target = line_with_leverage_points(rows)
    weights = fit_robust(design[:, 1:], target, potential="tukey")
    assert_allclose(weights, [1, 2], atol=0.25)


def test_the_trimmed_fit_matches_brute_force():
    design, target = line_with_leverage_points(12)
    fits = [np.linalg.lstsq(design[list(rows)], target[list(rows)]) for rows in combinations(range(12), 7)]
    assert_allclose(least_trimmed_squares(design, target, free_intercept=True), min(fits, key=lambda f: f[1][0])[0])


def test_the_trimmed_fit_ignores_row_order_and_units():
    random = np.random.default_rng(1)
    design = np.column_stack([np.ones(80), random.normal(size=(80, 5))])
    target, order, units = random.normal(size=80).round(1), random.permutation(80), [1, 1e-9, 1e12, 1, 3, 50]
    changed = least_trimmed_squares(design[order] * units, target[order], free_intercept=True)
    assert_allclose(changed * units, least_trimmed_squares(design, target, free_intercept=True))


def test_the_scale_is_positive_even_for_an_exact_fit():
    target = np.array([3.0, 5, 7, 100, 11])
    assert residual_scale(target, np.array([1.0, -2, 3, 90, 0])) == pytest.approx(2 * 1.4826)
    assert 0.01 < residual_scale(target, np.array([0, 1e-16, 0, 91, 0])) < 1
    assert residual_scale(np.zeros(3), np.zeros(3)) > 0

"""Scaling, monomials, the other bases, and orthogonal polynomials."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import BSpline
from scipy.special import eval_legendre
from sklearn.preprocessing import PolynomialFeatures, scale

from linviz.base.notices import Refusal
from linviz.core.design.bases import FAMILIES
from linviz.core.design.features import Expansion, Features
from linviz.core.design.monomials import Monomials

INPUTS = np.random.default_rng(0).normal([3, -20], [1, 5], size=(40, 2))
INTERCEPTS = ["free", "penalized", "none"]


def learn(inputs, **settings):
    expansion, is_plain = Expansion(**settings), (False,) * inputs.shape[1]
    expansion.check(len(inputs), is_plain)
    return Features.learn(inputs, expansion.terms(("x",) * len(is_plain), is_plain), expansion)


def powers(inputs, degree):
    return PolynomialFeatures(degree, include_bias=False).fit_transform(inputs)


def basis_at(name, size, x):
    """Learned from values that run from 10 to 26."""
    training = np.array([10.0, 11, 11, 11, 12, 18, 26])[:, None]
    return learn(training, basis=name, degree=size, standardize=False, intercept="none")[0].design(x[:, None])


def test_inputs_are_scaled_then_expanded_then_scaled_again():
    features, design = learn(INPUTS, degree=3)
    assert_array_equal(design[:, 0], 1)
    assert_allclose(design[:, 1:], scale(powers(scale(INPUTS), 3)), atol=1e-12)
    assert_allclose(pickle.loads(pickle.dumps(features)).design(INPUTS[:2]), design[:2])


def test_without_an_intercept_nothing_is_centered():
    assert_allclose(learn(INPUTS, degree=2, intercept="none")[1], scale(powers(INPUTS, 2), with_mean=False))


def test_a_constant_column_is_zeroed_beside_a_free_intercept():
    features, design = learn(np.column_stack([INPUTS[:, 0], np.full(40, 0.1)]), standardize=False)
    assert_array_equal(design[:, 2], 0)
    assert_array_equal(features.coefficients(np.ones(3)), [1, 1, 0])


@pytest.mark.parametrize("intercept", INTERCEPTS)
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("degree", [1, 3])
def test_coefficients_are_in_the_datas_own_units(degree, standardize, intercept):
    features, design = learn(INPUTS, degree=degree, standardize=standardize, intercept=intercept)
    weights = np.random.default_rng(1).normal(size=(design.shape[1], 2))
    coefficients = features.coefficients(weights)
    assert_allclose(coefficients[0] + powers(INPUTS, degree) @ coefficients[1:], design @ weights)
    assert_allclose(features.weights_like(features, weights), weights)


def test_monomials_are_named_in_order_and_plain_inputs_appear_once():
    monomials = Monomials((False, True, False), 2)
    assert monomials.names(["a", "t", "b"]) == ["a", "t", "b", "a²", "a·b", "b²"]
    assert monomials.expand(np.array([[2.0, 7, 3]])).tolist() == [[2, 7, 3, 4, 6, 9]]


@pytest.mark.parametrize("basis", ["polynomial", *FAMILIES])
@pytest.mark.parametrize("degree", [0, 1, 2, 9])
@pytest.mark.parametrize("rows", [1, 40])
def test_the_terms_are_counted_before_they_are_made(basis, degree, rows):
    expansion, is_plain = Expansion(basis, degree), (False, True)
    features, design = Features.learn(INPUTS[:rows], expansion.terms(("a", "t"), is_plain), expansion)
    assert design.shape[1] - 1 == expansion.term_count(is_plain) == len(features.terms.names())
    assert np.isfinite(design).all()


def test_each_basis_is_laid_over_the_training_range():
    t = np.linspace(-0.2, 1.2, 15)
    x, angle, index = 10 + 16 * t, np.pi * t, np.arange(1, 5)
    assert_allclose(basis_at("legendre", 4, x), eval_legendre(index, 2 * t[:, None] - 1), atol=1e-12)
    assert_allclose(basis_at("fourier", 3, x).T, [np.sin(angle), np.cos(angle), np.sin(2 * angle)], atol=1e-12)
    assert_allclose(basis_at("gaussian", 4, x), np.exp(-((x[:, None] - [12, 16, 20, 24]) ** 2) / (2 * 4**2)))


@pytest.mark.parametrize(("size", "inner"), [(1, []), (2, []), (3, []), (4, [12]), (6, [11, 12, 18])])
def test_splines_match_scipy_with_knots_at_quantiles_of_the_distinct_values(size, inner):
    degree, x = min(size, 3), np.linspace(8, 28, 41)
    knots = [10] * (degree + 1) + inner + [26] * (degree + 1)
    assert_allclose(basis_at("spline", size, x), BSpline(knots, np.eye(size + 1), degree)(x)[:, 1:], atol=1e-12)


@pytest.mark.parametrize(
    ("inputs", "settings", "words"),
    [
        (INPUTS, {"degree": 21}, "limited to 20"),
        (np.zeros((2, 30)), {"degree": 5}, "324,631 terms"),
        (np.zeros((300_000, 1)), {"basis": "fourier", "degree": 200}, "cells"),
        (1e30 * INPUTS, {"degree": 20, "standardize": False}, "Standardize"),
    ],
)
def test_a_design_that_is_too_large_is_refused(inputs, settings, words):
    with pytest.raises(Refusal, match=words):
        learn(inputs, **settings)


@pytest.mark.parametrize("intercept", INTERCEPTS)
@pytest.mark.parametrize("standardize", [True, False])
def test_orthogonal_polynomials_span_the_chosen_design(standardize, intercept):
    features, design = learn(INPUTS, degree=3, standardize=standardize, intercept=intercept)
    basis, columns = features.well_conditioned(INPUTS)
    weights = np.arange(1.0, design.shape[1] + 1)
    assert_allclose(columns.T @ columns / 40, np.eye(len(weights)), atol=1e-10)
    assert_allclose(design @ features.weights_like(basis, weights), columns @ weights)
    coefficients = basis.coefficients(weights)
    assert_allclose(coefficients[0] + powers(INPUTS + 1, 3) @ coefficients[1:], basis.design(INPUTS + 1) @ weights)


def test_raw_powers_of_years_stay_orthogonal_unless_they_are_dependent():
    years = np.arange(1990.0, 2025)[:, None]
    features = learn(years, degree=12, standardize=False)[0]
    assert np.linalg.cond(features.well_conditioned(years)[1]) < 1 + 1e-9
    assert features.well_conditioned(years[np.arange(35) % 5]) is None

"""Ordinary least squares."""

import math

from linviz.catalog.abilities.inference import Inference, Uncertainty
from linviz.catalog.abilities.losses import SQUARED
from linviz.catalog.common import DEGREE, DESCENT, FEATURES, solvers
from linviz.catalog.families.regression import quadratic_regression, rank_facts, spectrum
from linviz.catalog.families.scripting import ridge_estimator
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Array, Indices
from linviz.core.linalg.sandwich import clustered_root

ROUNDING = 4e-15
"""Residuals below this share of the target's length are those of an exact fit."""
DERIVATIVES = "slopes, curvatures = (X @ weights - y)[:, None], np.ones((len(y), 1, 1))"


def uncertainty(problem: Problem, settings: Settings, weights: Array) -> Uncertainty:
    factored = spectrum(problem)
    freedom = len(problem.target) - factored.rank
    squares = 2 * SQUARED.value(problem, settings, weights)
    if squares <= ROUNDING**2 * (problem.target @ problem.target):
        squares = 0.0
    sigma = math.sqrt(squares / freedom) if freedom else None
    return Uncertainty(factored.covariance_root()[:, None, :], sigma, freedom, factored.null_space())


def clustered(problem: Problem, settings: Settings, weights: Array, groups: Indices) -> Array:
    residuals = problem.target - problem.design @ weights
    return clustered_root(spectrum(problem).covariance_root(), problem.design, residuals[None], groups)[:, None, :]


MODEL = quadratic_regression(
    name="least-squares",
    title="Least squares",
    order=1,
    summary="Finds the fit with the smallest sum of squared vertical distances to the points.",
    parameters=(solvers("newton", "gd", "sgd"), *DESCENT, *FEATURES),
    knob=DEGREE,
    loss=SQUARED,
    inference=Inference(uncertainty, clustered, holds=lambda _: True, script=lambda _: DERIVATIVES),
    facts=rank_facts,
    equivalent=lambda problem, _: f"LinearRegression({'' if problem.free_intercept else 'fit_intercept=False'})",
    script=lambda problem, _: ridge_estimator(problem, 0.0),
)

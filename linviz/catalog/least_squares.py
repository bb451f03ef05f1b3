"""Ordinary least squares."""

import math

from linviz.catalog.common import DEGREE, DESCENT, FEATURES, solvers
from linviz.catalog.model import Problem, Uncertainty
from linviz.catalog.parameters import Settings
from linviz.catalog.regression import SQUARED_LOSS, QuadraticRegression, spectrum
from linviz.catalog.scripting import ridge_estimator
from linviz.core.arrays import Array

ROUNDING = 4e-15
"""Residuals below this share of the target's length are those of an exact fit."""


class LeastSquares(QuadraticRegression):
    name = "least-squares"
    title = "Least squares"
    order = 1
    summary = "Finds the fit with the smallest sum of squared vertical distances to the points."
    parameters = (solvers("newton", "gd", "sgd"), *DESCENT, *FEATURES)
    knob = DEGREE

    def strength(self, settings: Settings) -> float:
        return 0.0

    def formula(self, settings: Settings, classes: int) -> str:
        return SQUARED_LOSS

    def equivalent(self, problem: Problem, settings: Settings) -> str:
        return f"LinearRegression({'' if problem.free_intercept else 'fit_intercept=False'})"

    def has_inference(self, settings: Settings) -> bool:
        return True

    def uncertainty(self, problem: Problem, settings: Settings, weights: Array) -> Uncertainty:
        factored = spectrum(problem)
        freedom = len(problem.target) - factored.rank
        squares = 2 * self.loss(problem, settings, weights)
        if squares <= ROUNDING**2 * (problem.target @ problem.target):
            squares = 0.0
        sigma = math.sqrt(squares / freedom) if freedom else None
        return Uncertainty(factored.covariance_root()[:, None, :], sigma, freedom, factored.null_space())

    def script(self, problem: Problem, settings: Settings) -> str:
        return ridge_estimator(problem, 0.0)


MODEL = LeastSquares()

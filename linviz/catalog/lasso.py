"""The lasso."""

import numpy as np

from linviz.catalog.common import FEATURES, LAMBDA
from linviz.catalog.model import Knots, Problem
from linviz.catalog.parameters import Parameter, Settings, Value
from linviz.catalog.regression import (
    LASSO_END,
    SQUARED_LOSS,
    ExactRegression,
    homotopy,
    intercept_argument,
    penalized,
    range_around,
    spectrum,
)
from linviz.catalog.scripting import sparse_regression
from linviz.core.arrays import Array, Vector


class Lasso(ExactRegression):
    name = "lasso"
    title = "Lasso"
    order = 3
    summary = "Least squares that pays for the size of each coefficient, which sets some to exactly zero."
    parameters = (LAMBDA, *FEATURES)
    knob = LAMBDA

    def solution_shown(self, settings: Settings) -> str:
        return LASSO_END

    def formula(self, settings: Settings, classes: int) -> str:
        return SQUARED_LOSS + r" + \lambda\|\beta\|_1"

    def path(self, problem: Problem, settings: Settings, lambdas: Vector) -> Array:
        return homotopy(problem).path(lambdas)

    def knots(self, problem: Problem, settings: Settings) -> Knots:
        return Knots(homotopy(problem).knots(), homotopy(problem).events())

    def penalty(self, problem: Problem, settings: Settings, weights: Array) -> float:
        return settings[LAMBDA] * float(np.abs(penalized(problem, weights)).sum())

    def equivalent(self, problem: Problem, settings: Settings) -> str:
        return f"Lasso(alpha={settings[LAMBDA] / len(problem.target):.6g}{intercept_argument(problem)})"

    def slider_range(self, problem: Problem, settings: Settings, parameter: Parameter[Value]) -> tuple[float, float]:
        if parameter.name == LAMBDA.name:
            return range_around(homotopy(problem).knots(), margin_below=30)
        return super().slider_range(problem, settings, parameter)

    def penalty_power(self, settings: Settings) -> float:
        return 1.0

    def script(self, problem: Problem, settings: Settings) -> str:
        full_rank = spectrum(problem).rank == problem.design.shape[1]
        return sparse_regression(problem, settings[LAMBDA], 1.0, full_rank=full_rank)


MODEL = Lasso()

"""The elastic net."""

import numpy as np

from linviz.catalog.common import FEATURES, LAMBDA
from linviz.catalog.model import Problem
from linviz.catalog.parameters import Parameter, Settings, Value
from linviz.catalog.regression import (
    LASSO_END,
    SQUARED_LOSS,
    ExactRegression,
    homotopy,
    intercept_argument,
    penalized,
    spectrum,
    squared_penalty,
)
from linviz.catalog.scripting import sparse_regression
from linviz.core.arrays import Array, Vector
from linviz.core.elastic_net import ActiveSet
from linviz.core.ridge import WIDEST_RANGE

L1_RATIO: Parameter[float] = Parameter(
    "l1-ratio",
    "Lasso share α",
    "linear",
    0.5,
    "The mix of the two penalties: 0 is ridge and 1 is the lasso.",
    high=1.0,
    symbol="α",
)


class ElasticNet(ExactRegression):
    name = "elastic-net"
    title = "Elastic net"
    order = 4
    summary = "Mixes the lasso with ridge: some coefficients are exactly zero, and correlated terms share the work."
    parameters = (LAMBDA, L1_RATIO, *FEATURES)
    knob = LAMBDA

    def solution_shown(self, settings: Settings) -> str:
        return LASSO_END if settings[L1_RATIO] == 1 else super().solution_shown(settings)

    def formula(self, settings: Settings, classes: int) -> str:
        penalty = r"\lambda\left(\alpha\|\beta\|_1 + \frac{1 - \alpha}{2}\|\beta\|^2\right)"
        return rf"\begin{{array}}{{l}} {SQUARED_LOSS} \\ + {penalty} \end{{array}}"

    def path(self, problem: Problem, settings: Settings, lambdas: Vector) -> Array:
        if settings[L1_RATIO] == 0:
            return spectrum(problem).path(lambdas)
        if settings[L1_RATIO] == 1:
            return homotopy(problem).path(lambdas)
        solver = problem.remember(ActiveSet, lambda: ActiveSet(problem.design, problem.target, problem.free_intercept))
        return solver.path(lambdas, settings[L1_RATIO])

    def penalty(self, problem: Problem, settings: Settings, weights: Array) -> float:
        lam, share = settings[LAMBDA], settings[L1_RATIO]
        absolute = float(np.abs(penalized(problem, weights)).sum())
        return lam * share * absolute + squared_penalty(problem, lam * (1 - share), weights)

    def equivalent(self, problem: Problem, settings: Settings) -> str:
        alpha = settings[LAMBDA] / len(problem.target)
        return f"ElasticNet(alpha={alpha:.6g}, l1_ratio={settings[L1_RATIO]:g}{intercept_argument(problem)})"

    def slider_range(self, problem: Problem, settings: Settings, parameter: Parameter[Value]) -> tuple[float, float]:
        if parameter.name != LAMBDA.name:
            return super().slider_range(problem, settings, parameter)
        low, high = spectrum(problem).lambda_range()
        share, all_zero = settings[L1_RATIO], homotopy(problem).largest_lambda
        if share and all_zero:
            # Whichever penalty first shrinks everything away sets the top.
            high = min(2 * all_zero / share, high / (1 - share) if share < 1 else LAMBDA.high, LAMBDA.high)
            low = min(low, high / 1e4)
        return max(low, high / WIDEST_RANGE), high

    def penalty_power(self, settings: Settings) -> float | None:
        return {0.0: 2.0, 1.0: 1.0}.get(settings[L1_RATIO])

    def script(self, problem: Problem, settings: Settings) -> str:
        full_rank = spectrum(problem).rank == problem.design.shape[1]
        return sparse_regression(problem, settings[LAMBDA], settings[L1_RATIO], full_rank=full_rank)


MODEL = ElasticNet()

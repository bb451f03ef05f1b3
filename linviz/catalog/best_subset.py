"""Best-subset regression."""

import numpy as np

from linviz.catalog.common import FEATURES, LAMBDA
from linviz.catalog.model import Knots, Problem
from linviz.catalog.parameters import Parameter, Settings, Value
from linviz.catalog.regression import SQUARED_LOSS, ExactRegression, penalized, range_around
from linviz.core.arrays import Array, Vector
from linviz.core.best_subset import EXACT_LIMIT, Subsets
from linviz.core.notices import Notice
from linviz.core.steps import Step


def subsets(problem: Problem) -> Subsets:
    return problem.remember(Subsets, lambda: Subsets(problem.design, problem.target, problem.free_intercept))


class BestSubset(ExactRegression):
    name = "best-subset"
    title = "Best subset"
    order = 5
    summary = "Least squares that pays a fixed price for each term it uses, and does not shrink the ones it keeps."
    parameters = (LAMBDA, *FEATURES)
    knob = LAMBDA

    def solution_shown(self, settings: Settings) -> str:
        return "the one with the fewest terms that the search found"

    def formula(self, settings: Settings, classes: int) -> str:
        return SQUARED_LOSS + r" + \lambda\|\beta\|_0"

    def path(self, problem: Problem, settings: Settings, lambdas: Vector) -> Array:
        return subsets(problem).path(lambdas)

    def knots(self, problem: Problem, settings: Settings) -> Knots:
        return Knots(subsets(problem).knots, subsets(problem).events(), jumps=True)

    def penalty(self, problem: Problem, settings: Settings, weights: Array) -> float:
        return settings[LAMBDA] * int(np.count_nonzero(penalized(problem, weights)))

    def notices(self, problem: Problem, settings: Settings, final: Step) -> list[Notice]:
        notices = super().notices(problem, settings, final)
        if not subsets(problem).is_exact:
            message = (
                f"More than {EXACT_LIMIT} terms have too many subsets to search exactly, so terms were added greedily, "
                "the most helpful first. A better subset may exist."
            )
            notices.append(Notice("greedy", message))
        return notices

    def slider_range(self, problem: Problem, settings: Settings, parameter: Parameter[Value]) -> tuple[float, float]:
        if parameter.name == LAMBDA.name:
            return range_around(subsets(problem).knots, margin_below=3)
        return super().slider_range(problem, settings, parameter)

    def penalty_power(self, settings: Settings) -> float:
        return 0.0


MODEL = BestSubset()

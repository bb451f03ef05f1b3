"""What neighbors for classes and neighbors for numbers have in common."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from linviz.catalog.common import OPTIONAL_STANDARDIZE
from linviz.catalog.model import Model, Predictor, Problem
from linviz.catalog.parameters import Parameter, Settings, Value
from linviz.core.arrays import Array, Matrix
from linviz.core.neighbors import Neighbors
from linviz.core.notices import Notice
from linviz.core.steps import Step

NEIGHBORS: Parameter[int] = Parameter(
    "k",
    "Neighbors k",
    "integer",
    5,
    "How many of the nearest training points have a say. More gives a smoother answer.",
    low=1,
    slider=(1, 100),
    symbol="k",
)
METRIC: Parameter[str] = Parameter(
    "metric",
    "Distance",
    "choice",
    "euclidean",
    "What near means: the straight line, the sum of the differences, or the largest difference.",
    choices=(("euclidean", "Euclidean"), ("manhattan", "Manhattan"), ("chebyshev", "Chebyshev")),
)


class NeighborModel(Model):
    parameters = (NEIGHBORS, METRIC, OPTIONAL_STANDARDIZE)
    knob = NEIGHBORS
    is_linear = False

    def steps(self, problem: Problem, settings: Settings) -> Iterator[Step]:
        yield Step(np.empty(0), 0.0, "converged")

    def predictor(self, problem: Problem, settings: Settings, weights: Array) -> Predictor:
        return partial(_neighbors(problem).predict, k=settings[NEIGHBORS], metric=settings[METRIC])

    def sweep(
        self, problem: Problem, settings: Settings, parameter: Parameter[Value], values: Sequence[float], design: Matrix
    ) -> Array:
        if parameter.name != NEIGHBORS.name:
            return super().sweep(problem, settings, parameter, values, design)
        return _neighbors(problem).sweep(design, [int(k) for k in values], settings[METRIC])

    def notices(self, problem: Problem, settings: Settings, final: Step) -> list[Notice]:
        k, rows = settings[NEIGHBORS], len(problem.design)
        message = f"k = {k} is more than the number of training rows, so k = {rows} is used."
        return [Notice("k-capped", message)] if k > rows else []

    def slider_range(self, problem: Problem, settings: Settings, parameter: Parameter[Value]) -> tuple[float, float]:
        low, high = super().slider_range(problem, settings, parameter)
        return (low, min(high, max(2, len(problem.design)))) if parameter.name == NEIGHBORS.name else (low, high)

    def equivalent(self, problem: Problem, settings: Settings) -> str:
        estimator = "KNeighborsClassifier" if problem.classes else "KNeighborsRegressor"
        return f'{estimator}(n_neighbors={min(settings[NEIGHBORS], len(problem.design))}, metric="{settings[METRIC]}")'


def _neighbors(problem: Problem) -> Neighbors:
    return problem.remember("neighbors", lambda: Neighbors(problem.design, problem.target, len(problem.classes)))

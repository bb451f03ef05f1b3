"""What neighbors for classes and neighbors for numbers have in common."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from linviz.catalog.common import OPTIONAL_STANDARDIZE
from linviz.catalog.model import Model, Predictor, Problem, Voters
from linviz.catalog.parameters import Parameter, Settings, Value
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.neighbor_search import POWERS
from linviz.core.neighbors import Neighbors, voters, votes_of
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
SCRIPT = """\
from sklearn.neighbors import KDTree
# This is {call}, except that the order of the rows settles no tie:
# rows tied at the k-th distance share the places that are left.
k, tree = {k}, KDTree(X, metric="{metric}")
radii = tree.query(design, k)[0][:, -1]
predicted = np.empty(len(design))
for row, radius in enumerate(radii):
    [near], [distances] = tree.query_radius(design[[row]], radius * (1 + 1e-10), return_distance=True)
    inside = distances < radius * (1 - 1e-10)
    shares = np.where(inside, 1, (k - inside.sum()) / (~inside).sum())
{answer}"""
MEAN_SCRIPT = "    predicted[row] = shares @ y[near] / k"
VOTE_SCRIPT = """\
    # A tied vote goes to the class with the nearest member, and only then to the first.
    votes = np.bincount(y[near], shares)
    leading = votes[y[near]] > votes.max() - 1e-10
    predicted[row] = y[near][leading & (distances <= distances[leading].min() * (1 + 1e-10))].min()"""


class NeighborModel(Model):
    parameters = (NEIGHBORS, METRIC, OPTIONAL_STANDARDIZE)
    knob = NEIGHBORS
    is_linear = False
    asks_neighbors = True

    def steps(self, problem: Problem, settings: Settings) -> Iterator[Step]:
        yield Step(np.empty(0), 0.0, "converged")

    def predictor(self, problem: Problem, settings: Settings, weights: Array) -> Predictor:
        return partial(_neighbors(problem).predict, k=settings[NEIGHBORS], metric=settings[METRIC])

    def voters(self, problem: Problem, settings: Settings, query: Vector) -> Voters:
        k, metric = settings[NEIGHBORS], settings[METRIC]
        rows, radius = voters(problem.design, query, k, metric)
        return Voters(rows, votes_of(problem.design[rows], query, k, metric), radius, POWERS[metric])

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

    def script(self, problem: Problem, settings: Settings) -> str:
        k, answer = min(settings[NEIGHBORS], len(problem.design)), VOTE_SCRIPT if problem.classes else MEAN_SCRIPT
        return SCRIPT.format(call=self.equivalent(problem, settings), k=k, metric=settings[METRIC], answer=answer)


def _neighbors(problem: Problem) -> Neighbors:
    return problem.remember("neighbors", lambda: Neighbors(problem.design, problem.target, len(problem.classes)))

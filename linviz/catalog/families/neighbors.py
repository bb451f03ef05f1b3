"""What neighbors for classes and neighbors for numbers have in common."""

from collections.abc import Sequence
from functools import partial

from linviz.catalog.abilities.neighbors import Neighborhood, Voters
from linviz.catalog.abilities.thresholds import THRESHOLD
from linviz.catalog.common import OPTIONAL_STANDARDIZE
from linviz.catalog.model import Model
from linviz.catalog.parameters import Parameter, Settings
from linviz.catalog.problem import Predictor, Problem, capped_k, no_weights
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.neighbors.knn import Neighbors, voters, votes_of
from linviz.core.neighbors.search import POWERS

MAX_ON_SLIDER = 100
NEIGHBORS: Parameter[int] = Parameter(
    "k",
    "Neighbors k",
    "integer",
    5,
    "How many of the nearest training points are used. More gives a smoother answer.",
    low=1,
    slider=(1, MAX_ON_SLIDER),
    symbol="k",
    tunable=True,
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
THRESHOLD_SCRIPT = "    predicted[row] = shares @ y[near] / k > {threshold!r} + 1e-12"
VOTE_SCRIPT = """\
    # A tied vote goes to the class with the nearest member, and only then to the first.
    votes = np.bincount(y[near], shares)
    leading = votes[y[near]] > votes.max() - 1e-10
    predicted[row] = y[near][leading & (distances <= distances[leading].min() * (1 + 1e-10))].min()"""


def _neighbors(problem: Problem) -> Neighbors:
    return problem.remember("neighbors", lambda: Neighbors(problem.design, problem.target, len(problem.classes)))


def predictor(problem: Problem, settings: Settings, weights: Array) -> Predictor:
    return partial(_neighbors(problem).predict, k=settings[NEIGHBORS], metric=settings[METRIC])


def voters_at(problem: Problem, settings: Settings, query: Vector) -> Voters:
    k, metric = settings[NEIGHBORS], settings[METRIC]
    rows, radius = voters(problem.design, query, k, metric)
    return Voters(rows, votes_of(problem.design[rows], query, k, metric), radius, POWERS[metric])


def sweep(problem: Problem, settings: Settings, values: Sequence[float], design: Matrix) -> Array:
    return _neighbors(problem).sweep(design, [int(k) for k in values], settings[METRIC])


def equivalent(problem: Problem, settings: Settings) -> str:
    estimator = "KNeighborsClassifier" if problem.classes else "KNeighborsRegressor"
    return f'{estimator}(n_neighbors={min(settings[NEIGHBORS], len(problem.design))}, metric="{settings[METRIC]}")'


def script(problem: Problem, settings: Settings) -> str:
    k, answer = min(settings[NEIGHBORS], len(problem.design)), VOTE_SCRIPT if problem.classes else MEAN_SCRIPT
    if len(problem.classes) == 2 and settings[THRESHOLD] != THRESHOLD.default:
        answer = THRESHOLD_SCRIPT.format(threshold=settings[THRESHOLD])
    return SCRIPT.format(call=equivalent(problem, settings), k=k, metric=settings[METRIC], answer=answer)


neighbor_model = partial(
    Model,
    title="Nearest neighbors",
    parameters=(NEIGHBORS, METRIC, OPTIONAL_STANDARDIZE),
    knob=NEIGHBORS,
    solver=no_weights,
    predict=predictor,
    neighbors=Neighborhood(NEIGHBORS, voters_at),
    ranges={NEIGHBORS.name: lambda problem, _: (1, max(2, min(MAX_ON_SLIDER, len(problem.design))))},
    sweeps={NEIGHBORS.name: sweep},
    checks=(lambda problem, settings, _: capped_k(settings[NEIGHBORS], len(problem.design), "training rows"),),
    equivalent=equivalent,
    script=script,
)

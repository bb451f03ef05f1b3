"""k-means clustering."""

from collections.abc import Iterator
from functools import partial

from linviz.base.notices import Notice
from linviz.catalog.abilities.iteration import ITERATIVE
from linviz.catalog.abilities.losses import Loss
from linviz.catalog.common import OPTIONAL_STANDARDIZE, SEED
from linviz.catalog.families.scripting import block, listed
from linviz.catalog.model import Model
from linviz.catalog.parameters import Parameter, Settings
from linviz.catalog.problem import Problem, capped_k
from linviz.core.steps import Step
from linviz.core.unsupervised.kmeans import RESTARTS, assign, best_start, closeness, lloyd_steps

CLUSTERS: Parameter[int] = Parameter(
    "k",
    "Clusters k",
    "integer",
    3,
    "How many centers there are. More always fit better, so look for where the gain levels off.",
    low=1,
    high=1000,
    slider=(1, 12),
    symbol="k",
)


def steps(problem: Problem, settings: Settings) -> Iterator[Step]:
    if problem.start is not None:
        return lloyd_steps(problem.design, problem.start)
    k, seed = settings[CLUSTERS], settings[SEED]
    start = problem.remember(("k-means start", k, seed), lambda: best_start(problem.design, k, seed))
    return lloyd_steps(problem.design, start)


def cap_check(problem: Problem, settings: Settings, final: Step) -> list[Notice]:
    limit = "distinct training points"
    return capped_k(settings[CLUSTERS], len(final.weights), limit) if problem.start is None else []


def equivalent(problem: Problem, settings: Settings) -> str:
    return f"KMeans(n_clusters={settings[CLUSTERS]}, n_init={RESTARTS})" if problem.start is None else ""


def script(problem: Problem, settings: Settings) -> str:
    return block(
        "from sklearn.cluster import KMeans",
        "# k-means has local minima, so the start matters. Here are the centers that linviz started from.",
        "start = np.array([",
        *(listed(center.tolist(), "    ", ",") for center in next(steps(problem, settings)).weights),
        "])",
        "model = KMeans(n_clusters=len(start), init=start, n_init=1, tol=0).fit(X)",
        "weights, predicted = model.cluster_centers_, model.predict(design)",
    )


MODEL = Model(
    name="kmeans",
    title="k-means",
    task="clustering",
    order=21,
    summary="Places k centers so that the points are as close as they can be to their nearest center.",
    parameters=(CLUSTERS, SEED, OPTIONAL_STANDARDIZE),
    knob=CLUSTERS,
    latex=lambda settings, classes: r"\sum_i \|x_i - c(i)\|^2",
    loss=Loss(lambda problem, _, centers: assign(problem.design, centers)[1]),
    predict=lambda problem, settings, centers: partial(closeness, centers),
    solver=steps,
    iteration=ITERATIVE,
    checks=(cap_check,),
    equivalent=equivalent,
    script=script,
)

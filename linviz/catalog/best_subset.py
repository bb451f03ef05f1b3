"""Best-subset regression."""

from linviz.catalog.abilities.losses import SQUARED
from linviz.catalog.abilities.paths import Knots, Path, point_on
from linviz.catalog.abilities.penalties import L0
from linviz.catalog.common import FEATURES, LAMBDA
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem
from linviz.catalog.regression import SQUARED_LOSS, linear_regression, range_around, rank_check
from linviz.core.best_subset import EXACT_LIMIT, Subsets
from linviz.core.notices import Notice
from linviz.core.steps import Step

SCRIPT = '''\
from scipy.linalg import lstsq
lam, free = {lam!r}, {free}  # a free intercept costs nothing
candidates = list(range(len(free), X.shape[1]))
lengths = np.maximum(np.linalg.norm(X, axis=0), 1e-300)


def refit(chosen):
    """The least-squares weights on these columns, and their loss."""
    weights, used = np.zeros(X.shape[1]), free + chosen
    if used:
        weights[used] = lstsq(X[:, used] / lengths[used], y, cond=1e-12)[0] / lengths[used]
    return weights, np.sum((y - X @ weights) ** 2) / 2


{search}
weights = refit(best)[0]'''
EXACT_SCRIPT = '''\
def search(chosen, undecided, best):
    """Branch and bound. `best` is the lowest objective so far, with its columns."""
    bound = refit(chosen + undecided)[1] + lam * len(chosen)
    if bound >= best[0] * (1 - 1e-11):
        return best
    if not undecided:
        return bound, chosen
    best = search(chosen, undecided[:-1], best)
    return search([undecided[-1], *chosen], undecided[:-1], best)


best = search([], candidates, (np.inf, []))[1]'''
GREEDY_SCRIPT = """\
# Forward selection: add the column that helps most, and keep the best subset on the way.
chosen, best, lowest = [], [], refit([])[1]
while candidates and lam * len(chosen) < lowest and len(free + chosen) < len(y):
    chosen = [*chosen, min(candidates, key=lambda j: refit([*chosen, j])[1])]
    candidates.remove(chosen[-1])
    if (objective := refit(chosen)[1] + lam * len(chosen)) < lowest:
        best, lowest = chosen, objective"""


def subsets(problem: Problem) -> Subsets:
    return problem.remember(Subsets, lambda: Subsets(problem.design, problem.target, problem.free_intercept))


def greedy_check(problem: Problem, settings: Settings, final: Step) -> list[Notice]:
    message = (
        f"More than {EXACT_LIMIT} terms have too many subsets to search exactly, so terms were added greedily, "
        "the most helpful first. A better subset may exist."
    )
    return [] if subsets(problem).is_exact else [Notice("greedy", message)]


def script(problem: Problem, settings: Settings) -> str:
    search = EXACT_SCRIPT if subsets(problem).is_exact else GREEDY_SCRIPT
    return SCRIPT.format(lam=settings[LAMBDA], free=[0] * problem.free_intercept, search=search)


PATH = Path(
    lambda problem, _, lambdas: subsets(problem).path(lambdas),
    span=lambda problem, _: range_around(subsets(problem).knots, margin_below=3),
    knots=lambda problem, _: Knots(subsets(problem).knots, subsets(problem).events(), jumps=True),
)
MODEL = linear_regression(
    name="best-subset",
    title="Best subset",
    order=5,
    summary="Least squares that pays a fixed price for each term it uses, and does not shrink the ones it keeps.",
    parameters=(LAMBDA, *FEATURES),
    knob=LAMBDA,
    formula=lambda settings, classes: SQUARED_LOSS + r" + \lambda\|\beta\|_0",
    loss=SQUARED,
    penalty=L0,
    steps=point_on(PATH, SQUARED, L0),
    path=PATH,
    checks=(rank_check(lambda _: "the one with the fewest terms that the search found"), greedy_check),
    script=script,
)

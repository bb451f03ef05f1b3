"""Best-subset regression."""

from collections.abc import Iterator, Sequence

import numpy as np

from linviz.base.notices import Notice
from linviz.catalog.abilities.losses import SQUARED
from linviz.catalog.abilities.paths import Knots, Path
from linviz.catalog.abilities.penalties import L0
from linviz.catalog.common import FEATURES, LAMBDA
from linviz.catalog.families.regression import (
    has_ones,
    linear_regression,
    range_around,
    rank_check,
    spectrum,
)
from linviz.catalog.model import Model
from linviz.catalog.parameters import Parameter, Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Matrix
from linviz.core.regression.best_subset import EXACT_LIMIT, BySize, Subsets, subsets_by_size
from linviz.core.steps import Step

KEEP: Parameter[int | None] = Parameter(
    "keep",
    "Terms kept N",
    "integer",
    None,
    "The exact number of terms beside the intercept, in place of a penalty λ for each. Setting λ clears it.",
    symbol="N",
    tunable=True,
    loosens=True,
)
SCRIPT = '''\
from scipy.linalg import lstsq
{setting}, free = {value!r}, {free}  # a free column is always kept, without a penalty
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

EXACT_SIZE_SCRIPT = '''\
def search(chosen, undecided, best):
    """Branch and bound. `best` is the lowest loss so far, with its columns."""
    undecided = undecided if len(chosen) < keep else []
    if len(chosen + undecided) < keep or (bound := refit(chosen + undecided)[1]) >= best[0] * (1 - 1e-11):
        return best
    if not undecided:
        return bound, chosen
    best = search([*chosen, undecided[0]], undecided[1:], best)
    return search(chosen, undecided[1:], best)


best = search([], candidates, (np.inf, []))[1]'''
GREEDY_SIZE_SCRIPT = """\
# Forward selection: add the column that helps most.
best = []
while len(best) < keep:
    best.append(min(candidates, key=lambda j: refit([*best, j])[1]))
    candidates.remove(best[-1])"""


def subsets(problem: Problem) -> Subsets:
    return problem.remember(Subsets, lambda: Subsets(problem.design, problem.target, problem.free_intercept))


def by_size(problem: Problem, settings: Settings) -> BySize:
    ones = has_ones(problem, settings)
    return problem.remember((BySize, ones), lambda: subsets_by_size(problem.design, problem.target, ones))


def has_size(settings: Settings) -> bool:
    return settings[KEEP] is not None


def is_exact(problem: Problem, settings: Settings) -> bool:
    return (by_size(problem, settings) if has_size(settings) else subsets(problem)).is_exact


def size(problem: Problem, settings: Settings) -> int:
    """The number of terms in the fit: those asked for, as far as there are any, or those that λ selects."""
    if (keep := settings[KEEP]) is not None:
        return min(keep, len(by_size(problem, settings).losses) - 1)
    weights = subsets(problem).path(np.array([settings[LAMBDA]]))[0]
    return int(np.count_nonzero(weights[int(has_ones(problem, settings)) :]))


def steps(problem: Problem, settings: Settings) -> Iterator[Step]:
    if has_size(settings):
        weights = by_size(problem, settings).weights[size(problem, settings)]
        yield Step(weights, SQUARED.value(problem, settings, weights), "converged")
    else:
        yield from MODEL.point_on_path(problem, settings)


def sweep(problem: Problem, settings: Settings, sizes: Sequence[float], design: Matrix) -> Matrix:
    weights = by_size(problem, settings).weights
    return np.asarray(weights[np.minimum(sizes, len(weights) - 1).astype(np.intp)] @ design.T)


def size_range(problem: Problem, settings: Settings) -> tuple[float, float]:
    return 0, max(spectrum(problem).rank - has_ones(problem, settings), 1)


def formula(settings: Settings, classes: int) -> str:
    return SQUARED.latex + (r",\;\; \|\beta\|_0 = N" if has_size(settings) else r" + \lambda\|\beta\|_0")


def size_check(problem: Problem, settings: Settings, final: Step) -> list[Notice]:
    keep, kept = settings[KEEP], size(problem, settings)
    if keep is None:
        return rank_check(lambda _: "the one with the fewest terms that the search found")(problem, settings, final)
    message = f"The number of independent terms is {kept:,}, so that many are kept rather than {keep:,}."
    return [Notice("k-capped", message)] if kept < keep else []


def greedy_check(problem: Problem, settings: Settings, final: Step) -> list[Notice]:
    message = (
        f"More than {EXACT_LIMIT} terms have too many subsets to search exactly, so terms were added greedily, "
        "the most helpful first. A better subset may exist."
    )
    return [] if is_exact(problem, settings) else [Notice("greedy", message)]


def script(problem: Problem, settings: Settings) -> str:
    if has_size(settings):
        free = [0] if has_ones(problem, settings) else []
        search = EXACT_SIZE_SCRIPT if is_exact(problem, settings) else GREEDY_SIZE_SCRIPT
        return SCRIPT.format(setting="keep", value=size(problem, settings), free=free, search=search)
    free = [0] if problem.free_intercept else []
    search = EXACT_SCRIPT if is_exact(problem, settings) else GREEDY_SCRIPT
    return SCRIPT.format(setting="lam", value=settings[LAMBDA], free=free, search=search)


PATH = Path(
    lambda problem, _, lambdas: subsets(problem).path(lambdas),
    span=lambda problem, _: range_around(subsets(problem).knots, margin_below=3),
    knots=lambda problem, _: Knots(subsets(problem).knots, subsets(problem).events(), jumps=True),
)
MODEL: Model = linear_regression(
    name="best-subset",
    title="Best subset",
    order=5,
    summary="Least squares with a fixed penalty for each term it uses. It does not shrink the terms it keeps.",
    parameters=(LAMBDA, KEEP, *FEATURES),
    knob=LAMBDA,
    latex=formula,
    loss=SQUARED,
    penalty=L0,
    is_constrained=has_size,
    solver=steps,
    path=PATH,
    ranges={KEEP.name: size_range},
    sweeps={KEEP.name: sweep},
    facts=lambda problem, settings: {KEEP.name: size(problem, settings)},
    checks=(size_check, greedy_check),
    script=script,
)

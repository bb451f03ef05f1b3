"""What the linear regression models share."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from linviz.base.notices import Notice
from linviz.base.pacing import checkpoint
from linviz.catalog.abilities.iteration import Iteration, descends
from linviz.catalog.abilities.linear import LINEAR
from linviz.catalog.abilities.losses import SQUARED
from linviz.catalog.abilities.paths import Path
from linviz.catalog.abilities.penalties import HALF_SQUARED
from linviz.catalog.common import BATCH_SIZE, INTERCEPT, LAMBDA, OPTIONAL_LAMBDA, SEED, SOLVER, STEP_SIZE
from linviz.catalog.model import Model
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Check, Problem
from linviz.core.arrays import Indices, Mask, Vector
from linviz.core.descent import descend
from linviz.core.regression.lasso import Homotopy
from linviz.core.regression.ridge import Spectrum
from linviz.core.steps import Step

LASSO_END = "the end of the lasso path, which has the least sum of absolute coefficients"
LEAST_NORM = "the one of least norm"


def has_ones(problem: Problem, settings: Settings) -> bool:
    """Whether the first column is the intercept's. A limit on terms or components excludes it, free or penalized."""
    return problem.free_intercept or settings[INTERCEPT] == "penalized"


def spectrum(problem: Problem) -> Spectrum:
    return problem.remember(Spectrum, lambda: Spectrum(problem.design, problem.target, problem.free_intercept))


def closed_form_lambda(model: Model, settings: Settings) -> float | None:
    """The λ at which the fit is that of its `spectrum`: 0 for least squares. None for other models, and for descent."""
    return model.normal_equations(settings) if model.normal_equations and not descends(settings) else None


def homotopy(problem: Problem) -> Homotopy:
    return problem.remember(Homotopy, lambda: Homotopy(problem.design, problem.target, problem.free_intercept))


def range_around(knots: Vector, margin_below: float) -> tuple[float, float]:
    """A range of λ from below a path's last positive knot to above its first, of at most eight decades."""
    if len(knots) < 2:
        return 1e-3, 1e3
    high = min(2 * float(knots[0]), LAMBDA.high)
    return float(np.clip(knots[-2] / margin_below, high / 1e8, high / 100)), high


def rank_check(
    shown: Callable[[Settings], str], rank: Callable[[Problem], int] = lambda problem: spectrum(problem).rank
) -> Check:
    """`shown` says which of many equally good unpenalized fits the model gives."""

    def check(problem: Problem, settings: Settings, final: Step) -> list[Notice]:
        parameters = problem.design.shape[1]
        if settings[OPTIONAL_LAMBDA] > 0 or final.status == "separable" or rank(problem) == parameters:
            return []
        message = (
            f"The design has rank {rank(problem)} but {parameters} parameters, so many solutions fit equally well."
        )
        return [Notice("rank-deficient", f"{message} Shown is {shown(settings)}.")]

    return check


def least_norm_unless_descended(settings: Settings) -> str:
    return "the one that the descent reached" if descends(settings) else LEAST_NORM


def rank_facts(problem: Problem, settings: Settings) -> dict[str, float]:
    return {} if settings[OPTIONAL_LAMBDA] else {"rank": spectrum(problem).rank}


RIDGE_PATH = Path(
    lambda problem, _, lambdas: spectrum(problem).path(lambdas),
    span=lambda problem, _: spectrum(problem).lambda_range(),
    freedom=lambda problem, _, lam, weights: spectrum(problem).degrees_of_freedom(lam),
)


def sparse_freedom(problem: Problem, weights: Vector, ridge_lambda: float = 0.0) -> float:
    """The count of the weights in use or, with a squared penalty too, ridge's on their columns (Zou and Hastie)."""
    in_use = weights != 0
    in_use[0] |= problem.free_intercept
    if not ridge_lambda or in_use.sum() == problem.free_intercept:
        return float(in_use.sum())
    if in_use.all():
        return spectrum(problem).degrees_of_freedom(ridge_lambda)
    key = "columns in use", in_use.tobytes()
    squares = problem.remember(key, lambda: _squared_singular_values(problem, in_use))
    return float((squares / (squares + ridge_lambda)).sum()) + problem.free_intercept


def _squared_singular_values(problem: Problem, in_use: Mask) -> Vector:
    columns = problem.design[:, in_use]
    checkpoint(columns.size * min(columns.shape))
    columns = columns[:, 1:] - columns[:, 1:].mean(axis=0) if problem.free_intercept else columns
    return np.asarray(np.linalg.svd(columns, compute_uv=False) ** 2)


def _has_steps(settings: Settings) -> bool:
    return settings[SOLVER] != "auto"


def _quadratic_steps(problem: Problem, settings: Settings) -> Iterator[Step]:
    """Least squares and ridge: a closed form, which Newton's method and gradient descent can be watched to reach."""
    settings = settings.set(LAMBDA, settings[OPTIONAL_LAMBDA])  # least squares is ridge at 0
    start = np.zeros(problem.design.shape[1]) if problem.start is None else problem.start

    def objective(weights: Vector) -> float:
        return SQUARED.value(problem, settings, weights) + HALF_SQUARED.value(problem, settings, weights)

    if descends(settings):
        yield from _descend(problem, settings, objective, start)
        return
    if settings[SOLVER] == "newton":
        # A quadratic is its own second-order model, so one step from anywhere lands on the minimum.
        yield Step(start, objective(start))
    weights = RIDGE_PATH.weights(problem, settings, np.array([settings[LAMBDA]]))[0]
    yield Step(weights, objective(weights), "converged")


def _descend(
    problem: Problem, settings: Settings, objective: Callable[[Vector], float], start: Vector
) -> Iterator[Step]:
    rows, lam = len(problem.target), settings[LAMBDA]
    shrinkage = np.full(len(start), lam)
    shrinkage[: int(problem.free_intercept)] = 0.0

    def gradient(weights: Vector, batch: Indices | None) -> Vector:
        chosen = slice(None) if batch is None else batch
        design, target = problem.design[chosen], problem.target[chosen]
        slope: Vector = rows / len(target) * ((design @ weights - target) @ design) + shrinkage * weights
        return slope

    # The Hessian includes the column of ones, which the fit's own spectrum sets aside.
    whole = problem.remember("uncentered spectrum", lambda: Spectrum(problem.design, problem.target))
    largest = float(whole.singular.max(initial=0.0))
    return descend(
        objective,
        gradient,
        start,
        rows=rows,
        curvature=largest * largest + lam,
        step_size=settings[STEP_SIZE],
        batch_size=settings[BATCH_SIZE] if settings[SOLVER] == "sgd" else None,
        seed=settings[SEED],
    )


linear_regression = partial(Model, task="regression", linear=LINEAR)
"""Makes a model that predicts Xβ."""
quadratic_regression = partial(
    linear_regression,
    solver=_quadratic_steps,
    iteration=Iteration(_has_steps, takes_start=_has_steps),
    normal_equations=lambda settings: settings[OPTIONAL_LAMBDA],
    checks=(rank_check(least_norm_unless_descended),),
)
"""Makes least squares or ridge."""

"""Poisson regression, for counts."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from linviz.base.notices import Notice, Refusal
from linviz.base.numbers import number
from linviz.catalog.abilities.inference import Deviances, GeneralizedLinear, Inference, Uncertainty
from linviz.catalog.abilities.iteration import Iteration
from linviz.catalog.abilities.linear import LINEAR, Link
from linviz.catalog.abilities.losses import Loss
from linviz.catalog.abilities.paths import Path, cached_path, warm_started
from linviz.catalog.abilities.penalties import HALF_SQUARED
from linviz.catalog.common import FEATURES, OPTIONAL_LAMBDA
from linviz.catalog.families.linear_classifier import row_space, squared_penalty_range
from linviz.catalog.families.regression import LEAST_NORM, has_ones, rank_check, rank_facts, spectrum
from linviz.catalog.families.scripting import (
    block,
    effective_lambda,
    estimator,
    intercept_argument,
    is_well_conditioned,
    minimized,
    penalized,
)
from linviz.catalog.model import Model
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Array, Indices, Vector
from linviz.core.class_scores import NormPenalty
from linviz.core.likelihood import poisson
from linviz.core.linalg.sandwich import clustered_root
from linviz.core.newton import newton_steps
from linviz.core.steps import Step, last

MAX_DISPERSION = 2.0
NO_OPTIMUM = "Some terms apply only to rows whose counts are all 0, so their weights have no finite estimate."
DERIVATIVES = "slopes, curvatures = (np.exp(X @ weights) - y)[:, None], np.exp(X @ weights)[:, None, None]"


def means(problem: Problem, weights: Vector) -> Vector:
    return poisson.means_of(problem.design @ weights)


def loss(problem: Problem, settings: Settings, weights: Vector) -> float:
    fitted = means(problem, weights)
    return float(fitted.sum() - problem.target @ np.log(fitted))


def steps(problem: Problem, settings: Settings) -> Iterator[Step]:
    """Minimize Σ (exp(ηᵢ) − yᵢηᵢ) + (λ/2)‖β‖² by Newton's method, which for this loss is IRLS."""
    poisson.check_counts(problem.target)
    space, saturated = row_space(problem), poisson.saturated_loss(problem.target)
    half_deviance = poisson.HalfDeviance(space.design, problem.target)
    start = half_deviance.null_weights() if problem.start is None else space.reduce(problem.start[:, None])
    for step in newton_steps(half_deviance, NormPenalty(settings[OPTIONAL_LAMBDA] / 2, problem.free_intercept), start):
        yield replace(step, weights=space.restore(step.weights)[:, 0], objective=step.objective + saturated)


def lambda_range(problem: Problem, settings: Settings) -> tuple[float, float]:
    """A row's curvature is its mean, so larger counts take a larger penalty."""
    (low, high), scale = squared_penalty_range(problem, settings), float(abs(problem.target.mean())) or 1.0
    return low * scale, 10 * high * scale


def _root(problem: Problem, settings: Settings, weights: Vector, groups: Indices | None = None) -> Array:
    space, fitted = row_space(problem), means(problem, weights)
    root = poisson.HalfDeviance(space.design, problem.target).covariance_root(fitted)
    if groups is not None:
        root = clustered_root(root, space.design, (fitted - problem.target)[None], groups)
    return space.restore(root)[:, None, :]


def uncertainty(problem: Problem, settings: Settings, weights: Vector) -> Uncertainty:
    if last(steps(replace(problem, start=weights), settings)).status == "separable":
        raise Refusal(f"No standard errors. {NO_OPTIMUM}")
    return Uncertainty(_root(problem, settings, weights), 1.0, None, spectrum(problem).null_space())


def deviances(problem: Problem, settings: Settings, weights: Vector) -> Deviances:
    counts, fitted = problem.target, means(problem, weights)
    null_mean = counts.mean() if has_ones(problem, settings) else 1.0
    own, null = (float(poisson.deviance(np.asarray(one), counts).sum()) for one in (fitted, null_mean))
    return Deviances(own, null, poisson.log_likelihood(fitted, counts))


def fit_check(problem: Problem, settings: Settings, final: Step) -> list[Notice]:
    """Pearson's χ² is near its degrees of freedom if the counts vary as a Poisson's do."""
    fitted, freedom = means(problem, final.weights), len(problem.target) - row_space(problem).design.shape[1]
    notices = [Notice("separable", f"{NO_OPTIMUM} Raise λ above 0.")] if final.status == "separable" else []
    if freedom and (dispersion := float(np.sum((problem.target - fitted) ** 2 / fitted)) / freedom) > MAX_DISPERSION:
        message = f"The counts vary {number(dispersion, 2)} times as much as a Poisson's would"
        notices.append(Notice("overdispersed", f"{message}, so standard errors, p and bands are too small."))
    return notices


def equivalent(problem: Problem, settings: Settings) -> str:
    return f"PoissonRegressor(alpha={settings[OPTIONAL_LAMBDA] / len(problem.target):.6g}{intercept_argument(problem)})"


def script(problem: Problem, settings: Settings) -> str:
    lam = effective_lambda(problem, settings[OPTIONAL_LAMBDA])
    if is_well_conditioned(problem) and (lam or spectrum(problem).rank == problem.design.shape[1]):
        call = f'PoissonRegressor(alpha={lam!r} / len(y), solver="newton-cholesky", tol=1e-10)'
        return block("# scikit-learn averages the loss over the rows, so its alpha is λ/n.", estimator(problem, call))
    return block(
        "# These columns are too nearly dependent for scikit-learn's solvers to converge.",
        "w = cp.Variable(X.shape[1])",
        minimized(f"cp.sum(cp.exp(X @ w)) - y @ (X @ w) + {lam!r} / 2 * cp.sum_squares({penalized(problem)})"),
    )


MODEL = Model(
    name="poisson",
    title="Poisson regression",
    task="regression",
    order=8,
    summary="For counts: makes the logarithm of the expected count linear, so that no prediction is negative.",
    parameters=(OPTIONAL_LAMBDA, *FEATURES),
    knob=OPTIONAL_LAMBDA,
    loss=Loss(loss, latex=r"\sum_i (e^{\beta^\top x_i} - y_i \beta^\top x_i)"),
    penalty=HALF_SQUARED,
    linear=LINEAR._replace(link=Link(np.log, poisson.means_of, "log ŷ", "np.exp({})")),
    deviance=poisson.deviance,
    solver=steps,
    iteration=Iteration(has_steps=lambda _: True, takes_start=lambda _: False),
    path=Path(partial(cached_path, partial(warm_started, steps)), lambda_range),
    inference=Inference(
        uncertainty,
        _root,
        holds=lambda settings: settings[OPTIONAL_LAMBDA] == 0,
        script=lambda _: DERIVATIVES,
        glm=GeneralizedLinear("rate", deviances, poisson.predictive_quantile),
    ),
    facts=rank_facts,
    checks=(fit_check, rank_check(lambda _: LEAST_NORM)),
    equivalent=equivalent,
    script=script,
)

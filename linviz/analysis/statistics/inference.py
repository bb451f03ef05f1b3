"""Standard errors, tests, intervals and bands."""

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.coefficients import exact_coefficients
from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.fitting.prediction import predict_table
from linviz.analysis.fitting.training import Solution
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint, require_worker
from linviz.catalog.abilities.inference import Uncertainty
from linviz.core.arrays import Mask, Matrix, Vector
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest
from linviz.scene.tables.table import Table

LEVEL = 0.95
ALIASING_TOLERANCE = 1e-8
"""A coefficient is aliased if the null space moves it by more than this share of its usual variation."""
NO_FREEDOM = "The fit has as many free parameters as training rows, so no residual is left to estimate σ from."


class Inference(NamedTuple):
    """Matrices have a row per term and a column per weight vector. What is undefined is NaN, with a `reason`."""

    terms: tuple[str, ...]
    estimates: Matrix
    standard_errors: Matrix
    statistics: Matrix
    """t where `freedom` is a number, else z."""
    p_values: Matrix
    half_widths: Matrix
    freedom: int | None
    sigma: float | None
    sigma_interval: tuple[float, float] | None
    reason: str


@analysis
def uncertainty(request: FitRequest) -> Uncertainty:
    """The covariance of the weights and the estimate of σ, in the basis that the solver worked in."""
    solution = fit(request).solution
    problem = training_for(request).posed(request.settings, request.start)[1]
    checkpoint(2.0 * problem.design.size * min(problem.design.shape))
    assert request.model.inference is not None
    found = request.model.inference.uncertainty(problem, solution.settings, solution.step.weights)
    if solution.step.status != "converged":
        raise Refusal("No standard errors: they hold at the minimum, and the solver has not reached it.")
    return found


def leverage_at(request: FitRequest, inputs: Matrix) -> Vector:
    """xᵀ(XᵀX)⁻¹x for any inputs; at the training rows, the diagonal of the hat matrix."""
    request = request.exact
    root = uncertainty(request).root[:, 0]
    checkpoint(2.0 * len(inputs) * root.size)
    return np.asarray(((fit(request).solution.basis.design(inputs) @ root) ** 2).sum(axis=1))


@analysis
def leverage(request: FitRequest) -> Vector:
    return leverage_at(request, training_for(request).inputs)


@analysis
def critical_value(freedom: int | None) -> float:
    require_worker()  # importing SciPy would stall the window
    from scipy import special

    tail = (1 + LEVEL) / 2
    return float(special.ndtri(tail) if freedom is None else special.stdtrit(freedom, tail))


class Intervals(NamedTuple):
    """A low and a high end for each row. NaN where it has no prediction, and everywhere if there is a `reason`."""

    confidence: Matrix
    """For the mean."""
    prediction: Matrix
    """For a new observation."""
    reason: str = ""


def interval_label(request: FitRequest, kind: str) -> str:
    return f"95% {kind}" + (", ignoring groups" if request.dealing.groups else "")


def groups_caveat(request: FitRequest) -> str:
    groups = request.dealing.groups
    return f"The intervals take rows of one “{groups}” as independent, so they may be too narrow." if groups else ""


def intervals_around(request: FitRequest, inputs: Matrix, predicted: Vector) -> Intervals:
    """The confidence interval is symmetric on the scale of the model's link."""
    covariance = uncertainty(request)
    if covariance.sigma is None:
        raise Refusal(f"No intervals. {NO_FREEDOM}")
    if covariance.null_space.size:
        raise Refusal("No intervals. The fit is rank-deficient, so the data does not pin down every prediction.")
    model, errors = request.model, np.sqrt(leverage_at(request, inputs))
    reach = critical_value(covariance.freedom) * covariance.sigma * np.array([-1, 1])
    confidence = model.link.inverse(model.link.function(predicted)[:, None] + reach * errors[:, None])
    if model.glm and model.glm.quantile:
        ends = [model.glm.quantile(share, predicted, errors) for share in ((1 - LEVEL) / 2, (1 + LEVEL) / 2)]
        return Intervals(confidence, np.column_stack(ends))
    return Intervals(confidence, predicted[:, None] + reach * np.hypot(1, errors)[:, None])


@analysis
def inference(request: FitRequest, digits: int | None = None) -> Inference:
    require_worker()  # importing SciPy would stall the window
    from scipy import special

    result, covariance = fit(request), uncertainty(request)
    solution, freedom = result.solution, covariance.freedom
    first = int(not solution.features.expansion.has_ones)
    terms = ("intercept", *solution.features.names())[first:]
    estimates = exact_coefficients(request, digits).reshape(-1, covariance.root.shape[1])[first:]
    sigma = math.nan if covariance.sigma is None else covariance.sigma
    errors = sigma * unit_errors(request)[first:]
    reason = NO_FREEDOM if covariance.sigma is None else ""
    if covariance.null_space.size and not reason:
        reason = "The fit is rank-deficient: a coefficient that other terms can stand in for has no standard error."
    statistics = estimates / np.where(errors > 0, errors, math.nan)
    if not reason and not errors.all():
        reason = "The fit is exact, so there is no noise to test against."
    tails = special.ndtr(-abs(statistics)) if freedom is None else special.stdtr(freedom, -abs(statistics))
    interval = None
    if freedom and covariance.sigma is not None:
        low, high = sigma * np.sqrt(freedom / special.chdtri(freedom, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]))
        interval = float(low), float(high)
    half_widths = errors * (math.nan if covariance.sigma is None else critical_value(freedom))
    shown_sigma = None if freedom is None else covariance.sigma
    return Inference(
        terms, estimates, errors, statistics, 2 * tails, half_widths, freedom, shown_sigma, interval, reason
    )


@analysis
def unit_errors(request: FitRequest) -> Matrix:
    """The standard errors at σ = 1, the intercept's first. NaN for an aliased coefficient."""
    covariance = uncertainty(request)
    errors: Matrix = np.linalg.norm(fit(request).solution.basis.coefficients(covariance.root), axis=-1)
    if covariance.null_space.size:
        errors[is_undetermined(fit(request).solution, covariance.root[:, 0], covariance.null_space)] = math.nan
    return errors


def is_undetermined(solution: Solution, root: Matrix, null_space: Matrix) -> Mask:
    """Which coefficients change when the weights move without changing the training fit."""
    moves = np.abs(solution.basis.coefficients(null_space)).max(axis=1)
    usual = np.abs(solution.basis.coefficients(root)).max(axis=1, initial=0)
    dropped = np.concatenate([[False], np.isinf(solution.features.term_scaling.scale)])
    return np.asarray((moves > ALIASING_TOLERANCE * usual) | dropped)


def has_likelihood(request: FitRequest) -> bool:
    """Whether it is an unpenalized fit that has reached its maximum."""
    with suppress(Refusal):
        return request.model.has_inference(request.settings) and bool(uncertainty(request))
    return False


@analysis
def intervals_for(request: FitRequest, table: Table) -> Intervals | None:
    """The confidence and prediction intervals at a table's rows, or None for a model that has none."""
    if request.model.task != "regression" or not request.model.has_inference(request.settings):
        return None
    predicted = predict_table(request, table)
    try:
        return intervals_around(request, predicted.inputs, np.where(predicted.answered, predicted.values, np.nan))
    except Refusal as refusal:
        undefined = np.full((len(table), 2), np.nan)
        return Intervals(undefined, undefined, str(refusal))

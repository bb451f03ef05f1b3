"""A model's held-out error, fold by fold, and that of a baseline which ignores the features."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from linviz.analysis.evaluation.shortcuts import LEAST_SLACK
from linviz.analysis.evaluation.validation import (
    EXACT_ERROR,
    Folds,
    Scoring,
    held_out_sets,
    log_losses,
    pooled,
    reduced_folds,
    row_losses,
)
from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.rows import Rows, usable_rows
from linviz.analysis.fitting.training import OneClass, Solution, Training
from linviz.analysis.statistics.inference import has_likelihood, leverage
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint, counted
from linviz.catalog.abilities.losses import Deviance
from linviz.catalog.common import LAMBDA
from linviz.core.arrays import Indices, Vector
from linviz.core.design.variables import BasisFunctions, Powers, Splines
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest, Sample, expansion_of
from linviz.scene.tables.table import TRAIN

TARGET_ROUNDING = 1e-15
"""The relative rounding of a target that lies far from 0."""
Losses: TypeAlias = dict[Scoring, Vector]
"""Each row's loss, for each kind of score that the model has."""


class HeldOut(NamedTuple):
    """Errors are mean squared errors, error rates or log losses."""

    error: float
    standard_error: float
    median: float
    """The median of the rows' losses."""
    method: str
    by_fold: Vector
    """Empty on validation rows."""


class Guessing(NamedTuple):
    """The baseline: always predicting the mean, the commonest class or the class frequencies."""

    errors: dict[Scoring, float]
    """The baseline's errors on the held-out rows."""
    rows: int
    method: str
    variance: float
    """The variance of the held-out targets, which R² is measured against."""


@analysis
def set_error(request: FitRequest, row_set: int, scoring: Scoring) -> float | None:
    """The mean loss on a set's rows, if it has any."""
    rows = usable_rows(request.sample)
    scored = rows.of_set(row_set)
    return _mean(rows, losses_at(fit(request).solution, rows, scored)[scoring]) if len(scored) else None


@analysis
def held_out_error(request: FitRequest, folds: Folds, scoring: Scoring) -> HeldOut:
    """Pooled over rows, with the standard error that an error curve has: over the validation rows, or the folds."""
    rows = usable_rows(request.sample)
    losses, (parts, method) = _held_out_losses(request, folds)[scoring], held_out_sets(request.sample, folds)
    sizes = np.array([len(part) for part in parts]) if len(parts) > 1 else np.ones(len(losses), dtype=int)
    means = np.add.reduceat(losses, sizes.cumsum() - sizes) / sizes
    variance = np.average((means - losses.mean()) ** 2, weights=sizes) / max(len(means) - 1, 1)
    by_fold = means if len(parts) > 1 else means[:0]
    return HeldOut(_mean(rows, losses), math.sqrt(variance), float(np.median(losses)), method, by_fold)


def error_and_spread(request: FitRequest, folds: Folds, scoring: Scoring) -> tuple[float, float]:
    """The held-out error and its standard error alone, which a penalized regression gets without refitting the rows.

    It is no analysis, so that the window keeps the reduced folds, and a new λ need not wait for the worker.
    """
    lam = request.settings[LAMBDA] if request.model.penalty and request == request.exact else None
    if lam and reduced_folds(request, folds, [lam]) and (quick := _error_on_reduced_folds(request, folds)):
        return quick
    return held_out_error(request, folds, scoring)[:2]


@analysis
def _error_on_reduced_folds(request: FitRequest, folds: Folds) -> tuple[float, float] | None:
    lambdas = [request.settings[LAMBDA]]
    reduced = reduced_folds(request, folds, lambdas)
    if not (reduced and (errors := reduced.errors(request.settings, lambdas))):
        return None
    error, spread = pooled(reduced.sizes, errors[1])
    return _mean(usable_rows(request.sample), error), float(spread[0])


@analysis
def guessing(sample: Sample, folds: Folds, deviance: Deviance | None = None) -> Guessing:
    """The mean and the shares are those of the rows that each round fits.

    The commonest class is that of all training rows. With even classes, each round's own would always be wrong.
    """
    rows = usable_rows(sample)
    parts, method = held_out_sets(sample, folds)
    checkpoint(30.0 * len(rows.ids))
    train, actual = rows.target[rows.of_set(TRAIN)], rows.target[np.concatenate(parts)]
    if not len(train):
        raise Refusal("There are no rows to train on.")
    withheld = [rows.target[part[rows.sets[part] == TRAIN]] for part in parts]
    errors: dict[Scoring, float]
    if rows.labels:
        counts, *less = (np.bincount(one.astype(np.intp), minlength=len(rows.labels)) for one in (train, *withheld))
        shares = [(counts - one) / (counts - one).sum() for one in less]
        probabilities = np.concatenate(
            [own[rows.target[at].astype(np.intp)] for own, at in zip(shares, parts, strict=True)]
        )
        errors = {"error": float(np.mean(actual != counts.argmax())), "log-loss": float(-np.log(probabilities).mean())}
    else:
        total = train.sum()
        means = [(total - one.sum()) / (len(train) - len(one)) for one in withheld]
        predicted = np.repeat(means, [len(part) for part in parts])
        errors = {"error": _mean(rows, (actual - predicted) ** 2)}
        if deviance:
            errors["log-loss"] = float(deviance(predicted, actual).mean())
    variance = np.mean(actual**2) if sample.through_origin else actual.var() if np.ptp(actual) else 0.0
    return Guessing(errors, len(actual), method, float(variance))


@analysis
def median_of_guessing(sample: Sample, folds: Folds) -> float:
    """The median squared error, on the held-out rows, of the training rows' median, which outliers do not move."""
    rows = usable_rows(sample)
    actual = rows.target[np.concatenate(held_out_sets(sample, folds)[0])]
    return float(np.median((actual - np.median(rows.target[rows.of_set(TRAIN)])) ** 2))


def _mean(rows: Rows, losses: Vector) -> float:
    """The mean loss, or 0 if it is only rounding error."""
    mean, target = float(losses.mean()), rows.target[rows.of_set(TRAIN)]
    return 0.0 if mean <= EXACT_ERROR * target.var() + (TARGET_ROUNDING * target.mean()) ** 2 else mean


@analysis
def _held_out_losses(request: FitRequest, folds: Folds) -> Losses:
    """Each held-out row's loss under the fit that did not see it, in the order of the folds."""
    rows, solution = usable_rows(request.sample), fit(request).solution
    parts, method = held_out_sets(request.sample, folds)
    if method == "validation":
        return losses_at(solution, rows, parts[0])
    if len(parts) == len(train := rows.of_set(TRAIN)) and not rows.encoding.filled and _press_applies(request):
        return {"error": _left_out_losses(request, rows)[train.searchsorted(np.concatenate(parts))]}
    rounds = [fold_losses(request, rows, part) for part in counted(parts)]
    return {scoring: np.concatenate([one[scoring] for one in rounds]) for scoring in rounds[0]}


def _press_applies(request: FitRequest) -> bool:
    """Whether it is least squares on columns whose span stays the same whichever row is left out.

    Knots are placed by the rows, and so is the mean of powers that are centered.
    """
    has_fixed_span = not any(
        isinstance(one, Splines | BasisFunctions) or (isinstance(one, Powers) and one.is_centered)
        for one in fit(request).solution.features.terms.variables
    )
    return has_fixed_span and request.model.is_least_squares and request == request.exact and has_likelihood(request)


def _left_out_losses(request: FitRequest, rows: Rows) -> Vector:
    """Allen's PRESS: a row's residual from the fit without it is e/(1 − h), so few rows need a fit of their own."""
    train, one_minus_h = rows.of_set(TRAIN), 1 - leverage(request)
    losses = ((rows.target[train] - fit(request).solution.predict(rows.inputs[train])) / one_minus_h) ** 2
    for index in np.flatnonzero(one_minus_h < LEAST_SLACK):
        losses[index] = fold_losses(request, rows, train[[index]])["error"][0]
    return losses


def losses_at(solution: Solution, rows: Rows, scored: Indices) -> Losses:
    outputs, actual = solution.outputs(rows.unfilled[scored]), rows.target[scored]
    losses: Losses = {"error": row_losses(rows, solution.answers(outputs), actual)}
    if solution.model.probabilities or solution.model.deviance:
        losses["log-loss"] = log_losses(solution.model, outputs, solution.label_indices, actual)
    return losses


def fold_losses(request: FitRequest, rows: Rows, held_out: Indices) -> Losses:
    """The losses of the held-out rows under the fit to the other training rows."""
    checkpoint(20.0 * rows.inputs.size + 100_000)
    seen = np.setdiff1d(rows.of_set(TRAIN), held_out)
    try:
        trained = Training.on(rows, rows.unfilled[seen], rows.target[seen], expansion_of(request.settings))
        return losses_at(trained.solve(request.settings, request.start), rows, held_out)
    except OneClass:
        is_wrong = rows.target[held_out] != rows.target[seen[0]]
        losses: Losses = {"error": is_wrong.astype(float)}
        if request.model.probabilities:
            losses["log-loss"] = np.where(is_wrong, np.inf, 0.0)
        return losses


@analysis
def fold_sizes(sample: Sample, folds: Folds) -> Vector:
    return np.array([float(len(part)) for part in held_out_sets(sample, folds)[0]])

"""The displayed fit, with its errors and all that there is to say about it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.rows import Encoding, Rows, usable_rows
from linviz.analysis.fitting.training import Solution, Training, training
from linviz.base.notices import Notice
from linviz.base.numbers import count_of, first_few
from linviz.base.pacing import checkpoint
from linviz.catalog.problem import Problem
from linviz.core.arrays import Vector
from linviz.core.design.features import Expansion, Features
from linviz.core.design.variables import Splines
from linviz.core.steps import Status, Step
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import FitRequest, Sample, expansion_of
from linviz.scene.formulas.columns import term_title
from linviz.scene.tables.table import SET_NAMES, TRAIN

EXACT_FIT = 1e-26
"""Of the total sum of squares. Residuals of 1e-13 of the target's spread are what rounding leaves of an exact fit."""
NOTHING_EXPLAINED = 1e-14
"""An R² this close to 0 is the rounding of two equal sums, and no result."""
EXACT_CONSTANT = 1e-9
"""Columns whose best fit to a column of ones misses by less span a constant, but for rounding."""
STATUS_NOTICES: dict[Status, Notice] = {
    "not-converged": Notice("not-converged", "The solver stopped before it converged: this is not yet the minimum."),
    "diverged": Notice(
        "not-converged", "The solver diverged: each step overshoots further than the last. Lower the step size."
    ),
}


class Score(NamedTuple):
    """How a fit does on one set of rows."""

    rows: int
    error: float
    """The mean squared error, or the error rate."""
    r2: float | None = None
    """None for classes, and where the target does not vary."""


@dataclass(frozen=True, eq=False)
class Fit:
    solution: Solution
    encoding: Encoding
    classes: tuple[str, ...]
    vector_names: tuple[str, ...]
    counts: dict[str, int]
    """The rows in each set, and those skipped."""
    scores: dict[str, Score]
    """For each set that has rows, if there is a target."""
    loss: float | None
    penalty: float
    trace: Vector
    facts: dict[str, float]
    equivalent: str
    notices: tuple[Notice, ...]


def training_for(request: FitRequest) -> Training:
    return training(request.sample, expansion_of(request.settings))


def spans_constant(request: FitRequest) -> bool:
    """Whether the columns can fit a constant: by an intercept or, as cell means do, by adding up to one."""
    return not request.through_origin or _fits_ones(request.sample, expansion_of(request.settings))


@analysis
def _fits_ones(sample: Sample, expansion: Expansion) -> bool:
    design = training(sample, expansion).problem.design
    checkpoint(4.0 * design.size * min(design.shape))
    design = design / np.where(largest := np.abs(design).max(axis=0), largest, 1)
    ones = np.ones(len(design))
    return bool(np.abs(design @ np.linalg.lstsq(design, ones)[0] - ones).max() < EXACT_CONSTANT)


def _is_centered(solution: Solution, fitted: Sample) -> bool:
    """Whether R² is measured from the mean."""
    expansion = solution.features.expansion
    return fitted.task != "regression" or expansion.intercept != "none" or _fits_ones(fitted, expansion)


@analysis
def _solver_run(request: FitRequest) -> tuple[Solution, Vector]:
    """The solution, and the objective at each step."""
    trace: list[float] = []

    def record(steps: Iterator[Step]) -> Step:
        for step in steps:
            checkpoint()
            trace.append(step.objective)
        return step

    return training_for(request).solve(request.settings, request.start, record), np.array(trace)


def _at_threshold(solution: Solution, problem: Problem, request: FitRequest) -> Solution:
    if not (threshold := request.model.threshold):
        return solution
    settings = solution.settings.set(threshold.parameter, request.settings[threshold.parameter])
    return replace(
        solution, settings=settings, predictor=request.model.predictor(problem, settings, solution.step.weights)
    )


@analysis
def fit(request: FitRequest) -> Fit:
    model, rows = request.model, usable_rows(request.sample)
    solution, trace = _solver_run(request.at_any_threshold)
    problem = training_for(request).posed(request.settings, request.start)[1]
    solution = _at_threshold(solution, problem, request)
    settings, weights = solution.settings, solution.step.weights
    notices = [*rows.notices, *_data_notices(request, problem), *model.notices(problem, settings, solution.step)]
    notices += [STATUS_NOTICES[solution.step.status]] if solution.step.status in STATUS_NOTICES else []
    counts = {name: int(np.count_nonzero(rows.sets == index)) for index, name in enumerate(SET_NAMES)}
    return Fit(
        solution,
        rows.encoding,
        problem.classes,
        model.vector_names(problem, settings),
        counts | {"skipped": rows.skipped},
        _scores(solution, rows, problem, _is_centered(solution, request.sample)) if request.columns.target else {},
        model.loss.value(problem, settings, weights) if model.loss else None,
        model.penalty.value(problem, settings, weights) if model.penalty else 0.0,
        trace,
        model.facts(problem, settings) if model.facts else {},
        model.equivalent(problem, settings) if model.equivalent else "",
        tuple(notices),
    )


def solution_of(request: FitRequest) -> Solution:
    return fit(request).solution


@analysis
def predictions(source: Job, sample: Sample) -> Vector:
    """For every usable row, from the solution that `source` yields."""
    solution: Solution = source.result()
    return solution.predict(usable_rows(sample).inputs)


@analysis
def scores_of(source: Job, sample: Sample) -> dict[str, Score]:
    """Of any solution, such as that at one step of the solver."""
    rows, predicted = usable_rows(sample), predictions(source, sample)
    is_centered = _is_centered(source.result(), sample)
    return {name: _score(rows, predicted[at], rows.target[at], is_centered) for name, at in rows.by_set().items()}


@analysis
def median_misses(source: Job, sample: Sample) -> dict[str, float]:
    """For each set that has rows. Unlike the RMSE, this does not grow when a fit lets its outliers go."""
    rows = usable_rows(sample)
    checkpoint(30.0 * len(rows.ids))
    misses = np.abs(rows.target - predictions(source, sample))
    return {name: float(np.median(misses[at])) for name, at in rows.by_set().items()}


def _scores(solution: Solution, rows: Rows, problem: Problem, is_centered: bool) -> dict[str, Score]:
    predicted = solution.answers(solution.predictor(problem.design))  # the training design is at hand
    actual = solution.label_indices[problem.labels].astype(np.float64) if rows.labels else problem.target
    scores = {SET_NAMES[TRAIN]: _score(rows, predicted, actual, is_centered)}
    for index, name in list(enumerate(SET_NAMES))[1:]:
        if len(chosen := rows.of_set(index)):
            scores[name] = _score(rows, solution.predict(rows.inputs[chosen]), rows.target[chosen], is_centered)
    return scores


def _score(rows: Rows, predicted: Vector, actual: Vector, is_centered: bool) -> Score:
    if rows.labels:
        return Score(len(actual), float(np.mean(predicted != actual)))
    residuals = actual - predicted
    squares = float(residuals @ residuals)
    if is_centered:
        actual = actual - actual.mean() if np.ptp(actual) else 0 * actual
    total = float(actual @ actual)
    if squares < EXACT_FIT * total:
        squares = 0.0
    elif abs(squares - total) < NOTHING_EXPLAINED * total:
        squares = total
    return Score(len(actual), squares / len(actual), 1 - squares / total if total else None)


def _lost_knots(features: Features) -> Iterator[Notice]:
    for spline in features.terms.variables:
        if isinstance(spline, Splines) and spline.inner_count < (asked := replace(spline, knots=None).inner_count):
            kept = f"The spline in {spline.labels[0]} keeps {spline.inner_count} of {count_of(asked, 'inner knot')}"
            yield Notice("knots-dropped", f"{kept}: the others are tied, or outside the training rows.")


def _empty_terms(request: FitRequest, features: Features) -> Iterator[Notice]:
    """Most often a level is misspelled, as in I(color == "rde")."""
    terms = zip(request.columns.terms or (), features.terms.widths, strict=False)
    if empty := [term_title(term) for term, width in terms if not width]:
        yield Notice(
            "empty-term", f"No column comes of {first_few(empty)}: the training rows all fall in one category."
        )


def _data_notices(request: FitRequest, problem: Problem) -> Iterator[Notice]:
    if request.model.task == "regression" and not spans_constant(request):
        yield Notice("uncentered-r2", "Without an intercept, R² is uncentered: measured from 0, not from the mean.")
    if request.model.task == "regression" and len(problem.target) == 1:
        yield Notice("constant-target", "One training point says nothing about a slope. Add a second.")
    elif request.model.task == "regression" and not np.ptp(problem.target):
        yield Notice("constant-target", "Every training target is the same: nothing is left to explain, so no R².")
    if request.model.threshold and request.model.threshold.is_moved(request.settings) and len(problem.classes) > 2:
        yield Notice("unused-option", "The threshold has no effect: of more than two classes, the highest score wins.")
    yield from _lost_knots(training_for(request).features)
    yield from _empty_terms(request, training_for(request).features)
    inputs = training_for(request).inputs
    if not request.columns.features:
        yield Notice("no-features", "No features are chosen, so every row gets the same answer.")
    elif len(inputs) > 1 and (inputs[0] == inputs[-1]).all() and not np.ptp(inputs, axis=0).any():
        so = "they say nothing about a slope" if request.model.task == "regression" else "nothing tells them apart"
        yield Notice("constant-features", f"All training rows have the same inputs, so {so}.")

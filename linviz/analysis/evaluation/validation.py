"""Error against a hyperparameter, on validation rows or by cross-validation. Test rows play no part."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from linviz.analysis.evaluation.shortcuts import (
    ReducedFolds,
    fits_reduced_folds,
    left_out_residuals,
    nested_lambda,
    nested_outputs,
    reduce_folds,
)
from linviz.analysis.fitting.fit import training_for
from linviz.analysis.fitting.rows import Rows, usable_rows
from linviz.analysis.fitting.training import OneClass, Solution, Training, training, winners
from linviz.analysis.fitting.units import training_units
from linviz.base.notices import Notice, Refusal, option
from linviz.base.pacing import checkpoint, counted
from linviz.catalog import model_named
from linviz.catalog.common import DEGREE, LAMBDA
from linviz.catalog.model import Model, Task
from linviz.catalog.parameters import Parameter, Settings, Value
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.design.features import Expansion
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest, Sample, expansion_of
from linviz.scene.formulas.columns import unused_settings
from linviz.scene.scene import Columns, Frozen
from linviz.scene.splits import ordered_folds, shuffled_folds
from linviz.scene.tables.table import TRAIN, VALIDATION

MAX_LEAVE_ONE_OUT = 2000
DEFAULT_FOLDS = 10
ROUGH_FOLDS = 5
CERTAIN_AND_WRONG = "A held-out row's own class gets probability 0, so the log loss is infinite"
TIED_ERRORS = 1e-10
"""Errors that differ by less than this share differ by rounding, and the simpler model wins."""
EXACT_ERROR = 1e-24
"""Errors below this share of the mean squared target come from exact fits, and count as tied."""
ROUGH_ROWS = 4000  # scored for a rough curve
SWEPT_CELLS = 1_000_000  # predictions held at once
Scoring: TypeAlias = Literal["error", "log-loss"]
"""The error is the mean squared error, or the error rate. A regression's log loss is its mean deviance."""


class Folds(Frozen, frozen=True):
    count: int | None = None
    """None: the validation rows if there are any, else ten folds. 0: leave one out."""
    seed: int = 0
    rough: bool = False
    """Hold out one fold only, for a quick preview."""


class ErrorCurve(NamedTuple):
    """Errors are mean squared errors, error rates or log losses."""

    values: Vector
    train: Vector
    validation: Vector
    standard_error: Vector
    best: int
    one_standard_error: int
    """The simplest model within one standard error of the best."""
    method: str
    scoring: Scoring
    notices: tuple[Notice, ...]


@cache
def tunable(model: Model) -> list[Parameter[Value]]:
    """The settings that validation can choose, the main knob first."""
    found = (parameter for parameter in model.parameters if parameter.tunable)
    return sorted(found, key=lambda parameter: parameter != model.knob)


def tunable_with(model: Model, columns: Columns) -> list[Parameter[Value]]:
    """A formula has no degree."""
    return [one for one in tunable(model) if one.name not in unused_settings(columns)]


def tuned(model: Model, over: str | None) -> Parameter[Value]:
    """The tunable setting of this name, or without a name the first."""
    choices = {parameter.name: parameter for parameter in tunable(model)}
    for name, parameter in choices.items():
        if over in (None, name):
            return parameter
    hint = f"Tune it over {' or '.join(choices)}." if choices else "It has nothing that validation can choose."
    raise Refusal(f"{model.title} cannot be tuned over {over or 'anything'}. {hint}")


def simplicity(parameter: Parameter[Value]) -> int:
    """+1 if larger values give simpler models, −1 if smaller ones do."""
    return -1 if parameter.loosens else 1


def held_out_sets(sample: Sample, folds: Folds) -> tuple[list[Indices], str]:
    """The usable rows that each round holds out, and the method's name. Leave-one-out leaves out a whole unit."""
    rows = usable_rows(sample)
    if folds.count is None and len(rows.of_set(VALIDATION)):
        return [rows.of_set(VALIDATION)], "validation"
    train, units = rows.of_set(TRAIN), training_units(sample)
    checkpoint(100.0 * len(train))
    most = len(train) if units is None else len(np.unique(units))
    what = "group" if sample.dealing.groups else "time" if sample.dealing.order else "row"
    if most < 2:
        raise Refusal(f"Cross-validation needs at least two training {what if len(train) > 1 else 'row'}s.")
    if folds.count == 0 and most > MAX_LEAVE_ONE_OUT:
        raise Refusal(
            f"Leave-one-out refits once per {what}, so it is limited to {MAX_LEAVE_ONE_OUT:,} {what}s. Use folds."
        )
    wanted = ROUGH_FOLDS if folds.rough else DEFAULT_FOLDS if folds.count is None else folds.count or most
    count = min(wanted, most, MAX_LEAVE_ONE_OUT)
    if sample.dealing.order and units is not None:
        parts = ordered_folds(units, count)
    else:
        parts = shuffled_folds(rows.ids[train], units, rows.target[train] if rows.labels else None, count, folds.seed)
    if folds.rough:
        return [train[parts[0]]], "held out"
    return [train[part] for part in parts], "leave-one-out" if count == most else f"{count}-fold"


@analysis
def holds_out_whole_class(sample: Sample, folds: Folds) -> bool:
    """Whether some round scores a row of a class that its fit has never seen."""
    rows = usable_rows(sample)
    if not rows.labels:
        return False
    classes, size = rows.target.astype(np.intp), len(rows.labels)
    in_training = np.bincount(classes[rows.of_set(TRAIN)], minlength=size)
    for part in held_out_sets(sample, folds)[0]:
        seen = in_training - np.bincount(classes[part[rows.sets[part] == TRAIN]], minlength=size)
        if not seen[classes[part]].all():
            return True
    return False


def usual_scoring(models: Iterable[Model]) -> Scoring:
    """Log loss if all are fitted by likelihood. By the error rate, never predicting a rare class is hard to beat."""
    by_likelihood = (one.deviance or (one.probabilities and one.probabilities.from_likelihood) for one in models)
    return "log-loss" if all(by_likelihood) else "error"


def chosen_scoring(
    models: Sequence[Model], sample: Sample, folds: Folds, asked: Scoring | None
) -> tuple[Scoring, tuple[Notice, ...]]:
    """The score that was asked for, or else the usual one unless it would be infinite for every model."""
    for model in models:
        if asked == "log-loss" and not (model.probabilities or model.deviance):
            raise Refusal(f"{model.title} gives no probabilities of classes, so it has no log loss.")
    scoring = asked or usual_scoring(models)
    if not asked and scoring == "log-loss" and holds_out_whole_class(sample, Folds(folds.count, folds.seed)):
        why = "Scored by the error rate: a class is held out whole, so the log loss is infinite."
        return "error", (Notice("infinite-log-loss", why),)
    return scoring, ()


def scoring_name(task: Task, scoring: Scoring) -> str:
    if task == "regression":
        return "mean deviance" if scoring == "log-loss" else "mean squared error"
    return "log loss" if scoring == "log-loss" else "error rate"


class Swept(NamedTuple):
    """A model's outputs at some rows, for each value of a setting."""

    outputs: Array
    label_indices: Indices
    """Where each class that the fit saw stands among the labels of all rows. Empty for regression."""
    settings: Settings
    labels: tuple[str, ...]

    @property
    def predictions(self) -> Matrix:
        if not len(self.label_indices):
            return self.outputs
        model, classes = model_named(self.settings.model), [self.labels[index] for index in self.label_indices]
        return winners(model.deciding(self.settings, self.outputs, classes), self.label_indices)


def outputs_along(
    rows: Rows,
    seen: tuple[Matrix, Vector],
    settings: Settings,
    parameter: Parameter[Value],
    values: Sequence[float],
    inputs: Matrix,
    trained: Training | None = None,
) -> Swept:
    """Fit the `seen` inputs and targets at each value of a setting, and apply each fit to `inputs`."""
    if parameter.name == DEGREE.name and nested_lambda(settings) is not None:
        return Swept(nested_outputs(rows, seen, settings, list(map(int, values)), inputs), np.arange(0), settings, ())
    try:
        if parameter.name == DEGREE.name:
            outputs = []
            for one in (settings.set(DEGREE, int(value)) for value in values):
                solution = Training.on(rows, *seen, expansion_of(one)).solve(one)
                outputs.append(solution.outputs(inputs))
            return Swept(np.array(outputs), solution.label_indices, settings, rows.labels)
        trained = trained or Training.on(rows, *seen, expansion_of(settings))
    except OneClass:
        return Swept(np.ones((len(values), len(inputs), 1)), seen[1][:1].astype(np.intp), settings, rows.labels)
    checkpoint(len(values) * len(inputs) * (trained.problem.design.shape[1] + 3.0))
    return Swept(trained.sweep(settings, parameter, values, inputs), trained.label_indices, settings, rows.labels)


def log_losses(model: Model, outputs: Array, label_indices: Indices, actual: Vector) -> Array:
    if model.deviance:
        return model.deviance(outputs, actual)
    assert model.probabilities is not None
    return model.probabilities.log_losses(outputs, actual[:, None] == label_indices)


def row_losses(rows: Rows, predicted: Array, actual: Vector) -> Array:
    return (predicted != actual).astype(float) if rows.labels else (predicted - actual) ** 2


def pooled(sizes: Vector, by_fold: Matrix) -> tuple[Vector, Vector]:
    """The mean of the folds' errors, each weighted by its size, and its standard error."""
    error = sizes @ by_fold / sizes.sum()
    return error, np.sqrt(sizes @ (by_fold - error) ** 2 / sizes.sum() / (len(sizes) - 1))


def reduced_folds(request: FitRequest, folds: Folds, lambdas: Sequence[float]) -> ReducedFolds | None:
    """The folds as triangles, if these λ can be cross-validated on them. Turning λ does not recompute them."""
    applies = fits_reduced_folds(request.settings, lambdas)
    return _reduced_folds(request.sample, expansion_of(request.settings), folds) if applies else None


@analysis
def _reduced_folds(sample: Sample, expansion: Expansion, folds: Folds) -> ReducedFolds | None:
    rows = usable_rows(sample)
    if rows.encoding.filled:  # each fold would see other inputs
        return None
    held_out, places = held_out_sets(sample, folds)[0], np.cumsum(rows.sets == TRAIN) - 1
    return reduce_folds(training(sample, expansion), [places[part] for part in held_out]) if held_out[1:] else None


@analysis
def error_curve(
    request: FitRequest, over: str, values: tuple[float, ...], folds: Folds, asked: Scoring | None = None
) -> ErrorCurve:
    """Estimate the error on new rows at each value of a setting, and choose by the one-standard-error rule.

    See Hastie, Tibshirani and Friedman, The Elements of Statistical Learning, §7.10. The standard error is that of a
    mean: over the validation rows, or over the folds, each weighted by its size.
    """
    parameter = tuned(request.model, over)
    if parameter not in tunable_with(request.model, request.columns):
        raise Refusal(
            "A formula has no degree to tune. Give "
            + option("target")
            + " and "
            + option("features")
            + " instead, or compare formulas."
        )
    rows, whole = usable_rows(request.sample), training_for(request)
    scoring, fallback = chosen_scoring([request.model], request.sample, folds, asked)
    train = rows.of_set(TRAIN)
    held_out, method = held_out_sets(request.sample, folds)

    def moments(seen: Indices, scored: list[Indices], trained: Training | None = None) -> list[Matrix]:
        """For each set of scored rows: the mean loss and the mean squared loss at each value."""
        at, data = np.concatenate(scored), (rows.unfilled[seen], rows.target[seen])
        ends, at_once = np.cumsum([len(part) for part in scored])[:-1], max(4, SWEPT_CELLS // len(at))
        if trained is None and parameter.name != DEGREE.name:
            with suppress(OneClass):  # once for all the blocks of values
                trained = Training.on(rows, *data, expansion_of(request.settings))
        inputs, actual, blocks = rows.unfilled[at], rows.target[at], []
        for first in range(0, len(values), at_once):
            some = values[first : first + at_once]
            swept = outputs_along(rows, data, request.settings, parameter, some, inputs, trained)
            if scoring == "log-loss":
                losses = log_losses(request.model, swept.outputs, swept.label_indices, actual)
            else:
                losses = row_losses(rows, swept.predictions, actual)
            parts = np.split(losses, ends, axis=1)
            blocks.append([[part.mean(axis=1), np.vecdot(part, part) / part.shape[1]] for part in parts])
        return list(np.concatenate(blocks, axis=-1))

    def fold_errors() -> tuple[Vector, Matrix]:
        """The training error at each value, and each fold's."""
        reduced = reduced_folds(request, folds, values) if parameter.name == LAMBDA.name else None
        if reduced and (quick := reduced.errors(request.settings, values)):
            return quick
        train_error = moments(train, [train], whole)[0][0]
        if (
            not rows.encoding.filled  # or each fold would see other inputs
            and len(held_out) == len(train)
            and parameter.name == DEGREE.name
            and nested_lambda(request.settings) == 0
        ):
            data = rows.inputs[train], rows.target[train]
            return train_error, left_out_residuals(rows, data, request.settings, list(map(int, values))).T ** 2
        by_fold = [moments(train[~np.isin(train, part)], [part])[0][0] for part in counted(held_out)]
        return train_error, np.array(by_fold)

    sizes = np.array([len(part) for part in held_out])
    if len(held_out) == 1:
        seen = train[~np.isin(train, held_out[0])]
        scored = [part[:: len(part) // ROUGH_ROWS + 1] if folds.rough else part for part in (seen, *held_out)]
        (train_error, _), (error, squares) = moments(seen, scored, None if folds.rough else whole)
        spread = np.sqrt(np.maximum(squares - error**2, 0) / max(len(scored[1]) - 1, 1))
    else:
        train_error, by_fold = fold_errors()
        error, spread = pooled(sizes, by_fold)

    def simplest_within(bound: float) -> int:
        good = np.flatnonzero(error <= bound * (1 + TIED_ERRORS) + EXACT_ERROR * np.mean(rows.target[train] ** 2))
        return int(good[np.argmax(simplicity(parameter) * np.array(values)[good])])

    if not np.isfinite(error).any():
        why = f"{CERTAIN_AND_WRONG} at every value. Score by the error rate."
        raise Refusal(why if scoring == "log-loss" else "The held-out error overflows at every value.")
    best = simplest_within(error[np.isfinite(error)].min())
    fewest = len(train) - (sizes.max() if method != "validation" else 0)
    notices = [*rows.notices, *fallback]
    if request.model.neighbors and parameter == request.model.neighbors.size and max(values) > fewest:
        notices.append(Notice("k-capped", f"A fit sees only {fewest:,} rows, so any larger k counts as {fewest:,}."))
    if scoring == "log-loss" and np.isinf(error).any():
        notices.append(Notice("infinite-log-loss", f"{CERTAIN_AND_WRONG} at some values."))
    choice = simplest_within(error[best] + np.nan_to_num(spread[best]))
    return ErrorCurve(np.array(values), train_error, error, spread, best, choice, method, scoring, tuple(notices))


@analysis
def fit_without(request: FitRequest, ids: tuple[float, ...]) -> Solution:
    """The fit to the training rows without these: one fold, or one point."""
    rows = usable_rows(request.sample)
    seen = (rows.sets == TRAIN) & ~np.isin(rows.ids, ids)
    if not seen.any():
        raise Refusal("No training row is left.")
    checkpoint(5.0 * rows.inputs.size)
    trained = Training.on(rows, rows.unfilled[seen], rows.target[seen], expansion_of(request.settings))
    return trained.solve(request.settings, request.start)


@analysis
def fold_ids(sample: Sample, folds: Folds, index: int) -> tuple[float, ...]:
    rows = usable_rows(sample)
    held_out = held_out_sets(sample, folds)[0]
    return tuple(rows.ids[held_out[index]].tolist()) if index < len(held_out) else ()

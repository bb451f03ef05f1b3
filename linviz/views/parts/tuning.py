"""Hyperparameter tuning: which setting is swept, how it is validated, and its best value."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from linviz.analysis.evaluation.validation import (
    DEFAULT_FOLDS,
    ErrorCurve,
    Folds,
    Scoring,
    chosen_scoring,
    error_curve,
    fold_ids,
    tunable_with,
    usual_scoring,
)
from linviz.analysis.fitting.ranges import sweep_values, thinned
from linviz.catalog.model import Model
from linviz.catalog.parameters import Parameter, Value
from linviz.jobs.requests import FitRequest
from linviz.scene.dependence import unit_keys
from linviz.scene.edits import set_option, set_value
from linviz.scene.exclusion import kept_table
from linviz.scene.formulas.columns import filled_features
from linviz.scene.scene import Scene
from linviz.scene.tables.table import TRAIN, VALIDATION
from linviz.views.registry import shown_views
from linviz.views.view import Button, Context, model_of, option

METHOD: Parameter[str] = Parameter(
    "method",
    "Validation",
    "choice",
    "auto",
    "The validation rows if there are any; or cross-validation, which holds out each fold in turn.",
    choices=(("auto", "Validation rows"), ("5", "5 folds"), ("10", "10 folds"), ("loo", "Leave one out")),
)
FOLDS_ONLY = replace(METHOD, choices=(("auto", "10 folds"), METHOD.choices[1], METHOD.choices[3]))
FOLD: Parameter[int] = Parameter(
    "fold",
    "Show fold",
    "integer",
    0,
    "Marks one fold's held-out points and draws the fit without them.",
    0,
    2000,
    zero="none",
)
SCORE: Parameter[Scoring | None] = Parameter(
    "score",
    "Score",
    "choice",
    None,
    "Log loss, the mean of −log P(correct), moves smoothly and notices rare classes. The error rate counts mistakes.",
    choices=(("error", "Error rate"), ("log-loss", "Log loss")),
)
SHUFFLE: Parameter[int] = Parameter(
    "deal", "Reshuffles", "integer", 0, "How often the folds were reshuffled.", high=2**32
)


def _over(scene: Scene) -> Parameter[str]:
    choices = tuple((one.name, one.label) for one in tunable_with(model_of(scene), scene.columns))
    knob = model_of(scene).knob_in(scene.settings)
    usual = knob.name if knob and knob.name in dict(choices) else choices[0][0]
    return Parameter("over", "Against", "choice", usual, "The setting on the horizontal axis.", choices=choices)


@lru_cache(maxsize=2)
def swept(scene: Scene) -> Parameter[Value]:
    return next(one for one in tunable_with(model_of(scene), scene.columns) if one.name == option(scene, _over(scene)))


def active_settings(scene: Scene) -> list[Parameter[Value]]:
    """The tunable settings that affect the fit. Of two that replace each other, only one does."""
    model = model_of(scene)
    acting = model.knob_in(scene.settings)
    idle = {model.knob.name, model.knob.yields_to} - {acting.name} if model.knob and acting else set()
    return [one for one in tunable_with(model, scene.columns) if one.name not in idle]


def _has_validation(scene: Scene) -> bool:
    return bool((kept_table(scene.data).sets.values == VALIDATION).any())


@lru_cache(maxsize=2)
def folds_of(scene: Scene) -> Folds:
    count = {"auto": None, "5": 5, "10": 10, "loo": 0}[option(scene, METHOD)]
    return Folds(count, scene.data.split.seed + option(scene, SHUFFLE))


def crossed_folds(scene: Scene) -> Folds:
    """The cross-validation folds, even if the validation rows are used instead."""
    folds = folds_of(scene)
    return Folds(DEFAULT_FOLDS, folds.seed) if folds.count is None else folds


@lru_cache(maxsize=2)
def fold_count(scene: Scene) -> int:
    """There are no more folds than training rows that have their cells, or than groups of them."""
    table = kept_table(scene.data)
    train, units = table.sets.values == TRAIN, unit_keys(table, scene.data.dealing)
    if len(table) <= FOLD.high:  # a larger table has rows to spare
        needed = {*scene.columns.features, scene.columns.target} - set(filled_features(scene.columns))
        for column in (one for one in table.columns if one.name in needed):
            train &= ~np.isnan(column.values)
    most = int(train.sum()) if units is None else len(np.unique(units[train]))
    return min(crossed_folds(scene).count or most, most, int(FOLD.high))


def asked_scoring(scene: Scene, models: Sequence[Model]) -> Scoring | None:
    """The score that the user chose, if all of these models have it."""
    return option(scene, SCORE) if all(model.probabilities for model in models) else None


@lru_cache(maxsize=2)
def scoring_of(scene: Scene, request: FitRequest) -> Scoring:
    return chosen_scoring([request.model], request.sample, folds_of(scene), asked_scoring(scene, [request.model]))[0]


def score_options(models: Sequence[Model]) -> list[Parameter[Value]]:
    return [replace(SCORE, default=usual_scoring(models))] if all(model.probabilities for model in models) else []


def _cross_validates(scene: Scene) -> bool:
    return option(scene, METHOD) != "auto" or not _has_validation(scene)


def curve_for(scene: Scene, request: FitRequest, parameter: Parameter[Value], *, rough: bool = False) -> ErrorCurve:
    values, folds = sweep_values(scene, parameter), folds_of(scene)
    if rough:
        values, folds = thinned(values), Folds(folds.count, folds.seed, rough=True)
    if scoring_of(scene, request) == "log-loss":
        request = request.at_any_threshold  # which has no say in it
    return error_curve(request.across(parameter), parameter.name, values, folds, asked_scoring(scene, [request.model]))


def best_value(scene: Scene, parameter: Parameter[Value]) -> float:
    curve = curve_for(scene, FitRequest.of(scene), parameter)
    return float(curve.values[curve.best])


def _take_simplest(scene: Scene) -> Scene:
    curve = curve_for(scene, FitRequest.of(scene), swept(scene))
    return set_value(scene, swept(scene), float(curve.values[curve.one_standard_error]))


RESHUFFLE = Button(
    "Reshuffle folds",
    "Split the training rows into new random folds, to see how stable the choice is.",
    lambda scene: set_option(scene, SHUFFLE, option(scene, SHUFFLE) + 1),
)


def reshuffle_buttons(scene: Scene) -> list[Button]:
    """Not where the folds cannot change: in a series, or with a fold for each row."""
    has_choice = 0 < (crossed_folds(scene).count or 0) < len(scene.data.table) and not scene.data.dealing.order
    return [RESHUFFLE] if has_choice else []


def tuning_buttons(scene: Scene) -> list[Button]:
    why = "Take the simplest model whose held-out error is within one standard error of the best."
    return [Button("☆ Take 1 SE", why, _take_simplest), *(reshuffle_buttons(scene) if _cross_validates(scene) else [])]


def shows_error_curve(scene: Scene) -> bool:
    return any(view.name == "error" for view in shown_views(scene))


def shown_fold(context: Context) -> tuple[float, ...]:
    """The ids of the rows that the fold on show holds out."""
    scene = context.scene
    if not option(scene, FOLD):
        return ()
    if any(view.name == "folds" for view in shown_views(scene)) or (
        shows_error_curve(scene) and _cross_validates(scene)
    ):
        return fold_ids(context.request.sample, crossed_folds(scene), option(scene, FOLD) - 1)
    return ()


def over_options(scene: Scene) -> list[Parameter[Value]]:
    return [_over(scene)] if len(_over(scene).choices) > 1 else []


def method_option(scene: Scene) -> Parameter[str]:
    return METHOD if _has_validation(scene) else FOLDS_ONLY


def tuning_options(scene: Scene) -> list[Parameter[Value]]:
    fold = replace(FOLD, slider=(0, fold_count(scene)))
    score = score_options([model_of(scene)])
    return [*over_options(scene), method_option(scene), *score, *([fold] if _cross_validates(scene) else [])]

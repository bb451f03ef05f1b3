"""The errors that the right panel lists: the current fit's on each set, and those of the pinned models."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from linviz.analysis.evaluation.rates import log_loss
from linviz.analysis.evaluation.validation import Scoring, chosen_scoring, usual_scoring
from linviz.analysis.fitting.fit import median_misses
from linviz.analysis.statistics.comparison import shared_rows
from linviz.analysis.statistics.held_out import guessing, held_out_error, set_error
from linviz.analysis.text.model_names import model_names
from linviz.base.notices import Refusal
from linviz.base.numbers import count_of, number
from linviz.jobs.requests import FitRequest
from linviz.scene.pins import compared_models, current_model, is_same_model, make_current
from linviz.scene.scene import Pin, Scene
from linviz.scene.tables.table import SET_NAMES, TEST, TRAIN
from linviz.views.parts.captions import error_name, error_text, model_color
from linviz.views.parts.counting import scoring_source
from linviz.views.parts.held_out import held_out_now
from linviz.views.parts.tuning import asked_scoring, folds_of, scoring_of
from linviz.views.staging import MASK
from linviz.views.view import Context

HELD_OUT, GUESSING = "held out", "guessing"
VERDICT_COLORS = {"good": "test", "bad": "fit", "neutral": "ink"}
LOWEST_R2 = -9.99
"""A lower R² is shown as a bound, since its digits add nothing to the RMSE."""


class ErrorLine(NamedTuple):
    text: str
    size: float = 0.0
    """The length of its bar: the RMSE, the error rate or the log loss."""
    aside: str = ""
    """The error on the same rows by the second measure."""


class ErrorSummary(NamedTuple):
    measure: str = ""
    second_measure: str = ""
    method: str = ""
    lines: dict[str, ErrorLine] = {}  # noqa: RUF012 (never changed)
    """The lines for train, held out, guessing and test, where they are known."""
    note: str = ""
    """Why a number is missing or infinite."""
    lack: str = "no fit"
    """A short reason, shown in place of a missing number."""


def _r2_text(r2: float | None) -> str:
    return "none: y constant" if r2 is None else f"< {number(LOWEST_R2, 1)}" if r2 < LOWEST_R2 else number(round(r2, 3))


def median_error_texts(context: Context) -> dict[str, str]:
    """The median absolute error of each visible set. Empty unless the model is a robust regression."""
    if context.scene.task != "regression" or not context.model.row_weights or not (scores := context.scores):
        return {}
    medians = median_misses(context.source, context.request.sample)
    # All that an exact fit leaves is rounding.
    return {name: number(medians[name] if score.error else 0.0) for name, score in scores.items()}


def error_summary(context: Context) -> ErrorSummary:
    scene, request, task, scores = context.scene, context.request, context.scene.task, context.scores
    try:
        guess = guessing(request.sample, folds_of(scene), request.model.deviance)
        scoring, note = scoring_of(scene, request), ""
    except Refusal as refusal:
        guess, scoring, note = None, "error", str(refusal)

    def line(error: float, aside: str, sign: str = "") -> ErrorLine:
        length = math.sqrt(error) if task == "regression" and scoring == "error" else error
        return ErrorLine(sign + error_text(task, error, scoring), length, aside)

    def of_set(name: str, by: Scoring) -> float:
        is_counted = by == "error"
        return (
            scores[name].error
            if is_counted
            else log_loss(scoring_source(context), request.sample, SET_NAMES.index(name))
        )

    other: Scoring = "error" if scoring == "log-loss" else usual_scoring([context.model])
    medians = median_error_texts(context)
    if task == "regression" and scoring == "error":
        second, asides = ("median", medians) if medians else ("R²", {k: _r2_text(v.r2) for k, v in scores.items()})
    elif other != scoring:
        second, asides = (
            error_name(task, other),
            {name: error_text(task, of_set(name, other), other) for name in scores},
        )
    else:
        second, asides = "", {}
    is_validated = guess is not None and guess.method == "validation"
    names = {
        name: HELD_OUT if name == "validation" else name for name in scores if is_validated or name != "validation"
    }
    lines = {shown: line(of_set(name, scoring), asides.get(name, "")) for name, shown in names.items()}
    if guess:
        aside = error_text(task, guess.errors[other], other) if other != scoring else ""
        lines[GUESSING] = line(guess.errors[scoring], aside)
    if guess and not is_validated and context.shows_the_fit:
        try:
            now = held_out_now(context)
            aside = _cross_validated_aside(context, second, other, now.error, guess.variance)
            lines[HELD_OUT] = line(now.error, aside, "" if now.is_exact else "≈")
        except Refusal as refusal:
            note = f"No held-out error: {refusal}"
    if any("∞" in (one.text, one.aside) for one in lines.values()) and task == "classification":
        note = "The log loss is infinite because a row's own class gets probability 0."
    lack = (
        "too few rows" if not guess else "no fit in some fold" if context.shows_the_fit else "of the finished fit only"
    )
    if context.hides_numbers:
        lines, note = dict.fromkeys(lines, ErrorLine(MASK)), ""
    return ErrorSummary(error_name(task, scoring), second, guess.method if guess else "", lines, note, lack)


def _cross_validated_aside(context: Context, second: str, other: Scoring, error: float, variance: float) -> str:
    """The cross-validated second measure. One that needs more fits is deferred until a drag ends."""
    if second == "R²":
        return _r2_text(1 - error / variance if variance else None)
    if not second or context.is_fit_changing:
        return "…" if second else ""
    found = held_out_error(context.request, folds_of(context.scene), other)
    return number(math.sqrt(found.median)) if second == "median" else error_text(context.scene.task, found.error, other)


class ModelLine(NamedTuple):
    name: str
    color: str
    cells: dict[str, str]
    pin: Pin | None = None
    is_current: bool = False
    refusal: str = ""


class ModelList(NamedTuple):
    title: str = ""
    """The measure, and the rows that the models share."""
    lines: tuple[ModelLine, ...] = ()
    """The pinned models, the current one unless it is among them, and guessing."""


def unscored_lines(scene: Scene) -> list[ModelLine]:
    models, current = compared_models(scene), current_model(scene)
    return [
        ModelLine(
            name, model_color(scene, one), {}, one if one in scene.display.pins else None, is_same_model(one, current)
        )
        for one, name in zip(models, model_names(models), strict=True)
    ]


def model_list(context: Context) -> ModelList:
    """As in the comparison, each model is refitted on the rows that all can use, and judged on the same folds."""
    scene, folds, lines = context.scene, folds_of(context.scene), unscored_lines(context.scene)
    requests = [
        FitRequest.of(make_current(scene, line.pin)) if line.pin and not line.is_current else context.request
        for line in lines
    ]
    refusals = [_why_incomparable(context.request, request) for request in requests]
    lines = [line._replace(refusal=refusal) for line, refusal in zip(lines, refusals, strict=True)]
    try:
        joined = {at: request for at, request in enumerate(requests) if not refusals[at]}
        if not joined:
            return ModelList("", tuple(lines))
        tables = shared_rows(tuple(request.sample for request in joined.values()))
        joined = {at: replace(joined[at], table=table) for at, table in zip(joined, tables, strict=True)}
        kinds, sample = [request.model for request in joined.values()], next(iter(joined.values())).sample
        scoring = chosen_scoring(kinds, sample, folds, asked_scoring(scene, kinds))[0]
        guess = guessing(sample, folds, kinds[0].deviance)
    except Refusal as refusal:
        return ModelList("", tuple(line._replace(refusal=str(refusal)) for line in lines))

    def text(error: float) -> str:
        return MASK if context.hides_numbers else error_text(scene.task, error, scoring)

    def cells(request: FitRequest) -> Iterator[tuple[str, str]]:
        yield "train", text(set_error(request, TRAIN, scoring) or 0.0)
        if request == context.request and scoring == scoring_of(scene, request):
            now = held_out_now(context)
            yield HELD_OUT, ("" if now.is_exact else "≈") + text(now.error)
        else:
            yield HELD_OUT, text(held_out_error(request, folds, scoring).error)
        if scene.display.test_revealed and (error := set_error(request, TEST, scoring)) is not None:
            yield "test", text(error)

    for at, request in joined.items():
        try:
            lines[at] = lines[at]._replace(cells=dict(cells(request)))
        except Refusal as refusal:
            lines[at] = lines[at]._replace(refusal=str(refusal))
    lines.append(ModelLine(GUESSING, "muted", {HELD_OUT: text(guess.errors[scoring])}))
    title = f"{error_name(scene.task, scoring)} on the same {count_of(guess.rows, 'row')}"
    return ModelList(title[0].upper() + title[1:], tuple(lines))


def _why_incomparable(current: FitRequest, other: FitRequest) -> str:
    try:
        shared_rows((current.sample, other.sample))
    except Refusal as refusal:
        return str(refusal)
    return ""

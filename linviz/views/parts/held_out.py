"""The current fit's held-out error and the verdict on it, the same in the panel, on a slide and on the error curve."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from linviz.analysis.evaluation.leaks import Leak, leaks_in
from linviz.analysis.evaluation.validation import ErrorCurve
from linviz.analysis.evaluation.verdict import (
    Best,
    Errors,
    Knob,
    Tone,
    Verdict,
    best_on_curve,
    verdict_against_guessing,
    verdict_from_curve,
    verdict_on_curves,
    without_evidence,
)
from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.ranges import knob_range, sweep_values
from linviz.analysis.statistics.held_out import (
    error_and_spread,
    guessing,
    held_out_error,
    median_of_guessing,
    set_error,
)
from linviz.analysis.text.model_names import setting_text
from linviz.analysis.weights.path import lambda_of
from linviz.base.notices import Refusal
from linviz.catalog.common import DEGREE, LAMBDA
from linviz.catalog.parameters import Parameter, Value
from linviz.core.arrays import Vector
from linviz.jobs.requests import FitRequest
from linviz.scene.scene import Columns, Scene
from linviz.scene.tables.table import TEST, TRAIN
from linviz.views.parts.knobs import knob_value
from linviz.views.parts.tuning import active_settings, asked_scoring, curve_for, folds_of, scoring_of, swept
from linviz.views.view import Context

LIGHT_PENALTY = 1 / 3
"""A light penalty's position, as a fraction of λ's slider."""
NEXT_DEGREES = 3
_last_leaks: dict[tuple[str, Columns], tuple[Leak, ...]] = {}


class HeldOutEstimate(NamedTuple):
    error: float
    standard_error: float
    is_exact: bool = True
    """False if it is interpolated between two points of the error curve."""


def on_curve(curve: ErrorCurve, errors: Vector, parameter: Parameter[Value], value: float) -> float:
    scale = np.log if parameter.kind == "log" else np.asarray
    return float(np.interp(scale(max(value, curve.values[0])), scale(curve.values), errors))


def held_out_now(context: Context) -> HeldOutEstimate:
    """The current held-out error. During a drag it is interpolated from the error curve, to avoid refitting."""
    scene, request, folds = context.scene, context.request, folds_of(context.scene)
    is_crossed = guessing(request.sample, folds, request.model.deviance).method != "validation"
    if context.is_fit_changing and is_crossed and any(one == swept(scene) for one in _active_settings(context)):
        with suppress(Refusal):
            parameter, value = swept(scene), knob_value(context, swept(scene))
            values = sweep_values(scene, parameter)
            if values[0] <= value <= values[-1]:
                curve = curve_for(scene, request, parameter)
                error, spread = (
                    on_curve(curve, one, parameter, value) for one in (curve.validation, curve.standard_error)
                )
                return HeldOutEstimate(error, spread, value in values)
    return HeldOutEstimate(*error_and_spread(request, folds, scoring_of(scene, request)))


def _active_settings(context: Context) -> list[Parameter[Value]]:
    """The tunable settings that affect this fit, with the error curve's first."""
    return sorted(active_settings(context.scene), key=lambda one: one != swept(context.scene))


def leak_of(context: Context) -> Leak | None:
    """The first feature that alone gives the answer. A drag keeps what was found before it, and looks for none."""
    key = context.scene.data.title, context.scene.columns
    if not context.in_gesture:
        found = leaks_in(context.scene)
        _last_leaks.clear()
        _last_leaks[key] = found
    return next(iter(_last_leaks.get(key, ())), None)


def verdict_on(context: Context, *, with_other_knobs: bool = True) -> Verdict:
    """Whether the fit overfits or underfits. Without `with_other_knobs`, only the first setting is judged."""
    scene, request = context.scene, context.request
    if not context.shows_the_fit:
        return Verdict("No verdict yet", "it is given on the finished fit")
    if fit(request).solution.step.status == "diverged":
        return Verdict("No verdict", "the solver has diverged")
    if leak := leak_of(context):
        return Verdict("Suspiciously easy", f"“{leak.feature}” alone gives the answer", "bad")
    scoring, guess = scoring_of(scene, request), guessing(request.sample, folds_of(scene), request.model.deviance)
    if lack := without_evidence(guess.rows, guess.errors[scoring]):
        return lack
    now, train = held_out_now(context), set_error(request, TRAIN, scoring) or 0.0
    errors = Errors(train, now.error, now.standard_error, guess.errors[scoring])
    # A robust fit's δ does not run from overfitting to underfitting.
    parameters = [one for one in _active_settings(context) if one.sides == Parameter.sides]
    knobs = list(_knobs(context, parameters[:1]))
    if not knobs:
        verdict = verdict_against_guessing(errors)
    elif (fault := verdict_from_curve(errors, knobs[0])) and (errors.fits_own_rows or not knobs[0].is_too_flexible):
        verdict = fault  # a fit that fails on its own rows too may rather lack a degree, as a line does on rings
    else:
        others = [one for one in parameters[1:] if one.name != DEGREE.name or _highest_degree(context) > 1]
        tried = [one for one in others if with_other_knobs and not _is_too_slow(context, one)]
        knobs += _knobs(context, tried)
        has_both = {one.parameter.name for one in knobs} >= {LAMBDA.name, DEGREE.name}
        if has_both and not any(verdict_from_curve(errors, knob) for knob in knobs[1:]):
            knobs += _degree_at_light_penalty(context)
        verdict = verdict_on_curves(errors, knobs, [one for one in others if one not in tried])
        if verdict.headline in ("About right", "No better than guessing") and (degree := _untried_degree(context)):
            tone: Tone = "neutral" if verdict.tone == "good" else verdict.tone
            verdict = Verdict(verdict.headline, f"{verdict.reason}; degree {degree} was not tried", tone)
    test = set_error(request, TEST, scoring) if scene.display.test_revealed and verdict.tone != "bad" else None
    if test and test > max(errors.guessing, 2 * (now.error + now.standard_error)):
        return Verdict("Fails the test", "the test rows fare far worse than the held-out rows did", "bad")
    if context.model.row_weights and verdict.headline == "No better than guessing":
        return _verdict_by_median(context)
    return verdict


def _verdict_by_median(context: Context) -> Verdict:
    """For a robust fit that gains nothing by RMSE, as it cannot where outliers dominate that."""
    if context.is_fit_changing:  # the held-out median would take a refit of each fold
        return Verdict("No gain by RMSE", "outliers may inflate it; see the median too")
    request, folds = context.request, folds_of(context.scene)
    own, guessed = held_out_error(request, folds, "error").median, median_of_guessing(request.sample, folds)
    if 2 * math.sqrt(own) < math.sqrt(guessed):
        return Verdict("Fits most rows", "its median error is under half of guessing's; outliers inflate the RMSE")
    return Verdict("No better than guessing", "neither the RMSE nor the median error shows a clear gain")


def _highest_degree(context: Context) -> float:
    """The highest degree on the error curve, which is 1 if there are many features."""
    with suppress(Refusal):
        return sweep_values(context.scene, DEGREE)[-1]
    return 0


def _untried_degree(context: Context) -> int | None:
    """The next degree, if its slider offers it but the curve stops short of it, as it does for a large table."""
    if all(one.name != DEGREE.name for one in _active_settings(context)):
        return None
    degree = context.request.settings[DEGREE]
    return degree + 1 if _highest_degree(context) <= degree < knob_range(context.scene, DEGREE)[1] else None


def _is_too_slow(context: Context, parameter: Parameter[Value]) -> bool:
    """Each robust fit starts with a search among subsets of the rows, which takes long for many terms."""
    return bool(context.model.row_weights) and parameter.name == DEGREE.name and len(context.scene.columns.features) > 1


def _knobs(context: Context, parameters: Sequence[Parameter[Value]]) -> Iterator[Knob]:
    """Each setting that has an error curve, with its current and its best value."""
    scene, request = context.scene, context.request
    for parameter in parameters:
        with suppress(Refusal):
            if parameter == swept(scene):
                best = Best.of(curve_for(scene, request, parameter))
            else:
                best = _best(scene, request, parameter, sweep_values(scene, parameter))
            yield Knob(parameter, knob_value(context, parameter), best)


def _degree_at_light_penalty(context: Context) -> Iterator[Knob]:
    """Try higher degrees at a small λ, since the best λ for a low degree may shrink their terms to zero."""
    penalty = lambda_of(context.request)
    low, high = knob_range(context.scene, penalty)
    light = 10.0 ** round(math.log10(low) + LIGHT_PENALTY * math.log10(high / low))
    degree = knob_value(context, DEGREE)
    higher = tuple(one for one in sweep_values(context.scene, DEGREE) if degree < one <= degree + NEXT_DEGREES)
    if higher and knob_value(context, penalty) > light:
        with suppress(Refusal):
            best = _best(context.scene, context.request.setting(penalty, light), DEGREE, higher)
            yield Knob(DEGREE, degree, best, setting_text(penalty, light))


def _best(scene: Scene, request: FitRequest, parameter: Parameter[Value], values: tuple[float, ...]) -> Best:
    asked = asked_scoring(scene, [request.model])
    return best_on_curve(request.across(parameter), parameter.name, values, folds_of(scene), asked)

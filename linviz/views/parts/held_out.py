"""The current fit's held-out error and the verdict on it, the same in the panel, on a slide and on the error curve."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from linviz.analysis.evaluation.validation import ErrorCurve, tunable_with
from linviz.analysis.evaluation.verdict import (
    Best,
    Errors,
    Knob,
    Verdict,
    best_on_curve,
    clear_fault,
    verdict_against_guessing,
    verdict_on_curves,
    without_evidence,
)
from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.ranges import sweep_values
from linviz.analysis.statistics.held_out import guessing, held_out_error, set_error
from linviz.catalog.parameters import Parameter, Value
from linviz.core.arrays import Vector
from linviz.core.notices import Refusal
from linviz.scene.table import TRAIN
from linviz.views.parts.knobs import knob_value
from linviz.views.parts.tuning import asked_scoring, curve_for, folds_of, scoring_of, swept
from linviz.views.view import Context


class Reading(NamedTuple):
    """A held-out error."""

    error: float
    standard_error: float
    is_exact: bool = True
    """Otherwise it is interpolated between two points of the error curve."""


def on_curve(curve: ErrorCurve, errors: Vector, parameter: Parameter[Value], value: float) -> float:
    scale = np.log if parameter.kind == "log" else np.asarray
    return float(np.interp(scale(max(value, curve.values[0])), scale(curve.values), errors))


def held_out_now(context: Context) -> Reading:
    """During a drag it is read off the error curve, which spares each frame a fit for every fold."""
    scene, request, folds = context.scene, context.request, folds_of(context.scene)
    is_crossed = guessing(request.sample, folds).method != "validation"
    if context.in_gesture and is_crossed and any(one == swept(scene) for one in _own_knobs(context)):
        with suppress(Refusal):
            parameter, value = swept(scene), knob_value(context, swept(scene))
            values = sweep_values(scene, parameter)
            if values[0] <= value <= values[-1]:
                curve = curve_for(scene, request, parameter)
                error, spread = (
                    on_curve(curve, one, parameter, value) for one in (curve.validation, curve.standard_error)
                )
                return Reading(error, spread, value in values)
    found = held_out_error(request, folds, scoring_of(scene, request))
    return Reading(found.error, found.standard_error)


def _own_knobs(context: Context) -> list[Parameter[Value]]:
    """Those that act on this fit, the error curve's first. Of two that do one job, only the one in use acts."""
    model = context.model
    acting = model.knob_in(context.request.settings)
    idle = {model.knob.name, model.knob.yields_to} - {acting.name} if model.knob and acting else set()
    knobs = [one for one in tunable_with(model, context.scene.columns) if one.name not in idle]
    return sorted(knobs, key=lambda one: one != swept(context.scene))


def verdict_on(context: Context, *, with_other_knobs: bool = True) -> Verdict:
    """Without the other knobs, whose curves change with each turn of the first, it speaks of the first alone."""
    scene, request = context.scene, context.request
    if not context.shows_the_fit:
        return Verdict("No verdict yet", "it is given on the finished fit")
    if fit(request).solution.step.status == "diverged":
        return Verdict("No verdict", "the solver has diverged")
    scoring, guess = scoring_of(scene, request), guessing(request.sample, folds_of(scene))
    if lack := without_evidence(guess.rows, guess.errors[scoring]):
        return lack
    now, train = held_out_now(context), set_error(request, TRAIN, scoring) or 0.0
    errors, knobs = Errors(train, now.error, now.standard_error, guess.errors[scoring]), list[Knob]()
    # A robust fit's δ does not run from overfitting to underfitting.
    untried = [one for one in _own_knobs(context) if one.sides == Parameter.sides]
    while untried and (not knobs or (with_other_knobs and not clear_fault(errors, knobs[0]))):
        parameter = untried.pop(0)
        with suppress(Refusal):  # then this knob has no curve
            knobs.append(Knob(parameter, knob_value(context, parameter), _best(context, parameter)))
    verdict = verdict_on_curves(errors, knobs, untried) if knobs else verdict_against_guessing(errors)
    if context.model.row_weights and verdict.headline == "No better than guessing":
        return Verdict(verdict.headline, "by RMSE, which outliers inflate; see the median too")
    return verdict


def _best(context: Context, parameter: Parameter[Value]) -> Best:
    scene, request = context.scene, context.request
    if parameter == swept(scene):
        return Best.of(curve_for(scene, request, parameter))
    values, asked = sweep_values(scene, parameter), asked_scoring(scene, [request.model])
    return best_on_curve(request.across(parameter), parameter.name, values, folds_of(scene), asked)

"""Training and held-out error against a hyperparameter."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from linviz.analysis.evaluation.shuffled import shuffled
from linviz.analysis.evaluation.validation import ErrorCurve, simplicity, tunable_with
from linviz.analysis.fitting.ranges import interpolating_degree
from linviz.analysis.statistics.held_out import set_error
from linviz.analysis.statistics.resampling import irreducible_error, known_truth
from linviz.analysis.text.listing import Listing
from linviz.base.notices import Refusal
from linviz.base.numbers import number, percent
from linviz.catalog.common import BASIS, DEGREE
from linviz.catalog.parameters import Parameter, Value
from linviz.core.arrays import Array
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import set_value
from linviz.scene.scene import Scene
from linviz.scene.tables.table import TEST, TRAIN, VALIDATION
from linviz.views.axes import Axis
from linviz.views.marks import Band, Handle, Line, Mark, Note, Points, Rule, Text
from linviz.views.parts.captions import error_name, error_text
from linviz.views.parts.held_out import held_out_now, on_curve
from linviz.views.parts.knobs import knob_axis, knob_line, knob_value
from linviz.views.parts.page import CHARACTER
from linviz.views.parts.rows import SET_FILLS, SET_SYMBOLS
from linviz.views.parts.tuning import (
    curve_for,
    folds_of,
    shows_error_curve,
    swept,
    tuning_buttons,
    tuning_options,
)
from linviz.views.staging import is_meant_for
from linviz.views.view import Context, Frame, Layer, View, Viewport, model_of, option, subject_of

FRAMED_STANDARD_ERRORS = 4
"""The y axis includes errors up to this many standard errors above the best."""
LOG_RATIO = 10
"""Errors that differ by this factor get a log axis."""
ROUNDING = 1e-9
LOWEST, HIGHEST = 0.04, 0.8
"""Where errors beyond the y axis are marked, as fractions of it. The side labels go above that."""
FLOOR: Parameter[bool] = Parameter("floor", "Least possible error", "switch", True, "The noise, or the Bayes error.")
SHUFFLED: Parameter[bool] = Parameter(
    "shuffled",
    "Shuffled rows",
    "switch",
    True,
    "The held-out error if rows were dealt at random. It flatters: each has its own group or time in training.",
)


def _curve(context: Context) -> ErrorCurve:
    return curve_for(context.scene, context.request, swept(context.scene), rough=bool(context.rough))


def _hovered_index(context: Context, curve: ErrorCurve) -> int | None:
    hover = context.hover_in("error")
    scale = np.log if swept(context.scene).kind == "log" else np.asarray
    return int(np.abs(scale(curve.values) - scale(hover.x)).argmin()) if hover else None


def previewed(context: Context) -> FitRequest | None:
    """The fit at the value under the pointer."""
    if not context.hover_in("error") or not shows_error_curve(context.scene):
        return None
    curve = _curve(context)
    return context.request.setting(swept(context.scene), float(curve.values[_hovered_index(context, curve)]))


def plotted(scene: Scene, errors: Array | float) -> Array:
    """Convert errors for plotting: a mean squared error to RMSE, and an error rate to percent."""
    return np.sqrt(np.maximum(errors, 0)) if scene.task == "regression" else 100 * np.asarray(errors)


def _heights(context: Context, errors: Array | float) -> Array:
    """Convert errors to heights on the error curve. An infinite log loss becomes a gap."""
    heights = np.asarray(errors) if _curve(context).scoring == "log-loss" else plotted(context.scene, errors)
    return np.where(np.isfinite(heights), heights, np.nan)


def _test_height(context: Context) -> list[float]:
    """The test error's height, or an empty list while the test rows are hidden."""
    error = set_error(context.request, TEST, _curve(context).scoring) if context.scene.display.test_revealed else None
    return [] if error is None or not np.isfinite(error) else [float(_heights(context, error))]


def _current_errors(context: Context, *, is_exact: bool) -> Array:
    """The current setting's two errors. The curve knows neither beyond its ends, as at λ = 0."""
    parameter, curve = swept(context.scene), _curve(context)
    value = knob_value(context, parameter)
    if context.rough or (not is_exact and curve.values[0] <= value <= curve.values[-1]):
        errors = [on_curve(curve, one, parameter, value) for one in (curve.train, curve.validation)]
    else:
        errors = [set_error(context.request, TRAIN, curve.scoring) or 0.0, held_out_now(context).error]
    return _heights(context, np.array(errors))


def _wide_axis(context: Context, curve: ErrorCurve) -> Axis | None:
    """A log axis, if the current two errors differ widely or the held-out curve soars. Rates need none."""
    trains, held_outs = _heights(context, curve.train), _heights(context, curve.validation)
    (train, held_out), best = _current_errors(context, is_exact=False), held_outs[curve.best]
    peak, rounding = np.nanmax([held_out, *held_outs]), ROUNDING * np.nanmax(trains)
    is_rate = context.scene.task == "classification" and curve.scoring == "error"
    if is_rate or not rounding or not (peak > LOG_RATIO * best or held_out > max(LOG_RATIO * train, rounding)):
        return None
    high = np.nanmax([held_out, *trains, min(peak, LOG_RATIO * best)])
    # The error of an exact fit is 0, or rounding. It is marked at the lower edge.
    floor = (best if best > rounding else high / LOG_RATIO) / LOG_RATIO**2
    low = min((one for one in (train, trains[curve.best], best) if one > floor), default=floor)
    low = low if train > floor else low / 3
    span = max(high / low, LOG_RATIO)
    name = error_name(context.scene.task, curve.scoring)
    return Axis(
        f"{name}, log scale", float(low / span**0.2), float(high * span**0.5), "log", quantity=f"log {curve.scoring}"
    )


def _valley_axis(context: Context, curve: ErrorCurve) -> Axis:
    """A y axis around the held-out minimum and its band, the training error there, and the current fit."""
    scene, spread = context.scene, np.nan_to_num(curve.standard_error[curve.best])
    train, held_out = _heights(context, curve.train), _heights(context, curve.validation)
    is_rate = scene.task == "classification" and curve.scoring == "error"
    if is_rate:  # folds that all guess one class hardly differ
        spread = max(spread, np.median(np.nan_to_num(curve.standard_error)))
    under, best, over, beaten = _heights(
        context, curve.validation[curve.best] + spread * np.array([-1, 0, 1, FRAMED_STANDARD_ERRORS])
    )
    reach = max(beaten - best, 2 * (best - train[curve.best])) or np.nanmax(held_out)
    levels = [under, over, train[curve.best], max(np.nanmin(train), best - reach)]
    levels += [min(np.nanmax(held_out), best + reach)]
    # A valley may be narrow. Half the training curve stays in sight: unlike the held-out one, it is never wild.
    levels += [max(best, np.nanmedian(train))]
    levels += [mark.y for mark in _noise_line(context) if isinstance(mark, Rule) and mark.y]
    levels += [*(current := _current_errors(context, is_exact=False))]
    levels += [height for height in _test_height(context) if height < best + 3 * reach]
    low, high = max(float(np.nanmin(levels)), 0.0), float(np.nanmax(levels))
    span = high - low or high or 1.0
    name = error_name(scene.task, curve.scoring) + (", %" if is_rate else "")
    # With room for the names of the two sides, and under them for the label of the current held-out error.
    top = np.nanmax([high + 0.25 * span, current[1] + 0.5 * span])
    return Axis(name, low - 0.12 * span, float(top), quantity=curve.scoring)


def error_axis(scene: Scene, train: Array, held_out: Array, logarithmic: bool = False) -> Axis:
    """A y axis that holds the training error and the held-out minimum, but not extreme held-out errors."""
    train, held_out = (plotted(scene, errors[np.isfinite(errors)]) for errors in (train, held_out))
    valley, peak = float(held_out.min(initial=1e100)), float(held_out.max(initial=0))
    if scene.task == "classification":
        top = min(1.25 * max(peak, train.max(initial=0), 8), 118)
        return Axis("error rate, %", -0.06 * top, top, quantity="error")  # room for a marker at 0
    top = max(float(train.max(initial=0)), min(peak, 4 * valley)) or 1.0
    if logarithmic and peak > 0:
        return Axis(
            "RMSE (log)", max(valley, top * 1e-4) / 8, 4 * min(max(peak, top), top * 1e6), "log", quantity="log error"
        )
    return Axis(error_name(scene.task), 0, 1.3 * top, quantity="error")


def noise_floor(scene: Scene) -> Iterator[Mark]:
    if recipe := known_truth(scene):
        level = float(plotted(scene, irreducible_error(recipe)))
        name = "noise" if scene.task == "regression" else "Bayes error"
        yield Rule(y=level, dashed=True, color="truth")
        yield Text(1, level, name, (1, 0), (-3, 0), in_frame=(True, False), color="truth")


def _noise_line(context: Context) -> Iterator[Mark]:
    if _curve(context).scoring == "error" and option(context.scene, FLOOR):
        yield from noise_floor(context.scene)


def side_names(parameter: Parameter[Value]) -> Iterator[Text]:
    left, right = parameter.sides[:: simplicity(parameter)]
    yield Text(0, 1, f"← {left}", (0, 0), (5, 1), in_frame=(True, True), color="muted")
    yield Text(1, 1, f"{right} →", (1, 0), (-5, 1), in_frame=(True, True), color="muted")


def _interpolation(context: Context, curve: ErrorCurve) -> int | None:
    """The degree at which terms equal points, if the curve reaches it."""
    if swept(context.scene).name != DEGREE.name or context.scene.task != "regression":
        return None
    degree = interpolating_degree(context.request.across(DEGREE))
    return degree if degree is not None and degree <= curve.values[-1] else None


def _may_show_double_descent(context: Context, curve: ErrorCurve) -> bool:
    """Whether double descent is likely past the interpolation threshold. With plain powers it seldom occurs."""
    return _interpolation(context, curve) is not None and context.scene.settings[BASIS] != "polynomial"


def _frame(context: Context) -> Frame:
    scene, parameter, curve = context.scene, swept(context.scene), _curve(context)
    x = knob_axis(parameter, curve.values[0], curve.values[-1])
    if _may_show_double_descent(context, curve):
        y = error_axis(scene, curve.train, curve.validation, True)
    else:
        y = _valley_axis(context, curve)
        # A zoom that was stored for the linear axis may reach down to 0.
        if not any(is_meant_for(zoom, "error", Viewport(x, y)) for zoom in scene.display.zooms):
            y = _wide_axis(context, curve) or y
    settings = context.request.settings.without(parameter.name)
    key = subject_of(scene), scene.data.recipe, scene.data.split, settings, x, curve.scoring, folds_of(scene)
    rows = scene.data.dealing, scene.data.left_out, scene.display.test_revealed
    return Frame(f"Error against {parameter.short}", x, y, (key, rows))


def _curves(context: Context) -> Iterator[Mark]:
    parameter, curve = swept(context.scene), _curve(context)
    x, train, held_out = curve.values, _heights(context, curve.train), _heights(context, curve.validation)
    known = np.isfinite(curve.validation + curve.standard_error)
    band = (_heights(context, curve.validation + sign * curve.standard_error)[known] for sign in (-1, 1))
    if not context.rough:
        yield Band(x[known], *band, color="validation", alpha=0.14)
    yield Line(x, train, dashed=bool(context.rough), color="train")
    yield Line(x, held_out, dashed=bool(context.rough), color="validation")
    if (degree := _interpolation(context, curve)) is not None:
        yield Rule(x=degree, dashed=True, color="muted")
    yield from (Note(notice.message) for notice in curve.notices if notice.code in ("k-capped", "infinite-log-loss"))
    if parameter.caveat and curve.best >= len(x) / 2:
        yield Note(parameter.caveat)


def _shuffling_options(scene: Scene) -> list[Parameter[Value]]:
    return [SHUFFLED] if scene.data.dealing.groups or scene.data.dealing.order else []


def _shuffled_curve(context: Context) -> Iterator[Mark]:
    scene = context.scene
    if _shuffling_options(scene) and option(scene, SHUFFLED) and not context.rough:
        with suppress(Refusal):  # as for too many rows to leave out one by one
            curve = curve_for(scene, shuffled(context.request), swept(scene))
            if curve.scoring == _curve(context).scoring:
                heights = _heights(context, curve.validation)
                yield Line(curve.values, heights, dashed=True, color="validation", alpha=0.55, label="if shuffled")


def _current_places(context: Context) -> Iterator[tuple[float, float, float, str]]:
    """For the training and the held-out error: the marker's x and y within the plot, the error, and its color."""
    x, y = context.viewport.x, context.viewport.y
    at = x.at_share(float(np.clip(x.share(knob_value(context, swept(context.scene))), 0, 1)))
    errors = _current_errors(context, is_exact=not context.is_fit_changing)
    for error, color in zip(np.nan_to_num(errors, nan=np.inf).tolist(), ("train", "validation"), strict=True):
        share = float(y.share(error))
        yield at, error if 0 <= share <= 1 else y.at_share(LOWEST if share < 0 else HIGHEST), error, color


def _current_dots(context: Context) -> Iterator[Mark]:
    for x, y, error, color in _current_places(context):
        if y != error:  # an arrowhead at the edge
            yield Points([x], [y], "t1" if error > y else "t", 11, color=color)
        else:
            row_set = TRAIN if color == "train" else VALIDATION
            yield Points([x], [y], SET_SYMBOLS[row_set], 10, SET_FILLS[row_set], color=color)


def _clearest(context: Context, choices: list[Text]) -> Text:
    """Of the places for one text, the first that covers least of the two curves and of the knob's line."""
    view, curve, along = context.viewport, _curve(context), np.linspace(0, 1, 200)
    known, knob = view.x.share(curve.values), view.x.share(knob_value(context, swept(context.scene)))
    heights = [np.interp(along, known, view.y.share(_heights(context, one))) for one in (curve.train, curve.validation)]
    across = view.width * np.concatenate([along, along, np.full(20, knob)])
    down = view.height * (1 - np.concatenate([*heights, along[::10]]))

    def covered(text: Text) -> int:
        x, y = (text.x, text.y) if all(text.in_frame) else (view.x.share(text.x), view.y.share(text.y))
        width, height = CHARACTER * len(text.text), 16
        left = max(min(x * view.width + text.offset[0] - text.anchor[0] * width, view.width - width), 0)
        top = max(min((1 - y) * view.height + text.offset[1] - text.anchor[1] * height, view.height - height), 0)
        return int(((across > left) & (across < left + width) & (down > top - 2) & (down < top + height + 2)).sum())

    return min(choices, key=covered)


def _labels(context: Context) -> Iterator[Mark]:
    """Each curve is named beside its dot, with the error there unless that is an estimate. Later text gives way."""
    parameter, curve = swept(context.scene), _curve(context)
    is_rate = context.scene.task == "classification" and curve.scoring == "error"
    names = {"train": "train", "validation": "held out" if curve.method == "leave-one-out" else curve.method}
    for x, y, error, color in _current_places(context):
        value = "" if context.rough or context.is_fit_changing else percent(error / 100) if is_rate else number(error)
        text = Text(x, y, f"{names[color]} {value}".strip(), bold=True, color=color)
        rises = (5, 14) if color == "validation" else (-5, -14, 5)  # by choice, away from the other curve
        places = [((left, int(rise > 0)), (7 - 14 * left, -rise)) for rise in rises for left in (0, 1)]
        yield _clearest(context, [replace(text, anchor=anchor, offset=offset) for anchor, offset in places])
    for side in list(side_names(parameter))[: 1 if _may_show_double_descent(context, curve) else 2]:
        yield _clearest(context, [replace(side, y=height) for height in (1, 0, 0.3)])
    if (degree := _interpolation(context, curve)) is not None:
        height = 1 if _may_show_double_descent(context, curve) else 0.5
        yield Text(degree, height, "terms = points", (0, 0), (4, 1), in_frame=(False, True), color="muted")


def _choices(context: Context) -> Iterator[Mark]:
    if context.rough:
        return
    parameter, curve = swept(context.scene), _curve(context)

    def choice(index: int) -> Handle:
        value, error = float(curve.values[index]), float(_heights(context, curve.validation[index]))
        return Handle(value, error, lambda scene, _: set_value(scene, parameter, value), color="validation")

    if curve.one_standard_error != curve.best:
        yield replace(choice(curve.one_standard_error), symbol="star", size=12, fill="paper", label="1 SE")
    yield replace(choice(curve.best), symbol="star", size=17, fill="solid", label="best")
    if heights := _test_height(context):
        at = max(knob_value(context, parameter), context.viewport.x.low)
        yield Points([at], heights, "d", 11, "dotted", color="test", label="test")


def _hovered(context: Context) -> Iterator[Mark]:
    if not context.hover_in("error") or context.rough:
        return
    scene, curve = context.scene, _curve(context)
    index = _hovered_index(context, curve)
    value, error = float(curve.values[index]), float(curve.validation[index])
    yield Rule(x=value, dashed=True, color="accent")
    score = f"{error_name(scene.task, curve.scoring)} {error_text(scene.task, error, curve.scoring)}"
    text = f"{swept(scene).short} = {number(value)}: {score}"
    yield Text(value, 1, text, (0.5, 0), (0, 18), in_frame=(False, True), boxed=True)


def _listing(context: Context) -> Listing:
    """Squared errors are listed as such, since the standard error is theirs and not their root's."""
    parameter, curve = swept(context.scene), _curve(context)
    name = error_name(context.scene.task, curve.scoring).replace("RMSE", "MSE")
    best, simplest = (number(curve.values[index]) for index in (curve.best, curve.one_standard_error))
    return Listing.of(
        (parameter.name, curve.values.astype(float if parameter.kind != "integer" else int)),
        (f"train {name}", curve.train),
        (f"held-out {name}", curve.validation),
        ("SE", curve.standard_error),
        notes=[f"Method: {curve.method}. Best {parameter.short}: {best}; the simplest within 1 SE: {simplest}."],
    )


VIEW = View(
    "error",
    "Error curve",
    "Training error keeps falling as the model gets more freedom; held-out error turns up once it fits noise.",
    lambda scene: bool(tunable_with(model_of(scene), scene.columns)),
    _frame,
    (
        Layer(_curves, cached=True),
        Layer(_shuffled_curve, cached=True),
        Layer(_noise_line),
        Layer(lambda context: knob_line(context, swept(context.scene))),
        Layer(_current_dots),
        Layer(_choices),
        Layer(_labels),
        Layer(_hovered, transient=True),
    ),
    lambda scene: [*tuning_options(scene), *_shuffling_options(scene), *([FLOOR] if known_truth(scene) else [])],
    tuning_buttons,
    rough_forms=1,
    listing=_listing,
)

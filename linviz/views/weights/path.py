"""The coefficient path."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from linviz.analysis.fitting.fit import fit
from linviz.analysis.weights.path import Curves, lambda_of, path_listing
from linviz.analysis.weights.term_colors import TERM_COLORS
from linviz.analysis.weights.two_classes import shown_weights
from linviz.base.notices import Refusal
from linviz.base.numbers import number
from linviz.catalog.abilities.losses import SQUARED
from linviz.catalog.common import LAMBDA, PENALTY, STANDARDIZE
from linviz.jobs.requests import FitRequest, parameter_of
from linviz.scene.edits import set_display
from linviz.scene.pins import set_repeat
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.axis_menu import option_menu
from linviz.views.marks import Color, Line, Margin, MarginLabel, Mark, Note, Points, Rule, Text
from linviz.views.parts.captions import NO_TERMS, shortened
from linviz.views.parts.knobs import knob_line
from linviz.views.parts.rows import slots_of
from linviz.views.registry import shown_views, with_view
from linviz.views.view import Button, Context, Frame, Layer, View, model_of, option, penalty_power, subject_of
from linviz.views.weights.path_axis import Trace, axis_option, has_extreme_weights, horizontal_axis, trace_of
from linviz.views.weights.term_removal import CLICK_REACH, without_term_of

LEADING = 12
"""Of more terms than there are colors, this many are colored and named."""
MOST_KNOTS = 60
LONGEST_NAME = 24
HOVER_REACH = 14
ROOM_FOR_COUNT = 260
WIDE_RANGE = 12
"""In the data's units, where the largest coefficient is this many times a typical one, the axis is logarithmic."""


def _named(curves: Curves) -> list[int]:
    """The curves to name. Those that are nonzero at the smallest λ come first, since the names are there."""
    ranked = np.argsort(curves.values[0] == 0, kind="stable")
    return list(ranked[: TERM_COLORS if curves.total <= TERM_COLORS else LEADING].tolist())


def _own_color(context: Context, curves: Curves, index: int) -> Color:
    if len(curves.vector_names) > 1:
        return slots_of(context)[curves.vector_names[curves.vectors[index]]]
    return curves.colors[index]


def _name(curves: Curves, index: int) -> str:
    """The term's name without its class, which the color shows."""
    name = curves.names[index]
    if len(curves.vector_names) > 1:
        name = name.removesuffix(f" ({curves.vector_names[curves.vectors[index]]})")
    return shortened(name, LONGEST_NAME)


def _vertical_axis(context: Context, curves: Curves) -> Axis:
    is_standardized = context.request.settings[STANDARDIZE]
    label = "standardized β" if is_standardized else "coefficient"
    axis = Axis.around(label, np.append(curves.values, 0), quantity=STANDARDIZE.name if is_standardized else "")
    sizes = np.abs(curves.values).max(axis=1, initial=0)
    nonzero = np.sort(sizes[sizes > 0])
    typical = nonzero[int(0.3 * len(nonzero))] if len(nonzero) else 1.0
    if not (has_extreme_weights(context, curves) if is_standardized else sizes.max() > WIDE_RANGE * typical):
        return axis
    threshold = 10.0 ** round(math.log10(min(typical, curves.usual_size) if is_standardized else typical))
    low, high = min(curves.values.min(), -threshold), max(curves.values.max(), threshold)
    label = f"{'std. β' if is_standardized else 'β'}, log scale"
    return replace(axis, label=label, low=1.8 * low, high=1.8 * high, scale="symlog", threshold=threshold)


def _frame(context: Context) -> Frame:
    scene, trace = context.scene, trace_of(context)
    if not (curves := trace.curves).names:
        raise Refusal(NO_TERMS)
    x, y = horizontal_axis(context, trace), _vertical_axis(context, curves)
    names = sorted((_name(curves, index) for index in _named(curves)), key=lambda name: (len(name), name))
    span = trace.kind, curves.lambdas[0], curves.lambdas[-1]
    return Frame(
        f"Coefficient path for {curves.vector_names[0]}" if len(curves.vector_names) == 1 else "Coefficient path",
        x,
        y,
        (subject_of(scene), scene.data.recipe, context.request.settings.without(LAMBDA.name), span),
        margin=Margin("left" if trace.kind == "lambda" else "right", tuple(names[-3:])),
        x_menu=option_menu(axis_option(scene), option(scene, axis_option(scene))),
    )


def _paths(context: Context) -> Iterator[Mark]:
    trace = trace_of(context)
    curves = trace.curves
    if 0 < len(curves.knots) <= MOST_KNOTS:
        low, high = (np.full(len(curves.knots), end) for end in context.viewport.limits[2:])
        knots = trace.place_of(curves.knots)
        yield Line(*Line.between(knots, low, knots, high), 1.0, color="faint", alpha=0.45)
    # Where a coefficient is exactly 0 its curve is not drawn, so the zero line shows through.
    is_zero = np.concatenate([curves.values[:1], curves.values, curves.values[-1:]]) == 0
    values = np.where(is_zero[:-2] & is_zero[1:-1] & is_zero[2:], np.nan, curves.values)
    yield Rule(y=0, color="muted")
    if len(curves.vector_names) > 1:
        width = 1.6 if curves.total <= TERM_COLORS else 1.0
        for vector, name in enumerate(curves.vector_names):
            own = values[:, curves.vectors == vector]
            yield Line(*Line.per_column(trace.places, own), width, color=slots_of(context)[name], label=name)
        return
    named = _named(curves)
    if len(named) < len(curves.names):
        yield Line(*Line.per_column(trace.places, np.delete(values, named, axis=1)), 1.0, color="faint")
    lengths = len(values) - np.isfinite(values[::-1]).argmax(axis=0)  # up to the λ at which each is dropped for good
    for index in reversed(named):
        yield Line(trace.places[: lengths[index]], values[: lengths[index], index], 1.6, color=curves.colors[index])


def _is_off_the_path(context: Context) -> bool:
    """Whether another setting, such as the size of a subset, has taken λ's place."""
    return context.model.knob_in(context.request.settings) != context.model.knob


def _main_context(context: Context) -> Context:
    """The context whose λ sets the line. Penalties scale λ differently, so panels follow the main model."""
    repeat = context.whole and context.whole.scene.display.repeat
    if not (context.whole and repeat and repeat.over in ("model", PENALTY.name) and context.whole.model.path):
        return context
    main = context._replace(scene=context.whole.scene, request=context.whole.request)
    if _is_off_the_path(main) or _is_off_the_path(context):
        return context
    return main if trace_of(main).kind == trace_of(context).kind != "lambda" else context


def _marked_request(context: Context, trace: Trace) -> FitRequest:
    if (leading := _main_context(context)).request == context.request:
        return context.request
    place = float(trace_of(leading).place_of(leading.request.settings[LAMBDA]))
    return context.request.setting(LAMBDA, float(max(trace.lambda_at(place), trace.curves.lambdas[0])))


def _lambda_line(context: Context) -> Iterator[Mark]:
    trace = trace_of(context := _main_context(context))
    marks = knob_line(context, lambda_of(context.request), lambda lam: float(trace.place_of(lam)), trace.lambda_at)
    if _is_off_the_path(context):
        yield from (mark for mark in marks if not isinstance(mark, Rule))
        yield Note("λ does not choose this fit. Drag to let it.")
    else:
        yield from marks


def _current(context: Context) -> Iterator[Mark]:
    """The fit's own coefficients on the λ line, and the names, which are thin for those at zero."""
    trace, axis = trace_of(context), context.viewport.x
    result = fit(request := _marked_request(context, trace))
    curves, named, lam = trace.curves, _named(trace.curves), request.settings[LAMBDA]
    weights = shown_weights(result.solution.weights, result.classes)
    weights = weights.reshape(len(weights), -1)
    values = weights[curves.columns, curves.vectors]
    ends = trace.values_at(axis.low if trace.kind == "lambda" else axis.high)
    for index in named:
        color, in_use = _own_color(context, curves, index), bool(values[index])
        yield MarginLabel(ends[index], _name(curves, index), in_use, color=color, alpha=1.0 if in_use else 0.8)
    tells_count = curves.total > len(curves.names) and context.viewport.width > ROOM_FOR_COUNT
    facts = [f"the {len(curves.names)} largest of {curves.total:,}"] if tells_count else []
    if not _is_off_the_path(context):
        at, dots = np.clip(trace.place_of(lam), axis.low, axis.high), values[named][values[named] != 0]
        zeros = int(np.count_nonzero(weights[curves.first_column :] == 0))
        at_zero, label = [f"{zeros:,} at zero"] if zeros else [], ""
        if trace.kind == "lambda":
            facts = at_zero + facts
        else:
            label = ", ".join([f"λ = {number(lam)}", *at_zero])
        yield Points(np.full(len(dots), at), dots, size=6, color="fit", label=label)
    if facts:  # in a corner that the curves leave free, as they gather at zero
        right, top = int(trace.kind == "lambda"), int(context.viewport.y.share(0) <= 0.6)
        offset = (6 - 12 * right, 6 * top - 3)
        yield Text(right, top, "\n".join(facts), (right, 1 - top), offset, in_frame=(True, True), color="muted")


def _nearest(context: Context, trace: Trace, x: float, y: float) -> tuple[int, float, float]:
    """The curve that passes nearest above or below a place, its value there, and how many pixels away that is."""
    values, viewport = trace.values_at(x), context.viewport
    distances = np.abs(viewport.y.share(values) - viewport.y.share(y)) * viewport.height
    return int(distances.argmin()), float(values[distances.argmin()]), float(distances.min())


def _clicked(context: Context, x: float, y: float) -> Scene:
    """Where a coefficient is 0, its curve is not drawn."""
    if not (trace := trace_of(context)).curves.names:
        return context.scene
    nearest, value, pixels = _nearest(context, trace, x, y)
    is_on_curve = value and pixels < CLICK_REACH
    return without_term_of(context, int(trace.curves.columns[nearest])) if is_on_curve else context.scene


def _hovered(context: Context) -> Iterator[Mark]:
    hover = context.hover_in("path")
    if not hover or context.rough or not (trace := trace_of(context)).curves.names:
        return
    curves, (nearest, value, pixels) = trace.curves, _nearest(context, trace, hover.x, hover.y)
    if pixels < HOVER_REACH:
        yield Line(trace.places, curves.values[:, nearest], 3.5, color=_own_color(context, curves, nearest))
        text = f"{curves.names[nearest]}: {number(value)} at λ = {number(trace.lambda_at(hover.x), 2)}"
        yield Text(hover.x, value, text, (0.5, 1), (0, -10), boxed=True)


ONE_PLOT = Button("Back to one plot", "Show the path of this model alone.", partial(set_display, repeat=None))


@lru_cache
def _comparison(other: str, over: str, values: tuple[str, ...]) -> Button:
    return Button(
        f"Compare with {other}",
        "Put the paths side by side, on one scale.",
        lambda scene: set_repeat(with_view(scene, 0, "path"), over, values),
    )


def _buttons(scene: Scene) -> Sequence[Button]:
    model, power = model_of(scene), penalty_power(scene)
    if scene.display.repeat and shown_views(scene)[0].name == "path":
        return (ONE_PLOT,)
    if parameter_of(model, PENALTY.name):
        return (_comparison("lasso" if power == 2 else "ridge", PENALTY.name, ("l2", "l1")),)
    if model.loss is not SQUARED or model.task != "regression":
        return ()
    if power is None:
        return (_comparison("ridge and lasso", "model", ("ridge", model.name, "lasso")),)
    if power == 1:
        return (_comparison("ridge", "model", ("ridge", model.name)),)
    return (_comparison("lasso", "model", (model.name, "lasso")),)


VIEW = View(
    "path",
    "Coefficient path",
    "As λ grows, a squared penalty shrinks every coefficient smoothly; the lasso sets them to zero one by one.",
    lambda scene: model_of(scene).path,
    _frame,
    (
        Layer(_paths, cached=True),
        Layer(_lambda_line),
        Layer(_current),
        Layer(_hovered, transient=True),
    ),
    lambda scene: [axis_option(scene)],
    buttons=_buttons,
    click=_clicked,
    rough_forms=1,
    listing=lambda context: path_listing(context.scene),
)

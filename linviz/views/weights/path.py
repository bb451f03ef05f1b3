"""The coefficient path."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.ranges import sweep_values, thinned
from linviz.analysis.text.numbers import number
from linviz.analysis.weights.path import Curves, path_curves
from linviz.catalog.common import LAMBDA, STANDARDIZE
from linviz.core.arrays import Vector
from linviz.core.notices import Refusal
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.marks import Color, Line, Mark, Note, Points, Rule, Text
from linviz.views.parts.captions import NO_TERMS, shortened
from linviz.views.parts.knobs import knob_axis, knob_line, lambda_of
from linviz.views.parts.rows import slots_of
from linviz.views.view import Context, Frame, Layer, View, model_of, subject_of
from linviz.views.weights.ticking import CLICK_REACH, without_term_of

MOST_COLORED = 12
MOST_KNOTS = 60
BOLD_CHARACTER = 8.0
LABEL_PITCH = 16
LEADER = 16
"""Pixels from the λ line to its labels."""
WIDE_RANGE = 12
"""Where the largest coefficient is this many times a typical one, the axis turns logarithmic away from 0."""


def _curves(context: Context) -> Curves:
    grid = sweep_values(context.scene, lambda_of(context))
    return path_curves(context.request.at_any_threshold.across(LAMBDA), thinned(grid) if context.rough else grid)


def _colors(context: Context, curves: Curves) -> list[Color]:
    if len(curves.vector_names) > 1:
        slots = slots_of(context)
        return [slots[curves.vector_names[vector]] for vector in curves.vectors]
    # A short list of terms keeps its colors as the points move; a long one colors its leaders.
    ranks = curves.columns - curves.columns.min(initial=1) if curves.total <= MOST_COLORED else range(len(curves.names))
    return [f"series{rank}" if rank < MOST_COLORED else "faint" for rank in ranks]


def _frame(context: Context) -> Frame:
    curves, settings = _curves(context), context.request.settings
    if not curves.names:
        raise Refusal(NO_TERMS)
    y = Axis.around("standardized β" if settings[STANDARDIZE] else "coefficient", np.append(curves.values, 0))
    sizes = np.abs(curves.values).max(axis=1, initial=0)
    nonzero = np.sort(sizes[sizes > 0])
    typical = nonzero[int(0.3 * len(nonzero))] if len(nonzero) else 1.0
    if sizes.max() > WIDE_RANGE * typical:
        threshold = 10.0 ** round(math.log10(typical))
        low, high = min(curves.values.min(), -threshold), max(curves.values.max(), threshold)
        y = replace(y, low=1.8 * low, high=1.8 * high, scale="symlog", threshold=threshold)
        y = replace(y, label=f"{'std. β' if settings[STANDARDIZE] else 'β'}, log scale")
    x = knob_axis(LAMBDA, curves.lambdas[0], curves.lambdas[-1])
    data = context.scene.data
    return Frame("Coefficient path", x, y, (subject_of(context.scene), data.recipe, settings.without(LAMBDA.name), x))


def _paths(context: Context) -> Iterator[Mark]:
    curves = _curves(context)
    if 0 < len(curves.knots) <= MOST_KNOTS:
        low, high = (np.full(len(curves.knots), end) for end in context.viewport.limits[2:])
        yield Line(*Line.between(curves.knots, low, curves.knots, high), 1.0, color="faint", alpha=0.45)
    # Where a coefficient is exactly 0 its curve is not drawn, so the zero line shows through.
    is_zero = np.concatenate([curves.values[:1], curves.values, curves.values[-1:]]) == 0
    values = np.where(is_zero[:-2] & is_zero[1:-1] & is_zero[2:], np.nan, curves.values)
    colors = _colors(context, curves)
    yield Rule(y=0, color="muted")
    for color in reversed(dict.fromkeys(colors)):
        own = values[:, [one == color for one in colors]]
        yield Line(*Line.per_column(curves.lambdas, own), 1.6 if len(colors) <= MOST_COLORED else 1.0, color=color)
    if curves.total > len(colors):
        text = f"the {len(colors)} largest of {curves.total:,}"
        yield Text(1, 0, text, (1, 1), (-4, -2), in_frame=(True, True), color="muted")


def _fitted(curves: Curves, index: int, letters: int) -> str:
    """Where a curve's name is too long, its class goes first: the color tells that too."""
    name = curves.names[index]
    if len(name) > letters and len(curves.vector_names) > 1:
        name = name.removesuffix(f" ({curves.vector_names[curves.vectors[index]]})")
    return shortened(name, max(letters, 8))


def _is_off_the_path(context: Context) -> bool:
    """Whether another setting, such as the size of a subset, has taken λ's place."""
    return context.model.knob_in(context.request.settings) != context.model.knob


def _lambda_line(context: Context) -> Iterator[Mark]:
    marks = knob_line(context, lambda_of(context))
    if _is_off_the_path(context):
        yield from (mark for mark in marks if not isinstance(mark, Rule))
        yield Note("λ does not choose this fit. Drag to let it.")
    else:
        yield from marks


def _current(context: Context) -> Iterator[Mark]:
    """The fit's own coefficients on the λ line, the largest with their names."""
    if _is_off_the_path(context):
        return
    curves, weights, viewport = _curves(context), fit(context.request).solution.weights, context.viewport
    weights = weights.reshape(len(weights), -1)
    values, colors = weights[curves.columns, curves.vectors], _colors(context, curves)
    at = min(max(context.request.settings[LAMBDA], viewport.x.low), viewport.x.high)
    leaders = [index for index in np.argsort(-np.abs(values))[:MOST_COLORED] if values[index]]
    yield from (Points([at], [values[index]], size=7, color=colors[index]) for index in leaders)
    share = float(viewport.x.share(at))
    side = 1 if (1 - share) * viewport.width > 90 or share < 0.5 else -1
    letters = int(((1 - share if side > 0 else share) * viewport.width - LEADER - 3) / BOLD_CHARACTER)
    if zeros := int(np.count_nonzero(weights[curves.first_column :] == 0)):
        yield Points([at], [0], size=8, fill="paper", color="muted")
        yield Text(at, 0, f"{zeros:,} at zero", (0.5 + side / 2, 0), (-7 * side, 2), color="muted")
    named = sorted(leaders[: int(viewport.height / LABEL_PITCH / 1.5)], key=lambda index: values[index])
    heights = _spread(viewport.y.share(values[named]) * viewport.height, viewport.height)
    x, ends = viewport.x.at_share(share + side * LEADER / viewport.width), []
    for index, height in zip(named, heights, strict=True):
        ends.append(viewport.y.at_share(height / viewport.height))
        color, name = "muted" if colors[index] == "faint" else colors[index], _fitted(curves, int(index), letters)
        yield Text(x, ends[-1], name, (0.5 - side / 2, 0.5), (2 * side, 0), True, color=color)
    yield Line(*Line.between([at] * len(named), values[named], [x] * len(named), ends), 1.0, color="muted", alpha=0.7)


def _spread(wanted: Vector, room: float) -> Vector:
    """Ascending heights a label apart, near those wanted: midway between pushing them all up and all down."""
    steps = LABEL_PITCH * np.arange(len(wanted))
    bases = wanted - steps
    middle = (np.maximum.accumulate(bases) + np.minimum.accumulate(bases[::-1])[::-1]) / 2
    return np.asarray(middle.clip(LABEL_PITCH / 2, room - LABEL_PITCH * (len(wanted) - 0.5)) + steps)


def _nearest(context: Context, x: float, y: float) -> tuple[int, float, float]:
    """The curve that passes nearest above or below a place, its value there, and how many pixels away that is."""
    curves, viewport = _curves(context), context.viewport
    values = np.array([np.interp(x, curves.lambdas, column) for column in curves.values.T])
    distances = np.abs(viewport.y.share(values) - viewport.y.share(y)) * viewport.height
    return int(distances.argmin()), float(values[distances.argmin()]), float(distances.min())


def _clicked(context: Context, x: float, y: float) -> Scene:
    """Where a coefficient is 0, its curve is not drawn."""
    if not (curves := _curves(context)).names:
        return context.scene
    nearest, value, pixels = _nearest(context, x, y)
    return without_term_of(context, int(curves.columns[nearest])) if value and pixels < CLICK_REACH else context.scene


def _hovered(context: Context) -> Iterator[Mark]:
    hover = context.hover_in("path")
    if not hover or context.rough or not (curves := _curves(context)).names:
        return
    nearest, value, pixels = _nearest(context, hover.x, hover.y)
    if pixels < 14:
        color = _colors(context, curves)[nearest]
        yield Line(curves.lambdas, curves.values[:, nearest], 3.5, color="ink" if color == "faint" else color)
        text = f"{curves.names[nearest]}: {number(value)} at λ = {number(hover.x, 2)}"
        yield Text(hover.x, value, text, (0.5, 1), (0, -10), boxed=True)


VIEWS = (
    View(
        "path",
        "Coefficient path",
        "As λ grows, a squared penalty shrinks every coefficient smoothly; the lasso sets them to zero one by one.",
        lambda scene: model_of(scene).path,
        _frame,
        (
            Layer(_paths, still=True),
            Layer(_lambda_line),
            Layer(_current),
            Layer(_hovered, fleeting=True),
        ),
        click=_clicked,
        has_rough_form=True,
    ),
)

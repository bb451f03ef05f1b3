"""Held-out error over two settings at once, as a color map with a marker that sets both."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
from msgspec import structs

from linviz.analysis.data.slices import contour_lines
from linviz.analysis.evaluation.error_map import ErrorMap, error_map
from linviz.analysis.evaluation.validation import Folds, scoring_name
from linviz.analysis.fitting.ranges import sweep_grid, sweep_values, thinned
from linviz.analysis.statistics.held_out import guessing
from linviz.analysis.text.listing import Listing
from linviz.base.numbers import number
from linviz.catalog.common import DEGREE, LAMBDA
from linviz.catalog.parameters import Parameter, Value
from linviz.core.arrays import Indices, Vector
from linviz.scene.edits import set_value
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.marks import Backdrop, ColorBar, Grip, Handle, Heat, Line, Mark, Note, Text
from linviz.views.parts.captions import error_name, error_text
from linviz.views.parts.knobs import knob_axis, knob_value, snapped
from linviz.views.parts.tuning import (
    active_settings,
    asked_scoring,
    folds_of,
    method_option,
    score_options,
    scoring_of,
)
from linviz.views.view import Context, Frame, Layer, View, model_of

LOG_ROWS, MOST_WHOLE_ROWS = 13, 21
PIXELS = 300
FEW_DEGREES = 3
COLORED_STANDARD_ERRORS = 4
"""The colors reach at least this far above the best, even where guessing does as well."""
ARROWS = ("↙↓↘", "← →", "↖↑↗")


def _settings(scene: Scene) -> list[Parameter[Value]]:
    """The setting across and the one up. λ runs along the rows, since a path gives all its values at once."""
    return sorted(active_settings(scene), key=lambda one: (one.name != LAMBDA.name, one.sides != LAMBDA.sides))[:2]


@lru_cache(maxsize=2)
def _grid(scene: Scene, across: Parameter[Value], up: Parameter[Value]) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The values of the two settings. Those across are half as many as a curve's, over the range of any row."""
    y = sweep_values(scene, up)
    y = thinned(y, MOST_WHOLE_ROWS) if up.kind == "integer" else sweep_grid(up.kind, y[0], y[-1], LOG_ROWS)
    low, high = (sweep_values(set_value(scene, up, value), across) for value in (y[0] or y[1], y[-1]))
    return sweep_grid(across.kind, min(low[0], high[0]), max(low[-1], high[-1]), len(high) // 2 + 1), y


def _map(context: Context) -> ErrorMap:
    """Nothing here depends on the two settings' own values, so moving the marker recomputes nothing."""
    scene, request, folds = context.scene, context.request, folds_of(context.scene)
    across, up = _settings(scene)
    x, y = _grid(structs.replace(scene, settings=scene.settings.without(across.name, up.name)), across, up)
    if context.rough:
        y = (*y[:-1:2], y[-1])
    if context.rough > 1:
        x, folds = thinned(x), Folds(folds.count, folds.seed, rough=True)
    if scoring_of(scene, request) == "log-loss":
        request = request.at_any_threshold
    asked = asked_scoring(scene, [request.model])
    return error_map(request.across(across).across(up), (across.name, up.name), x, y, folds, asked)


def _axis(parameter: Parameter[Value], values: Vector) -> Axis:
    axis = knob_axis(parameter, values[0], values[-1])
    return replace(axis, low=values[0] - 0.5, high=values[-1] + 0.5) if parameter.kind == "integer" else axis


def _nearest(axis: Axis, values: Vector, shares: Vector) -> Indices:
    return np.asarray(np.abs(axis.share(values) - shares[:, None]).argmin(axis=1))


def _color_range(context: Context, found: ErrorMap) -> tuple[float, float]:
    """From the best error to that of guessing, so that a wild corner cannot wash out the rest."""
    best, spread = float(found.errors[found.best]), np.nan_to_num(found.standard_errors[found.best])
    guess = guessing(context.request.sample, folds_of(context.scene), context.model.deviance).errors[found.scoring]
    high = min(np.nanmax(found.errors), np.nanmax([guess, best + COLORED_STANDARD_ERRORS * spread]))
    return best, float(high) if best < high < np.inf else 2 * best or 1.0


def _frame(context: Context) -> Frame:
    scene, found, (across, up) = context.scene, _map(context), _settings(context.scene)
    low, high = _color_range(context, found)
    ticks = [(one, error_text(scene.task, low + one**2 * (high - low), found.scoring)) for one in (0, 0.5, 0.75, 1)]
    ticks[-1] = 1, "≥" * bool((found.errors > high).any()) + ticks[-1][1]
    scale = Axis(f"held-out {error_name(scene.task, found.scoring)}", ticks=tuple(ticks))
    x, y = _axis(across, found.x), _axis(up, found.y)
    return Frame(f"Error over {across.short} and {up.short}", x, y, (x, y), color_bar=ColorBar(scale, "sequential"))


@lru_cache(maxsize=4)
def _colors(found: ErrorMap, x: Axis, y: Axis, low: float, high: float) -> tuple[Heat, Line]:
    """The map and the outline of its valley. The values may be unevenly spaced, so each pixel takes the nearest."""
    shares = (np.arange(-1, PIXELS + 1) + 0.5) / PIXELS  # with a border, which closes the outline at the map's edges
    errors = found.errors[np.ix_(_nearest(y, found.y, shares[1:-1]), _nearest(x, found.x, shares[1:-1]))]
    # The square root spends more of the colors on the valley.
    heat = Heat(
        np.sqrt(np.clip((errors - low) / (high - low), 0, 1)), (x.low, x.high, y.low, y.high), 0, 1, "sequential"
    )
    is_close = np.pad(errors <= low + np.nan_to_num(found.standard_errors[found.best]), 1).astype(float)
    at_x, at_y = (np.array([axis.at_share(share) for share in shares]) for axis in (x, y))
    outline = Line.through(contour_lines(at_x, at_y, is_close, 0.5))
    return heat, Line(*outline, 1.5, color="accent", label="within 1 SE")


def _image(context: Context) -> Iterator[Mark]:
    found, (across, up) = _map(context), _settings(context.scene)
    marks = _colors(found, _axis(across, found.x), _axis(up, found.y), *_color_range(context, found))
    yield from marks[: 1 if context.rough else 2]
    if np.isnan(found.errors).any():
        yield Note("The model cannot be fitted where the map is blank.")
    if up.name == DEGREE.name and found.y[-1] < FEW_DEGREES:
        yield Note(f"Past degree {found.y[-1]} there are too many terms to map.")
    yield from (Note(one.caveat) for one in (across, up) if one.caveat)


def _sides(context: Context) -> Iterator[Mark]:
    """The freest corner and the simplest; or, where a setting such as δ has other sides, the ends of each axis."""
    across, up = _settings(context.scene)
    right, top = float(across.loosens), float(up.loosens)
    ends = [(right, top, up.sides)] if across.sides == up.sides else [(right, 0.5, across.sides), (0.5, top, up.sides)]
    has_room = context.viewport.width > 300  # a box does not give way to the markers
    for free_x, free_y, (free, simple) in ends:
        for x, y, name in ((free_x, free_y, free), (1 - free_x, 1 - free_y, simple)):
            arrow = ARROWS[int(2 * y)][int(2 * x)]
            text = f"{name} {arrow}" if x else f"{arrow} {name}"
            yield Text(x, y, text, (x, 1 - y), (8 - 16 * x, 12 * y - 6), in_frame=(True, True), boxed=has_room)


def _markers(context: Context) -> Iterator[Mark]:
    found, (across, up) = _map(context), _settings(context.scene)

    def moved(scene: Scene, x: float, y: float) -> Scene:
        scene = set_value(scene, up, snapped(up, max(y, found.y[0]), found.y[0], found.y[-1]))
        return set_value(scene, across, snapped(across, max(x, found.x[0]), found.x[0], found.x[-1]))

    def drag(scene: Scene, grip: Grip) -> Scene:
        return moved(scene, grip.x, grip.y)

    yield Backdrop(drag, "Drag the orange marker.")
    now = knob_value(context, across), knob_value(context, up)
    x, y = (float(np.clip(value, *values[[0, -1]])) for value, values in zip(now, (found.x, found.y), strict=True))
    if not context.rough:
        best = float(found.x[found.best[1]]), float(found.y[found.best[0]])
        yield Handle(*best, lambda scene, _: moved(scene, *best), "star", 20, "solid", color="validation", label="best")
    is_on_map = (x, y) == now
    label = "this fit" if is_on_map else "this fit, beyond the edge"
    yield Handle(x, y, drag, fill="grip" if is_on_map else "paper", color="fit", label=label)


def _hovered(context: Context) -> Iterator[Mark]:
    if (hover := context.hover_in("error-map")) and not (context.rough or context.in_gesture):
        found, (across, up), view = _map(context), _settings(context.scene), context.viewport
        column, row = (
            _nearest(view.x, found.x, view.x.share([hover.x])),
            _nearest(view.y, found.y, view.y.share([hover.y])),
        )
        x, y, error = (float(one[0]) for one in (found.x[column], found.y[row], found.errors[row, column]))
        if np.isfinite(error):
            score = error_text(context.scene.task, error, found.scoring)
            text = f"{across.short} = {number(x)}, {up.short} = {number(y)}: {score}"
            yield Text(x, y, text, (0.5, 1), (0, -14), boxed=True)


def _listing(context: Context) -> Listing:
    found, (across, up) = _map(context), _settings(context.scene)
    columns = (*np.meshgrid(found.x, found.y), found.errors, found.standard_errors)
    header = across.name, up.name, f"held-out {scoring_name(context.scene.task, found.scoring)}", "standard error"
    return Listing(header, np.column_stack([one.ravel() for one in columns]).tolist(), [f"Method: {found.method}."])


VIEW = View(
    "error-map",
    "Error map",
    "Held-out error over two settings at once: the best value of one depends on the other.",
    lambda scene: len(_settings(scene)) == 2,
    _frame,
    (Layer(_image, cached=True), Layer(_sides), Layer(_markers), Layer(_hovered, transient=True)),
    lambda scene: [method_option(scene), *score_options([model_of(scene)])],
    listing=_listing,
    rough_forms=2,
)

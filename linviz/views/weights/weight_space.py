"""The plane of two weights: the loss's contours, the penalty's ball, the path and the solver's track."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.ranges import sweep_values
from linviz.analysis.weights.loss_contours import Contours, loss_contours
from linviz.analysis.weights.path import lambda_of
from linviz.analysis.weights.shrinkage import penalty_prices
from linviz.analysis.weights.weight_plane import PathInPlane, null_direction, path_in_plane, track
from linviz.base.numbers import full_number, number
from linviz.catalog.common import LAMBDA, OPTIONAL_LAMBDA, SOLVER, STANDARDIZE
from linviz.catalog.parameters import Parameter, Value
from linviz.core.arrays import Matrix, Vector
from linviz.core.regression.balls import SMALLEST_POWER, cheapest, mixed_ball, power_ball
from linviz.scene.scene import Scene
from linviz.views.axes import Axis, round_step
from linviz.views.marks import Area, Line, Mark, Note, Points, Rule, Text
from linviz.views.view import (
    Context,
    Frame,
    Layer,
    View,
    Viewport,
    has_drawn_loss,
    model_of,
    option,
    penalty_power,
    subject_of,
)
from linviz.views.weights.equal_fits import SLIDE, is_slid, solution_line
from linviz.views.weights.unit_balls import ROW_OF_BALLS
from linviz.views.weights.weight_choice import chosen_pair, pair_options

POWER: Parameter[float] = Parameter(
    "q",
    "Ball shape q",
    "linear",
    1.0,
    "Another ball Σ|β|^q that touches the same contour. From q = 1 down, its corners tend to touch first, at a zero.",
    high=4.0,
    symbol="q",
)
ZOOM = 3.0
"""A path that runs far beyond the solution is shown up to a power of this, so that the view seldom jumps."""
MOST_DOTS = 60
DOT = 5
FARTHEST = 2.0
"""Solver steps beyond this multiple of the plot's range are skipped, as clamping them would bend the line."""


def _is_penalized(context: Context) -> bool:
    return context.request.settings[OPTIONAL_LAMBDA] > 0


def _center(context: Context) -> Vector:
    """The exact minimum, even if the chosen solver stops short of it."""
    return chosen_pair(context).of(fit(context.request.exact).solution.weights)


def _trail(context: Context) -> PathInPlane:
    grid = sweep_values(context.scene, lambda_of(context.request))
    return path_in_plane(context.request.exact.across(LAMBDA), grid, chosen_pair(context))


def _contours(context: Context) -> Contours:
    return loss_contours(context.request.exact, chosen_pair(context), context.viewport.limits)


def _frame(context: Context) -> Frame:
    scene, request, pair, center = context.scene, context.request, chosen_pair(context), _center(context)
    size, zoom, seen = float(np.abs(center).max()), 0, [np.zeros(2), center]
    if _is_penalized(context):
        points = _trail(context).points
        sizes = np.abs(points).max(axis=1)
        # Most of a classifier's range of λ is so small that its weights are on their way to infinity.
        rank = 0.5 if scene.task == "regression" else 0.3
        typical = max(size, float(np.quantile(sizes[sizes > 0], rank)) if sizes.any() else 1.0)
        zoom = math.ceil(math.log(min(2 * typical, sizes.max() or 1.0), ZOOM))
        points = points[sizes <= ZOOM**zoom]
        size = max(size, float(np.abs(points).max(initial=0.0)))
        seen += [*points, np.full(2, -0.55 * size), np.full(2, 0.55 * size)]
    else:
        move = null_direction(request.exact, pair)
        reach = 0.45 * size if move is None else 0.8 * pair.of(move)
        seen += [center - reach, center + reach]
    if context.model.is_iterative(request.settings):
        points = track(request, pair)
        seen += [points[0], *points[np.abs(points).max(axis=1) < 2 * np.abs(seen).max()]]
    low, high = np.min(seen, axis=0), np.max(seen, axis=0)
    room = 0.17 * float((high - low).max()) or 1.0
    x, y = (
        Axis(f"β of {name}", low[at] - room, high[at] + room, quantity=name, color=pair.colors[at])
        for at, name in enumerate(pair.names)
    )
    title = "Standardized weights" if request.settings[STANDARDIZE] else "Weights"
    settings = request.exact.across(LAMBDA).settings
    key = subject_of(scene), scene.data.recipe, scene.data.split, settings, pair, zoom, _is_penalized(context)
    return Frame(title, x, y, (key, request.settings[SOLVER], _start_reach(context, x, y)), equal=True)


def _start_reach(context: Context, x: Axis, y: Axis) -> tuple[int, ...]:
    """Changes when a start placed by hand has moved far enough to call for new ranges."""
    if not context.request.start:
        return ()
    start = track(context.request, chosen_pair(context))[0]
    step = round_step(max(x.high - x.low, y.high - y.low) / 12)
    return tuple(round(value / step) for value in start)


def _loss(context: Context) -> Iterator[Mark]:
    contours = _contours(context)
    yield Rule(x=0, color="muted")
    yield Rule(y=0, color="muted")
    yield Line(
        *Line.through(contours.lines), 1.0, color="muted", alpha=0.5, label="" if _is_penalized(context) else "loss"
    )
    if _is_penalized(context):
        yield Line(*Line.through(contours.through_solution), 2.0, label="loss")
    if (others := chosen_pair(context).others) > 1:
        yield Text(0, 1, f"{others:,} others held fixed", (0, 0), (6, 3), in_frame=(True, True), color="muted")
    if contours.rows_sampled:
        yield Note(f"The contours are estimated from {contours.rows_sampled:,} of the rows.")


def _outline(context: Context, through: Vector, power: float | None) -> Matrix:
    """The penalty's level set through a point. With an unpenalized intercept it is a band."""
    limits, pair = context.viewport.limits, chosen_pair(context)
    far = 4 * float(np.abs(limits).max())
    square = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)])
    if not all(pair.penalized):
        return np.asarray(square * np.where(pair.penalized, np.abs(through), far))
    if power is None:
        return mixed_ball(through, *penalty_prices(context.request.exact))
    if power < SMALLEST_POWER and np.count_nonzero(through) == 1:
        return np.array([(0, 0), (far, 0), (-far, 0), (0, 0), (0, far), (0, -far), (0, 0)])
    return np.asarray(power_ball(through, power).clip(-far, far))


def _ball(context: Context) -> Iterator[Mark]:
    if not _is_penalized(context):
        return
    center, power = _center(context), penalty_power(context.scene)
    penalized = center[list(chosen_pair(context).penalized)]
    if not penalized.any():
        yield Note("At this λ the penalty holds these coefficients at 0: the ball has shrunk to nothing.")
    elif power == 0 and penalized.all():
        yield Note("These coefficients are in use, and counting them costs the same at any size: there is no ball.")
    else:
        outline = _outline(context, center, power)
        yield Area(*outline.T, color="series0", alpha=0.16)
        label = "penalty" if power is None else f"penalty, q = {full_number(power)}"
        yield Line(*Line.through(outline), 2.0, color="series0", label=label)


def _other_ball(context: Context) -> Iterator[Mark]:
    power, own = option(context.scene, POWER), penalty_power(context.scene)
    is_other = POWER.name in dict(context.scene.display.options.pairs) and power != own
    if not (is_other and _is_penalized(context) and all(chosen_pair(context).penalized)):
        return
    contour, center = _contours(context).through_solution, _center(context)
    if center.any():
        touch = cheapest(np.vstack([center, contour[~np.isnan(contour[:, 0])]]), power)
        yield Line(
            *Line.through(_outline(context, touch, power)), 2.0, color="series2", label=f"q = {number(power, 2)}"
        )
        yield Points(touch[:1], touch[1:], size=11, color="series2")


def _path(context: Context) -> Iterator[Mark]:
    if not _is_penalized(context):
        return
    lambdas, points, jumps = _trail(context)
    if jumps:
        yield Points(*Line.through(points), size=6, color="fit", alpha=0.6, label="path")
    else:
        yield Line(*Line.through(points), 1.6, color="fit", label="path")
    (x, y), viewport = points[0], context.viewport
    if 0 < viewport.x.share(x) < 1 and 0 < viewport.y.share(y) < 1:
        yield Points([x], [y], size=7, color="fit", alpha=0.6)
        yield Text(x, y, f"λ = {number(lambdas[0], 2)}", (0, 1), (6, -4), color="fit")


def _spaced_out(points: Matrix, viewport: Viewport) -> Matrix:
    """The points far enough from the one before to get a dot. Crowded dots would hide the line."""
    across, up = viewport.width * viewport.x.share(points[:, 0]), viewport.height * viewport.y.share(points[:, 1])
    return points.compress(np.append(True, np.hypot(np.diff(across), np.diff(up)) >= DOT), axis=0)


def _track(context: Context) -> Iterator[Mark]:
    if context.model.is_iterative(context.request.settings):
        points = track(context.request, chosen_pair(context))
        points = points if context.step is None else points[: context.step + 1]
        is_near = np.abs(points).max(axis=1, keepdims=True) < FARTHEST * np.abs(context.viewport.limits).max()
        padded = np.pad(is_near, ((1, 1), (0, 0)))
        is_near |= padded[:-2] | padded[2:]  # a stroke that leaves or arrives still shows which way
        yield Line(*Line.through(np.where(is_near, points, np.nan)), 1.5, color="accent", label="solver")
        yield Points(*Line.through(_spaced_out(points[:MOST_DOTS], context.viewport)), size=DOT, color="accent")
        if context.step is not None:
            yield Points(*Line.through(points[-1:]), size=13, color="accent")


def _solution(context: Context) -> Iterator[Mark]:
    x, y = _center(context)
    yield Points([x], [y], size=11, color="fit")


def _options(scene: Scene) -> list[Parameter[Value]]:
    own = penalty_power(scene)
    power = POWER if own is None else replace(POWER, default=own)
    return [*pair_options(scene), *([power] if model_of(scene).penalty else []), *([SLIDE] if is_slid(scene) else [])]


VIEW = View(
    "weight-space",
    "Weight space",
    "The fit lies where a contour of the loss just touches the penalty's ball; a touch at a corner is a zero.",
    has_drawn_loss,
    _frame,
    tuple(map(Layer, (_ball, _loss, _other_ball, _path, _track, solution_line, _solution))),
    _options,
).with_variant(ROW_OF_BALLS)

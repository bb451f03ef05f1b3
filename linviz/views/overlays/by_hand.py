"""Fit it yourself: a line or a boundary with two handles, and residuals drawn as squares."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from linviz.analysis.data.slices import row_positions
from linviz.analysis.fitting.by_hand import attempt_of, first_placement, placed_solution
from linviz.analysis.fitting.fit import fit, predictions, solution_of
from linviz.base.notices import Refusal
from linviz.base.numbers import number
from linviz.catalog.abilities.losses import SQUARED
from linviz.catalog.common import OPTIONAL_LAMBDA
from linviz.catalog.parameters import Parameter, Value
from linviz.core.arrays import Vector
from linviz.jobs.job import Job
from linviz.scene.scene import BY_HAND, HIDE_OPTIMUM, Placed, Scene
from linviz.scene.tables.table import TRAIN
from linviz.views.data.curve import MOST_RESIDUALS, curve_of
from linviz.views.data.regions import boundary_of
from linviz.views.marks import Boxes, Drag, Grip, Handle, Line, Mark, Note, Readout
from linviz.views.parts.framing import is_flat, picture_of, slice_of
from linviz.views.view import Context, Layer, Overlay, can_be_placed, model_of, option

SQUARES: Parameter[bool] = Parameter(
    "squares",
    "Residuals as squares",
    "switch",
    False,
    "Least squares makes the total area of these as small as it can.",
)
RELATIVE_TOLERANCE = 1e-3
ABSOLUTE_TOLERANCE = 1e-9


def _is_on(scene: Scene) -> bool:
    """A line that the solver starts from is always shown."""
    return option(scene, BY_HAND) or bool(scene.start)


def _options(scene: Scene) -> list[Parameter[Value]]:
    return [BY_HAND, HIDE_OPTIMUM] if option(scene, BY_HAND) else [BY_HAND]


def _attempt(context: Context) -> Job:
    return Job(attempt_of, (context.request, context.scene.start))


def _handle_drag(placed: Placed, index: int, order: int) -> Drag:
    def drag(scene: Scene, grip: Grip) -> Scene:
        moved, other = (float(grip.x), float(grip.y))[::order], placed[1 - index]
        if moved == other or (scene.task == "regression" and moved[0] == other[0]):
            return scene
        return replace(scene, start=(other, moved) if index else (moved, other))

    return drag


def _drawn(context: Context, source: Job) -> tuple[Vector, Vector]:
    if context.scene.task == "regression":
        return curve_of(context, source)
    return Line.through(boundary_of(context, source))


def _handles(context: Context) -> Iterator[Mark]:
    if not _is_on(context.scene):
        return
    unstarted = replace(context.request, start=())
    try:
        solution = placed_solution(unstarted, context.scene.start)
    except Refusal:
        return  # the fit's own layer says why
    if solution is None:
        raise Refusal("A boundary can be placed by hand only between two classes.")
    placed = context.scene.start or first_placement(unstarted)
    # Points are kept in the order of the features, whichever of them lies across.
    order = -1 if slice_of(context).x else 1
    (x0, y0), (x1, y1) = (point[::order] for point in placed)
    yield Line([x0, x1], [y0, y1], 1.0, True, color="accent")
    name = "objective" if context.request.settings[OPTIONAL_LAMBDA] else "loss"
    has_own_line = not context.shows_attempt or "fit" in context.hidden  # otherwise it is drawn in place of the fit
    yield Readout(
        color="accent" if has_own_line else "paper", label=f"your {name} {number(solution.step.objective, 4)}"
    )
    if has_own_line:
        yield Line(*_drawn(context, _attempt(context)), 2.5, color="accent")
    for index, (x, y) in enumerate(((x0, y0), (x1, y1))):
        yield Handle(x, y, _handle_drag(placed, index, order), color="accent")


def _has_positive_slope(context: Context) -> bool:
    placed = row_positions(slice_of(context))
    x, y = (values[:MOST_RESIDUALS][placed.sets[:MOST_RESIDUALS] == TRAIN] for values in (placed.x, placed.y))
    return not len(x) or bool((x - x.mean()) @ y >= 0)


def _score(context: Context) -> Iterator[Mark]:
    scene, request = context.scene, context.request
    if not _is_on(scene):
        return
    best = replace(request.exact, start=())
    try:
        solution = placed_solution(replace(request, start=()), scene.start)
        optimum = fit(best).solution
    except Refusal:
        return
    if solution is None:
        return
    least = optimum.step.infimum
    goal = (
        f"no optimum: {number(least, 4)} is the limit"
        if optimum.step.status == "separable"
        else f"optimum {number(least, 4)}"
    )
    if not is_flat(scene) and context.step is None:
        yield Note("Your line is straight, and the optimum need not be. To match it, use a polynomial of degree 1.")
    if request.start and not context.shows_attempt and context.step != 0:  # at the start, this would give the end away
        ended = fit(request).solution.step
        if (
            ended.status == "converged"
            and request == request.exact
            and ended.objective > least * (1 + RELATIVE_TOLERANCE) + ABSOLUTE_TOLERANCE
        ):
            yield Line(*_drawn(context, Job(solution_of, (best,))), 2.0, True, color="fit", label=goal)
            yield Note(f"From your line the solver ends in a local minimum, at {number(ended.objective, 4)}.")
            return
    yield Readout(color="paper", label=goal)  # without a sample, since the line in the fit's color may not be the best


def _has_squares(scene: Scene) -> bool:
    return can_be_placed(scene) and picture_of(scene) == "curve" and model_of(scene).loss is SQUARED


def _squares(context: Context) -> Iterator[Mark]:
    scene, viewport = context.scene, context.viewport
    is_own = _is_on(scene) and context.step is None
    if not option(scene, SQUARES) or ("fit" in context.hidden and not is_own):
        return
    try:
        placed = row_positions(slice_of(context))
        predicted = predictions(_attempt(context) if is_own else context.source, context.request.sample)
    except Refusal:
        return
    x, y, predicted = (values[placed.sets == TRAIN] for values in (placed.x, placed.y, predicted))
    if len(x) > MOST_RESIDUALS:
        raise Refusal(f"Squares are drawn for up to {MOST_RESIDUALS} training points.")
    left, right, bottom, top = viewport.limits
    x_per_y = (right - left) / viewport.width * viewport.height / (top - bottom)
    # Each square leans away from the trend, so that a good line does not cut through it.
    far = x + (1 if _has_positive_slope(context) else -1) * (predicted - y) * x_per_y
    color = "accent" if is_own and not context.shows_attempt else "fit"
    yield Boxes(x, far, y, predicted, color=color, alpha=0.16)
    gap = np.full(len(x), np.nan)
    outline = np.column_stack([x, far, far, x, x, gap]), np.column_stack([y, y, predicted, predicted, y, gap])
    yield Line(outline[0].ravel(), outline[1].ravel(), 1.0, color=color, alpha=0.55)


HANDLE_OVERLAY = Overlay(10, can_be_placed, Layer(_handles, is_given=True), _options)
SCORE_OVERLAY = Overlay(20, can_be_placed, Layer(_score))
SQUARE_OVERLAY = Overlay(30, _has_squares, Layer(_squares, is_given=True), lambda scene: [SQUARES], behind=True)

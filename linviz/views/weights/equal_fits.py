"""The equally good solutions of a rank-deficient regression: a line to slide along, and what sliding changes."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.data.positions import against_actual
from linviz.analysis.data.slices import contour_lines, surface
from linviz.analysis.fitting.fit import fit, predictions, solution_of
from linviz.analysis.weights.weight_plane import null_direction, slid_solution
from linviz.base.notices import Refusal
from linviz.catalog.parameters import Parameter
from linviz.jobs.job import Job
from linviz.scene.edits import set_option
from linviz.scene.scene import Scene
from linviz.scene.tables.table import TRAIN
from linviz.views.data.curve import curve_of
from linviz.views.marks import Grip, Handle, Line, Mark, Note, Points
from linviz.views.parts.framing import picture_of, slice_of
from linviz.views.parts.rows import in_sight
from linviz.views.view import Context, Layer, Overlay, model_of, option
from linviz.views.weights.weight_choice import chosen_pair

SLIDE: Parameter[float] = Parameter(
    "slide",
    "Other solutions",
    "linear",
    0.0,
    "Moves to another solution that fits the training rows exactly as well. At 0 it is the model's own.",
    low=-1e6,
    high=1e6,
    slider=(-2, 2),
)
SNAP = 0.03
"""This close to the model's own solution, the handle returns to it."""
LABEL, COLOR = "equally good", "series2"


def solution_line(context: Context) -> Iterator[Mark]:
    """The line of equally good solutions in the plane of two weights, with its handle."""
    request, pair = context.request.exact, chosen_pair(context)
    if (move := null_direction(request, pair)) is None:
        return
    center, along = pair.of(fit(request).solution.weights), pair.of(move)
    corners = np.reshape(context.viewport.limits, (2, 2)).T
    far = np.linalg.norm(np.abs(corners - center).max(axis=0)) / np.linalg.norm(along)

    def drag(scene: Scene, grip: Grip) -> Scene:
        slide = float(np.clip((np.array([grip.x, grip.y]) - center) @ along / (along @ along), SLIDE.low, SLIDE.high))
        return set_option(scene, SLIDE, 0.0 if abs(slide) < SNAP else round(slide, 3))

    yield Line(*Line.through(np.array([center - far * along, center + far * along])), 2.5, color=COLOR, label=LABEL)
    x, y = center + option(context.scene, SLIDE) * along
    yield Handle(x, y, drag, size=19, color=COLOR)
    if np.linalg.norm(along) < 0.999 * np.linalg.norm(move):
        yield Note("Along the line, other weights move too.")


def slid_source(context: Context) -> Job | None:
    """The job for the alternative solution, if the user has moved to one."""
    if not is_slid(context.scene):
        return None
    try:
        request, pair = context.request.exact, chosen_pair(context)
        if null_direction(request, pair) is None:
            return None
    except Refusal:
        return None  # the fit's own layer says why
    return Job(slid_solution, (request, pair, option(context.scene, SLIDE)))


def _slid(context: Context) -> Iterator[Mark]:
    if (source := slid_source(context)) is None:
        return
    picture = picture_of(context.scene)
    if picture == "curve":
        yield Line(*curve_of(context, source), 2.5, color=COLOR, label=LABEL)
    elif picture == "surface":
        x, y, values = surface(source, slice_of(context), context.viewport.limits, context.viewport.aspect)
        lines = contour_lines(x, y, values, *np.linspace(values.min(), values.max(), 9)[1:-1])
        yield Line(*lines.T, color=COLOR, label=LABEL)
    else:
        yield from _moved_predictions(context, source)


def _moved_predictions(context: Context, source: Job) -> Iterator[Mark]:
    placed = against_actual(source, context.request.sample)
    before = predictions(Job(solution_of, (context.request.exact,)), context.request.sample)
    held_out = (placed.sets != TRAIN) & in_sight(context.scene, placed.sets)
    x, y = placed.x[held_out], placed.y[held_out]
    if held_out.any():
        yield Line(*Line.between(before[held_out], y, x, y), 1.0, color=COLOR)
        yield Points(x, y, color=COLOR, label=LABEL)
    else:
        yield Note("Only held-out predictions slide; none is in sight.")


def has_slide(scene: Scene) -> bool:
    """Whether to show the slider. It stays once it has been moved, even back to 0."""
    is_set = SLIDE.name in dict(scene.display.options.pairs)
    return is_set and scene.task == "regression" and bool(model_of(scene).linear)


def is_slid(scene: Scene) -> bool:
    return has_slide(scene) and option(scene, SLIDE) != 0


OVERLAY = Overlay(80, is_slid, Layer(_slid))

"""Draws what a classifier's decision depends on: its margin, its threshold or its memorized points."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.data.contributions import row_weights
from linviz.analysis.data.regions import boundary, margin_lines, outputs_on
from linviz.analysis.data.slices import RowPositions
from linviz.analysis.fitting.fit import predictions
from linviz.analysis.fitting.training import Solution
from linviz.base.numbers import count_of, number
from linviz.catalog.parameters import Parameter, Value
from linviz.core.arrays import Matrix
from linviz.scene.scene import Scene
from linviz.scene.tables.table import TRAIN
from linviz.views.marks import Grip, Handle, Line, Mark, Note, Points, Text
from linviz.views.parts.class_plane import plane_placer, region_plane
from linviz.views.parts.counting import with_threshold
from linviz.views.parts.framing import has_regions
from linviz.views.parts.rows import FEW, NOTICES, in_sight, point_size, slots_of
from linviz.views.view import Context, Layer, Overlay, has_threshold, model_of, option

THRESHOLD_HANDLE: Parameter[bool] = Parameter(
    "threshold-handle", "Threshold handle", "switch", True, "Between two classes, a handle that moves the boundary."
)
MARGINS: Parameter[bool] = Parameter(
    "margins",
    "Margins",
    "switch",
    True,
    "A point beyond its class's margin line costs nothing. "
    "Only the support vectors, on it or short of it, shape the boundary.",
)


def margin_of(context: Context) -> float | None:
    return context.request.settings[context.model.margin.width] if context.model.margin else None


def threshold_of(context: Context) -> float | None:
    """None unless the model has a threshold and two classes to put it between."""
    if context.model.threshold and len(context.source.result().label_indices) == 2:
        return context.request.settings[context.model.threshold.parameter]
    return None


def set_threshold(scene: Scene, score: float) -> Scene:
    return with_threshold(scene, round(float(score), 2) + 0.0)


def decision_options(scene: Scene) -> list[Parameter[Value]]:
    return [MARGINS] if model_of(scene).margin else []


def decision_marks(context: Context, placed: RowPositions) -> Iterator[Mark]:
    """Halos behind the support vectors, or behind the rows that a memorizing model recognizes."""
    size = 2.1 * point_size(context, len(placed.x))
    if margin_of(context) and option(context.scene, MARGINS) and len(placed.x) <= FEW:
        support = np.flatnonzero(placed.sets == TRAIN)[row_weights(context.source, context.request) > 0]
        label = count_of(len(support), "support vector")
        yield Points(placed.x[support], placed.y[support], size=size, color="muted", alpha=0.35, label=label)
    if context.model.abstention:
        answers = predictions(context.source, context.request.sample)
        for index, slot in enumerate(slots_of(context).values() if len(placed.x) <= FEW else ()):
            known = (answers == index) & in_sight(context.scene, placed.sets)
            yield Points(placed.x[known], placed.y[known], size=size, color=slot, alpha=0.3)
        if option(context.scene, NOTICES):
            yield Note(context.model.abstention)


def _nearest_point(context: Context, line: Matrix, across: float, up: float) -> tuple[float, float] | None:
    """The point of a line nearest to a position given as fractions of the plot."""
    apart = np.hypot(context.viewport.x.share(line[:, 0]) - across, context.viewport.y.share(line[:, 1]) - up)
    if np.isnan(apart).all():
        return None
    x, y = line[np.nanargmin(apart)]
    return x, y


def _margins(context: Context) -> Iterator[Mark]:
    if (margin := margin_of(context)) and option(context.scene, MARGINS) and (plane := region_plane(context)):
        slots, viewport = list(slots_of(context).values()), context.viewport
        lines = margin_lines(context.source, plane, viewport.limits, viewport.aspect, margin)
        for index, line in lines.items():
            yield Line(line[:, 0], line[:, 1], 1.5, True, color=slots[index])
        if lines and (at := _nearest_point(context, np.concatenate(list(lines.values())), 0.8, 0.1)):
            yield Text(*at, "margin", (0, 0.5), (6, 0), color="muted")


def _threshold_options(scene: Scene) -> list[Parameter[Value]]:
    return [THRESHOLD_HANDLE] if has_threshold(scene) else []


def _threshold_handle(context: Context) -> Iterator[Mark]:
    """Dragging it makes the score under the pointer the threshold, so the boundary follows the pointer."""
    if not option(context.scene, THRESHOLD_HANDLE) or (threshold := threshold_of(context)) is None:
        return
    solution: Solution = context.source.result()
    at, viewport = region_plane(context), context.viewport
    if at is None:
        return

    def drag(scene: Scene, grip: Grip) -> Scene:
        assert solution.model.threshold
        outputs = outputs_on(solution, at, np.array([grip.x]), np.array([grip.y]))
        return set_threshold(scene, solution.model.threshold.measure(solution.positive_last(outputs))[0])

    # The points crowd the middle, so the handle keeps to one side.
    line = boundary(context.source, at, viewport.limits, viewport.aspect)
    if spot := _nearest_point(context, line, 0.4, 0.75):
        yield Handle(*spot, drag)
        # The label takes the corner on the right that the boundary does not run through.
        away = line - spot
        distances = np.hypot(*away.T)
        run, rise = away[np.where(distances > 0, distances, np.inf).argmin()]
        down = 1 if run * rise > 0 else -1
        yield Text(*spot, f"t = {number(threshold)}", (0, (1 - down) / 2), (8, 4 * down), True)


MARGIN_OVERLAY = Overlay(50, has_regions, Layer(_margins), decision_options, behind=True)
HALO_OVERLAY = Overlay(
    60, has_regions, Layer(lambda context: decision_marks(context, plane_placer(context).result())), behind=True
)
THRESHOLD_OVERLAY = Overlay(70, has_regions, Layer(_threshold_handle), _threshold_options)

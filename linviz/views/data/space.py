"""In three dimensions: a regression's surface over two features, or a classifier's planes among three."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linviz.analysis.data.slices import Group, RowPositions, input_names, joined
from linviz.analysis.data.space import (
    LINEARITY_TOLERANCE,
    Cloud,
    Space,
    cloud,
    fitted_mesh,
    in_space,
    residuals_3d,
    separation,
)
from linviz.analysis.fitting.rows import plotted_name
from linviz.catalog.parameters import Parameter, Value
from linviz.core.arrays import Mask, Matrix
from linviz.jobs.job import Job
from linviz.scene.formulas.columns import target_name
from linviz.scene.scene import Scene
from linviz.scene.sources import is_supervised
from linviz.views.axes import Axis
from linviz.views.marks import Area, Line, Mark, Note, Points, Text
from linviz.views.parts.box import Box, box_frame
from linviz.views.parts.camera import Angles
from linviz.views.parts.captions import describe_model
from linviz.views.parts.framing import numeric_features
from linviz.views.parts.query import row_name
from linviz.views.parts.rows import excluded_in_sight, excluded_points, styled
from linviz.views.view import Context, Frame, Layer, View, option

ANGLES = Angles.named("surface-", -35.0, 22.0)
STICKS: Parameter[bool] = Parameter(
    "sticks", "Residuals", "switch", True, "Each runs upright from a point to the fit. Up to 500 rows have them."
)
MOST_STICKS = 500
BEHIND = 0.55
"""The opacity of a point that is seen through the surface."""
ROOM_FOR_PLANE, ROOM = 4.0, 0.15
"""The space above and below the points, in multiples of their range: the most for a plane, and the usual."""
FEW = 12
"""So few rows get bold sticks, and their names if they have any."""
PLACES = (("x", "Across"), ("y", "Deep"), ("z", "Up"))


def _feature_count(scene: Scene) -> int:
    return 2 if scene.task == "regression" else 3


def box_axis_options(scene: Scene) -> list[Parameter[str]]:
    names = numeric_features(scene)
    choices = tuple((name, name) for name in names)
    return [
        Parameter(f"surface-{key}", label, "choice", name, "The feature on this axis of the box.", choices=choices)
        for (key, label), name in zip(PLACES[: _feature_count(scene)], names, strict=False)
    ]


def box_features(scene: Scene) -> list[str]:
    """The features on the axes. One that is chosen twice is replaced by an unused one."""
    names, count = numeric_features(scene), _feature_count(scene)
    return list(dict.fromkeys([*(option(scene, one) for one in box_axis_options(scene)), *names[:count]]))[:count]


def _space(context: Context) -> Space:
    scene, sample = context.scene, context.request.sample
    inputs = tuple(input_names(sample).index(plotted_name(scene.columns, name)) for name in box_features(scene))
    return Space(sample, inputs, scene.display.test_revealed)


def _frame(context: Context) -> Frame:
    scene = context.scene
    others = len(scene.columns.features) - _feature_count(scene)
    held = f" ({others:,} other features at their means)" if others > 1 else " (1 other feature at its mean)"
    return box_frame(f"{target_name(scene.columns)}: {describe_model(scene)}{held if others > 0 else ''}")


def box_axis(scene: Scene, name: str, values: Matrix) -> Axis:
    axis = Axis.around(plotted_name(scene.columns, name), values, 0.02).rounded(20)
    return replace(axis, scale="date") if scene.data.table[name].kind == "date" else axis


def cloud_points(context: Context, box: Box, shown: Cloud, chosen: Mask, *, in_front: bool) -> Iterator[Mark]:
    x, y = box.project(shown.points)
    labels = shown.target if context.scene.task == "classification" else np.zeros(len(x))
    for label in np.unique(labels):
        for row_set in np.unique(shown.sets[labels == label]):
            among = chosen & (labels == label) & (shown.sets == row_set)
            points = styled(context, Group(int(row_set), int(label), x[among], y[among], shown.ids[among]), len(x))
            yield points if in_front else replace(points, label="", alpha=BEHIND * points.alpha)


def _excluded(context: Context) -> RowPositions:
    return excluded_in_sight(context, Job(in_space, (context.source, *_space(context))))


def _all_points(context: Context, shown: Cloud) -> Matrix:
    return np.vstack([shown.points, np.column_stack(_excluded(context)[:3])])


def _walls_and_excluded(context: Context, box: Box) -> Iterator[Mark]:
    yield from box.walls()
    x, y = box.project(np.column_stack(_excluded(context)[:3]))
    yield from excluded_points(context, _excluded(context)._replace(x=x, y=y))


def cloud_highlights(context: Context, box: Box, shown: Cloud) -> Iterator[Mark]:
    if context.selection:
        chosen = np.array([int(row) in context.selection for row in shown.ids], dtype=bool)
        yield Points(*box.project(shown.points[chosen]), size=20, color="accent", alpha=0.45)
    if context.hover and context.hover.row is not None:
        yield Points(*box.project(shown.points[shown.ids == context.hover.row]), size=20, color="accent", alpha=0.3)
    if shown.total > len(shown.ids):
        yield Note(f"{len(shown.ids):,} of the {shown.total:,} rows are drawn. The fit is not affected.")


def _is_plane(mesh: Matrix) -> bool:
    heights = mesh[..., 2]
    bends = (np.diff(np.diff(heights, axis=one), axis=other) for one, other in ((0, 0), (0, 1), (1, 1)))
    return all(np.abs(bend).max() <= LINEARITY_TOLERANCE * np.ptp(heights) for bend in bends)


def _regression(context: Context) -> Iterator[Mark]:
    scene, space = context.scene, _space(context)
    ends = residuals_3d(context.source, space)
    shown = cloud(space)._replace(points=ends[:, 1])
    held = _all_points(context, shown)
    floor = [box_axis(scene, name, held[:, at]) for at, name in enumerate(box_features(scene))]
    mesh = fitted_mesh(context.source, space, tuple((axis.low, axis.high) for axis in floor))
    # The box makes room for a plane. A curved surface leaves it, so that the axis stays put as the degree changes.
    usual, most = (Axis.around("", shown.points[:, 2], room) for room in (ROOM, ROOM_FOR_PLANE))
    plane = mesh[..., 2].clip(most.low, most.high).ravel() if _is_plane(mesh) else np.empty(0)
    heights = np.concatenate([held[:, 2], [usual.low, usual.high], plane])
    box = Box(context, ANGLES, [*floor, box_axis(scene, str(scene.columns.target), heights)])
    ends = np.clip(ends, box.low, box.high)
    # A point is in front if it is on the viewer's side of the surface, which is taken to be flat near it.
    slopes = [np.nan_to_num(np.gradient(mesh[..., 2], axis=at) / np.gradient(mesh[..., at], axis=at)) for at in (0, 1)]
    cells = ((shown.points - box.low) / (box.high - box.low) * (len(mesh) - 1))[:, :2].round().astype(np.intp)
    facing = box.toward[2] - box.toward[:2] @ np.array(slopes)[:, cells[:, 0], cells[:, 1]]
    in_front = (ends[:, 1, 2] - ends[:, 0, 2]) * facing >= 0
    mesh = box.trimmed(mesh)

    def rows(*, near: bool) -> Iterator[Mark]:
        chosen = in_front == near
        if option(scene, STICKS) and len(ends) <= MOST_STICKS:
            yield Line(*box.polylines(ends[chosen]), 3.0 if len(ends) <= FEW else 1.0, alpha=0.7)
        yield from cloud_points(context, box, shown, chosen, in_front=near)

    yield from _walls_and_excluded(context, box)
    yield from rows(near=False)
    yield box.facets(mesh, "fit", alpha=0.3)
    lines = np.concatenate([mesh[::2], mesh.swapaxes(0, 1)[::2]])
    yield Line(*box.polylines(lines), 1.0, color="fit", alpha=0.4)
    yield Line(*box.polylines(np.array([mesh[0], mesh[-1], mesh[:, 0], mesh[:, -1]])), 2.0, color="fit")
    yield from rows(near=True)
    if scene.columns.label and len(ends) <= FEW:
        for x, y, row in zip(*box.project(shown.points), shown.ids, strict=True):
            yield Text(x, y, row_name(scene, row), (0, 1), (6, -3))
    yield from cloud_highlights(context, box, shown)


def _classification(context: Context) -> Iterator[Mark]:
    scene, space = context.scene, _space(context)
    shown = cloud(space)
    axes = [box_axis(scene, name, _all_points(context, shown)[:, at]) for at, name in enumerate(box_features(scene))]
    box, found = Box(context, ANGLES, axes), separation(context.source, space, tuple((a.low, a.high) for a in axes))
    in_front = np.ones(len(shown.ids), dtype=bool)
    yield from _walls_and_excluded(context, box)
    if found is None:
        yield Note("Only the points are drawn: the boundary is made of planes only for a linear model of degree 1.")
    elif not found.polygons:
        yield Note("One class wins in the whole box, so no boundary passes through it.")
    else:
        # Regions are convex, so a line of sight that ends in the region where it began has crossed no plane.
        in_front = found.winners(shown.points) == found.winners(box.exits(shown.points))
        yield from cloud_points(context, box, shown, ~in_front, in_front=False)
        outlines = [np.column_stack(box.project(np.vstack([polygon, polygon[0]]))) for polygon in found.polygons]
        alpha = 0.3 if len(outlines) <= 3 else 0.1
        yield from (Area(*Line.through(outline), color="muted", alpha=alpha) for outline in outlines)
        yield Line(*Line.through(joined(outlines)), 1.5)
    yield from cloud_points(context, box, shown, in_front, in_front=True)
    yield from cloud_highlights(context, box, shown)


def _picture(context: Context) -> Iterator[Mark]:
    return _regression(context) if context.scene.task == "regression" else _classification(context)


def _options(scene: Scene) -> list[Parameter[Value]]:
    axes = box_axis_options(scene) if len(numeric_features(scene)) > _feature_count(scene) else []
    return [*axes, *([STICKS] if scene.task == "regression" else []), *ANGLES]


VIEW = View(
    "surface",
    "Surface in 3D",
    "With two features a linear fit is a plane, and with three so is a linear boundary. Drag to turn it.",
    lambda scene: is_supervised(scene.task) and len(numeric_features(scene)) >= _feature_count(scene),
    _frame,
    (Layer(_picture),),
    _options,
)

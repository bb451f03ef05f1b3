"""Least squares as a projection, in a picture that can be turned."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.mechanics.column_space import ColumnSpace, column_space
from linviz.analysis.text.numbers import number
from linviz.analysis.weights.equation import design_names
from linviz.catalog.parameters import Parameter
from linviz.core.arrays import Vector
from linviz.jobs.requests import expansion_of
from linviz.scene.edits import set_option
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.marks import Area, Arrow, Backdrop, Color, Grip, Line, Mark, Text
from linviz.views.parts.captions import shortened
from linviz.views.view import Context, Frame, Layer, View, model_of, option

TURN: Parameter[float] = Parameter(
    "turn", "Turn", "linear", -45.0, "Degrees around the upright. Dragging sideways changes it too.", -180, 180
)
TILT: Parameter[float] = Parameter(
    "tilt", "Tilt", "linear", 25.0, "Degrees above the plane. Dragging up or down changes it too.", -90, 90
)
ROW_AXES: Parameter[bool] = Parameter(
    "row-axes", "Axes of the rows", "switch", True, "With three points, the direction of each one's own target."
)
DEGREES_PER_UNIT = 110.0
COLUMN_LENGTH = 0.4
"""Lengths are in units of ‖y‖. Only a column's direction matters, so all are drawn alike."""
MARGIN = 0.12
MOST_NAMED = 4


def _turned(scene: Scene, grip: Grip) -> Scene:
    turn = (option(scene, TURN) + DEGREES_PER_UNIT * grip.dx + 180) % 360 - 180
    tilt = min(max(option(scene, TILT) - DEGREES_PER_UNIT * grip.dy, TILT.low), TILT.high)
    return set_option(set_option(scene, TURN, round(turn, 1)), TILT, round(tilt, 1))


class Camera:
    """Looks at one point from afar, so that there is no perspective."""

    def __init__(self, scene: Scene, middle: Vector) -> None:
        turn, tilt = np.radians([option(scene, TURN), option(scene, TILT)])
        right, away = np.array([np.cos(turn), -np.sin(turn), 0]), np.array([np.sin(turn), np.cos(turn), 0])
        self._screen = np.array([right, np.sin(tilt) * away + np.cos(tilt) * np.array([0, 0, 1])])
        self._middle = middle

    def __call__(self, *points: Vector) -> tuple[Vector, Vector]:
        x, y = self._screen @ (np.array(points) - self._middle).T
        return x, y

    def arrow(self, end: Vector, name: str, color: Color, width: float) -> Iterator[Mark]:
        (x0, x1), (y0, y1) = self(0 * end, end)
        right, up = np.array([x1 - x0, y1 - y0]) / (np.hypot(x1 - x0, y1 - y0) or 1)
        yield Arrow((x0, y0), (x1, y1), width, color=color)
        yield Text(x1, y1, name, ((1 - right) / 2, (1 + up) / 2), (5 * right, -5 * up), width > 2.5, color=color)


def _space(context: Context) -> ColumnSpace:
    return column_space(context.source, context.request)


def _frame(context: Context) -> Frame:
    space = _space(context)
    title = f"y and the {'plane' if space.rank == 2 else 'line'} of the columns"
    return Frame(title, Axis.hidden(-0.72, 0.72), Axis.hidden(-0.56, 0.56), key="projection", equal=True)


def _span(camera: Camera, rank: int, low: Vector, high: Vector) -> Iterator[Mark]:
    (left, near, _), (right, far, _) = low, high
    if rank == 1:
        yield Line(
            *camera(np.array([left - 0.2, 0, 0]), np.array([right + 0.2, 0, 0])), width=6.0, color="series0", alpha=0.25
        )
        return
    corners = np.array([[left, near, 0], [right, near, 0], [right, far, 0], [left, far, 0]])
    yield Area(*camera(*corners), color="series0", alpha=0.13)
    shares = np.linspace(0, 1, 7)[:, None]
    starts = np.vstack([corners[0] + shares * (corners[end] - corners[0]) for end in (1, 3)])
    ends = starts + np.repeat([corners[3] - corners[0], corners[1] - corners[0]], len(shares), axis=0)
    yield Line(*Line.between(*camera(*starts), *camera(*ends)), 1.0, color="series0", alpha=0.25)


def _picture(context: Context) -> Iterator[Mark]:
    space, request = _space(context), context.request
    length = float(np.linalg.norm(space.target))
    y, fitted = space.target / length, space.fitted / length
    foot = y * [1, 1, 0]
    used = np.flatnonzero(space.columns.any(axis=1))[:MOST_NAMED]
    columns = COLUMN_LENGTH * space.columns[used] / np.linalg.norm(space.columns[used], axis=1, keepdims=True)
    held = np.vstack([np.zeros(3), y, columns])
    low, high = held.min(axis=0) - MARGIN, held.max(axis=0) + MARGIN
    camera = Camera(context.scene, (low + high) / 2)
    yield Backdrop(_turned)
    yield from _span(camera, space.rank, low, high)
    for row, direction in enumerate(space.row_axes if option(context.scene, ROW_AXES) else (), 1):
        (x0, x1), (y0, y1) = camera(np.zeros(3), 0.3 * direction)
        yield Line((x0, x1), (y0, y1), 1.0, color="muted", alpha=0.6)
        yield Text(x1, y1, f"y{'₁₂₃'[row - 1]}", (0.5, float(y1 > y0)), tidy=False, color="muted")
    if np.abs(fitted).max() < 100:  # a diverging solver's fit is left out
        yield from _fit(camera, y, foot, fitted, length)
    yield from camera.arrow(y, "y", "ink", 3.5)
    names = design_names(request.sample, expansion_of(request.settings))
    for index, column in zip(used, columns, strict=True):
        yield from camera.arrow(column, shortened(names[index], 14).replace("intercept", "ones"), "series0", 2.0)


def _fit(camera: Camera, y: Vector, foot: Vector, fitted: Vector, length: float) -> Iterator[Mark]:
    """A penalty, or a solver on its way, leaves ŷ short of the foot of the perpendicular."""
    residual = y - fitted
    if np.linalg.norm(fitted - foot) > 1e-4:
        yield Line(*camera(y, foot), width=1.2, dashed=True, color="muted", label="perpendicular")
    if y[2] > 1e-9 and foot.any():
        side = min(0.06, y[2] / 2)
        up, back = np.array([0, 0, side]), -side * foot / np.linalg.norm(foot)
        yield Line(*camera(foot + up, foot + up + back, foot + back), width=1.2, color="muted")
    size = float(np.linalg.norm(residual))
    label = f"‖y − ŷ‖ = {number(length * size if size > 1e-12 else 0.0)}"
    yield Line(*camera(fitted, y), width=3.0, color="other", label=label)
    yield from camera.arrow(fitted, "ŷ", "fit", 3.5)


VIEWS = (
    View(
        "projection",
        "Projection",
        "Every Xβ lies in the plane of the columns; least squares takes the one nearest y, so the residual is "
        "perpendicular.",
        lambda scene: scene.task == "regression" and model_of(scene).linear,
        _frame,
        (Layer(_picture),),
        lambda scene: [TURN, TILT, ROW_AXES],
    ),
)

"""Least squares as an orthogonal projection, in a 3D picture that can be rotated."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.mechanics.column_space import ColumnSpace, column_space
from linviz.analysis.weights.equation import design_names
from linviz.base.numbers import number
from linviz.catalog.parameters import Parameter
from linviz.core.arrays import Vector
from linviz.jobs.requests import FitRequest, expansion_of
from linviz.scene.formulas.columns import listed_terms, term_title
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.marks import Area, Arrow, Color, Line, Mark, Text
from linviz.views.parts.camera import Angles, Camera
from linviz.views.parts.captions import shortened
from linviz.views.parts.framing import PROBED_ROWS
from linviz.views.view import Context, Frame, Layer, View, model_of, option

ANGLES = Angles.named("", -45.0, 25.0)
ROW_AXES: Parameter[bool] = Parameter(
    "row-axes", "Axes of the rows", "switch", True, "With three points, the direction of each one's own target."
)
COLUMN_LENGTH = 0.4
"""Lengths are in units of ‖y‖. Only a column's direction matters, so all are drawn alike."""
VISIBLE_GAP, EXACT_FIT, ROUNDING = 1e-4, 1e-9, 1e-12
"""Tolerances for drawing the gap from ŷ to the projection, marking the right angle, and printing 0."""
MARGIN = 0.12
MOST_NAMED = 4


def _arrow(camera: Camera, end: Vector, name: str, color: Color, width: float) -> Iterator[Mark]:
    (x0, x1), (y0, y1) = camera(0 * end, end)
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
    camera = Camera(context.scene, ANGLES, (low + high) / 2)
    yield ANGLES.backdrop
    yield from _span(camera, space.rank, low, high)
    for row, direction in enumerate(space.row_axes if option(context.scene, ROW_AXES) else (), 1):
        (x0, x1), (y0, y1) = camera(np.zeros(3), 0.3 * direction)
        yield Line((x0, x1), (y0, y1), 1.0, color="muted", alpha=0.6)
        yield Text(x1, y1, f"y{'₁₂₃'[row - 1]}", (0.5, float(y1 > y0)), tidy=False, color="muted")
    if np.abs(fitted).max() < 100:  # a diverging solver's fit is left out
        yield from _fit(camera, y, foot, fitted, length)
    yield from _arrow(camera, y, "y", "ink", 3.5)
    names = design_names(request.sample, expansion_of(request.settings))
    for index, column in zip(used, columns, strict=True):
        yield from _arrow(camera, column, shortened(names[index], 14).replace("intercept", "ones"), "series0", 2.0)


def _fit(camera: Camera, y: Vector, foot: Vector, fitted: Vector, length: float) -> Iterator[Mark]:
    """Draw ŷ and the residual. With a penalty or an unfinished solver, ŷ is not the orthogonal projection."""
    residual = y - fitted
    if np.linalg.norm(fitted - foot) > VISIBLE_GAP:
        yield Line(*camera(y, foot), width=1.2, dashed=True, color="muted", label="perpendicular")
    if y[2] > EXACT_FIT and foot.any():
        side = min(0.06, y[2] / 2)
        up, back = np.array([0, 0, side]), -side * foot / np.linalg.norm(foot)
        yield Line(*camera(foot + up, foot + up + back, foot + back), width=1.2, color="muted")
    size = float(np.linalg.norm(residual))
    label = f"‖y − ŷ‖ = {number(length * size if size > ROUNDING else 0.0)}"
    yield Line(*camera(fitted, y), width=3.0, color="other", label=label)
    yield from _arrow(camera, fitted, "ŷ", "fit", 3.5)


def _suits(scene: Scene) -> bool:
    """Once on show it stays while the degree is turned, and says why it cannot draw."""
    if not model_of(scene).is_linear_regression or len(scene.columns.features) > 2:
        return False
    return "projection" in scene.display.views or _may_span_a_plane(scene)


def _may_span_a_plane(scene: Scene) -> bool:
    """Judged from the first rows, as the design is not at hand. Two features may be one in two units."""
    columns = [scene.data.table[name] for name in scene.columns.features]
    expansion, texts = expansion_of(FitRequest.of(scene).settings), {one.name for one in columns if one.kind == "text"}
    count = expansion.term_count(tuple(term_title(term) in texts for term in listed_terms(scene.columns)))
    if count == len(columns) == 2 and expansion.has_ones:
        first_rows = np.nan_to_num([one.values[:PROBED_ROWS] for one in columns])
        return bool(np.linalg.matrix_rank(np.diff(first_rows)) < 2) if first_rows.shape[1] > 1 else True
    return count + expansion.has_ones <= 2


VIEW = View(
    "projection",
    "Projection",
    "Every Xβ lies in the plane of the columns; least squares takes the one nearest y, so the residual is "
    "perpendicular.",
    _suits,
    _frame,
    (Layer(_picture),),
    lambda scene: [*ANGLES, ROW_AXES],
)

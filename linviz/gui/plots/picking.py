"""Hit testing: finds the handle, axis or rows under the pointer."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF

from linviz.core.arrays import Mask, Vector
from linviz.gui.plots.plot import Plot
from linviz.views.marks import Backdrop, Handle, Points, Rule

POINT_REACH = 9.0
RULE_REACH = 6.0
"""Hit radii, in pixels at normal scale."""


def has_rows(plot: Plot) -> bool:
    return plot.content.frame.plane is not None or any(
        isinstance(m, Points) and m.ids is not None for m in plot.content.marks
    )


def handle_at(plot: Plot, at: QPointF) -> Handle | Rule | None:
    on, marks = plot.projection, list(plot.content.marks)[::-1] if plot.projection.is_near(at, RULE_REACH) else []
    for mark in marks:
        if isinstance(mark, Handle) and QLineF(on.point(mark.x, mark.y), at).length() <= on.style.zoom * (
            mark.size / 2 + 3
        ):
            return mark
    for mark in marks:
        if isinstance(mark, Rule) and mark.drag:
            offset = on.rule_point(mark) - at
            if abs(offset.y() if mark.x is None else offset.x()) <= on.style.zoom * RULE_REACH:
                return mark
    return None


def axes_at(plot: Plot, at: QPointF) -> tuple[bool, bool]:
    """Whether a zoom at this place acts on x, and whether on y: on both inside the plot, and beside it on one."""
    rect, frame = plot.projection.rect, plot.content.frame
    if rect.contains(at):
        return plot.content.can_move, plot.content.can_move
    is_under = at.y() > rect.bottom() and rect.left() <= at.x() <= rect.right()
    is_outside = at.x() < rect.left() if plot.y_side == "left" else at.x() > rect.right()
    is_beside = is_outside and rect.top() <= at.y() <= rect.bottom()
    return is_under and frame.x.is_drawn, is_beside and frame.y.is_drawn


def backdrop_of(plot: Plot) -> Backdrop | None:
    return next((mark for mark in plot.content.marks if isinstance(mark, Backdrop)), None)


def row_at(plot: Plot, at: QPointF) -> int | None:
    reach = POINT_REACH * plot.projection.style.zoom
    nearest, best = None, reach**2
    for ids, x, y in _rows_in(plot, _square(at, reach)):
        squares = (x - at.x()) ** 2 + (y - at.y()) ** 2
        if len(ids) and squares.min() <= best:
            nearest, best = int(ids[squares.argmin()]), squares.min()
    return nearest


def rows_in_box(plot: Plot, box: QRectF) -> frozenset[int]:
    return frozenset(row for ids, _, _ in _rows_in(plot, box) for row in ids.astype(int).tolist())


def rows_along(plot: Plot, start: QPointF, end: QPointF, reach: float) -> frozenset[int]:
    """The rows within `reach` of a segment. A fast stroke arrives as a few long segments."""
    dx, dy, reach = end.x() - start.x(), end.y() - start.y(), reach * plot.projection.style.zoom

    def is_near(x: Vector, y: Vector) -> Mask:
        along = np.clip(((x - start.x()) * dx + (y - start.y()) * dy) / (dx * dx + dy * dy or 1), 0, 1)
        return np.asarray(np.hypot(x - start.x() - along * dx, y - start.y() - along * dy) <= reach)

    rows = _rows_in(plot, _square(start, reach).united(_square(end, reach)))
    return frozenset(row for ids, x, y in rows for row in ids[is_near(x, y)].astype(int).tolist())


def _rows_in(plot: Plot, box: QRectF) -> Iterator[tuple[Vector, Vector, Vector]]:
    """The ids and pixel positions of the rows in a box. Only those rows are converted to pixels."""
    corners = plot.projection.values(box.topLeft()), plot.projection.values(box.bottomRight())
    (left, right), (bottom, top) = (sorted(pair) for pair in zip(*corners, strict=True))
    for mark in plot.content.marks:
        if isinstance(mark, Points) and mark.ids is not None:
            x, y = np.asarray(mark.x), np.asarray(mark.y)
            inside = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
            yield mark.ids[inside], *plot.projection.pixels(x[inside], y[inside])


def _square(center: QPointF, reach: float) -> QRectF:
    return QRectF(center.x() - reach, center.y() - reach, 2 * reach, 2 * reach)

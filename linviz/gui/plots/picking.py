"""What lies under the pointer."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from linviz.core.arrays import Mask, Vector
from linviz.gui.plots.plot import Plot
from linviz.gui.plots.shapes import rule_ends
from linviz.views.marks import Backdrop, Handle, Points, Rule

POINT_REACH = 9.0
RULE_REACH = 6.0


def has_rows(plot: Plot) -> bool:
    return plot.frame.plane is not None or any(isinstance(m, Points) and m.ids is not None for m in plot.marks)


def handle_at(plot: Plot, at: QPointF) -> Handle | Rule | None:
    marks = list(plot.marks)[::-1]
    for mark in marks:
        if isinstance(mark, Handle) and _distance(plot.layout.point(mark.x, mark.y), at) <= mark.size / 2 + 3:
            return mark
    for mark in marks:
        if isinstance(mark, Rule) and mark.drag:
            offset = rule_ends(plot.layout, mark)[0] - at
            if abs(offset.y() if mark.x is None else offset.x()) <= RULE_REACH:
                return mark
    return None


def backdrop_of(plot: Plot) -> Backdrop | None:
    return next((mark for mark in plot.marks if isinstance(mark, Backdrop)), None)


def row_at(plot: Plot, at: QPointF) -> int | None:
    nearest, best = None, POINT_REACH**2
    for ids, x, y in _rows_in(plot, _square(at, POINT_REACH)):
        squares = (x - at.x()) ** 2 + (y - at.y()) ** 2
        if len(ids) and squares.min() <= best:
            nearest, best = int(ids[squares.argmin()]), squares.min()
    return nearest


def rows_in_box(plot: Plot, box: QRectF) -> frozenset[int]:
    return _ids(plot, box, lambda x, y: np.ones(len(x), dtype=bool))


def rows_along(plot: Plot, start: QPointF, end: QPointF, reach: float) -> frozenset[int]:
    """A quick stroke arrives as a few long segments, and must miss nothing in between."""
    dx, dy = end.x() - start.x(), end.y() - start.y()

    def is_near(x: Vector, y: Vector) -> Mask:
        along = np.clip(((x - start.x()) * dx + (y - start.y()) * dy) / (dx * dx + dy * dy or 1), 0, 1)
        return np.asarray(np.hypot(x - start.x() - along * dx, y - start.y() - along * dy) <= reach)

    return _ids(plot, _square(start, reach).united(_square(end, reach)), is_near)


def _ids(plot: Plot, box: QRectF, test: Callable[[Vector, Vector], Mask]) -> frozenset[int]:
    return frozenset(row for ids, x, y in _rows_in(plot, box) for row in ids[test(x, y)].astype(int).tolist())


def _rows_in(plot: Plot, box: QRectF) -> Iterator[tuple[Vector, Vector, Vector]]:
    """Ids with their pixels. The box is turned into values, so that only the few points in it are converted."""
    layout = plot.layout
    corners = layout.values(box.topLeft()), layout.values(box.bottomRight())
    (left, right), (bottom, top) = (sorted(pair) for pair in zip(*corners, strict=True))
    for mark in plot.marks:
        if isinstance(mark, Points) and mark.ids is not None:
            x, y = np.asarray(mark.x), np.asarray(mark.y)
            inside = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
            yield mark.ids[inside], layout.x_pixels(x[inside]), layout.y_pixels(y[inside])


def _square(center: QPointF, reach: float) -> QRectF:
    return QRectF(center.x() - reach, center.y() - reach, 2 * reach, 2 * reach)


def _distance(one: QPointF, other: QPointF) -> float:
    return math.hypot(one.x() - other.x(), one.y() - other.y())

"""Paints the marks that are not text."""

import math
from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPolygonF

from linviz.core.arrays import Vector
from linviz.gui.plots.easel import Easel, Place, path_through, pen
from linviz.gui.plots.images import crowd_image, heat_image, shade_image
from linviz.gui.plots.layout import Layout
from linviz.scene.generators import Limits
from linviz.views.marks import Area, Arrow, Handle, Heat, Line, Mark, Points, Rule, Shade

CROWD = 5000
"""More points than this are drawn as an image."""
MOST_EDGE_ARROWS = 200
UNSEEN = 0.08
"""Of a pixel."""


def paint_shape(easel: Easel, layout: Layout, mark: Mark) -> None:
    painter, color = easel.painter, easel.theme.color(mark.color, mark.alpha)
    match mark:
        case Line() if len(mark.x):
            x, y = _within_reach(layout.x_pixels(mark.x), layout.y_pixels(mark.y), layout.rect)
            x, y = _thinned(x, y) if easel.density else (x, y)
            painter.strokePath(path_through(x, y), pen(color, mark.width, mark.dashed))
        case Area() if len(mark.x):
            path = path_through(layout.x_pixels(mark.x), layout.y_pixels(mark.y))
            path.setFillRule(Qt.FillRule.WindingFill)
            painter.fillPath(path, color)
        case Points(size=int() | float() as size) if len(mark.x) == 1 and mark.ids is None:
            _marker(easel, layout, mark, mark.x[0], mark.y[0], size)
        case Points() if len(mark.x):
            _points(easel, layout, mark)
        case Shade():
            _image(easel, layout, shade_image(mark, easel.theme), mark.limits, smooth=True)
        case Heat() if np.size(mark.values):
            _image(easel, layout, heat_image(mark), mark.limits, smooth=False)
        case Arrow():
            _arrow(easel, layout, mark)
        case Rule():
            easel.line(*rule_ends(layout, mark), color, mark.width, mark.dashed)
        case Handle():
            _marker(easel, layout, mark, mark.x, mark.y, mark.size)


def rule_ends(layout: Layout, rule: Rule) -> tuple[QPointF, QPointF]:
    rect = layout.rect
    if rule.x is not None:
        x = layout.x_pixel(rule.x)
        x = min(max(x, rect.left() + 1), rect.right() - 1) if rule.drag else x
        return QPointF(x, rect.top()), QPointF(x, rect.bottom())
    y = layout.y_pixel(rule.y or 0.0)
    y = min(max(y, rect.top() + 1), rect.bottom() - 1) if rule.drag else y
    return QPointF(rect.left(), y), QPointF(rect.right(), y)


def _within_reach(x: Vector, y: Vector, rect: QRectF) -> tuple[Vector, Vector]:
    """Stroking costs as much off the plot as on it, so stretches that stay beyond the top or bottom are dropped."""
    for beyond in (y < rect.top() - 5, y > rect.bottom() + 5):
        if len(y) > 2 and beyond.any():
            y = y.copy()
            y[1:-1][beyond[:-2] & beyond[1:-1] & beyond[2:]] = np.nan
    return x, y


def _thinned(x: Vector, y: Vector) -> tuple[Vector, Vector]:
    """Twice, drop every other point where it lies on the chord between its neighbors."""
    for _ in range(2 * (len(x) > 100)):
        back_x, back_y, on_x, on_y = (
            x[1:-1:2] - x[:-2:2],
            y[1:-1:2] - y[:-2:2],
            x[2::2] - x[1:-1:2],
            y[2::2] - y[1:-1:2],
        )
        is_straight = np.abs(back_x * on_y - back_y * on_x) < UNSEEN * np.hypot(back_x + on_x, back_y + on_y)
        kept = np.ones(len(x), dtype=bool)
        kept[1:-1:2] = ~(is_straight & (back_x * on_x + back_y * on_y >= 0))
        x, y = x[kept], y[kept]
    return x, y


def _marker(easel: Easel, layout: Layout, mark: Points | Handle, x: float, y: float, size: float) -> None:
    place = layout.x_pixel(x), layout.y_pixel(y)
    if math.isfinite(sum(place)):
        easel.symbols([place], mark.symbol, round(size, 1), mark.fill, mark.color, mark.alpha)


def _places(x: Vector, y: Vector) -> Iterator[Place]:
    return zip(x.tolist(), y.tolist(), strict=True)


def _points(easel: Easel, layout: Layout, points: Points) -> None:
    x, y, rect = layout.x_pixels(points.x), layout.y_pixels(points.y), layout.rect
    inside = (x >= rect.left()) & (x <= rect.right()) & (y >= rect.top()) & (y <= rect.bottom())
    if np.count_nonzero(inside) > CROWD:
        color = easel.theme.color(points.color, points.alpha)
        image = crowd_image(x - rect.left(), y - rect.top(), int(rect.width()), int(rect.height()), color)
        easel.painter.drawImage(QRectF(rect.left(), rect.top(), image.width(), image.height()), image)
    elif isinstance(points.size, np.ndarray):
        sizes = np.round(2 * np.nan_to_num(points.size)) / 2
        for size in np.unique(sizes[inside])[::-1].tolist():
            at = inside & (sizes == size)
            easel.symbols(_places(x[at], y[at]), points.symbol, size, points.fill, points.color, points.alpha)
    else:
        size = round(points.size, 1)
        easel.symbols(_places(x[inside], y[inside]), points.symbol, size, points.fill, points.color, points.alpha)
    if points.ids is not None and not inside.all():
        outside = np.flatnonzero(~inside & np.isfinite(x + y))
        outside = outside[:: 1 + len(outside) // MOST_EDGE_ARROWS]
        _edge_arrows(easel, rect, x[outside], y[outside], points)


def _edge_arrows(easel: Easel, rect: QRectF, x: Vector, y: Vector, points: Points) -> None:
    edge_x, edge_y = x.clip(rect.left() + 2, rect.right() - 2), y.clip(rect.top() + 2, rect.bottom() - 2)
    angles = 45 * np.round(np.degrees(np.arctan2(y - edge_y, x - edge_x)) / 45)
    for angle in np.unique(angles).tolist():

        def draw(painter: QPainter, angle: float = angle) -> None:
            painter.rotate(angle)
            painter.setPen(pen(easel.theme.color(points.color, 0.8), 1.4))
            painter.drawLine(QPointF(), QPointF(-11, 0))
            painter.drawPolyline([QPointF(-5, 4), QPointF(), QPointF(-5, -4)])

        at = angles == angle
        easel.stamp(("edge", angle, points.color), QRectF(-13, -13, 26, 26), draw, _places(edge_x[at], edge_y[at]))


def _image(easel: Easel, layout: Layout, image: QImage, limits: Limits, *, smooth: bool) -> None:
    left, right, bottom, top = limits
    target, source = QRectF(layout.point(left, top), layout.point(right, bottom)), QRectF(image.rect())
    if smooth:
        source.adjust(0.5, 0.5, -0.5, -0.5)
    if easel.density is None:
        # PDF and SVG viewers each choose their own way to enlarge an image, so leave them little to choose.
        factor = max(1, min(round(1.5 * target.width() / image.width()), 1500 // max(image.width(), image.height())))
        mode = Qt.TransformationMode.SmoothTransformation if smooth else Qt.TransformationMode.FastTransformation
        image = image.scaled(image.size() * factor, Qt.AspectRatioMode.IgnoreAspectRatio, mode)
        source = QRectF(source.topLeft() * factor, source.size() * factor)
    easel.painter.save()
    easel.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    easel.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    easel.painter.drawImage(target, image, source)
    easel.painter.restore()


def _arrow(easel: Easel, layout: Layout, arrow: Arrow) -> None:
    start, end = layout.point(*arrow.start), layout.point(*arrow.end)
    color = easel.theme.text_color(arrow.color, arrow.alpha)
    length = math.hypot(end.x() - start.x(), end.y() - start.y())
    if not length > 0.5:
        return
    head = (end - start) * (min(6 + 2.4 * arrow.width, length) / length)
    barb = QPointF(-head.y(), head.x()) * 0.42
    easel.line(start, end - head * 0.9, color, arrow.width)
    easel.painter.setPen(Qt.PenStyle.NoPen)
    easel.painter.setBrush(color)
    easel.painter.drawPolygon(QPolygonF([end, end - head + barb, end - head - barb]))
    easel.painter.setBrush(Qt.BrushStyle.NoBrush)

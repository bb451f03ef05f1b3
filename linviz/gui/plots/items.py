"""Which of pyqtgraph's items shows each kind of mark, and how it is brought up to date."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QGraphicsLineItem

from linviz.core.arrays import Vector
from linviz.gui.plots.facets import FacetsItem
from linviz.gui.plots.images import Bytes, crowd_counts, heat_colors, shade_colors
from linviz.gui.plots.labels import Placed, PlotLabel
from linviz.gui.plots.margin import Leader, show_leader
from linviz.gui.plots.projection import Projection
from linviz.gui.plots.style import Marker
from linviz.gui.plots.table import Table
from linviz.scene.tables.generators import Limits
from linviz.views.marks import Area, Arrow, Band, Boxes, Facets, Handle, Heat, Line, Mark, Points, Rule, Shade, Sheet

CROWD = 5000
"""More points than this are drawn as an image."""
MOST_EDGE_ARROWS = 200
TOLERANCE_PIXELS = 0.08
"""A curve's point is dropped if it is within this many pixels of the chord between its neighbors."""
JAGGED = 6
"""Qt is slow to fill the outline of a curve that is this many times as long as its plot is wide."""


class Kind(NamedTuple):
    make: Callable[[], Any]
    update: Callable[[Any, Any, Projection], None]


def parts_of(mark: Mark, on: Projection) -> Iterator[tuple[Kind, Mark]]:
    match mark:
        case Points(size=int() | float()) if len(mark.x) == 1 and mark.ids is None:
            if on.is_near(on.point(mark.x[0], mark.y[0]), 20):
                yield KINDS[Handle], mark
        case Points() if len(mark.x):
            across, up = on.x.axis.share(mark.x), on.y.axis.share(mark.y)
            inside = (across >= 0) & (across <= 1) & (up >= 0) & (up <= 1)
            yield KINDS[Points] if inside.sum() <= CROWD else CROWD_IMAGE, mark.among(inside)
            if mark.ids is not None and (outside := ~inside & np.isfinite(across + up)).any():
                yield from ((KINDS[Points], arrows) for arrows in _edge_arrows(mark, across[outside], up[outside], on))
        case Line() | Area() | Band() if not np.isfinite(mark.x).any():
            pass
        case Handle() if not on.is_near(on.point(mark.x, mark.y), 20):
            pass
        case _ if type(mark) in KINDS and not isinstance(mark, Points):
            yield KINDS[type(mark)], mark


def _line(item: pg.PlotCurveItem, line: Line, on: Projection) -> None:
    (x, y), (across, down) = on.coordinates(line.x, line.y), on.pixels(line.x, line.y)
    # Stroking costs as much off the plot as on it, so stretches that stay beyond the top or bottom are dropped.
    for beyond in (down < on.rect.top() - 5, down > on.rect.bottom() + 5):
        dropped = np.flatnonzero(beyond[:-2] & beyond[1:-1] & beyond[2:]) + 1
        y[dropped] = down[dropped] = np.nan
    kept = slice(None) if on.style.is_figure or len(x) < 100 else _simplified(across, down)
    pen = on.style.pen(line.color, line.alpha, line.width, line.dashed)
    length = np.nansum(np.abs(np.diff(down.clip(on.rect.top(), on.rect.bottom()))))
    is_jagged = length > JAGGED * on.rect.width() and pen.widthF() > 1 and not (line.dashed or on.style.is_figure)
    item.setSegmentedLineMode("on" if is_jagged else "off")
    # Qt writes a broken path into a PDF for a line without length, such as the residuals of an exact fit.
    is_blank = not np.isfinite(y).any() or (on.style.is_figure and length + np.nansum(np.abs(np.diff(across))) < 0.01)
    item.setData(*(([], []) if is_blank else (x[kept], y[kept])), pen=pen, connect="finite", antialias=True)


def _simplified(x: Vector, y: Vector) -> Any:
    """Twice, drop every other point where it lies on the chord between its neighbors. Returns those that stay."""
    kept, points = np.arange(len(x)), x + 1j * y
    for _ in range(2):
        back, ahead = points[1:-1:2] - points[:-2:2], points[2::2] - points[1:-1:2]
        turn = back.conjugate() * ahead
        stays = np.ones(len(kept), dtype=bool)
        stays[1:-1:2] = ~((np.abs(turn.imag) < TOLERANCE_PIXELS * np.abs(back + ahead)) & (turn.real >= 0))
        kept, points = kept[stays], points[stays]
    return kept


def _area(item: pg.PlotCurveItem, area: Area, on: Projection) -> None:
    brush = on.style.theme.color(area.color, area.alpha)
    item.setData(*on.coordinates(area.x, area.y), pen=None, brush=brush, fillLevel="enclosed", connect="finite")
    item.opts["antialias"] = True
    item.getPath().setFillRule(Qt.FillRule.WindingFill)


def _band(item: Any, band: Band, on: Projection) -> None:
    known = np.isfinite(band.low + band.high)
    item.curves[0].blockSignals(True)  # or the fill would be built twice
    for curve, edge in zip(item.curves, (band.low, band.high), strict=True):
        curve.setData(*on.coordinates(band.x[known], edge[known]))
    item.setBrush(on.style.theme.color(band.color, band.alpha))


def _boxes(item: pg.BarGraphItem, boxes: Boxes, on: Projection) -> None:
    left, right, low, high = boxes.sides.T
    (x0, y0), (x1, y1) = on.coordinates(left, low), on.coordinates(right, high)
    item.setOpts(x0=x0, x1=x1, y0=y0, y1=y1, pen=pg.mkPen(None), brush=on.style.theme.color(boxes.color, boxes.alpha))


def _points(item: pg.ScatterPlotItem, points: Points, on: Projection) -> None:
    sizes = np.atleast_1d(np.round(2 * np.nan_to_num(points.size)) / 2).tolist()
    markers = [on.style.marker(points.symbol, size, points.fill, points.color, points.alpha) for size in sizes]
    if on.style.is_figure:  # SVG has no pen that ignores a marker's scale
        markers = [marker._replace(symbol=marker.outline, size=1) for marker in markers]
    looks = markers[0] if len(markers) == 1 else map(list, zip(*markers, strict=True))
    item.setData(*on.coordinates(points.x, points.y), **dict(zip(Marker._fields, looks, strict=False)))
    item.setExportMode(on.style.is_figure)


def _edge_arrows(points: Points, across: Vector, up: Vector, on: Projection) -> Iterator[Points]:
    """Arrows at the plot's edge for points outside it, whose positions are given as fractions of the axes."""
    stride, beside = 1 + len(across) // MOST_EDGE_ARROWS, (across < 0) | (across > 1)
    sides = {"left": across < 0, "right": across > 1, "down": ~beside & (up < 0), "up": ~beside & (up > 1)}
    for side, chosen in sides.items():
        x = [on.x.axis.at_share(share) for share in across[chosen][::stride].clip(0, 1)]
        y = [on.y.axis.at_share(share) for share in up[chosen][::stride].clip(0, 1)]
        if x:
            yield Points(x, y, f"arrow_{side}", 24, color=points.color, alpha=0.7)


def _target(item: pg.TargetItem, mark: Handle | Points, on: Projection) -> None:
    marker = on.style.marker(mark.symbol, round(float(mark.size), 1), mark.fill, mark.color, mark.alpha)
    item.prepareGeometryChange()
    item.setPath(marker.outline)
    item.setPen(marker.pen)
    item.setBrush(marker.brush)
    item.setPos(on.position(mark.x, mark.y) if isinstance(mark, Handle) else on.position(mark.x[0], mark.y[0]))


def _rule(item: pg.InfiniteLine, rule: Rule, on: Projection) -> None:
    at = on.position_at(on.rule_point(rule))
    item.setAngle(0 if rule.x is None else 90)
    item.setPen(on.style.pen(rule.color, rule.alpha, rule.width, rule.dashed))
    item.setValue(at.y() if rule.x is None else at.x())
    item.viewTransformChanged()  # its bounds follow neither its pen nor its angle


def _arrow(item: pg.ArrowItem, arrow: Arrow, on: Projection) -> None:
    back = QLineF(*(QPointF(*map(float, on.pixels(*end))) for end in (arrow.end, arrow.start)))
    width, color = arrow.width * on.style.zoom, on.style.theme.color(arrow.color, arrow.alpha)
    head = min(6 * on.style.zoom + 2.4 * width, back.length())
    item.setStyle(angle=-back.angle(), headLen=head, headWidth=0.42 * head, brush=color)
    item.setStyle(tailLen=back.length() - head, tailWidth=min(width, head))
    item.setPos(*map(float, on.coordinates(*arrow.end)))


class SmoothImage(pg.ImageItem):
    def paint(self, painter: QPainter, *args: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        super().paint(painter, *args)  # type: ignore[no-untyped-call]


def _image(item: pg.ImageItem, colors: Bytes, limits: Limits, on: Projection, **options: Any) -> None:
    corners = on.position(limits[0], limits[2]), on.position(limits[1], limits[3])
    item.setImage(colors, autoLevels=False, levels=None, rect=QRectF(*corners), **options)


def _shade(item: pg.ImageItem, shade: Shade, on: Projection) -> None:
    (left, right, bottom, top), (rows, columns) = shade.limits, shade.slots.shape
    x, y = (right - left) / (2 * columns - 2), (top - bottom) / (2 * rows - 2)
    _image(item, shade_colors(shade, on.style.theme), (left - x, right + x, bottom - y, top + y), on)


def _heat(item: pg.ImageItem, heat: Heat, on: Projection) -> None:
    colors = heat_colors(heat)
    if on.style.is_figure:  # or a PDF or SVG viewer would blur the cells
        colors = colors.repeat(factor := math.ceil(400 / max(colors.shape)), 0).repeat(factor, 1)
    _image(item, colors, heat.limits, on)


def _crowd(item: pg.ImageItem, points: Points, on: Projection) -> None:
    x, y, size = on.x.axis, on.y.axis, (on.rect.size() / on.style.zoom).toSize()
    color = on.style.theme.color(points.color)
    counts, table = crowd_counts(x.share(points.x), y.share(points.y), size.width(), size.height(), color)
    _image(item, counts, (x.low, x.high, y.low, y.high), on, lut=table)


_new_image = partial(pg.ImageItem, axisOrder="row-major")
CROWD_IMAGE = Kind(_new_image, _crowd)
KINDS: dict[type[Mark], Kind] = {
    Line: Kind(pg.PlotCurveItem, _line),
    Points: Kind(pg.ScatterPlotItem, _points),
    Area: Kind(pg.PlotCurveItem, _area),
    Band: Kind(lambda: pg.FillBetweenItem(pg.PlotCurveItem(), pg.PlotCurveItem()), _band),
    Boxes: Kind(lambda: pg.BarGraphItem(x0=[], x1=[], y0=[], y1=[]), _boxes),
    Facets: Kind(FacetsItem, FacetsItem.show_mark),
    Shade: Kind(partial(SmoothImage, axisOrder="row-major"), _shade),
    Heat: Kind(_new_image, _heat),
    Arrow: Kind(partial(pg.ArrowItem, pen=QPen(Qt.PenStyle.NoPen)), _arrow),
    Rule: Kind(pg.InfiniteLine, _rule),
    Handle: Kind(partial(pg.TargetItem, size=1, movable=False), _target),
    Placed: Kind(PlotLabel, PlotLabel.show_mark),
    Leader: Kind(QGraphicsLineItem, show_leader),
    Sheet: Kind(Table, Table.show_mark),
}

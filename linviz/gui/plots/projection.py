"""Converts between axis values, ViewBox coordinates and pixels."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QTransform

from linviz.core.arrays import Array
from linviz.gui.plots.style import Style
from linviz.views.axes import Axis
from linviz.views.marks import Rule

FAR = 30_000.0
"""Qt draws wrongly, and slowly, beyond about this many pixels."""
ORDINARY = 1e6
"""Qt takes a transform that scales by 1e-12 for singular. Ranges within this factor of 1 keep well clear of that."""


class Scale(NamedTuple):
    """pyqtgraph's log mode leaves most items alone, so they get linearized values: logarithms on a log axis."""

    axis: Axis
    origin: float = 0.0
    unit: float = 1.0

    @staticmethod
    def of(axis: Axis, pixels: float | None = None) -> "Scale":
        """Coordinates run from 0 to `pixels` if that is given, or if the range is extreme or reversed."""
        low, high = axis.ends
        if pixels is None and max(1, abs(low)) / ORDINARY < high - low < ORDINARY:
            return Scale(axis)
        return Scale(axis, low, (high - low) / (pixels or 1.0))

    @property
    def range(self) -> tuple[float, float]:
        low, high = self.axis.ends
        return (low - self.origin) / self.unit, (high - self.origin) / self.unit

    def coordinate(self, value: float) -> float:
        return (float(self.axis.linearize(value)) - self.origin) / self.unit

    def coordinates(self, values: ArrayLike, pixels: float) -> Array:
        """Convert values, clamping those that lie far outside a plot that is `pixels` long."""
        low, high = self.range
        reach = (high - low) * FAR / max(pixels, 1)
        exact = (self.axis.linearize(values) - self.origin) / self.unit
        return np.minimum(np.maximum(exact, high - reach), low + reach)

    def straight(self, coordinate: float) -> float:
        return self.origin + coordinate * self.unit

    def showing(self, low: float, high: float) -> "Scale":
        return self._replace(axis=self.axis.spanning(self.straight(low), self.straight(high)))


class Projection(NamedTuple):
    """Pixels count from the corner of the PlotItem, and `rect` is its ViewBox."""

    x: Scale
    y: Scale
    rect: QRectF
    transform: QTransform
    style: Style

    def coordinates(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        return self.x.coordinates(x, self.rect.width()), self.y.coordinates(y, self.rect.height())

    def pixels(self, x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
        (across, up), to = self.coordinates(x, y), self.transform
        return across * to.m11() + to.dx(), up * to.m22() + to.dy()

    def position(self, x: float, y: float) -> QPointF:
        return QPointF(self.x.coordinate(x), self.y.coordinate(y))

    def point(self, x: float, y: float) -> QPointF:
        return self.transform.map(self.position(x, y))

    def position_at(self, point: QPointF) -> QPointF:
        return self.transform.inverted()[0].map(point)

    def values(self, point: QPointF) -> tuple[float, float]:
        at = self.position_at(point)
        return self.x.axis.value_of(self.x.straight(at.x())), self.y.axis.value_of(self.y.straight(at.y()))

    def rule_point(self, rule: Rule) -> QPointF:
        """A point on the rule, in pixels. A draggable rule is clamped to the plot."""
        x, y = map(float, self.pixels(rule.x or 0.0, rule.y or 0.0))
        edge = self.rect.adjusted(1, 1, -1, -1) if rule.drag else QRectF(-FAR, -FAR, 2 * FAR, 2 * FAR)
        return QPointF(min(max(x, edge.left()), edge.right()), min(max(y, edge.top()), edge.bottom()))

    def is_near(self, point: QPointF, reach: float) -> bool:
        """Whether it lies in the plot, or within so many pixels of it."""
        is_finite = math.isfinite(point.x() + point.y())
        return is_finite and self.rect.adjusted(-reach, -reach, reach, reach).contains(point)

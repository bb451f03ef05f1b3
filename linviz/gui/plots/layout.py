"""Where a plot lies within its card, and the way between values and pixels."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF

from linviz.core.arrays import Array
from linviz.gui.theme import plot_font
from linviz.views.axes import Axis, Tick, ticks_of
from linviz.views.view import Viewport

HEADER = 32.0
LINE = 17.0
LEGEND_LINE = 19.0
MARGIN = 12.0
FAR = 30_000.0
"""Qt draws wrongly, and slowly, beyond about this many pixels."""


@lru_cache(maxsize=2048)
def text_width(text: str, size: float = 1.0, bold: bool = False) -> float:
    return QFontMetricsF(plot_font(size, bold)).horizontalAdvance(text)


@dataclass(frozen=True)
class Layout:
    """In pixels at normal scale."""

    width: float
    height: float
    left: float
    top: float
    viewport: Viewport

    @staticmethod
    @lru_cache(maxsize=16)
    def of(width: float, height: float, x: Axis, y: Axis, equal: bool, legend_lines: int = 0) -> "Layout":
        top = HEADER + LEGEND_LINE * legend_lines
        plot_height = max(height - top - (LINE * (x.ticks != ()) + LINE * bool(x.label) + 9), 20)
        # With one scale for both axes, y may yet be widened to about this.
        tallest = _widened(y, max(y.high - y.low, (x.high - x.low) * plot_height / max(width - 70, 20))) if equal else y
        widest = max((text_width(text) for _, text in _y_ticks(tallest, plot_height)), default=0)
        # In coarse steps, so that the plot does not twitch as the labels change.
        labels = min(max(12 * math.ceil(widest / 12), 24) + 6, 0.4 * width) if y.ticks != () else 0
        left = MARGIN - 4 * y.is_drawn + (LINE + 2) * bool(y.label) + labels
        plot_width = max(width - left - MARGIN - 2, 20)
        if equal:
            per_pixel = max((x.high - x.low) / plot_width, (y.high - y.low) / plot_height)
            x, y = _widened(x, per_pixel * plot_width), _widened(y, per_pixel * plot_height)
        return Layout(width, height, left, top, Viewport(x, y, plot_width, plot_height))

    @cached_property
    def rect(self) -> QRectF:
        return QRectF(self.left, self.top, self.viewport.width, self.viewport.height)

    def x_pixels(self, values: ArrayLike) -> Array:
        return (self.left + self.viewport.width * self.viewport.x.share(values)).clip(-FAR, FAR)

    def y_pixels(self, values: ArrayLike) -> Array:
        return (self.top + self.viewport.height * (1 - self.viewport.y.share(values))).clip(-FAR, FAR)

    def x_pixel(self, value: float) -> float:
        return min(max(self.left + self.viewport.width * self.viewport.x.share_of(float(value)), -FAR), FAR)

    def y_pixel(self, value: float) -> float:
        return min(max(self.top + self.viewport.height * (1 - self.viewport.y.share_of(float(value))), -FAR), FAR)

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(self.x_pixel(x), self.y_pixel(y))

    def shares(self, point: QPointF) -> tuple[float, float]:
        return (point.x() - self.left) / self.viewport.width, 1 - (point.y() - self.top) / self.viewport.height

    def values(self, point: QPointF) -> tuple[float, float]:
        across, up = self.shares(point)
        return self.viewport.x.at_share(across), self.viewport.y.at_share(up)

    @property
    def x_ticks(self) -> tuple[Tick, ...]:
        axis, width = self.viewport.x, self.viewport.width
        ticks = ticks_of(axis, int(width / (44 if axis.scale == "log" else 62)))
        widest = max((text_width(text) for _, text in ticks), default=0)
        return ticks_of(axis, int(width / (widest + 24))) if widest > 44 else ticks

    @property
    def y_ticks(self) -> tuple[Tick, ...]:
        return _y_ticks(self.viewport.y, self.viewport.height)


def _y_ticks(axis: Axis, height: float) -> tuple[Tick, ...]:
    return ticks_of(axis, int(min(height / 26, 4 + height / 80)))


def _widened(axis: Axis, span: float) -> Axis:
    middle = (axis.low + axis.high) / 2
    return axis.spanning(middle - span / 2, middle + span / 2)

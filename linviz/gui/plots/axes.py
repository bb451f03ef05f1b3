"""pyqtgraph's axes and color bar, with labels that read well at any range and size."""

import html
import math
from itertools import pairwise
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics, QPainter

from linviz.base.numbers import number, power_of_ten
from linviz.base.text import displayed
from linviz.gui.fonts import elided, plot_font, text_width
from linviz.gui.plots.images import color_map
from linviz.gui.plots.projection import Scale
from linviz.gui.plots.style import LINE, Style
from linviz.scene.tables.table import date_text
from linviz.views.axes import Axis, round_step, tick_texts
from linviz.views.marks import ColorBar

Levels = list[tuple[float | None, list[float]]]
DAY = 86_400
NARROW = 0.9
"""Over fewer decades than this, a log axis has evenly spaced numbers."""
WIDEST_LABEL = 44

LABEL_SIZES = (1.0, 0.92, 0.85, 0.77)


class NumberAxis(pg.AxisItem):
    """An axis whose range is in linearized values (logarithms on a log axis), not ViewBox coordinates."""

    shown = Scale(Axis())
    zoom = 1.0

    def show_scale(self, scale: Scale, style: Style, length: float, has_menu: bool = False) -> None:
        axis, self.shown, self.zoom = scale.axis, scale, style.zoom
        self.logMode = axis.scale == "log"
        self.setGrid(255 if axis.ticks is None else False)
        self.setZValue(-200)  # the grid lies under the ViewBox
        label, arrow = displayed(axis.label), " ▾" if has_menu and not style.is_figure else ""
        length -= text_width(arrow, style.zoom)
        sizes = [size * style.zoom for size in LABEL_SIZES]
        size = next((size for size in sizes if text_width(label, size) <= length), sizes[-1])
        _apply_style(self, style, elided(label, length, size) + arrow, size, axis.color)
        self.setTickDensity(1.4)
        self.setTickPen(style.pen("grid" if self.grid else "faint"))
        ticks = [(float(axis.linearize(value)), displayed(text)) for value, text in axis.ticks or ()]
        self.setTicks(None if axis.ticks is None else [ticks])
        self.setRange(*scale.range)
        self.setVisible(axis.is_drawn)

    def fit_names(self, length: float) -> None:
        """Ticks that are names shrink a little before one gives way to its neighbor."""
        widths = [text_width(text, self.zoom) for _, text in self.shown.axis.ticks or ()]
        needed = max(((one + other) / 2 for one, other in pairwise(widths)), default=1) or 1
        room = length / max(len(widths), 1) - 8
        size = next((size for size in LABEL_SIZES if size * needed <= room), LABEL_SIZES[-1])
        self.setStyle(tickFont=plot_font(self.zoom * size))

    def widest_label(self, length: float) -> float:
        if self.shown.axis.ticks is not None:
            texts = [text for _, text in self.shown.axis.ticks]
        else:
            levels = self.tickValues(self.range[0], self.range[1], max(length, 1))
            texts = [text for step, values in levels for text in self.tickStrings(values, 1, step)]
        return max((text_width(text, self.zoom) for text in texts), default=0)

    def setRange(self, mn: float, mx: float) -> None:
        super().setRange(self.shown.straight(mn), self.shown.straight(mx))

    def tickSpacing(self, minVal: float, maxVal: float, size: float) -> list[tuple[float, float]]:
        step = super().tickSpacing(minVal, maxVal, size)[0][0]
        if self.orientation != "bottom" and size > 80 and maxVal // step + -minVal // step < 2:
            step = round_step(step / 2.5)  # two numbers do not show whether a scale is even
        return [(max(step, 1) if self.logMode or self.shown.axis.scale == "integer" else step, 0)]

    def tickValues(self, minVal: float, maxVal: float, size: float) -> Levels:
        axis, size, (low, high) = self.shown.axis, size / self.zoom, sorted((minVal, maxVal))
        values = axis.value_of(low), axis.value_of(high)
        if axis.scale == "symlog" and max(map(abs, values)) > 10**NARROW * axis.threshold:
            return [(None, axis.linearize(axis.signed_decades(*values, size / 30)).tolist())]
        if self.logMode and high - low > NARROW:
            decades, (_, between) = super().tickValues(low, high, size)
            is_roomy = high - low < min(3.5, size / (105 if self.orientation == "bottom" else 50))
            return [decades, (None, [at for at in between if is_roomy and f"{10**at:.0e}"[0] in "25"])]
        self.logMode = False
        step, even = super().tickValues(*values, size)[0]
        if self.orientation == "bottom" and even and text_width(tick_texts(even, step)[-1]) > WIDEST_LABEL:
            step, even = super().tickValues(*values, size / 4)[0]
        self.logMode = axis.scale == "log"
        return [(step, axis.linearize(even).tolist())]

    def tickStrings(self, values: list[float], scale: float, spacing: float | None) -> list[str]:
        axis, (low, high) = self.shown.axis, sorted(self.range)
        numbers = [axis.value_of(value) for value in values]
        if spacing is not None and not (self.logMode and high - low > NARROW):
            return tick_texts(numbers, spacing)
        if self.logMode and spacing is None:  # between the decades
            return [number(one) for one in numbers]
        if all(1e-3 <= abs(one) <= 1e3 for one in (round(one, 12) for one in numbers) if one):
            return [number(one) for one in numbers]
        powers = [power_of_ten(round(math.log10(abs(one)))) if one else "0" for one in numbers]
        return [f"−{power}" if one < 0 else power for one, power in zip(numbers, powers, strict=True)]

    def boundingRect(self) -> QRectF:
        """Enlarged, since pyqtgraph drops tick labels that extend beyond it."""
        across, up = (14 * self.zoom, 0) if self.orientation == "bottom" else (0, 9 * self.zoom)
        return QRectF(super().boundingRect()).adjusted(-2 * across, -up, across, up)  # type: ignore[no-untyped-call]

    def drawPicture(self, p: QPainter, axisSpec: Any, tickSpecs: Any, textSpecs: Any) -> None:
        """Skip tick labels that would overlap an earlier one or be cut by the plot's edge."""
        left, right = -self.x(), self.parentWidget().size().width() - self.x()
        kept: list[tuple[QRectF, Any, str]] = []
        for box, flags, text in textSpecs:
            is_whole = self.orientation != "bottom" or left <= box.left() <= box.right() <= right
            if text and is_whole and not any(box.adjusted(-4, 0, 4, 0).intersects(other) for other, _, _ in kept):
                kept.append((box, flags, text))
        super().drawPicture(p, axisSpec, tickSpecs, kept)  # type: ignore[no-untyped-call]


class DateAxis(NumberAxis, pg.DateAxisItem):
    """Values are days; pyqtgraph counts seconds."""

    def linkToView(self, view: pg.ViewBox) -> None:
        pg.AxisItem.linkToView(self, view)  # without the limits that pyqtgraph would set, in seconds

    def tickValues(self, minVal: float, maxVal: float, size: float) -> Levels:
        self.utcOffset, self.fontMetrics = 0, QFontMetrics(plot_font())
        # These labels are longer than pyqtgraph's, so it is told of less room.
        levels = pg.DateAxisItem.tickValues(self, minVal * DAY, maxVal * DAY, size / self.zoom / 2.2)
        return [(levels[-1][0] / DAY, sorted(second / DAY for _, seconds in levels for second in seconds))]

    def tickStrings(self, values: list[float], scale: float, spacing: float | None) -> list[str]:
        texts, days = [date_text(value) for value in values], spacing or 1
        if days < 1:
            return [text[11:].removesuffix(":00") or text for text in texts]
        return [text[: 4 if days > 360 else 7 if days > 27 else 10] for text in texts]


def _apply_style(item: pg.AxisItem, style: Style, label: str, size: float | None = None, color: str = "muted") -> None:
    item.autoSIPrefix = False
    item.setStyle(tickFont=plot_font(style.zoom), tickLength=0, textFillLimits=[(0, math.inf)], tickAlpha=255)
    item.setStyle(tickTextOffset=round(5 * style.zoom), autoExpandTextSpace=False)
    item.setPen(style.pen("faint"))
    item.setTextPen(style.theme.text_color(color))
    item.label.setFont(plot_font(size or style.zoom))
    item.setLabel(html.escape(label))  # pyqtgraph's labels are HTML


def show_color_bar(item: Any, bar: ColorBar, style: Style, length: float) -> None:
    axis, zoom = bar.axis, style.zoom
    item.show()
    item.setColorMap(color_map(bar, style.theme))
    item.setLevels((axis.low, axis.high))
    for side in ("left", "top", "bottom"):
        item.hideAxis(side)
    _apply_style(item.axis, style, elided(displayed(axis.label), length, zoom))
    item.axis.setTicks([list(axis.ticks or ())[:: math.ceil(len(axis.ticks or "1") * LINE * zoom / length)]])
    widest = max((text_width(text, zoom) for _, text in axis.ticks or ()), default=0)
    item.axis.setWidth(round(widest + zoom * (7 + LINE * bool(axis.label))))
    item.layout.setColumnFixedWidth(1, round(12 * zoom))
    item.layout.setContentsMargins(round(8 * zoom), 0, 0, 0)
    item.setFixedWidth(item.axis.fixedWidth + round(20 * zoom))

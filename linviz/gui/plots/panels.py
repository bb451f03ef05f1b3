"""Plots that stand side by side as small multiples, in the window and in a figure."""

import math
from collections.abc import Sequence
from itertools import accumulate

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF

from linviz.base.text import displayed
from linviz.gui.fonts import elided, text_width
from linviz.gui.plots.labels import Placed, Words
from linviz.gui.plots.legend import SAMPLE, Legend
from linviz.gui.plots.plot import MARGIN, Plot
from linviz.gui.plots.pool import Pool
from linviz.gui.plots.style import Style
from linviz.views.view import Context

PLEASING_ASPECT = 1.3
HEADING = 22


def tiles(room: QRectF, count: int) -> list[QRectF]:
    """In reading order, on the grid that gives plots of a pleasing shape the most room."""

    def plot_width(columns: int) -> float:
        rows = math.ceil(count / columns)
        return min(room.width() / columns, PLEASING_ASPECT * room.height() / rows) * count / (columns * rows)

    columns = max(range(1, count + 1), key=plot_width)
    width, height = room.width() // columns, room.height() // math.ceil(count / columns)
    cells = (divmod(index, columns) for index in range(count))
    return [QRectF(room.x() + column * width, room.y() + row * height, width, height) for row, column in cells]


class Heading(pg.ItemGroup):
    """The line above the panels, which says once what they have in common: a title, and entries of the legend."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.reserved = 0
        """The width of the controls in the upper right corner."""
        self._width = 0.0
        self._below = QRectF()
        self._shared_width = 0.0
        """The width of the first plot's y axis while all the panels share it, or else 0."""
        self._title, self._legend = Pool(self, 0), Legend()
        self._legend.setParentItem(self)

    def place(self, plots: Sequence[Plot], room: QRectF, zoom: float) -> None:
        """Shares the room between itself and the plots. A lone plot needs no heading."""
        self.setVisible(len(plots) > 1)
        self.setPos(room.topLeft())
        self._width = room.width() - self.reserved
        self._below = room.adjusted(0, round(HEADING * zoom) if len(plots) > 1 else 0, 0, 0)
        self._tile(plots)

    def _tile(self, plots: Sequence[Plot]) -> None:
        places = tiles(self._below, len(plots))
        if self._shared_width:
            first, width = places[0], (self._below.width() - self._shared_width) // len(plots)
            lefts = (first.x() + self._shared_width + index * width for index in range(len(plots)))
            places = [QRectF(left, first.y(), width, self._below.height()) for left in lefts]
            places[0].setLeft(first.x())
        for plot, tile in zip(plots, places, strict=True):
            plot.setGeometry(tile)
            plot.reserved = self.reserved if len(plots) == 1 else 0
            plot.shared_axis_width = 0.0 if plot is plots[0] else self._shared_width

    def _shared_axis_width(self, plots: Sequence[Plot]) -> float:
        """Names in the margin leave a row of panels little room, so there one y axis serves all."""
        first, is_row = plots[0], tiles(self._below, len(plots))[-1].y() == self._below.y()
        if len(plots) == 1 or not is_row or first.y_side != "left":
            return 0.0
        is_shared = all(
            plot.content.frame.margin and plot.content.ranges[1] == first.content.ranges[1] for plot in plots
        )
        return float(first.getAxis("left").width()) if is_shared else 0.0

    def refresh(self, plots: Sequence[Plot], context: Context, style: Style, *, hold_still: bool = False) -> None:
        """All the plots leave room for the longest legend and notes, so that their axes line up."""
        for plot in plots:
            plot.refresh(context, style, hold_still=hold_still)
        if (lent := self._shared_axis_width(plots)) != self._shared_width:
            self._shared_width = lent
            self._tile(plots)
            for plot in plots:
                plot.refresh(context, style, hold_still=hold_still)
        if len(plots) == 1:
            return
        shared = self.show_shared(plots, style)
        for plot in (plot for plot in plots if plot.content.shared_labels != shared):
            plot.content.shared_labels, plot.content.legend_lines = shared, 0
            plot.refresh(context, style, hold_still=hold_still)
        most = max(plot.content.legend_lines for plot in plots), max(plot.content.note_lines for plot in plots)
        for plot in (plot for plot in plots if not plot.content.refusal):
            if (plot.content.legend_lines, plot.content.note_lines) != most:
                plot.content.legend_lines, plot.content.note_lines = most
                plot.refresh(context, style, hold_still=hold_still)

    def show_shared(self, plots: Sequence[Plot], style: Style) -> frozenset[str]:
        """Show the common title and as many common legend entries as fit. Returns those entries' labels."""
        zoom, contents = style.zoom, [plot.content for plot in plots if not plot.content.refusal] or [plots[0].content]
        title = elided(displayed(contents[0].heading), 0.6 * self._width, zoom)
        words = Words(title, text_width(title, zoom))
        self._title.show_marks([Placed(QPointF(MARGIN, 6) * zoom, words)], plots[0].projection)
        first, *others = (
            {mark.label: mark for drawn in content.layers if not drawn.layer.transient for mark in drawn.marks}
            for content in contents
        )
        common = [mark for label, mark in first.items() if label and all(label in other for other in others)]
        right, title_end = self._width / zoom - 4, MARGIN + text_width(title)
        ends = accumulate(SAMPLE + text_width(displayed(mark.label)) for mark in common)
        fitting = [mark for mark, end in zip(common, ends, strict=True) if title_end + end < right]
        self._legend.show_marks(fitting, style, right, title_end, 1)
        return frozenset(mark.label for mark in fitting)

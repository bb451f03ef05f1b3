"""Plots that stand side by side as small multiples, in the window and in a figure."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF

from linviz.gui.plots.plot import Plot
from linviz.gui.plots.style import Style
from linviz.views.view import Context

PLEASING_ASPECT = 1.3


def tiles(room: QRectF, count: int) -> list[QRectF]:
    """In reading order, on the grid that gives plots of a pleasing shape the most room."""

    def plot_width(columns: int) -> float:
        rows = math.ceil(count / columns)
        return min(room.width() / columns, PLEASING_ASPECT * room.height() / rows) * count / (columns * rows)

    columns = max(range(1, count + 1), key=plot_width)
    width, height = room.width() // columns, room.height() // math.ceil(count / columns)
    cells = (divmod(index, columns) for index in range(count))
    return [QRectF(room.x() + column * width, room.y() + row * height, width, height) for row, column in cells]


def refresh_together(plots: Sequence[Plot], context: Context, style: Style, *, hold_still: bool = False) -> None:
    """All leave room for the longest legend, so that their axes line up."""
    for plot in plots:
        plot.refresh(context, style, hold_still=hold_still)
    most = max(plot.content.legend_lines for plot in plots)
    for plot in plots:
        if plot.content.legend_lines < most and not plot.content.refusal:
            plot.content.legend_lines = most
            plot.refresh(context, style, hold_still=hold_still)

"""Paints a plot's axes: grid, ticks and their labels."""

import math

from PySide6.QtCore import QPointF

from linviz.gui.plots.easel import Easel, elided
from linviz.gui.plots.layout import LINE, Layout, text_width


def paint_axes(easel: Easel, layout: Layout) -> None:
    if layout.viewport.x.is_drawn:
        _horizontal(easel, layout)
    if layout.viewport.y.is_drawn:
        _vertical(easel, layout)


def _crisp(pixel: float) -> float:
    return math.floor(pixel) + 0.5


def _horizontal(easel: Easel, layout: Layout) -> None:
    rect, axis, faint = layout.rect, layout.viewport.x, easel.theme.color("faint")
    bottom, free_from = _crisp(rect.bottom()), 0.0
    for value, text in sorted(layout.x_ticks):
        x = _crisp(layout.x_pixel(value))
        easel.line(QPointF(x, bottom), QPointF(x, bottom + (4 if text else 2)), faint)
        if text and axis.ticks is None:
            easel.line(QPointF(x, rect.top()), QPointF(x, bottom), easel.theme.color("grid"))
        left = min(x - text_width(text) / 2, layout.width - text_width(text) - 3)
        if text and left >= free_from:
            easel.write(QPointF(left, bottom + 4), text, "muted")
            free_from = left + text_width(text) + 5
    easel.line(QPointF(rect.left(), bottom), QPointF(rect.right(), bottom), faint)
    label = elided(axis.label, layout.width - 16)
    left = min(rect.center().x() - text_width(label) / 2, layout.width - 8 - text_width(label))
    easel.write(QPointF(left, bottom + 4 + LINE * (axis.ticks != ())), label, "muted")


def _vertical(easel: Easel, layout: Layout) -> None:
    rect, axis, faint = layout.rect, layout.viewport.y, easel.theme.color("faint")
    left, free_below = _crisp(rect.left() - 1), math.inf
    for value, text in sorted(layout.y_ticks):
        y = _crisp(layout.y_pixel(value))
        easel.line(QPointF(left - (4 if text else 2), y), QPointF(left, y), faint)
        if text and axis.ticks is None and y < rect.bottom() - 1:
            easel.line(QPointF(left, y), QPointF(rect.right(), y), easel.theme.color("grid"))
        if text and y <= free_below:
            text = elided(text, left - 9 - LINE * bool(axis.label))
            easel.write(QPointF(left - 6 - text_width(text), y - LINE / 2), text, "muted")
            free_below = y - 12
    easel.line(QPointF(left, rect.top()), QPointF(left, rect.bottom()), faint)
    label = elided(axis.label, layout.height - rect.top() - 2)
    easel.painter.save()
    easel.painter.translate(7, max(rect.center().y() + text_width(label) / 2, rect.top() - 4 + text_width(label)))
    easel.painter.rotate(-90)
    easel.write(QPointF(), label, "muted")
    easel.painter.restore()

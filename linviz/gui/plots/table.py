"""Tables and matrices of text, which pyqtgraph has no item for."""

from collections.abc import Sequence
from heapq import nlargest
from itertools import zip_longest
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPen, QTransform

from linviz.base.text import displayed
from linviz.gui.fonts import elided, plot_font, text_width
from linviz.gui.plots.projection import Projection
from linviz.gui.theme import Theme
from linviz.gui.written import Written
from linviz.views.marks import Block, Color, Sheet

ROW = 19
GAP = 20
WIDEST_CELL = 420
SCALES = [0.95**step for step in range(-10, 25)]
LEGIBLE, BARELY_LEGIBLE = 0.91, 0.78
"""The scales at which a table starts to scroll down, and sideways."""
WIDEST_KEPT = 160
"""A column of names up to this wide stays in place while the others pass under it."""
BAR, BAR_ROOM = 6, 10
MEASURED = 40
"""A column is as wide as the widest of so many of its longest cells."""


class Table(pg.GraphicsObject):
    """Lengths are in pixels at normal scale. `_room` is the visible area, and `_whole` the content's size."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._room, self._whole, self.scrolled = QRectF(), QSizeF(), QPointF()
        self.written: list[Written] = []

    def show_mark(self, sheet: Sheet, on: Projection) -> None:
        sizes, rect = [_size(block) for block in sheet.blocks], on.rect
        can_scroll = sheet.scrolls and not on.style.is_figure
        for share in SCALES:
            scale = share * on.style.zoom
            corners, width, height = _flow(sizes, rect.width() / scale - BAR_ROOM * can_scroll)
            fits_across = (width + BAR_ROOM * can_scroll) * scale <= rect.width()
            if fits_across and height * scale <= rect.height():
                break
            if can_scroll and share <= (LEGIBLE if fits_across else BARELY_LEGIBLE):
                break
        self.prepareGeometryChange()
        self._theme, self.blocks = on.style.theme, list(zip(sheet.blocks, corners, strict=True))
        self._widths = [_column_widths(block) for block in sheet.blocks]
        room = rect.size() / scale
        self._whole = QSizeF(width + BAR_ROOM * (can_scroll and height > room.height()), height)
        if self._whole.width() > room.width():
            self._whole += QSizeF(0, BAR_ROOM)
        self._room = QRectF(QPointF(), self._whole.boundedTo(room))
        corner = QPointF(rect.center().x() - self._room.width() * scale / 2, rect.top())
        self._to_pixels = QTransform().translate(corner.x(), corner.y()).scale(scale, scale)
        self.setTransform(self._to_pixels * on.transform.inverted()[0])
        self.scroll_text(QPointF())

    def scroll_text(self, shift: QPointF, held_at: QPointF | None = None) -> None:
        """Scroll by a shift in the plot's pixels. If `held_at` is on a scroll bar, that bar is being dragged."""
        shift, hidden = shift / self._to_pixels.m11(), self._whole - self._room.size()
        if held_at is not None:
            at = self._to_pixels.inverted()[0].map(held_at)
            if hidden.height() > 0 and at.x() > self._room.right() - BAR_ROOM:
                shift = QPointF(0, -shift.y() * self._whole.height() / self._room.height())
            elif hidden.width() > 0 and at.y() > self._room.bottom() - BAR_ROOM:
                shift = QPointF(-shift.x() * self._whole.width() / self._room.width(), 0)
        wanted = self.scrolled - shift
        self.scrolled = QPointF(min(max(wanted.x(), 0), hidden.width()), min(max(wanted.y(), 0), hidden.height()))
        self.update()

    def boundingRect(self) -> QRectF:
        return self._room.adjusted(-2, 0, 2, 0)

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.save()
        if self._whole != self._room.size():
            hidden = self._whole - self._room.size()
            shown = self._room.adjusted(-2, 0, -BAR_ROOM * (hidden.height() > 0), -BAR_ROOM * (hidden.width() > 0))
            painter.setClipRect(shown, Qt.ClipOperation.IntersectClip)
        self.written, bottom = [], self._room.height()
        for (block, corner), widths in zip(self.blocks, self._widths, strict=True):
            self.written += _paint_block(painter, self._theme, block, widths, corner - self.scrolled, bottom)
        painter.restore()
        self._paint_bars(painter)

    def _paint_bars(self, painter: QPainter) -> None:
        def thumb(shown: float, whole: float, scrolled: float) -> tuple[float, float]:
            length = max(shown * shown / whole, ROW)
            return (shown - length) * scrolled / (whole - shown), length

        room, whole = self._room, self._whole
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self._theme.color("muted", 0.55))
        if whole.height() > room.height():
            top, length = thumb(room.height(), whole.height(), self.scrolled.y())
            painter.drawRoundedRect(QRectF(room.right() - BAR, top, BAR, length), BAR / 2, BAR / 2)
        if whole.width() > room.width():
            left, length = thumb(room.width(), whole.width(), self.scrolled.x())
            painter.drawRoundedRect(QRectF(left, room.bottom() - BAR, length, BAR), BAR / 2, BAR / 2)


def _column_widths(block: Block) -> list[float]:
    longest = (nlargest(MEASURED, column, key=len) for column in zip_longest(*block.rows, fillvalue=""))
    return [min(max(map(text_width, cells)), WIDEST_CELL) + 12 for cells in longest]


def _size(block: Block) -> tuple[float, float]:
    width = max(sum(_column_widths(block)) + 2, text_width(block.title, bold=True))
    return width, ROW * (len(block.rows) + bool(block.title)) + 2


def _flow(sizes: Sequence[tuple[float, float]], room: float) -> tuple[list[QPointF], float, float]:
    corners, x, y, right, bottom = [], 0.0, 0.0, 0.0, 0.0
    for width, height in sizes:
        if x and x + width > room:
            x, y = 0.0, bottom + GAP / 2
        corners.append(QPointF(x, y))
        right, bottom, x = max(right, x + width), max(bottom, y + height), x + width + GAP
    return corners, right, bottom


def _paint_block(
    painter: QPainter, theme: Theme, block: Block, widths: list[float], corner: QPointF, bottom: float
) -> list[Written]:
    """Only the rows from 0 down to `bottom`. The row of names stays at the top while its rows pass under it."""
    written = []

    def write(box: QRectF, text: str, color: Color, is_left: bool = True, bold: bool = False) -> None:
        painter.setFont(plot_font(bold=bold))
        painter.setPen(theme.text_color(color))
        side = Qt.AlignmentFlag.AlignLeft if is_left else Qt.AlignmentFlag.AlignRight
        painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, displayed(text))
        written.append(Written(displayed(text), painter.font(), box, side | Qt.AlignmentFlag.AlignVCenter))

    body = QRectF(corner.x() + 1, corner.y() + (ROW if block.title else 0), sum(widths), ROW * len(block.rows))
    write(
        QRectF(corner.x(), corner.y(), 1, ROW), block.title, "muted" if block.color == "ink" else block.color, bold=True
    )
    if block.lit_row is not None:
        lit = QRectF(body.left(), body.top() + ROW * block.lit_row, body.width(), ROW)
        painter.fillRect(lit, theme.color("accent", 0.16))
    for at in range(block.has_names, len(widths)) if block.lit_diagonal else ():
        lit = QRectF(body.left() + sum(widths[:at]), body.top() + ROW * at, widths[at], ROW)
        painter.fillRect(lit, theme.color("accent", 0.16))

    def write_row(cells: Sequence[str], top: float, color: Color) -> None:
        x = body.left()
        for column, (cell, width) in enumerate(zip(cells, widths, strict=False)):
            is_left = column == 0 and (block.has_names or len(widths) == 1) and not block.brackets
            write(QRectF(x + 6, top, width - 12, ROW), elided(cell, WIDEST_CELL), color, is_left)
            x += width
        if block.has_names and body.left() < 0 and widths[0] < WIDEST_KEPT:
            painter.fillRect(QRectF(-2, top, widths[0] + 2, ROW), theme.color("paper"))
            write(QRectF(7, top, widths[0] - 12, ROW), cells[0], color)

    first, last = max(int(-body.top() // ROW), int(block.has_names)), int((bottom - body.top()) // ROW)
    for row in range(first, min(last + 1, len(block.rows))):
        write_row(block.rows[row], body.top() + ROW * row, block.color)
    names_top = min(max(body.top(), 0), body.bottom() - ROW)
    if block.has_names:
        if names_top > body.top():
            painter.fillRect(QRectF(body.left(), names_top - 2, body.width(), ROW + 2), theme.color("paper"))
        write_row(block.rows[0], names_top, "muted")
    if block.brackets:
        painter.setPen(QPen(theme.color("muted"), 1.2))
        for x, turn in ((body.left(), 4), (body.right(), -4)):
            ends = QPointF(x, body.top()), QPointF(x, body.bottom())
            painter.drawPolyline([ends[0] + QPointF(turn, 0), *ends, ends[1] + QPointF(turn, 0)])
    elif block.has_names:
        painter.fillRect(QRectF(body.left(), names_top + ROW, body.width(), 1), theme.color("border"))
    return written

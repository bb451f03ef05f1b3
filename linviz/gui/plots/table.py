"""Tables and matrices of text, which pyqtgraph has no item for."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from linviz.core.text import displayed
from linviz.gui.fonts import elided, plot_font, text_width
from linviz.gui.plots.projection import Projection
from linviz.gui.theme import Theme
from linviz.views.marks import Block, Color, Sheet

ROW = 19
GAP = 20
WIDEST_CELL = 420
SCALES = [0.95**step for step in range(-10, 25)]


class Table(pg.GraphicsObject):
    _room = QRectF()

    def show_mark(self, sheet: Sheet, on: Projection) -> None:
        sizes, rect = [_size(block) for block in sheet.blocks], on.rect
        for scale in (scale * on.style.zoom for scale in SCALES):
            corners, width, height = _flow(sizes, rect.width() / scale)
            if width * scale <= rect.width() and height * scale <= rect.height():
                break
        self.prepareGeometryChange()
        self._theme, self.blocks = on.style.theme, list(zip(sheet.blocks, corners, strict=True))
        self._room = QRectF(-2, 0, width + 4, height)
        to_view = on.transform.inverted()[0]
        self.setTransform(to_view.translate(rect.center().x() - width * scale / 2, rect.top()).scale(scale, scale))
        self.update()

    def boundingRect(self) -> QRectF:
        return self._room

    def paint(self, painter: QPainter, *_: Any) -> None:
        for block, corner in self.blocks:
            _paint_block(painter, self._theme, block, corner)


def _column_widths(block: Block) -> list[float]:
    columns = zip_longest(*block.rows, fillvalue="")
    return [min(max(map(text_width, column)), WIDEST_CELL) + 12 for column in columns]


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


def _paint_block(painter: QPainter, theme: Theme, block: Block, corner: QPointF) -> None:
    def write(box: QRectF, text: str, color: Color, is_left: bool = True, bold: bool = False) -> None:
        painter.setFont(plot_font(bold=bold))
        painter.setPen(theme.text_color(color))
        side = Qt.AlignmentFlag.AlignLeft if is_left else Qt.AlignmentFlag.AlignRight
        painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, displayed(text))

    widths = _column_widths(block)
    body = QRectF(corner.x() + 1, corner.y() + (ROW if block.title else 0), sum(widths), ROW * len(block.rows))
    write(
        QRectF(corner.x(), corner.y(), 1, ROW), block.title, "muted" if block.color == "ink" else block.color, bold=True
    )
    if block.lit_row is not None:
        lit = QRectF(body.left(), body.top() + ROW * block.lit_row, body.width(), ROW)
        painter.fillRect(lit, theme.color("accent", 0.16))
    for row, cells in enumerate(block.rows):
        x, color = body.left(), "muted" if block.has_names and not row else block.color
        for column, (cell, width) in enumerate(zip(cells, widths, strict=False)):
            is_left = column == 0 and (block.has_names or len(widths) == 1) and not block.brackets
            write(QRectF(x + 6, body.top() + ROW * row, width - 12, ROW), elided(cell, WIDEST_CELL), color, is_left)
            x += width
    if block.brackets:
        painter.setPen(QPen(theme.color("muted"), 1.2))
        for x, turn in ((body.left(), 4), (body.right(), -4)):
            ends = QPointF(x, body.top()), QPointF(x, body.bottom())
            painter.drawPolyline([ends[0] + QPointF(turn, 0), *ends, ends[1] + QPointF(turn, 0)])
    elif block.has_names:
        painter.fillRect(QRectF(body.left(), body.top() + ROW, body.width(), 1), theme.color("border"))

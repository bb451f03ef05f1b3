"""Lays out and paints tables and matrices of text."""

from collections.abc import Sequence
from itertools import zip_longest

from PySide6.QtCore import QPointF, QRectF

from linviz.gui.plots.easel import Easel, elided, pen
from linviz.gui.plots.layout import LINE, text_width
from linviz.views.marks import Block, Sheet

ROW = LINE + 2
GAP = 20
WIDEST_CELL = 420
SCALES = [0.95**step for step in range(-10, 25)]


def paint_sheet(easel: Easel, rect: QRectF, sheet: Sheet) -> None:
    sizes = [_size(block) for block in sheet.blocks]
    for scale in SCALES:
        corners, width, height = _flow(sizes, rect.width() / scale)
        if width * scale <= rect.width() and height * scale <= rect.height():
            break
    painter = easel.painter
    painter.save()
    painter.translate(rect.left() + (rect.width() - width * scale) / 2, rect.top())
    painter.scale(scale, scale)
    for block, corner in zip(sheet.blocks, corners, strict=True):
        _paint_block(easel, block, corner)
    painter.restore()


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


def _paint_block(easel: Easel, block: Block, corner: QPointF) -> None:
    if block.title:
        easel.write(corner, block.title, "muted" if block.color == "ink" else block.color, bold=True)
    widths, theme = _column_widths(block), easel.theme
    body = QRectF(corner.x() + 1, corner.y() + ROW * bool(block.title), sum(widths), ROW * len(block.rows))
    if block.lit_row is not None:
        lit = QRectF(body.left(), body.top() + ROW * block.lit_row, body.width(), ROW)
        easel.plate(lit, theme.color("accent", 0.16), radius=2)
    for row, cells in enumerate(block.rows):
        x = body.left()
        for column, (cell, width) in enumerate(zip(cells, widths, strict=False)):
            text, is_left = elided(cell, WIDEST_CELL), column == 0 and (block.has_names or len(widths) == 1)
            left = x + 6 if is_left and not block.brackets else x + width - 6 - text_width(text)
            color = "muted" if block.has_names and not row else block.color
            easel.write(QPointF(left, body.top() + ROW * row + 1), text, color)
            x += width
    if block.brackets:
        easel.painter.setPen(pen(theme.color("muted"), 1.2))
        for x, turn in ((body.left(), 4), (body.right(), -4)):
            ends = QPointF(x, body.top()), QPointF(x, body.bottom())
            easel.painter.drawPolyline([ends[0] + QPointF(turn, 0), *ends, ends[1] + QPointF(turn, 0)])
    elif block.has_names:
        easel.line(body.topLeft() + QPointF(0, ROW), body.topRight() + QPointF(0, ROW), theme.color("border"))

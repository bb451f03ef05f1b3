"""Paints a plot's words: labels, notes and the legend."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF

from linviz.gui.plots.easel import Easel, elided
from linviz.gui.plots.layout import LINE, MARGIN, Layout, text_width
from linviz.gui.theme import plot_font
from linviz.views.marks import Arrow, Handle, Line, Mark, Note, Points, Rule, Text

WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignCenter
LONGEST_ENTRY = 300


def paint_texts(easel: Easel, layout: Layout, texts: Sequence[Text], taken: list[QRectF]) -> None:
    """`taken` holds the places that tidy text must keep clear of."""
    for text in sorted(texts, key=lambda text: text.boxed):
        box = _box(layout, text)
        if box is None or (text.tidy and not text.boxed and not _find_room(box, layout.rect, taken)):
            continue
        if text.boxed:
            easel.plate(box.adjusted(-5, -2, 5, 2), easel.theme.color("paper", 0.95), easel.theme.color("faint"))
        write = easel.write_with_halo if text.tidy and not text.boxed else easel.write
        easel.painter.setOpacity((opacity := easel.painter.opacity()) * text.alpha)
        for index, line in enumerate(text.text.split("\n")):
            line = elided(line, box.width() + 1, text.size, text.bold)
            indent = text.anchor[0] * (box.width() - text_width(line, text.size, text.bold))
            write(box.topLeft() + QPointF(indent, index * LINE * text.size), line, text.color, text.size, text.bold)
        easel.painter.setOpacity(opacity)


def _box(layout: Layout, text: Text) -> QRectF | None:
    rect, lines = layout.rect, text.text.split("\n")
    x = rect.left() + text.x * rect.width() if text.in_frame[0] else float(layout.x_pixels(text.x))
    y = rect.bottom() - text.y * rect.height() if text.in_frame[1] else float(layout.y_pixels(text.y))
    if not math.isfinite(x + y) or not rect.adjusted(-2, -2, 2, 2).contains(x, y):
        return None
    width = min(max(text_width(line, text.size, text.bold) for line in lines), rect.width())
    height = LINE * text.size * len(lines)
    box = QRectF(
        x + text.offset[0] - text.anchor[0] * width, y + text.offset[1] - text.anchor[1] * height, width, height
    )
    if text.tidy:
        room = rect.adjusted(6, 3, -6, -3) if text.boxed else rect
        box.moveLeft(max(min(box.left(), room.right() - width), room.left()))
        box.moveTop(max(min(box.top(), room.bottom() - height), room.top()))
    return box


def _find_room(box: QRectF, rect: QRectF, taken: list[QRectF]) -> bool:
    """Move a little up or down if that clears the earlier text."""
    for shift in (0, -5, 5, -10, 10):
        core = box.translated(0, shift).adjusted(-1, 2, 1, -2)
        if core.top() >= rect.top() and core.bottom() <= rect.bottom() and not any(map(core.intersects, taken)):
            box.translate(0, shift)
            taken.append(core)
            return True
    return False


def paint_notes(easel: Easel, layout: Layout, notes: Sequence[Note]) -> None:
    if not notes:
        return
    central = {note.text for note in notes if note.central}
    text = "\n".join(central or dict.fromkeys(note.text for note in notes))
    room = layout.rect.adjusted(12, 6, -12, -10)
    if room.width() > 560:
        room.adjust((room.width() - 560) / 2 * bool(central), 0, -(room.width() - 560) / 2 * bool(central), 0)
    box = QFontMetricsF(plot_font()).boundingRect(room, WRAPPED, text)
    if not central:
        box.moveBottom(room.bottom())
    theme = easel.theme
    easel.plate(box.adjusted(-7, -4, 7, 4), theme.color("paper", 0.92), None if central else theme.color("border"))
    easel.painter.setFont(plot_font())
    easel.painter.setPen(theme.color("muted" if central else "ink"))
    easel.painter.drawText(box.adjusted(-1, 0, 1, 0), WRAPPED, text)


def legend_entries(marks: Sequence[Mark]) -> list[Mark]:
    return list({mark.label: mark for mark in marks if mark.label}.values())


def paint_legend(easel: Easel, layout: Layout, entries: Sequence[Mark], title_end: float) -> list[QRectF]:
    """Beside the title; what does not fit there goes on in the plot's top right corner, whose rows are returned."""
    rect, rows = layout.rect, [list[Mark]()]
    right, longest = layout.width - MARGIN - 2, min(LONGEST_ENTRY, rect.width() - 50)
    room = right - title_end - 10

    def width_of(mark: Mark) -> float:
        return _swatch_width(mark) + min(text_width(mark.label), longest) + 17

    for entry in entries:
        if width_of(entry) > room + 12:
            rows.append([])
            room = rect.width() - 8
        rows[-1].append(entry)
        room -= width_of(entry)
    covered = []
    for index, row in enumerate(rows[: 1 + int(rect.height() / LINE / 3)]):
        width = sum(map(width_of, row)) - 12
        at = QPointF(right - width - 4 * bool(index), rect.top() + (index - 1) * (LINE + 2) + 2 if index else 8)
        if index:
            covered.append(QRectF(at.x() - 4, at.y() - 1, width + 8, LINE + 2))
            easel.plate(covered[-1], easel.theme.color("paper", 0.85), radius=2)
        for entry in row:
            _swatch(easel, entry, at + QPointF(0, LINE / 2))
            easel.write(at + QPointF(_swatch_width(entry) + 5, 0), elided(entry.label, longest), "ink")
            at += QPointF(width_of(entry), 0)
    return covered


def _swatch_width(mark: Mark) -> float:
    return 20 if isinstance(mark, Line | Rule | Arrow) else 12


def _swatch(easel: Easel, mark: Mark, at: QPointF) -> None:
    color = easel.theme.color(mark.color, max(mark.alpha, 0.25))
    if isinstance(mark, Line | Rule | Arrow):
        easel.line(at, at + QPointF(20, 0), color, mark.width, not isinstance(mark, Arrow) and mark.dashed)
    elif isinstance(mark, Points | Handle):
        size = min(float(np.median(mark.size)), 12) if np.size(mark.size) else 9
        easel.symbols(np.array([at.x() + 6]), np.array([at.y()]), mark.symbol, round(size), mark.fill, mark.color, 1)
    else:
        easel.plate(QRectF(at.x(), at.y() - 6, 12, 12), color, radius=2)

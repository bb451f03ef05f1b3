"""Paints a plot's words: labels and notes."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF

from linviz.gui.plots.easel import Easel, elided
from linviz.gui.plots.layout import LINE, Layout, text_width
from linviz.gui.theme import plot_font
from linviz.views.marks import Note, Text

WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignCenter
MOST_COVERED = 0.3
"""Notes that would cover more of a plot than this are cut to their first sentences."""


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
    x = rect.left() + text.x * rect.width() if text.in_frame[0] else layout.x_pixel(text.x)
    y = rect.bottom() - text.y * rect.height() if text.in_frame[1] else layout.y_pixel(text.y)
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
    for shift in (0, -5, 5, -10, 10, -15, 15):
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
    if not central and box.height() > MOST_COVERED * room.height():
        text = "\n".join(line.split(". ")[0].removesuffix(".") + "." for line in text.split("\n"))
        box = QFontMetricsF(plot_font()).boundingRect(room, WRAPPED, text)
    if not central:
        box.moveBottom(room.bottom())
    theme = easel.theme
    easel.plate(box.adjusted(-7, -4, 7, 4), theme.color("paper", 0.86), None if central else theme.color("border"))
    easel.painter.setFont(plot_font())
    easel.painter.setPen(theme.color("muted" if central else "ink"))
    easel.painter.drawText(box.adjusted(-1, 0, 1, 0), WRAPPED, text)

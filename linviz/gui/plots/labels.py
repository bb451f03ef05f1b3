"""A plot's text items, placed in pixels so that they do not overlap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QPainter, QPainterPath, QTextOption

from linviz.base.text import displayed
from linviz.gui.fonts import elided, plot_font, text_width
from linviz.gui.plots.projection import Projection
from linviz.gui.plots.style import Style
from linviz.gui.prose import Pieces, Prose, pieces_of
from linviz.views.marks import Mark, Text

ALIGNMENTS = (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight)
LINE_HEIGHT = 15.5
PADDING = 4
WIDEST_NOTE, WIDEST_FORMULAS = 560, 220
NOTE_SIZE = 0.92
HALO_SHIFTS = [QLineF.fromPolar(1.5, angle).p2() for angle in range(0, 360, 30)]


class Words(NamedTuple):
    text: str
    width: float
    size: float = 1.0
    bold: bool = False
    align: float = 0.0
    backing: Literal["", "halo", "plate", "box", "notice"] = ""
    pieces: Pieces = ()
    """The text with its formulas typeset, if it has any."""


@dataclass(frozen=True, eq=False)
class Placed(Mark):
    corner: QPointF
    words: Words


class PlotLabel(pg.TextItem):
    _shown: tuple[Any, ...] = ()
    _prose: Prose | None = None

    @property
    def words(self) -> Words:
        words: Words = self._shown[0]
        return words

    def boundingRect(self) -> QRectF:
        if self._prose is None:
            return QRectF(self.textItem.mapRectToParent(self.textItem.boundingRect()))
        margins = 2 * round(PADDING * self._shown[1].zoom)
        return QRectF(0, 0, self._prose.width + margins, self._prose.height + margins)

    def show_mark(self, mark: Placed, on: Projection) -> None:
        words, style, document = mark.words, on.style, self.textItem.document()
        margin = round(PADDING * style.zoom)
        if self._shown != (words, style, mark.color, mark.alpha):  # one that only moves keeps its bitmap
            self._shown = (words, style, mark.color, mark.alpha)
            self.prepareGeometryChange()
            option = QTextOption(ALIGNMENTS[round(2 * words.align)] | Qt.AlignmentFlag.AlignAbsolute)
            option.setTextDirection(Qt.LayoutDirection.LeftToRight)
            document.setDefaultTextOption(option)
            document.setDocumentMargin(margin)
            self.textItem.setFont(plot_font(words.size * style.zoom, words.bold))
            self.textItem.setTextWidth(words.width + 2 * margin + 1)
            self._prose = _prose(words.pieces, words.size * style.zoom, words.bold) if words.pieces else None
            self.setText("" if words.pieces else words.text, style.theme.text_color(mark.color, mark.alpha))
            style.reset_bitmap_cache(self)
        self.setPos(round(mark.corner.x()) - margin, round(mark.corner.y()) - margin)

    def paint(self, painter: QPainter, *_: Any) -> None:
        """Paint the text's halo or background."""
        words, style = self._shown[:2]
        if words.backing == "halo":
            _paint_halo(painter, words, style)
        elif words.backing:
            painter.setPen(style.pen("faint", float(words.backing == "box")))
            painter.setBrush(style.theme.color("notice" if words.backing == "notice" else "paper", 0.92))
            painter.drawRoundedRect(self.boundingRect().adjusted(0.5, 1.5, -0.5, -1.5), PADDING, PADDING)
        if self._prose:
            margin = round(PADDING * style.zoom)
            self._prose.paint(painter, QPointF(margin, margin), style.theme.text_color(*self._shown[2:]))


@lru_cache(maxsize=32)
def _prose(pieces: Pieces, size: float, bold: bool) -> Prose:
    return Prose(pieces, plot_font(size, bold), WIDEST_FORMULAS * size)


def _paint_halo(painter: QPainter, words: Words, style: Style) -> None:
    """Among pixels it is copies of the text around a circle, which take a twentieth of the time of an outline."""
    size, margin, outline = words.size * style.zoom, round(PADDING * style.zoom), QPainterPath()
    metrics = QFontMetricsF(font := plot_font(size, words.bold))
    painter.setFont(font)
    painter.setPen(style.pen("paper", 0.7))
    for index, line in enumerate(words.text.split("\n")):
        left = margin + words.align * (words.width + 1 - text_width(line, size, words.bold))
        start = QPointF(left, margin + metrics.ascent() + index * metrics.height())
        if style.is_figure and (style.zoom > 2 or not isinstance(painter.device(), QImage)):
            outline.addText(start, font, line)
        else:
            for shift in HALO_SHIFTS:
                painter.drawText(start + shift * style.zoom, line)
    pen = pg.mkPen(style.pen("paper", 0.85, 3.5))
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    painter.strokePath(outline, pen)


def placed_texts(texts: Sequence[Text], on: Projection, taken: list[QRectF]) -> Iterator[Placed]:
    """`taken` holds the places that tidy text must keep clear of."""
    rect, zoom = on.rect, on.style.zoom
    for text in sorted(texts, key=lambda text: text.boxed):
        at, size = on.point(text.x, text.y), text.size * zoom
        if text.in_frame[0]:
            at.setX(rect.left() + text.x * rect.width())
        if text.in_frame[1]:
            at.setY(rect.bottom() - text.y * rect.height())
        if not on.is_near(at, 2):
            continue
        lines = [elided(displayed(line), rect.width() - 12, size, text.bold) for line in text.text.split("\n")]
        width, height = max(text_width(line, size, text.bold) for line in lines), LINE_HEIGHT * size * len(lines)
        if pieces := pieces_of(text.text, waits=False) if text.has_formulas else ():
            prose = _prose(pieces, size, text.bold)
            lines, width, height = [text.text], prose.width, prose.height
        at += QPointF(*text.offset) * zoom - QPointF(text.anchor[0] * width, text.anchor[1] * height)
        box = QRectF(at.x(), at.y(), width, height)
        if text.tidy:
            room = rect.adjusted(6, 3, -6, -3) if text.boxed else rect
            box.moveLeft(max(min(box.left(), room.right() - width), room.left()))
            box.moveTop(max(min(box.top(), room.bottom() - height), room.top()))
        if text.boxed or not text.tidy or _find_room(box, rect, taken, zoom):
            backing: Any = "box" if text.boxed else "halo" if text.tidy else ""
            words = Words("\n".join(lines), width, text.size, text.bold, 0 if text.boxed else text.anchor[0], backing)
            yield Placed(box.topLeft(), words._replace(pieces=pieces), color=text.color, alpha=text.alpha)


def _find_room(box: QRectF, rect: QRectF, taken: list[QRectF], zoom: float) -> bool:
    """Move a little up or down if that clears the earlier text."""
    for shift in (0, -5, 5, -10, 10, -15, 15):
        core = box.translated(0, shift * zoom).adjusted(-1, zoom, 1, -zoom)
        if core.top() >= rect.top() and core.bottom() <= rect.bottom() and not any(map(core.intersects, taken)):
            box.translate(0, shift * zoom)
            taken.append(core)
            return True
    return False


def placed_message(texts: Sequence[str], on: Projection) -> Iterator[Placed]:
    if not texts:
        return
    zoom, text = on.style.zoom, "\n".join(map(displayed, texts))
    room = on.rect.adjusted(12, 6, -12, -10 * zoom)
    if (spare := room.width() - WIDEST_NOTE * zoom) > 0:
        room.adjust(spare / 2, 0, -spare / 2, 0)
    wrapped = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignCenter
    box = QFontMetricsF(plot_font(zoom)).boundingRect(room, wrapped, text)
    yield Placed(box.topLeft(), Words(text, box.width() + 1, align=0.5, backing="plate"), color="muted")


def note_lines(notes: Sequence[str], width: float, most: int) -> int:
    """How many lines the notes take, up to `most`. Widths are at normal scale."""
    return min(_line_count("\n".join(map(displayed, notes)), width), most) if notes else 0


def folded_notes(notes: Sequence[str], width: float, lines: int) -> str:
    """The notes in full if they fit; otherwise their first sentences, or the first note elided."""
    whole = [displayed(note) for note in notes]
    for text in ("\n".join(whole), "\n".join(note.split(". ")[0].removesuffix(".") + "." for note in whole)):
        if _line_count(text, width) <= lines and (lines > 1 or text == whole[0]):
            return text
    more = f"  +{len(notes) - 1} more ▾" if notes[1:] else " ▾"
    return elided(whole[0], width - text_width(more, NOTE_SIZE) - 2, NOTE_SIZE) + more


@lru_cache(maxsize=64)
def _line_count(text: str, width: float) -> int:
    metrics = QFontMetricsF(plot_font(NOTE_SIZE))
    box = metrics.boundingRect(QRectF(0, 0, width, 0), Qt.TextFlag.TextWordWrap, text)
    return max(round(box.height() / metrics.lineSpacing()), 1)

"""Finds the character under the pointer in the window's text, whether a label, a plot or a painter wrote it."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Protocol, runtime_checkable

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QTextLayout, QTextLine, QTextOption, QTransform
from PySide6.QtWidgets import QGraphicsTextItem, QLabel

from linviz.gui.prose import LINE_BREAK

Align = Qt.AlignmentFlag
UNDERLINE_DROP = 2


class Written(NamedTuple):
    """A text as `QPainter.drawText` would write it into a box."""

    text: str
    font: QFont
    box: QRectF
    alignment: Align = Align.AlignLeft | Align.AlignVCenter
    wraps: bool = False

    @staticmethod
    def at_baseline(text: str, font: QFont, start: QPointF) -> "Written":
        metrics = QFontMetricsF(font)
        box = QRectF(start.x(), start.y() - metrics.ascent(), metrics.horizontalAdvance(text), metrics.height())
        return Written(text, font, box)

    @staticmethod
    def of_label(label: QLabel) -> "Written":
        return Written(label.text(), label.font(), QRectF(label.contentsRect()), label.alignment(), label.wordWrap())

    @staticmethod
    def of_item(item: QGraphicsTextItem) -> "Written":
        document = item.document()
        margin, side = document.documentMargin(), document.defaultTextOption().alignment()
        box = item.boundingRect().adjusted(margin, margin, -margin, -margin)
        return Written(item.toPlainText(), item.font(), box, side, wraps=item.textWidth() > 0)


@runtime_checkable
class PaintsText(Protocol):
    """A widget that paints its own text. Listing it here lets a click explain its words."""

    @property
    def written(self) -> Iterable[Written]: ...


class Character(NamedTuple):
    text: str
    index_in_text: int
    underline: Callable[[int, int], QLineF]
    """Maps a span of the text to its underline, clipped to this character's line."""


def character_at(written: Written, to_widget: QTransform, at: QPointF) -> Character | None:
    at = to_widget.inverted()[0].map(at)
    if not written.box.contains(at):
        return None
    layout = QTextLayout(written.text.replace("\n", LINE_BREAK), written.font)
    lines = list(_laid_out(layout, written))
    spare = written.box.height() - sum(line.height() for line in lines)
    share = 0.5 if written.alignment & Align.AlignVCenter else 1 if written.alignment & Align.AlignBottom else 0
    corner = written.box.topLeft() + QPointF(0, share * spare)
    line = next((line for line in lines if line.naturalTextRect().contains(at - corner)), None)
    if line is None:
        return None

    def underline(start: int, end: int) -> QLineF:
        first, y = line.textStart(), line.y() + line.ascent() + UNDERLINE_DROP
        ends = max(start, first), min(end, first + line.textLength())
        left, right = (layout.lineAt(line.lineNumber()).cursorToX(one)[0] for one in ends)  # type: ignore[index]
        return to_widget.map(QLineF(left, y, right, y).translated(corner))

    index = line.xToCursor(at.x() - corner.x(), QTextLine.CursorPosition.CursorOnCharacter)
    return Character(written.text, index, underline)


def _laid_out(layout: QTextLayout, written: Written) -> Iterator[QTextLine]:
    option = QTextOption(written.alignment & Align.AlignHorizontal_Mask)
    option.setWrapMode(QTextOption.WrapMode.WordWrap if written.wraps else QTextOption.WrapMode.ManualWrap)
    layout.setTextOption(option)
    layout.beginLayout()
    top = 0.0
    while (line := layout.createLine()).isValid():
        line.setLineWidth(written.box.width())
        line.setPosition(QPointF(0, top))
        top += line.height()
        yield line
    layout.endLayout()

"""A paragraph with formulas between dollar signs, laid out once for the window and for paper."""

import math
from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTextCharFormat, QTextLayout, QTextOption
from PySide6.QtSvg import QSvgRenderer

from linviz.analysis.text.typeset import FONT_PIXELS, split_formulas, typeset
from linviz.base.notices import Refusal
from linviz.base.text import without_control_characters
from linviz.worker.scheduler import Pending

STAND_IN = "x"
"""An unseen letter, stretched to a formula's width, holds its place while Qt breaks the lines."""
LINE_BREAK = "\u2028"
FORMULA_GROWTH = 1.15
"""The formulas' typeface has smaller letters than the text's."""
Pieces = tuple[str | bytes, ...]
"""Text, and formulas as SVG."""


def pieces_of(text: str, *, waits: bool = True) -> Pieces:
    """Split text and typeset its formulas. An invalid one stays as typed; a pending one is "…" unless `waits`."""
    pieces: list[str | bytes] = []
    for piece, is_formula in split_formulas(without_control_characters(text)):
        try:
            pieces.append(typeset(piece, True) if is_formula else piece)
        except Refusal:
            pieces.append(f"${piece}$")
        except Pending:
            if waits:
                raise
            pieces.append("…")
    return tuple(pieces)


@lru_cache(maxsize=64)
def _renderer(svg: bytes, color: str = "black") -> QSvgRenderer:
    """In a PDF, Qt outlines a shape that has no stroke of its own, which would make a formula bold."""
    return QSvgRenderer(svg.replace(b'fill="black"', f'fill="{color}" stroke="{color}" stroke-width="0.01"'.encode()))


def formula_box(svg: bytes, scale: float = 1.0, width: float = math.inf, height: float = math.inf) -> QRectF:
    """The formula's bounding box, relative to the start of its baseline. It shrinks to fit `width` and `height`."""
    box = _renderer(svg).viewBoxF()
    scale = min(scale, width / max(box.width(), 1), height / max(box.height(), 1))
    return QRectF(0, scale * box.top(), scale * box.width(), scale * box.height())


def paint_formula(painter: QPainter, svg: bytes, box: QRectF, color: QColor) -> None:
    _renderer(svg, color.name()).render(painter, box)


class Prose:
    def __init__(
        self, pieces: Pieces, font: QFont, width: float, looks: Sequence[QTextCharFormat] = (), leading: float = 0.0
    ) -> None:
        """`looks` has a format for each piece, such as bold, or is empty. `leading` is the space between lines."""
        text, formulas, starts = "", dict[int, tuple[bytes, QRectF]](), [0]
        for piece in pieces:
            if isinstance(piece, bytes):
                box = formula_box(piece, FORMULA_GROWTH * font.pixelSize() / FONT_PIXELS, width)
                formulas[starts[-1]] = piece, box
            text += STAND_IN if isinstance(piece, bytes) else piece.replace("\n", LINE_BREAK)
            starts.append(len(text.encode("utf-16-le")) // 2)  # as Qt counts
        self._layout = layout = QTextLayout(text, font)
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        styled = [one for one in map(_range, starts, starts[1:], looks) if one.start not in formulas]
        layout.setFormats(styled + [_gap(place, box.width(), font) for place, (_, box) in formulas.items()])
        self._formulas: list[tuple[bytes, QRectF]] = []
        self.width = self.height = self.first_baseline = 0.0
        layout.beginLayout()
        while text and (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            own = {at: one for at, one in formulas.items() if 0 <= at - line.textStart() < line.textLength()}
            ascent = line.ascent() + (leading if line.lineNumber() else 0)
            baseline = self.height + max([ascent, *(-box.top() for _, box in own.values())])
            line.setPosition(QPointF(0, baseline - line.ascent()))
            self.width, self.first_baseline = max(self.width, line.naturalTextWidth()), self.first_baseline or baseline
            for at, (svg, box) in own.items():
                left = min(line.cursorToX(edge)[0] for edge in (at, at + 1))  # type: ignore[index]
                self._formulas.append((svg, box.translated(left, baseline)))
            self.height = baseline + max([line.descent(), *(box.bottom() for _, box in own.values())])
        layout.endLayout()

    def paint(self, painter: QPainter, corner: QPointF, color: QColor) -> None:
        painter.setPen(color)
        self._layout.draw(painter, corner)
        for svg, box in self._formulas:
            paint_formula(painter, svg, box.translated(corner), color)


def _gap(place: int, width: float, font: QFont) -> QTextLayout.FormatRange:
    look = QTextCharFormat()
    look.setForeground(Qt.GlobalColor.transparent)
    look.setFontLetterSpacingType(QFont.SpacingType.AbsoluteSpacing)
    look.setFontLetterSpacing(width - QFontMetricsF(font).horizontalAdvance(STAND_IN))
    return _range(place, place + 1, look)


def _range(start: int, end: int, look: QTextCharFormat) -> QTextLayout.FormatRange:
    made = QTextLayout.FormatRange()
    made.start, made.length, made.format = start, end - start, look
    return made

"""Lays out a page of Markdown to fit its room, and paints it. Lengths are in ems, so any size looks the same."""

import math
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QTextCharFormat

from linviz.analysis.text.markdown import Block, Code, Formulas, Grid, Paragraph, Picture, Span, Spans
from linviz.gui.fonts import TEXT_PIXELS, code_family, plot_font
from linviz.gui.pages.typeset_page import TypesetPage, decoded
from linviz.gui.prose import Prose
from linviz.gui.theme import Theme

PAGE_SHARE = 0.45
"""The page's fraction of the width, when the plots are beside it."""
EMS_ALONE, EMS_BESIDE, EMS_HIGH = 42, 21, 29
"""The size of the room when the text has its full size, which is 24 pixels at 1024 by 768."""
PICTURES_SHARE = 0.4
"""Text shrinks to leave at least this fraction of the height to the images."""
SMALLEST_SCALE, UNBOUNDED = 0.3, 1e6
DISPLAY_GROWTH, CODE_SIZE, LEADING = 1.2, 0.9, 0.25
FLUSH = {"left": 0.0, "center": 0.5, "right": 1.0}


class Part(NamedTuple):
    click: int
    paint: Callable[[QPainter], object]


class PageLayout:
    def __init__(self, page: TypesetPage, room: QSizeF, theme: Theme, scale: float = 1.0) -> None:
        """`scale` enlarges the text, as far as it still fits."""
        self._page, self._room, self._theme = page, room, theme
        full = max(min(room.width() / (EMS_ALONE if page.is_alone else EMS_BESIDE), room.height() / EMS_HIGH), 1)
        self._margin = full * (1.7 if page.is_alone else 0.8)
        self._width, height = max(room.width() - 2 * self._margin, 1), room.height() - 1.2 * full
        names = [block.name for block in page.blocks if isinstance(block, Picture)]
        self._images = {one.name: image for one in page.images if one.name in names and (image := decoded(one)).width()}
        pictures = sum(name in self._images for name in names)
        for_text = height * (1 - PICTURES_SHARE * bool(pictures))
        self.em, self._air = scale * full, 1.0
        while (used := self._flow(0)) > for_text and self.em > SMALLEST_SCALE * full:
            self.em *= min(0.96, math.sqrt(for_text / used)) if for_text > 0 else SMALLEST_SCALE
        picture_height = max(height - used, 0) / max(pictures, 1)
        if pictures:
            used = self._flow(picture_height)
        if used < height:  # a sparse page spreads out
            self._air = min(height / max(used, 1), 1.7)
            used = self._flow(picture_height)
        self._top = 0.5 * full + min(max(height - used, 0) / 3, 2.5 * full)

    def paint(self, painter: QPainter, corner: QPointF, clicks: float = math.inf, ahead: float = 0.0) -> None:
        """What comes after this many `clicks` has the opacity `ahead`."""
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.setClipRect(QRectF(corner, self._room))
        painter.translate(corner + QPointF(self._margin, self._top))
        for part in (part for part in self._parts if ahead or part.click <= clicks):
            painter.setOpacity(1.0 if part.click <= clicks else ahead)
            part.paint(painter)
        painter.restore()

    def _flow(self, picture_height: float) -> float:
        """Place the blocks from the top down, and return their height."""
        self._parts: list[Part] = []
        top, blocks = 0.0, self._page.blocks
        for index, block in enumerate(blocks):
            top += _gap(blocks[index - 1], block) * self._air * self.em if index else 0
            self._click = block.click
            match block:
                case Paragraph():
                    top += self._paragraph(block, top)
                case Grid():
                    top += self._grid(block, top)
                case Code():
                    top += self._code(block, top)
                case Formulas():
                    top += self._formulas(block, top)
                case Picture():
                    top += self._picture(block, top, picture_height)
        return top

    def _paragraph(self, block: Paragraph, top: float) -> float:
        em, is_heading = self.em, block.kind == "heading"
        left, pad = min(1.4 * em * block.depth, self._width / 2), 0.6 * em * (block.kind == "quote")
        size = 1.08 if is_heading else 0.9 if block.depth > 1 else 1.0
        prose = self._prose(block.spans, self._width - left - 2.5 * pad, size, bold=is_heading)
        if pad:
            self._fill(QRectF(left, top, self._width - left, prose.height + 2 * pad), "window")
            self._fill(QRectF(left, top, 0.2 * em, prose.height + 2 * pad), "primary")
        if block.marker:
            marker = self._prose((Span(block.marker),), UNBOUNDED, size, bold=True)
            down = top + pad + prose.first_baseline - marker.first_baseline
            self._write(marker, left - 0.4 * em - marker.width, down, "primary")
        self._write(prose, left + 1.5 * pad, top + pad, "primary" if is_heading else "ink")
        return prose.height + 2 * pad

    def _code(self, block: Code, top: float) -> float:
        """Code shrinks rather than wraps."""
        pad, spans = 0.6 * self.em, (Span(block.text, "code"),)
        size = min(1.0, 0.96 * (self._width - 2 * pad) / max(self._prose(spans, UNBOUNDED).width, 1))
        prose = self._prose(spans, self._width - 2 * pad, max(size, 0.5))
        self._fill(QRectF(0, top, self._width, prose.height + 2 * pad), "window")
        self._fill(QRectF(0, top, 0.12 * self.em, prose.height + 2 * pad), "faint")
        self._write(prose, pad, top + pad)
        return prose.height + 2 * pad

    def _grid(self, block: Grid, top: float) -> float:
        pad, rule = 0.55 * self.em, 0.05 * self.em
        natural = [[self._prose(cell, UNBOUNDED, bold=not at) for cell in row] for at, row in enumerate(block.rows)]
        widths = [max(one.width for one in cells) + 2 * pad + 1 for cells in zip(*natural, strict=True)]
        # Where the table is too wide, the widest columns wrap.
        widest = max((self._width - sum(sorted(widths)[:at])) / (len(widths) - at) for at in range(len(widths)))
        widths = [min(width, widest) for width in widths]
        lefts, down = list(accumulate(widths, initial=(self._width - sum(widths)) / 2)), top
        for at, row in enumerate(block.rows):
            cells = [self._prose(cell, width - 2 * pad, bold=not at) for cell, width in zip(row, widths, strict=True)]
            baseline = down + 0.7 * pad + max(one.first_baseline for one in cells)
            for cell, left, width, flush in zip(cells, lefts, widths, block.alignments, strict=False):
                spare = FLUSH[flush] * (width - 2 * pad - cell.width)
                self._write(cell, left + pad + spare, baseline - cell.first_baseline)
            down = baseline + max(one.height - one.first_baseline for one in cells) + 0.7 * pad
            self._fill(QRectF(lefts[0], down, sum(widths), rule if at else 2 * rule), "track" if at else "primary")
        return down - top + rule

    def _formulas(self, block: Formulas, top: float) -> float:
        size, count = DISPLAY_GROWTH, max(map(len, block.lines))
        for _ in range(2):  # again and smaller, if it is too wide
            em, lines = size * self.em, [self._formula_line(line, size) for line in block.lines]
            aligned = [line for line in lines if len(line) > 1]
            widths = [max((one[at].width for one in aligned if at < len(one)), default=0) for at in range(count)]
            widths = [width + 1.2 * em * (0 < at < count - 1) for at, width in enumerate(widths)]
            widest = max(sum(widths), *(line[0].width for line in lines))
            if widest <= self._width:
                break
            size *= 0.96 * self._width / widest
        lefts, down = list(accumulate(widths, initial=(self._width - sum(widths)) / 2)), top
        for self._click, line in enumerate(lines, block.click):
            baseline = down + max(one.first_baseline for one in line)
            first = lefts[1] - line[0].width if len(line) > 1 else (self._width - line[0].width) / 2
            for at, (cell, left) in enumerate(zip(line, [first, *lefts[1:]], strict=False)):
                self._write(cell, left, baseline - cell.first_baseline, "muted" if at > 1 else "ink")
            down = baseline + max(one.height - one.first_baseline for one in line) + 0.55 * self._air * em
        return down - 0.55 * self._air * em - top

    def _formula_line(self, cells: tuple[str, ...], size: float) -> list[Prose]:
        pieces = (self._page.formulas[cell, False] if cell else "" for cell in cells)
        return [Prose((one,), self._font(size * (0.8 if at > 1 else 1)), UNBOUNDED) for at, one in enumerate(pieces)]

    def _picture(self, block: Picture, top: float, height: float) -> float:
        if (image := self._images.get(block.name)) is None:
            absent = self._prose((Span(f"[Missing image: {block.description or block.name}]"),), self._width)
            self._write(absent, 0, top, "muted")
            return absent.height
        size = QSizeF(image.size()).scaled(self._width, height, Qt.AspectRatioMode.KeepAspectRatio)
        box = QRectF(QPointF((self._width - size.width()) / 2, top), size)
        self._parts.append(Part(self._click, partial(_paint_image, image, box)))
        return size.height()

    def _font(self, size: float, bold: bool = False) -> QFont:
        return plot_font(max(round(size * self.em), 1) / TEXT_PIXELS, bold)

    def _prose(self, spans: Spans, width: float, size: float = 1.0, *, bold: bool = False) -> Prose:
        pieces = tuple(self._page.formulas[one.text, True] if one.kind == "formula" else one.text for one in spans)
        looks = [QTextCharFormat() for _ in spans]
        for span, look in zip(spans, looks, strict=True):
            font = QFont(self._font(size * (CODE_SIZE if span.kind == "code" else 1), bold or span.bold))
            font.setItalic(span.italic)
            if span.kind == "code":
                font.setFamily(code_family())
            look.setFont(font)
        return Prose(pieces, self._font(size, bold), max(width, 1), looks, LEADING * size * self.em)

    def _write(self, prose: Prose, left: float, top: float, color: str = "ink") -> None:
        corner, ink = QPointF(left, top), self._theme.color(color)
        self._parts.append(Part(self._click, lambda painter: prose.paint(painter, corner, ink)))

    def _fill(self, box: QRectF, color: str) -> None:
        self._parts.append(Part(self._click, lambda painter: painter.fillRect(box, self._theme.color(color))))


def _gap(above: Block, below: Block) -> float:
    if isinstance(above, Paragraph) and isinstance(below, Paragraph):
        if below.kind == "heading":
            return 1.2
        if below.depth or above.kind == "heading":
            return 0.3 if below.depth > 1 else 0.55
    return 0.95


def _paint_image(image: QImage, box: QRectF, painter: QPainter) -> None:
    """On white, since a drawing with a clear background is black on a dark theme."""
    device = painter.device()
    sharp = (box.size() * device.devicePixelRatioF()).toSize()
    if painter.paintEngine().type() == painter.paintEngine().Type.Raster and 0 < sharp.width() < image.width():
        image = image.scaled(sharp, mode=Qt.TransformationMode.SmoothTransformation)  # the painter's own would alias
    painter.fillRect(box.adjusted(1, 1, -1, -1), QColor("white"))
    painter.drawImage(box, image)

"""A lesson for students to print: two slides to a page, with lines to write on, and without the speaker's notes."""

import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QBuffer, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPicture

from linviz.analysis.reports.provenance import provenance_line
from linviz.base.notices import Refusal
from linviz.base.text import displayed, without_control_characters
from linviz.files.atomic import write_atomically
from linviz.gui.fonts import TEXT_PIXELS, elided, plot_font
from linviz.gui.printing.figures import pdf_writer
from linviz.gui.printing.page import Figure, Page
from linviz.gui.printing.page_painter import PagePainter
from linviz.gui.theme import THEMES

PER_PAGE = 2
PAPER = (210, 297)
"""A4. This and the lengths below are in millimeters."""
MARGIN, TOP, SLIDE_HEIGHT, PITCH, LINE, LETTERS = 15, 22, 108, 134, 8, 3.8
LINES = 2


def save_handout(pages: Sequence[Page], title: str, path: Path) -> None:
    mm, theme, buffer = QPicture().logicalDpiX() / 25.4, THEMES["light"], QBuffer()
    paper, width = Figure(round(PAPER[0] * mm), round(PAPER[1] * mm)), (PAPER[0] - 2 * MARGIN) * mm
    boxes = [QRectF(MARGIN * mm, (TOP + PITCH * at) * mm, width, SLIDE_HEIGHT * mm) for at in range(PER_PAGE)]
    head, size = QRectF(MARGIN * mm, 0, width, (TOP - 4) * mm), LETTERS * mm / TEXT_PIXELS
    sources = [_source_line(page) for page in pages]
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = pdf_writer(buffer, paper)
    with PagePainter(paper) as page_painter, QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for page in (page for page in pages if not page.is_complete):  # as for slides, all are ready first
            page_painter.lay_out(page, boxes[0])
        for index, page in enumerate(pages):
            number, place = divmod(index, PER_PAGE)
            if index and not place:
                writer.newPage()
            if not place:
                count = f"{number + 1} / {math.ceil(len(pages) / PER_PAGE)}"
                painter.setPen(theme.color("muted"))
                painter.setFont(plot_font(size))
                painter.drawText(
                    head, Qt.AlignmentFlag.AlignBottom, elided(without_control_characters(title), 0.85 * width, size)
                )
                painter.drawText(head, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight, count)
            page_painter.paint_page(painter, page, box := boxes[place])
            painter.setPen(theme.color("muted"))
            painter.setFont(plot_font(0.75 * size))
            painter.drawText(box.bottomLeft() + QPointF(0, 4 * mm), elided(sources[index], width, 0.75 * size))
            painter.setPen(theme.color("faint"))
            painter.drawRect(box)
            for down in (QPointF(0, (3 + LINE * (line + 1)) * mm) for line in range(LINES)):
                painter.drawLine(QLineF(box.bottomLeft() + down, box.bottomRight() + down))
    write_atomically(path, bytes(buffer.data().data()))


def _source_line(page: Page) -> str:
    with suppress(Refusal):  # the plot says why there are no rows
        return displayed(provenance_line(page.context.scene)) if page.contents else ""
    return ""

"""The plots as a PNG, SVG or PDF."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QEvent, QMarginsF, QRect, QSize, QSizeF
from PySide6.QtGui import (
    QImage,
    QImageWriter,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPicture,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from linviz.base.notices import Refusal
from linviz.files.atomic import write_atomically
from linviz.gui.printing.page import Figure, Page
from linviz.gui.printing.page_painter import PagePainter

FORMATS = (".png", ".svg", ".pdf")
POINTS_PER_INCH = 72
SVG_FALLBACKS = {"DejaVu Sans": "Verdana, sans-serif", "DejaVu Sans Mono": "Menlo, Consolas, monospace"}
"""For a reader without the bundled fonts. Verdana's letters are about as wide."""


def start_without_window() -> None:
    if QApplication.instance() is None:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        if sys.platform == "win32":  # offscreen, Qt knows no system font for the letters that the bundled one lacks
            os.environ.setdefault("QT_QPA_FONTDIR", os.path.join(os.environ["SYSTEMROOT"], "Fonts"))
        QApplication([])
    # No event loop runs here to delete what earlier figures have discarded.
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def save_figure(pages: Sequence[Page], figure: Figure, path: Path) -> None:
    """Only a PDF holds more than the first page."""
    suffix, buffer = path.suffix.lower(), QBuffer()
    if suffix not in FORMATS:
        raise Refusal(f"A figure's name must end in {', '.join(FORMATS)} or .gif, not “{path.name}”.")
    figure.check()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".png":
        QImageWriter(buffer, b"png").write(figure_image(pages[0], figure))
    elif suffix == ".svg":
        _write_svg(pages[0], figure, buffer)
    else:
        _write_pdf(pages, figure, buffer)
    write_atomically(path, bytes(buffer.data().data()))


def figure_image(page: Page, figure: Figure) -> QImage:
    figure.check()
    with PagePainter(figure, figure.scale) as page_painter:
        return page_painter.image(page)


def _write_svg(page: Page, figure: Figure, buffer: QBuffer) -> None:
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    generator.setOutputDevice(buffer)
    generator.setResolution(_resolution())
    generator.setSize(QSize(figure.width, figure.height))
    generator.setViewBox(QRect(0, 0, figure.width, figure.height))
    generator.setTitle("linviz")
    with PagePainter(figure) as page_painter, QPainter(generator) as painter:
        page_painter.paint_page(painter, page)
    # pyqtgraph's pens keep their width at any zoom; the lines of a drawing should grow with it.
    buffer.buffer().replace(b'vector-effect="non-scaling-stroke"', b'vector-effect="none"')
    for family, fallbacks in SVG_FALLBACKS.items():
        buffer.buffer().replace(f'font-family="{family}"'.encode(), f'font-family="{family}, {fallbacks}"'.encode())


def _write_pdf(pages: Sequence[Page], figure: Figure, buffer: QBuffer) -> None:
    writer = pdf_writer(buffer, figure)
    with PagePainter(figure) as page_painter, QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        # In the window this starts again whenever a page has to wait, so nothing is painted until all are ready.
        for page in pages:
            if not page.is_complete:
                page_painter.lay_out(page)
        for index, page in enumerate(pages):
            if index:
                writer.newPage()
            page_painter.paint_page(painter, page)


def pdf_writer(buffer: QBuffer, figure: Figure) -> QPdfWriter:
    writer = QPdfWriter(buffer)
    writer.setCreator("linviz")
    writer.setResolution(_resolution())
    points = QSizeF(figure.width, figure.height) * POINTS_PER_INCH / _resolution()
    writer.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    return writer


def _resolution() -> int:
    """pyqtgraph records its axes as pictures, which any other resolution would rescale."""
    return QPicture().logicalDpiX()

"""The plots as a PNG, SVG or PDF."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QImageWriter, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from linviz.core.notices import Refusal
from linviz.files.atomic import write_atomically
from linviz.gui.plots.easel import Easel, elided
from linviz.gui.plots.plot import Plot
from linviz.gui.theme import plot_font, theme_named
from linviz.scene.scene import LessonStep
from linviz.views import shown_views, view_named
from linviz.views.view import Context
from linviz.worker.scheduler import Pending

FORMATS = (".png", ".svg", ".pdf")
SMALLEST_SIDE = 100
MOST_PIXELS = 100_000_000
LARGEST_SIDE = 20_000
NATURAL_SIZE = (1000, 680)
"""A larger figure is the same picture enlarged, so that text and lines keep their proportion."""


class Figure(NamedTuple):
    width: int = 1200
    height: int = 800
    scale: float = 1.0
    """Pixels per unit of size in a PNG."""
    view: str | None = None
    theme: str = "light"


class Page(NamedTuple):
    context: Context
    plots: Sequence[Plot]
    title: str = ""
    caption: str = ""

    @staticmethod
    def of(step: LessonStep, view: str | None = None) -> "Page":
        if view:
            return Page(Context.of(step.scene), [Plot(view_named(step.scene, view))])
        return Page(Context.of(step.scene), [Plot(one) for one in shown_views(step.scene)], step.title, step.caption)


def render_without_window(steps: Sequence[LessonStep], figure: Figure, path: Path) -> None:
    if QApplication.instance() is None:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        QApplication([])
    save_figure([Page.of(step, figure.view) for step in steps], figure, path)


def save_figure(pages: Sequence[Page], figure: Figure, path: Path) -> None:
    """Only a PDF holds more than the first page."""
    suffix, buffer = path.suffix.lower(), QBuffer()
    if suffix not in FORMATS:
        raise Refusal(f"A figure's name must end in {', '.join(FORMATS)}, not “{path.name}”.")
    _check(figure)
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".png":
        QImageWriter(buffer, b"png").write(figure_image(pages[0], figure))
    elif suffix == ".svg":
        _write_svg(pages[0], figure, buffer)
    else:
        _write_pdf(pages, figure, buffer)
    write_atomically(path, bytes(buffer.data().data()))


def figure_image(page: Page, figure: Figure) -> QImage:
    _check(figure)
    image = QImage(round(figure.width * figure.scale), round(figure.height * figure.scale), QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        painter.scale(image.width() / figure.width, image.height() / figure.height)
        _paint_page(painter, page, figure)
    return image


def _check(figure: Figure) -> None:
    theme_named(figure.theme)
    sides = figure.width, figure.height
    if min(sides) < SMALLEST_SIDE:
        raise Refusal(f"A figure must be at least {SMALLEST_SIDE} pixels on each side.")
    if max(sides) * max(figure.scale, 1) > LARGEST_SIDE or sides[0] * sides[1] * figure.scale**2 > MOST_PIXELS:
        raise Refusal(f"A figure is limited to {LARGEST_SIDE:,} pixels a side and {MOST_PIXELS:,} in all.")


def _write_svg(page: Page, figure: Figure, buffer: QBuffer) -> None:
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    generator.setOutputDevice(buffer)
    generator.setResolution(96)
    generator.setSize(QSize(figure.width, figure.height))
    generator.setViewBox(QRect(0, 0, figure.width, figure.height))
    generator.setTitle("linviz")
    with QPainter(generator) as painter:
        _paint_page(painter, page, figure)


def _write_pdf(pages: Sequence[Page], figure: Figure, buffer: QBuffer) -> None:
    for page in pages:
        _prepare(page, figure)
    writer = QPdfWriter(buffer)
    writer.setCreator("linviz")
    writer.setResolution(96)
    points = QSizeF(0.75 * figure.width, 0.75 * figure.height)
    writer.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        for index, page in enumerate(pages):
            if index:
                writer.newPage()
            painter.resetTransform()
            _paint_page(painter, page, figure)


def _prepare(page: Page, figure: Figure) -> tuple[float, QRectF, list[QRectF]]:
    """Gives the plots their marks, which they keep. Returns the zoom, and the boxes of the caption and the plots."""
    shrink = 0.8 if len(page.plots) == 1 or page.title else 1.0
    zoom = max(1.0, min(figure.width / NATURAL_SIZE[0], figure.height / NATURAL_SIZE[1]) / shrink)
    room = QRectF(0, 0, figure.width / zoom, figure.height / zoom)
    top = 48.0 if page.title else 0.0
    caption = QRectF(14, top + 4, room.width() - 28, 150)
    if page.caption:
        needed = QFontMetricsF(plot_font(1.3)).boundingRect(caption, Qt.TextFlag.TextWordWrap, page.caption)
        top += min(needed.height(), caption.height()) + 12
    room.setTop(top)
    boxes = _boxes(room, len(page.plots))
    for plot, box in zip(page.plots, boxes, strict=True):
        if not plot.is_complete:
            plot.refresh(page.context, box.width(), box.height())
    if not all(plot.is_complete for plot in page.plots):
        raise Pending  # in the window, which tries again once the worker has answered
    return zoom, caption, boxes


def _paint_page(painter: QPainter, page: Page, figure: Figure) -> None:
    easel, (zoom, caption, boxes) = Easel(painter, theme_named(figure.theme)), _prepare(page, figure)
    painter.fillRect(QRectF(0, 0, figure.width, figure.height), easel.theme.color("paper"))
    painter.scale(zoom, zoom)
    if page.title:
        easel.write(QPointF(14, 12), elided(page.title, caption.width(), 1.9, True), "ink", 1.9, bold=True)
    if page.caption:
        painter.setFont(plot_font(1.3))
        painter.setPen(easel.theme.color("ink"))
        painter.drawText(caption, Qt.TextFlag.TextWordWrap, page.caption)
    for plot, box in zip(page.plots, boxes, strict=True):
        painter.save()
        painter.translate(box.topLeft())
        plot.paint(easel)
        painter.restore()


def _boxes(room: QRectF, count: int) -> list[QRectF]:
    """The first view is the large one. The others go beside it in a wide room, and otherwise under it."""
    x, y, width, height, small = room.x(), room.y(), room.width(), room.height(), count - 1
    if not small:
        return [room]
    if width > 1.6 * height or small == 1:
        large = round(0.62 * width)
        beside = (QRectF(x + large, y + at * height / small, width - large, height / small) for at in range(small))
        return [QRectF(x, y, large, height), *beside]
    large = round(0.58 * height)
    under = (QRectF(x + at * width / small, y + large, width / small, height - large) for at in range(small))
    return [QRectF(x, y, width, large), *under]

"""The plots as a PNG, SVG or PDF."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QFontMetricsF,
    QImage,
    QImageWriter,
    QPageSize,
    QPainter,
    QPainterPath,
    QPdfWriter,
    QPicture,
    QTransform,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QGraphicsItem, QStyleOptionGraphicsItem

from linviz.core.notices import Refusal
from linviz.core.text import harmless
from linviz.files.atomic import write_atomically
from linviz.gui.fonts import elided, plot_font
from linviz.gui.plots.canvas import PlotView
from linviz.gui.plots.content import Content
from linviz.gui.plots.plot import Plot
from linviz.gui.plots.style import Style
from linviz.gui.theme import theme_named
from linviz.scene.scene import LessonStep
from linviz.views.multiples import panel_views
from linviz.views.registry import shown_views, view_named
from linviz.views.view import Context
from linviz.worker.scheduler import Pending

FORMATS = (".png", ".svg", ".pdf")
SMALLEST_SIDE = 100
MOST_PIXELS = 100_000_000
LARGEST_SIDE = 20_000
POINTS_PER_INCH = 72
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
    contents: Sequence[Content]
    title: str = ""
    caption: str = ""

    @property
    def is_complete(self) -> bool:
        return all(content.is_complete for content in self.contents)

    @staticmethod
    def of(step: LessonStep, view: str | None = None) -> "Page":
        large, *small = [view_named(step.scene, view)] if view else shown_views(step.scene)
        contents = [*(Content(*panel) for panel in panel_views(step.scene, large)), *map(Content, small)]
        return Page(Context.of(step.scene), contents, *(() if view else (step.title, step.caption)))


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
    with _Sheet(figure, figure.scale) as sheet, QPainter(image) as painter:
        sheet.paint_page(painter, page)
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
    generator.setResolution(_resolution())
    generator.setSize(QSize(figure.width, figure.height))
    generator.setViewBox(QRect(0, 0, figure.width, figure.height))
    generator.setTitle("linviz")
    with _Sheet(figure) as sheet, QPainter(generator) as painter:
        sheet.paint_page(painter, page)
    # pyqtgraph's pens keep their width at any zoom; the lines of a drawing should grow with it.
    buffer.buffer().replace(b'vector-effect="non-scaling-stroke"', b'vector-effect="none"')


def _write_pdf(pages: Sequence[Page], figure: Figure, buffer: QBuffer) -> None:
    writer = QPdfWriter(buffer)
    writer.setCreator("linviz")
    writer.setResolution(_resolution())
    points = QSizeF(figure.width, figure.height) * POINTS_PER_INCH / _resolution()
    writer.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
    writer.setPageMargins(QMarginsF())
    with _Sheet(figure) as sheet, QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        # In the window this starts again whenever a page has to wait, so nothing is painted until all are ready.
        for page in pages:
            if not page.is_complete:
                sheet.lay_out(page)
        for index, page in enumerate(pages):
            if index:
                writer.newPage()
            sheet.paint_page(painter, page)


def _resolution() -> int:
    """pyqtgraph records its axes as pictures, which any other resolution would rescale."""
    return QPicture().logicalDpiX()


class _Sheet(PlotView):
    """A view that is never shown. It lays out one page after another, and paints them elsewhere."""

    def __init__(self, figure: Figure, scale: float = 1.0) -> None:
        super().__init__()
        self._figure, self._scale, self._plots = figure, scale, list[Plot]()
        self.resize(round(figure.width * scale), round(figure.height * scale))
        self.setRange(QRectF(self.rect()), padding=0, disableAutoPixel=False)

    def __enter__(self) -> "_Sheet":
        return self

    def __exit__(self, *_: object) -> None:
        self.scene().clear()
        self.deleteLater()

    def lay_out(self, page: Page) -> Style:
        """Gives the page's contents their marks, which they keep."""
        figure = self._figure
        shrink = 0.8 if len(page.contents) == 1 or page.title else 1.0
        zoom = self._scale * max(1.0, min(figure.width / NATURAL_SIZE[0], figure.height / NATURAL_SIZE[1]) / shrink)
        style, room = Style(theme_named(figure.theme), zoom, is_figure=True), QRectF(self.rect())
        room.setTop(_caption_box(page, zoom, room.width()).bottom())
        panels = sum(content.panel is not None for content in page.contents) or 1
        large, *small = _boxes(room, 1 + len(page.contents) - panels)
        self._plots += [self.add_plot() for _ in page.contents[len(self._plots) :]]
        for plot in self._plots:
            plot.hide()
        plots, is_complete = self._plots[: len(page.contents)], page.is_complete
        for plot, content, box in zip(plots, page.contents, [large] * panels + small, strict=True):
            plot.show()
            plot.setGeometry(box.toRect())
            plot.set_content(content, style)
        self.heading.place(plots[:panels], QRectF(large.toRect()), zoom)
        if not is_complete:
            self.heading.refresh(plots[:panels], page.context, style)
            for plot in plots[panels:]:
                plot.refresh(page.context, style)
        elif panels > 1:
            self.heading.show_shared(plots[:panels], style)
        for plot in plots:
            plot.draw(style)
        if not page.is_complete:
            raise Pending  # in the window, which tries again once the worker has answered
        return style

    def paint_page(self, painter: QPainter, page: Page) -> None:
        style, whole = self.lay_out(page), QRectF(self.rect())
        painter.setFont(plot_font())
        painter.fillRect(whole, style.theme.color("paper"))
        _paint_heading(painter, page, style, whole.width())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.sceneObj.prepareForPaint()
        for item in self.scene().items(
            whole, Qt.ItemSelectionMode.IntersectsItemBoundingRect, Qt.SortOrder.AscendingOrder
        ):
            self._paint_item(painter, item)

    def _paint_item(self, painter: QPainter, item: QGraphicsItem) -> None:
        """With a clip of its own. The scene's `render` relies on restoring clips, which Qt's SVG gets wrong."""
        inside = (plot.vb.sceneBoundingRect() for plot in self._plots if plot.vb.isAncestorOf(item))
        clip, option = QPainterPath(), QStyleOptionGraphicsItem()
        clip.addRect(next(inside, QRectF(self.rect())))
        option.exposedRect = item.boundingRect()
        painter.save()
        painter.setClipPath(clip)
        painter.setTransform(QGraphicsItem.deviceTransform(item, QTransform()))
        item.paint(painter, option, None)
        painter.restore()


def _caption_box(page: Page, zoom: float, width: float) -> QRectF:
    """Under the title, and with the gap above the plots."""
    box = QRectF(14 * zoom, (52 if page.title else 4) * zoom, width - 28 * zoom, 150 * zoom)
    needed = QFontMetricsF(plot_font(1.3 * zoom)).boundingRect(box, Qt.TextFlag.TextWordWrap, harmless(page.caption))
    box.setHeight(min(needed.height(), box.height()) + 8 * zoom if page.caption else 0)
    return box


def _paint_heading(painter: QPainter, page: Page, style: Style, width: float) -> None:
    zoom, box = style.zoom, _caption_box(page, style.zoom, width)
    painter.setPen(style.theme.color("ink"))
    painter.setFont(plot_font(1.9 * zoom, bold=True))
    painter.drawText(QPointF(14, 36) * zoom, elided(harmless(page.title), box.width(), 1.9 * zoom, bold=True))
    painter.setFont(plot_font(1.3 * zoom))
    painter.drawText(box, Qt.TextFlag.TextWordWrap, harmless(page.caption))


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

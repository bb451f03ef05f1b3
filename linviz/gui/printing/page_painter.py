"""Lays out a page, and paints it on any paint device."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QImage,
    QPainter,
    QPainterPath,
    QTransform,
)
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem

from linviz.base.text import displayed
from linviz.gui.fonts import plot_font, text_width
from linviz.gui.pages.ink import paint_ink
from linviz.gui.pages.layout import PAGE_SHARE, PageLayout
from linviz.gui.plots.canvas import PlotView
from linviz.gui.plots.plot import Plot
from linviz.gui.plots.style import Style
from linviz.gui.printing.page import Figure, Foot, Page
from linviz.gui.printing.slide_layout import LARGE_SHARE, slide_zoom, square_width
from linviz.gui.prose import Prose, formula_box, paint_formula, pieces_of
from linviz.gui.theme import THEMES
from linviz.worker.scheduler import Pending

NATURAL_SIZE = (1000, 680)
"""A larger figure is the same picture enlarged, so that text and lines keep their proportion."""
MARGIN, FOOT, GAP = 12, 48, 26
TITLE_SIZE, CAPTION_SIZE = 19 / 13, 14 / 13
"""Text sizes relative to the plots' text, as in the style sheet for slides."""
MAX_TEXT_SHARE = 0.5
"""The largest fraction of a page's height that the title and caption may take."""


class PagePainter(PlotView):
    """An off-screen view. A page fills it, or fills the `box` passed with the page."""

    def __init__(self, figure: Figure, scale: float = 1.0) -> None:
        super().__init__()
        self._figure, self._scale, self._plots = figure, scale, list[Plot]()
        self._used = set[Plot]()
        self.resize(round(figure.width * scale), round(figure.height * scale))
        self.setRange(QRectF(self.rect()), padding=0, disableAutoPixel=False)

    def __enter__(self) -> "PagePainter":
        return self

    def __exit__(self, *_: object) -> None:
        self.discard()

    def discard(self) -> None:
        self.scene().clear()
        self.deleteLater()

    def lay_out(self, page: Page, box: QRectF | None = None) -> Style:
        """Place the plots and compute their marks, which are kept in the page's contents."""
        room = QRectF(box or self.rect())
        zoom = self._zoom(page, room)
        style = Style(THEMES[self._figure.theme], zoom, is_figure=True)
        words = max(
            sum(one.height + 3 * zoom for one in self._texts(page._replace(caption=caption), room, zoom) if one.height)
            for caption in (page.caption, *page.alternative_captions)
        )
        room.adjust(0, min(words + 4 * zoom, MAX_TEXT_SHARE * room.height()), 0, -FOOT * zoom if page.foot else 0)
        self._body = QRectF(room)
        if not page.contents:
            return style
        if page.markdown:
            room.setLeft(room.left() + PAGE_SHARE * room.width())
        panels = sum(content.panel is not None for content in page.contents) or 1
        first = page.contents[0]
        if not first.is_complete:
            first.refresh_frame(page.context, hold_still=False)
        square = square_width(room.width(), room.height(), zoom) if first.frame.equal and panels == 1 else None
        count = 1 + len(page.contents) - panels
        large, *small = (
            _stacked(room, count) if page.markdown else _boxes(room, count, square, is_slide=page.foot is not None)
        )
        self._plots += [self.add_plot() for _ in page.contents[len(self._plots) :]]
        for plot in self._plots[len(page.contents) :]:
            plot.hide()
        plots, is_complete = self._plots[: len(page.contents)], page.is_complete
        for plot, content, tile in zip(plots, page.contents, [large] * panels + small, strict=True):
            plot.show()
            plot.setGeometry(tile.toRect())
            if plot in self._used and plot.content.view is content.view and plot.content.panel == content.panel:
                plot.content = content  # its items serve again, as from frame to frame in the window
            else:
                plot.set_content(content, style)
                self._used.add(plot)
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

    def paint_page(self, painter: QPainter, page: Page, box: QRectF | None = None) -> None:
        style, whole = self.lay_out(page, box), QRectF(box or self.rect())
        painter.setFont(plot_font())
        painter.fillRect(whole, style.theme.color("paper"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        corner = whole.topLeft() + QPointF(MARGIN, 5) * style.zoom
        for words in self._texts(page, whole, style.zoom):
            words.paint(painter, corner, style.theme.color("ink"))
            corner += QPointF(0, words.height + 2 * style.zoom)
        if page.foot:
            _paint_foot(painter, page.foot, whole, style)
        if page.markdown:
            size = QSizeF(self._body.width() * (PAGE_SHARE if page.contents else 1), self._body.height())
            PageLayout(page.markdown, size, style.theme).paint(painter, self._body.topLeft())
        self.sceneObj.prepareForPaint()
        touching = Qt.ItemSelectionMode.IntersectsItemBoundingRect
        for item in self.scene().items(whole, touching, Qt.SortOrder.AscendingOrder) if page.contents else ():
            self._paint_item(painter, item)
        paint_ink(painter, page.ink, self._body, style.theme)

    def image(self, page: Page) -> QImage:
        image = QImage(self.size(), QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            self.paint_page(painter, page)
        return image

    def _zoom(self, page: Page, room: QRectF) -> float:
        if page.foot or page.markdown:
            return slide_zoom(room.width(), room.height())
        figure = self._figure
        shrink = 0.8 if len(page.contents) == 1 or page.title else 1.0
        return self._scale * max(1.0, min(figure.width / NATURAL_SIZE[0], figure.height / NATURAL_SIZE[1]) / shrink)

    def _texts(self, page: Page, room: QRectF, zoom: float) -> tuple[Prose, Prose]:
        title, width = pieces_of(self._figure.title) or page.title, room.width() - 2 * MARGIN * zoom
        return (
            Prose(title, plot_font(TITLE_SIZE * zoom, bold=True), width),
            Prose(page.caption, plot_font(CAPTION_SIZE * zoom), width),
        )

    def _paint_item(self, painter: QPainter, item: QGraphicsItem) -> None:
        """Paint one item with its own clip. `QGraphicsScene.render` restores clips, which Qt's SVG gets wrong."""
        inside = (plot.vb.sceneBoundingRect() for plot in self._plots if plot.vb.isAncestorOf(item))
        clip, option = QPainterPath(), QStyleOptionGraphicsItem()
        clip.addRect(next(inside, QRectF(self.rect())))
        option.exposedRect = item.boundingRect()
        painter.save()
        painter.setClipPath(clip)
        painter.setTransform(QGraphicsItem.deviceTransform(item, QTransform()))
        item.paint(painter, option, None)
        painter.restore()


def _paint_foot(painter: QPainter, foot: Foot, whole: QRectF, style: Style) -> None:
    """Paint the numbers from the left, shrunk to fit, and the objective in the remaining space."""
    zoom, top = style.zoom, whole.bottom() - FOOT * style.zoom
    left, right = whole.left() + MARGIN * zoom, whole.right() - MARGIN * zoom
    numbers = [(displayed(title), displayed(value), color) for title, value, color in foot.numbers]
    widths = [max(text_width(title), text_width(value, bold=True)) + GAP for title, value, _ in numbers]
    size = min(zoom, (right - left) * (0.7 if foot.objective else 1) / max(sum(widths), 1))
    for (title, value, color), width in zip(numbers, widths, strict=True):
        painter.setPen(style.theme.text_color(color))
        for line, text in enumerate((title, value)):
            painter.setFont(plot_font(size, bold=bool(line)))
            painter.drawText(QPointF(left, top + (19 + 18 * line) * zoom), text)
        left += width * size
    if foot.objective:
        box = formula_box(foot.objective, 0.85 * zoom, right - left, (FOOT - 6) * zoom)
        box.moveCenter(QPointF(right - box.width() / 2, top + (FOOT / 2 - 2) * zoom))
        paint_formula(painter, foot.objective, box, style.theme.color("ink"))


def _boxes(room: QRectF, count: int, square: int | None, *, is_slide: bool) -> list[QRectF]:
    """The first view is the large one. The others go beside it if the room is wide or it is `square`, else under."""
    x, y, width, height, small = room.x(), room.y(), room.width(), room.height(), count - 1
    if not small:
        return [room]
    if is_slide or square or width > 1.6 * height or small == 1:
        large = round(LARGE_SHARE * width if is_slide else square or 0.62 * width)
        beside = (QRectF(x + large, y + at * height / small, width - large, height / small) for at in range(small))
        return [QRectF(x, y, large, height), *beside]
    return _stacked(room, count)


def _stacked(room: QRectF, count: int) -> list[QRectF]:
    x, y, width, height, small = room.x(), room.y(), room.width(), room.height(), count - 1
    large = round(0.58 * height) if small else height
    under = (QRectF(x + at * width / small, y + large, width / small, height - large) for at in range(small))
    return [QRectF(x, y, width, large), *under]

"""A PlotItem that shows a view, alike in the window and in a figure."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF

from linviz.base.notices import Refusal
from linviz.base.text import displayed
from linviz.gui.fonts import elided, text_width
from linviz.gui.plots.axes import DateAxis, NumberAxis, show_color_bar
from linviz.gui.plots.content import Content
from linviz.gui.plots.labels import NOTE_SIZE, Placed, Words, folded_notes, note_lines, placed_message, placed_texts
from linviz.gui.plots.legend import LEGEND_LINE, Legend
from linviz.gui.plots.margin import margin_width, placed_in_margin
from linviz.gui.plots.pool import Pool
from linviz.gui.plots.projection import Projection, Scale
from linviz.gui.plots.style import LINE, Style
from linviz.gui.plots.table import Table
from linviz.views.axis_menu import AxisMenu
from linviz.views.marks import Handle, MarginLabel, Mark, Note, Text, look_alike
from linviz.views.view import Context, Viewport
from linviz.worker.scheduler import Pending

HEADER = 29
MARGIN = 10
NOTE_LINE, NOTE_GAP = 15, 9
MOST_FOR_NOTES = 0.2
"""The share of a figure's or a slide's plot that its notes may take."""
SIDES = ("bottom", "left")


class Plot(pg.PlotItem):
    """It must be in a scene before it is given any content."""

    layout: Any  # pyqtgraph puts the grid in place of Qt's method
    content: Content
    projection: Projection

    def __init__(self, title_suffix: str = "") -> None:
        super().__init__(enableMenu=False, axisItems={side: NumberAxis(side) for side in SIDES})
        self.hideButtons()
        self.vb.disableAutoRange()
        self.title_box = QRectF()
        self.note_box = QRectF()
        self.folds_notes = False
        """Whether its notes share one line, which a click opens. Nobody clicks on paper or on a slide."""
        self.reserved = 0.0
        """The width of the controls that stand at the end of the title's line."""
        self.foot = 0
        """The height kept free under the axis, for buttons that have no room beside its label."""
        self.shared_axis_width = 0.0
        """The width of another panel's y axis, if this plot shares it."""
        self._title_suffix = title_suffix
        self._layers: list[Pool] = []
        self._texts, self._headings = Pool(self, 1), Pool(self, 3)
        self._margin, self._margin_width = Pool(self, 1), 0.0
        self._in_margin: tuple[list[MarginLabel], Projection | None] = [], None
        self._legend = Legend()
        self._legend.setParentItem(self)
        self._legend.setZValue(2)
        self._color_bar: pg.ColorBarItem | None = None
        self._laid_out: object = None

    @property
    def viewport(self) -> Viewport:
        on, size = self.projection, self.projection.rect.size() / self.projection.style.zoom
        # Its axes and labels can leave a small plot no room at all.
        return Viewport(on.x.axis, on.y.axis, max(size.width(), 1), max(size.height(), 1))

    @property
    def _menus(self) -> tuple[AxisMenu | None, AxisMenu | None]:
        return self.content.frame.x_menu, self.content.frame.y_menu

    def menu_at(self, at: QPointF) -> AxisMenu | None:
        for side, menu in zip(SIDES, self._menus, strict=True):
            label = self.getAxis(side).label
            if menu and self.mapRectFromItem(label, label.boundingRect()).contains(at):
                return menu
        return None

    @property
    def y_side(self) -> str:
        margin = self.content.frame.margin
        return "right" if margin and margin.side == "left" else "left"

    def set_content(self, content: Content, style: Style) -> None:
        for pool in self._layers:
            self.scene().removeItem(pool)
        layers = enumerate(content.layers)
        self._layers = [Pool(self.vb.childGroup, depth, cached=drawn.layer.cached) for depth, drawn in layers]
        self.content = content
        self.draw(style)

    def refresh(self, context: Context, style: Style, *, hold_still: bool = False) -> None:
        """Ask the view for its frame and its marks. `draw` shows them."""
        content = self.content
        content.refresh_frame(context, hold_still)
        self._lay_out(style)
        content.refresh_layers(context._replace(viewport=self.viewport))
        if hold_still:
            return
        legend, notes = self._lines_for(content)
        if context.after_click and content.panel is None and not (content.has_room_for_click or context.in_gesture):
            with suppress(Pending, Refusal):
                later, coming = context.after_click(), Content(content.view)
                coming.refresh_frame(later, hold_still=False)
                coming.refresh_layers(later._replace(viewport=self.viewport))
                legend, notes = map(max, (legend, notes), self._lines_for(coming))
                content.has_room_for_click = coming.is_complete
        if legend > content.legend_lines or notes > content.note_lines:
            content.legend_lines, content.note_lines = max(legend, content.legend_lines), max(notes, content.note_lines)
            self._lay_out(style)
            content.refresh_layers(context._replace(viewport=self.viewport))

    def _lines_for(self, content: Content) -> tuple[int, int]:
        """The lines that its legend and its notes take. The legend has a fifth of the plot, or a third for classes."""
        zoom = self.projection.style.zoom
        lines = int(self.height() / zoom / LEGEND_LINE)
        legend = self._show_legend(content, max(1, lines // 5), lines // 3, with_transient=False)
        most = 1 if self.folds_notes else max(1, int(MOST_FOR_NOTES * self.height() / zoom / NOTE_LINE))
        return legend, note_lines(content.notes, self._note_width(zoom), most)

    def draw(self, style: Style, *, dim_stale: bool = False, progress: str = "") -> None:
        self._lay_out(style)
        content, on, marks = self.content, self.projection, list(self.content.marks)
        with np.errstate(all="ignore"):
            for pool, drawn in zip(self._layers, content.layers, strict=True):
                pool.show_marks(drawn.marks, on)
                pool.dim(dim_stale and drawn.is_pending)
        reach = QPointF(7, 7) * style.zoom
        handles = [on.point(mark.x, mark.y) for mark in marks if isinstance(mark, Handle)]
        self._show_legend(content, content.legend_lines, with_transient=True)
        taken = [
            self.mapRectFromItem(self._legend, self._legend.rect()),
            *(QRectF(at - reach, at + reach) for at in handles),
        ]
        placed = placed_texts([one for one in marks if isinstance(one, Text)], on, taken)
        # In a steady order, so that each text stays with its item. Boxes cover the others.
        self._texts.show_marks(sorted(placed, key=lambda one: (one.words.backing == "box", one.words.text)), on)
        self._texts.dim(dim_stale and content.is_waiting)
        self._show_margin([mark for mark in marks if isinstance(mark, MarginLabel)])
        self._margin.dim(dim_stale and content.is_waiting)
        central = list(dict.fromkeys(mark.text for mark in marks if isinstance(mark, Note) and mark.central))
        message = [alone] if (alone := progress or content.refusal) else central
        notes = self._placed_notes([] if message else content.notes, style.zoom)
        self._headings.show_marks([*self.title_lines, *notes, *placed_message(message, on)], on)

    def _note_width(self, zoom: float) -> float:
        return float(self.width() / zoom - 2 * (MARGIN + 4))

    def _placed_notes(self, notes: list[str], zoom: float) -> list[Placed]:
        """Notes use only the lines already reserved, so that the axes do not move during a drag."""
        self.note_box, lines, width = QRectF(), self.content.note_lines, self._note_width(zoom)
        if not (notes and lines):
            return []
        top = HEADER + LEGEND_LINE * (self.content.legend_lines + len(self.title_lines) - 1) + 1
        self.note_box = QRectF((MARGIN + 4) * zoom, top * zoom, width * zoom, lines * NOTE_LINE * zoom)
        words = Words(folded_notes(notes, width, lines), width * zoom, NOTE_SIZE, backing="notice")
        return [Placed(self.note_box.topLeft(), words)]

    def navigate(self, shift: QPointF, across: float = 1, up: float = 1, about: QPointF | None = None) -> None:
        """Pan by so many pixels, and multiply the ranges about a point. Axes that have one scale keep it."""
        on = self.projection
        if self.content.frame.equal:
            across = up = across if across != 1 else up
        self.vb.setRange(self.vb.viewRect(), padding=0)  # with one scale, more is on show than was asked for
        self.vb.translateBy(on.position_at(QPointF()) - on.position_at(shift))
        self.vb.scaleBy((across, up), about and on.position_at(about))
        (x, y), self._laid_out = self.vb.viewRange(), None
        self.content.look_at(on.x.showing(*x).axis, on.y.showing(*y).axis)
        self._lay_out(on.style)

    def scroll_table(self, shift: QPointF, held_at: QPointF | None = None) -> None:
        for item in (item for pool in self._layers for item in pool.childItems()):
            if isinstance(item, Table):
                item.scroll_text(shift, held_at)

    def _show_margin(self, labels: list[MarginLabel]) -> None:
        """Turning a knob seldom changes the names, and then they are not placed again."""
        (shown, shown_on), on, margin = self._in_margin, self.projection, self.content.frame.margin
        if on is not shown_on or len(labels) != len(shown) or not all(map(look_alike, labels, shown)):
            self._in_margin = labels, on
            placed = placed_in_margin(labels, margin.side, self._margin_width, on) if margin else ()
            self._margin.show_marks(list(placed), on)

    def _place_title(self, zoom: float) -> None:
        """Lay out the title, wrapping it onto a second line if the controls leave too little room."""
        room, words = self.width() - (2 * MARGIN + 16) * zoom, displayed(self.content.frame.title).split(" ")
        fitting = len(words)
        while (
            self.reserved and fitting > 1 and text_width(" ".join(words[:fitting]), zoom, True) > room - self.reserved
        ):
            fitting -= 1
        lines = [elided(" ".join(words[:fitting]), room - self.reserved, zoom, True)]
        lines += [elided(" ".join(words[fitting:]), room, zoom, True)] if words[fitting:] else []
        lines[-1] += self._title_suffix
        widths = [text_width(line, zoom, True) for line in lines]
        self.title_lines = [
            Placed(QPointF(MARGIN, 6 + index * LEGEND_LINE) * zoom, Words(line, widths[index], bold=True))
            for index, line in enumerate(lines)
        ]
        self._title_end = MARGIN + widths[-1] / zoom
        self.title_box = QRectF(MARGIN * zoom, 6 * zoom, max(widths), (LINE + LEGEND_LINE * (len(lines) - 1)) * zoom)

    def _lay_out(self, style: Style) -> None:
        content, frame, zoom = self.content, self.content.frame, style.zoom
        self._place_title(zoom)
        top = HEADER + LEGEND_LINE * (content.legend_lines + len(self.title_lines) - 1)
        top += NOTE_LINE * content.note_lines + NOTE_GAP * bool(content.note_lines)
        extras = bool(frame.x_menu), bool(frame.y_menu), frame.color_bar, frame.margin, self.shared_axis_width
        state = (content.ranges, extras, frame.equal, top, self.foot, self.size(), style)
        if state == self._laid_out:
            return
        self._laid_out, (x, y) = state, map(Scale.of, content.ranges)
        self._margin_width = (
            margin_width(frame.margin, self.width() + self.shared_axis_width, zoom) if frame.margin else 0.0
        )
        left, right, names = MARGIN - 3.0, MARGIN + 3.0, self._margin_width / zoom + 6
        if frame.margin:
            left, right = (left, names) if frame.margin.side == "right" else (names, left)
        self.layout.setContentsMargins(*(round(zoom * side) for side in (left, top, right, 5 + self.foot)))
        self._show_color_bar(style)
        self._look_at(x, y, style, frame.equal)
        self._size_axes(zoom)
        if frame.equal:
            x, y = (scale.showing(*shown) for scale, shown in zip((x, y), self.vb.viewRange(), strict=True))
        if style.is_figure:  # Qt writes six digits of each coordinate into an SVG, which is enough for pixels only
            x, y = Scale.of(x.axis, self.vb.width()), Scale.of(y.axis, self.vb.height())
            self._look_at(x, y, style, equal=False)
        self.vb.updateMatrix()
        self.projection = Projection(x, y, self.vb.geometry(), self.vb.childGroup.itemTransform(self)[0], style)

    def _look_at(self, x: Scale, y: Scale, style: Style, equal: bool) -> None:
        sides, lengths = (
            ("bottom", self.y_side),
            (self.width() + self.shared_axis_width - 70 - self._margin_width / 2, self.height() - 60),
        )
        self.hideAxis("left" if self.y_side == "right" else "right")
        for side, scale, length, menu in zip(sides, (x, y), lengths, self._menus, strict=True):
            kind = DateAxis if scale.axis.is_dated else NumberAxis
            if type(self.getAxis(side)) is not kind:
                self.setAxisItems({side: kind(side)})
            self.getAxis(side).show_scale(scale, style, length, has_menu=bool(menu))
        self.getAxis(self.y_side).setStyle(showValues=not self.shared_axis_width)
        if self.shared_axis_width:
            self.getAxis(self.y_side).showLabel(False)
        self.vb.setAspectLocked(equal, abs(x.unit / y.unit))
        self.vb.setRange(xRange=x.range, yRange=y.range, padding=0)
        # With one scale, more is on show than was asked for, and the ViewBox tells its axes only of a change.
        for side, shown in zip(sides, self.vb.viewRange(), strict=True):
            self.getAxis(side).setRange(*shown)

    def _size_axes(self, zoom: float) -> None:
        (x, y), upright = self.content.ranges, self.getAxis(self.y_side)
        self.getAxis("bottom").setHeight(round(zoom * (4 + LINE * (x.ticks != ()) + LINE * bool(x.label))))
        self.layout.activate()
        # In coarse steps, so that the plot does not twitch as the labels change.
        labels = 12 * max(math.ceil(upright.widest_label(self.vb.height()) / zoom / 12), 2) + 6 if y.ticks != () else 0
        needed = 1 if self.shared_axis_width else zoom * (labels + (LINE + 2) * bool(y.label))
        upright.setWidth(round(min(needed, 0.45 * self.width())))
        self.layout.activate()
        self.getAxis("bottom").fit_names(self.vb.width())

    def _show_color_bar(self, style: Style) -> None:
        bar = self.content.frame.color_bar
        if self._color_bar and self._color_bar.isVisibleTo(self):
            self.layout.removeItem(self._color_bar)
            self._color_bar.hide()
        if bar:  # it takes as long to make as a whole plot, so not before it is needed
            self._color_bar = self._color_bar or pg.ColorBarItem(interactive=False, colorMapMenu=False)
            self.layout.addItem(self._color_bar, 2, 3)
            show_color_bar(self._color_bar, bar, style, max(self.height() - 80 * style.zoom, 20))

    def _show_legend(self, content: Content, most: int, for_classes: int = 0, *, with_transient: bool) -> int:
        """Show the legend on at most `most` lines under the title. Returns the number of lines used."""
        style, top = self.projection.style, len(self.title_lines) - 1

        def entries(transient: bool) -> list[Mark]:
            marks = (mark for drawn in content.layers if drawn.layer.transient == transient for mark in drawn.marks)
            return [mark for mark in marks if mark.label and mark.label not in content.shared_labels]

        right, reserved = self.width() / style.zoom - 4, 0 if top else self.reserved
        passing = entries(transient=True) if with_transient else []
        return self._legend.show_marks(
            entries(False), style, right, self._title_end, most, reserved, top, passing, for_classes
        )

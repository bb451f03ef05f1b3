"""A view brought to the point where it can be painted. It needs no window."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPixmap

from linviz.core.notices import Refusal
from linviz.gui.plots.easel import Easel, elided
from linviz.gui.plots.layout import MARGIN, Layout, text_width
from linviz.gui.plots.legend import legend_lines, paint_legend
from linviz.gui.plots.lettering import paint_notes, paint_texts
from linviz.gui.plots.scales import paint_axes
from linviz.gui.plots.shapes import paint_shape
from linviz.gui.plots.sheets import paint_sheet
from linviz.views.axes import Axis
from linviz.views.marks import Handle, Mark, Note, Sheet, Text, look_alike
from linviz.views.view import Context, Frame, Layer, View
from linviz.worker.scheduler import Pending

DIMMED = 0.35


@dataclass
class Drawn:
    """What a layer last gave."""

    layer: Layer
    marks: list[Mark] = field(default_factory=list)
    is_pending: bool = True
    """Whether its analyses have yet to answer."""
    bitmaps: dict[Hashable, QPixmap] = field(default_factory=dict)


class Plot:
    def __init__(self, view: View, *, has_menu: bool = False) -> None:
        self.view = view
        self.frame = Frame(view.title)
        self.layout = Layout.of(300, 200, self.frame.x, self.frame.y, equal=False)
        self.layers = [Drawn(layer) for layer in view.layers]
        self.refusal = ""
        self.is_moved = False
        """Whether the user has panned or zoomed."""
        self._has_menu = has_menu
        self._legend_lines = 0
        self._ranges: tuple[Axis, Axis] | None = None
        self._backgrounds: dict[Hashable, QPixmap] = {}

    @property
    def marks(self) -> Iterator[Mark]:
        return (mark for drawn in self.layers for mark in drawn.marks)

    @property
    def is_waiting(self) -> bool:
        """Whether it shows stale marks. A fleeting layer shows none instead."""
        return any(drawn.is_pending and not drawn.layer.fleeting for drawn in self.layers)

    @property
    def is_complete(self) -> bool:
        return not any(drawn.is_pending for drawn in self.layers)

    @property
    def can_move(self) -> bool:
        return self.frame.x.is_drawn or self.frame.y.is_drawn

    @property
    def title(self) -> str:
        return elided(self.frame.title, self.layout.width - 2 * MARGIN - 16, bold=True) + " ▾" * self._has_menu

    @property
    def title_end(self) -> float:
        return MARGIN + text_width(self.title, bold=True)

    @property
    def ranges(self) -> tuple[Axis, Axis]:
        """The axes as shown, or as they are about to be."""
        return self._ranges if self._ranges and self.is_moved else (self.layout.viewport.x, self.layout.viewport.y)

    def look_at(self, x: Axis, y: Axis) -> None:
        if (x, y) == (_sound(x), _sound(y)):
            self._ranges, self.is_moved = (x, y), True

    def refit(self) -> None:
        self._ranges, self.is_moved = None, False

    def copy(self) -> "Plot":
        """For a figure that looks where this plot does."""
        other = Plot(self.view)
        other.frame, other._ranges, other.is_moved = self.frame, self._ranges, self.is_moved
        return other

    def refresh(self, context: Context, width: float, height: float, *, hold_still: bool = False) -> bool:
        """Whether it now looks different. A layer whose analysis is pending keeps its marks."""
        before = (self.layout, self.frame.title, self.refusal)
        has_frame = self._refresh_frame(context, hold_still)
        if (width, height) != (self.layout.width, self.layout.height):
            self._legend_lines = 0
        changed = self._refresh_layers(context, width, height, has_frame)
        # The legend's room only grows, so that the axes do not jump as an entry comes and goes.
        lasting = (mark for drawn in self.layers if not drawn.layer.fleeting for mark in drawn.marks)
        needed = len(legend_lines(lasting, width, height, self.title_end)) - 1
        if needed > self._legend_lines and not hold_still:
            self._legend_lines = needed
            self._refresh_layers(context, width, height, has_frame)
        return changed or before != (self.layout, self.frame.title, self.refusal)

    def _refresh_layers(self, context: Context, width: float, height: float, has_frame: bool) -> bool:
        x, y = self._ranges or (self.frame.x, self.frame.y)
        self.layout = Layout.of(width, height, x, y, self.frame.equal, self._legend_lines)
        context, changed = context._replace(viewport=self.layout.viewport), False
        for drawn in self.layers:
            try:
                if not has_frame:
                    raise Pending
                marks, drawn.is_pending = ([] if self.refusal else drawn.layer.marks(context)), False
            except Pending:
                marks, drawn.is_pending = ([] if drawn.layer.fleeting else drawn.marks), True
            if not look_alike(marks, drawn.marks):
                changed = True
                drawn.bitmaps.clear()
            drawn.marks = marks
        return changed

    def _refresh_frame(self, context: Context, hold_still: bool) -> bool:
        try:
            with np.errstate(all="ignore"):
                frame, self.refusal = self.view.frame(context), ""
        except Refusal as refusal:
            frame, self.refusal = Frame(self.view.title, key=refusal), str(refusal)
        except Pending:
            return False
        keeps_ranges = frame.key == self.frame.key and (frame.key is not None or self.is_moved)
        if self._ranges and (
            keeps_ranges or (hold_still and not (self.refusal or isinstance(self.frame.key, Refusal)))
        ):
            x, y = self._ranges
            self._ranges = (
                replace(x, label=frame.x.label, ticks=frame.x.ticks),
                replace(y, label=frame.y.label, ticks=frame.y.ticks),
            )
            # The key that the ranges belong to stays, so that they catch up once the drag ends.
            frame = replace(frame, key=self.frame.key)
        else:
            self._ranges, self.is_moved, self._legend_lines = (_sound(frame.x), _sound(frame.y)), False, 0
        self.frame = frame
        return True

    def paint(self, easel: Easel, *, dim_stale: bool = False, notice: str = "") -> None:
        layout, painter = self.layout, easel.painter
        self._through_bitmap(easel, self._backgrounds, self._paint_background)
        easel.write(QPointF(MARGIN, 8), self.title, "ink", bold=True)
        painter.save()
        painter.setClipRect(layout.rect.adjusted(0, 0, 1, 1).toAlignedRect())
        with np.errstate(all="ignore"):
            for drawn in (drawn for drawn in self.layers if drawn.marks):
                painter.setOpacity(DIMMED if dim_stale and drawn.is_pending else 1.0)
                self._paint_layer(easel, drawn)
        painter.restore()
        marks = list(self.marks)
        in_order = (mark for drawn in sorted(self.layers, key=lambda one: one.layer.fleeting) for mark in drawn.marks)
        covered = paint_legend(easel, layout, legend_lines(in_order, layout.width, layout.height, self.title_end))
        handles = (layout.point(mark.x, mark.y) for mark in marks if isinstance(mark, Handle))
        covered += [QRectF(at.x() - 7, at.y() - 7, 14, 14) for at in handles]
        painter.setOpacity(DIMMED if dim_stale and self.is_waiting else 1.0)
        paint_texts(easel, layout, [mark for mark in marks if isinstance(mark, Text)], covered)
        painter.setOpacity(1.0)
        notes = [mark for mark in marks if isinstance(mark, Note)]
        paint_notes(easel, layout, [Note(text, central=True) for text in (notice, self.refusal) if text][:1] or notes)

    def _paint_background(self, easel: Easel) -> None:
        easel.painter.fillRect(QRectF(0, 0, self.layout.width + 1, self.layout.height + 1), easel.theme.color("paper"))
        paint_axes(easel, self.layout)

    def _paint_layer(self, easel: Easel, drawn: Drawn) -> None:
        def paint(on: Easel) -> None:
            for mark in drawn.marks:
                if isinstance(mark, Sheet):
                    paint_sheet(on, self.layout.rect, mark)
                else:
                    paint_shape(on, self.layout, mark)

        if drawn.layer.still:
            self._through_bitmap(easel, drawn.bitmaps, paint)
        else:
            paint(easel)

    def _through_bitmap(self, easel: Easel, kept: dict[Hashable, QPixmap], paint: Callable[[Easel], None]) -> None:
        if easel.density is None:
            return paint(easel)
        key = (self.layout, easel.theme.name, easel.density)
        if key not in kept:
            kept.clear()
            kept[key] = easel.bitmap(QRectF(0, 0, self.layout.width, self.layout.height), paint)
        easel.paste(kept[key], [(0, 0)])


def _sound(axis: Axis) -> Axis:
    """Degenerate data may give a range that cannot be divided into pixels."""
    low, high = axis.straighten((axis.low, axis.high))
    if 1e-14 * abs(high) + 1e-200 < abs(high - low) < 1e200:
        return axis
    middle = float(low) if abs(low) < 1e199 else 0.0
    return axis.spanning(middle - max(abs(middle) / 10, 1), middle + max(abs(middle) / 10, 1))

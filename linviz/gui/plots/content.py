"""A plot's state: its view's frame and marks, and its axis ranges."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from linviz.base.notices import Refusal
from linviz.views.axes import Axis
from linviz.views.marks import Handle, Mark, Note, Points
from linviz.views.multiples import are_alike, panel_context, panel_frame, panels_of, shared_title
from linviz.views.parts.query import row_tip
from linviz.views.staging import check_not_kept_back, staged_frame, staged_layers
from linviz.views.view import Context, Frame, Layer, View
from linviz.worker.scheduler import Pending

ROUGH = "Rough, still being refined…"


@dataclass
class Drawn:
    layer: Layer
    marks: list[Mark] = field(default_factory=list)
    is_pending: bool = True


class Content:
    def __init__(self, view: View, panel: int | None = None) -> None:
        self.view = view
        self.panel = panel
        """Its index among the small multiples."""
        self.heading = view.title
        """The title of all the panels together; for a lone plot, its own."""
        self.shared_labels: frozenset[str] = frozenset()
        """The entries of its legend that stand above all the panels instead."""
        self.frame = Frame(view.title, key=object())
        self.ranges = self.frame.x, self.frame.y
        tip = Layer(self._pointed_at, transient=True)
        self.layers = [Drawn(layer) for layer in (*staged_layers(view, panel), tip)]
        self.refusal = ""
        self.is_moved = False
        """Whether the user has panned or zoomed."""
        self.legend_lines = 0
        """The legend's lines under the title. The count only grows, so that the axes do not jump."""
        self.note_lines = 0
        """The lines of notes between the legend and the axes. This count also only grows."""
        self.has_room_for_click = False
        """Whether those two counts allow for what a lesson's click will add."""
        self.is_overdue = False
        """Whether it has waited long enough to show its view's rough approximation. Never true in a figure."""
        self.rough = 0
        """The `Context.rough` of what it shows."""
        self._has_frame = False
        self._has_rough_ranges = False

    @property
    def marks(self) -> Iterator[Mark]:
        return (mark for drawn in self.layers for mark in drawn.marks)

    @property
    def handles(self) -> list[Handle]:
        """Those that keys can move."""
        return [mark for mark in self.marks if isinstance(mark, Handle)] if self.view.name == "data" else []

    def _pointed_at(self, context: Context) -> Iterator[Mark]:
        if context.handle is not None and (handles := self.handles):
            chosen = handles[context.handle % len(handles)]
            yield Points([chosen.x], [chosen.y], size=chosen.size + 16, color="accent", alpha=0.3)
        if not context.hides_numbers:
            yield from row_tip(self.view.name, context)

    @property
    def notes(self) -> list[str]:
        """The sentences that stand above the axes."""
        if self.refusal:
            return []
        texts = [mark.text for mark in self.marks if isinstance(mark, Note) and not mark.central]
        return list(dict.fromkeys([ROUGH] * bool(self.rough) + texts))

    @property
    def is_waiting(self) -> bool:
        """Whether it shows stale marks. A transient layer shows none instead."""
        return any(drawn.is_pending and not drawn.layer.transient for drawn in self.layers)

    @property
    def is_complete(self) -> bool:
        return not (self.rough or any(drawn.is_pending for drawn in self.layers))

    @property
    def can_move(self) -> bool:
        return self.frame.x.is_drawn or self.frame.y.is_drawn

    def look_at(self, x: Axis, y: Axis) -> None:
        if (x, y) == (x.drawable(), y.drawable()):
            self.ranges, self.is_moved = (x, y), True

    def follow(self, leader: "Content") -> None:
        """Pan and zoom with another panel, along the axes that they share."""
        pairs = zip(self.ranges, leader.ranges, strict=True)
        if leader.is_moved:
            self.look_at(*(theirs if are_alike(own, theirs) else own for own, theirs in pairs))

    def release_lines(self) -> None:
        self.legend_lines, self.note_lines, self.has_room_for_click = 0, 0, False

    def refit(self) -> None:
        self.frame = replace(self.frame, key=object())

    def copy(self) -> "Content":
        """A copy with the same ranges, for an exported figure."""
        other = Content(self.view, self.panel)
        other.frame, other.ranges, other.is_moved = self.frame, self.ranges, self.is_moved
        other._has_rough_ranges = self._has_rough_ranges
        return other

    def refresh_frame(self, context: Context, hold_still: bool) -> None:
        had_axes, self._has_frame = self.can_move, True
        panel = self.panel
        try:
            check_not_kept_back(self.view, context)
            frame, context = self._best_frame(context)
            frame = staged_frame(self.view, context, frame)
            self.heading = frame.title if panel is None else shared_title(context, self.view)
            self.refusal, self.rough = "", context.rough
        except Refusal as refusal:
            title = self.view.title if panel is None else panels_of(context.scene)[panel].name
            frame, self.refusal, self.rough = Frame(title, key=object()), str(refusal), 0
        except Pending:
            self._has_frame = False
            return
        if self._has_rough_ranges and not (self.rough or self.is_moved):
            self.refit()
        keeps_ranges = frame.key == self.frame.key and (frame.key is not None or self.is_moved)
        if keeps_ranges or (hold_still and had_axes and not self.refusal):
            x, y = self.ranges
            self.ranges = x.named_like(frame.x), y.named_like(frame.y)
            # The key that the ranges belong to stays, so that they catch up once the drag ends.
            frame = replace(frame, key=self.frame.key)
        else:
            self.ranges, self.is_moved = (frame.x.drawable(), frame.y.drawable()), False
            if not context.is_played:  # a lesson's click must not move the axes
                self.release_lines()
            self._has_rough_ranges = bool(self.rough)
        self.frame = frame

    def _best_frame(self, context: Context) -> tuple[Frame, Context]:
        """The exact frame or, while that is overdue, the finest rough one at hand; and the context used for it."""
        finer: list[Pending] = []
        for rough in range(1 + self.is_overdue * self.view.rough_forms):
            for waiting in finer:
                waiting.delay += 1
            try:
                return self._frame_of(asked := context._replace(rough=rough)), asked
            except Pending as pending:
                pending.delay += bool(self.view.rough_forms)  # even the coarsest comes after the fit
                finer.append(pending)
            except Refusal:
                if not rough:  # only the exact form may refuse
                    raise
        raise Pending

    def _frame_of(self, context: Context) -> Frame:
        with np.errstate(all="ignore"):
            return self.view.frame(context) if self.panel is None else panel_frame(context, self.view, self.panel)

    def refresh_layers(self, context: Context) -> None:
        """A layer whose analysis is pending keeps its marks."""
        context = context._replace(rough=self.rough)
        if self.panel is not None:
            context = panel_context(context, self.panel)
        for drawn in self.layers:
            try:
                if not self._has_frame:
                    raise Pending
                drawn.marks, drawn.is_pending = ([] if self.refusal else drawn.layer.marks(context)), False
            except Pending:
                drawn.marks, drawn.is_pending = ([] if drawn.layer.transient else drawn.marks), True

"""Reuses graphics items from frame to frame, and updates only those whose marks have changed."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtWidgets import QGraphicsItem

from linviz.gui.plots.items import Kind, parts_of
from linviz.gui.plots.projection import Projection
from linviz.views.marks import Mark, look_alike

DIMMED = 0.35
SPARE = 8
"""Hidden items of each kind that are kept for the next frame."""


class Pool(pg.ItemGroup):
    def __init__(self, parent: QGraphicsItem, depth: float, *, cached: bool = False) -> None:
        super().__init__(parent)  # type: ignore[no-untyped-call]
        self.setZValue(depth)
        self._is_cached = cached
        self._items: dict[Kind, list[Any]] = defaultdict(list)
        self._shown: dict[Kind, list[Mark]] = {}
        self._marks: Sequence[Mark] = ()
        self._on: Projection | None = None

    def show_marks(self, marks: Sequence[Mark], on: Projection) -> None:
        if on is self._on and len(marks) == len(self._marks) and all(map(look_alike, marks, self._marks)):
            return
        before, self._shown = self._shown if on is self._on else {}, defaultdict(list)
        self._marks, self._on = marks, on
        for depth, (kind, mark) in enumerate(part for whole in marks for part in parts_of(whole, on)):
            index, items, old = len(self._shown[kind]), self._items[kind], before.get(kind, [])
            self._shown[kind].append(mark)
            if index == len(items):
                items.append(kind.make())
                items[-1].setParentItem(self)
            if index >= len(old) or not look_alike(mark, old[index]):
                kind.update(items[index], mark, on)
                if self._is_cached:
                    on.style.reset_bitmap_cache(items[index])
                items[index].show()
            if items[index].zValue() != depth:
                items[index].setZValue(depth)
        for kind, items in self._items.items():
            used = len(self._shown[kind])
            for item in items[used:]:
                item.hide()
            while len(items) > used + SPARE:
                self.scene().removeItem(items.pop())

    def dim(self, is_dimmed: bool) -> None:
        if is_dimmed != (self.opacity() < 1):
            self.setOpacity(DIMMED if is_dimmed else 1.0)

"""The names of curves, in a column beside the plot, each with a leader line to its curve."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtWidgets import QGraphicsLineItem

from linviz.base.text import displayed
from linviz.core.arrays import Vector
from linviz.gui.fonts import elided, text_width
from linviz.gui.plots.labels import LINE_HEIGHT, Placed, Words
from linviz.gui.plots.projection import Projection
from linviz.views.marks import Margin, MarginLabel, Mark

LEADER = 12
"""Pixels from the plot's edge to the names."""
PITCH = 16.0
SMALLEST_TYPE = 0.82
WIDEST_SHARE = 0.3
"""The margin's maximum width, as a fraction of the plot's."""
UNIT = re.compile(r" \([^()]*\)$")


@dataclass(frozen=True, eq=False)
class Leader(Mark):
    line: QLineF


def show_leader(item: QGraphicsLineItem, leader: Leader, on: Projection) -> None:
    item.setLine(leader.line)
    item.setPen(on.style.pen(leader.color, 0.55))


def margin_width(margin: Margin, plot_width: float, zoom: float) -> float:
    widest = max(text_width(displayed(name), zoom, True) for name in margin.longest)
    return min(widest + (LEADER + 3) * zoom, WIDEST_SHARE * plot_width)


def placed_in_margin(labels: Sequence[MarginLabel], side: str, width: float, on: Projection) -> Iterator[Mark]:
    """The type shrinks a little before any name is left out or cut."""
    rect, zoom = on.rect, on.style.zoom
    ends = on.pixels(np.zeros(len(labels)), [label.y for label in labels])[1].round()  # so most stay put
    room = rect.height() + PITCH * zoom / 2  # the outermost names may overhang
    kept = np.flatnonzero((ends >= rect.top()) & (ends <= rect.bottom()))[: int(room / (PITCH * SMALLEST_TYPE * zoom))]
    if not len(kept):
        return
    names = [label.text for label in labels]
    widest = max(text_width(displayed(names[index]), zoom, True) for index in kept)
    narrowed = max((width - LEADER * zoom) / max(widest, 1) - 0.02, SMALLEST_TYPE)
    size = round(min(1.0, room / (PITCH * zoom * len(kept)), narrowed), 2)
    bare = [UNIT.sub("", name) for name in names]
    if widest * size > width - LEADER * zoom and len(set(bare)) == len(set(names)):
        names = bare
    kept = kept[np.argsort(ends[kept], kind="stable")]
    heights = _spread(ends[kept], PITCH * size * zoom, rect.center().y() - room / 2, room)
    edge, outward = (rect.right(), 1) if side == "right" else (rect.left(), -1)
    # In a steady order, so that each name stays with its item.
    for index, height in sorted(zip(kept, heights, strict=True), key=lambda pair: labels[pair[0]].text):
        label = labels[index]
        text = _abbreviated(displayed(names[index]), width - LEADER * zoom, size * zoom)
        words = Words(text, text_width(text, size * zoom, label.bold), size, label.bold)
        left = edge + LEADER * zoom if outward > 0 else edge - LEADER * zoom - words.width
        yield Placed(QPointF(left, height - LINE_HEIGHT * size * zoom / 2), words, color=label.color, alpha=label.alpha)
        yield Leader(QLineF(edge, ends[index], edge + outward * (LEADER - 3) * zoom, height), color=label.color)


def _abbreviated(name: str, width: float, size: float) -> str:
    """Names often differ in just one word, so each word keeps its start: “pet.len.” and “pet.wid.”."""
    cuts = (re.sub(rf"([^\W\d_]{{{kept}}})[^\W\d_]{{2,}}[ _]?", r"\1.", name) for kept in range(12, 1, -1))
    fitting = (cut for cut in chain([name], cuts) if text_width(cut, size, True) <= width)
    return next(fitting, None) or elided(name, width, size, True, in_middle=True)


def _spread(wanted: Vector, pitch: float, start: float, room: float) -> Vector:
    """Ascending places a pitch apart, near those wanted: midway between pushing them all up and all down."""
    steps = pitch * np.arange(len(wanted))
    bases = wanted - steps
    middle = (np.maximum.accumulate(bases) + np.minimum.accumulate(bases[::-1])[::-1]) / 2
    return np.asarray(middle.clip(start + pitch / 2, start + room - pitch * (len(wanted) - 0.5)) + steps)

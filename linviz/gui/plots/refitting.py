"""Decides when a plot's axes, which normally stay fixed, must be rescaled to its marks."""

from collections.abc import Iterable, Iterator

import numpy as np

from linviz.core.arrays import Array, Mask
from linviz.views.axes import Axis
from linviz.views.marks import Boxes, Handle, Line, Mark, Points
from linviz.views.view import Frame, Viewport

SLIVER = 0.25
"""Marks that need less than this share of an axis are too flat to read."""
FEWER_DECADES = 0.7
ROUNDING = 1e-6


def is_clipped(marks: Iterable[Mark], shown: Viewport, frame: Frame) -> bool:
    """Whether the view's own frame would show something that is out of sight. A wild curve leaves that frame too."""
    with np.errstate(all="ignore"):
        return any(
            (_holds(frame.x, x) & _holds(frame.y, y) & ~(_holds(shown.x, x) & _holds(shown.y, y))).any()
            for x, y in _positions(marks)
        )


def is_too_compressed(ranges: tuple[Axis, Axis], frame: Frame) -> bool:
    """Whether the view's own frame is a sliver of the ranges. Axes with one scale can only shrink together."""
    pairs = zip(ranges, (frame.x, frame.y), strict=True)
    slivers = [np.ptp(held.share((wanted.low, wanted.high))) < SLIVER for held, wanted in pairs]
    return all(slivers) if frame.equal else any(slivers)


def has_stale_scale(shown: Axis, wanted: Axis) -> bool:
    """Whether the view now asks for another scale, or for far fewer decades."""
    if shown.scale != wanted.scale:
        return True
    return shown.scale == "log" and bool(np.ptp(shown.share((wanted.low, wanted.high))) < FEWER_DECADES)


def _holds(axis: Axis, values: Array) -> Mask:
    return np.asarray(np.abs(axis.drawable().share(values) - 0.5) <= 0.5 + ROUNDING)


def _positions(marks: Iterable[Mark]) -> Iterator[tuple[Array, Array]]:
    for mark in marks:
        if isinstance(mark, Line | Points | Handle):
            yield np.asarray(mark.x), np.asarray(mark.y)
        elif isinstance(mark, Boxes):
            yield mark.sides[:, :2], mark.sides[:, 2:]

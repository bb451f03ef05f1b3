"""Two classes' histograms along the probability or score, with the threshold between them."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from linviz.analysis.evaluation.separation import Histograms, histograms
from linviz.analysis.text.listing import Listing
from linviz.base.numbers import count_of, number
from linviz.core.arrays import Vector
from linviz.scene.scene import Scene
from linviz.views.axes import Axis, round_step
from linviz.views.marks import Backdrop, Boxes, Grip, Mark, Rule, Text
from linviz.views.parts.counting import (
    counted_options,
    counted_set,
    outcomes_now,
    ranked,
    scored_rows,
    threshold_value,
    two_classes,
    with_threshold,
)
from linviz.views.view import Context, Frame, Layer, View, has_threshold

ROWS_FOR_FINE_BINS = 1000
TALLEST_LINEAR = 100
"""Beside a bar of more rows than this a lone row would vanish, so heights go by square roots."""
ROOM_FOR_NAMES = 330
ROOM_FOR_COUNTS = 0.22
"""Above and below the bars, as a share of the tallest."""


def _histograms(context: Context) -> Histograms:
    threshold, found = context.model.threshold, ranked(context)
    assert threshold
    is_fine = found.positives + found.negatives >= ROWS_FOR_FINE_BINS
    if threshold.quantity == "probability":
        return histograms(*scored_rows(context), 0.0, 1.0, 50 if is_fine else 20)
    low, high = threshold.parameter.slider or (0.0, 1.0)
    low, high = min(low, found.values[-1]), max(high, found.values[0])
    width = round_step((high - low) / (70 if is_fine else 35))
    first, last = math.floor(low / width), math.ceil(high / width)
    return histograms(*scored_rows(context), first * width, last * width, last - first)


def _tallest(found: Histograms) -> int:
    return int(max(found.negatives.max(), found.positives.max(), 1))


def _heights(found: Histograms, counts: ArrayLike) -> Vector:
    """One scale for both classes, so that misses and false alarms can be compared."""
    return np.asarray((np.asarray(counts) / _tallest(found)) ** (0.5 if _tallest(found) > TALLEST_LINEAR else 1))


def _row_axis(found: Histograms) -> Axis:
    below, above, tallest = found.negatives.max(), found.positives.max(), _tallest(found)
    is_root = tallest > TALLEST_LINEAR
    counts = {tallest, tallest // 4, tallest // 16} if is_root else {tallest, tallest // 2}
    ticks = {(side * float(_heights(found, count)), f"{count:,}") for side in (-1, 1) for count in (0, *counts)}
    low, high = (_heights(found, [below, above]) + ROOM_FOR_COUNTS) * (-1, 1)
    return Axis("rows (√ scale)" if is_root else "rows", low, high, ticks=tuple(sorted(ticks)))


def _frame(context: Context) -> Frame:
    found, ((no, _), (yes, _)), model = _histograms(context), two_classes(context), context.model
    assert model.threshold
    quantity = model.threshold.quantity
    label = f"score: {yes} − {no}" if model.margin else f"{quantity} of {yes}"
    title = f"Scores by class, {counted_set(context.scene)}"
    return Frame(title, Axis.around(label, found.edges, 0.03, quantity), _row_axis(found))


def _bars(context: Context) -> Iterator[Mark]:
    """The positive class stands above the line and the negative hangs below. What is on the wrong side is paler."""
    found, threshold = _histograms(context), threshold_value(context)
    gap = 0.05 * (found.edges[1] - found.edges[0])
    left, right = found.edges[:-1] + gap, found.edges[1:] - gap
    cut = np.clip(threshold, left, right)
    for (_, slot), counts, sign in zip(two_classes(context), (found.negatives, found.positives), (-1, 1), strict=True):
        heights = sign * _heights(found, counts)
        for start, end, side in ((left, cut, -1), (cut, right, 1)):
            shown = (counts > 0) & (start < end)
            low, high = np.minimum(heights[shown], 0), np.maximum(heights[shown], 0)
            yield Boxes(start[shown], end[shown], low, high, color=slot, alpha=0.9 if side == sign else 0.4)
    yield Rule(y=0.0, color="muted")


def _threshold(context: Context) -> Iterator[Mark]:
    threshold, axis = threshold_value(context), context.viewport.x

    def drag(scene: Scene, grip: Grip) -> Scene:
        return with_threshold(scene, round(grip.x, 2) + 0.0)

    yield Backdrop(drag, "Drag sideways to move the threshold.")
    yield Rule(x=threshold, width=2.5, dashed=True, drag=drag)
    side = 1 if axis.share(threshold) < 0.75 else -1
    at = float(np.clip(threshold, axis.low, axis.high))
    yield Text(at, 0.2, f"t = {number(threshold)}", ((1 - side) / 2, 0.5), (7 * side, 0), True, in_frame=(False, True))


def _counts(context: Context) -> Iterator[Mark]:
    """The four corners are the confusion matrix."""
    counted, ((no, no_slot), (yes, yes_slot)) = outcomes_now(context), two_classes(context)
    no, yes = (f"{name}: " if context.viewport.width >= ROOM_FOR_NAMES else "" for name in (no, yes))
    corners = (
        (0, 1, f"{yes}{counted.positives - counted.true_positives:,} missed", yes_slot),
        (1, 1, f"{counted.true_positives:,} found", yes_slot),
        (0, 0, f"{no}{counted.true_negatives:,} right", no_slot),
        (1, 0, count_of(counted.false_positives, "false alarm"), no_slot),
    )
    for x, y, text, slot in corners:
        yield Text(x, y, text, (x, 1 - y), (6 - 12 * x, 4 * y - 2), bold=True, in_frame=(True, True), color=slot)


def _listing(context: Context) -> Listing:
    found, ((no, _), (yes, _)), frame = _histograms(context), two_classes(context), _frame(context)
    bins = ("above", found.edges[:-1]), ("up to", found.edges[1:])
    return Listing.of(*bins, (no, found.negatives), (yes, found.positives), notes=[f"{frame.title}: {frame.x.label}."])


VIEW = View(
    "scores",
    "Scores and threshold",
    "Rows to the right of the threshold are called positive. Drag it to trade misses for false alarms.",
    has_threshold,
    _frame,
    (Layer(_bars), Layer(_threshold), Layer(_counts)),
    counted_options,
    listing=_listing,
)

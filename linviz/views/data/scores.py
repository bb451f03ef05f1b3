"""A classifier along one feature: its scores as curves, over the points in a lane for each class."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linviz.analysis.data.decision_intervals import DecisionIntervals, decision_intervals
from linviz.analysis.data.positions import in_lanes
from linviz.analysis.data.slices import row_positions
from linviz.analysis.fitting.training import Solution
from linviz.base.numbers import number
from linviz.catalog.parameters import Parameter, Value
from linviz.jobs.job import Job
from linviz.scene.formulas.columns import target_name
from linviz.scene.scene import Scene
from linviz.views.axes import Axis, Tick
from linviz.views.data import other_fits
from linviz.views.data.curve import curve_of
from linviz.views.data.decisions import decision_marks, decision_options, margin_of, set_threshold, threshold_of
from linviz.views.data.other_fits import PINS
from linviz.views.marks import Boxes, Color, Line, Mark, Rule, Text
from linviz.views.parts.captions import describe_model, shortened
from linviz.views.parts.class_plane import agreement_notes
from linviz.views.parts.framing import axis_options, data_frame, picture_of, slice_of
from linviz.views.parts.rows import Placer, fit_notes, row_layers, row_options, row_points, slots_of
from linviz.views.view import Context, Frame, Layer, data_view

MOST_NAMED_CURVES = 4
MOST_NAMED_LANES = 12


class Lanes(NamedTuple):
    """The layout of one lane per class. It does not depend on the fit, so the lanes do not move."""

    axis: Axis
    heights: tuple[float, ...]
    reach: float
    floor: float
    """Curves end here, above the lanes."""


def _lanes(context: Context) -> Lanes:
    model, margin = context.model, margin_of(context)
    names = [shortened(name, 12) for name in slots_of(context)]
    if model.abstention:
        rows = tuple((-float(index), name) for index, name in enumerate(names))
        axis = Axis("", -max(len(names), 1) + 0.1, 0.6, ticks=rows[:: len(rows) // MOST_NAMED_LANES + 1])
        return Lanes(axis, tuple(height for height, _ in rows), 0.2, 0)
    label = "probability" if model.probabilities else "score"
    marked = [-2 * margin, 0, 2 * margin] if margin else [0, 0.5, 1]
    span = marked[-1] - marked[0]
    room = span * (0.35 if label == "score" else 0.06)
    ticks: list[Tick] = [(value, number(value)) for value in marked]
    if len(names) == 2 and not margin:
        # The classes are the 0 and the 1 that the curve is fitted to.
        positive = model.positive(context.request.settings, list(slots_of(context)))
        if (ends := [names[1 - positive], names[positive]]) != ["0", "1"]:
            ticks = [(0, f"{ends[0]}: 0"), ticks[1], (1, f"{ends[1]}: 1")]
        axis = Axis(label, -max(room, 0.25), 1 + max(room, 0.25), ticks=tuple(ticks), quantity=label)
        return Lanes(axis, (1.0 - positive, float(positive)), 0.0, -np.inf)
    floor, pitch = marked[0] - room, (span + 2 * room) * min(0.14, 1 / max(len(names), 1))
    lanes = tuple(floor - pitch * (index + 0.6) for index in range(len(names)))
    ticks += list(zip(lanes, names, strict=True))[:: len(names) // MOST_NAMED_LANES + 1]
    axis = Axis(label, floor - pitch * (len(names) + 0.3), marked[-1] + room, ticks=tuple(ticks), quantity=label)
    return Lanes(axis, lanes, 0.2 * pitch, floor)


def _placer(context: Context) -> Job:
    lanes = _lanes(context)
    return Job(in_lanes, (slice_of(context), tuple(zip(slots_of(context), lanes.heights, strict=True)), lanes.reach))


def _frame(context: Context) -> Frame:
    title = f"{target_name(context.scene.columns)}: {describe_model(context.scene)}"
    frame, y = data_frame(context, row_positions(slice_of(context)), title), _lanes(context).axis
    return replace(frame, y=y, key=(frame.key, y))


def _intervals(context: Context, source: Job) -> DecisionIntervals:
    return decision_intervals(source, slice_of(context), context.viewport.x.low, context.viewport.x.high)


def _borders(context: Context, found: DecisionIntervals) -> Line:
    x, y = found.edges[1:-1], context.viewport.y
    return Line(*Line.between(x, np.full(len(x), y.low), x, np.full(len(x), y.high)), 1.0)


def span_marks(context: Context, slots: Sequence[int]) -> Iterator[Mark]:
    """`slots` gives each label or cluster its color."""
    if not context.model.abstention:
        found, y = _intervals(context, context.source), context.viewport.y
        for winner in np.unique(found.winner[found.winner >= 0]):
            own = np.flatnonzero(found.winner == winner)
            yield Boxes(found.edges[own], found.edges[own + 1], y.low, y.high, color=slots[winner], alpha=0.12)
        yield _borders(context, found)


def _pins(context: Context) -> Iterator[Mark]:
    for pin in other_fits.pinned(context):
        yield replace(_borders(context, _intervals(context, pin.source)), width=2.0, color=pin.color, label=pin.label)


def _curves(context: Context) -> Iterator[Mark]:
    if context.model.abstention:
        return
    solution: Solution = context.source.result()
    lanes, slots, (x, scores) = _lanes(context), list(slots_of(context).items()), curve_of(context, context.source)
    heights = context.model.probabilities(scores) if context.model.probabilities else scores
    if np.isfinite(lanes.floor):
        yield Rule(y=lanes.floor, color="muted")
    # Where the two classes are 0 and 1, the negative one's curve says nothing more.
    is_binary = len(slots) == 2 and not np.isfinite(lanes.floor)
    curves = list(zip(solution.label_indices, heights.T, strict=True))
    for index, height in [curves[solution.positive]] if is_binary else curves:
        name, slot = slots[index]
        color: Color = "fit" if is_binary else slot
        label = f"{lanes.axis.label} for {shortened(name, 12)}" if len(slots) <= MOST_NAMED_CURVES else ""
        yield Line(x, np.where(height >= lanes.floor, height, np.nan), 2.5, color=color, label=label)


def _points(context: Context, placer: Placer) -> Iterator[Mark]:
    """The axis names the classes, so the legend need not."""
    return (replace(mark, label="") if isinstance(mark.color, int) else mark for mark in row_points(context, placer))


def _threshold(context: Context) -> Iterator[Mark]:
    """A margin's threshold is on the gap between two curves, which no level line can show."""
    if not context.model.margin and (threshold := threshold_of(context)) is not None:
        yield Rule(y=threshold, width=2.0, dashed=True, drag=lambda scene, grip: set_threshold(scene, grip.y))
        yield Text(0, threshold, f"t = {number(threshold)}", (0, 1), (5, -3), True, in_frame=(True, False))


def _options(scene: Scene) -> list[Parameter[Value]]:
    return [
        *axis_options(scene),
        *decision_options(scene),
        *([PINS] if scene.display.pins else []),
        *row_options(scene),
    ]


VIEW = data_view(
    "Each curve is a class's score along the feature; the background takes the color of the class that wins.",
    lambda scene: scene.task == "classification" and picture_of(scene) == "scores",
    _frame,
    (
        Layer(lambda context: span_marks(context, list(slots_of(context).values()))),
        Layer(_pins),
        Layer(lambda context: decision_marks(context, _placer(context).result())),
        Layer(_curves),
        *row_layers(_placer, _points),
        Layer(_threshold),
        Layer(agreement_notes),
        Layer(fit_notes),
    ),
    _options,
)

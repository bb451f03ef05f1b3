"""A line for each group of rows, and the buttons that choose between one line, parallel lines and own slopes."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from linviz.analysis.data.effects import traced_fit, traces
from linviz.analysis.statistics.inference import interval_label, intervals_around
from linviz.base.numbers import number
from linviz.core.arrays import Vector
from linviz.jobs.job import Job
from linviz.scene.edits import set_option
from linviz.scene.groups import Lines, lines_of, with_lines
from linviz.scene.scene import Scene
from linviz.views.marks import Band, Color, Line, Mark, Points, Text
from linviz.views.parts.framing import slice_of
from linviz.views.parts.groups import color_option, coloring_column
from linviz.views.view import Button, Context

OFFERS: dict[Lines, tuple[str, str]] = {
    "one": ("One line", "Take “{}” out of the model: one line for all rows."),
    "parallel": ("Parallel lines", "Give each level of “{}” its own intercept."),
    "own": ("Own slopes", "Give each level of “{}” its own intercept and slope."),
}


def _color(scene: Scene, group: str | None, level: str | None) -> Color:
    if not group or level is None:
        return "fit"
    levels = scene.data.table[group].levels
    return levels.index(level) if level in levels else "train"  # as the points that have no level


def group_lines(context: Context, name: str, group: str | None) -> Iterator[Mark]:
    sample = context.request.sample
    for trace, y in zip(traces(sample, name, group), traced_fit(context.source, sample, name, group), strict=True):
        if group:  # a rim, or the line would be lost among the points of its color
            yield Line(trace.x, y, 6.0, color="paper")
        yield Line(trace.x, y, 3.0, color=_color(context.scene, group, trace.group))


def group_answers(context: Context, name: str, group: str, x: float) -> Iterator[Mark]:
    """The prediction at x on each line that reaches there."""
    for trace in traces(context.request.sample, name, group):
        if trace.x[0] <= x <= trace.x[-1]:
            inputs = trace.inputs[:1].copy()
            inputs[0, slice_of(context).x] = x
            (y,) = context.source.result().outputs(inputs)
            yield Points([x], [y], size=11, color=_color(context.scene, group, trace.group))
            yield Text(x, y, f"ŷ = {number(y, 4)}", (0, 1), (10, -8), boxed=True)


def joined_lines(context: Context, source: Job, name: str, group: str) -> tuple[Vector, Vector]:
    """The x and y of all the groups' lines as one, for a fit that is drawn in a single color."""
    sample = context.request.sample
    return _joined([trace.x for trace in traces(sample, name, group)]), _joined(traced_fit(source, sample, name, group))


def _joined(lines: list[Vector]) -> Vector:
    """Join lines with NaN gaps. The list is empty if no group has a training row."""
    return np.concatenate([np.empty(0), *(np.append(line, np.nan) for line in lines)])


def group_bands(context: Context, name: str, group: str | None, *, for_new_rows: bool) -> Iterator[Mark]:
    sample = context.request.sample
    kind, alpha = ("prediction", 0.1) if for_new_rows else ("confidence", 0.25)
    label = interval_label(context.request, kind)
    for trace, y in zip(traces(sample, name, group), traced_fit(context.source, sample, name, group), strict=True):
        intervals = intervals_around(context.request, trace.inputs, y)
        ends = intervals.prediction if for_new_rows else intervals.confidence
        defined = np.isfinite(ends).all(axis=1)  # a logarithm may end before the line does
        (low, high), color = ends[defined].T, _color(context.scene, group, trace.group)
        yield Band(trace.x[defined], low, high, color=color, alpha=alpha, label="" if group else label)
    if group:
        yield Band(*np.empty((3, 0)), color="muted", alpha=alpha, label=label)


def _choose(scene: Scene, name: str, group: str, lines: Lines) -> Scene:
    return with_lines(set_option(scene, color_option(scene), group), name, group, lines)


def line_buttons(scene: Scene, name: str) -> list[Button]:
    """The two kinds of lines along the feature `name` that the model does not have now."""
    if not (group := coloring_column(scene)):
        return []
    return [
        Button(title, help.format(group), partial(_choose, name=name, group=group, lines=lines))
        for lines, (title, help) in OFFERS.items()
        if lines != lines_of(scene, name, group)
    ]

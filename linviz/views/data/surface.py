"""A regression over two features as a color map. The points take their targets' colors from the same key."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linviz.analysis.data.contour_map import by_band, contour_map
from linviz.analysis.data.positions import thinned
from linviz.analysis.data.slices import RowPositions, row_positions
from linviz.analysis.fitting.rows import plotted_name
from linviz.jobs.job import Job
from linviz.views.axes import Axis, Tick, round_levels
from linviz.views.marks import Area, Color, ColorBar, Line, Mark, Note, Points, Text
from linviz.views.parts.captions import describe_model
from linviz.views.parts.framing import axis_options, data_frame, picture_of, slice_of
from linviz.views.parts.rows import (
    SET_SYMBOLS,
    Placer,
    fit_notes,
    groups_in_sight,
    in_sight,
    point_size,
    row_layers,
    styled,
)
from linviz.views.view import Context, Frame, Layer, data_view

MOST_BANDS = 14
DEEPEST = 0.9
MOST_POINTS = 1500
"""The most points drawn, since more would hide the color map."""


def _placer(context: Context) -> Job:
    return Job(thinned, (slice_of(context), MOST_POINTS))


def _levels(context: Context) -> tuple[Tick, ...]:
    """Round numbers over the targets. They do not depend on the fit, so a color keeps its meaning."""
    placed: RowPositions = _placer(context).result()
    axis = Axis.around("", placed.target[in_sight(context.scene, placed.sets)], 0)
    return round_levels(axis.low, axis.high, MOST_BANDS)


def _values(levels: tuple[Tick, ...]) -> tuple[float, ...]:
    return tuple(float(value) for value, _ in levels)


def _tints(levels: tuple[Tick, ...]) -> list[tuple[Color, float]]:
    """Each band's color and opacity: one ramp, which also reads in grayscale."""
    return [("fit", float(alpha)) for alpha in np.linspace(0, DEEPEST, len(levels) + 1)]


def _target_name(context: Context) -> str:
    return plotted_name(context.scene.columns, str(context.scene.columns.target))


def _frame(context: Context) -> Frame:
    title = f"{_target_name(context)}: {describe_model(context.scene)}"
    frame = data_frame(context, row_positions(slice_of(context)), title)
    levels = _levels(context)
    scale = Axis(_target_name(context), -1, len(levels), ticks=tuple(enumerate(text for _, text in levels)))
    # A click gives two features but no target, so it cannot make a row.
    plane = frame.plane._replace(can_add=False) if frame.plane else None
    return replace(frame, plane=plane, color_bar=ColorBar(scale, tuple(_tints(levels))))


def _map(context: Context) -> Iterator[Mark]:
    levels, viewport = _levels(context), context.viewport
    found = contour_map(context.source, slice_of(context), viewport.limits, viewport.aspect, _values(levels))
    for band, (color, alpha) in zip(found.bands, _tints(levels), strict=True):
        yield Area(*band.T, color=color, alpha=alpha)
    x, y = np.concatenate(found.contours).T
    yield Line(x, y, 1.0, color="muted", alpha=0.7)
    for contour, (_, text) in list(zip(found.contours, levels, strict=True))[:: 1 + (viewport.height < 260)]:
        across, up = viewport.x.share(contour[:, 0]), viewport.y.share(contour[:, 1])
        # Near the top or bottom, where there are few points to hide.
        cost = np.where((across > 0.04) & (across < 0.96), np.abs(np.abs(up - 0.52) - 0.44), np.nan)
        if not np.isnan(cost).all():
            x, y = contour[np.nanargmin(cost)]
            yield Text(x, y, text, size=0.85)


def _points(context: Context, placer: Placer) -> Iterator[Mark]:
    """A blank disc, the target's tint on it, and the outline of the row's set around it."""
    levels, count, total = _levels(context), len(placer(context).result().x), len(row_positions(slice_of(context)).x)
    tints, size = _tints(levels), 1.3 * point_size(context, count)

    by_set = groups_in_sight(context.scene, placer(context), by_label=False)
    outlines = [replace(styled(context, group, count), size=size) for group in by_set]
    yield from (Points(one.x, one.y, one.symbol, size, color="paper") for one in outlines)
    for group in groups_in_sight(context.scene, Job(by_band, (placer(context), _values(levels))), by_label=True):
        color, alpha = tints[group.label]
        yield Points(group.x, group.y, SET_SYMBOLS[group.row_set], size, color=color, alpha=alpha)
    for one in outlines:
        yield replace(one, fill="none", alpha=0.7, label=str(one.color) if len(outlines) > 1 else "")
    if count < total:
        yield Note(f"A sample of the {total:,} rows is drawn.")


VIEW = data_view(
    "The background is colored by the prediction and each point by its target: a contrast is a large residual.",
    lambda scene: picture_of(scene) == "surface",
    _frame,
    (Layer(_map), *row_layers(_placer, _points), Layer(fit_notes)),
    axis_options,
)

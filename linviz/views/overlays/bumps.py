"""The bump that the point under the pointer adds to a kernel model."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.data.bumps import row_bump
from linviz.analysis.data.slices import GRID_POINTS, contour_lines, curve_x, grid_over
from linviz.base.numbers import number
from linviz.catalog.parameters import Parameter
from linviz.views.marks import Band, Color, Line, Mark, Readout, Shade
from linviz.views.parts.framing import is_on_columns, slice_of
from linviz.views.parts.rows import slots_of
from linviz.views.view import Context, Layer, Overlay, model_of, option

BUMP: Parameter[bool] = Parameter(
    "bump",
    "Bump of a point",
    "switch",
    True,
    "Hovering over a training point shows the bump that it adds to the fit. Rings mark ¾, ½ and ¼ of its height.",
)


def _bump(context: Context) -> Iterator[Mark]:
    if not (option(context.scene, BUMP) and context.hover and context.hover.row is not None):
        return
    bump, viewport = row_bump(context.source, context.request, context.hover.row), context.viewport
    if isinstance(bump, str):
        yield Readout(color="muted", label=f"no bump: {bump}")
        return
    slots, label = list(slots_of(context).values()), f"its bump, α = {number(bump.height)}"
    color: Color = slots[bump.label] if slots else "series2"
    if not is_on_columns(context):
        yield Readout(color=color, label=label)
    elif (at := slice_of(context)).y is None:
        x = curve_x(at, viewport.x.low, viewport.x.high)
        base, height, (low, high) = bump.intercept, bump.height, viewport.limits[2:]
        if not (low <= base <= high and low <= base + height <= high):  # at a small λ, huge bumps cancel
            base, height, label = (low + high) / 2, np.sign(height) * 0.4 * (high - low), f"{label}, not to scale"
        y = base + height * bump.shape(at, x)
        yield Band(x, np.full(len(x), base), y, color=color, alpha=0.2)
        yield Line(x, y, color=color, label=label)
    else:
        x, y = grid_over(viewport.limits, viewport.aspect, 4 * GRID_POINTS)
        shape = bump.shape(at, x, y)
        if slots:
            yield Shade(np.full(shape.shape, color), np.nan_to_num(shape), viewport.limits)
        yield Line(*contour_lines(x, y, shape, 0.25, 0.5, 0.75).T, color=color, label=label)


OVERLAY = Overlay(45, lambda scene: model_of(scene).landmarks, Layer(_bump, transient=True), lambda scene: [BUMP])

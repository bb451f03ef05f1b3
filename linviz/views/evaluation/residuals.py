"""Residuals against fitted values."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.data.positions import against_fitted
from linviz.analysis.data.slices import RowPositions
from linviz.analysis.evaluation.residuals import residual_trend
from linviz.core.arrays import Vector
from linviz.jobs.job import Job
from linviz.scene.tables.table import TRAIN
from linviz.views.marks import Line, Mark, Rule
from linviz.views.parts.diagnostics import judged_rows, stepped_axis
from linviz.views.parts.rows import excluded_in_sight, in_sight
from linviz.views.view import Context, Frame, Layer, View, subject_of

EXTREME = 10.0
"""A held-out residual beyond this multiple of the target's range is marked at the edge."""


def _placer(context: Context) -> Job:
    return Job(against_fitted, (context.source, context.request.sample))


def _frame(context: Context) -> Frame:
    scene, placer = context.scene, _placer(context)
    kept: RowPositions = placer.result()
    placed = RowPositions(*map(np.append, kept, excluded_in_sight(context, placer)))
    seen = in_sight(scene, placed.sets)
    span = float(np.ptp(placed.target[seen]) if seen.any() else 0) or 1.0
    held = np.abs(placed.y) < EXTREME * span
    held[: len(kept.y)] |= kept.sets == TRAIN
    x = stepped_axis("fitted value ŷ", placed.x[seen & held])
    # An exact fit leaves only rounding, which must not be blown up to fill the plot.
    y = stepped_axis("residual y − ŷ", np.append(placed.y[seen & held], [-span / 1000, span / 1000]))
    return Frame("Residuals against fitted values", x, y, (subject_of(scene), x, y))


def _absolute_residuals(context: Context, placed: RowPositions) -> Vector:
    """The absolute residuals, with those too small to see set to 0 so that they are not labeled."""
    sizes = np.abs(placed.y)
    return np.where(sizes > (context.viewport.y.high - context.viewport.y.low) / 1000, sizes, 0.0)


def _zero(context: Context) -> Iterator[Mark]:
    yield Rule(y=0.0, width=2.0, color="fit")


def _trend(context: Context) -> Iterator[Mark]:
    x, y = residual_trend(context.source, context.request.sample)
    if len(x):
        yield Line(x, y, 2.5, color="series7", label="trend")


VIEW = View(
    "residuals",
    "Residuals",
    "A good fit leaves an even, shapeless band around 0; a bend means a missing term, and a funnel uneven noise.",
    lambda scene: scene.task == "regression",
    _frame,
    (Layer(_zero), *judged_rows(_placer, _absolute_residuals), Layer(_trend)),
)

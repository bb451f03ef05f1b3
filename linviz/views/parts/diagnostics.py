"""Shared by the regression diagnostics: axes that hold every point, and labels for the worst rows."""

from collections.abc import Callable, Iterator

import numpy as np

from linviz.analysis.data.slices import RowPositions
from linviz.analysis.statistics.influence import influence
from linviz.core.arrays import Vector
from linviz.views.axes import Axis, round_step
from linviz.views.marks import Mark, Note, Points, Text
from linviz.views.parts.captions import shortened
from linviz.views.parts.query import row_name
from linviz.views.parts.rows import FEW, Placer, in_sight, row_layers
from linviz.views.view import Context, Layer

NAMED = 3
ALL_NAMED = 10
"""Up to this many rows that have names of their own all show them."""
TYPICAL_RESIDUAL = 2.5
"""Most studentized residuals are smaller, and an axis always reaches this far."""
EXTREME_RESIDUAL = 50.0
"""Beyond a studentized residual of this size, a linear axis would flatten all the others."""


def stepped_axis(label: str, values: Vector) -> Axis:
    return Axis.around(label, values, 0.05).rounded(16)


def score_axis(label: str, scores: Vector) -> Axis:
    """An axis for standardized residuals, which becomes symlog if there are extreme ones."""
    low, high = float(scores.min(initial=-TYPICAL_RESIDUAL)), float(scores.max(initial=TYPICAL_RESIDUAL))
    if max(-low, high) <= EXTREME_RESIDUAL:
        return stepped_axis(label, np.array([low, high]))
    low, high = (round_step(1.5 * max(end, 4 * TYPICAL_RESIDUAL)) for end in (-low, high))
    return Axis(label, -low, high, "symlog", threshold=TYPICAL_RESIDUAL)


def _worst_names(context: Context, placed: RowPositions, badness: Vector) -> Iterator[Mark]:
    scene, viewport = context.scene, context.viewport
    seen = np.flatnonzero(in_sight(scene, placed.sets) & (badness > 0))
    count = min(ALL_NAMED if scene.columns.label and len(seen) <= ALL_NAMED else NAMED, len(seen))
    worst = seen[np.argpartition(-badness[seen], count - 1)[:count]] if count else seen
    if len(seen) > FEW:  # in a crowd a single point is too faint to carry a name
        yield Points(placed.x[worst], placed.y[worst], size=6)
    for row in sorted(worst, key=lambda row: -badness[row]):
        is_right = bool(viewport.x.share(placed.x[row]) > 0.7)
        name, offset = shortened(row_name(scene, placed.ids[row]), 24), (-8 if is_right else 8, 0)
        yield Text(placed.x[row], placed.y[row], name, (float(is_right), 0.5), offset, size=0.92)


def judged_rows(
    placer: Placer, badness: Callable[[Context, RowPositions], Vector], excluded_placer: Placer | None = None
) -> list[Layer]:
    """The layers for the rows, with labels on those of highest `badness`."""

    def names(context: Context) -> Iterator[Mark]:
        placed: RowPositions = placer(context).result()
        return _worst_names(context, placed, badness(context, placed))

    rows = row_layers(placer, excluded_placer=excluded_placer, depend_on_fit=True)
    return [rows.highlights, rows.points, Layer(names)]


def undefined_notes(context: Context, placed: RowPositions) -> Iterator[Mark]:
    studentized = influence(context.request.exact).studentized
    for rows, why in (
        (np.isnan(studentized), "Leverage 1 at {}: the fit goes there whatever the target. It is drawn at 0."),
        (np.isinf(studentized), "Without {} the fit is exact, so its studentized residual is infinite."),
    ):
        if len(ids := placed.ids[rows]):
            more = f" and {len(ids) - 1:,} more" if len(ids) > 1 else ""
            yield Note(why.format(row_name(context.scene, ids[0]) + more))

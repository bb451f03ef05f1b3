"""The normal quantile plot of the residuals."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.data.slices import RowPositions
from linviz.analysis.statistics.influence import influence
from linviz.analysis.statistics.qq import normal_band, qq_positions, qq_positions_if_added
from linviz.analysis.text.listing import Listing
from linviz.jobs.job import Job
from linviz.views.marks import Band, Line, Mark
from linviz.views.parts.diagnostics import judged_rows, score_axis, stepped_axis, undefined_notes
from linviz.views.parts.row_listing import row_listing
from linviz.views.parts.rows import excluded_in_sight
from linviz.views.view import Context, Frame, Layer, View, subject_of


def _is_studentized(context: Context) -> bool:
    return context.model.is_least_squares


def _excluded_placer(context: Context) -> Job:
    return Job(qq_positions_if_added, (context.request, context.request.sample))


def _frame(context: Context) -> Frame:
    excluded = excluded_in_sight(context, _excluded_placer(context))
    placed = RowPositions(*map(np.append, qq_positions(context.request), excluded))
    x = stepped_axis("normal quantile", placed.x)
    y = score_axis("studentized residual" if _is_studentized(context) else "residual / SD", placed.y)
    return Frame("Normal Q–Q plot", x, y, (subject_of(context.scene), x, y))


def _normal(context: Context) -> Iterator[Mark]:
    z, half_width = normal_band(len(qq_positions(context.request).x))
    yield Band(z, z - half_width, z + half_width, color="fit", alpha=0.14, label="95% band")
    across = np.linspace(context.viewport.x.low, context.viewport.x.high, 41)  # it bends on a symlog axis
    yield Line(across, across, 2.0, color="fit", label="normal")


def _notes(context: Context) -> Iterator[Mark]:
    if _is_studentized(context):
        yield from undefined_notes(context, qq_positions(context.request))


def _listing(context: Context) -> Listing:
    placed, frame = qq_positions(context.request), _frame(context)
    # The plot gives undefined and infinite residuals a finite place.
    heights = influence(context.request.exact).studentized if _is_studentized(context) else placed.y
    return row_listing(context.scene, placed, (frame.x.label, placed.x), (frame.y.label, heights))


VIEW = View(
    "qq",
    "Normal Q–Q",
    "Normal noise puts the sorted residuals on the line; a bow means skew, and ends that leave it heavy tails.",
    lambda scene: scene.task == "regression",
    _frame,
    (
        Layer(_normal, cached=True),
        *judged_rows(
            lambda context: Job(qq_positions, (context.request,)),
            lambda _, placed: np.abs(placed.y),
            _excluded_placer,
        ),
        Layer(_notes),
    ),
    listing=_listing,
)

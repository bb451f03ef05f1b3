"""Studentized residuals against leverage, with the contours of Cook's distance."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linviz.analysis.data.slices import RowPositions
from linviz.analysis.statistics.influence import against_leverage, cooks_contour, influence, influence_if_added
from linviz.analysis.text.listing import Listing
from linviz.base.numbers import number
from linviz.core.arrays import Vector
from linviz.jobs.job import Job
from linviz.views.axes import round_step
from linviz.views.marks import Line, Mark, Rule, Text
from linviz.views.parts.diagnostics import judged_rows, score_axis, stepped_axis, undefined_notes
from linviz.views.parts.row_listing import row_listing
from linviz.views.parts.rows import excluded_in_sight
from linviz.views.view import Context, Frame, Layer, View, model_of, subject_of

USUAL_LIMITS = (0.5, 1.0)
"""The conventional cutoffs for Cook's distance."""


def _placed(context: Context) -> RowPositions:
    return against_leverage(context.request.exact)


def _excluded_placer(context: Context) -> Job:
    return Job(influence_if_added, (context.request.exact, context.request.sample))


def _frame(context: Context) -> Frame:
    placed = RowPositions(*map(np.append, _placed(context), excluded_in_sight(context, _excluded_placer(context))))
    x = replace(stepped_axis("leverage", np.append(placed.x, 0.0)), low=0.0)
    y = score_axis("studentized residual", placed.y)
    return Frame("Influence of each row", x, y, (subject_of(context.scene), x, y))


def _distances(context: Context, placed: RowPositions) -> Vector:
    """Cook's distances. That of a row with leverage 1 is undefined, and counts as infinite."""
    return np.nan_to_num(influence(context.request.exact).cooks_distance, nan=np.inf, posinf=np.inf)


def _contours(context: Context) -> Iterator[Mark]:
    request, viewport = context.request.exact, context.viewport
    yield Rule(y=0.0, color="muted")
    levels, largest = list(USUAL_LIMITS), float(_distances(context, _placed(context)).max())
    if 0 < largest < USUAL_LIMITS[0] / 2:  # the usual ones lie far off, so one more gives the scale
        levels.insert(0, round_step(largest / 2.5))
    x = np.linspace(0, min(max(viewport.x.high, 1e-9), 1.0), 241)[1:]
    for level in levels:
        height, is_usual = cooks_contour(request, level, x), level in USUAL_LIMITS
        color, curves = "series7" if is_usual else "muted", np.column_stack([height, -height])
        yield Line(*Line.per_column(x, curves), 1.5, True, color=color)
        if len(inside := np.flatnonzero(np.abs(viewport.y.share(height) - 0.5) < 0.46)):
            at, name = inside[len(inside) // 3], ("Cook's " if level == levels[0] else "") + number(level)
            yield Text(x[at], height[at], name, (0, 1), (3, -1), size=0.9, color=color)


def _listing(context: Context) -> Listing:
    placed, found = _placed(context), influence(context.request.exact)
    scores = ("studentized residual", found.studentized), ("Cook's distance", found.cooks_distance)
    return row_listing(context.scene, placed, ("leverage", found.leverage), *scores)


VIEW = View(
    "influence",
    "Influence",
    "A row moves the fit most where it is both badly missed and unusual in x. Point at one and press X to see.",
    lambda scene: model_of(scene).is_least_squares,
    _frame,
    (
        *judged_rows(lambda context: Job(against_leverage, (context.request.exact,)), _distances, _excluded_placer),
        Layer(_contours),
        Layer(lambda context: undefined_notes(context, _placed(context))),
    ),
    listing=_listing,
)

"""Residuals against fitted values."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.data.positions import against_fitted
from linviz.analysis.data.slices import RowPositions
from linviz.jobs.job import Job
from linviz.views.axes import Axis, round_step
from linviz.views.marks import Mark, Rule
from linviz.views.parts.rows import in_sight, row_layers
from linviz.views.view import Context, Frame, Layer, View, subject_of


def _placer(context: Context) -> Job:
    return Job(against_fitted, (context.source, context.request.sample))


def _frame(context: Context) -> Frame:
    scene, placed = context.scene, _placer(context).result()
    assert isinstance(placed, RowPositions)
    seen = in_sight(scene, placed.sets)
    x = Axis.around("fitted value ŷ", placed.target[seen], 0.1)
    span, sizes = x.high - x.low, np.abs(placed.y)
    # The range moves in round steps, and a wild fit's misses leave the frame.
    tame = sizes[seen & (sizes < 2 * span)]
    reach = 1.08 * round_step(max(tame.max(initial=0), span / 1000))
    key = subject_of(scene), scene.display.test_revealed, reach
    return Frame("Residuals against fitted values", x, Axis("residual y − ŷ", -reach, reach), key)


def _zero(context: Context) -> Iterator[Mark]:
    yield Rule(y=0.0, width=2.0, color="fit")


VIEWS = (
    View(
        "residuals",
        "Residuals",
        "A good fit leaves an even, shapeless band around 0; a bend means a missing term, and a funnel uneven noise.",
        lambda scene: scene.task == "regression",
        _frame,
        (Layer(_zero), *(layer._replace(still=False) for layer in row_layers(_placer))),
    ),
)

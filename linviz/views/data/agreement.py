"""A regression on many features: its predictions against the targets."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linviz.analysis.data.positions import against_actual
from linviz.analysis.data.slices import RowPositions
from linviz.analysis.fitting.rows import plotted_name, usable_rows
from linviz.jobs.job import Job
from linviz.scene.tables.table import TRAIN
from linviz.views.axes import Axis
from linviz.views.data import other_fits
from linviz.views.data.curve import MOST_RESIDUALS, RESIDUALS
from linviz.views.data.other_fits import PINS
from linviz.views.marks import Line, Mark, Points
from linviz.views.parts.captions import describe_model
from linviz.views.parts.framing import axis_options, picture_of
from linviz.views.parts.groups import color_options
from linviz.views.parts.rows import fit_notes, in_sight, row_layers, row_options
from linviz.views.view import Context, Frame, Layer, Plane, data_view, option, subject_of


def _placer(context: Context) -> Job:
    return Job(against_actual, (context.source, context.request.sample))


def _frame(context: Context) -> Frame:
    scene, rows = context.scene, usable_rows(context.request.sample)
    target = str(scene.columns.target)
    name, actual = plotted_name(scene.columns, target), rows.target[in_sight(scene, rows.sets)]
    x, y = Axis.around(f"predicted {name}", actual, 0.12), Axis.around(f"actual {name}", actual, quantity=name)
    if len(scene.columns.features) >= len(rows.of_set(TRAIN)):  # room for the note that many solutions fit
        y = replace(y, low=y.low - 0.2 * (y.high - y.low))
    key = subject_of(scene), "agreement", scene.display.test_revealed
    title = f"{name}: {describe_model(scene)}"
    return Frame(title, x, y, key, plane=Plane(None, target, can_add=False))


def _diagonal(context: Context) -> Iterator[Mark]:
    ends = context.viewport.x.low, context.viewport.x.high
    yield Line(ends, ends, 2.0, color="fit", label="predicted = actual")


def _pins(context: Context) -> Iterator[Mark]:
    for pin in other_fits.pinned(context):
        placed = against_actual(pin.source, context.request.sample)
        seen = in_sight(context.scene, placed.sets)
        yield Points(placed.x[seen], placed.y[seen], size=6, color=pin.color, alpha=0.7, label=pin.label)


def _residuals(context: Context) -> Iterator[Mark]:
    placed: RowPositions = _placer(context).result()
    if option(context.scene, RESIDUALS) and len(placed.x) <= MOST_RESIDUALS:
        x, y = placed.x[placed.sets == TRAIN], placed.y[placed.sets == TRAIN]
        yield Line(*Line.between(x, y, x, x), 1.0, color="fit", alpha=float(np.clip(40 / max(len(x), 1), 0.2, 0.6)))


VIEW = data_view(
    "Each row's prediction against its target: the better the fit, the closer the points lie to the diagonal.",
    lambda scene: picture_of(scene) == "agreement",
    _frame,
    (
        Layer(_residuals),
        Layer(_pins),
        *row_layers(_placer, depend_on_fit=True),
        Layer(_diagonal),
        Layer(fit_notes),
    ),
    lambda scene: [
        *axis_options(scene),
        *color_options(scene),
        RESIDUALS,
        *([PINS] if scene.display.pins else []),
        *row_options(scene),
    ],
)

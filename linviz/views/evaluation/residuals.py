"""Residuals against the fitted values, against a column such as time, or by group."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from linviz.analysis.data.positions import against_fitted, column_labels
from linviz.analysis.data.slices import RowPositions
from linviz.analysis.evaluation.residuals import against_column, residual_trend
from linviz.analysis.text.listing import Listing
from linviz.catalog.parameters import Parameter
from linviz.core.arrays import Vector
from linviz.jobs.job import Job
from linviz.scene.formulas.columns import target_name
from linviz.scene.scene import Scene
from linviz.scene.tables.table import TRAIN
from linviz.views.axes import Axis
from linviz.views.axis_menu import option_menu
from linviz.views.marks import Line, Mark, Rule
from linviz.views.parts.captions import shortened
from linviz.views.parts.diagnostics import judged_rows, stepped_axis
from linviz.views.parts.row_listing import row_listing
from linviz.views.parts.rows import excluded_in_sight, in_sight
from linviz.views.view import Context, Frame, Layer, View, option, subject_of

EXTREME = 10.0
"""A held-out residual beyond this multiple of the target's range is marked at the edge."""
MOST_COLUMNS = 200
MOST_TICKS = 25


def _across(scene: Scene) -> Parameter[str]:
    """The columns of the groups and of the order come first. The empty name stands for the fitted values."""
    dealing, others = scene.data.dealing, (one.name for one in scene.data.table.columns[:MOST_COLUMNS])
    names = dict.fromkeys(
        one for one in (dealing.groups, dealing.order, *others) if one and one != scene.columns.target
    )
    choices = (("", "Fitted values"), *((name, name) for name in names))
    about = "What the residuals are drawn against. Runs in time, or groups that sit to one side, are not independent."
    return Parameter("residuals-against", "Against", "choice", "", about, choices=choices, on_axis=True)


def _levels(scene: Scene) -> dict[float, str]:
    """The labels along the axis, if it shows groups."""
    name, table = option(scene, _across(scene)), scene.data.table
    return column_labels(table, name) if name and (name == scene.data.dealing.groups or table[name].levels) else {}


def _placer(context: Context) -> Job:
    scene, fitted = context.scene, (context.source, context.request.sample)
    if name := option(scene, _across(scene)):
        return Job(against_column, (*fitted, scene.data.table[name], scene.data.table.ids, tuple(_levels(scene))))
    return Job(against_fitted, fitted)


def _x_axis(scene: Scene, name: str, values: Vector) -> Axis:
    if labels := list(_levels(scene).values()):
        ticks = [(float(at), shortened(text, 12)) for at, text in enumerate(labels)][:: len(labels) // MOST_TICKS + 1]
        return Axis(name, -0.7, len(labels) - 0.3, ticks=tuple(ticks), quantity=name)
    if not name:
        return stepped_axis("fitted value ŷ", values)
    axis = Axis.around(name, values, 0.03, quantity=name)
    return replace(axis, scale="date") if scene.data.table[name].kind == "date" else axis


def _frame(context: Context) -> Frame:
    scene, placer = context.scene, _placer(context)
    kept: RowPositions = placer.result()
    placed = RowPositions(*map(np.append, kept, excluded_in_sight(context, placer)))
    seen = in_sight(scene, placed.sets)
    span = float(np.ptp(placed.target[seen]) if seen.any() else 0) or 1.0
    held = np.abs(placed.y) < EXTREME * span
    held[: len(kept.y)] |= kept.sets == TRAIN
    name = option(scene, _across(scene))
    x = _x_axis(scene, name, placed.x[seen & held])
    # An exact fit leaves only rounding, which must not be blown up to fill the plot.
    label = "deviance residual" if context.model.deviance else "residual y − ŷ"
    y = stepped_axis(label, np.append(placed.y[seen & held], [-span / 1000, span / 1000]))
    title = f"Residuals {'by' if x.ticks else 'against'} {name or 'fitted values'}"
    menu = None if scene.data.recipe else option_menu(_across(scene), name)
    return Frame(title, x, y, (subject_of(scene), x, y), x_menu=menu)


def _absolute_residuals(context: Context, placed: RowPositions) -> Vector:
    """The absolute residuals, with those too small to see set to 0 so that they are not labeled."""
    sizes = np.abs(placed.y)
    return np.where(sizes > (context.viewport.y.high - context.viewport.y.low) / 1000, sizes, 0.0)


def _zero(context: Context) -> Iterator[Mark]:
    yield Rule(y=0.0, width=2.0, color="fit")


def _trend(context: Context) -> Iterator[Mark]:
    by_level = bool(_levels(context.scene))
    x, y = residual_trend(_placer(context), by_level)
    if len(x) and by_level:
        yield Line(*Line.between(x - 0.4, y, x + 0.4, y), 2.5, color="series7", label="mean")
    elif len(x):
        yield Line(x, y, 2.5, color="series7", label="trend")


def _listing(context: Context) -> Listing:
    scene, placed = context.scene, against_fitted(context.source, context.request.sample)
    residual = "deviance residual" if context.model.deviance else "residual"
    columns = (target_name(scene.columns), placed.target), ("fitted", placed.x), (residual, placed.y)
    return row_listing(scene, placed, *columns, beside=option(scene, _across(scene)))


VIEW = View(
    "residuals",
    "Residuals",
    "A good fit leaves an even, shapeless band around 0; a bend means a missing term, and a funnel uneven noise.",
    lambda scene: scene.task == "regression",
    _frame,
    (Layer(_zero), *judged_rows(_placer, _absolute_residuals), Layer(_trend)),
    lambda scene: [_across(scene)],
    listing=_listing,
)

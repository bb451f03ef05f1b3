"""Principal components: their axes among the points or, for a wide table, the points on the first two."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from linviz.analysis.data.embedding import on_first_component
from linviz.analysis.data.positions import by_column, column_labels
from linviz.analysis.data.slices import RowPositions
from linviz.base.numbers import number, percent
from linviz.catalog.parameters import Parameter, Value
from linviz.jobs.job import Job
from linviz.jobs.requests import expansion_of
from linviz.scene.scene import Columns, Scene
from linviz.scene.tables.table import Column, Table
from linviz.views.data.unlabeled import axes_of, embedding_of, grouped_points, unlabeled_frame, unlabeled_placer
from linviz.views.marks import Arrow, Line, Mark, Points, Text
from linviz.views.parts.framing import axis_options, picture_of, slice_of
from linviz.views.parts.groups import MOST_GROUPS
from linviz.views.parts.rows import Placer, fit_notes, in_sight, row_layers
from linviz.views.view import Context, Layer, data_view, option

NO_VARIANCE = 1e-12
"""A component with a smaller share of the variance is rounding, and its direction means nothing."""
PROJECTIONS: Parameter[bool] = Parameter(
    "projections",
    "Projections",
    "switch",
    True,
    "Where each point lands on the first component. No other line makes the squares of these segments smaller.",
)
MOST_PROJECTIONS = 500
SEARCHED_COLUMNS = 30


def _has_few_labels(column: Column) -> bool:
    count = len(column.levels or np.unique(column.values[~np.isnan(column.values)]))
    return 2 <= count <= MOST_GROUPS and count < len(column.values)


@lru_cache(maxsize=4)
def _coloring(table: Table, columns: Columns, split: str | None) -> Parameter[str]:
    """The default is the column that names the points or else the last, where labels tend to stand."""
    taken = {*columns.features, split}
    others = [column for column in table.columns if column.name not in taken][-SEARCHED_COLUMNS:]
    names = [column.name for column in others if _has_few_labels(column)]
    default = columns.label if columns.label in names else ["", *names][-1]
    choices = (("", "Nothing"), *((name, name) for name in names))
    about = "The components never see this column, so any groups that it shows were found without it."
    return Parameter("color-by", "Color by", "choice", default or "", about, choices=choices)


def _color_option(scene: Scene) -> Parameter[str]:
    return _coloring(scene.data.unedited, scene.columns, scene.data.split.column)


def color_options(scene: Scene) -> list[Parameter[Value]]:
    return [_color_option(scene)] if len(_color_option(scene).choices) > 1 else []


def colored_points(context: Context, place: Placer) -> Iterator[Mark]:
    table, placer = context.scene.data.table, place(context)
    if name := option(context.scene, _color_option(context.scene)):
        labels = list(column_labels(table, name).values())
        return grouped_points(context, Job(by_column, (placer, table, name)), labels)
    return grouped_points(context, placer, ())


def _projections(context: Context) -> Iterator[Mark]:
    if picture_of(context.scene) != "regions" or not (axes := axes_of(context)).deviations[0]:
        return
    embedding, (left, right, bottom, top) = embedding_of(context), context.viewport.limits
    mean, along = embedding.show(axes.embedding.origin), embedding.show(axes.embedding.backward[0])
    if length := np.hypot(*along):
        far = np.hypot(right - left, top - bottom) + np.hypot(mean[0] - left, mean[1] - bottom)
        x, y = (mean + np.outer([-far, far], along / length)).T
        yield Line(x, y, 1.0, color="fit")
    placed: RowPositions = unlabeled_placer(context).result()
    if option(context.scene, PROJECTIONS) and len(placed.x) <= MOST_PROJECTIONS:
        seen = in_sight(context.scene, placed.sets)
        x, y = on_first_component(slice_of(context), expansion_of(context.request.settings))[seen].T
        yield Line(*Line.between(placed.x[seen], placed.y[seen], x, y), 1.0, color="fit", alpha=0.5)
        yield Points(x, y, size=5, color="fit", label="projected on PC1")


def _arrows(context: Context) -> Iterator[Mark]:
    """An arrow from the mean along each component, one SD long."""
    if picture_of(context.scene) == "components":
        return
    axes, embedding, kept = axes_of(context), embedding_of(context), len(context.source.result().weights)
    x, y = embedding.show(axes.embedding.origin)
    for index in np.flatnonzero(axes.ratios > NO_VARIANCE):
        dx, dy = axes.deviations[index] * embedding.show(axes.embedding.backward[index])
        color = "accent" if index < kept else "muted"
        name, share = f"PC{index + 1}", percent(axes.ratios[index]) + (", dropped" if index >= kept else "")
        text = f"{name}: SD {number(axes.deviations[index])}, {share}"
        anchor, offset = (float(dx < 0), float(dy >= 0)), (6 * np.sign(dx), -4 * np.sign(dy))
        yield Arrow((x, y), (x + dx, y + dy), color=color)
        yield Text(0, 1, text, (0, 0), (5, 3 + 17 * int(index)), in_frame=(True, True), color=color)
        yield Text(x + dx, y + dy, name, anchor, offset, True, color=color)


def _options(scene: Scene) -> list[Parameter[Value]]:
    return [*axis_options(scene), *color_options(scene), *([PROJECTIONS] if picture_of(scene) == "regions" else [])]


VIEW = data_view(
    "The first component runs the way the points spread most; the second, the most that is left at right angles.",
    lambda scene: scene.task == "projection" and picture_of(scene) != "none",
    lambda context: unlabeled_frame(context, context.model.title),
    (
        Layer(_projections),
        *row_layers(unlabeled_placer, colored_points),
        Layer(_arrows),
        Layer(fit_notes),
    ),
    _options,
)

"""The frame and row positions that the plots of clusters and of principal components share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from linviz.analysis.data.embedding import Embedding, PrincipalAxes, column_embedding, on_components, principal_axes
from linviz.analysis.data.positions import in_lanes
from linviz.analysis.data.slices import RowPositions
from linviz.base.numbers import count_of, percent
from linviz.jobs.job import Job
from linviz.jobs.requests import expansion_of
from linviz.scene.tables.table import TRAIN
from linviz.views.axes import Axis
from linviz.views.marks import Mark, Points
from linviz.views.parts.framing import data_frame, picture_of, slice_of, slice_placer
from linviz.views.parts.rows import SET_FILLS, class_symbol, groups_in_sight, in_sight, point_size
from linviz.views.view import Context, Frame, subject_of

STRIP = 0.3
"""With one feature, the rows are spread this far up and down an axis that runs from −1 to 1."""


def axes_of(context: Context) -> PrincipalAxes:
    return principal_axes(context.request.sample, expansion_of(context.request.settings))


def embedding_of(context: Context) -> Embedding:
    return (
        axes_of(context).embedding if picture_of(context.scene) == "components" else column_embedding(slice_of(context))
    )


def unlabeled_placer(context: Context) -> Job:
    match picture_of(context.scene):
        case "components":
            return Job(on_components, (context.request.sample, expansion_of(context.request.settings)))
        case "scores":
            return Job(in_lanes, (slice_of(context), (("", 0.0),), STRIP))
    return slice_placer(context)


def unlabeled_frame(context: Context, title: str) -> Frame:
    scene, picture = context.scene, picture_of(context.scene)
    placed: RowPositions = unlabeled_placer(context).result()
    count, shown = len(scene.columns.features), 1 if picture == "scores" else 2
    if picture == "components":
        seen, ratios = in_sight(scene, placed.sets), axes_of(context).ratios
        x = Axis.around(f"PC1, {percent(ratios[0])} of the variance", placed.x[seen])
        y = Axis.around(f"PC2, {percent(ratios[1])}", placed.y[seen])
        key = subject_of(scene), picture, expansion_of(context.request.settings), scene.data.recipe
        return Frame(f"{title} ({count_of(count, 'feature')})", x, y, key, equal=True)
    # Features that are not on an axis are not held at their means here: they are out of sight.
    title += f" ({shown} of {count:,} features shown)" if count > shown else ""
    frame = replace(data_frame(context, placed, ""), title=title)
    return replace(frame, y=Axis.hidden(-1, 1)) if picture == "scores" else frame


def grouped_points(context: Context, placer: Job, names: Sequence[str], slots: Sequence[int] = ()) -> Iterator[Mark]:
    """Colored and shaped by the placement's target, which is an index into `names`; plain where it is beyond them.

    `slots` gives each its color and shape, if they are not to follow in order.
    """
    size = point_size(context, len(context.scene.data.table))
    for group in groups_in_sight(context.scene, placer, by_label=True):
        points = Points(group.x, group.y, "o", size, SET_FILLS[group.row_set], group.ids, color="train")
        if group.label < len(names):
            name = names[group.label] if group.row_set == TRAIN else ""
            slot = slots[group.label] if slots else group.label
            points = replace(points, symbol=class_symbol(slot), color=slot, label=name)
        yield points

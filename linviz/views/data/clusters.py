"""Clusters: their cells, their points, and centers to drag."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from linviz.analysis.data.positions import by_answer
from linviz.analysis.data.unlabeled import centers
from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.fitting.training import Solution
from linviz.analysis.text.listing import Listing
from linviz.base.notices import Refusal
from linviz.core.arrays import Indices, Matrix
from linviz.jobs.job import Job
from linviz.scene.scene import Scene
from linviz.views.data.regions import region_marks
from linviz.views.data.scores import span_marks
from linviz.views.data.unlabeled import embedding_of, grouped_points, unlabeled_frame, unlabeled_placer
from linviz.views.marks import Drag, Grip, Handle, Line, Mark, Points
from linviz.views.parts.captions import describe_model
from linviz.views.parts.framing import axis_options, picture_of
from linviz.views.parts.rows import Placer, class_symbol, fit_notes, row_layers
from linviz.views.view import Context, Layer, data_view

MOST_HANDLES = 30
PLACED_HEIGHT = 0.6
"""With one feature, the placed centers sit above the points, where they cannot hide the final ones."""


def _assigning(context: Context) -> Context:
    """The context for the cluster assignments. After an update step, they are those of the step before."""
    solution: Solution = context.source.result()
    return context._replace(step=context.step - 1) if context.step and solution.step.label == "move" else context


def _color_order(context: Context) -> Indices:
    """The cluster that has each color: as they were placed, or else from left to right.

    Their own order is that of the restart that won, which can change whenever a point is moved.
    """
    final = centers(context._replace(step=None).source.result())
    return np.arange(len(final)) if np.shape(context.scene.start) == final.shape else np.lexsort(final.T[::-1])


def _cells(context: Context) -> Iterator[Mark]:
    """The Voronoi cells. They are drawn only if every feature is on an axis, or else they would mislead."""
    slots, count = _color_order(context).argsort(), len(context.scene.columns.features)
    match picture_of(context.scene), count:
        case "regions", 2:
            yield from region_marks(_assigning(context), slots)
        case "scores", 1:
            yield from span_marks(_assigning(context), slots.tolist())


def _points(context: Context, place: Placer) -> Iterator[Mark]:
    placer = place(context)
    try:
        slots = _color_order(context).argsort().tolist()
    except Refusal:
        return grouped_points(context, placer, ())  # the notes say why there are no clusters
    clustered = Job(by_answer, (placer, _assigning(context).source, context.request.sample))
    return grouped_points(context, clustered, [""] * len(slots), slots)


def _center_drag(context: Context, places: Matrix, index: int) -> Drag:
    embedding = embedding_of(context)

    def drag(scene: Scene, grip: Grip) -> Scene:
        start = places.copy()
        start[index] = embedding.moved(places[index], grip.x, grip.y)
        return replace(scene, start=tuple(map(tuple, start.tolist())))

    return drag


def _centers(context: Context) -> Iterator[Mark]:
    embedding, order, placed = embedding_of(context), _color_order(context), np.array(context.scene.start)
    now = centers(context.source.result())[order]
    x, y = embedding.show(now).T
    if len(now) > MOST_HANDLES:
        yield Points(x, y, "x", 11, label="center")
        return
    if (before := _assigning(context)) is not context:
        old_x, old_y = embedding.show(centers(before.source.result())[order]).T
        yield Line(*Line.between(old_x, old_y, x, y), 2.5, color="fit", label="this move")
        yield Points(old_x, old_y, size=7, color="fit")
    if placed.shape == now.shape:
        from_x, from_y = embedding.show(placed).T
        from_y += PLACED_HEIGHT if picture_of(context.scene) == "scores" else 0
        yield Line(*Line.between(from_x, from_y, x, y), 1.5, True, label="from your start")
        for index in range(len(now)):
            drag = _center_drag(context, placed, index)
            yield Handle(from_x[index], from_y[index], drag, class_symbol(index), 16, color=index)
    yield Points(x, y, size=27, label="center")
    for index in range(len(now)):
        yield Handle(
            x[index], y[index], _center_drag(context, now, index), class_symbol(index), 17, "solid", color=index
        )


def _listing(context: Context) -> Listing:
    """The clusters are numbered as in the exported predictions. The centers are in the data's own units."""
    solution, rows = fit(context.request).solution, training_for(context.request).inputs
    count = len(solution.weights)
    return Listing.of(
        ("cluster", np.arange(count) + 1),
        ("training rows", np.bincount(solution.predict(rows).astype(int), minlength=count)),
        *zip(solution.features.design_names(), centers(solution).T, strict=True),
    )


VIEW = data_view(
    "Each point belongs to its nearest center, and each center is the mean of its points. Drag one to start anew.",
    lambda scene: scene.task == "clustering" and picture_of(scene) != "none",
    lambda context: unlabeled_frame(context, describe_model(context.scene)),
    (
        Layer(_cells),
        *row_layers(unlabeled_placer, _points, depend_on_fit=True),
        Layer(_centers),
        Layer(fit_notes),
    ),
    axis_options,
    listing=_listing,
    listing_title="Cluster centers and sizes",
)

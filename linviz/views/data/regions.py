"""A classifier's regions, over two features or in the plane of its scores."""

from collections.abc import Iterable, Iterator

import numpy as np

from linviz.analysis.data.regions import bayes_boundary, boundary, coarse_regions, regions
from linviz.analysis.statistics.resampling import known_truth, other_boundaries
from linviz.base.numbers import count_of
from linviz.core.arrays import Indices, Matrix
from linviz.jobs.job import Job
from linviz.scene.formulas.columns import target_name
from linviz.views.data import other_fits
from linviz.views.data.other_fits import OTHER_SAMPLES, TRUTH, OtherFit
from linviz.views.marks import Line, Mark, Note, Shade
from linviz.views.parts.captions import describe_model
from linviz.views.parts.class_plane import agreement_notes, many_mistakes, plane_frame, plane_placer, region_plane
from linviz.views.parts.framing import axis_options, has_regions, is_on_columns, slice_of
from linviz.views.parts.rows import fit_notes, row_layers, row_options, slots_of
from linviz.views.view import Context, Layer, data_view, option


def boundary_of(context: Context, source: Job) -> Matrix:
    return boundary(source, slice_of(context), context.viewport.limits, context.viewport.aspect)


def region_marks(context: Context, slots: Indices) -> Iterator[Mark]:
    """`slots` gives each label or cluster its color."""
    if (plane := region_plane(context)) is None:
        return
    on_grid = coarse_regions if context.is_moving else regions
    found = on_grid(context.source, plane, context.viewport.limits, context.viewport.aspect)
    # A vote has no gradient to fade along, so even a narrow win gets some color.
    strength = found.lead if context.model.linear or context.model.margin else 0.3 + 0.7 * found.lead
    yield Shade(np.append(slots, -1)[found.winner], strength, context.viewport.limits)
    yield Line(*found.boundaries.T, color="ink")


def _other_samples(context: Context) -> Iterator[Mark]:
    if option(context.scene, OTHER_SAMPLES) and is_on_columns(context):
        recipe, viewport = known_truth(context.scene), context.viewport
        each, mean, count = other_boundaries(
            context.request, recipe, slice_of(context), viewport.limits, viewport.aspect
        )
        name = count_of(count, "new sample" if recipe else "bootstrap")
        yield Line(each[:, 0], each[:, 1], 1.0, color="ink", alpha=0.22, label=name)
        yield Line(mean[:, 0], mean[:, 1], 2.5, color="accent", label="their majority")


def _truth(context: Context) -> Iterator[Mark]:
    if option(context.scene, TRUTH) and (recipe := known_truth(context.scene)) and is_on_columns(context):
        line = bayes_boundary(recipe, context.viewport.limits, context.viewport.aspect)
        yield Line(line[:, 0], line[:, 1], 1.5, True, color="truth", label="Bayes boundary")


def _lines(context: Context, others: Iterable[OtherFit]) -> Iterator[Mark]:
    return (other.line(*boundary_of(context, other.source).T) for other in (others if is_on_columns(context) else ()))


def _other_fits_note(context: Context) -> Iterator[Mark]:
    if not is_on_columns(context) and (option(context.scene, OTHER_SAMPLES) or any(other_fits.pinned(context))):
        yield Note("Other fits are drawn only with features on the axes. Click an axis's label to choose one.")


VIEW = data_view(
    "Each spot is tinted by the class that the model predicts there, more strongly where it is surer.",
    has_regions,
    lambda context: plane_frame(context, f"{target_name(context.scene.columns)}: {describe_model(context.scene)}"),
    (
        Layer(lambda context: region_marks(context, np.array(list(slots_of(context).values()), dtype=np.intp))),
        Layer(_other_samples),
        Layer(_truth, cached=True),
        Layer(lambda context: _lines(context, other_fits.pinned(context))),
        Layer(lambda context: _lines(context, other_fits.of_fold(context))),
        Layer(lambda context: _lines(context, other_fits.transient(context)), transient=True),
        *row_layers(plane_placer),
        Layer(many_mistakes),
        Layer(agreement_notes),
        Layer(fit_notes),
        Layer(_other_fits_note),
    ),
    lambda scene: [*axis_options(scene), *other_fits.other_fit_options(scene), *row_options(scene)],
)

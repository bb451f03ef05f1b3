"""The plane of a classifier's picture: its frame, where the rows go, and how far its regions can be trusted."""

import math
from collections.abc import Iterator

from linviz.analysis.data.agreement import MIN_AGREEMENT, slice_agreement
from linviz.analysis.data.planes import ScorePlane, in_discriminant_plane, in_score_plane, score_agreement, score_plane
from linviz.analysis.data.slices import RowPositions, Slice
from linviz.analysis.fitting.rows import usable_rows
from linviz.jobs.job import Job
from linviz.jobs.requests import Sample
from linviz.scene.formulas.columns import target_name
from linviz.views.axes import Axis
from linviz.views.marks import Mark, Note
from linviz.views.parts.framing import data_frame, has_regions, plane_of, slice_of, slice_placer
from linviz.views.parts.plane_choice import fit_source
from linviz.views.parts.rows import FEW, in_sight, mistake_marks
from linviz.views.view import Context, Frame, subject_of

MOST_MISTAKES = 200


def _of_scores(context: Context) -> tuple[Job, Job, Sample]:
    return context.source, fit_source(plane_of(context).guide), context.request.sample


def _kind(context: Context) -> str:
    return plane_of(context).kind if has_regions(context.scene) else "columns"


def region_plane(context: Context) -> Slice | ScorePlane | None:
    """The plane on which the regions are drawn, or None if no plane agrees well enough with the model."""
    kind = _kind(context)
    return slice_of(context) if kind == "columns" else score_plane(*_of_scores(context)) if kind == "scores" else None


def plane_placer(context: Context) -> Job:
    match _kind(context):
        case "scores":
            return Job(in_score_plane, _of_scores(context))
        case "discriminant":
            return Job(in_discriminant_plane, (context.request.sample,))
    return slice_placer(context)


def plane_frame(context: Context, title: str) -> Frame:
    scene, kind = context.scene, _kind(context)
    placed: RowPositions = plane_placer(context).result()
    if kind == "columns":
        return data_frame(context, placed, title)
    labels = usable_rows(context.request.sample).labels
    classes = context.source.result().label_indices if kind == "scores" else range(len(labels))
    if len(classes) > 2:
        names = ("first", "second")
        across, up = (f"{one} direction of the scores" if kind == "scores" else f"{one} discriminant" for one in names)
    elif kind == "scores":
        quantity = "log-odds" if context.model.probabilities else "score"
        across, up = f"{quantity} of {target_name(scene.columns)} = {labels[classes[1]]}", "widest remaining direction"
    else:
        across, up = "direction that parts the classes best", "widest remaining direction"
    seen = in_sight(scene, placed.sets)
    plane = "log-odds" if kind == "scores" and context.model.probabilities else kind
    x, y = Axis.around(across, placed.x[seen], quantity=plane), Axis.around(up, placed.y[seen], quantity=plane)
    # The scores move with the fit, so their ranges catch up when a gesture ends.
    key = None if kind == "scores" else (subject_of(scene), kind, scene.display.test_revealed)
    count = len(scene.columns.features)
    title += " (both features)" if count == 2 else f" (all {count:,} features)"
    return Frame(title, x, y, key, equal=len(classes) > 2)


def many_mistakes(context: Context) -> Iterator[Mark]:
    """Without regions the mistakes are all that shows of the model, so a large table gets a sample of them."""
    if _kind(context) == "discriminant" and len((placed := plane_placer(context).result()).x) > FEW:
        yield from mistake_marks(context, placed, MOST_MISTAKES)


def agreement_notes(context: Context) -> Iterator[Mark]:
    kind = _kind(context)
    if kind == "discriminant":
        context.source.result()  # without a fit, its own refusal is all that there is to say
        yield Note("No regions: no plane was found where they agree with the model.")
        return
    if kind == "scores":
        share = score_agreement(*_of_scores(context))
    else:
        at = slice_of(context)
        is_whole = len(context.scene.columns.features) == 1 + (at.y is not None)
        share = 1.0 if is_whole else slice_agreement(context.source, at)
    if share < MIN_AGREEMENT:
        yield Note(f"Only {math.floor(100 * share + 1e-9)}% of the training rows lie in their predicted region.")

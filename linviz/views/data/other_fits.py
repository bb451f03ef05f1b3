"""The other fits that a picture of the data can show beside the current one."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from linviz.analysis.data.slices import input_names
from linviz.analysis.evaluation.validation import fit_without
from linviz.analysis.fitting.fit import solution_of
from linviz.analysis.statistics.resampling import known_truth
from linviz.catalog.parameters import Parameter, Value
from linviz.jobs.job import Job
from linviz.jobs.requests import FitRequest
from linviz.scene.scene import Scene
from linviz.scene.tables.table import TRAIN
from linviz.views.evaluation.error import previewed
from linviz.views.marks import Line, Numbers
from linviz.views.mechanics.hat_matrix import shows_hat_row
from linviz.views.parts.captions import describe, model_color, pin_names
from linviz.views.parts.rows import FEW
from linviz.views.parts.tuning import shown_fold
from linviz.views.view import Context, option

TRUTH: Parameter[bool] = Parameter(
    "truth",
    "The truth",
    "switch",
    True,
    "The generator's own curve, or the Bayes boundary: the best that any model can do.",
)
PINS: Parameter[bool] = Parameter("pins", "Pinned fits", "switch", True, "The fits that you kept for comparison.")
OTHER_SAMPLES: Parameter[bool] = Parameter(
    "samples", "Bootstrap fits", "switch", False, "The model refitted to bootstrap samples. Their spread is variance."
)
NEW_SAMPLES = replace(
    OTHER_SAMPLES,
    label="Fits to new samples",
    help="Fits to 30 new draws. Their spread is variance; their mean shows bias.",
)
FRESH_X: Parameter[bool] = Parameter(
    "fresh-x", "Redraw x as well", "switch", False, "Otherwise only the noise is drawn again, at the same x."
)
LEAVE_ONE_OUT: Parameter[bool] = Parameter(
    "pull", "Leave-one-out fit", "switch", True, "Hovering over a training point shows the fit without it."
)


class OtherFit(NamedTuple):
    source: Job
    color: str
    label: str
    dashed: bool = False

    def line(self, x: Numbers, y: Numbers) -> Line:
        return Line(x, y, 2.0, self.dashed, color=self.color, label=self.label)


def other_fit_options(scene: Scene) -> list[Parameter[Value]]:
    is_known = known_truth(scene) is not None
    can_keep_x = is_known and scene.task == "regression" and option(scene, OTHER_SAMPLES)
    samples = NEW_SAMPLES if is_known else OTHER_SAMPLES
    shown = [(TRUTH, is_known), (PINS, bool(scene.display.pins)), (samples, True), (FRESH_X, can_keep_x)]
    return [parameter for parameter, applies in (*shown, (LEAVE_ONE_OUT, True)) if applies]


def pinned(context: Context, inputs: tuple[str, ...] = ()) -> Iterator[OtherFit]:
    """The pinned fits with exactly these inputs, by default the current fit's. Each dummy is an input."""
    scene = context.scene
    for pin, name in zip(scene.display.pins if option(scene, PINS) else (), pin_names(scene), strict=False):
        request = FitRequest.of(scene, pin)
        if input_names(request.sample) == (inputs or input_names(context.request.sample)):
            yield OtherFit(Job(solution_of, (request,)), model_color(scene, pin), name)


def of_fold(context: Context) -> Iterator[OtherFit]:
    if fold := shown_fold(context):
        yield OtherFit(Job(fit_without, (context.request, fold)), "validation", "this fold's fit")


def transient(context: Context) -> Iterator[OtherFit]:
    """The fit at the value hovered on the error curve, and the fit without the hovered point."""
    request, hover, table = context.request, context.hover, context.request.table
    if preview := previewed(context):
        yield OtherFit(Job(solution_of, (preview,)), "accent", describe(preview.settings, request.settings), True)
    # One probe at a time: a row of the hat matrix takes this one's place.
    leaves_one_out = option(context.scene, LEAVE_ONE_OUT) and not shows_hat_row(context.scene)
    row = hover.row if hover and leaves_one_out and len(table) <= FEW else None
    if row is not None and (table.sets.values[table.rows_with([row])] == TRAIN).any():
        yield OtherFit(Job(fit_without, (request, (row,))), "accent", "without this point", True)

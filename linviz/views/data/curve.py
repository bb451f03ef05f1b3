"""A regression along one feature."""

from collections.abc import Iterable, Iterator

import numpy as np

from linviz.analysis.data.slices import RowPositions, curve, curve_x, input_names, inputs_on, row_positions
from linviz.analysis.fitting.fit import fit, predictions
from linviz.analysis.fitting.rows import plotted_name
from linviz.analysis.statistics.inference import interval_label, intervals_around
from linviz.analysis.statistics.resampling import known_truth, other_curves
from linviz.base.numbers import count_of
from linviz.catalog.parameters import Parameter, Value
from linviz.core.arrays import Vector
from linviz.jobs.job import Job
from linviz.scene.formulas.columns import unused_settings
from linviz.scene.scene import Scene
from linviz.scene.tables.generators import Curve, generator_named
from linviz.scene.tables.table import TEST, TRAIN
from linviz.views.data import other_fits
from linviz.views.data.group_lines import group_bands, group_lines, joined_lines, line_buttons
from linviz.views.data.other_fits import FRESH_X, OTHER_SAMPLES, TRUTH, OtherFit
from linviz.views.marks import Band, Line, Mark
from linviz.views.parts.captions import describe
from linviz.views.parts.framing import axis_columns, axis_options, data_frame, picture_of, slice_of, slice_placer
from linviz.views.parts.groups import color_options, coloring_column, grouping_feature
from linviz.views.parts.rows import FEW, fit_notes, in_sight, row_layers, row_options
from linviz.views.view import Context, Frame, Layer, data_view, model_of, option

RESIDUALS: Parameter[bool] = Parameter(
    "residuals", "Residuals", "switch", True, "Each training point's vertical distance from the fit."
)
CONFIDENCE: Parameter[bool] = Parameter(
    "confidence", "Confidence band", "switch", False, "Where the true mean lies, with 95% confidence at each x."
)
PREDICTION: Parameter[bool] = Parameter(
    "prediction", "Prediction band", "switch", False, "Where 95% of new observations fall at each x."
)
MOST_RESIDUALS = 500
MOST_COLORED_RESIDUALS = 100
"""The lower limit on residual lines for colored groups, whose colors the lines would hide."""


def curve_of(context: Context, source: Job) -> tuple[Vector, Vector]:
    return curve(source, slice_of(context), context.viewport.x.low, context.viewport.x.high)


def _options(scene: Scene) -> list[Parameter[Value]]:
    model = model_of(scene)
    options = [*axis_options(scene), *color_options(scene), RESIDUALS, *other_fits.other_fit_options(scene)]
    if grouping_feature(scene):  # they would follow an average of the groups, which is none of the lines
        options = [one for one in options if one.name != OTHER_SAMPLES.name]
    return options + ([CONFIDENCE, PREDICTION] if model.has_inference(scene.settings) else []) + row_options(scene)


def _frame(context: Context) -> Frame:
    scene, placed = context.scene, row_positions(slice_of(context))
    across, up = (plotted_name(scene.columns, name) for name in (axis_columns(scene)[0], str(scene.columns.target)))
    reach = None
    if scene.display.test_revealed and len(placed.x) <= FEW and (placed.sets == TRAIN).any():
        # Show how far off the test predictions are, unless they are wild.
        predicted = predictions(context.source, context.request.sample)
        reach = predicted[np.abs(predicted - placed.y) < 2 * np.ptp(placed.y)]
    return data_frame(context, placed, f"{up} against {across}", reach)


def _bands(context: Context) -> Iterator[Mark]:
    wanted = [option(context.scene, band) for band in (CONFIDENCE, PREDICTION)]
    if not (any(wanted) and context.model.has_inference(context.request.settings)):
        return
    if group := grouping_feature(context.scene):
        for band in np.flatnonzero(wanted):
            yield from group_bands(context, axis_columns(context.scene)[0], group, for_new_rows=bool(band))
    else:
        x, y = curve_of(context, context.source)
        intervals = intervals_around(context.request, inputs_on(slice_of(context), x), y)
        bands = ("confidence", intervals.confidence, 0.22), ("prediction", intervals.prediction, 0.1)
        for is_wanted, (name, ends, alpha) in zip(wanted, bands, strict=True):
            if is_wanted:
                yield Band(
                    x, ends[:, 0], ends[:, 1], color="fit", alpha=alpha, label=interval_label(context.request, name)
                )


def _other_samples(context: Context) -> Iterator[Mark]:
    scene, axis = context.scene, context.viewport.x
    if option(scene, OTHER_SAMPLES) and not grouping_feature(scene):
        recipe = known_truth(scene)
        x, fits = other_curves(context.request, recipe, option(scene, FRESH_X), slice_of(context), axis.low, axis.high)
        name = count_of(fits.shape[1], "new sample" if recipe else "bootstrap")
        yield Line(*Line.per_column(x, fits), 1.0, color="other", alpha=0.35, label=name)
        yield Line(x, fits.mean(axis=1), 4.0, color="series3", label="their mean")


def _truth(context: Context) -> Iterator[Mark]:
    if option(context.scene, TRUTH) and (recipe := known_truth(context.scene)):
        generator = generator_named(recipe.generator)
        assert isinstance(generator, Curve)
        x = np.linspace(context.viewport.x.low, context.viewport.x.high, 240)
        yield Line(x, generator.truth(inputs_on(slice_of(context), x)), 1.5, True, color="truth", label="true curve")


def _lines(context: Context, others: Iterable[OtherFit]) -> Iterator[Mark]:
    if group := grouping_feature(context.scene):
        across = axis_columns(context.scene)[0]
        return (other.line(*joined_lines(context, other.source, across, group)) for other in others)
    return (other.line(*curve_of(context, other.source)) for other in others)


def _pins(context: Context) -> Iterator[Mark]:
    """The pinned fits, including those that use only the x feature, such as one line for all groups."""
    yield from _lines(context, other_fits.pinned(context))
    if context.scene.display.pins and len(names := input_names(context.request.sample)) > 1:
        at, axis = slice_of(context), context.viewport.x
        for pin in other_fits.pinned(context, (names[at.x],)):
            x = curve_x(at, axis.low, axis.high)
            yield pin.line(x, pin.source.result().outputs(x[:, None]))


def _fit(context: Context) -> Iterator[Mark]:
    scene = context.scene
    placed: RowPositions = slice_placer(context).result()
    group = grouping_feature(scene)
    most = MOST_COLORED_RESIDUALS if coloring_column(scene) else MOST_RESIDUALS
    if option(scene, RESIDUALS) and len(placed.x) <= most and len(scene.columns.features) == 1 + bool(group):
        predicted = predictions(context.source, context.request.sample)
        for row_set, color in ((TRAIN, "muted" if group else "fit"), (TEST, "test")):
            at = (placed.sets == row_set) & in_sight(scene, placed.sets)
            yield Line(
                *Line.between(placed.x[at], placed.y[at], placed.x[at], predicted[at]), 1, color=color, alpha=0.6
            )
    if group:
        yield from group_lines(context, axis_columns(scene)[0], group)
        return
    unused = unused_settings(scene.columns)
    label = "by hand" if context.shows_attempt else describe(fit(context.request).solution.settings, unused=unused)
    yield Line(*curve_of(context, context.source), 3.0, color="fit", label=label)


ROWS = row_layers(slice_placer)
VIEW = data_view(
    "The curve is the model's prediction at every x; the loss adds up how far the training points lie from it.",
    lambda scene: picture_of(scene) == "curve",
    _frame,
    (
        Layer(_bands),
        Layer(_other_samples),
        Layer(_truth, cached=True),
        Layer(_pins),
        ROWS.highlights,
        ROWS.points,
        Layer(_fit),
        ROWS.names,
        Layer(lambda context: _lines(context, other_fits.of_fold(context))),
        Layer(lambda context: _lines(context, other_fits.transient(context)), transient=True),
        Layer(fit_notes),
    ),
    _options,
    lambda scene: line_buttons(scene, axis_columns(scene)[0]),
)

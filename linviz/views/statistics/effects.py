"""The fit along one of several features, with partial residuals and its confidence band."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.data.effects import JITTER, levels_of, partial_residuals, traced_fit, traces
from linviz.analysis.data.slices import RowPositions
from linviz.analysis.fitting.rows import plotted_name
from linviz.analysis.statistics.inference import interval_label, intervals_around
from linviz.analysis.text.listing import Listing
from linviz.catalog.parameters import Parameter
from linviz.jobs.job import Job
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.axis_menu import option_menu
from linviz.views.data.group_lines import group_bands, group_lines, line_buttons
from linviz.views.marks import Boxes, Line, Mark
from linviz.views.overlays.knots import knot_marks
from linviz.views.parts.captions import shortened
from linviz.views.parts.framing import column_axis, numeric_features
from linviz.views.parts.groups import color_options, grouping_feature
from linviz.views.parts.row_listing import row_listing
from linviz.views.parts.rows import excluded_in_sight, in_sight, row_layers
from linviz.views.view import Context, Frame, Layer, View, option, subject_of

MOST_NAMED_LEVELS = 12
HALF_WIDTH = JITTER + 0.1


def _feature_option(scene: Scene) -> Parameter[str]:
    features = scene.columns.features
    first, choices = (numeric_features(scene) or features)[0], tuple((name, name) for name in features)
    about = "The feature to follow. The others are held at their means."
    return Parameter("effect-of", "Along", "choice", first, about, choices=choices, on_axis=True)


def _feature(scene: Scene) -> str:
    return option(scene, _feature_option(scene))


def _is_number(scene: Scene) -> bool:
    return _feature(scene) in numeric_features(scene)


def _group(scene: Scene) -> str | None:
    return grouping_feature(scene) if _is_number(scene) else None


def _placer(context: Context) -> Job:
    scene = context.scene
    return Job(partial_residuals, (context.source, context.request.sample, _feature(scene), _group(scene)))


def _frame(context: Context) -> Frame:
    scene, name = context.scene, _feature(context.scene)
    placed: RowPositions = _placer(context).result()
    seen, excluded = in_sight(scene, placed.sets), excluded_in_sight(context, _placer(context))
    if (levels := levels_of(context.request.sample, name)) is None:
        x = column_axis(scene, name, np.append(placed.x[seen], excluded.x))
    else:
        ticks = tuple((float(place), shortened(level, 14)) for place, level in enumerate(levels))
        x = Axis(
            name, -0.6, len(levels) - 0.4, ticks=ticks[:: (len(ticks) - 1) // MOST_NAMED_LEVELS + 1 or 1], quantity=name
        )
    target = plotted_name(scene.columns, str(scene.columns.target))
    others = len(scene.columns.features) > 1 + bool(_group(scene))
    y = Axis.around(f"adjusted {target}" if others else target, np.append(placed.y[seen], excluded.y)).rounded(16)
    key = subject_of(scene), name, levels, scene.display.test_revealed, y.low, y.high
    title = f"Effect of {plotted_name(scene.columns, name)}" + (", the others at their means" if others else "")
    return Frame(title, x, y, key, x_menu=option_menu(_feature_option(scene), name))


def _band(context: Context) -> Iterator[Mark]:
    if not (context.shows_the_fit and context.model.has_inference(context.request.settings)):
        return
    scene, sample = context.scene, context.request.sample
    if _is_number(scene):
        yield from group_bands(context, _feature(scene), _group(scene), for_new_rows=False)
        return
    (trace,), (y,) = traces(sample, _feature(scene), None), traced_fit(context.source, sample, _feature(scene), None)
    low, high = intervals_around(context.request, trace.inputs, y).confidence.T
    left, right = trace.x - HALF_WIDTH, trace.x + HALF_WIDTH
    yield Boxes(left, right, low, high, color="fit", alpha=0.25, label=interval_label(context.request, "confidence"))


def _fit(context: Context) -> Iterator[Mark]:
    scene = context.scene
    if _is_number(scene):
        yield from group_lines(context, _feature(scene), _group(scene))
        return
    (y,) = traced_fit(context.source, context.request.sample, _feature(scene), None)
    x = np.arange(len(y), dtype=float)
    yield Line(*Line.between(x - HALF_WIDTH, y, x + HALF_WIDTH, y), 3.0, color="fit")


def _listing(context: Context) -> Listing:
    placed, label = _placer(context).result(), _frame(context).y.label
    return row_listing(context.scene, placed, (label, placed.y), beside=_feature(context.scene))


ROWS = row_layers(_placer, depend_on_fit=True)
LISTED_WITH = "data"
VIEW = View(
    "effects",
    "Effect of one feature",
    "The fit along one feature, with the others at their means. Each point is the line plus that row's residual, "
    "so a bend that the line misses calls for another term.",
    lambda scene: scene.task == "regression" and len(scene.columns.features) > min(len(numeric_features(scene)), 1),
    _frame,
    (
        ROWS.highlights,
        ROWS.points,
        Layer(_band),
        Layer(_fit),
        ROWS.names,
        Layer(lambda context: knot_marks(context, _feature(context.scene))),
    ),
    lambda scene: [_feature_option(scene), *color_options(scene)],
    lambda scene: line_buttons(scene, _feature(scene)) if _is_number(scene) else (),
    listing=_listing,
)

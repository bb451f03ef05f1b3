"""The ROC curve and the precision–recall curve."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.evaluation.separation import TradeOff, trade_off
from linviz.analysis.text.listing import Listing
from linviz.base.notices import Refusal
from linviz.base.numbers import number
from linviz.catalog.parameters import Parameter
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.marks import Area, Backdrop, Grip, Handle, Line, Mark, Text
from linviz.views.parts.counting import (
    counted_options,
    counted_set,
    outcomes_now,
    ranked,
    rate_text,
    scored_rows,
    threshold_value,
    two_classes,
    with_threshold,
)
from linviz.views.view import Context, Frame, Layer, View, has_threshold, option

PRECISION_RECALL: Parameter[bool] = Parameter(
    "precision-recall",
    "Precision against recall",
    "switch",
    False,
    "How many of the rows called positive really are, against how many positives are found. "
    "It says more than the ROC curve when positives are rare.",
)
AREA: Parameter[bool] = Parameter("area", "Area (AUC)", "switch", True, "Shade and measure the area under the curve.")
ENDS = (-0.04, 1.04)
LINE_HEIGHT = 17


def _trade_off(context: Context) -> TradeOff:
    return trade_off(*scored_rows(context), option(context.scene, PRECISION_RECALL))


def _frame(context: Context) -> Frame:
    found, rows, ((no, _), (yes, _)) = ranked(context), counted_set(context.scene), two_classes(context)
    if not found.positives or not found.negatives:
        raise Refusal(f"The curve needs both classes, and no {rows} row is “{no if found.positives else yes}”.")
    if option(context.scene, PRECISION_RECALL):
        return Frame(
            f"Precision and recall of {yes}, {rows}", Axis("recall", *ENDS, quantity="recall"), Axis("precision", *ENDS)
        )
    title = f"ROC for {yes}, {rows}" + (f": AUC {found.auc:.3f}" if option(context.scene, AREA) else "")
    return Frame(title, Axis("1 − specificity (false alarms)", *ENDS), Axis("sensitivity (found)", *ENDS))


def _curve(context: Context) -> Iterator[Mark]:
    found = ranked(context)
    share = found.positives / (found.positives + found.negatives)
    by_chance = [share, share] if option(context.scene, PRECISION_RECALL) else [0.0, 1.0]
    if option(context.scene, AREA) and not option(context.scene, PRECISION_RECALL):
        yield Area(*np.vstack([_trade_off(context).outline, (1, 0)]).T, color="fit", alpha=0.14, label="area: AUC")
    yield Line([0, 1], by_chance, 1.0, True, color="muted")
    yield Line(*Line.through(_trade_off(context).outline), 2.5, color="fit")


def _operating_point(context: Context) -> Iterator[Mark]:
    found, points, counted = ranked(context), _trade_off(context).points, outcomes_now(context)
    viewport, as_precision = context.viewport, option(context.scene, PRECISION_RECALL)

    def drag(scene: Scene, grip: Grip) -> Scene:
        pixels = (points - (grip.x, grip.y)) * (viewport.width, viewport.height)
        return with_threshold(scene, found.threshold_at(int(np.nanargmin(np.vecdot(pixels, pixels)))))

    x, y = (counted.sensitivity, counted.precision) if as_precision else (1 - counted.specificity, counted.sensitivity)
    if np.isnan(y):  # nothing is called positive, so the handle waits level with the curve's start
        y = points[1, 1]
    yield Backdrop(drag, "Drag along the curve to move the threshold.")
    yield Handle(x, y, drag)
    lines = [
        f"t = {number(threshold_value(context))}",
        rate_text("recall" if as_precision else "sensitivity", counted.sensitivity),
        rate_text("precision", counted.precision) if as_precision else rate_text("specificity", counted.specificity),
    ]
    # The corner that a fair curve leaves empty: below an ROC curve, and above the end of a poor precision.
    is_above = as_precision and points[np.searchsorted(points[:, 0], 0.65), 1] < 0.6
    across, up = float(is_above or not as_precision), float(is_above)
    for index, text in enumerate(lines):
        down = 4 + LINE_HEIGHT * index if is_above else -14 - LINE_HEIGHT * (len(lines) - 1 - index)
        yield Text(across, up, text, (across, 1 - up), (8 - 16 * across, down), not index, in_frame=(True, True))


def _chance_label(context: Context) -> Iterator[Mark]:
    found = ranked(context)
    if option(context.scene, PRECISION_RECALL):
        yield Text(0.5, found.positives / (found.positives + found.negatives), "guessing", (0.5, 1), color="muted")
    else:
        yield Text(0.45, 0.45, "guessing", (0, 0), (2, 0), color="muted")


def _listing(context: Context) -> Listing:
    title, found = _frame(context).title, ranked(context)
    hits, alarms = found.true_positives, found.false_positives
    return Listing.of(
        ("threshold", np.append(found.values, -np.inf)),
        ("true positives", hits),
        ("false positives", alarms),
        ("sensitivity", hits / found.positives),
        ("specificity", 1 - alarms / found.negatives),
        ("precision", hits / np.where(hits + alarms, hits + alarms, np.nan)),
        notes=[f"{title}. A row is called positive above the threshold."],
    )


VIEW = View(
    "roc",
    "ROC curve",
    "Each point is one threshold: drag along the curve to choose it. "
    "The area under it (AUC) is the chance that a positive row scores above a negative one.",
    has_threshold,
    _frame,
    (Layer(_curve), Layer(_operating_point), Layer(_chance_label)),
    lambda scene: [PRECISION_RECALL, *([] if option(scene, PRECISION_RECALL) else [AREA]), *counted_options(scene)],
    listing=_listing,
)

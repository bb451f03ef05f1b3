"""The confusion matrix."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.evaluation.counts import confusion
from linviz.analysis.evaluation.rates import outcomes, two_labels
from linviz.analysis.text.listing import Listing
from linviz.base.numbers import percent
from linviz.catalog.parameters import Parameter
from linviz.core.arrays import Indices
from linviz.scene.tables.table import SET_NAMES
from linviz.views.axes import Axis
from linviz.views.marks import Boxes, Line, Mark, Text
from linviz.views.parts.captions import shortened
from linviz.views.parts.counting import counted_options, counted_set, rate_text
from linviz.views.parts.rows import slots_of
from linviz.views.view import Context, Frame, Layer, View, has_threshold, option

TINTS = 6
RATES: Parameter[bool] = Parameter("rates", "Rates", "switch", True, "Sensitivity, specificity and precision.")


def _counts(context: Context) -> Indices:
    """The column for no answer is there only for a model that may give none."""
    counts = confusion(context.source, context.request.sample, SET_NAMES.index(counted_set(context.scene)))
    return counts if context.model.abstention else counts[:, :-1]


def _names(context: Context) -> list[str]:
    return [*slots_of(context), "no answer"]


def _frame(context: Context) -> Frame:
    counts, names = _counts(context), _names(context)
    rows, columns = counts.shape
    stride = -(-columns // 12)
    across = tuple((index + 0.5, shortened(names[index], max(45 // columns, 4))) for index in range(0, columns, stride))
    up = tuple((rows - index - 0.5, shortened(names[index], 12)) for index in range(0, rows, stride))
    title = f"Confusion, {counted_set(context.scene)}: {np.trace(counts):,} of {counts.sum():,} right"
    return Frame(title, Axis("predicted", 0, columns, ticks=across), Axis("actual", 0, rows, ticks=up))


def _cells(context: Context) -> Iterator[Mark]:
    counts, viewport = _counts(context), context.viewport
    rows, columns = counts.shape
    tints = np.ceil(TINTS * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
    is_right = np.eye(rows, columns, dtype=bool)
    for color, chosen in ((counted_set(context.scene), is_right), ("fit", ~is_right)):
        for tint in np.unique(tints[chosen & (counts > 0)]):
            row, column = np.nonzero(chosen & (tints == tint))
            sides = column, column + 1, rows - row - 1, rows - row
            yield Boxes(*sides, color=color, alpha=0.08 + (0.25 if color == "train" else 0.4) * tint / TINTS)
    x, y = np.arange(columns + 1.0), np.arange(rows + 1.0)
    yield Line(*Line.between(x, 0 * x, x, 0 * x + rows), 1.0, color="faint")
    yield Line(*Line.between(0 * y, y, 0 * y + columns, y), 1.0, color="faint")
    height = viewport.height / (5 if rows == 2 else rows)  # with room for the rates of two classes
    size = min(height / 15, viewport.width / columns / (8.5 * len(f"{counts.max():,}") + 2), 1.8)
    anchor = (0.5, 1.0) if rows == 2 else (0.5, 0.5)  # two classes have their rates below
    if size >= 0.65:
        for row, column in np.argwhere((counts > 0) | (rows <= 5)):
            count = counts[row, column]
            color = "ink" if count else "muted"
            yield Text(column + 0.5, rows - row - 0.5, f"{count:,}", anchor, size=size, tidy=False, color=color)


def _rates(context: Context) -> Iterator[Mark]:
    """For two classes: the specificity, sensitivity and precision, each under its count."""
    if len(_counts(context)) != 2 or not option(context.scene, RATES):
        return
    counted = outcomes(context.source, context.request.sample, SET_NAMES.index(counted_set(context.scene)))
    negative, positive = ((label + 0.5, 1.5 - label) for label in two_labels(context.source))
    lines = [
        (*negative, 0, rate_text("specificity", counted.specificity)),
        (*positive, 0, rate_text("sensitivity", counted.sensitivity)),
        (*positive, 1, rate_text("precision", counted.precision)),
    ]
    size = float(np.clip(min(context.viewport.width / 235, context.viewport.height / 170), 0.8, 1.2))
    for x, y, line, text in lines:
        yield Text(x, y, text, (0.5, 0), (0, (1 + 15 * line) * size), size=0.9 * size, tidy=False)


def _hovered(context: Context) -> Iterator[Mark]:
    if not (hover := context.hover_in("confusion")):
        return
    counts, names = _counts(context), _names(context)
    row, column = int(np.floor(len(counts) - hover.y)), int(np.floor(hover.x))
    if 0 <= row < len(counts) and 0 <= column < counts.shape[1] and (total := counts[row].sum()):
        count = counts[row, column]
        text = f"{names[row]} → {names[column]}: {count:,} of {total:,} ({percent(count / total)})"
        yield Text(hover.x, hover.y, text, (0.5, 1), (0, -10), boxed=True)


def _listing(context: Context) -> Listing:
    counts, names = _counts(context), _names(context)
    predicted = ((f"predicted {name}", column) for name, column in zip(names, counts.T, strict=False))
    return Listing.of(("actual", names[: len(counts)]), *predicted, notes=[f"{_frame(context).title}."])


VIEW = View(
    "confusion",
    "Confusion matrix",
    "Rows are the true classes and columns the predicted ones; everything off the diagonal is a mistake.",
    lambda scene: scene.task == "classification",
    _frame,
    (Layer(_cells), Layer(_rates), Layer(_hovered, transient=True)),
    lambda scene: [*counted_options(scene), *([RATES] if has_threshold(scene) else [])],
    listing=_listing,
)

"""Which terms the best subset of each size holds, under the scores that choose a size."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from linviz.analysis.evaluation.validation import error_curve
from linviz.analysis.text.listing import Listing
from linviz.analysis.weights.subsets import SubsetTable, subset_table
from linviz.base.notices import Refusal
from linviz.base.numbers import number
from linviz.catalog.common import LAMBDA
from linviz.catalog.models.best_subset import KEEP
from linviz.core.arrays import Vector
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import set_value
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.marks import Backdrop, Boxes, Color, Grip, Line, Mark, Points, Text
from linviz.views.parts.captions import NO_TERMS, shortened
from linviz.views.parts.knobs import knob_value
from linviz.views.parts.tuning import folds_of, method_option
from linviz.views.view import Context, Frame, Layer, View, model_of

LARGEST_SIZE = 30
NAMES_ROOM = 0.42
"""The space for names left of size 0, as a fraction of the sizes' width."""
LINE, LETTER = 15.0, 8.0
SMALLEST_TYPE = 0.72
SCORES = 3


def _request(context: Context) -> FitRequest:
    return context.request.across(KEEP).across(LAMBDA)


def _table(context: Context) -> SubsetTable:
    table = subset_table(_request(context))
    if len(table.rss) < 2:
        raise Refusal(NO_TERMS if not table.terms else "No term varies over the training rows, so none can be chosen.")
    shown = slice(LARGEST_SIZE + 1)
    return table._replace(members=table.members[shown], rss=table.rss[shown], bic=table.bic[shown])


def _frame(context: Context) -> Frame:
    table = _table(context)
    count = len(table.rss)
    ticks = tuple((float(size), str(size)) for size in range(0, count, 1 if count <= 13 else 2 if count <= 21 else 5))
    x = Axis("terms kept N", -0.5 - NAMES_ROOM * count, count - 0.4, ticks=ticks)
    limit = f" up to {LARGEST_SIZE}" if len(subset_table(_request(context)).rss) > count else ""
    return Frame(f"{'Best' if table.is_exact else 'Greedy'} subset of each size{limit}", x, Axis.hidden())


def _band_height(context: Context) -> float:
    """Each score's height as a fraction of the plot. In a small plot it is one line of text."""
    height = context.viewport.height
    return 0.16 if height > 18 * LINE else min(LINE / height, 0.16)


def _shown_size(context: Context) -> int:
    """The subset size under the pointer, or else the fit's."""
    hover = context.hover_in("subsets")
    size = hover.x if hover and hover.x > -0.5 else knob_value(context, KEEP)
    return min(round(size), len(_table(context).rss) - 1)


def _choice(context: Context) -> Iterator[Mark]:
    largest, size, shown = len(_table(context).rss) - 1, knob_value(context, KEEP), _shown_size(context)

    def take(scene: Scene, grip: Grip) -> Scene:
        return set_value(scene, KEEP, min(max(round(grip.x), 0), largest))

    yield Backdrop(take, "Click a size to fit its best subset.")
    yield Boxes(size - 0.5, size + 0.5, 0, 1, color="fit", alpha=0.16)
    if shown != size and context.hover_in("subsets"):
        yield Boxes(shown - 0.5, shown + 0.5, 0, 1, color="accent", alpha=0.12)


def _members(context: Context) -> Iterator[Mark]:
    """The terms in the order in which they first come in, as many as can be named."""
    table, viewport = _table(context), context.viewport
    top = 1 - SCORES * _band_height(context) - 0.02
    entry = np.where(table.members.any(axis=0), table.members.argmax(axis=0), np.inf)
    room = max(int(top * viewport.height / (SMALLEST_TYPE * LINE)), 2)
    order = np.argsort(entry, kind="stable")[: room if len(entry) <= room else room - 1]
    left_out = len(entry) - len(order)
    pitch = top / (len(order) + bool(left_out))
    heights = top - pitch * (np.arange(len(order)) + 0.5)
    members = table.members[:, order]
    is_current = (np.arange(len(members)) == knob_value(context, KEEP))[:, None]
    for cells, color, alpha in (
        (~members, "muted", 0.08),
        (members, "series0", 0.75),
        (members & is_current, "fit", 1),
    ):
        sizes, terms = np.nonzero(cells)
        if len(sizes):
            low, high = heights[terms] - 0.42 * pitch, heights[terms] + 0.42 * pitch
            yield Boxes(sizes - 0.44, sizes + 0.44, low, high, color=color, alpha=alpha)
    type_size = round(float(np.clip(pitch * viewport.height / LINE, SMALLEST_TYPE, 1)), 1)
    letters = int(viewport.x.share(-0.5) * viewport.width / (LETTER * type_size))
    for term, height in zip(order, heights, strict=True):
        yield Text(-0.5, height, shortened(table.terms[term], letters), (1, 0.5), (-4, 0), size=type_size, tidy=False)
    if left_out:
        yield Text(-0.5, pitch / 2, f"{left_out:,} more", (1, 0.5), (-4, 0), size=type_size, tidy=False, color="muted")


def _band(context: Context, place: int, name: str, values: Vector, color: Color, stars: bool = True) -> Iterator[Mark]:
    """Draw one score, scaled to its own range and labeled with its value at the shown size."""
    height = _band_height(context)
    floor, is_roomy = 1 - (place + 1) * height, height * context.viewport.height > 2 * LINE
    yield Line((-0.5, len(values) - 0.5), (floor, floor), 1.0, color="muted", alpha=0.3)
    if np.isfinite(values).any():
        shares = (values - np.nanmin(values)) / (np.nanmax(values) - np.nanmin(values) or 1)
        sizes, heights = np.arange(len(values), dtype=float), floor + height * (0.18 + 0.68 * shares)
        yield Line(sizes, heights, 2.0 if is_roomy else 1.4, color=color)
        if is_roomy:
            yield Points(sizes, heights, size=6, color=color)
        if stars:
            best = int(np.nanargmin(values))
            yield Points([best], [heights[best]], "star", 17 if is_roomy else 11, color=color)
    value = values[_shown_size(context)]
    text, middle = number(value, 4) if np.isfinite(value) else "undefined", floor + height / 2
    if is_roomy:
        yield Text(-0.5, middle, name, (1, 1), (-4, 0), True, tidy=False, color=color)
        yield Text(-0.5, middle, text, (1, 0), (-4, 0), tidy=False, color=color)
    else:
        yield Text(-0.5, middle, name, (1, 0.5), (-4, 0), size=0.8, tidy=False, color=color)


def _training_scores(context: Context) -> Iterator[Mark]:
    table = _table(context)
    yield from _band(context, 0, "RSS", table.rss, "train", stars=False)  # it falls with every term
    yield from _band(context, 1, "BIC", table.bic, "series2")


def _held_out(context: Context) -> tuple[str, Vector]:
    """The held-out RMSE. Each fold repeats the search, so that held-out rows do not help to choose subsets."""
    sizes = tuple(range(len(_table(context).rss)))
    curve = error_curve(_request(context), KEEP.name, sizes, folds_of(context.scene), "error")
    return "val. RMSE" if curve.method == "validation" else "CV RMSE", np.sqrt(curve.validation)


def _held_out_score(context: Context) -> Iterator[Mark]:
    yield from _band(context, 2, *_held_out(context), "validation")


def _listing(context: Context) -> Listing:
    table = _table(context)
    return Listing.of(
        ("size", np.arange(len(table.rss))),
        ("RSS", table.rss),
        ("BIC", table.bic),
        _held_out(context),
        ("terms", [", ".join(compress(table.terms, members)) for members in table.members]),
        notes=[f"{_frame(context).title}."],
    )


VIEW = View(
    "subsets",
    "Subsets",
    "RSS falls with every term, so BIC or cross-validation must choose the size; a star marks each one's choice. "
    "Click a size to take it.",
    lambda scene: KEEP in model_of(scene).parameters,
    _frame,
    tuple(map(Layer, (_choice, _members, _training_scores, _held_out_score))),
    lambda scene: [method_option(scene)],
    listing=_listing,
)

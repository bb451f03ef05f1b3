"""A scatter matrix: points below the diagonal, histograms on it, and correlations above."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from linviz.analysis.data.pairs import BINS, Pairs, correlations, pairs
from linviz.analysis.fitting.rows import plotted_name
from linviz.analysis.text.listing import Listing
from linviz.base.numbers import count_of
from linviz.catalog.parameters import Parameter
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import set_features
from linviz.scene.formulas.columns import target_name
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.marks import Boxes, Line, Mark, Note, Points, Text
from linviz.views.parts.axis_columns import spare_columns, with_axes
from linviz.views.parts.captions import shortened, two_decimals
from linviz.views.parts.framing import column_axis, numeric_features
from linviz.views.parts.page import CHARACTER
from linviz.views.parts.plane_choice import input_places
from linviz.views.parts.rows import class_symbol, slots_of
from linviz.views.registry import with_view
from linviz.views.view import Context, Frame, Layer, View, option, subject_of

FEWEST, MOST = 3, 6
"""The columns on show: as many as have a cell this wide and this high, in pixels."""
CELL_WIDTH, CELL_HEIGHT = 85, 55
PADDING = 0.07
HISTOGRAM_HEIGHT = 0.5
"""Both are shares of a cell."""


def _spare(scene: Scene) -> tuple[str, ...]:
    return tuple(one for one in spare_columns(scene.data.unedited, scene.columns) if one != scene.data.dealing.groups)


def _other_columns(scene: Scene) -> Parameter[bool]:
    """On at first only if they would crowd out no feature."""
    has_room = len(numeric_features(scene)) + len(_spare(scene)) + (scene.task == "regression") <= MOST
    about = "Also show the numeric columns that the model does not use."
    return Parameter("other-columns", "Other columns", "switch", has_room, about)


def _widened(scene: Scene) -> Scene:
    """With the other columns as features too. Filling keeps the rows that have gaps in them."""
    if not ((spare := _spare(scene)) and option(scene, _other_columns(scene))):
        return scene
    wanted = {*scene.columns.features, *spare}
    features = tuple(name for name in scene.data.table.by_name if name in wanted)
    return replace(scene, columns=replace(scene.columns, features=features, fill=True))


def _shown(context: Context) -> tuple[Pairs, list[str | None]]:
    """The numbers, and the feature that each column is. None stands for the target."""
    scene, view = _widened(context.scene), context.viewport
    sample = FitRequest.of(scene).sample
    target = [None] * (scene.task == "regression")
    most = int(np.clip(min(view.width / CELL_WIDTH, view.height / CELL_HEIGHT), FEWEST, MOST)) - len(target)
    features = dict(zip(input_places(sample, numeric_features(scene)), numeric_features(scene), strict=True))
    found = pairs(sample, tuple(features), most, scene.display.test_revealed)
    return found, [*(features[place] for place in found.inputs), *target]


def _name(scene: Scene, feature: str | None) -> str:
    return plotted_name(scene.columns, feature) if feature else target_name(scene.columns)


def _frame(context: Context) -> Frame:
    return Frame("Pairs of columns", Axis.hidden(-0.002, 1.002), Axis.hidden(-0.002, 1.002), subject_of(context.scene))


@lru_cache(maxsize=4)
def _cells(found: Pairs, slots: tuple[tuple[str, int], ...], cell_pixels: float) -> list[Mark]:
    """The whole matrix is the unit square, and its first row the highest."""
    count, marks = len(found.lows), list[Mark]()
    edges, inner = np.arange(count + 1) / count, (PADDING + (1 - 2 * PADDING) * found.shares) / count
    for row, column in combinations(range(count), 2):
        if r := float(np.nan_to_num(found.correlations[row, column])):
            box = edges[column], edges[column + 1], 1 - edges[row + 1], 1 - edges[row]
            marks.append(Boxes(*box, color="fit" if r > 0 else "series0", alpha=0.4 * abs(r)))
    ends = np.zeros(count + 1), np.ones(count + 1)
    marks.append(
        Line(
            *Line.between([*edges, *ends[0]], [*ends[0], *edges], [*edges, *ends[1]], [*ends[1], *edges]),
            1.0,
            color="faint",
        )
    )
    size = round(float(np.clip(0.45 * cell_pixels / np.sqrt(len(inner)), 3, 8)))
    alpha = 0.8 if len(inner) < 200 else 0.5
    bins = edges[:-1, None] + (PADDING + (1 - 2 * PADDING) * np.arange(BINS + 1) / BINS) / count
    heights = HISTOGRAM_HEIGHT / count * found.histograms / np.maximum(found.histograms.max((1, 2), keepdims=True), 1)
    floors = np.repeat(1 - edges[1:], BINS)
    for index in np.flatnonzero(found.histograms.any((0, 2))):
        label, slot = slots[index] if slots else ("", None)
        color, symbol = ("train", "o") if slot is None else (slot, class_symbol(slot))
        tops = floors + heights[:, index].ravel()
        marks.append(Boxes(bins[:, :-1].ravel(), bins[:, 1:].ravel(), floors, tops, color=color, alpha=0.5))
        own = inner[found.classes == index]
        for row in range(1, count):
            x, y = (edges[:row] + own[:, :row]).ravel(), np.repeat(1 - edges[row + 1] + own[:, row], row)
            marks.append(Points(x, y, symbol, size, color=color, alpha=alpha))
        marks += [Points([], [], symbol, color=color, label=label)] if label else []
    return marks


def _picture(context: Context) -> list[Mark]:
    (found, features), view = _shown(context), context.viewport
    return _cells(found, tuple(slots_of(context).items()), round(min(view.width, view.height) / len(features), -1))


def _words(context: Context) -> Iterator[Mark]:
    scene, view, (found, features) = _widened(context.scene), context.viewport, _shown(context)
    count = len(features)
    letters = int(view.width / (view.x.high - view.x.low) / count / CHARACTER)
    for row, feature in enumerate(features):
        x, y, ends = (row + 0.5) / count, 1 - row / count, np.array([found.lows[row], found.highs[row]])
        name = shortened(_name(scene, feature), letters)
        yield Text(x, y, name, (0.5, 0), (0, 2), bold=not feature, size=0.95, tidy=False)
        axis = column_axis(scene, feature, ends) if feature else Axis.around("", ends)
        span = " to ".join(map(axis.text, ends)) if np.isfinite(ends).all() else ""
        if view.height / count > 70 and len(span) <= letters:
            yield Text(x, y, span, (0.5, 0), (0, 18), size=0.85, tidy=False, color="muted")
        for column in range(row + 1, count):
            r = found.correlations[row, column]
            text = "–" if np.isnan(r) else "r = " * (letters > 10) + two_decimals(r)
            yield Text((column + 0.5) / count, y - 0.5 / count, text, size=1.15, tidy=False)
    if len(found.inputs) < (total := len(numeric_features(scene))):
        ranks = {"regression": "most correlated with the target", "classification": "that part the classes best"}
        yield Note(
            f"The {len(found.inputs)} of {total:,} columns {ranks.get(scene.task, 'most correlated with the rest')}."
        )
    if spare := _spare(scene):
        yield Note(f"“Other columns”, among the options, adds {count_of(len(spare), 'numeric column')}.")
    if others := len(scene.columns.features) - total:
        yield Note(f"Only numeric features are shown, which leaves out {count_of(others, 'column')}.")
    if len(found.shares) < found.row_count:
        yield Note(f"{len(found.shares):,} of {found.row_count:,} rows are drawn; r counts them all.")


def _pair_at(context: Context, x: float, y: float) -> tuple[list[str | None], int, int] | None:
    """The features, and the row and the column of a cell off the diagonal."""
    features = _shown(context)[1]
    row, column = int((1 - y) * len(features)), int(x * len(features))
    return (features, row, column) if 0 < x < 1 and 0 < y < 1 and row != column else None


def _enlarged(context: Context, x: float, y: float) -> Scene:
    if not (cell := _pair_at(context, x, y)):
        return context.scene
    features, *places = cell
    across, up = (features[place] for place in sorted(places))
    scene, pair = context.scene, tuple(filter(None, (across, up)))
    scene = scene if set(pair) <= set(scene.columns.features) else set_features(scene, pair)
    return with_view(with_axes(scene, across, up), 0, "data")


def _hovered(context: Context) -> Iterator[Mark]:
    if (hover := context.hover_in("pairs")) and (cell := _pair_at(context, hover.x, hover.y)):
        features, row, column = cell
        count, corners = len(features), np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
        for place in ((column, count - 1 - row), (row, count - 1 - column)):
            yield Line(*Line.through((corners + place) / count), color="accent")
        across, up = (_name(context.scene, features[place]) for place in sorted((row, column)))
        is_fitted = {features[row], features[column]} <= {None, *context.scene.columns.features}
        text = f"{up} against {across}" + ("" if is_fitted else ": click to fit on this pair")
        yield Text((column + 0.5) / count, 1 - row / count, text, (0.5, 1), (0, -2), boxed=True)


def _listing(context: Context) -> Listing:
    scene = _widened(context.scene)
    sample, features = FitRequest.of(scene).sample, numeric_features(scene)
    matrix = correlations(sample, input_places(sample, features), scene.display.test_revealed)
    names = [_name(scene, one) for one in (*features, None)[: len(matrix)]]
    rows = [[name, *row] for name, row in zip(names, matrix.tolist(), strict=True)]
    return Listing(["column", *names], rows, ["Pearson correlations."])


VIEW = View(
    "pairs",
    "Scatter matrix",
    "Each pair of numeric columns, with its correlation. Click a pair to make it the large plot.",
    lambda scene: len(numeric_features(_widened(scene))) + (scene.task == "regression") > 1,
    _frame,
    (Layer(_picture, cached=True, is_given=True), Layer(_words, is_given=True), Layer(_hovered, transient=True)),
    options=lambda scene: [_other_columns(scene)] if _spare(scene) else [],
    listing=_listing,
    click=_enlarged,
)

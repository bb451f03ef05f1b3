"""The rows as points: the layers that every picture of the data shares."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from linviz.analysis.data.contributions import row_weights
from linviz.analysis.data.positions import by_column, excluded_positions
from linviz.analysis.data.slices import Group, RowPositions, groups, label_slots
from linviz.analysis.fitting.fit import fit, predictions
from linviz.analysis.fitting.playback import batch_ids
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.statistics.inference import leverage
from linviz.base.notices import Refusal
from linviz.catalog.parameters import Parameter, Value
from linviz.core.arrays import Indices, Mask, Vector
from linviz.jobs.job import Job
from linviz.scene.scene import Scene
from linviz.scene.tables.table import SET_NAMES, TEST, TRAIN
from linviz.views.marks import CLASS_SYMBOLS, Mark, Note, Points, Text
from linviz.views.parts.groups import coloring_column
from linviz.views.parts.tuning import shown_fold
from linviz.views.view import Context, Layer, model_of, option

Placer: TypeAlias = Callable[[Context], Job]
"""Returns the job that computes each row's position in the plot."""
FEW = 3000
"""Up to this many rows, each can have marks of its own, such as a ring or a size."""
MOST_NAMES = 80
EXCLUDED_ALPHA = 0.45
UNCROWDED, USUAL_AREA = 80, 240_000
"""This many points fit without crowding in a plot of this many pixels."""
SET_SYMBOLS = ("o", "t1", "d")
SET_FILLS: tuple[Literal["solid", "paper", "dotted"], ...] = ("solid", "paper", "dotted")
LEVERAGE: Parameter[bool] = Parameter(
    "leverage", "Leverage as size", "switch", False, "Larger points pull the fit toward themselves more strongly."
)
NOTICES: Parameter[bool] = Parameter(
    "notices", "Notices", "switch", True, "A line above the plot says what is unusual about the fit."
)
MISTAKES: Parameter[bool] = Parameter(
    "mistakes", "Mark misclassified", "switch", True, "A ring marks each point that the classifier gets wrong."
)


def row_options(scene: Scene) -> list[Parameter[Value]]:
    if scene.task == "classification":
        return [MISTAKES, NOTICES]
    has_leverage = model_of(scene).is_least_squares
    return [LEVERAGE, NOTICES] if has_leverage else [NOTICES]


def slots_of(context: Context) -> dict[str, int]:
    """Each label's color and shape, in the order of the label indices."""
    return label_slots(context.request.sample, context.scene.data.unedited)


def in_sight(scene: Scene, sets: Vector) -> Mask:
    return np.asarray((sets != TEST) | scene.display.test_revealed)


def groups_in_sight(scene: Scene, placed_by: Job, *, by_label: bool) -> list[Group]:
    return [one for one in groups(placed_by, by_label) if one.row_set != TEST or scene.display.test_revealed]


def class_symbol(slot: int) -> str:
    return CLASS_SYMBOLS[slot % len(CLASS_SYMBOLS)]


def _crowding(context: Context, count: int) -> float:
    """The log10 of the points' density relative to an uncrowded plot, and at least 0."""
    density = count / UNCROWDED * max(USUAL_AREA / (context.viewport.width * context.viewport.height), 1)
    return float(np.log10(max(density, 1)))


def point_size(context: Context, count: int) -> float:
    return round(max(10 - 3.2 * _crowding(context, count), 4), 1)


def point_alpha(context: Context, count: int) -> float:
    """Opacity falls with crowding, so that the fit and the points' density show through."""
    return round(min(max(1.2 - 0.7 * _crowding(context, count), 0.3), 1), 2)


def styled(context: Context, group: Group, count: int) -> Points:
    size, alpha, fill = point_size(context, count), point_alpha(context, count), SET_FILLS[group.row_set]
    if context.scene.task != "classification":
        name = SET_NAMES[group.row_set]
        return Points(group.x, group.y, SET_SYMBOLS[group.row_set], size, fill, group.ids, color=name, alpha=alpha)
    label, slot = list(slots_of(context).items())[group.label]
    legend = label if group.row_set == TRAIN else ""
    return Points(
        group.x, group.y, class_symbol(slot), size, fill, group.ids, color=slot, alpha=alpha**0.5, label=legend
    )


def _colored(context: Context, placer: Job, name: str) -> Iterator[Points]:
    """Color the rows by the levels of a text column. A row without a level keeps the default look."""
    scene, table = context.scene, context.scene.data.table
    levels = table[name].levels
    for group in groups_in_sight(scene, Job(by_column, (placer, table, name)), by_label=True):
        points = styled(context, group, len(table))
        if group.label < len(levels):
            symbol, label = class_symbol(group.label), levels[group.label] if group.row_set == TRAIN else ""
            points = replace(points, symbol=symbol, color=group.label, alpha=points.alpha**0.7, label=label)
        yield points


def row_points(context: Context, placer: Placer) -> Iterator[Mark]:
    scene, by_class = context.scene, context.scene.task == "classification"
    shown, coloring = groups_in_sight(scene, placer(context), by_label=by_class), coloring_column(scene)
    if coloring:
        yield from (_resized(context, points) for points in _colored(context, placer(context), coloring))
    else:
        for group in shown:
            points = styled(context, group, len(scene.data.table))
            yield points if by_class else _resized(context, points)
    for row_set in sorted({group.row_set for group in shown} - {TRAIN}):  # for the legend
        color = "muted" if by_class or coloring else SET_NAMES[row_set]
        yield Points([], [], SET_SYMBOLS[row_set], fill=SET_FILLS[row_set], color=color, label=SET_NAMES[row_set])


def excluded_in_sight(context: Context, placer: Job) -> RowPositions:
    whole = context.scene.data.table
    if len(context.request.table) < len(whole):
        with suppress(Refusal):  # what made the user exclude them may also leave them without a place
            placed = excluded_positions(placer, context.request.sample, whole)
            seen = in_sight(context.scene, placed.sets)
            return RowPositions(*(values[seen] for values in placed))
    return RowPositions(*np.empty((len(RowPositions._fields), 0)))


def excluded_points(context: Context, placed: RowPositions) -> Iterator[Mark]:
    count = len(context.scene.data.table)
    if len(placed.x):
        size, alpha = point_size(context, count), EXCLUDED_ALPHA * point_alpha(context, count) ** 0.5
        yield Points(placed.x, placed.y, "x", size, ids=placed.ids, color="muted", alpha=alpha, label="excluded")


def _filled_points(context: Context, placed: RowPositions) -> Iterator[Mark]:
    """A dash through each row that was filled."""
    if len(ids := usable_rows(context.request.sample).filled_ids):
        at, count = np.isin(placed.ids, ids) & in_sight(context.scene, placed.sets), len(placed.x)
        size, alpha = 10 + 1.2 * point_size(context, count), point_alpha(context, count) ** 0.5
        yield Points(placed.x[at], placed.y[at], "_", size, alpha=alpha, label="filled")


def _resized(context: Context, points: Points) -> Points:
    """Size the training rows by leverage, if that is on, or by their weights in a robust fit."""
    rows = usable_rows(context.request.sample)
    if points.ids is None or points.fill != SET_FILLS[TRAIN] or len(train := rows.of_set(TRAIN)) > FEW:
        return points
    own = np.searchsorted(rows.ids[train], points.ids)
    try:
        if LEVERAGE in row_options(context.scene) and option(context.scene, LEVERAGE):
            size = 4 + 20 * np.sqrt(leverage(context.request).clip(0, 1))
            return replace(points, size=size[own], label=points.label or "size: leverage")
        if context.model.row_weights:
            size = 4 + 8 * np.sqrt(row_weights(context.source, context.request))
            return replace(points, size=size[own], label=points.label or "size: weight")
    except Refusal:
        pass  # the fit's own layer says why
    return points


def mistake_marks(context: Context, placed: RowPositions, most: int | None = None) -> Iterator[Mark]:
    """Rings around misclassified rows: all of them in a small table, or a seeded sample of `most`."""
    if context.scene.task == "classification" and option(context.scene, MISTAKES) and (most or len(placed.x) <= FEW):
        wrong = predictions(context.source, context.request.sample) != placed.target
        wrong &= in_sight(context.scene, placed.sets)
        label, count = "wrong", int(wrong.sum())
        if most and count > most:
            wrong[np.random.default_rng(0).permutation(np.flatnonzero(wrong))[most:]] = False
            label = f"wrong ({most} of {count:,})"
        if wrong.any():
            size = 1.9 * point_size(context, len(placed.x))
            alpha = float(np.clip(80 / wrong.sum(), 0.15, 0.8))  # hundreds of dark rings would hide the points
            yield Points(placed.x[wrong], placed.y[wrong], size=size, fill="none", alpha=alpha, label=label)


def _names(context: Context, placed: RowPositions) -> Iterator[Mark]:
    scene = context.scene
    if scene.columns.label and len(placed.x) <= MOST_NAMES:
        table, column = scene.data.table, scene.data.table[scene.columns.label]
        names = column.values[np.searchsorted(table.ids.values, placed.ids)]
        for row in np.flatnonzero(in_sight(scene, placed.sets)):
            yield Text(placed.x[row], placed.y[row], column.text(names[row]), (0, 1), (6, -3), color="muted")


@lru_cache(maxsize=1)
def _as_array(selection: frozenset[int]) -> Indices:
    """The selection as integers, which `np.isin` looks up without sorting."""
    return np.fromiter(selection, dtype=int)


def _fold_boxes(context: Context, placer: Placer) -> Iterator[Mark]:
    """They are no highlight, since a transient entry would push the fold's fit out of the legend."""
    if fold := shown_fold(context):
        placed: RowPositions = placer(context).result()
        held = np.isin(placed.ids, fold)
        yield Points(placed.x[held], placed.y[held], "s", 19, "none", color="validation", label="held out")


def _highlights(context: Context, placed: RowPositions) -> Iterator[Mark]:
    """Halos for the selection, the minibatch on show, and the point under the pointer in any view."""
    if context.selection:
        chosen = np.isin(placed.ids.astype(int), _as_array(context.selection)) & in_sight(context.scene, placed.sets)
        yield Points(placed.x[chosen], placed.y[chosen], size=20, color="accent", alpha=0.45)
    if context.step is not None and len(batch := batch_ids(context.request, context.step)):
        lit = np.isin(placed.ids, batch)
        yield Points(placed.x[lit], placed.y[lit], size=17, color="accent", label="batch")
    if context.hover and context.hover.row is not None:
        at = placed.ids == context.hover.row
        yield Points(placed.x[at], placed.y[at], size=20, color="accent", alpha=0.3)


def fit_notes(context: Context) -> Iterator[Mark]:
    """What is unusual about the fit, or why there is none."""
    try:
        notices = fit(context.request).notices if context.step is None else ()
        if context.scene.task == "regression" and len(context.scene.data.table) == 1:
            notices = tuple(one for one in notices if one.code == "constant-target")  # it says all that the rest do
        if option(context.scene, NOTICES):
            yield from (
                Note(notice.message) for notice in notices if notice.code not in ("rows-skipped", "rows-filled")
            )
    except Refusal as refusal:
        yield Note(str(refusal), central=not len(context.scene.data.table))


class RowLayers(NamedTuple):
    """From back to front. A view unpacks them all, or puts its own layers between them."""

    highlights: Layer
    points: Layer
    mistakes: Layer
    names: Layer


def row_layers(
    placer: Placer,
    points: Callable[[Context, Placer], Iterator[Mark]] = row_points,
    excluded_placer: Placer | None = None,
    *,
    depend_on_fit: bool = False,
) -> RowLayers:
    """`excluded_placer` is needed where `placer` has positions only for training rows."""
    beside = excluded_placer or placer

    def with_excluded(context: Context) -> RowPositions:
        placed, excluded = placer(context).result(), excluded_in_sight(context, beside(context))
        return RowPositions(*map(np.append, placed, excluded)) if len(excluded.x) else placed

    def all_points(context: Context) -> Iterator[Mark]:
        yield from excluded_points(context, excluded_in_sight(context, beside(context)))
        yield from _fold_boxes(context, placer)
        yield from points(context, placer)
        if context.scene.columns.fill:
            yield from _filled_points(context, placer(context).result())

    return RowLayers(
        Layer(lambda context: _highlights(context, with_excluded(context)), transient=True, is_given=True),
        Layer(all_points, cached=not depend_on_fit, is_given=True),
        Layer(lambda context: mistake_marks(context, placer(context).result())),
        Layer(lambda context: _names(context, with_excluded(context)), is_given=True),
    )

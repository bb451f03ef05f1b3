"""The nearest against the farthest neighbor as the dimension grows."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from linviz.analysis.mechanics.distances import (
    MOST_DIMENSIONS,
    POINTS,
    Contrast,
    cube_contrast,
    table_contrast,
    table_points,
)
from linviz.base.notices import Refusal
from linviz.base.numbers import count_of, percent
from linviz.catalog.common import SEED
from linviz.catalog.families.neighbors import METRIC
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.marks import Band, Line, Mark, Rule, Text
from linviz.views.view import Context, Frame, Layer, View, model_of, option

POINT_SEED = replace(SEED, name="distance-seed", help="Fixes the random points, and the order of the table's features.")
MANY_FEATURES = 5
TOP = 3.0


def _has_many_features(scene: Scene) -> bool:
    return len(scene.columns.features) >= MANY_FEATURES


def _cube(context: Context) -> tuple[Contrast, int]:
    """Distances in a uniform cube, with as many points as the table's curve, since the count affects them."""
    count, seed = POINTS, option(context.scene, POINT_SEED)
    if _has_many_features(context.scene):
        with suppress(Refusal):  # the table's own layer says why
            count = len(table_points(context.request.sample, seed))
    return cube_contrast(count, context.request.settings[METRIC], seed), count


def _frame(context: Context) -> Frame:
    x, y = Axis("dimensions", 1, 1.15 * MOST_DIMENSIONS, "log"), Axis("relative distance", 0, TOP)
    return Frame("Nearest and farthest neighbor", x, y, key="distances")


def _band(found: Contrast, color: str, label: str) -> Iterator[Mark]:
    x = found.dimensions
    yield Band(x, found.nearest, found.farthest, color=color, alpha=0.12)
    yield Line(np.r_[x, np.nan, x], np.r_[found.nearest, np.nan, found.farthest], 2.5, color=color, label=label)


def _cube_band(context: Context) -> Iterator[Mark]:
    found, count = _cube(context)
    yield Rule(y=1.0, dashed=True, color="muted")
    yield from _band(found, "series0", f"{count} random points")
    at = len(found.dimensions) * 3 // 4
    yield Text(found.dimensions[at], found.farthest[at], "farthest", (0, 1), (0, -4), True, color="series0")
    yield Text(found.dimensions[at], found.nearest[at], "nearest", (0, 0), (0, 4), True, color="series0")


def _table_band(context: Context) -> Iterator[Mark]:
    if _has_many_features(context.scene):
        seed = option(context.scene, POINT_SEED)
        found = table_contrast(context.request.sample, context.request.settings[METRIC], seed)
        yield from _band(found, "fit", "this table, rescaled")


def _readout(context: Context) -> Iterator[Mark]:
    if hover := context.hover_in("distances"):
        found = _cube(context)[0]
        at = np.abs(np.log(found.dimensions / max(hover.x, 1))).argmin()
        x, ratio = found.dimensions[at], found.nearest[at] / found.farthest[at]
        yield Line((x, x), (found.nearest[at], found.farthest[at]), color="accent")
        text = f"{count_of(int(x), 'dimension')}: nearest ÷ farthest = {percent(ratio)}"
        yield Text(x, found.nearest[at], text, (0.5, 0), (0, 8), boxed=True)


VIEW = View(
    "distances",
    "Distances in high dimensions",
    "With many dimensions the nearest neighbor is almost as far away as the farthest, so flat pictures mislead.",
    lambda scene: _has_many_features(scene) or not model_of(scene).linear,
    _frame,
    (Layer(_cube_band, cached=True), Layer(_table_band, cached=True), Layer(_readout, transient=True)),
    lambda scene: [POINT_SEED],
)

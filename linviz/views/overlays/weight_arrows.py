"""Each weight vector of a classifier as an arrow in the data plot, standing on the line where its score is 0."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.data.slices import input_means, row_positions
from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.training import Solution
from linviz.base.notices import Refusal
from linviz.base.numbers import number
from linviz.catalog.parameters import Parameter
from linviz.core.arrays import Matrix, Vector
from linviz.scene.tables.table import TRAIN
from linviz.views.marks import Arrow, Line, Mark, Text
from linviz.views.parts.framing import ARROWS, can_show_arrows, is_on_columns, slice_of
from linviz.views.parts.rows import slots_of
from linviz.views.view import Context, Layer, Overlay, option

ZERO_LINES: Parameter[bool] = Parameter(
    "zero-lines", "Lines of score 0", "switch", True, "Where each score is 0, at right angles to its arrow."
)
LONGEST = 0.36
"""The longest arrow, as a fraction of the plot's shorter side."""
MOST_NAMED = 6


def _meeting_point(slopes: Matrix, scores: Vector) -> Vector:
    """The offset to the least-squares intersection of the zero-score lines, ignoring near-parallel ones."""
    lengths = np.linalg.norm(slopes, axis=1)
    return np.asarray(np.linalg.lstsq(slopes / lengths[:, None], -scores / lengths, rcond=0.25)[0])


def _scale(context: Context, longest: float, side: float) -> float:
    """The arrows' scale. It is set by the data's spread, so that they shrink as λ grows, and capped to fit."""
    placed = row_positions(slice_of(context))
    train = placed.sets[:2000] == TRAIN
    variance = placed.x[:2000][train].var() + placed.y[:2000][train].var() if train.any() else 0.0
    usual = 10.0 ** round(np.log10(variance / 4)) if variance else 1.0
    return float(f"{min(usual, LONGEST * side / longest):.2g}")


def _arrows(context: Context) -> Iterator[Mark]:
    if not option(context.scene, ARROWS):
        return
    if not is_on_columns(context):
        raise Refusal("Weight arrows need features on the axes. Click an axis's label to choose one.")
    solution: Solution = context.source.result()
    at, names, means = slice_of(context), fit(context.request).vector_names, input_means(context.request.sample)
    coefficients = solution.coefficients.reshape(-1, len(names))
    axes = [at.x, int(at.y or 0)]
    slopes, scores = coefficients[1:][axes].T, coefficients[0] + means @ coefficients[1:]
    lengths = np.linalg.norm(slopes, axis=1)
    if not np.isfinite([lengths, scores]).all() or not len(drawn := np.flatnonzero(lengths)):
        return
    low, high = np.reshape(context.viewport.limits, (2, 2)).T
    scale, step = _scale(context, lengths.max(), (high - low).min()), _meeting_point(slopes[drawn], scores[drawn])
    yield Line([], [], 3.0, color="muted", label="weights" if scale == 1 else f"weights × {number(scale)}")
    if has_lines := option(context.scene, ZERO_LINES):
        yield Line([], [], 1.5, True, color="muted", label="score 0")
    for index in drawn:
        slope, color = slopes[index], slots_of(context).get(names[index], "ink")
        foot = means[axes] + step - slope * (scores[index] + slope @ step) / lengths[index] ** 2
        half = np.linalg.norm(high - low) + np.linalg.norm(foot - (low + high) / 2)
        along = np.array([-slope[1], slope[0]]) * half / lengths[index]
        x, y = np.transpose([foot - along, foot + along])
        if has_lines:
            yield Line(x, y, 1.5, True, color=color)
        start = foot if ((low < foot) & (foot < high)).all() else means[axes]
        end = start + scale * slope
        yield Line(
            (start[0], end[0]), (start[1], end[1]), 8.0, color="paper", alpha=0.85
        )  # to stand out among the points
        yield Arrow((start[0], start[1]), (end[0], end[1]), 4.0, color=color)
        if len(drawn) <= MOST_NAMED:
            right, up = slope / lengths[index]
            anchor = (1 - right) / 2, (1 + up) / 2
            yield Text(end[0], end[1], f"w({names[index]})", anchor, (4 * right, -4 * up), True, color=color)


OVERLAY = Overlay(
    100, can_show_arrows, Layer(_arrows), lambda scene: [ARROWS, ZERO_LINES] if option(scene, ARROWS) else [ARROWS]
)

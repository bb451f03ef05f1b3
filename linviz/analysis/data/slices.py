"""The rows and a fit as seen along one input or over two, with the other inputs held at their training means."""

from typing import NamedTuple

import contourpy
import numpy as np

from linviz.analysis.fitting.formula_terms import compared_texts
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.fitting.training import Solution
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Matrix, Vector
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import Sample
from linviz.scene.formulas.columns import target_column, tested_for_missing
from linviz.scene.points import class_slots
from linviz.scene.tables.generators import Limits
from linviz.scene.tables.table import SET_NAMES, TRAIN, Table

CURVE_POINTS = 361
GRID_POINTS = 5000


class Slice(NamedTuple):
    """The one or two inputs, by index, that a plot varies."""

    sample: Sample
    x: int
    y: int | None = None


class RowPositions(NamedTuple):
    """The plotted position of every usable row."""

    x: Vector
    y: Vector
    target: Vector
    ids: Vector
    sets: Vector


class Group(NamedTuple):
    row_set: int
    label: int
    """An index into the rows' labels; 0 without classes."""
    x: Vector
    y: Vector
    ids: Vector


@analysis
def input_means(sample: Sample) -> Vector:
    rows = usable_rows(sample)
    checkpoint(3.0 * rows.inputs.size)
    training = rows.inputs[rows.sets == TRAIN]
    means = np.asarray(training.mean(axis=0)) if len(training) else np.zeros(rows.inputs.shape[1])
    means[len(means) - len(tested_for_missing(sample.columns)) :] = 0  # a value along a curve is not missing
    for levels in compared_texts(rows.encoding.terms):  # shares cannot be compared, so the commonest level stands in
        means[levels] = np.arange(len(means[levels])) == means[levels].argmax()
    return means


@analysis
def input_names(sample: Sample) -> tuple[str, ...]:
    return usable_rows(sample).encoding.names


@analysis
def label_slots(sample: Sample, unedited: Table) -> dict[str, int]:
    """The color and shape of each label that the rows have, in the labels' order."""
    columns, labels = sample.columns, usable_rows(sample).labels
    slots = class_slots(target_column(columns, unedited), target_column(columns, sample.table)) if labels else []
    return {label: slots.index(label) for label in labels}


def inputs_on(at: Slice, x: Vector, y: Vector | None = None) -> Matrix:
    width = len(input_names(at.sample))
    checkpoint(2.0 * len(x) * width)
    inputs = np.empty((len(x), width), order="F")
    if width > 1 + (at.y is not None):
        inputs[:] = input_means(at.sample)
    inputs[:, at.x] = x
    if at.y is not None:
        inputs[:, at.y] = y
    return inputs


@analysis
def row_positions(at: Slice) -> RowPositions:
    """The rows' positions on a slice. Without a second input, y is the target."""
    rows = usable_rows(at.sample)
    y = rows.target if at.y is None else rows.inputs[:, at.y]
    return RowPositions(rows.inputs[:, at.x], y, rows.target, rows.ids, rows.sets)


@analysis
def groups(source: Job, by_label: bool) -> list[Group]:
    """The positions that `source` yields, grouped by set and optionally by label."""
    placed: RowPositions = source.result()
    checkpoint(20.0 * len(placed.x))
    keys = (placed.sets + len(SET_NAMES) * placed.target if by_label else placed.sets).astype(np.intp)
    found = []
    for key in np.flatnonzero(np.bincount(keys)):
        label, row_set = divmod(int(key), len(SET_NAMES))
        chosen = keys == key
        found.append(Group(row_set, label, placed.x[chosen], placed.y[chosen], placed.ids[chosen]))
    return found


def curve_x(at: Slice, left: float, right: float) -> Vector:
    """An even grid, and the rows' own x: a wild fit passes through its points between two grid steps."""
    own = row_positions(at).x
    own = own[(own > left) & (own < right)] if len(own) <= 60 else own[:0]
    return np.sort(np.concatenate([np.linspace(left, right, CURVE_POINTS), own]))


@analysis
def curve(source: Job, at: Slice, left: float, right: float) -> tuple[Vector, Array]:
    """The outputs along x of the solution that `source` yields."""
    solution: Solution = source.result()
    x = curve_x(at, left, right)
    return x, solution.outputs(inputs_on(at, x))


def grid_over(limits: Limits, aspect: float, points: int = GRID_POINTS) -> tuple[Matrix, Matrix]:
    """A grid of cells that are square on screen. `aspect` is the plot's width over its height."""
    columns = int(np.clip(np.sqrt(points * aspect), 8, points // 8))
    x, y = np.meshgrid(np.linspace(*limits[:2], columns), np.linspace(*limits[2:], points // columns))
    return x, y


def joined(lines: list[Matrix]) -> Matrix:
    """Polylines as one array of points, with a row of NaN after each."""
    gap = np.full((1, 2), np.nan)
    return np.concatenate([part for line in lines for part in (line, gap)] or [gap])


def contour_lines(x: Array, y: Array, values: Matrix, *levels: float) -> Matrix:
    generator = contourpy.contour_generator(x, y, values, line_type="Separate")
    return joined([np.asarray(line, dtype=float) for level in levels for line in generator.lines(level)])


@analysis
def surface(source: Job, at: Slice, limits: Limits, aspect: float) -> tuple[Matrix, Matrix, Matrix]:
    """A regression's predictions on a grid."""
    solution: Solution = source.result()
    x, y = grid_over(limits, aspect)
    return x, y, solution.outputs(inputs_on(at, x.ravel(), y.ravel())).reshape(x.shape)

"""A regression along one feature, with the others at their training means: for all rows, or for each group of them."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.data.positions import jitter
from linviz.analysis.data.slices import CURVE_POINTS, RowPositions, input_means
from linviz.analysis.fitting.fit import predictions
from linviz.analysis.fitting.formula_terms import MISSING
from linviz.analysis.fitting.rows import Encoding, usable_rows
from linviz.analysis.fitting.training import Solution
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix, Vector
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import Sample
from linviz.scene.tables.table import TRAIN

JITTER = 0.22
"""How far the rows of a level are spread to each side. Levels lie 1 apart."""
OVERHANG = 0.04
"""How far a line extends beyond its rows, as a share of the feature's range."""


class Trace(NamedTuple):
    """The inputs along one line of the picture."""

    group: str | None
    x: Vector
    inputs: Matrix


def _indicators(encoding: Encoding, name: str, level: str) -> Vector:
    return np.array([level == coded for coded in encoding.coded_levels[name]], dtype=float)


@analysis
def levels_of(sample: Sample, name: str) -> tuple[str, ...] | None:
    """A categorical feature's levels, or None for a numeric one."""
    return usable_rows(sample).encoding.levels.get(name)


def _level_indices(sample: Sample, name: str) -> Vector:
    """The index of each usable row's level; NaN if no training row has that level."""
    rows, column = usable_rows(sample), sample.table[name]
    checkpoint(60.0 * len(rows.ids))
    values, inverse = np.unique(column.values[np.searchsorted(sample.table.ids.values, rows.ids)], return_inverse=True)
    places = {level: place for place, level in enumerate(rows.encoding.levels[name])}
    return np.array([places.get(column.text(value) or MISSING, np.nan) for value in values], dtype=float)[inverse]


@analysis
def feature_positions(sample: Sample, name: str) -> Vector:
    rows = usable_rows(sample)
    if name in rows.encoding.levels:
        return _level_indices(sample, name) + JITTER * jitter(rows.ids)
    return rows.inputs[:, rows.encoding.inputs_of(name).start]


@analysis
def partial_residuals(source: Job, sample: Sample, name: str, group: str | None) -> RowPositions:
    """Each row's residual plus the prediction with its other features at their means."""
    rows = usable_rows(sample)
    solution: Solution = source.result()
    checkpoint(4.0 * rows.inputs.size)
    inputs = np.empty_like(rows.inputs)
    inputs[:] = input_means(sample)
    for own in (rows.encoding.inputs_of(one) for one in (name, group) if one):
        inputs[:, own] = rows.inputs[:, own]
    y = solution.outputs(inputs) + rows.target - predictions(source, sample)
    return RowPositions(feature_positions(sample, name), y, rows.target, rows.ids, rows.sets)


@analysis
def _line_ranges(sample: Sample, name: str, group: str | None) -> dict[str | None, tuple[float, float]]:
    """The x range of each line: that of its group's training rows, so that it does not extrapolate."""
    rows, x = usable_rows(sample), feature_positions(sample, name)
    train = rows.sets == TRAIN
    members: dict[str | None, Vector] = {None: x[train]}
    if group:
        indices = _level_indices(sample, group)
        members = {level: x[train & (indices == at)] for at, level in enumerate(rows.encoding.levels[group])}
    more = OVERHANG * float(np.ptp(x[train])) if train.any() else 0.0
    return {level: (own.min() - more, own.max() + more) for level, own in members.items() if len(own)}


@analysis
def traces(sample: Sample, name: str, group: str | None) -> list[Trace]:
    """The inputs along one line for each level of `group`, or along a single line without a group."""
    encoding, found = usable_rows(sample).encoding, []
    levels = encoding.levels.get(name)
    for level, span in _line_ranges(sample, name, group).items():
        x = np.linspace(*span, CURVE_POINTS) if levels is None else np.arange(len(levels), dtype=float)
        checkpoint(2.0 * len(x) * len(encoding.names))
        inputs = np.tile(input_means(sample), (len(x), 1))
        along = x[:, None] if levels is None else [_indicators(encoding, name, one) for one in levels]
        inputs[:, encoding.inputs_of(name)] = along
        if group and level is not None:
            inputs[:, encoding.inputs_of(group)] = _indicators(encoding, group, level)
        found.append(Trace(level, x, inputs))
    return found


@analysis
def traced_fit(source: Job, sample: Sample, name: str, group: str | None) -> list[Vector]:
    """The solution's predictions along each of the `traces`."""
    solution: Solution = source.result()
    return [solution.outputs(trace.inputs) for trace in traces(sample, name, group)]

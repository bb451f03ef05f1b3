"""The rows' positions in plots whose axes are not simply two columns, and where excluded rows would lie."""

from collections.abc import Hashable

import numpy as np
from msgspec.structs import replace

from linviz.analysis.data.slices import RowPositions, Slice, row_positions
from linviz.analysis.fitting.fit import predictions
from linviz.analysis.fitting.rows import usable_rows
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Vector
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import Sample
from linviz.scene.tables.roles import sampled_rows
from linviz.scene.tables.table import VALIDATION, Table


@analysis
def against_actual(source: Job, sample: Sample) -> RowPositions:
    """The prediction on x and the target on y."""
    rows = usable_rows(sample)
    return RowPositions(predictions(source, sample), rows.target, rows.target, rows.ids, rows.sets)


@analysis
def against_fitted(source: Job, sample: Sample) -> RowPositions:
    """The prediction on x and the residual on y."""
    rows, fitted = usable_rows(sample), predictions(source, sample)
    return RowPositions(fitted, source.result().model.residuals(rows.target, fitted), rows.target, rows.ids, rows.sets)


@analysis
def thinned(at: Slice, most: int) -> RowPositions:
    """The rows' positions, reduced to a seeded sample if there are more than `most`."""
    placed = row_positions(at)
    chosen = sampled_rows(len(placed.x), most)
    return RowPositions(*(values[chosen] for values in placed))


def jitter(ids: Vector) -> Vector:
    """A fixed offset from −1 to 1 for each row, so that rows with the same x do not hide each other."""
    return np.asarray(2 * ((0.5 + ids * np.sqrt(2)) % 1) - 1)


@analysis
def in_lanes(at: Slice, lanes: tuple[tuple[str, float], ...], reach: float) -> RowPositions:
    """A strip plot: each row is jittered by up to `reach` around the height of its class's lane."""
    placed = row_positions(at)
    heights = [dict(lanes).get(label, np.nan) for label in usable_rows(at.sample).labels or ("",)]
    checkpoint(30.0 * len(placed.x))
    return placed._replace(y=np.array(heights)[placed.target.astype(np.intp)] + reach * jitter(placed.ids))


@analysis
def by_answer(placer: Job, source: Job, sample: Sample) -> RowPositions:
    """The placement that `placer` yields, with the solution's answer for each row as its target."""
    placed: RowPositions = placer.result()
    return placed._replace(target=predictions(source, sample))


@analysis
def column_labels(table: Table, name: str) -> dict[float, str]:
    """A column's labels, by the values that stand for them, ascending."""
    column = table[name]
    checkpoint(100.0 * len(column.values))
    values = range(len(column.levels)) if column.kind == "text" else np.unique(column.values[~np.isnan(column.values)])
    return {float(value): column.text(value) for value in values}


@analysis
def by_column(placer: Job, table: Table, name: str) -> RowPositions:
    """The positions with each target replaced by the row's label index in a column. Missing cells come last."""
    placed: RowPositions = placer.result()
    checkpoint(100.0 * len(placed.x))
    cells = table[name].values[np.searchsorted(table.ids.values, placed.ids)]
    return placed._replace(target=np.searchsorted(list(column_labels(table, name)), cells).astype(float))


@analysis
def excluded_positions(placer: Job, sample: Sample, whole: Table) -> RowPositions:
    """`placer` places the rows of `sample`. It is asked again with the other rows of `whole` as held-out ones.

    Nothing is learned from held-out rows, so they get their places from the same fit, scaling and axes.
    """
    checkpoint(40.0 * len(whole))
    is_out = ~np.isin(whole.ids.values, sample.table.ids.values, assume_unique=True)
    wider = replace(sample, table=whole.with_sets(np.where(is_out, VALIDATION, whole.sets.values)))

    def widened(argument: Hashable) -> Hashable:
        if isinstance(argument, Job):
            return Job(argument.analysis, tuple(map(widened, argument.arguments)))
        if isinstance(argument, Slice):
            return argument._replace(sample=wider)
        return wider if isinstance(argument, Sample) else argument

    placed: RowPositions = Job(placer.analysis, tuple(map(widened, placer.arguments))).result()
    rows = np.searchsorted(whole.ids.values, placed.ids)
    placed = placed._replace(sets=whole.sets.values[rows])
    shown = is_out[rows] & np.isfinite(placed.x) & np.isfinite(placed.y)
    return RowPositions(*(values[shown] for values in placed))

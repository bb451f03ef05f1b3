"""Which of the usable rows belong together."""

from linviz.analysis.fitting.rows import usable_rows
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Vector
from linviz.jobs.job import analysis
from linviz.jobs.requests import Sample
from linviz.scene.dependence import unit_keys
from linviz.scene.tables.table import TRAIN


@analysis
def row_units(sample: Sample) -> Vector | None:
    """For each usable row, a number for its group or its exact copies, or its time. None if all rows stand alone."""
    table, ids = sample.table, usable_rows(sample).ids
    checkpoint(sample.dealing.copies * len(table) * (20.0 + 4 * len(table.columns)))
    keys = unit_keys(table, sample.dealing)
    return keys if keys is None or len(ids) == len(table) else keys[table.ids.values.searchsorted(ids)]


def training_units(sample: Sample) -> Vector | None:
    units = row_units(sample)
    return None if units is None else units[usable_rows(sample).of_set(TRAIN)]

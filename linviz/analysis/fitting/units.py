"""Which of the training rows belong together."""

from linviz.analysis.fitting.rows import usable_rows
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Vector
from linviz.jobs.job import analysis
from linviz.jobs.requests import Sample
from linviz.scene.dependence import unit_keys
from linviz.scene.tables.table import TRAIN


@analysis
def training_units(sample: Sample) -> Vector | None:
    """For each training row, a number for its group or its exact copies, or its time. None if all rows stand alone."""
    table, rows = sample.table, usable_rows(sample)
    checkpoint(sample.dealing.copies * len(table) * (20.0 + 4 * len(table.columns)))
    keys = unit_keys(table, sample.dealing)
    return None if keys is None else keys[table.ids.values.searchsorted(rows.ids[rows.of_set(TRAIN)])]

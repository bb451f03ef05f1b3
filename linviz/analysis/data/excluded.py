"""Where the excluded rows would lie in a picture of the kept ones."""

from collections.abc import Hashable

import numpy as np
from msgspec.structs import replace

from linviz.analysis.data.slices import RowPositions, Slice
from linviz.base.pacing import checkpoint
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import Sample
from linviz.scene.tables.table import VALIDATION, Table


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

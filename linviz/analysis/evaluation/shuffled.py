"""What the scores would be if grouped or ordered rows were dealt at random."""

import numpy as np
from msgspec.structs import replace

from linviz.base.pacing import checkpoint
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest
from linviz.scene.scene import Dealing
from linviz.scene.tables.table import TEST, Table


@analysis
def _shuffled_sets(table: Table) -> Table:
    checkpoint(40.0 * len(table))
    sets = table.sets.values.copy()
    sets[sets != TEST] = np.random.default_rng(0).permutation(sets[sets != TEST])
    return table.with_sets(sets)


def shuffled(request: FitRequest) -> FitRequest:
    """Training and validation rows are dealt anew. The test rows stay as they are, and so stay unseen."""
    return replace(request, table=_shuffled_sets(request.table), dealing=Dealing(copies=request.dealing.copies))

"""The confusion matrix, and counts of the rows that have identical features."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import predictions
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.fitting.training import Solution
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Indices, Matrix
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import Sample
from linviz.scene.tables.table import TRAIN

MAX_LISTED = 40


class DistinctRows(NamedTuple):
    """Training rows with the same features, the most frequent first."""

    cells: tuple[tuple[str, ...], ...]
    counts: Indices
    outputs: Matrix
    answers: Indices
    """A label or cluster index, or −1."""
    total: int
    """The number of distinct rows, listed or not."""


@analysis
def confusion(source: Job, sample: Sample, row_set: int) -> Indices:
    """A row per actual label and a column per predicted one, then a column for rows that get no answer."""
    rows, predicted = usable_rows(sample), predictions(source, sample)
    checkpoint(20.0 * len(predicted))
    chosen, count = rows.sets == row_set, len(rows.labels)
    cells = rows.target[chosen] * (count + 1) + predicted[chosen] % (count + 1)
    return np.bincount(cells.astype(np.intp), minlength=count * (count + 1)).reshape(count, count + 1)


@analysis
def distinct_rows(source: Job, sample: Sample) -> DistinctRows:
    solution: Solution = source.result()
    rows, table = usable_rows(sample), sample.table
    training, columns = rows.of_set(TRAIN), [table[name] for name in sample.columns.features]
    checkpoint(1000.0 * len(training) * (len(columns) + 1))
    in_table = np.searchsorted(table.ids.values, rows.ids[training])
    cells = np.column_stack([np.zeros(len(training)), *(column.values[in_table] for column in columns)])
    _, firsts, counts = np.unique(cells, axis=0, return_index=True, return_counts=True)
    listed = np.argsort(-counts, kind="stable")[:MAX_LISTED]
    texts = tuple(tuple(column.text(column.values[row]) for column in columns) for row in in_table[firsts[listed]])
    inputs = rows.inputs[training[firsts[listed]]]
    return DistinctRows(
        texts, counts[listed], solution.outputs(inputs), solution.predict(inputs).astype(np.intp), len(counts)
    )

"""The numeric columns two at a time: their correlations, and what a scatter matrix draws of them."""

from dataclasses import dataclass

import numpy as np

from linviz.analysis.fitting.rows import usable_rows
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Indices, Mask, Matrix, Vector
from linviz.jobs.job import analysis
from linviz.jobs.requests import Sample
from linviz.scene.tables.roles import sampled_rows
from linviz.scene.tables.table import TEST

MOST_DRAWN_ROWS = 1000
MOST_CORRELATED = 1000
BINS = 16


@dataclass(frozen=True, eq=False)
class Pairs:
    """The chosen inputs in their own order, then a regression's target."""

    inputs: tuple[int, ...]
    correlations: Matrix
    lows: Vector
    highs: Vector
    histograms: Matrix
    """For each column, the count of each class in each bin. Without classes, all rows are of one."""
    shares: Matrix
    """A sample of the rows, with each value as a share of its column's range."""
    classes: Indices
    row_count: int


def _columns(sample: Sample, inputs: tuple[int, ...], with_test: bool) -> tuple[Matrix, Indices]:
    """The inputs and a regression's target, and each row's class."""
    rows = usable_rows(sample)
    checkpoint(30.0 * len(rows.ids) * len(inputs))
    seen = (rows.sets != TEST) | with_test
    if seen.sum() < 2:
        raise Refusal("A scatter matrix needs at least two rows.")
    values = rows.unfilled[:, inputs]  # filled cells would weaken the correlations
    values = np.column_stack([values, rows.target]) if sample.task == "regression" else values
    return values[seen], rows.target[seen].astype(np.intp) if rows.labels else np.zeros(seen.sum(), np.intp)


def _standardized(values: Matrix) -> tuple[Matrix, Mask]:
    """Centered columns of length 1, and which cells are known. The rest are 0, and so is a constant column."""
    known = ~np.isnan(values)
    centered = np.where(known, values - np.fmin.reduce(values), 0)  # exactly 0 if constant
    centered -= known * (centered.sum(axis=0) / np.maximum(known.sum(axis=0), 1))
    lengths = np.linalg.norm(centered, axis=0)
    return centered / np.where(lengths > 0, lengths, 1), known


def _pearson(values: Matrix) -> Matrix:
    """Each pair is taken over the rows that have both. A constant column has no correlation."""
    checkpoint(3.0 * values.size * (values.shape[1] + 10))
    columns, known = _standardized(values)
    present = known.astype(float)
    counts, sums, squares = present.T @ present, columns.T @ present, (columns**2).T @ present
    spreads = squares - sums**2 / counts
    spreads[spreads <= 1e-12 * squares] = np.nan
    return np.asarray(np.clip((columns.T @ columns - sums * sums.T / counts) / np.sqrt(spreads * spreads.T), -1, 1))


@analysis
def correlations(sample: Sample, inputs: tuple[int, ...], with_test: bool) -> Matrix:
    if len(inputs) > MOST_CORRELATED:
        raise Refusal(f"A table of correlations is limited to {MOST_CORRELATED:,} features. Choose fewer.")
    return _pearson(_columns(sample, inputs, with_test)[0])


@analysis
def _ranked(sample: Sample, inputs: tuple[int, ...], with_test: bool) -> list[int]:
    """The inputs by the share of their variance that the target explains: r², or η² for classes.

    Without a target, by the sum of their r² with the other inputs, or with a sample of them if they are many.
    """
    values, classes = _columns(sample, inputs, with_test)
    columns = _standardized(values)[0]
    if sample.task == "classification":
        others = (classes[:, None] == np.unique(classes)).astype(float)
        others /= np.linalg.norm(others, axis=0)
    else:
        others = columns[:, [-1] if sample.task == "regression" else sampled_rows(len(inputs), 50)]
    explained = ((others.T @ columns[:, : len(inputs)]) ** 2).sum(axis=0)
    return [inputs[place] for place in np.argsort(-explained, kind="stable")]


@analysis
def pairs(sample: Sample, inputs: tuple[int, ...], most: int, with_test: bool) -> Pairs:
    """Of at most `most` of the inputs. Correlations and histograms count every row."""
    chosen = inputs if len(inputs) <= most else tuple(sorted(_ranked(sample, inputs, with_test)[:most]))
    values, classes = _columns(sample, chosen, with_test)
    lows, highs = np.fmin.reduce(values), np.fmax.reduce(values)
    shares = np.where(highs > lows, (values - lows) / (highs - lows), values - lows + 0.5)
    cells = BINS * classes[:, None] + np.minimum(np.floor(BINS * shares), BINS - 1)
    size = BINS * (classes.max() + 1)
    counts = [np.bincount(one[~np.isnan(one)].astype(np.intp), minlength=size).reshape(-1, BINS) for one in cells.T]
    drawn = sampled_rows(len(values), MOST_DRAWN_ROWS)
    return Pairs(chosen, _pearson(values), lows, highs, np.array(counts), shares[drawn], classes[drawn], len(values))

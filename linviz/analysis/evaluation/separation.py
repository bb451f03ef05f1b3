"""Two classes along their probability or score: as histograms, and as the curve that a threshold traces."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.evaluation.rates import ranking
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Indices, Matrix, Vector
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import Sample

CURVE_CELLS = 400
"""A curve keeps one point for each cell that it enters, on a grid of this many cells a side."""
EDGE_DECIMALS = 12
"""Values are rounded to this, so that a vote share such as 0.6 meets the edge of its bin exactly."""


class Histograms(NamedTuple):
    edges: Vector
    negatives: Indices
    positives: Indices


class TradeOff(NamedTuple):
    points: Matrix
    """An x and a y for each entry of the ranking. Precision is NaN where nothing is called positive."""
    outline: Matrix
    """The subset of `points` that is needed to draw the curve."""


@analysis
def histograms(source: Job, sample: Sample, row_set: int, low: float, high: float, bins: int) -> Histograms:
    """Histograms of both classes' scores. A bin includes its upper edge, as the side below a threshold does."""
    ranked = ranking(source, sample, row_set)
    checkpoint(60.0 * len(ranked.values))
    edges = np.linspace(low, high, bins + 1)
    places = np.ceil(((ranked.values - low) / (high - low) * bins).round(EDGE_DECIMALS)).clip(1, bins).astype(np.intp)
    negatives, positives = (
        np.bincount(places - 1, np.diff(above), bins).astype(np.intp)
        for above in (ranked.false_positives, ranked.true_positives)
    )
    return Histograms(edges, negatives, positives)


@analysis
def trade_off(source: Job, sample: Sample, row_set: int, as_precision: bool) -> TradeOff:
    """Sensitivity against the false positive rate, or precision against recall."""
    ranked = ranking(source, sample, row_set)
    checkpoint(100.0 * len(ranked.values))
    hits, false_alarms = ranked.true_positives, ranked.false_positives
    recall = hits / ranked.positives
    axes = (recall, hits / (hits + false_alarms)) if as_precision else (false_alarms / ranked.negatives, recall)
    points = np.column_stack(axes)
    crosses = np.diff(np.floor(points * CURVE_CELLS), axis=0).any(axis=1)
    return TradeOff(points, points[np.append(True, crosses)])

"""How far the nearest and the farthest neighbor are as dimensions are added."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.rows import usable_rows
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix, Vector
from linviz.core.neighbors.search import POWERS
from linviz.jobs.job import analysis
from linviz.jobs.requests import Sample
from linviz.scene.tables.table import TRAIN

MOST_DIMENSIONS = 1000
POINTS = 200
QUERIES = 50


class Contrast(NamedTuple):
    """Distances are means over the queries, as multiples of the mean distance between all points."""

    dimensions: Vector
    nearest: Vector
    farthest: Vector


def contrast(points: Matrix, metric: str) -> Contrast:
    """Distances from the query points to all others, using the first column, the first two, and so on."""
    count, width = points.shape
    queries, power = points[:QUERIES], POWERS[metric]
    checkpoint(5.0 * len(queries) * points.size)
    others = ~np.eye(len(queries), count, dtype=bool)
    dimensions = np.unique(np.geomspace(1, width, 31).round())
    totals, found = np.zeros(others.shape), []
    for dimension in range(1, width + 1):
        checkpoint()
        offsets = np.abs(queries[:, dimension - 1, None] - points[:, dimension - 1])
        totals = np.maximum(totals, offsets) if np.isinf(power) else totals + offsets**power
        if dimension in dimensions:
            distances = totals[others].reshape(len(queries), -1) ** (1 if np.isinf(power) else 1 / power)
            found.append(np.array([distances.min(axis=1).mean(), distances.max(axis=1).mean()]) / distances.mean())
    return Contrast(dimensions, *np.array(found).T)


@analysis
def cube_contrast(count: int, metric: str, seed: int) -> Contrast:
    """The contrast for points drawn uniformly from a unit cube."""
    return contrast(np.random.default_rng(seed).random((count, MOST_DIMENSIONS)), metric)


@analysis
def table_points(sample: Sample, seed: int) -> Matrix:
    """Some training rows, with the features that vary among them in a shuffled order, scaled to fill the cube."""
    rows, random = usable_rows(sample), np.random.default_rng(seed)
    checkpoint(20.0 * len(rows.ids) + 10.0 * POINTS * rows.inputs.shape[1])
    points = rows.inputs[random.permutation(rows.of_set(TRAIN))[:POINTS]]
    if len(points) < 3 or not len(varying := np.flatnonzero(np.ptp(points, axis=0))):
        raise Refusal("The table's own distances need three training rows that differ.")
    points = points[:, random.permutation(varying)[:MOST_DIMENSIONS]]
    return np.asarray(points / np.ptp(points, axis=0))


@analysis
def table_contrast(sample: Sample, metric: str, seed: int) -> Contrast:
    return contrast(table_points(sample, seed), metric)

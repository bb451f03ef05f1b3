"""Finding, for many queries at once, the few points that could be among their k nearest."""

from collections.abc import Iterator

import numpy as np

from linviz.core.arrays import Array, Indices, Mask, Matrix, Vector
from linviz.core.pacing import checkpoint

POWERS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": np.inf}
TIE = 1e-10
"""Distances this close, relatively, are equal: rounding must not decide who votes."""
TILE_PAIRS = 30_000
BLOCK_PAIRS = 1_000_000
TILED_DIMENSIONS = 3
TREE_DIMENSIONS = 16
WORTH_SCIPY = 30_000_000
"""The work above which SciPy repays its import."""


def distances(points: Matrix, queries: Matrix, metric: str) -> Matrix:
    """One row per point and one column per query. Each entry depends on its own pair alone."""
    work = points.size * len(queries)
    checkpoint(3 * work)
    if points.shape[1] > TILED_DIMENSIONS and work > WORTH_SCIPY / 10:
        from scipy.spatial.distance import cdist

        return cdist(points, queries, "minkowski", p=POWERS[metric])
    return _lengths(np.ascontiguousarray(points.T)[:, :, None] - np.ascontiguousarray(queries.T)[:, None], metric)


def candidate_blocks(points: Matrix, queries: Matrix, k: int, metric: str) -> Iterator[tuple[Indices, Indices]]:
    """Pairs of some queries and some points, among which are all that those queries' k-th distances reach."""
    k, dimensions = min(k, len(points)), points.shape[1]
    if 0 < dimensions <= TILED_DIMENSIONS:
        groups = _tiles(points, queries, k, metric)
    elif 0 < dimensions <= TREE_DIMENSIONS and len(points) > 2000 and points.size * len(queries) > WORTH_SCIPY:
        groups = _tree_groups(points, queries, k, metric)
    else:
        groups = iter([(np.arange(len(queries)), np.arange(len(points)))])
    for asking, candidates in groups:
        size = max(1, BLOCK_PAIRS // len(candidates))
        for first in range(0, len(asking), size):
            yield asking[first : first + size], candidates


def _lengths(offsets: Array, metric: str) -> Array:
    """Norms along the first axis. The offsets are overwritten."""
    if metric == "euclidean":
        lengths = np.sqrt(np.square(offsets, out=offsets).sum(axis=0))
    elif metric == "manhattan":
        lengths = np.abs(offsets, out=offsets).sum(axis=0)
    else:
        lengths = np.abs(offsets, out=offsets).max(axis=0, initial=0.0)
    return np.asarray(lengths)


def _tiles(points: Matrix, queries: Matrix, k: int, metric: str) -> Iterator[tuple[Indices, Indices]]:
    """Cut the queries' bounding box again and again, dropping the points that k others beat all over the box.

    It is the pruning of a k-d tree (Friedman, Bentley and Finkel, 1977), with the tree grown on the queries.
    """
    point_columns, query_columns = np.ascontiguousarray(points.T), np.ascontiguousarray(queries.T)
    pending = [(np.arange(len(queries)), np.arange(len(points)))] if len(queries) else []
    while pending:
        asking, candidates = pending.pop()
        checkpoint(20 * (len(asking) + len(candidates)))
        inside = query_columns.take(asking, axis=1)
        low, high = inside.min(axis=1, keepdims=True), inside.max(axis=1, keepdims=True)
        candidates = candidates[_within_reach(point_columns.take(candidates, axis=1), low, high, k, metric)]
        pairs, widths = len(asking) * (len(candidates) - k), high - low
        if pairs <= TILE_PAIRS or not widths.any():
            yield asking, candidates
            continue
        parts = [asking]
        # Far from done, cut twice at once: the boxes in between would drop little for their cost.
        for axis in np.argsort(-widths[:, 0])[: 2 if pairs > 4 * TILE_PAIRS else 1]:
            parts = [half for part in parts for half in _halves(part, query_columns[axis], low[axis], widths[axis])]
        pending += [(part, candidates) for part in parts if len(part)]


def _halves(asking: Indices, values: Vector, low: Vector, width: Vector) -> tuple[Indices, Indices]:
    lower = values.take(asking) - low <= width / 2
    return asking.compress(lower), asking.compress(~lower)


def _within_reach(columns: Matrix, low: Matrix, high: Matrix, k: int, metric: str) -> Mask:
    """False for points that are among the k nearest nowhere in the box. Points and corners are columns."""
    below, above = low - columns, columns - high
    at_most = _lengths(np.minimum(below, above), metric)
    best = at_most.argpartition(k - 1)[:k]
    if metric != "euclidean" or k * len(at_most) > TILE_PAIRS:
        at_least = _lengths(np.maximum(np.maximum(below, above), 0), metric)
        return np.asarray(at_least <= at_most[best[-1]] * (1 + 2 * TIE))
    # The difference of two squared distances is linear in the query, so it is least at a corner: a sharper test.
    below, above = below**2, above**2
    least = np.minimum(below[:, None] - below[:, best, None], above[:, None] - above[:, best, None]).sum(axis=0)
    return np.asarray(~(least.min(axis=0) > 4 * TIE * at_most**2))  # what has overflowed rules out nothing


def _tree_groups(points: Matrix, queries: Matrix, k: int, metric: str) -> Iterator[tuple[Indices, Indices]]:
    from scipy.spatial import KDTree

    checkpoint(200 * points.size)
    tree = KDTree(points)
    for asking in np.array_split(np.arange(len(queries)), len(queries) // 32 + 1):
        checkpoint(points.size)
        reach = np.asarray(tree.query(queries[asking], [k], p=POWERS[metric])[0])[:, 0] * (1 + 2 * TIE)
        found = tree.query_ball_point(queries[asking], reach, p=POWERS[metric])
        yield asking, np.unique(np.concatenate(list(found)))

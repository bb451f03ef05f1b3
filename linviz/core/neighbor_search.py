"""Finding, for many queries at once, the few points that could be among their k nearest."""

from collections.abc import Iterator

import numpy as np

from linviz.core.arrays import Array, Indices, Matrix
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
    lengths: Array
    if metric == "euclidean":
        lengths = np.sqrt(np.square(offsets, out=offsets).sum(axis=0))
    elif metric == "manhattan":
        lengths = np.abs(offsets, out=offsets).sum(axis=0)
    else:
        lengths = np.abs(offsets, out=offsets).max(axis=0, initial=0.0)
    return lengths


def _tiles(points: Matrix, queries: Matrix, k: int, metric: str) -> Iterator[tuple[Indices, Indices]]:
    """Halve the queries' bounding box again and again, dropping the points that k others beat all over the box."""
    point_columns, query_columns = np.ascontiguousarray(points.T), np.ascontiguousarray(queries.T)
    pending = [(np.arange(len(queries)), np.arange(len(points)))] if len(queries) else []
    while pending:
        asking, candidates = pending.pop()
        checkpoint(20 * (len(asking) + len(candidates)))
        inside, near = query_columns.take(asking, axis=1), point_columns.take(candidates, axis=1)
        low, high = inside.min(axis=1, keepdims=True), inside.max(axis=1, keepdims=True)
        below, above = low - near, near - high
        at_least = _lengths(np.maximum(np.maximum(below, above), 0), metric)
        at_most = _lengths(np.minimum(below, above), metric)
        candidates = candidates[at_least <= np.partition(at_most, k - 1)[k - 1] * (1 + 2 * TIE)]
        widest = (high - low).argmax()
        lower = inside[widest] < (low[widest] + high[widest]) / 2
        if len(asking) * (len(candidates) - k) <= TILE_PAIRS or not lower.any():
            yield asking, candidates
        else:
            pending += [(asking[lower], candidates), (asking[~lower], candidates)]


def _tree_groups(points: Matrix, queries: Matrix, k: int, metric: str) -> Iterator[tuple[Indices, Indices]]:
    from scipy.spatial import KDTree

    checkpoint(200 * points.size)
    tree = KDTree(points)
    for asking in np.array_split(np.arange(len(queries)), len(queries) // 32 + 1):
        checkpoint(points.size)
        reach = np.asarray(tree.query(queries[asking], [k], p=POWERS[metric])[0])[:, 0] * (1 + 2 * TIE)
        found = tree.query_ball_point(queries[asking], reach, p=POWERS[metric])
        yield asking, np.unique(np.concatenate(list(found)))

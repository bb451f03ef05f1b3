"""Finding, for many queries at once, the few points that could be among their k nearest."""

from collections.abc import Iterator

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Indices, Mask, Matrix, Vector

POWERS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": np.inf}
TIE = 1e-10
"""Distances this close, relatively, are equal: rounding must not decide who votes."""
TILE_PAIRS = 30_000
BLOCK_PAIRS = 1_000_000
TILED_DIMENSIONS = 3
TREE_DIMENSIONS = 16
WORTH_SCIPY = 30_000_000
"""The work above which SciPy repays its import."""
GROUP = 32
"""So many queries share their candidates, where these are found for each query by itself."""
LOTS = 512
"""Screening deals the points into at least so many lots."""
POINTS_PER_ORTHANT = 200
"""With fewer points than this times 2ᵈ, a k-d tree prunes too little to beat a matrix product."""
UNDERFLOW = 1e-30
"""More than single precision can lose of a squared distance by rounding small numbers to zero."""


def distances(points: Matrix, queries: Matrix, metric: str) -> Matrix:
    """One row per point and one column per query. Each entry depends on its own pair alone."""
    work = points.size * len(queries)
    checkpoint(3 * work)
    if points.shape[1] > TILED_DIMENSIONS and work > WORTH_SCIPY / 20:
        from scipy.spatial.distance import cdist

        return np.asarray(cdist(points, queries, "minkowski", p=POWERS[metric]), dtype=np.float64)
    return _lengths(np.ascontiguousarray(points.T)[:, :, None] - np.ascontiguousarray(queries.T)[:, None], metric)


def candidate_blocks(points: Matrix, queries: Matrix, k: int, metric: str) -> Iterator[tuple[Indices, Indices]]:
    """Pairs of some queries and some points, among which are all that those queries' k-th distances reach."""
    k, dimensions = min(k, len(points)), points.shape[1]
    suits_tree = dimensions <= TREE_DIMENSIONS and (
        metric != "euclidean" or len(points) > POINTS_PER_ORTHANT * 2**dimensions
    )
    if 0 < dimensions <= TILED_DIMENSIONS:
        groups = _tiles(points, queries, k, metric)
    elif dimensions and suits_tree and len(points) > 2000 and points.size * len(queries) > WORTH_SCIPY:
        groups = _tree_groups(points, queries, k, metric)
    elif dimensions and metric == "euclidean" and len(points) > GROUP * k / 4:
        groups = _screened_groups(points, queries, k)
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
    for asking in np.array_split(np.arange(len(queries)), len(queries) // GROUP + 1):
        checkpoint(points.size)
        reach = np.asarray(tree.query(queries[asking], [k], p=POWERS[metric])[0])[:, 0] * (1 + 2 * TIE)
        found = tree.query_ball_point(queries[asking], reach, p=POWERS[metric])
        yield asking, np.unique(np.concatenate(list(found)))


def _screened_groups(points: Matrix, queries: Matrix, k: int) -> Iterator[tuple[Indices, Indices]]:
    """Rule points out by ‖p‖² − 2p·q + ‖q‖², as one matrix product in single precision, allowing for its rounding.

    That is at most `slack` × (‖p‖² + ‖q‖²). The distances of the points that remain are then computed in full.
    """
    checkpoint(10 * (points.size + queries.size))
    center = points.mean(axis=0)
    points, queries = points - center, queries - center
    scale = np.abs(points).max() or 1.0
    points, queries = points / scale, queries / scale
    slack = (points.shape[1] + 8) * float(np.finfo(np.float32).eps)
    # The points are dealt into lots of one size, which are filled up with points that are infinitely far away.
    lots = min(len(points), max(8 * k, LOTS))
    right = np.zeros((points.shape[1] + 1, len(points) + -len(points) % lots), np.float32)
    right[-1] = np.inf
    right[:, : len(points)] = np.vstack([-2 * points.T, (1 - slack) * np.vecdot(points, points)])
    # Many small products, each with one point of every lot, are quicker than a large one.
    layers = right.reshape(len(right), -1, lots).swapaxes(0, 1).copy()
    left = np.column_stack([queries, np.ones(len(queries))]).astype(np.float32)
    squares = np.vecdot(queries, queries)
    for first in range(0, len(queries), GROUP):
        checkpoint(GROUP * right.size // 4)
        asking = np.arange(first, min(first + GROUP, len(queries)))
        scores = left[asking] @ layers
        # The k-th best of the lots' winners is a bound that is nearly as tight as the k-th best of all.
        winners = scores.min(axis=0)
        kth = np.partition(winners, k - 1)[:, k - 1]
        reach = (kth + (1 + 6 * slack) * squares[asking]) / (1 - 4 * slack) + UNDERFLOW
        bound = (reach - (1 - slack) * squares[asking]).astype(np.float32)[:, None]
        # Only a lot whose winner is within the bound needs a second look. What has overflowed rules out nothing.
        query, lot = np.nonzero(~(winners > bound))
        layer, hit = np.nonzero(~(scores[:, query, lot] > bound[query, 0]))
        is_found = np.zeros((len(layers), lots), dtype=bool)
        is_found[layer, lot[hit]] = True
        yield asking, np.flatnonzero(is_found.ravel()[: len(points)])

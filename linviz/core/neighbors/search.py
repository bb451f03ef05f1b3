"""Finding, for many queries at once, the few points that could be among their k nearest."""

from collections.abc import Iterator

import numpy as np

from linviz.base.pacing import checkpoint, require_worker
from linviz.core.arrays import Array, Indices, Mask, Matrix

POWERS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": np.inf}
TIE = 1e-10
"""Distances this close, relatively, are equal: rounding must not decide who votes."""
TILE_PAIRS = 30_000
BLOCK_PAIRS = 1_000_000
TILED_DIMENSIONS = 3
WORTH_SCIPY = 30_000_000
"""The work above which SciPy repays its import."""
GROUP = 32
"""So many queries share their candidates, where these are found for each query by itself."""
SUBSETS = 512
"""Screening splits the points into at least this many subsets."""
POINTS_PER_ORTHANT = {"euclidean": 2000, "manhattan": 50, "chebyshev": 50}
"""A k-d tree wins above this times 2ᵈ points. For Euclidean distances it must beat screening, which is fast."""
TREE_LIMIT = 1e150
"""SciPy's tree refuses coordinates whose squares overflow."""
UNDERFLOW = 1e-30
"""More than single precision can lose of a squared distance by rounding small numbers to zero."""


def distances(points: Matrix, queries: Matrix, metric: str) -> Matrix:
    """One row per point and one column per query. Each entry depends on its own pair alone."""
    work = points.size * len(queries)
    checkpoint(3 * work)
    if points.shape[1] > TILED_DIMENSIONS and work > WORTH_SCIPY / 20:  # 30 times as fast at 2,000 × 30
        from scipy.spatial.distance import cdist

        return np.asarray(cdist(points, queries, "minkowski", p=POWERS[metric]), dtype=np.float64)
    return _lengths(np.ascontiguousarray(points.T)[:, :, None] - np.ascontiguousarray(queries.T)[:, None], metric)


def candidate_blocks(points: Matrix, queries: Matrix, k: int, metric: str) -> Iterator[tuple[Indices, Indices]]:
    """Pairs of some queries and some points, among which are all that those queries' k-th distances reach.

    The points are one list for all those queries, or else a row for each, padded with −1.
    """
    k, dimensions = min(k, len(points)), points.shape[1]
    is_large = len(points) > max(2000, POINTS_PER_ORTHANT[metric] << dimensions)
    suits_tree = is_large and points.size * len(queries) > WORTH_SCIPY
    # Tiles need no SciPy, and are twice as fast as the tree where the queries outnumber the points, as on a grid.
    if 0 < dimensions <= TILED_DIMENSIONS and (len(queries) > len(points) or not suits_tree):
        groups = _tiles(points, queries, k, metric)
    elif suits_tree and max(np.abs(points).max(), np.abs(queries).max()) < TREE_LIMIT:
        groups = _tree_groups(points, queries, k, metric)
    elif dimensions and metric == "euclidean" and len(points) > GROUP * k / 4:
        groups = _screened_groups(points, queries, k)
    else:
        groups = iter([(np.arange(len(queries)), np.arange(len(points)))])
    for batch, candidates in groups:
        size = len(batch) if candidates.ndim > 1 else max(1, BLOCK_PAIRS // len(candidates))
        for first in range(0, len(batch), size):
            yield batch[first : first + size], candidates


def nearest_first(points: Matrix, queries: Matrix, candidates: Indices, k: int, metric: str) -> tuple[Indices, Matrix]:
    """For each query a row of candidates, as far as its k-th distance reaches or further, and their distances."""
    if candidates.ndim == 1:
        apart = distances(points[candidates], queries, metric).T.copy()
    else:
        offsets = points.take(candidates, axis=0)
        offsets -= queries[:, None]
        apart = np.where(candidates < 0, np.inf, np.sqrt(np.einsum("qcj,qcj->qc", offsets, offsets)))
    place, rows = min(k, apart.shape[1]) - 1, np.arange(len(queries))[:, None]
    count = int((apart <= np.partition(apart, place)[:, [place]] * (1 + TIE)).sum(axis=1).max())
    nearest = np.argpartition(apart, count - 1)[:, :count]
    nearest = nearest[rows, apart[rows, nearest].argsort()]
    return np.broadcast_to(candidates, apart.shape)[rows, nearest], apart[rows, nearest]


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
    """Bisect the queries' bounding box recursively, dropping the points that are too far from the whole box.

    It is the pruning of a k-d tree (Friedman, Bentley and Finkel, 1977), with the tree grown on the queries.
    """
    point_columns, query_columns = np.ascontiguousarray(points.T), np.ascontiguousarray(queries.T)
    pending = [(np.arange(len(queries)), np.arange(len(points)))] if len(queries) else []
    while pending:
        batch, candidates = pending.pop()
        checkpoint(20 * (len(batch) + len(candidates)))
        inside = query_columns.take(batch, axis=1)
        low, high = inside.min(axis=1, keepdims=True), inside.max(axis=1, keepdims=True)
        candidates = candidates[_within_reach(point_columns.take(candidates, axis=1), low, high, k, metric)]
        pairs, widths = len(batch) * (len(candidates) - k), high - low
        if pairs <= TILE_PAIRS or not widths.any():
            yield batch, candidates
            continue
        axis = widths.argmax()
        is_lower = inside[axis] - low[axis] <= widths[axis] / 2
        pending += [(half, candidates) for half in (batch.compress(is_lower), batch.compress(~is_lower)) if len(half)]


def _within_reach(columns: Matrix, low: Matrix, high: Matrix, k: int, metric: str) -> Mask:
    """False for points that are among the k nearest nowhere in the box. Points and corners are columns."""
    below, above = low - columns, columns - high
    at_most = _lengths(np.minimum(below, above), metric)
    at_least = _lengths(np.maximum(np.maximum(below, above), 0), metric)
    return np.asarray(at_least <= np.partition(at_most, k - 1)[k - 1] * (1 + 2 * TIE))


def _tree_groups(points: Matrix, queries: Matrix, k: int, metric: str) -> Iterator[tuple[Indices, Indices]]:
    require_worker()  # for the import
    from scipy.spatial import KDTree

    tree = KDTree(points)
    for batch in np.array_split(np.arange(len(queries)), len(queries) // GROUP + 1):
        checkpoint(points.size)
        reach = np.asarray(tree.query(queries[batch], [k], p=POWERS[metric])[0])[:, 0] * (1 + 2 * TIE)
        found = tree.query_ball_point(queries[batch], reach, p=POWERS[metric])
        yield batch, np.unique(np.concatenate(list(found)))


def _screened_groups(points: Matrix, queries: Matrix, k: int) -> Iterator[tuple[Indices, Indices]]:
    """Rule points out by ‖p‖² − 2p·q + ‖q‖², as one matrix product in single precision, allowing for its rounding.

    That is at most `slack` × (‖p‖² + ‖q‖²). The distances of the points that remain are then computed in full.
    It is three times as fast as computing them all at 2,000 points of 20 columns, and 13 times at 20,000.
    """
    checkpoint(10 * (points.size + queries.size))
    center = points.mean(axis=0)
    points, queries = points - center, queries - center
    scale = np.abs(points).max() or 1.0
    points, queries = points / scale, queries / scale
    slack = (points.shape[1] + 8) * float(np.finfo(np.float32).eps)
    # The points are split into subsets of one size, padded with points that are infinitely far away.
    subsets = min(len(points), max(8 * k, SUBSETS))
    right = np.zeros((points.shape[1] + 1, len(points) + -len(points) % subsets), np.float32)
    right[-1] = np.inf
    right[:, : len(points)] = np.vstack([-2 * points.T, (1 - slack) * np.vecdot(points, points)])
    # Many small products, each with one point of every subset, are quicker than a large one.
    layers = right.reshape(len(right), -1, subsets).swapaxes(0, 1).copy()
    left = np.column_stack([queries, np.ones(len(queries))]).astype(np.float32)
    squares = np.vecdot(queries, queries)
    for first in range(0, len(queries), GROUP):
        checkpoint(GROUP * right.size // 4)
        batch = np.arange(first, min(first + GROUP, len(queries)))
        scores = left[batch] @ layers
        # The k-th best of the subsets' minima is a bound that is nearly as tight as the k-th best of all.
        minima = scores.min(axis=0)
        kth = np.partition(minima, k - 1)[:, k - 1]
        reach = (kth + (1 + 6 * slack) * squares[batch]) / (1 - 4 * slack) + UNDERFLOW
        bound = (reach - (1 - slack) * squares[batch]).astype(np.float32)[:, None]
        # Only a subset whose minimum is within the bound needs a second look. What has overflowed rules out nothing.
        query, subset = np.nonzero(~(minima > bound))
        hit, layer = np.nonzero(~(scores[:, query, subset] > bound[query, 0]).T)
        found = layer * subsets + subset[hit]
        query, found = query[hit][found < len(points)], found[found < len(points)]
        places = np.arange(len(query)) - np.searchsorted(query, np.arange(len(batch)))[query]
        candidates = np.full((len(batch), places.max() + 1), -1)
        candidates[query, places] = found
        yield batch, candidates

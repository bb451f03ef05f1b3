"""k-means by Lloyd's steps, from seeded k-means++ starts or from given centers."""

from collections.abc import Callable, Iterator

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Indices, Matrix, Vector
from linviz.core.class_scores import indicators
from linviz.core.steps import Step, last
from linviz.core.tolerances import SAME_LOSS

RESTARTS = 10
MAX_ROUNDS = 300
RESTART_ROWS = 5000
"""The restarts of a larger table compete on a sample of this many rows."""


def closeness(centers: Matrix, points: Matrix) -> Matrix:
    """Minus the squared distances, with a row per point and a column per center."""
    checkpoint(3 * points.size * len(centers))
    return -np.array([_squared_lengths(points - center) for center in centers]).T


def assign(points: Matrix, centers: Matrix) -> tuple[Indices, float]:
    """Each point's nearest center, the first if several tie, and the sum of the squared distances to them."""
    scores = closeness(centers, points)
    return scores.argmax(axis=1), float((-scores.max(axis=1)).sum())


def lloyd_steps(points: Matrix, centers: Matrix) -> Iterator[Step]:
    """Minimize Σ‖xᵢ − its nearest center‖², locally, by Lloyd's algorithm (1982, "Least Squares Quantization in PCM").

    Assign each point to its nearest center, move each center to its points' mean, and repeat until none changes.
    A `move` step still has the clusters of the step before it. A center without points stays where it is.
    """
    points, nearest = np.ascontiguousarray(points, dtype=float), _nearest_center(points)
    clusters = nearest(centers)
    offsets = points - centers.take(clusters, axis=0)
    objective = float(np.vdot(offsets, offsets))
    for _ in range(MAX_ROUNDS):
        yield Step(centers, objective, label="assign")
        # Means of offsets from the old centers, so that a cluster of equal points keeps its center exactly.
        sizes = np.maximum(np.bincount(clusters, minlength=len(centers)), 1)
        centers = centers + indicators(clusters, len(centers)) @ offsets / sizes[:, None]
        np.subtract(points, centers.take(clusters, axis=0, out=offsets, mode="clip"), out=offsets)
        yield Step(centers, float(np.vdot(offsets, offsets)), label="move")
        previous, clusters = clusters, nearest(centers)
        changed = np.flatnonzero(clusters != previous)
        offsets[changed] = points[changed] - centers[clusters[changed]]
        objective = float(np.vdot(offsets, offsets))
        if not len(changed):
            yield Step(centers, objective, "converged", label="assign")
            return
    yield Step(centers, objective, "not-converged", label="assign")


def best_start(points: Matrix, k: int, seed: int) -> Matrix:
    """The k-means++ start from which Lloyd's steps end lowest."""
    checkpoint(100 * points.size)
    random = np.random.default_rng(seed)
    # Sorted, so that the seed alone decides the draws, and not the order of the rows.
    points = np.asfortranarray(points[np.lexsort(points.T[::-1])], dtype=float)
    sample = points[random.choice(len(points), RESTART_ROWS, replace=False)] if len(points) > RESTART_ROWS else points
    starts = [_spread_centers(points, k, random) for _ in range(RESTARTS)]
    ends = np.array([last(lloyd_steps(sample, start)).objective for start in starts])
    return starts[int(np.argmax(ends <= ends.min() * (1 + SAME_LOSS)))]


def _spread_centers(points: Matrix, k: int, random: np.random.Generator) -> Matrix:
    """k-means++: each next center is a point, drawn in proportion to its squared distance from the centers so far.

    See Arthur and Vassilvitskii (2007), "k-means++: The Advantages of Careful Seeding".
    """
    chosen = [int(random.integers(len(points)))]
    least = _squared_lengths(points - points[chosen[0]])
    while len(chosen) < k and least.any():
        checkpoint(5 * points.size)
        cumulative = least.cumsum()
        chosen.append(int(np.searchsorted(cumulative, (1 - random.random()) * cumulative[-1])))
        least = np.minimum(least, _squared_lengths(points - points[chosen[-1]]))
    return points[chosen]


def _nearest_center(points: Matrix) -> Callable[[Matrix], Indices]:
    """The clusters of `assign` for any centers, from ‖c‖² − 2c·x as one matrix product.

    Only a point that its rounding leaves in doubt has its distances computed in full.
    """
    origin = points.mean(axis=0)
    columns = np.vstack([(points - origin).T, np.ones(len(points))]).copy()
    slack = 4 * (len(columns) + 8) * np.finfo(float).eps
    rounding = slack * _squared_lengths(columns[:-1].T)

    def nearest(centers: Matrix) -> Indices:
        checkpoint(points.size * (3 + len(centers)))
        squares = _squared_lengths(centers - origin)
        scores = np.column_stack([2 * (origin - centers), squares]) @ columns
        np.less_equal(scores, scores.min(axis=0) + (rounding + slack * squares.max()), out=scores)
        counts, clusters = np.array([np.ones(len(centers)), np.arange(len(centers))]) @ scores
        if len(doubtful := np.flatnonzero(counts != 1)):
            clusters[doubtful] = assign(points[doubtful], centers)[0]
        return np.asarray(clusters, dtype=np.intp)

    return nearest


def _squared_lengths(rows: Matrix) -> Vector:
    squares: Vector = np.einsum("ij,ij->i", rows, rows)
    return squares

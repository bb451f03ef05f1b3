"""Nearest neighbors beside SciPy's k-d tree and scikit-learn, from the rows to each query's shares of the vote."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.spatial import KDTree
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.tables import blobs
from benchmarks.timing import Row, best_ms, races
from linviz.core.arrays import Indices, Matrix
from linviz.core.neighbors.knn import Neighbors

NEIGHBORS = 5
CLASSES = 3


def table() -> Iterator[tuple[str, ...]]:
    return races(rows())


def rows() -> Iterator[Row]:
    points, labels = blobs(300, 2)
    axes = np.linspace(points.min(axis=0), points.max(axis=0), 200).T
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    yield _row("300 points, on a 200² grid", "SciPy's KDTree", _by_tree, 1.5, points, labels, grid)
    points, labels = blobs(20_000, 20)
    yield _row("20,000 × 20, at every row", "KNeighborsClassifier", _by_scikit_learn, 1.0, points, labels, points)


def _by_tree(points: Matrix, labels: Indices, queries: Matrix) -> Matrix:
    cells = labels[KDTree(points).query(queries, NEIGHBORS)[1]] + CLASSES * np.arange(len(queries))[:, None]
    return np.bincount(cells.ravel(), minlength=CLASSES * len(queries)).reshape(-1, CLASSES) / NEIGHBORS


def _by_scikit_learn(points: Matrix, labels: Indices, queries: Matrix) -> Matrix:
    return np.asarray(KNeighborsClassifier(NEIGHBORS).fit(points, labels).predict_proba(queries))


def _row(
    work: str,
    name: str,
    peer: Callable[[Matrix, Indices, Matrix], Matrix],
    target: float,
    points: Matrix,
    labels: Indices,
    queries: Matrix,
) -> Row:
    def ours() -> Matrix:
        return Neighbors(points, labels, CLASSES).predict(queries, NEIGHBORS)

    return Row(
        f"{NEIGHBORS} neighbors among {work}",
        name,
        best_ms(ours),
        best_ms(lambda: peer(points, labels, queries)),
        target,
        f"vote shares agree to {np.abs(ours() - peer(points, labels, queries)).max():.0e}",
    )

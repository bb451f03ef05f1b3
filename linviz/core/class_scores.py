"""What the linear classifiers share: how weight vectors turn into class scores, and the penalty on them."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Indices, Matrix, Vector

QR_CELLS = 2_000_000  # factored at once
FEW_CELLS = 20_000
"""Of a design. Above this, it pays to look for a cheaper way to its Gram matrix."""
FEW_PRODUCTS = 200_000
"""Up to this many products of two cells of a row, all rows together, stay in the processor's cache.

Storing them makes softmax's error curve three times as fast at 60 to 300 rows.
"""


@dataclass(frozen=True)
class NormPenalty:
    """λ‖W‖², or λ‖W‖₁, over every row of W but a free intercept's."""

    lam: float
    free_intercept: bool = False
    l1: bool = False

    def __call__(self, weights: Matrix) -> float:
        penalized = weights[int(self.free_intercept) :]
        return self.lam * float(np.abs(penalized).sum() if self.l1 else np.vdot(penalized, penalized))

    def strengths(self, columns: int) -> Matrix:
        """The λ of each row of W, as a column."""
        strengths = np.full((columns, 1), float(self.lam))
        strengths[: int(self.free_intercept)] = 0.0
        return strengths

    def gradient(self, weights: Matrix) -> Matrix:
        return self.strengths(len(weights)) * (np.sign(weights) if self.l1 else 2 * weights)

    def total_gradient(self, weights: Matrix, loss_gradient: Matrix) -> Matrix:
        """Of loss + penalty. At a kink of l1 it is the least subgradient, so an optimal zero does not jitter."""
        total = loss_gradient + self.gradient(weights)
        if self.l1:
            strengths = self.strengths(len(weights))
            total -= np.where(weights == 0, np.clip(loss_gradient, -strengths, strengths), 0.0)
        return total


@cache
def contrasts(classes: int) -> Matrix:
    """K − 1 orthonormal rows that each sum to 0.

    A loss that sees only differences of scores is blind to the sum of the K weight vectors, and a squared penalty
    sets that sum to 0. Writing W = V @ contrasts leaves the same problem, with fewer unknowns and one solution.
    """
    sizes = np.arange(1, classes)[:, None]
    rows: Matrix = (np.tri(classes - 1, classes) - sizes * np.eye(classes - 1, classes, 1)) / np.sqrt(sizes + sizes**2)
    rows.flags.writeable = False
    return rows


def indicators(labels: Indices, classes: int) -> Matrix:
    """One row per class and one column per label, with a 1 where they agree."""
    return np.asarray(np.arange(classes)[:, None] == labels, dtype=float)


def block_gram(design: Matrix, curvatures: Matrix) -> Matrix:
    """Σᵢ Cᵢ ⊗ xᵢxᵢᵀ, from symmetric `curvatures` shaped (vectors, vectors, rows). Unknowns go vector by vector."""
    vectors, columns = len(curvatures), design.shape[1]
    blocks = np.empty((vectors, columns, vectors, columns))
    for a in range(vectors):
        for b in range(a + 1):
            if a == b and design.size > FEW_CELLS and curvatures[a, a].min() >= 0:
                root = design.T * np.sqrt(curvatures[a, a])
                blocks[a, :, a] = root @ root.T
            else:
                blocks[a, :, b] = blocks[b, :, a] = (design.T * curvatures[a, b]) @ design
    return blocks.reshape(vectors * columns, vectors * columns)


def block_root(design: Matrix, roots: Array, ridge: Vector) -> Matrix:
    """R such that RᵀR is `block_gram` of the curvatures SSᵀ, plus `ridge` on the diagonal.

    The `roots` S are shaped (vectors, any, rows). QR is slower than the Gram matrix, but keeps twice the digits.
    """
    root, at_once = np.diag(np.sqrt(ridge)), max(1, QR_CELLS // (len(ridge) * roots.shape[1]))
    for first in range(0, len(design), at_once):
        some = slice(first, first + at_once)
        rows = np.einsum("ajn,np->jnap", roots[..., some], design[some]).reshape(-1, len(root))
        checkpoint(2 * rows.size * len(root))
        root = np.asarray(np.linalg.qr(np.vstack([rows, root]), mode="r"))
    return root


class BlockGrams:
    """`block_gram` for a stack of curvatures on one design."""

    def __init__(self, design: Matrix, vectors: int) -> None:
        self._design, self._vectors = design, vectors
        self.pairs = _pairs(vectors)
        """The two vectors of each distinct entry of a row's curvature."""

    def __call__(self, curvatures: Array, ridge: Array) -> Array:
        """From curvatures shaped (stack, pairs, rows). `ridge`, shaped (stack, 1, columns), joins the diagonals."""
        count, (rows, columns) = len(curvatures), self._design.shape
        if count > 2 and rows * columns**2 <= 2 * FEW_PRODUCTS:
            sums = curvatures.reshape(-1, rows) @ self._products.T
            grams = sums.reshape(count, -1).take(_places(self._vectors, columns), axis=1)
        else:
            grams = np.array([block_gram(self._design, one[_numbers(self._vectors)]) for one in curvatures])
        diagonals = np.einsum("laiai->lai", grams.reshape(count, self._vectors, columns, self._vectors, columns))
        diagonals += ridge
        return grams

    @cached_property
    def _products(self) -> Matrix:
        first, second = _pairs(self._design.shape[1])
        return self._design.T[first] * self._design.T[second]


@lru_cache(maxsize=8)
def _pairs(count: int) -> tuple[Indices, Indices]:
    return np.tril_indices(count)


@lru_cache(maxsize=8)
def _numbers(count: int) -> Indices:
    """For each entry of a symmetric matrix, its place among `_pairs`."""
    high, low = (bound.outer(np.arange(count), np.arange(count)) for bound in (np.maximum, np.minimum))
    return np.asarray(high * (high + 1) // 2 + low)


@lru_cache(maxsize=2)
def _places(vectors: int, columns: int) -> Indices:
    """For each entry of a block Gram matrix, its place among the pairs of vectors times the pairs of columns."""
    places = _numbers(vectors)[:, None, :, None] * len(_pairs(columns)[0]) + _numbers(columns)[:, None]
    return places.reshape(vectors * columns, vectors * columns)


def squared_norm(design: Matrix) -> float:
    """The largest eigenvalue of XᵀX, from the smaller of the two Gram matrices."""
    tall = design if len(design) >= design.shape[1] else design.T
    return float(np.linalg.eigvalsh(tall.T @ tall).max(initial=0.0))

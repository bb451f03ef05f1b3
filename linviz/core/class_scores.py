"""What the linear classifiers share: how weight vectors turn into class scores, and what weights cost."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from linviz.core.arrays import Indices, Matrix


@dataclass(frozen=True)
class NormPenalty:
    """λ‖W‖², or λ‖W‖₁, over every row of W but a free intercept's."""

    lam: float
    free_intercept: bool = False
    l1: bool = False

    def __call__(self, weights: Matrix) -> float:
        paying = weights[int(self.free_intercept) :]
        return self.lam * float(np.abs(paying).sum() if self.l1 else np.vdot(paying, paying))

    def strengths(self, columns: int) -> Matrix:
        """The λ of each row of W, as a column."""
        strengths = np.full((columns, 1), float(self.lam))
        strengths[: int(self.free_intercept)] = 0.0
        return strengths

    def gradient(self, weights: Matrix) -> Matrix:
        return self.strengths(len(weights)) * (np.sign(weights) if self.l1 else 2 * weights)

    def total_gradient(self, weights: Matrix, loss_gradient: Matrix) -> Matrix:
        """Of loss + penalty. At a kink of l1 it is the gentlest slope, so a zero that should stay does not jitter."""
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
            blocks[a, :, b] = blocks[b, :, a] = (design.T * curvatures[a, b]) @ design
    return blocks.reshape(vectors * columns, vectors * columns)


def squared_norm(design: Matrix) -> float:
    """The largest eigenvalue of XᵀX, from the smaller of the two Gram matrices."""
    tall = design if len(design) >= design.shape[1] else design.T
    return float(np.linalg.eigvalsh(tall.T @ tall).max(initial=0.0))

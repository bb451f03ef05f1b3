"""Factorizations that find the rank, and stay accurate when columns differ in scale by many powers of ten."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Indices, Matrix, Vector

RANK_TOLERANCE = 1e-12
"""What is left of a column after the others are taken out counts as rounding below this share of its length."""
SIMILAR_SCALES = 100.0
"""Up to this ratio between column lengths, an ordinary SVD is accurate for all of them."""


class Directions(NamedTuple):
    """X = U diag(singular) right without its zero singular values, and Uᵀy in the place of U."""

    coordinates: Array
    singular: Vector
    right: Matrix


class Elimination(NamedTuple):
    """X = QR with as many rows in R as X has rank, and Qᵀy. The `pivots` columns of R form a triangle."""

    pivots: Indices
    factor: Matrix
    coordinates: Array


def column_norms(matrix: Matrix) -> Vector:
    """Euclidean lengths, even where the squares would overflow."""
    peaks = np.abs(matrix).max(axis=0, initial=np.finfo(float).tiny)
    scaled = matrix / peaks
    norms: Vector = peaks * np.sqrt(np.einsum("ij,ij->j", scaled, scaled))
    return norms


def eliminate(design: Matrix, target: Array, priority: Callable[[Matrix, Vector, Array], Vector]) -> Elimination:
    """Gram–Schmidt on columns of length 1, taking next the one of greatest priority until all the rest are dependent.

    This is the modified form, with column pivoting (Golub and Van Loan, Matrix Computations, chapter 5).
    `priority` is given what is left of the columns, their lengths, and what is left of the target.
    """
    remaining, residual = design.copy(), target.copy()
    pivots, rows, coordinates = [], [], []
    for _ in range(min(design.shape)):
        checkpoint(4 * design.size)
        lengths = np.sqrt(np.einsum("ij,ij->j", remaining, remaining))
        is_dependent = lengths <= RANK_TOLERANCE
        if is_dependent.all():
            break
        pivot = int(
            np.where(
                is_dependent, -np.inf, priority(remaining, np.where(is_dependent, 1.0, lengths), residual)
            ).argmax()
        )
        direction = remaining[:, pivot] / lengths[pivot]
        # Exact zeros, or the rounding left of a huge column would outweigh a tiny one.
        row = np.where(is_dependent, 0.0, direction @ remaining)
        coordinate = direction @ residual
        remaining -= direction[:, None] * row
        residual -= np.multiply.outer(direction, coordinate)
        pivots.append(pivot)
        rows.append(row)
        coordinates.append(coordinate)
    return Elimination(
        np.array(pivots, dtype=np.intp),
        np.reshape(rows, (len(pivots), design.shape[1])),
        np.reshape(coordinates, (len(pivots), *target.shape[1:])),
    )


def singular_directions(design: Matrix, target: Array) -> Directions:
    """The SVD of a design that has no column of zeros."""
    if design.size == 0:
        return Directions(target[:0], np.zeros(0), np.zeros((0, design.shape[1])))
    checkpoint(6 * design.size * min(design.shape))
    norms = column_norms(design)
    if norms.max() > SIMILAR_SCALES * norms.min():
        return _graded_directions(design, target, norms)
    return _plain_directions(design, target)


def _plain_directions(design: Matrix, target: Array) -> Directions:
    # LAPACK is quicker on the tall one of a matrix and its transpose, and a reduced design is never very tall.
    right, singular, left = np.linalg.svd(design.T, full_matrices=False)
    rank = np.count_nonzero(singular > RANK_TOLERANCE * singular[0])
    return Directions(left[:rank] @ target, singular[:rank], right.T[:rank])


def _graded_directions(design: Matrix, target: Array, norms: Vector) -> Directions:
    """Reduce to a triangle whose rows fall in size, where Jacobi rotations keep the digits of the small ones.

    The SVD is LAPACK's `dgejsv`: Drmač and Veselić (2008), "New Fast and Accurate Jacobi SVD Algorithm".
    """
    from scipy.linalg import solve_triangular
    from scipy.linalg.lapack import dgejsv

    # The rank is judged with all columns of one length.
    coordinates, singular, right = _plain_directions(design / norms, target)
    pivots, factor, coordinates = eliminate(singular[:, None] * right, coordinates, lambda _, left, __: left * norms)
    order = np.append(pivots, np.delete(np.arange(len(norms)), pivots))
    span, triangle = np.linalg.qr((factor * norms).T[order])
    # The options ask for accuracy under any scaling of rows and columns, with nothing small flushed or perturbed.
    singular, rotation, left, scaling, _, _ = dgejsv(triangle, joba=2, jobr=0, jobp=0)
    singular *= scaling[0] / scaling[1]
    # A weak direction has tiny entries on the long columns. Rotations lose them, and substitution does not.
    substituted = solve_triangular(triangle, left * singular, trans="T", check_finite=False)
    rotation = np.where(singular < np.abs(triangle.diagonal())[:, None], substituted, rotation)
    return Directions(left.T @ coordinates, singular, (span @ rotation)[np.argsort(order)].T)


def dependencies(design: Matrix, rank: int, limit: int) -> Matrix:
    """At most `limit` independent rows v with Xv = 0. Each writes one column in terms of independent ones."""
    # Any rank + k columns have k dependencies among them, so wide data needs only its first few.
    columns = design[:, : rank + limit]
    norms, count = column_norms(columns), columns.shape[1]
    pivots, factor, _ = eliminate(columns / norms, np.zeros(len(design)), lambda _, lengths, __: lengths)
    pivots, factor = pivots[:rank], factor[:rank]
    dependent = np.delete(np.arange(count), pivots)[: count - rank]
    found = np.zeros((len(dependent), design.shape[1]))
    found[np.arange(len(dependent)), dependent] = 1.0
    found[:, pivots] = -np.linalg.solve(factor[:, pivots], factor[:, dependent]).T
    found[np.abs(found) <= RANK_TOLERANCE] = 0.0
    found[:, :count] /= norms
    return found

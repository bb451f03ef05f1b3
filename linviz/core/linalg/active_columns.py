"""Least squares on a set of columns that changes one at a time."""

import numpy as np

from linviz.core.arrays import Matrix, Vector


class ActiveColumns:
    """A full QR factorization of the columns in use, updated as they come and go.

    Each update is by Householder reflections (Golub and Van Loan, Matrix Computations, "Updating Matrix
    Factorizations").
    """

    def __init__(self, rows: int) -> None:
        from scipy.linalg import lapack

        # LAPACK is called directly: on tiny arrays, SciPy's checks would cost more than the work.
        self._lapack = lapack
        self._q: Matrix = np.eye(rows, order="F")
        self._r: Matrix = np.zeros((rows, rows), order="F")
        self._size = 0

    def fit(self, target: Vector) -> tuple[Vector, Vector]:
        """The least-squares weights on these columns, and the residual."""
        size, rotated = self._size, target.dot(self._q)
        weights = self._lapack.dtrtrs(self._r[:, :size], rotated[:size])[0] if size else rotated[:0]
        return weights, self._q[:, size:].dot(rotated[size:])

    def append(self, column: Vector) -> None:
        """One reflection of Q's unused part gathers what is new in the column into a single direction."""
        size, rotated = self._size, column.dot(self._q)
        if size + 1 == len(column):  # one direction is left, and SciPy 1.18 refuses to reflect an empty tail
            self._r[:, size], self._size = rotated, size + 1
            return
        rotated[size], tail, strength = self._lapack.dlarfg(len(column) - size, rotated[size], rotated[size + 1 :])
        self._r[: size + 1, size] = rotated[: size + 1]
        rotated[size], rotated[size + 1 :] = 1.0, tail
        self._lapack.dlarf(rotated[size:], strength, self._q[:, size:], np.empty(len(column)), "R", overwrite_c=True)
        self._size += 1

    def delete(self, position: int) -> None:
        """The later columns move left, and reflections clear the entries that this puts below the diagonal."""
        q, r, size = self._q, self._r, self._size - 1
        r[:, position:size] = r[:, position + 1 : size + 1]
        self._size = size
        if position == size:
            return
        # With the least workspace, LAPACK takes the reflections singly and skips their zeros.
        block, strengths, _, _ = self._lapack.dgeqrf(r[position : size + 1, position:size], size - position)
        self._lapack.dormqr("R", "N", block, strengths, q[:, position : size + 1], len(q), overwrite_c=True)
        np.fill_diagonal(block[1:], 0.0)
        r[position : size + 1, position:size] = block

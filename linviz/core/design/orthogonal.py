"""Polynomials that are orthogonal on the training rows: the same span as the monomials, perfectly conditioned."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix, Vector
from linviz.core.design.monomials import Monomials

DEPENDENT = 1e-8  # less than this share of a new column is left: the SVD of the design must judge its rank


@dataclass(frozen=True, eq=False)
class OrthogonalPolynomials:
    """Each column is an earlier one times an input, less its projection on all earlier ones (Arnoldi's process).

    See Brubeck, Nakatsukasa and Trefethen (2021), "Vandermonde with Arnoldi".
    """

    monomials: Monomials
    means: Vector
    has_ones: bool
    recurrence: Matrix
    """Row j holds the projections of column j on the earlier ones, then its own length."""
    in_monomials: Matrix
    """Column j holds the coefficients of polynomial j, the constant's first."""

    @staticmethod
    def of(monomials: Monomials, z: Matrix, has_ones: bool) -> "OrthogonalPolynomials | None":
        """None where the monomials of these rows are linearly dependent."""
        size = monomials.size + 1
        checkpoint(6.0 * len(z) * size**2)
        means = z.mean(axis=0)
        # Without an intercept the first column is left at zero, so that nothing is projected on it.
        columns, recurrence, in_monomials = np.zeros((size, len(z))), np.eye(size), np.zeros((size, size))
        columns[0] = in_monomials[0, 0] = has_ones
        for index, parent, variable, earlier in _building_order(monomials):
            column = columns[parent] * (z[:, variable] - means[variable]) if parent else z[:, variable].copy()
            before = np.linalg.norm(column)
            for _ in range(2):  # Gram–Schmidt twice: the second pass removes what rounding left of the first
                projections = columns[earlier] @ column / len(z)
                column -= projections @ columns[earlier]
                recurrence[index, earlier] += projections
            if np.linalg.norm(column) <= DEPENDENT * before:
                return None
            recurrence[index, index] = np.linalg.norm(column) / np.sqrt(len(z))
            columns[index] = column / recurrence[index, index]
            # The same steps on the coefficients keep each column's formula.
            polynomial = np.eye(1, size, index)[0]
            if parent:
                polynomial = _times_input(monomials, in_monomials[:, parent], variable, means[variable])
            polynomial = polynomial - in_monomials[:, earlier] @ recurrence[index, earlier]
            in_monomials[:, index] = polynomial / recurrence[index, index]
        return OrthogonalPolynomials(monomials, means, has_ones, recurrence, in_monomials)

    def design(self, z: Matrix) -> Matrix:
        """The first column is that of ones, or of zeros where there is no intercept."""
        columns = np.zeros((len(self.recurrence), len(z)))
        columns[0] = self.has_ones
        for index, parent, variable, earlier in _building_order(self.monomials):
            column = columns[parent] * (z[:, variable] - self.means[variable]) if parent else z[:, variable]
            projected = self.recurrence[index, earlier] @ columns[earlier]
            columns[index] = (column - projected) / self.recurrence[index, index]
        return columns.T


def _building_order(monomials: Monomials) -> Iterator[tuple[int, int, int, slice]]:
    """Each column, the column and the input that it is the product of, and a slice that covers those built before it.

    Plain inputs come last. A polynomial with a share of one, times an input, would leave the span of the monomials.
    """
    for index, factors in sorted(enumerate(monomials.factors, start=1), key=lambda t: monomials.is_plain[t[1][0]]):
        earlier = slice(None) if any(monomials.is_plain) else slice(index)  # columns not yet built are zeros
        yield index, monomials.position[factors[:-1]], factors[-1], earlier


def _times_input(monomials: Monomials, polynomial: Vector, variable: int, mean: float) -> Vector:
    """The coefficients of polynomial × (z − mean)."""
    product = -mean * polynomial
    for factors, index in monomials.position.items():
        if polynomial[index]:
            product[monomials.position[tuple(sorted((*factors, variable)))]] += polynomial[index]
    return product

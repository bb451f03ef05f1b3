"""Least squares and ridge at many degrees at once.

The columns of a lower degree lead those of a higher one, so a corner of one QR factorization serves each degree.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix, Vector
from linviz.core.design.monomials import Monomials
from linviz.core.design.orthogonal import DEPENDENT
from linviz.core.design.scaling import Scaling
from linviz.core.linalg.reduction import Reduction
from linviz.core.regression.ridge import Spectrum


def leading_fits(design: Matrix, target: Vector, free_intercept: bool, lam: float, widths: Sequence[int]) -> Matrix:
    """The ridge fit to the first so many columns, for each width; a row of weights each."""
    reduced = Reduction(design, target, free_intercept)
    slopes = np.zeros((len(widths), len(reduced.columns)))
    for row, width in zip(slopes, widths, strict=True):
        count = int(np.searchsorted(reduced.columns, width))
        rows = reduced.design[:, :count].any(axis=1)
        if count:
            row[:count] = Spectrum(reduced.design[rows, :count], reduced.target[rows]).weights(lam)
    return reduced.restore(slopes)


def unique_polynomial_fits(
    inputs: Matrix, target: Vector, monomials: Monomials, has_ones: bool, queries: Matrix
) -> Iterator[Vector]:
    """What least squares predicts at the queries with degree 1, 2 and so on, for as long as the fit is unique."""
    count, is_plain = len(target), np.array(monomials.is_plain, dtype=bool)
    scaling = Scaling.of(inputs, standardize=True, centered=has_ones, drop_constant=False)
    z = scaling(np.vstack([inputs, queries]))
    polynomials, widths = _orthogonal_blocks(z[:, ~is_plain], count, monomials.degree, has_ones)
    # A plain input that these rows never have gets no weight, and leaves the rest of the fit unique.
    plain = z[:, is_plain & z[:count].any(axis=0)]
    columns = np.hstack([plain, polynomials])[:, :count]
    size = columns.shape[1]
    checkpoint(2.0 * count * size**2)
    triangle = np.asarray(np.linalg.qr(np.column_stack([columns[:count], target]), mode="r"))
    is_new = np.abs(triangle.diagonal()[:size]) > DEPENDENT * np.linalg.norm(triangle[:, :size], axis=0)
    rank = int(np.append(is_new, False).argmin())
    ends = np.array([end for width in widths if (end := plain.shape[1] + width) <= rank], dtype=np.intp)
    # Back substitution with the target's later coordinates set to zero gives the fit to the leading columns.
    coordinates = np.where(np.arange(rank)[:, None] < ends, triangle[:rank, -1:], 0.0)
    yield from (columns[count:, :rank] @ np.linalg.solve(triangle[:rank, :rank], coordinates)).T


def _orthogonal_blocks(z: Matrix, count: int, degree: int, has_ones: bool) -> tuple[Matrix, list[int]]:
    """Polynomials that are orthonormal on the first `count` rows, and how many there are up to each degree from 1.

    It is Arnoldi's process a whole degree at a time, and stops before a degree whose columns are dependent.
    """
    inputs, first = z.shape[1], int(not has_ones)
    if not inputs:
        return np.ones((len(z), 1 - first)), [1 - first] * degree
    columns = np.empty((len(z), math.comb(inputs + degree, degree)), order="F")
    columns[:, 0], end, widths = 1 / math.sqrt(count), 1, []
    factors = z - z[:count].mean(axis=0)
    for power in range(1, degree + 1):
        # Each input multiplies the columns of the last degree that hold no later input.
        sizes = [math.comb(index + power - 1, index) for index in range(inputs)]
        if end + sum(sizes) - first > count:
            break
        checkpoint(4.0 * len(z) * sum(sizes) * (end + sum(sizes)))
        parents, earlier = columns[:, end - sizes[-1] : end], columns[:, first:end]
        products = [parents[:, :size] * factors[:, [index]] for index, size in enumerate(sizes)]
        block = np.hstack(products) if power > 1 else z.copy()
        before = np.linalg.norm(block[:count], axis=0)
        block -= earlier @ (earlier[:count].T @ block[:count])
        triangle = np.asarray(np.linalg.qr(block[:count], mode="r"))
        if (np.abs(triangle.diagonal()) <= DEPENDENT * before).any():
            break
        columns[:, end : end + sum(sizes)] = block @ np.linalg.inv(triangle)
        end += sum(sizes)
        widths.append(end - first)
    return columns[:, first:end], widths

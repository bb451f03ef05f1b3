"""Least-squares coefficients to their last digits, by iterative refinement against the raw columns.

A solve in a well-conditioned basis predicts well, but the way back to the data's own units can cancel many digits.
"""

from collections.abc import Iterator

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix, Vector
from linviz.core.design.features import Features
from linviz.core.design.terms import Terms
from linviz.core.linalg.doubled import Doubled
from linviz.core.linalg.factoring import column_norms

EPSILON = float(np.finfo(float).eps)
WORST_CONDITION = 0.01 / EPSILON
"""A round multiplies the error by about ε times the raw columns' condition number, so beyond this it gains nothing."""
MOST_ROUNDS = 12
BLOCK_CELLS = 20_000
"""Doubled arithmetic makes many passes, so it works on blocks that stay in the processor's cache."""
WORK_PER_CELL = 60


def raw_columns(features: Features, inputs: Matrix) -> Doubled:
    """A column of ones, then those that the coefficients multiply. Powers and products are not rounded."""
    products = list(_factors(features.raw, inputs))
    high, low = (np.empty((len(inputs), len(products) + 1), order="F") for _ in range(2))
    high[:, 0], low[:, 0] = 1, 0
    for index, (first, *others) in enumerate(products, start=1):
        checkpoint(WORK_PER_CELL * len(inputs) * len(others))
        column = Doubled.of(first)
        for factor in others:
            column = column.times(factor)
        high[:, index], low[:, index] = column
    return Doubled(high, low)


def _factors(basis: Terms, inputs: Matrix) -> Iterator[list[Vector]]:
    """For each column, those that it is the product of."""
    blocks = []
    for index, variable in enumerate(basis.variables):
        if (powers := basis.powers.get(index)) and not powers.is_centered:
            values = powers.read(inputs)
            blocks.append([[values[:, j] for j in factors] for factors in powers.monomials.factors])
        else:
            blocks.append([[column] for column in variable.columns(inputs).T])
    return ([factor for one, index in product for factor in blocks[one][index]] for product in basis.products)


def error_bounds(terms: Matrix, target: Vector, to_coefficients: Matrix) -> Vector:
    """For each coefficient before refinement, the intercept first: rounding, magnified by the condition squared."""
    lengths = np.sqrt(np.append(len(terms), np.einsum("ij,ij->j", terms, terms)))
    condition = (lengths @ np.abs(to_coefficients)).max(initial=1)
    return np.asarray(EPSILON * condition**2 * np.linalg.norm(target) * np.linalg.norm(to_coefficients, axis=1))


def refined(columns: Doubled, target: Vector, start: Vector, orthonormal: Matrix, to_coefficients: Matrix) -> Vector:
    """Improve the least-squares coefficients of independent columns X, given X @ `to_coefficients` = `orthonormal`.

    The residuals r are unknowns too, in r + Xβ = y and Xᵀr = 0, or large ones would limit the accuracy.
    See Björck (1967), "Iterative Refinement of Linear Least Squares Solutions I".
    """
    with np.errstate(all="ignore"):  # huge columns overflow, and are then left as they are
        condition = (column_norms(columns.high) @ np.abs(to_coefficients)).max(initial=0)
        if not 0 < condition < WORST_CONDITION:
            return start
        coefficients, residuals = Doubled.of(start), target - orthonormal @ (target @ orthonormal)
        rounding = EPSILON * np.linalg.norm(target)
        for _ in range(MOST_ROUNDS):
            misfit, imbalance = _defects(columns, target, coefficients, residuals)
            step = misfit @ orthonormal + imbalance @ to_coefficients
            change, size = to_coefficients @ step, np.abs(step).max()
            coefficients, residuals = coefficients.plus(change), residuals + (misfit - orthonormal @ step)
            coefficients = Doubled.of(coefficients.high).plus(coefficients.low)  # keeps the low part small
            is_settled = (np.abs(change) <= EPSILON * np.abs(coefficients.high)).all()
            if is_settled or size <= EPSILON * rounding:
                break
    if not (is_settled or size <= rounding) or not np.isfinite(coefficients.high).all():
        return start
    # One that is no larger than its last correction is on its way to 0, which it would never quite reach.
    return np.where(np.abs(coefficients.high) <= np.abs(change), 0.0, coefficients.high)


def _defects(columns: Doubled, target: Vector, coefficients: Doubled, residuals: Vector) -> tuple[Vector, Vector]:
    """y − r − Xβ and Xᵀr, each rounded only at the end."""
    checkpoint(WORK_PER_CELL * columns.high.size)
    size = max(BLOCK_CELLS // len(coefficients.high), 64)
    misfit, imbalance = np.empty(len(target)), Doubled.of(np.zeros(len(coefficients.high)))
    for rows in (slice(first, first + size) for first in range(0, len(target), size)):
        checkpoint()
        block = Doubled(columns.high[rows], columns.low[rows])
        left = block.times(-coefficients.high).summed(axis=1).plus(target[rows]).plus(-residuals[rows])
        misfit[rows] = left.rounded() - block.high @ coefficients.low
        share = block.times(residuals[rows, None]).summed(axis=0)
        imbalance = imbalance.plus(share.high).plus(share.low)
    return misfit, imbalance.rounded()

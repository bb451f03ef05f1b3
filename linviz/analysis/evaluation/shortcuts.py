"""Held-out errors of squared-loss models, computed without a separate fit for each degree, row or fold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.rows import Rows
from linviz.analysis.fitting.training import Training
from linviz.base.pacing import checkpoint, counted
from linviz.catalog import model_named
from linviz.catalog.abilities.paths import Path
from linviz.catalog.common import BASIS, DEGREE, LAMBDA
from linviz.catalog.families.regression import closed_form_lambda, spectrum
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.design.features import Features
from linviz.core.design.monomials import Monomials
from linviz.core.linalg.factoring import RANK_TOLERANCE
from linviz.core.linalg.reduction import triangle
from linviz.core.regression.nested_degrees import leading_fits, unique_polynomial_fits
from linviz.jobs.requests import expansion_of

LEAST_SLACK = 1e-4
"""Dividing by 1 − leverage magnifies rounding, so a row with less than this is refitted."""
MOST_MAGNIFIED = 30.0
"""Rounding grows by this much at most, from the design of all the rows to that of a fold."""
MOST_STACKED_CELLS = 4_000_000
"""Of all the folds' triangles, once for each round."""
CLEAR_RANK = 1e-6
"""With singular values below this share of the largest, leverages are inexact and one row could change the rank."""


def nested_lambda(settings: Settings) -> float | None:
    """The λ of least squares or ridge on polynomials, whose degrees are nested. None for any other fit."""
    return closed_form_lambda(model_named(settings.model), settings) if settings[BASIS] == "polynomial" else None


def nested_outputs(
    rows: Rows, seen: tuple[Matrix, Vector], settings: Settings, degrees: Sequence[int], inputs: Matrix
) -> Matrix:
    """The predictions at `inputs` for each degree, from one factorization: 2.5 to 13 times as fast, from 30 rows."""
    lam, is_plain = nested_lambda(settings), rows.encoding.is_plain
    assert lam is not None
    filling = rows.encoding.filling(seen[0])
    seen, inputs = (filling(seen[0]), seen[1]), filling(inputs)
    highest = expansion_of(settings.set(DEGREE, max(degrees)))
    highest.check(len(seen[1]), is_plain)
    outputs: dict[int, Vector] = {}
    if lam == 0:
        fits = unique_polynomial_fits(*seen, Monomials(is_plain, highest.degree), highest.has_ones, inputs)
        outputs.update(enumerate(fits, start=1))
    # A penalty, or the least norm among many solutions, is measured on the design that the user chose.
    if rest := [degree for degree in degrees if degree not in outputs]:
        features, design = rows.encoding.features(seen[0], expansion_of(settings.set(DEGREE, max(rest))))
        widths = [highest.has_ones + Monomials(is_plain, degree).size for degree in rest]
        weights = leading_fits(design, seen[1], highest.intercept == "free", lam, widths)
        outputs.update(zip(rest, weights @ features.design(inputs).T, strict=True))
    return np.array([outputs[degree] for degree in degrees])


def left_out_residuals(rows: Rows, seen: tuple[Matrix, Vector], settings: Settings, degrees: Sequence[int]) -> Matrix:
    """For each degree of least squares, each row's residual from the fit without it.

    That is its own residual over 1 − leverage (Allen's PRESS), since the span does not depend on the scaling.
    It is 85 times as fast as a fit for each row and degree at 100 rows.
    """
    inputs, target = seen
    residuals = np.full((len(degrees), len(target)), np.nan)
    for row, degree in zip(residuals, degrees, strict=True):
        one = settings.set(DEGREE, degree)
        problem = Training.on(rows, *seen, expansion_of(one)).posed(one)[1]
        factored = spectrum(problem)
        if (factored.singular > CLEAR_RANK * factored.singular[:1]).all():
            slack = 1 - ((problem.design @ factored.covariance_root()) ** 2).sum(axis=1)
            np.divide(target - problem.design @ factored.weights(0.0), slack, out=row, where=slack > LEAST_SLACK)
    for index in counted(np.flatnonzero(np.isnan(residuals).any(axis=0)).tolist()):
        missing, others = np.isnan(residuals[:, index]), np.arange(len(target)) != index
        wanted = np.array(degrees)[missing].tolist()
        predicted = nested_outputs(rows, (inputs[others], target[others]), settings, wanted, inputs[[index]])
        residuals[missing, index] = target[index] - predicted[:, 0]
    return residuals


class ReducedFolds(NamedTuple):
    """Cross-validation's rows, reduced to triangles, from which any λ is fitted and scored without them.

    The R of a fold's QR has the same sums of squares as its rows, so it stands in for them in fitting and in scoring.
    The rounds lie along a first axis, after the fit to all the rows.
    """

    sizes: Vector
    held: Array
    seen: Array
    change: Array
    """From the design of all the rows to that which each round would standardize alone."""

    def errors(self, settings: Settings, lambdas: Sequence[float]) -> tuple[Vector, Matrix] | None:
        """The training error at each λ, and each fold's. None if the rank is in doubt.

        With the reduction, it is 3 to 5 times as fast as a fit for each fold, from 30 rows, and 20 times at 50,000.
        """
        sizes, held, seen, change = self
        width, sparse_path = change.shape[1], _sparse_path(settings)
        checkpoint(len(seen) * width**2 * (20.0 * width + 4 * len(lambdas)))
        designs, targets = seen[:, 1:width, :width] @ change, seen[:, 1:width, width]
        left, singular, right = np.linalg.svd(designs)
        if not (singular[:, -1] ** 2 + (0 if sparse_path else min(lambdas)) > (CLEAR_RANK * singular[:, 0]) ** 2).all():
            return None
        if sparse_path:
            rounds = (Problem(designs[index], targets[index], False, ()) for index in counted(range(len(seen))))
            weights = np.array([sparse_path.weights(one, settings, np.array(lambdas)) for one in rounds]) @ change.mT
        else:
            singular[singular <= RANK_TOLERANCE * singular[:, :1]] = 0  # as in a single fit
            gains = singular[:, None] / (singular[:, None] ** 2 + np.array(lambdas)[:, None])
            weights = (gains * (targets[:, None] @ left)) @ (right @ change.mT)
        weights[:, :, 0] += seen[:, :1, width] / seen[:, :1, 0]

        def squares(fits: Array, scored: Array) -> Array:
            misses = fits @ scored[..., :width].mT - scored[..., None, :, width]
            return np.asarray(np.vecdot(misses, misses))

        return squares(weights[0], seen[0]) / sizes.sum(), squares(weights[1:], held) / sizes[:, None]


def _sparse_path(settings: Settings) -> Path | None:
    return model_named(settings.model).path if settings.model in ("lasso", "elastic-net") else None


def fits_reduced_folds(settings: Settings, lambdas: Sequence[float]) -> bool:
    """Whether it is ridge, the lasso or the elastic net, with a penalty at each of these λ."""
    is_ridge = nested_lambda(settings.set(LAMBDA, lambdas[0])) == lambdas[0]
    return min(lambdas) > 0 and (is_ridge or _sparse_path(settings) is not None)


def reduce_folds(trained: Training, folds: Sequence[Indices]) -> ReducedFolds | None:
    """One pass over the training rows, which `folds` share out. None where that does not apply."""
    features, problem, sizes = trained.features, trained.problem, np.array([len(fold) for fold in folds])
    rows, width = problem.design.shape
    variables = features.terms.variables
    is_polynomial = len(variables) == 1 and variables[0].read is np.asarray and features.expansion.basis == "polynomial"
    is_usual = features.expansion.standardize and problem.free_intercept and is_polynomial
    is_tall = 1 < width < rows - sizes.max() and (len(folds) * width) ** 2 <= MOST_STACKED_CELLS
    if not (is_usual and is_tall):
        return None
    checkpoint((rows + len(folds) ** 2 * min(width, sizes.max())) * width * (20.0 + width))
    columns = np.vstack([problem.design.T, problem.target - problem.target.mean()])
    dealt = np.zeros((len(folds), width + 1, sizes.max()))  # a row of zeros changes no sum
    for own, fold in zip(dealt, folds, strict=True):
        own[:, : len(fold)] = columns.take(np.sort(fold), axis=1)
    held, is_seen = triangle(dealt.mT), 1 - np.eye(len(folds) + 1, len(folds), -1)
    seen = triangle((is_seen[:, :, None, None] * held).reshape(len(is_seen), -1, width + 1))
    with np.errstate(all="ignore"):  # a term may be constant in a fold
        change, magnified = _restandardizing(features, seen[:, :width, :width])
    return ReducedFolds(sizes, held, seen, change) if magnified < MOST_MAGNIFIED else None


def _restandardizing(features: Features, seen: Array) -> tuple[Array, float]:
    """For each triangle, the C for which design @ C holds the terms as its rows would standardize them alone.

    Also a bound on the factor by which that magnifies rounding.
    """

    def moments(columns: Array) -> tuple[Matrix, Matrix]:
        """The first row of a triangle that opens with the ones holds the means, and the rest the deviations."""
        return columns[:, 0] / seen[:, :1, 0], np.linalg.norm(columns[:, 1:], axis=1) / np.abs(seen[:, :1, 0])

    identity = np.eye(seen.shape[1])
    change = sizes = np.broadcast_to(identity, seen.shape)
    if powers := features.terms.powers.get(0):
        basis = powers.monomials
        # Back to plain powers of z, whose first are the inputs, and on to the powers of these rows' own z.
        to_powers = identity.copy()
        to_powers[0, 1:], to_powers[1:, 1:] = features.term_scaling.shift, np.diag(features.term_scaling.scale)
        shifts, scales = moments(seen @ to_powers[:, 1 : 1 + len(basis.is_plain)])
        to_own = np.array([basis.unscale(identity, *own) for own in zip(shifts, scales, strict=True)])
        change, sizes = to_powers @ to_own, np.abs(to_powers) @ np.abs(to_own)
    means, deviations = moments(seen @ change[:, :, 1:])
    standardized = (change[:, :, 1:] - change[:, :, :1] * means[:, None]) / deviations[:, None]
    return standardized, float((sizes[:, :, 1:].sum(axis=1) / deviations).max())

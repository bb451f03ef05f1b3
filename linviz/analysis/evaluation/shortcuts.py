"""Ways to the held-out predictions of least squares and ridge that spare a fit for each degree, row or fold."""

from collections.abc import Sequence

import numpy as np

from linviz.analysis.fitting.rows import Rows
from linviz.analysis.fitting.training import Training
from linviz.catalog import model_named
from linviz.catalog.common import BASIS, DEGREE, LAMBDA
from linviz.catalog.parameters import Settings
from linviz.catalog.regression import closed_form_lambda, spectrum
from linviz.core.arrays import Indices, Matrix, Vector
from linviz.core.features import Features
from linviz.core.monomials import Monomials
from linviz.core.nested_degrees import leading_fits, unique_polynomial_fits
from linviz.core.pacing import counted
from linviz.core.reduction import triangle
from linviz.core.ridge import Spectrum
from linviz.jobs.requests import expansion_of

LEAST_SLACK = 1e-4
"""Dividing by 1 − leverage magnifies rounding, so a row with less than this is refitted."""
MANY_ROWS = 500
"""For each term and each fold. With fewer, a fit for each fold is quick enough."""
CLEAR_RANK = 1e-6
"""With singular values below this share of the largest, leverages are inexact and one row could change the rank."""


def nested_lambda(settings: Settings) -> float | None:
    """The λ of least squares or ridge on polynomials, whose degrees are nested. None for any other fit."""
    return closed_form_lambda(model_named(settings.model), settings) if settings[BASIS] == "polynomial" else None


def nested_outputs(
    rows: Rows, seen: tuple[Matrix, Vector], settings: Settings, degrees: Sequence[int], inputs: Matrix
) -> Matrix:
    """The predictions at `inputs` for each degree, from one factorization."""
    lam, is_plain = nested_lambda(settings), rows.encoding.is_plain
    assert lam is not None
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


def ridge_fold_errors(
    trained: Training, settings: Settings, lambdas: Sequence[float], folds: Sequence[Indices]
) -> tuple[Vector, Matrix] | None:
    """The training error at each λ, and each fold's, in one pass over many rows. None where that does not apply.

    The R of a fold's QR has the same sums of squares as its rows, so it stands in for them in fitting and in scoring.
    `folds` share out the training rows.
    """
    features, problem = trained.features, trained.problem
    basis, (rows, width) = features.basis, problem.design.shape
    is_ridge = min(lambdas) > 0 and nested_lambda(settings.set(LAMBDA, lambdas[0])) == lambdas[0]
    is_usual = features.expansion.standardize and problem.free_intercept and isinstance(basis, Monomials)
    if not (is_ridge and is_usual and width > 1 and rows > MANY_ROWS * max(width, len(folds))):
        return None
    table = np.column_stack([problem.design, problem.target - problem.target.mean()])
    held = np.array([triangle(table.T.take(np.sort(fold), axis=1).T) for fold in counted(folds)])
    errors = []
    for index, scored in enumerate([np.vstack(list(held)), *held]):
        seen = triangle(np.vstack([own for fold, own in enumerate(held, start=1) if fold != index]))
        singular = np.linalg.svd(seen[:width, :width], compute_uv=False)
        if not singular[-1] > CLEAR_RANK * singular[0]:
            return None
        change = _restandardizing(features, seen[:width, :width])
        weights = Spectrum(seen[1:, :width] @ change, seen[1:, width]).path(np.array(lambdas)) @ change.T
        weights[:, 0] += seen[0, width] / seen[0, 0]
        misses = weights @ scored[:, :width].T - scored[:, width]
        errors.append(np.vecdot(misses, misses) / (len(folds[index - 1]) if index else rows))
    return errors[0], np.array(errors[1:])


def _restandardizing(features: Features, seen: Matrix) -> Matrix:
    """From the design of all training rows to the terms that the rows with this triangle would standardize alone."""

    def moments(columns: Matrix) -> tuple[Vector, Vector]:
        """The first row of a triangle that opens with the ones holds the means, and the rest the deviations."""
        return columns[0] / seen[0, 0], np.linalg.norm(columns[1:], axis=0) / abs(seen[0, 0])

    basis, change = features.basis, np.eye(len(seen))
    if isinstance(basis, Monomials) and basis.degree > 1:  # the powers are then those of another z
        change[0, 1:], change[1:, 1:] = features.term_scaling.shift, np.diag(features.term_scaling.scale)
        change = change @ basis.unscale(np.eye(len(seen)), *moments(seen @ change[:, 1 : 1 + len(basis.is_plain)]))
    means, deviations = moments(seen @ change[:, 1:])
    return np.asarray((change[:, 1:] - np.outer(change[:, 0], means)) / deviations)

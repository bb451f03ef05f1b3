"""Ways to the held-out predictions of least squares and ridge that spare a fit for each degree or for each row."""

from collections.abc import Sequence

import numpy as np

from linviz.analysis.fitting.rows import Rows
from linviz.analysis.fitting.training import Training
from linviz.catalog import model_named
from linviz.catalog.common import BASIS, DEGREE
from linviz.catalog.parameters import Settings
from linviz.catalog.regression import closed_form_lambda, spectrum
from linviz.core.arrays import Matrix, Vector
from linviz.core.monomials import Monomials
from linviz.core.nested_degrees import leading_fits, unique_polynomial_fits
from linviz.core.pacing import counted
from linviz.jobs.requests import expansion_of

LEAST_SLACK = 1e-4
"""Dividing by 1 − leverage magnifies rounding, so a row with less than this is refitted."""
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

"""A linear fit's coefficients as they are reported. This is apart from the fit, so that a drag never waits for it."""

import numpy as np

from linviz.analysis.fitting.fit import fit, training_for
from linviz.base.pacing import checkpoint
from linviz.catalog.families.regression import closed_form_lambda, spectrum
from linviz.core.arrays import Array
from linviz.core.regression.refinement import WORK_PER_CELL, error_bounds, raw_columns, refined
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest


@analysis
def exact_coefficients(request: FitRequest, digits: int | None = None) -> Array:
    """The intercept, then the coefficients in the data's own units: for least squares, to their last digits.

    If only so many `digits` are wanted and the plain solve is sure to have them, it is not refined.
    """
    solution, trained = fit(request).solution, training_for(request)
    problem = trained.posed(request.settings)[1]
    if closed_form_lambda(request.model, request.settings) != 0:
        return solution.coefficients
    factored = spectrum(problem)
    # A column of zeros, such as a level that only held-out rows have, leaves the other coefficients unique.
    if factored.rank < problem.design.any(axis=0).sum():
        return solution.coefficients
    checkpoint(problem.design.size * (2 * WORK_PER_CELL + factored.rank))
    root = factored.covariance_root()
    to_coefficients = solution.basis.coefficients(root)
    if digits:
        errors = error_bounds(trained.features.raw.expand(trained.inputs), problem.target, to_coefficients)
        if (errors < 10.0**-digits * np.abs(solution.coefficients)).all():
            return solution.coefficients
    columns = raw_columns(trained.features, trained.inputs)
    return refined(columns, problem.target, solution.coefficients, problem.design @ root, to_coefficients)

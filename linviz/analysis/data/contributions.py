"""How much each row and each basis function contributes to a fit."""

import numpy as np

from linviz.analysis.data.slices import Slice, curve_x, inputs_on
from linviz.analysis.fitting.fit import training_for
from linviz.analysis.fitting.training import Solution
from linviz.core.arrays import Matrix, Vector
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import FitRequest


@analysis
def row_weights(source: Job, request: FitRequest) -> Vector:
    """Each training row's weight in the solution, from 0 to 1. For a margin classifier, 1 marks a support vector."""
    solution: Solution = source.result()
    problem = training_for(request).posed(request.settings, request.start)[1]
    weigh = request.model.margin.support if request.model.margin else request.model.row_weights
    assert weigh is not None
    return np.asarray(weigh(problem, solution.settings, solution.step.weights), dtype=float)


@analysis
def weighted_terms(source: Job, at: Slice, left: float, right: float) -> tuple[Vector, Matrix]:
    """The intercept and each term times its coefficient, along x. The columns add up to the curve."""
    solution: Solution = source.result()
    x = curve_x(at, left, right)
    terms = np.column_stack([np.ones(len(x)), solution.features.terms.expand(inputs_on(at, x))])
    return x, terms * solution.features.term_coefficients(solution.weights)

"""How much each row and each basis function contributes to a fit."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.data.slices import Slice, inputs_on
from linviz.analysis.fitting.fit import training_for
from linviz.analysis.fitting.training import Solution
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Indices, Matrix, Vector
from linviz.core.kernel import Bumps, gaussian
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import FitRequest

TERM_POINTS, MOST_TERMS = 180, 100


@analysis
def row_weights(source: Job, request: FitRequest) -> Vector:
    """Each training row's weight in the solution, from 0 to 1. For a margin classifier, 1 marks a support vector."""
    solution: Solution = source.result()
    problem = training_for(request).posed(request.settings, request.start)[1]
    weigh = request.model.margin.support if request.model.margin else request.model.row_weights
    assert weigh is not None
    return np.asarray(weigh(problem, solution.settings, solution.step.weights), dtype=float)


class WeightedTerms(NamedTuple):
    """With the intercept, all the terms add up to the curve."""

    x: Vector
    intercept: float
    indices: Indices
    """Of the largest terms, in their own order."""
    curves: Matrix
    largest: float
    """The furthest that a term gets from 0 within the range of the training rows."""


@analysis
def weighted_terms(source: Job, request: FitRequest, at: Slice, left: float, right: float) -> WeightedTerms:
    """Each term times its coefficient, along x. A kernel model's terms are its bumps."""
    solution: Solution = source.result()
    trained = training_for(request).inputs[:, at.x]
    x = np.sort(np.append(np.linspace(left, right, TERM_POINTS), [trained.min(), trained.max()]))
    inputs, features, bumps = inputs_on(at, x), solution.features, solution.predictor
    checkpoint(20.0 * len(x) * len(solution.weights))
    if isinstance(bumps, Bumps):
        terms, weights = gaussian(features.design(inputs), bumps.centers, bumps.gamma), bumps.weights
    else:
        terms, weights = features.terms.expand(inputs), features.term_coefficients(solution.weights)
    curves = terms * weights[1:]
    sizes = np.nan_to_num(np.abs(curves[(trained.min() <= x) & (x <= trained.max())])).max(axis=0)
    indices = np.sort(np.argsort(-sizes)[: min(np.count_nonzero(sizes), MOST_TERMS)])
    return WeightedTerms(x, float(weights[0]), indices, curves[:, indices], float(sizes.max(initial=0)))

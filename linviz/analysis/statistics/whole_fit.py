"""Statistics of a whole unpenalized fit: adjusted R², the F test, deviances, AIC, BIC and variance inflation."""

import math
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import fit, spans_constant, training_for
from linviz.analysis.statistics.inference import uncertainty, unit_errors
from linviz.base.pacing import checkpoint, require_worker
from linviz.core.arrays import Vector
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest

SANDWICH = "With class weights, the standard errors are sandwich estimates and the deviances are weighted."


class WholeFit(NamedTuple):
    """The statistics of a fit; NaN where undefined."""

    adjusted_r2: float
    f: float
    f_p: float
    aic: float
    bic: float
    freedom: int
    """The residual degrees of freedom: n − rank."""
    tested: int
    """The degrees of freedom that F tests: the rank, less 1 if the columns span a constant."""


@analysis
def whole_fit(request: FitRequest) -> WholeFit:
    require_worker()  # importing SciPy would stall the window
    from scipy import special

    covariance, score = uncertainty(request), fit(request).scores["train"]
    rows, rank, ones = score.rows, covariance.root.shape[-1], int(spans_constant(request))
    freedom, tested, squares = rows - rank, rank - ones, (covariance.sigma or 0.0) ** 2 * (rows - rank)
    adjusted_r2 = f = f_p = deviance = math.nan
    if freedom and score.r2 is not None:
        adjusted_r2 = 1 - (1 - score.r2) * (rows - ones) / freedom
    if squares:
        deviance = rows * math.log(2 * math.pi * squares / rows) + rows
    if squares and tested and score.r2 is not None:
        target = training_for(request).problem.target
        total = float(np.sum((target - ones * target.mean()) ** 2))
        f = max(total - squares, 0.0) / tested / (squares / freedom)
        f_p = float(special.fdtrc(tested, freedom, f))
    estimated = rank + 1  # σ counts, as in R
    aic, bic = deviance + 2 * estimated, deviance + math.log(rows) * estimated
    return WholeFit(adjusted_r2, f, f_p, aic, bic, freedom, tested)


@analysis
def variance_inflation(request: FitRequest) -> Vector:
    """Each term's VIF, without the intercept. NaN for one that other terms can stand in for.

    1/(1 − R²) of a column on the others is its sum of squares times its entry on the diagonal of (XᵀX)⁻¹.
    """
    trained = training_for(request)
    checkpoint(30.0 * trained.problem.design.size)
    with np.errstate(over="ignore", invalid="ignore"):
        columns = trained.features.raw.expand(trained.inputs)
        if not request.through_origin:
            columns = columns - columns.mean(axis=0)
        inflation = (np.linalg.norm(columns, axis=0) * unit_errors(request)[1:, 0]) ** 2
    return np.where(np.isfinite(inflation), inflation, np.nan)


class GlmFit(NamedTuple):
    deviance: float
    null_deviance: float
    aic: float
    bic: float


@analysis
def deviances(request: FitRequest) -> GlmFit:
    """The statistics of a generalized linear model's whole fit."""
    rank, solution = uncertainty(request).root.shape[-1], fit(request).solution
    problem = training_for(request).posed(request.settings, request.start)[1]
    checkpoint(100.0 * len(problem.target) + problem.design.size)
    assert request.model.glm is not None
    deviance, null, likelihood = request.model.glm.deviances(problem, solution.settings, solution.step.weights)
    return GlmFit(deviance, null, 2 * rank - 2 * likelihood, math.log(len(problem.target)) * rank - 2 * likelihood)

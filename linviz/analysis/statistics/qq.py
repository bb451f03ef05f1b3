"""The training residuals in order, against those that normal noise would give."""

from statistics import NormalDist

import numpy as np

from linviz.analysis.data.slices import RowPositions
from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.statistics.inference import LEVEL
from linviz.analysis.statistics.influence import drawable_studentized, training_positions
from linviz.core.arrays import Vector
from linviz.core.notices import Refusal
from linviz.core.pacing import checkpoint
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest

NORMAL = NormalDist()
BAND_POINTS = 81


@analysis
def normal_quantiles(count: int) -> Vector:
    """At the shares (i − ½)/n."""
    checkpoint(600.0 * count)
    return np.array([NORMAL.inv_cdf((rank + 0.5) / count) for rank in range(count)])


def _scaled_residuals(request: FitRequest) -> Vector:
    """Studentized for least squares. Other models have no leverage, so theirs are z-scores."""
    if request.model.has_inference(request.settings):
        return drawable_studentized(request.exact)
    result, trained = fit(request), training_for(request)
    residuals = trained.problem.target - result.solution.outputs(trained.inputs)
    if not result.scores["train"].error or not 0 < residuals.std() < np.inf:
        raise Refusal("The training residuals do not vary, so there is no shape to set against the normal.")
    return np.asarray((residuals - residuals.mean()) / residuals.std(ddof=1))


@analysis
def against_normal(request: FitRequest) -> RowPositions:
    residuals = _scaled_residuals(request)
    checkpoint(150.0 * len(residuals))
    quantiles = np.empty(len(residuals))
    quantiles[np.argsort(residuals, kind="stable")] = normal_quantiles(len(residuals))
    return training_positions(request, quantiles, residuals)


@analysis
def normal_band(count: int) -> tuple[Vector, Vector]:
    """Quantiles z, and how far each may stray: the sample quantile at share p has the SD √(p(1 − p)/n)/φ(z)."""
    z = NORMAL.inv_cdf(1 - 0.5 / count) * np.linspace(-1, 1, BAND_POINTS)
    shares, densities = np.array([(NORMAL.cdf(value), NORMAL.pdf(value)) for value in z]).T
    return z, NORMAL.inv_cdf((1 + LEVEL) / 2) * np.sqrt(shares * (1 - shares) / count) / densities

"""The normal Q–Q plot of the training residuals."""

from statistics import NormalDist

import numpy as np

from linviz.analysis.data.slices import RowPositions
from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.statistics.inference import LEVEL
from linviz.analysis.statistics.influence import drawable_studentized, influence_if_added, training_positions
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Vector
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest, Sample

NORMAL = NormalDist()
BAND_POINTS = 81


@analysis
def normal_quantiles(count: int) -> Vector:
    """The standard normal quantiles at (i − ½)/n."""
    checkpoint(600.0 * count)
    return np.array([NORMAL.inv_cdf((rank + 0.5) / count) for rank in range(count)])


def _residuals(request: FitRequest) -> Vector:
    trained = training_for(request)
    return request.model.residuals(trained.problem.target, fit(request).solution.outputs(trained.inputs))


def _scaled_residuals(request: FitRequest) -> Vector:
    """Studentized residuals for least squares, and z-scores for models without leverage."""
    if request.model.is_least_squares:
        return drawable_studentized(request.exact)
    residuals = _residuals(request)
    if not fit(request).scores["train"].error or not 0 < residuals.std() < np.inf:
        raise Refusal("The training residuals do not vary, so there is no shape to set against the normal.")
    return np.asarray((residuals - residuals.mean()) / residuals.std(ddof=1))


@analysis
def qq_positions(request: FitRequest) -> RowPositions:
    residuals = _scaled_residuals(request)
    checkpoint(150.0 * len(residuals))
    quantiles = np.empty(len(residuals))
    quantiles[np.argsort(residuals, kind="stable")] = normal_quantiles(len(residuals))
    return training_positions(request, quantiles, residuals)


@analysis
def qq_positions_if_added(request: FitRequest, sample: Sample) -> RowPositions:
    """Where each row's residual would rank among those of the training rows."""
    rows, own = usable_rows(sample), np.sort(qq_positions(request).y)
    if request.model.is_least_squares:
        scaled = influence_if_added(request.exact, sample).y
    else:
        residuals = _residuals(request)
        added = request.model.residuals(rows.target, fit(request).solution.outputs(rows.inputs))
        scaled = (added - residuals.mean()) / residuals.std(ddof=1)
    checkpoint(150.0 * len(scaled))
    quantiles = normal_quantiles(len(own) + 1)[np.searchsorted(own, scaled)]
    return RowPositions(quantiles, scaled, rows.target, rows.ids, rows.sets)


@analysis
def normal_band(count: int) -> tuple[Vector, Vector]:
    """Quantiles z, and how far each may stray: the sample quantile at share p has the SD √(p(1 − p)/n)/φ(z)."""
    z = NORMAL.inv_cdf(1 - 0.5 / count) * np.linspace(-1, 1, BAND_POINTS)
    shares, densities = np.array([(NORMAL.cdf(value), NORMAL.pdf(value)) for value in z]).T
    return z, NORMAL.inv_cdf((1 + LEVEL) / 2) * np.sqrt(shares * (1 - shares) / count) / densities

"""Leverage, studentized residuals and Cook's distances of a least-squares fit."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.data.slices import RowPositions
from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.statistics.inference import NO_FREEDOM, leverage, leverage_at, uncertainty
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Vector
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest, Sample
from linviz.scene.tables.table import TRAIN

ROUNDING = 1e-12
"""Below this share, 1 − h or the sum of squares without one row is rounding error."""
MIN_DRAWN_INFINITY = 5.0
"""An infinite studentized residual is drawn at least this far out, and beyond all the others."""


class Influence(NamedTuple):
    """Each training row's influence. The last two are NaN at leverage 1, and everywhere if there is a `reason`."""

    leverage: Vector
    studentized: Vector
    """Infinite where the fit without that row is exact."""
    cooks_distance: Vector
    reason: str


@analysis
def influence(request: FitRequest) -> Influence:
    """Computed without refitting: leaving a row out lowers the sum of squares by e²/(1 − h)."""
    covariance, hat_values, trained = uncertainty(request), leverage(request), training_for(request)
    undefined = np.full(len(hat_values), np.nan)
    if covariance.sigma is None or covariance.freedom is None:
        return Influence(hat_values, undefined, undefined, NO_FREEDOM)
    if not covariance.sigma:
        return Influence(hat_values, undefined, undefined, "The fit is exact, so there are no residuals to judge.")
    checkpoint(40.0 * len(hat_values))
    residuals = trained.problem.target - fit(request).solution.outputs(trained.inputs)
    one_minus_h = np.where(1 - hat_values > ROUNDING, 1 - hat_values, np.nan)
    standardized = residuals / (covariance.sigma * np.sqrt(one_minus_h))
    cooks = standardized**2 * hat_values / (max(covariance.root.shape[-1], 1) * one_minus_h)
    if covariance.freedom == 1:
        return Influence(hat_values, undefined, cooks, "Without any one row the fit would be exact. Add more points.")
    return Influence(hat_values, _studentized(standardized, covariance.freedom), cooks, "")


def _studentized(standardized: Vector, freedom: int) -> Vector:
    """Convert internally studentized residuals to externally studentized ones."""
    left = freedom - standardized**2
    with np.errstate(divide="ignore"):
        return np.asarray(standardized * np.sqrt((freedom - 1) / np.where(left < ROUNDING * freedom, 0.0, left)))


def cooks_contour(request: FitRequest, distance: float, leverages: Vector) -> Vector:
    """The studentized residual at which a row of each leverage has this Cook's distance. NaN where none has."""
    covariance = uncertainty(request)
    standardized = np.sqrt(distance * covariance.root.shape[-1] * (1 - leverages) / leverages)
    heights = _studentized(standardized, covariance.freedom or 1)
    return np.where(np.isfinite(heights), heights, np.nan)


def drawable_studentized(request: FitRequest) -> Vector:
    """Studentized residuals made finite: 0 at leverage 1, and beyond all others where infinite."""
    found = influence(request)
    if found.reason:
        raise Refusal(found.reason)
    far = max(1.5 * np.abs(found.studentized[np.isfinite(found.studentized)]).max(initial=0), MIN_DRAWN_INFINITY)
    return np.nan_to_num(found.studentized, posinf=far, neginf=-far)


def training_positions(request: FitRequest, x: Vector, y: Vector) -> RowPositions:
    rows = usable_rows(request.sample)
    at = rows.of_set(TRAIN)
    return RowPositions(x, y, rows.target[at], rows.ids[at], rows.sets[at])


@analysis
def against_leverage(request: FitRequest) -> RowPositions:
    return training_positions(request, influence(request).leverage, drawable_studentized(request))


@analysis
def influence_if_added(request: FitRequest, sample: Sample) -> RowPositions:
    """The leverage and studentized residual that each row would have, were it added to the training rows alone.

    With q = xᵀ(XᵀX)⁻¹x they are q/(1 + q) and its residual over σ̂√(1 + q), by the Sherman–Morrison formula.
    """
    rows, sigma = usable_rows(sample), uncertainty(request).sigma or np.nan
    q = leverage_at(request, rows.inputs)
    prediction_errors = rows.target - fit(request).solution.outputs(rows.inputs)
    return RowPositions(q / (1 + q), prediction_errors / (sigma * np.sqrt(1 + q)), rows.target, rows.ids, rows.sets)

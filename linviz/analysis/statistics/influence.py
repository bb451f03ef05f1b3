"""How far each training row lies from a least-squares fit, and how hard it pulls on it."""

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
"""What is left of 1 − h, or of the sum of squares without one row, is rounding if it is a smaller share than this."""
OFF_THE_SCALE = 5.0
"""An infinite studentized residual is drawn at least this far out, and beyond all the others."""


class Influence(NamedTuple):
    """For each training row. Both measures are NaN at leverage 1, and everywhere if there is a `reason`."""

    leverage: Vector
    studentized: Vector
    """Infinite where the fit without that row is exact."""
    cooks_distance: Vector
    reason: str


@analysis
def influence(request: FitRequest) -> Influence:
    """From the one fit: leaving a row out lowers the sum of squares by e²/(1 − h)."""
    spread, pull, trained = uncertainty(request), leverage(request), training_for(request)
    undefined = np.full(len(pull), np.nan)
    if spread.sigma is None or spread.freedom is None:
        return Influence(pull, undefined, undefined, NO_FREEDOM)
    if not spread.sigma:
        return Influence(pull, undefined, undefined, "The fit is exact, so there are no residuals to judge.")
    checkpoint(40.0 * len(pull))
    residuals = trained.problem.target - fit(request).solution.outputs(trained.inputs)
    slack = np.where(1 - pull > ROUNDING, 1 - pull, np.nan)
    standardized = residuals / (spread.sigma * np.sqrt(slack))
    cooks = standardized**2 * pull / (max(spread.root.shape[-1], 1) * slack)
    if spread.freedom == 1:
        return Influence(pull, undefined, cooks, "Without any one row the fit would be exact. Add more points.")
    return Influence(pull, _studentized(standardized, spread.freedom), cooks, "")


def _studentized(standardized: Vector, freedom: int) -> Vector:
    """From residuals over σ̂√(1 − h), to the same over the σ̂ of the fit without that row."""
    left = freedom - standardized**2
    with np.errstate(divide="ignore"):
        return np.asarray(standardized * np.sqrt((freedom - 1) / np.where(left < ROUNDING * freedom, 0.0, left)))


def cooks_contour(request: FitRequest, distance: float, leverages: Vector) -> Vector:
    """The studentized residual at which a row of each leverage has this Cook's distance. NaN where none has."""
    spread = uncertainty(request)
    standardized = np.sqrt(distance * spread.root.shape[-1] * (1 - leverages) / leverages)
    heights = _studentized(standardized, spread.freedom or 1)
    return np.where(np.isfinite(heights), heights, np.nan)


def drawable_studentized(request: FitRequest) -> Vector:
    """A row of leverage 1 has no residual and lies at 0. An infinite one lies beyond the rest."""
    found = influence(request)
    if found.reason:
        raise Refusal(found.reason)
    far = max(1.5 * np.abs(found.studentized[np.isfinite(found.studentized)]).max(initial=0), OFF_THE_SCALE)
    return np.nan_to_num(found.studentized, posinf=far, neginf=-far)


def training_positions(request: FitRequest, x: Vector, y: Vector) -> RowPositions:
    rows = usable_rows(request.sample)
    at = rows.of_set(TRAIN)
    return RowPositions(x, y, rows.target[at], rows.ids[at], rows.sets[at])


@analysis
def against_leverage(request: FitRequest) -> RowPositions:
    return training_positions(request, influence(request).leverage, drawable_studentized(request))


@analysis
def if_taken_in(request: FitRequest, sample: Sample) -> RowPositions:
    """The leverage and studentized residual that each row would have, were it added to the training rows alone.

    With q = xᵀ(XᵀX)⁻¹x they are q/(1 + q) and its miss over σ̂√(1 + q), by the Sherman–Morrison formula.
    """
    rows, sigma = usable_rows(sample), uncertainty(request).sigma or np.nan
    reach = leverage_at(request, rows.inputs)
    misses = rows.target - fit(request).solution.outputs(rows.inputs)
    return RowPositions(reach / (1 + reach), misses / (sigma * np.sqrt(1 + reach)), rows.target, rows.ids, rows.sets)

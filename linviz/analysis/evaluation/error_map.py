"""Held-out error over two settings at once: an error curve along one for each value of the other."""

from dataclasses import dataclass

import numpy as np

from linviz.analysis.evaluation.validation import TIED_ERRORS, Folds, Scoring, error_curve, simplicity, tuned
from linviz.base.notices import Refusal
from linviz.base.pacing import counted, require_worker
from linviz.core.arrays import Matrix, Vector
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest


@dataclass(frozen=True, eq=False)
class ErrorMap:
    x: Vector
    y: Vector
    errors: Matrix
    """A row for each y, which is NaN if the model cannot be fitted there."""
    standard_errors: Matrix
    best: tuple[int, int]
    """Its row and its column. A tie goes to the simpler model."""
    method: str
    scoring: Scoring


@analysis
def error_map(
    request: FitRequest,
    names: tuple[str, str],
    x: tuple[float, ...],
    y: tuple[float, ...],
    folds: Folds,
    asked: Scoring | None,
) -> ErrorMap:
    """Each row is an analysis of its own, so a finer map reuses those of a coarser one."""
    require_worker()
    across, up = (tuned(request.model, name) for name in names)
    errors, spreads = np.full((2, len(y), len(x)), np.nan)
    curves, refusals = {}, []
    for row in counted(range(len(y))[:: -simplicity(up)]):
        try:
            curves[row] = error_curve(request.setting(up, y[row]).across(across), across.name, x, folds, asked)
            errors[row], spreads[row] = curves[row].validation, curves[row].standard_error
        except Refusal as refusal:
            refusals.append(refusal)
    if not curves:
        raise refusals[0]
    lowest = {row: errors[row, curve.best] for row, curve in curves.items()}  # the simplest first
    row = next(row for row, error in lowest.items() if error <= min(lowest.values()) * (1 + TIED_ERRORS))
    best = curves[row]
    return ErrorMap(np.array(x), np.array(y), errors, spreads, (row, best.best), best.method, best.scoring)

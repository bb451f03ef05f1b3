"""The matrices behind least squares and ridge: XᵀX + λI, and the hat matrix."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.fitting.rows import usable_rows
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix, Vector
from linviz.core.regression.ridge import Spectrum
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest
from linviz.scene.tables.table import TRAIN

MOST_COLUMNS = 300
MOST_HAT_ROWS = 500


class NormalEquations(NamedTuple):
    penalties: Vector
    """The diagonal of λI, with its 0 for a free intercept."""
    matrix: Matrix
    """XᵀX + λI"""
    right_side: Vector
    eigenvalues: Vector
    """The eigenvalues of `matrix`, in descending order."""
    rank: int


class Hat(NamedTuple):
    """Rows and columns are the training rows: by rising x if there is one feature, else as in the table."""

    matrix: Matrix
    ids: Vector
    fitted: Vector


def _diagonal(request: FitRequest) -> float:
    assert request.model.normal_equations is not None
    return request.model.normal_equations(request.settings)


@analysis
def normal_equations(request: FitRequest) -> NormalEquations:
    problem = training_for(request).problem
    design, width = problem.design, problem.design.shape[1]
    if width > MOST_COLUMNS:
        raise Refusal(f"XᵀX is worked out for up to {MOST_COLUMNS} terms, and this fit has {width:,}.")
    checkpoint(6.0 * (len(design) + width) * width**2)
    penalties = np.full(width, _diagonal(request))
    penalties[: int(problem.free_intercept)] = 0.0
    # The small eigenvalues would drown in the rounding of XᵀX; the singular values of its root keep them.
    eigenvalues = np.linalg.svd(np.vstack([design, np.diag(np.sqrt(penalties))]), compute_uv=False) ** 2
    rank = width if (known := fit(request).facts.get("rank")) is None else int(known)
    eigenvalues[rank:] = 0.0
    matrix = design.T @ design + np.diag(penalties)
    return NormalEquations(penalties, matrix, design.T @ problem.target, eigenvalues, rank)


@analysis
def hat(request: FitRequest) -> Hat:
    """The hat matrix: column j is the fit to targets that are 1 in row j and 0 elsewhere."""
    trained, rows = training_for(request), usable_rows(request.sample)
    count = len(trained.inputs)
    if count > MOST_HAT_ROWS:
        raise Refusal(
            f"The hat matrix has a cell for every pair of training rows, so it is limited to {MOST_HAT_ROWS} rows. "
            f"There are {count:,}."
        )
    problem = trained.posed(request.settings)[1]
    order = np.argsort(trained.inputs[:, 0], kind="stable") if trained.inputs.shape[1] == 1 else np.arange(count)
    design = problem.design[order]
    checkpoint(count * (4.0 * design.size + 20 * count))
    matrix = design @ Spectrum(design, np.eye(count), problem.free_intercept).weights(_diagonal(request))
    return Hat(matrix, rows.ids[rows.sets == TRAIN][order], matrix @ problem.target[order])

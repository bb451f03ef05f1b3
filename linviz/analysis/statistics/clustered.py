"""Standard errors for rows that come in groups, such as repeated measurements of one subject."""

import math
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.fitting.units import training_units
from linviz.analysis.statistics.inference import inference, uncertainty
from linviz.base.pacing import checkpoint, require_worker
from linviz.core.arrays import Array, Matrix
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest

ROUNDING = 1e-8
"""Below this share of the classical error, a clustered one is 0: its term only tells the groups apart."""
FEW_GROUPS = 30


class Clustered(NamedTuple):
    standard_errors: Matrix
    p: Matrix
    half_widths: Matrix
    root: Array
    """Of the weights' covariance, shaped like the classical one."""
    groups: int
    note: str


@analysis
def clustered(request: FitRequest) -> Clustered | None:
    """Cluster-robust errors with Stata's small-sample factor, as in statsmodels. None without groups."""
    if not request.dealing.groups or (units := training_units(request.sample)) is None:
        return None
    require_worker()  # importing SciPy would stall the window
    from scipy import special

    classical, solution = inference(request), fit(request).solution
    groups = np.unique(units, return_inverse=True)[1]
    count, rows, rank = int(groups.max()) + 1, len(groups), uncertainty(request).root.shape[-1]
    problem = training_for(request).posed(request.settings, request.start)[1]
    checkpoint(10.0 * rows * rank)
    assert request.model.inference is not None
    root = request.model.inference.clustered(problem, solution.settings, solution.step.weights, groups)
    factor = count / (count - 1) * (rows - 1) / (rows - rank) if count > 1 and rows > rank else math.nan
    errors = math.sqrt(factor) * np.linalg.norm(solution.basis.coefficients(root), axis=-1)[-len(classical.terms) :]
    errors[~(errors > ROUNDING * classical.standard_errors) | np.isnan(classical.p_values)] = math.nan
    sizes = abs(classical.estimates / errors)
    tails = special.ndtr(-sizes) if classical.freedom is None else special.stdtr(count - 1, -sizes)
    widths = errors * (special.ndtri(0.975) if classical.freedom is None else special.stdtrit(count - 1, 0.975))
    note = f"Rows of one “{request.dealing.groups}” are not independent, so go by the clustered columns"
    caveat = " With so few, even these errors can be too small." if count < FEW_GROUPS else ""
    return Clustered(errors, 2 * tails, widths, math.sqrt(factor) * root, count, f"{note} (groups: {count:,}).{caveat}")

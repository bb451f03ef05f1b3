"""The best subset of each size, with the numbers that choose among the sizes."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import training_for
from linviz.catalog.models.best_subset import by_size
from linviz.core.arrays import Mask, Vector
from linviz.core.regression.best_subset import ZERO_LOSS
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest


class SubsetTable(NamedTuple):
    """Each array has an entry for each size, from 0."""

    terms: tuple[str, ...]
    members: Mask
    """A column for each term."""
    rss: Vector
    bic: Vector
    """NaN for an exact fit, whose likelihood has no bound."""
    is_exact: bool


@analysis
def subset_table(request: FitRequest) -> SubsetTable:
    trained = training_for(request)
    found, rows = by_size(trained.problem, request.settings), len(trained.problem.target)
    free = int(trained.features.expansion.has_ones)
    terms = trained.features.design_names()[free:]
    rss, coefficients = 2 * found.losses, free + np.arange(len(found.losses))
    variance = np.where(rss > ZERO_LOSS * rss[0], rss / rows, np.nan)
    # As R counts it: σ is a parameter too.
    bic = rows * np.log(2 * np.pi * variance) + rows + np.log(rows) * (coefficients + 1)
    return SubsetTable(tuple(terms), found.members[:, free:], rss, bic, found.is_exact)

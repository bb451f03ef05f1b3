"""How the coefficients of any linear model vary over bootstraps of its training rows."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.fitting.units import training_units
from linviz.analysis.statistics.inference import LEVEL, is_undetermined
from linviz.analysis.weights.two_classes import shown_weights
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint, counted
from linviz.catalog.families.regression import spectrum
from linviz.core.arrays import Array
from linviz.core.steps import last
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest
from linviz.scene.splits import bootstrap_rows

BOOTSTRAPS = 200
"""Enough for a standard error to within about 5%."""
MIN_BOOTSTRAPS = 20
UNIDENTIFIED_CODES = frozenset({"rank-deficient", "separable"})
"""The notices of a fit whose coefficients the rows do not determine."""


class Spread(NamedTuple):
    """Bootstrap standard errors and percentile intervals, each shaped like the estimates."""

    standard_error: Array
    low: Array
    high: Array

    @staticmethod
    def of(samples: Array) -> "Spread":
        low, high = np.quantile(samples, [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0)
        return Spread(samples.std(axis=0, ddof=1), low, high)


class Bootstrap(NamedTuple):
    weights: Array
    """Each bootstrap's weights on the design, along a new first axis. For two classes, their difference."""
    of_weights: Spread
    of_coefficients: Spread
    """In the data's own units, the intercept first. NaN for an aliased coefficient."""

    @property
    def description(self) -> str:
        if len(self.weights) == BOOTSTRAPS:
            return f"{BOOTSTRAPS} bootstraps"
        return f"{len(self.weights)} of {BOOTSTRAPS} bootstraps (the rest have no single fit)"


@analysis
def bootstrap(request: FitRequest) -> Bootstrap:
    """Rows of the design are drawn, so scaling, knots and δ stay fixed and each coefficient keeps its meaning."""
    result, model = fit(request), request.model
    solution, whole = result.solution, training_for(request).posed(request.settings)[1]
    noticed = {notice.code for notice in result.notices}
    disqualifying = UNIDENTIFIED_CODES - noticed
    checkpoint(BOOTSTRAPS * 2e5)  # even the smallest fit takes a fifth of a millisecond
    solutions, units = [], training_units(request.sample)
    for seed in counted(range(BOOTSTRAPS)):
        drawn = bootstrap_rows(len(whole.target), units, seed)
        drawn.sort()  # rows are read much faster in order
        problem = replace(whole, design=whole.design[drawn], target=whole.target[drawn], memo={})
        if whole.classes and len(np.unique(problem.target)) < len(whole.classes):
            continue
        step = last(model.steps(problem, solution.settings))
        if disqualifying.isdisjoint(notice.code for notice in model.notices(problem, solution.settings, step)):
            solutions.append(replace(solution, step=step))
    if len(solutions) < MIN_BOOTSTRAPS:
        raise Refusal("Too few bootstraps of these rows determine every coefficient. Add points, or use fewer terms.")
    weights = np.array([one.weights for one in solutions])
    coefficients = np.array([one.coefficients for one in solutions])
    if "rank-deficient" in noticed and (null_space := spectrum(whole).null_space()).size:
        # How these vary shows only the rule that picks one of many equally good fits.
        coefficients[:, is_undetermined(solution, spectrum(whole).covariance_root(), null_space)] = np.nan
    weights, coefficients = shown_weights(weights, whole.classes), shown_weights(coefficients, whole.classes)
    return Bootstrap(weights, Spread.of(weights), Spread.of(coefficients))

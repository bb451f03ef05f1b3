"""The deviance, null deviance and AIC of an unpenalized classifier."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.statistics.inference import uncertainty
from linviz.base.pacing import checkpoint
from linviz.catalog.abilities.class_weights import loss_weights
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest

SANDWICH = "With class weights, the standard errors are sandwich estimates and the deviances are weighted."


class Deviances(NamedTuple):
    deviance: float
    null_deviance: float
    """The deviance with only an intercept or, without one, with equal probabilities."""
    aic: float


@analysis
def deviances(request: FitRequest) -> Deviances:
    rank, loss = uncertainty(request).root.shape[-1], fit(request).loss
    assert loss is not None
    problem = training_for(request).problem
    checkpoint(20.0 * len(problem.target))
    totals = np.bincount(problem.labels, loss_weights(problem, request.settings))
    shares = np.full(len(totals), 1 / len(totals)) if request.through_origin else totals / totals.sum()
    return Deviances(2 * loss, float(-2 * totals @ np.log(shares)), 2 * loss + 2 * rank)

"""A model with a link, a loss and a score of its own, which shows that nothing outside a model need know of them."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import xlogy

from linviz.catalog.abilities.linear import LINEAR, Link
from linviz.catalog.abilities.losses import Loss
from linviz.catalog.abilities.paths import Path, warm_started
from linviz.catalog.abilities.penalties import HALF_SQUARED
from linviz.catalog.common import FEATURES, OPTIONAL_LAMBDA
from linviz.catalog.families.linear_classifier import squared_penalty_range
from linviz.catalog.families.scripting import estimator
from linviz.catalog.model import Model
from linviz.core.class_scores import NormPenalty
from linviz.core.newton import newton_steps
from linviz.core.smooth_loss import Evaluation, SmoothLoss


def deviance(means, counts):
    return 2 * (xlogy(counts, counts / means) - counts + means)


class HalfDeviance(SmoothLoss):
    def __init__(self, problem):
        self.design, self.counts = problem.design, problem.target

    def evaluate(self, weights):
        means = np.exp(self.design @ weights).T
        return Evaluation(deviance(means, self.counts).sum() / 2, means)

    def slopes(self, means):
        return means - self.counts

    def curvature_roots(self, means):
        return np.sqrt(means)[None]


def steps(problem, settings):
    start = np.zeros(problem.design.shape[1]) if problem.start is None else problem.start
    penalty = NormPenalty(settings[OPTIONAL_LAMBDA] / 2, problem.free_intercept)
    for step in newton_steps(HalfDeviance(problem), penalty, start[:, None]):
        yield replace(step, weights=step.weights[:, 0])


POISSON = Model(
    name="test-poisson",
    title="Poisson regression",
    task="regression",
    order=9,
    summary="Makes the logarithm of the expected count linear.",
    parameters=(OPTIONAL_LAMBDA, *FEATURES),
    knob=OPTIONAL_LAMBDA,
    loss=Loss(lambda problem, _, weights: HalfDeviance(problem).evaluate(weights).loss, latex=r"\frac{1}{2}D(\beta)"),
    penalty=HALF_SQUARED,
    linear=LINEAR._replace(link=Link(np.exp, "log ŷ", "np.exp({})")),
    deviance=deviance,
    solver=steps,
    path=Path(partial(warm_started, steps), squared_penalty_range),
    script=lambda problem, settings: estimator(
        problem, f'PoissonRegressor(alpha={settings[OPTIONAL_LAMBDA]} / len(y), solver="newton-cholesky", tol=1e-10)'
    ),
)

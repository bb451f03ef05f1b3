"""Ridge read as Bayes' rule: the prior N(0, σ²/λ I) times the likelihood is the posterior N(β̂, σ²(XᵀX + λI)⁻¹)."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from linviz.analysis.data.slices import Slice, inputs_on
from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.weights.weight_plane import Pair
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.catalog.common import LAMBDA
from linviz.catalog.families.regression import spectrum
from linviz.core.arrays import Matrix, Vector
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest

DRAWS = 30
MOST_TERMS = 500
LEAST_FREEDOM = 1e-6
"""Residual degrees of freedom below this are rounding error."""
FLAT = 1e-12
"""A direction whose singular value is a smaller share of the largest is one that the data says nothing about."""
CURVE_POINTS = 160


class Gaussian(NamedTuple):
    """A normal distribution over two weights."""

    mean: Vector
    directions: Matrix
    """The axes of its ellipses, as rows."""
    deviations: Vector
    """The SD along each; infinite where it is flat."""

    def outline(self, share: float, cutoff: float) -> Matrix:
        """The ellipse that holds this share of it. One that is flat in a direction is a band, cut off at `cutoff`."""
        if np.isinf(self.deviations).any():
            radius = NormalDist().inv_cdf((1 + share) / 2)
            shape = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)])
        else:
            angles = np.linspace(0, 2 * np.pi, 121)
            radius, shape = math.sqrt(-2 * math.log(1 - share)), np.column_stack([np.cos(angles), np.sin(angles)])
        return np.asarray(self.mean + (shape * np.minimum(radius * self.deviations, cutoff)) @ self.directions)


class Marginals(NamedTuple):
    prior: Gaussian
    likelihood: Gaussian
    """The likelihood with the other weights integrated over their prior, so that prior × likelihood = posterior."""
    posterior: Gaussian


def noise_level(request: FitRequest, sigma: float) -> float:
    """The σ that the user set or, for 0, the root of RSS/(n − effective degrees of freedom)."""
    score = fit(request).scores["train"]
    if sigma:
        return sigma
    freedom = score.rows - spectrum(training_for(request).problem).degrees_of_freedom(request.settings[LAMBDA])
    if freedom < LEAST_FREEDOM or not score.error:
        raise Refusal("No residual is left to estimate the noise from. Set σ, or add points.")
    return math.sqrt(score.error * score.rows / freedom)


@analysis
def _data_r_factor(request: FitRequest) -> Matrix:
    """The R of [X y] = QR, which stands in for the rows at every λ."""
    problem = training_for(request).problem
    width = problem.design.shape[1]
    if width > MOST_TERMS:
        raise Refusal(f"The posterior is limited to {MOST_TERMS} terms. Lower the degree or choose fewer features.")
    checkpoint(3.0 * problem.design.size * (width + 4))
    return np.asarray(np.linalg.qr(np.column_stack([problem.design, problem.target]), mode="r"))


def _augmented_rows(request: FitRequest) -> tuple[Matrix, Matrix]:
    """The data, and the prior as one more row for each weight. A free intercept has a flat prior: a row of zeros."""
    data, problem = _data_r_factor(request.across(LAMBDA)), training_for(request).problem
    width = problem.design.shape[1]
    checkpoint(6.0 * width**3)
    if not request.settings[LAMBDA] and spectrum(problem).rank < width:
        raise Refusal("At λ = 0 the prior is flat, and these points do not pin down every weight. Raise λ.")
    prior = math.sqrt(request.settings[LAMBDA]) * np.eye(width, width + 1)
    prior[: int(problem.free_intercept)] = 0
    return data, prior


def _gaussian(rows: Matrix, sigma: float) -> Gaussian:
    """The density that is proportional to exp(−‖Aw − b‖²/2σ²), from the rows of [A b]."""
    left, singular, directions = np.linalg.svd(rows[:, :2], full_matrices=False)
    is_flat = singular <= FLAT * singular[0]
    gains = 1 / np.where(is_flat, np.inf, singular)
    return Gaussian((gains * (rows[:, 2] @ left)) @ directions, directions, np.where(is_flat, np.inf, sigma * gains))


@analysis
def marginals(request: FitRequest, pair: Pair, sigma: float) -> Marginals:
    """The marginal prior, likelihood and posterior of two weights, from the last rows of a QR's R."""
    sigma, (data, prior) = noise_level(request, sigma), _augmented_rows(request)
    others = [column for column in range(len(prior)) if column not in pair.columns]
    last = [*pair.columns, len(prior)]
    stacked = np.vstack([data, prior[others], np.zeros((2, len(prior) + 1))])
    likelihood = np.asarray(np.linalg.qr(stacked[:, others + last], mode="r"))[len(others) :, len(others) :]
    own = prior[np.ix_(pair.columns, last)]
    return Marginals(*(_gaussian(rows, sigma) for rows in (own, likelihood, np.vstack([own, likelihood]))))


@analysis
def drawn_weights(request: FitRequest, sigma: float) -> Matrix:
    """Posterior draws, one per column. The random numbers are fixed, so the draws vary smoothly with λ."""
    sigma, rows = noise_level(request, sigma), np.vstack(_augmented_rows(request))
    width = rows.shape[1] - 1
    triangle = np.asarray(np.linalg.qr(rows, mode="r"))[:width]
    triangle *= np.sign(np.diag(triangle))[:, None]
    noise = sigma * np.random.default_rng(0).standard_normal((width, DRAWS))
    return np.asarray(np.linalg.solve(triangle[:, :width], triangle[:, width:] + noise))


@analysis
def drawn_curves(request: FitRequest, sigma: float, at: Slice, left: float, right: float) -> tuple[Vector, Matrix]:
    x = np.linspace(left, right, CURVE_POINTS)
    weights = drawn_weights(request, sigma)
    return x, training_for(request).features.design(inputs_on(at, x)) @ weights

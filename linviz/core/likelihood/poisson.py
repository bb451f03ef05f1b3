"""Poisson regression: the logarithm of the expected count is linear in the weights."""

import math

import numpy as np

from linviz.base.notices import Refusal
from linviz.base.numbers import number
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.smooth_loss import Evaluation, SmoothLoss
from linviz.core.steps import Status

MAX_LOG_MEAN = 230.0
"""Means stay between 10⁻¹⁰⁰ and 10¹⁰⁰, so that a wild curve overflows neither them nor their squares."""
VANISHED_MOVE = 0.01
"""Newton's last move changes no log mean by this much at a minimum. Without a minimum it lowers some by about 1."""
MAX_GAMMA_SHAPE = 1e7
"""Beyond this a negative binomial is a Poisson, and SciPy's quantiles lose their digits."""


def means_of(log_means: Array) -> Array:
    return np.asarray(np.exp(np.clip(log_means, -MAX_LOG_MEAN, MAX_LOG_MEAN)))


def check_counts(counts: Vector) -> None:
    if counts.min(initial=0) < 0:
        raise Refusal(f"Poisson regression is for counts, and the target has a negative value: {number(counts.min())}.")


def deviance(means: Array, counts: Vector) -> Array:
    """Each row's 2(y log(y/μ) − y + μ), in which 0 log 0 is 0."""
    check_counts(counts)
    ratios = np.where(counts > 0, counts / means, 1.0)
    return np.asarray(np.maximum(2 * (counts * np.log(ratios) - counts + means), 0.0))


def saturated_loss(counts: Vector) -> float:
    """Σ exp(η) − yη where every mean equals its count. The loss is this plus half of the deviance."""
    positive = counts[counts > 0]
    return float(positive @ (1 - np.log(positive)))


def log_likelihood(means: Vector, counts: Vector) -> float:
    values, repeats = np.unique(counts, return_counts=True)
    log_factorials = repeats @ np.array([math.lgamma(value + 1) for value in values.tolist()])
    return float(counts @ np.log(means) - means.sum() - log_factorials)


def predictive_quantile(share: float, means: Vector, log_errors: Vector) -> Vector:
    """A new count's quantile. A mean with this standard error is taken as gamma, which gives a negative binomial."""
    from scipy import special

    shape = 1 / np.maximum(log_errors**2, 1 / MAX_GAMMA_SHAPE)
    return np.asarray(np.ceil(special.nbdtrik(share, shape, shape / (shape + means))))


class HalfDeviance(SmoothLoss):
    """Σ exp(ηᵢ) − yᵢηᵢ, less its saturated value, so that it is never negative."""

    def __init__(self, design: Matrix, counts: Vector) -> None:
        super().__init__(design)
        self.counts = counts

    def evaluate(self, weights: Matrix) -> Evaluation:
        means = means_of(self.design @ weights).T
        return Evaluation(float(deviance(means, self.counts).sum()) / 2, means)

    def slopes(self, fitted: Matrix) -> Matrix:
        return fitted - self.counts

    def curvature_roots(self, fitted: Matrix) -> Array:
        return np.sqrt(fitted)[None]

    def unpenalized_status(self, move: Matrix) -> Status:
        """Where some weights touch only counts of 0, lowering those means gains for ever."""
        changes = (self.design @ move)[:, 0]
        is_endless = changes[self.counts == 0].min(initial=0) < -VANISHED_MOVE
        return "separable" if is_endless else "converged"

    def null_weights(self) -> Matrix:
        """The weights nearest to a constant mean, for a design of orthogonal columns."""
        log_mean = math.log(self.counts.mean() or 1.0)
        return np.asarray(log_mean * self.design.sum(axis=0) / (self.design**2).sum(axis=0))[:, None]

    def covariance_root(self, means: Vector) -> Matrix:
        """L such that LLᵀ = (XᵀWX)⁻¹ with W = diag(μ), from a QR factorization. The design must have full rank."""
        return np.linalg.inv(np.linalg.qr(self.design * np.sqrt(means)[:, None], mode="r"))

"""How far the weights would vary from sample to sample."""

from collections.abc import Callable
from typing import NamedTuple

from linviz.catalog.parameters import Settings
from linviz.catalog.problem import AtWeights, Problem
from linviz.core.arrays import Array, Indices, Matrix, Vector


class Uncertainty(NamedTuple):
    """The sampling covariance of the weights, as a square root, so that it survives a change of basis."""

    root: Array
    """Shaped (columns, weight vectors, rank). Standard errors are σ times its norms along the last axis."""
    sigma: float | None
    """σ̂ for least squares, None if no residual degree of freedom is left, and 1 for a likelihood."""
    freedom: int | None
    """n − rank where t applies; None where the normal does."""
    null_space: Matrix
    """Columns along which the weights can move without changing the training fit."""


class Deviances(NamedTuple):
    deviance: float
    null_deviance: float
    """The deviance with only an intercept or, without one, at weights of 0."""
    log_likelihood: float


class GeneralizedLinear(NamedTuple):
    """What a likelihood with no σ reports in place of the statistics of least squares."""

    ratio_of: str
    """The exponential of a coefficient is a ratio of these, as in "odds"."""
    deviances: AtWeights[Deviances]
    quantile: Callable[[float, Vector, Vector], Vector] | None = None
    """Of a new target, given a share, the predictions and their standard errors on the link's scale."""


class Inference(NamedTuple):
    uncertainty: AtWeights[Uncertainty]
    """It may refuse, with the reason."""
    clustered: Callable[[Problem, Settings, Array, Indices], Array]
    """Given each row's group, the root of a covariance that takes only the groups to be independent."""
    holds: Callable[[Settings], bool]
    script: Callable[[Settings], str]
    """Code for each training row's `slopes` and `curvatures`: the derivatives of its loss by its scores."""
    glm: GeneralizedLinear | None = None

"""A classifier's loss as a function of the margin: by how much a row lies on the right side."""

import numpy as np

from linviz.core.arrays import Array, Indices, Matrix
from linviz.core.likelihood.logistic import bound_curvature


def hinge_loss(margins: Array, wanted: float = 1.0) -> Array:
    return np.maximum(0.0, wanted - margins)


def logistic_loss(margins: Array) -> Array:
    return np.logaddexp(0.0, -margins)


def squared_loss(margins: Array) -> Array:
    return np.square(1.0 - margins)


def logistic_bound(margins: Array, touching: float) -> Array:
    """The parabola that lies above the logistic loss and touches it at ±`touching`."""
    at, away = np.array(touching), margins - touching
    slope = (np.tanh(at / 2) - 1) / 2
    return np.asarray(logistic_loss(at) + slope * away + bound_curvature(at) * away**2 / 2)


def leads(scores: Matrix, labels: Indices) -> Matrix:
    """Each row's own score less that of each other class."""
    is_own = np.arange(scores.shape[1]) == labels[:, None]
    return np.asarray(scores[is_own][:, None] - scores[~is_own].reshape(len(scores), -1))


def log_odds(scores: Matrix, labels: Indices) -> Matrix:
    """log(P/(1 − P)) of each row's own class under the softmax, as one column."""
    return np.asarray(-np.logaddexp.reduce(-leads(scores, labels), axis=1, keepdims=True))

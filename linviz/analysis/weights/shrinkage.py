"""What a penalty does to each least-squares coefficient."""

from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import training_for
from linviz.analysis.weights.term_colors import term_colors
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.catalog.common import LAMBDA
from linviz.catalog.families.regression import spectrum
from linviz.core.arrays import Vector
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest

ORTHOGONALITY_TOLERANCE = 1e-6
"""Cosines below this count as right angles, and relative differences in length as none: no plot could show them."""


class Unshrunk(NamedTuple):
    """The penalized terms before shrinkage. With a free intercept, their columns are centered first."""

    names: tuple[str, ...]
    colors: tuple[str, ...]
    weights: Vector
    """The least-squares coefficients."""
    squared_length: float
    """The columns' average. Where it is c for all and they are perpendicular, λ acts like λ/c on orthonormal ones."""
    is_perpendicular: bool
    is_even: bool
    """Whether all the columns have the same length."""


@analysis
def unshrunk(request: FitRequest) -> Unshrunk:
    trained = training_for(request)
    problem, first = trained.problem, int(trained.problem.free_intercept)
    checkpoint(4.0 * problem.design.size)
    columns = problem.design[:, first:]
    columns = columns - columns.mean(axis=0) if first else columns
    squares = np.square(columns).sum(axis=0)
    if not squares.any():
        raise Refusal("There is no coefficient to shrink: no term varies over the training rows.")
    is_perpendicular = spectrum(problem).rank == problem.design.shape[1]
    if is_perpendicular:
        checkpoint(columns.size * len(squares))
        cosines = columns.T @ columns / np.sqrt(np.outer(squares, squares))
        is_perpendicular = bool(np.abs(cosines - np.eye(len(squares))).max() < ORTHOGONALITY_TOLERANCE)
    names = tuple(trained.features.design_names()[first:])
    is_even = bool(np.ptp(squares) < ORTHOGONALITY_TOLERANCE * squares.max())
    colors = term_colors(request.sample, trained.features.expansion)[first:]
    return Unshrunk(
        names, colors, spectrum(problem).weights(0.0)[first:], float(squares.mean()), is_perpendicular, is_even
    )


def penalty_prices(request: FitRequest) -> tuple[float, float]:
    """The a and b of a penalty that charges a|β| + bβ² for each weight."""
    lam, penalty = request.settings[LAMBDA], request.model.penalty
    assert penalty is not None
    _, absolute, squared = penalty.factors(request.settings)
    return lam * absolute, lam * squared


def shrunk(values: Vector, absolute: float, squared: float) -> Vector:
    """The β that minimizes ½(β − value)² + a|β| + bβ²: a soft threshold, then ridge's scaling."""
    return np.asarray(np.sign(values) * np.maximum(np.abs(values) - absolute, 0) / (1 + 2 * squared))

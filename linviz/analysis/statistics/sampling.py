"""The sampling distribution of least-squares estimates at fixed x, simulated and exact."""

import math
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.statistics.inference import NO_FREEDOM, uncertainty
from linviz.analysis.statistics.resampling import FRESH_SEEDS
from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint, counted
from linviz.core.arrays import Matrix, Vector
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest
from linviz.scene.scene import Recipe
from linviz.scene.tables.generators import Curve, generator_named

MOST_CELLS = 20_000_000
"""The limit on rows times draws."""
FEWEST_DRAWS = 100
MIN_RELATIVE_NOISE = 1e-12
"""A σ below this share of the largest fitted value is the rounding error of an exact fit."""
BATCH_CELLS = 500_000


class Sampling(NamedTuple):
    terms: tuple[str, ...]
    estimates: Matrix
    """In the data's own units: a row per term, a column per draw."""
    means: Vector
    deviations: Vector
    own_estimates: Vector
    """The estimates from the current sample."""
    variances: Vector
    """σ̂² of each draw."""
    noise_variance: float
    own_variance: float
    freedom: int
    misfit: float
    """The bias of σ̂² that is due to lack of fit."""


@analysis
def sampling(request: FitRequest, recipe: Recipe | None, draws: int) -> Sampling:
    """Normal noise around the generator's curve or, without a recipe, around the fit. More draws extend the fewer."""
    result, covariance, inputs = fit(request), uncertainty(request), training_for(request).inputs
    if covariance.sigma is None or not covariance.freedom:
        raise Refusal(f"{NO_FREEDOM} Add points, or use fewer terms.")
    if covariance.null_space.size:
        raise Refusal("The fit is rank-deficient, so the data does not pin its coefficients down. Use fewer terms.")
    solution, root = result.solution, covariance.root[:, 0]
    problem = training_for(request).posed(request.settings, request.start)[1]
    if not problem.design.shape[1]:
        raise Refusal("The model has neither a term nor an intercept, so it has no coefficient to estimate.")
    checkpoint(2.0 * len(inputs) * root.size)
    span = problem.design @ root  # orthonormal columns
    mean, sigma = span @ (span.T @ problem.target), covariance.sigma
    if recipe:
        generator = generator_named(recipe.generator)
        assert isinstance(generator, Curve)
        mean, sigma = generator.truth(inputs), recipe.noise
    if sigma <= MIN_RELATIVE_NOISE * np.abs(mean).max():
        raise Refusal("There is no noise, so every sample would give the same estimates.")
    draws = min(draws, max(MOST_CELLS // len(inputs), FEWEST_DRAWS))
    coordinates, squares = _refits(span, mean, sigma, draws)
    first = int(not solution.features.expansion.has_ones)
    to_coefficients = solution.basis.coefficients(root)[first:]
    lack_of_fit = mean - span @ (span.T @ mean)
    return Sampling(
        ("intercept", *solution.features.names())[first:],
        to_coefficients @ coordinates,
        to_coefficients @ (span.T @ mean),
        sigma * np.linalg.norm(to_coefficients, axis=1),
        solution.coefficients[first:],
        squares / covariance.freedom,
        sigma**2,
        covariance.sigma**2,
        covariance.freedom,
        float(lack_of_fit @ lack_of_fit) / covariance.freedom,
    )


def _refits(span: Matrix, mean: Vector, sigma: float, draws: int) -> tuple[Matrix, Vector]:
    """Each draw's fit as coordinates in the span, and its sum of squared residuals."""
    random, batch = np.random.default_rng(FRESH_SEEDS), max(1, BATCH_CELLS // len(mean))
    checkpoint(draws * (15.0 * len(mean) + span.size))
    coordinates, squares = [], []
    for first in counted(range(0, draws, batch)):
        targets = mean + sigma * random.standard_normal((min(batch, draws - first), len(mean)))
        coordinates.append(targets @ span)
        squares.append(((targets - coordinates[-1] @ span.T) ** 2).sum(axis=1))
    return np.vstack(coordinates).T, np.concatenate(squares)


def normal_density(values: Vector, mean: float, deviation: float) -> Vector:
    return np.asarray(np.exp(-(((values - mean) / deviation) ** 2) / 2) / (deviation * math.sqrt(2 * math.pi)))


def variance_density(values: Vector, variance: float, freedom: int) -> Vector:
    """The density of σ̂² at positive values, where freedom × σ̂²/σ² is χ²."""
    half = freedom / 2
    scaled = half * values / variance
    return np.asarray(np.exp(half * np.log(scaled) - scaled - math.lgamma(half)) / values)

"""Weights that are coefficients of the design's columns."""

from dataclasses import dataclass
from typing import NamedTuple

from linviz.catalog.parameters import Parameter, Settings
from linviz.catalog.problem import AtWeights, OfProblem, Predictor, Problem
from linviz.core.arrays import Array, Mask, Matrix


@dataclass(frozen=True, eq=False)
class LinearScores:
    """The predictor of a linear model. A classifier's has one column of weights per class."""

    weights: Array
    offsets: Array | float = 0.0

    def __call__(self, design: Matrix) -> Array:
        return design @ self.weights + self.offsets


def linear_scores(problem: Problem, settings: Settings, weights: Array) -> Predictor:
    return LinearScores(weights)


class Linear(NamedTuple):
    vectors: OfProblem[tuple[str, ...]]
    """The class that each weight vector belongs to. Empty for regression."""
    fixed_score: str = ""
    """What to call the score of a class that has no vector of its own."""


class Margin(NamedTuple):
    """A lead beyond which a row costs nothing."""

    width: Parameter[float]
    support: AtWeights[Mask]
    """The training rows that are on it or short of it."""


LINEAR = Linear(lambda problem, _: problem.classes)
"""One weight vector for a regression, or one for every class."""

"""Weights that are coefficients of the design's columns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linviz.catalog.parameters import Parameter
from linviz.catalog.problem import AtWeights, OfProblem
from linviz.core.arrays import Array, Mask, Matrix


class Link(NamedTuple):
    """The function g of a regression in which g(ŷ) = Xβ."""

    function: Callable[[Array], Array]
    inverse: Callable[[Array], Array]
    side: str
    """g(ŷ), as the left side of the equation."""
    script: str
    """The inverse as Python, with {} for its argument."""


IDENTITY = Link(np.asarray, np.asarray, "ŷ", "{}")


@dataclass(frozen=True, eq=False)
class LinearScores:
    """The predictor of a linear model. A classifier's has one column of weights per class."""

    weights: Array
    offsets: Array | float = 0.0
    link: Link = IDENTITY

    def __call__(self, design: Matrix) -> Array:
        return self.link.inverse(design @ self.weights + self.offsets)


class Linear(NamedTuple):
    vectors: OfProblem[tuple[str, ...]]
    """The class that each weight vector belongs to. Empty for regression."""
    fixed_score: str = ""
    """What to call the score of a class that has no vector of its own."""
    link: Link = IDENTITY


class Margin(NamedTuple):
    """The margin beyond which a row's loss is 0."""

    width: Parameter[float]
    support: AtWeights[Mask]
    """The training rows that are on it or short of it."""


LINEAR = Linear(lambda problem, _: problem.classes)
"""One weight vector for a regression, or one for every class."""

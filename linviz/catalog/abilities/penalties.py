"""The penalty: the part of the objective that depends on the weights alone."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linviz.catalog.common import LAMBDA, PENALTY
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import AtWeights, Problem
from linviz.core.arrays import Array


class Factors(NamedTuple):
    """At λ = 1 the penalty on a weight β is `nonzero` if it is not 0, plus `absolute` × |β|, plus `squared` × β²."""

    nonzero: float = 0.0
    absolute: float = 0.0
    squared: float = 0.0


class Penalty(NamedTuple):
    """λ times a sum over every weight but a free intercept."""

    factors: Callable[[Settings], Factors]
    latex: str = ""
    squared_norm: AtWeights[float] | None = None
    """What stands for Σβ² where the weights are not coefficients, as αᵀKα does for a kernel."""

    def value(self, problem: Problem, settings: Settings, weights: Array) -> float:
        nonzero, absolute, squared = (settings[LAMBDA] * factor for factor in self.factors(settings))
        if self.squared_norm:
            return squared * self.squared_norm(problem, settings, weights)
        penalized = weights[int(problem.free_intercept) :]
        scaled = math.sqrt(squared) * penalized  # before squaring, so that a tiny λ can offset huge weights
        return float(
            nonzero * np.count_nonzero(penalized) + absolute * np.abs(penalized).sum() + np.vdot(scaled, scaled)
        )

    def power(self, settings: Settings) -> float | None:
        """The q of its ball, if it is a multiple of Σ|β|^q rather than a mix."""
        powers = [float(power) for power, factor in enumerate(self.factors(settings)) if factor]
        return powers[0] if len(powers) == 1 else None


L0 = Penalty(lambda _: Factors(nonzero=1), r"\lambda\|\beta\|_0")
L1 = Penalty(lambda _: Factors(absolute=1), r"\lambda\|\beta\|_1")
HALF_SQUARED = Penalty(lambda _: Factors(squared=0.5), r"\frac{\lambda}{2}\|\beta\|^2")
SQUARED_OR_L1 = Penalty(lambda settings: Factors(absolute=1) if settings[PENALTY] == "l1" else Factors(squared=1))

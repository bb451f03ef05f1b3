"""What a model pays for its weights."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linviz.catalog.common import LAMBDA, PENALTY
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Array


class Prices(NamedTuple):
    """At λ = 1 a weight β costs `nonzero` if it is not 0, plus `absolute` × |β|, plus `squared` × β²."""

    nonzero: float = 0.0
    absolute: float = 0.0
    squared: float = 0.0


class Penalty(NamedTuple):
    """λ times the price of every weight but a free intercept."""

    prices: Callable[[Settings], Prices]

    def value(self, problem: Problem, settings: Settings, weights: Array) -> float:
        nonzero, absolute, squared = (settings[LAMBDA] * price for price in self.prices(settings))
        charged = weights[int(problem.free_intercept) :]
        scaled = math.sqrt(squared) * charged  # before squaring, so that a tiny λ can offset huge weights
        return float(nonzero * np.count_nonzero(charged) + absolute * np.abs(charged).sum() + np.vdot(scaled, scaled))

    def power(self, settings: Settings) -> float | None:
        """The q of its ball, if it is a multiple of Σ|β|^q rather than a mix."""
        powers = [float(power) for power, price in enumerate(self.prices(settings)) if price]
        return powers[0] if len(powers) == 1 else None


L0 = Penalty(lambda _: Prices(nonzero=1))
L1 = Penalty(lambda _: Prices(absolute=1))
HALF_SQUARED = Penalty(lambda _: Prices(squared=0.5))
SQUARED_OR_L1 = Penalty(lambda settings: Prices(absolute=1) if settings[PENALTY] == "l1" else Prices(squared=1))

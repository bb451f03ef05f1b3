"""Losses that grow more slowly than a square, so that an outlier counts for less."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from linviz.core.arrays import Array

MAX_RESIDUAL = 1e150
"""Residuals are capped at this many δ, so that their squares stay finite."""
SERIES_BELOW = 1e-3
"""Here u − log(1 + u) and four terms of its series are about equally accurate, to some twelve digits."""
NEAR_ZERO = 1e-100
"""Stands for 0 in tanh(u)/u, whose limit there is 1."""


@dataclass(frozen=True)
class Potential(ABC):
    """A loss ρ with scale δ. Its weight ω(x) = ρ′(x)/x never rises with |x|, which is what IRLS relies on."""

    delta: float = 1.0
    kappa: float = 1.0
    """The power at which Charbonnier's potential grows. The others ignore it."""

    name: ClassVar[str]
    title: ClassVar[str]
    latex: ClassVar[str]
    """ρ(x)"""
    convex: ClassVar[bool]

    def value(self, residuals: Array) -> Array:
        """ρ(x)"""
        return self._value(self._in_deltas(residuals))

    def derivative(self, residuals: Array) -> Array:
        """ρ′(x)"""
        return residuals * self.weight(residuals)

    def weight(self, residuals: Array) -> Array:
        """ω(x)"""
        return self.peak_weight * self.relative_weight(residuals)

    def majorant(self, residuals: Array, touching: Array) -> Array:
        """ρ(r) + ρ′(r)(x − r) + ½ω(r)(x − r)²: the parabola that lies above ρ and touches it at ±r."""
        away = residuals - touching
        return self.value(touching) + self.derivative(touching) * away + self.weight(touching) * away**2 / 2

    def relative_weight(self, residuals: Array) -> Array:
        """ω(x)/ω(0), from 0 to 1."""
        return self._relative_weight(self._in_deltas(residuals))

    def relative_curvature(self, residuals: Array) -> Array:
        """ρ″(x)/ω(0), for a convex potential."""
        return self._relative_curvature(self._in_deltas(residuals))

    @property
    def peak_weight(self) -> float:
        """ω(0)"""
        return self.delta**-2

    def _in_deltas(self, residuals: Array) -> Array:
        return np.minimum(np.abs(residuals), MAX_RESIDUAL * self.delta) / self.delta

    @abstractmethod
    def _value(self, u: Array) -> Array:
        """ρ at u = |x|/δ."""

    @abstractmethod
    def _relative_weight(self, u: Array) -> Array:
        """ω/ω(0) at u = |x|/δ."""

    def _relative_curvature(self, u: Array) -> Array:
        """ρ″/ω(0) at u = |x|/δ. The default is the weight, an upper bound."""
        return self._relative_weight(u)


class Square(Potential):
    """The loss of least squares, which is not robust: every row has the same weight."""

    name = "square"
    title = "Square"
    latex = r"x^2/2\delta^2"
    convex = True

    def _value(self, u: Array) -> Array:
        return u**2 / 2

    def _relative_weight(self, u: Array) -> Array:
        return np.ones_like(u)


class Fair(Potential):
    name = "fair"
    title = "Fair"
    latex = r"|x| - \delta\log(|x|/\delta + 1)"
    convex = True

    @property
    def peak_weight(self) -> float:
        return 1 / self.delta

    def _value(self, u: Array) -> Array:
        # Near zero the difference cancels, and its series does not.
        small = np.minimum(u, SERIES_BELOW)
        series = small**2 * (1 / 2 - small * (1 / 3 - small * (1 / 4 - small / 5)))
        return self.delta * np.where(u < SERIES_BELOW, series, u - np.log1p(u))

    def _relative_weight(self, u: Array) -> Array:
        return 1 / (1 + u)

    def _relative_curvature(self, u: Array) -> Array:
        return 1 / (1 + u) ** 2


class Huber(Potential):
    name = "huber"
    title = "Huber"
    latex = r"\begin{cases} x^2 & |x| < \delta \\ 2\delta|x| - \delta^2 & |x| \geq \delta \end{cases}"
    convex = True

    @property
    def peak_weight(self) -> float:
        return 2.0

    def _value(self, u: Array) -> Array:
        inside = np.minimum(u, 1.0)
        return (self.delta * inside) * (self.delta * (2 * u - inside))

    def _relative_weight(self, u: Array) -> Array:
        return 1 / np.maximum(u, 1.0)

    def _relative_curvature(self, u: Array) -> Array:
        return np.where(u < 1, 1.0, 0.0)


class LogCosh(Potential):
    name = "log-cosh"
    title = "Log-cosh"
    latex = r"\log\cosh(x/\delta)"
    convex = True

    def _value(self, u: Array) -> Array:
        # Past 20 it is a straight line of slope 1 to the last digit.
        curved = np.minimum(u, 20.0)
        value: Array = np.log1p(2 * np.sinh(curved / 2) ** 2) + (u - curved)
        return value

    def _relative_weight(self, u: Array) -> Array:
        positive = np.maximum(u, NEAR_ZERO)
        return np.tanh(positive) / positive

    def _relative_curvature(self, u: Array) -> Array:
        return 1 - np.square(np.tanh(u))


class Charbonnier(Potential):
    name = "charbonnier"
    title = "Charbonnier"
    latex = r"(1 + x^2/\delta^2)^{\kappa/2} - 1"
    convex = True

    @property
    def peak_weight(self) -> float:
        return self.kappa * self.delta**-2

    def _value(self, u: Array) -> Array:
        return np.expm1(self.kappa / 2 * np.log1p(u**2))

    def _relative_weight(self, u: Array) -> Array:
        return np.power(1 + u**2, self.kappa / 2 - 1)

    def _relative_curvature(self, u: Array) -> Array:
        return self._relative_weight(u) * (1 + (self.kappa - 1) * u**2) / (1 + u**2)


class Welsch(Potential):
    name = "welsch"
    title = "Welsch"
    latex = r"1 - \exp(-x^2/2\delta^2)"
    convex = False

    def _value(self, u: Array) -> Array:
        return -np.expm1(-(u**2) / 2)

    def _relative_weight(self, u: Array) -> Array:
        return np.exp(-(u**2) / 2)


class GemanMcClure(Potential):
    name = "geman-mcclure"
    title = "Geman–McClure"
    latex = r"\frac{x^2}{2\delta^2 + x^2}"
    convex = False

    def _value(self, u: Array) -> Array:
        return u**2 / (2 + u**2)

    def _relative_weight(self, u: Array) -> Array:
        return (2 / (2 + u**2)) ** 2


class Tukey(Potential):
    name = "tukey"
    title = "Tukey biweight"
    latex = r"1 - (1 - x^2/6\delta^2)_+^3"
    convex = False

    def _value(self, u: Array) -> Array:
        inside = np.minimum(u**2 / 6, 1.0)
        value: Array = inside * (3 - inside * (3 - inside))
        return value

    def _relative_weight(self, u: Array) -> Array:
        return np.maximum(1 - u**2 / 6, 0.0) ** 2


class Tanh(Potential):
    name = "tanh"
    title = "Hyperbolic tangent"
    latex = r"\tanh(x^2/2\delta^2)"
    convex = False

    def _value(self, u: Array) -> Array:
        return np.tanh(u**2 / 2)

    def _relative_weight(self, u: Array) -> Array:
        decay = np.exp(-(u**2))
        weight: Array = 4 * decay / (1 + decay) ** 2
        return weight


class Cauchy(Potential):
    name = "cauchy"
    title = "Cauchy"
    latex = r"\log(1 + x^2/\delta^2)"
    convex = False

    @property
    def peak_weight(self) -> float:
        return 2 * self.delta**-2

    def _value(self, u: Array) -> Array:
        return np.log1p(u**2)

    def _relative_weight(self, u: Array) -> Array:
        return 1 / (1 + u**2)


POTENTIALS: dict[str, type[Potential]] = {
    kind.name: kind for kind in (Fair, Huber, LogCosh, Charbonnier, Welsch, GemanMcClure, Tukey, Tanh, Cauchy)
}

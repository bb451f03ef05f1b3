"""Legendre, Fourier, Gaussian and spline bases. Each input gets its own functions, laid over its training range."""

from dataclasses import dataclass

import numpy as np

from linviz.base.numbers import number
from linviz.core.arrays import Matrix, Vector
from linviz.core.design.splines import b_splines

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
MOST_DIGITS = 17
"""A float holds no more, so knots that are closer than this cannot be told apart."""


@dataclass(frozen=True, eq=False)
class Family:
    """`size` functions of t, which runs from 0 to 1 over the training range of one input."""

    size: int
    low: float
    width: float
    knots: Vector
    """Quantiles of the distinct training values of t, from 0 to 1."""

    @classmethod
    def over(cls, values: Vector, size: int) -> "Family":
        distinct = np.unique(values)
        low, width = float(distinct[0]), float(distinct[-1] - distinct[0]) or 1.0
        shares = np.linspace(0, 1, max(size - 1, 2))
        return cls(size, low, width, np.quantile((distinct - low) / width, shares) if len(distinct) > 1 else shares)

    @property
    def crowding(self) -> int:
        """How many more digits t needs because the knots are close together."""
        return 0

    def values(self, t: Vector) -> Matrix:
        raise NotImplementedError

    def name(self, index: int, t: str) -> str:
        raise NotImplementedError

    def definition(self, t: str, digits: int) -> str:
        """What a reader needs, besides t, to evaluate the functions by hand."""
        return ""


class Legendre(Family):
    def values(self, t: Vector) -> Matrix:
        return np.asarray(np.polynomial.legendre.legvander(2 * t - 1, self.size)[:, 1:], dtype=float)

    def name(self, index: int, t: str) -> str:
        return f"P{str(index + 1).translate(SUBSCRIPTS)}(2{t}−1)"

    def definition(self, t: str, digits: int) -> str:
        return "Pₖ is the Legendre polynomial of degree k"


class Fourier(Family):
    """The longest period is twice the range, so the fit need not end where it began."""

    def values(self, t: Vector) -> Matrix:
        index = np.arange(self.size)
        return np.sin(np.pi * (np.outer(t, index // 2 + 1) + index % 2 / 2))

    def name(self, index: int, t: str) -> str:
        return f"{('sin', 'cos')[index % 2]}({index // 2 + 1 if index > 1 else ''}π{t})"


class Gaussian(Family):
    """Bumps at the middles of equal parts of the range, each as wide as its part."""

    def values(self, t: Vector) -> Matrix:
        return np.exp(-0.5 * (self.size * t[:, None] - np.arange(self.size) - 0.5) ** 2)

    def name(self, index: int, t: str) -> str:
        return f"g{str(index + 1).translate(SUBSCRIPTS)}({t})"

    def definition(self, t: str, digits: int) -> str:
        return f"gₖ(t) = exp(−½({self.size}t − k + ½)²)"


class Spline(Family):
    """B-splines sum to 1, so the first is left to the intercept. Fewer than three functions cannot be cubic."""

    @property
    def crowding(self) -> int:
        return int(np.log10(self.knots[1:] / np.diff(self.knots).clip(10.0**-MOST_DIGITS)).max())

    def values(self, t: Vector) -> Matrix:
        return b_splines(t, self.knots, min(self.size, 3))[:, 1:]

    def name(self, index: int, t: str) -> str:
        return f"B{str(index + 1).translate(SUBSCRIPTS)}({t})"

    def definition(self, t: str, digits: int) -> str:
        digits = min(digits + self.crowding, MOST_DIGITS)
        knots = ", ".join(number(knot, digits) for knot in self.knots)
        return f"B₀, B₁, … are the clamped B-splines of degree {min(self.size, 3)} in {t} with knots {knots}"


FAMILIES: dict[str, type[Family]] = {"legendre": Legendre, "fourier": Fourier, "gaussian": Gaussian, "spline": Spline}

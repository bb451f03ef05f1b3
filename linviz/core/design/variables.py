"""The variables that a formula's terms multiply. Each gives a block of columns, laid out by the training rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from linviz.base.numbers import number
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.design.bases import SUBSCRIPTS
from linviz.core.design.monomials import Monomials
from linviz.core.design.scaling import Scaling
from linviz.core.design.splines import b_splines, natural_splines


@dataclass(frozen=True, eq=False)
class Variable:
    """As it stands, a number: its one column is what it reads."""

    read: Callable[[Matrix], Matrix]
    """From the inputs to its own values."""
    labels: tuple[str, ...]
    """Of the columns that it reads."""

    def learned(self, inputs: Matrix) -> "Variable":
        return self

    @property
    def size(self) -> int:
        return len(self.labels)

    def columns(self, inputs: Matrix) -> Matrix:
        return self.read(inputs)

    def names(self) -> list[str]:
        return list(self.labels)


@dataclass(frozen=True, eq=False)
class Levels(Variable):
    """It reads a 0/1 column for each level, and keeps those that the training rows have."""

    present: Indices | None = None

    def learned(self, inputs: Matrix) -> "Levels":
        return replace(self, present=np.flatnonzero(self.read(inputs).any(axis=0)))

    @property
    def kept(self) -> Indices:
        return np.arange(len(self.labels)) if self.present is None else self.present

    @property
    def size(self) -> int:
        return len(self.kept)

    def columns(self, inputs: Matrix) -> Matrix:
        return self.read(inputs)[:, self.kept]

    def names(self) -> list[str]:
        return [self.labels[index] for index in self.kept]


@dataclass(frozen=True, eq=False)
class Powers(Variable):
    degree: int
    scaling: Scaling | None = None
    """With one, these are powers of z-scores."""
    is_raw: bool = False
    """Whether it is never to be centered, as with R's raw=TRUE."""
    centered_on: Matrix | None = None
    """Its values in the training rows. With them, each power has its mean over these taken off."""

    @property
    def monomials(self) -> Monomials:
        return Monomials((False,) * len(self.labels), self.degree)

    @property
    def size(self) -> int:
        return self.monomials.size

    def columns(self, inputs: Matrix) -> Matrix:
        powers = self._of(self.read(inputs))
        return powers - self.means if self.is_centered else powers

    def _of(self, values: Matrix) -> Matrix:
        return self.monomials.expand(self.scaling(values) if self.scaling else values)

    @property
    def is_centered(self) -> bool:
        return self.centered_on is not None

    @cached_property
    def means(self) -> Vector:
        assert self.centered_on is not None
        return np.asarray(self._of(self.centered_on).mean(axis=0))

    def names(self) -> list[str]:
        return [f"({name} − mean)" if self.is_centered else name for name in self.monomials.names(self.labels)]

    def definition(self, digits: int) -> str:
        """Of centered powers."""
        means = zip(self.monomials.names(self.labels), self.means, strict=True)
        rounding = 1e-12 if self.scaling else 0  # a z-score's mean is 0
        return ", ".join(f"mean of {name} = {number(mean * (abs(mean) > rounding), digits)}" for name, mean in means)

    def unscale(self, coefficients: Array) -> Array:
        """To coefficients of raw powers. The constant's comes first."""
        if self.scaling is None:
            return coefficients
        return self.monomials.unscale(coefficients, self.scaling.shift, self.scaling.scale)


@dataclass(frozen=True, eq=False)
class Splines(Variable):
    is_natural: bool
    degree: int
    inner: int | tuple[float, ...]
    """The inner knots, or how many to place at equal quantiles."""
    knots: Vector | None = None

    def learned(self, inputs: Matrix) -> "Splines":
        """A knot outside the training rows would add nothing to the span, so it goes.

        So does one that repeats another, which keeps the spline smooth. R keeps it, and has a larger span.
        """
        values = self.read(inputs)[:, 0]
        low, high = values.min(), values.max()
        is_count = isinstance(self.inner, int)
        inner = np.quantile(values, np.linspace(0, 1, self.inner_count + 2)) if is_count else np.array(self.inner)
        inner = np.unique(inner[(low < inner) & (inner < high)])
        return replace(self, knots=np.array([low, *inner, high if high > low else low + max(abs(low), 1)]))

    @property
    def inner_count(self) -> int:
        if self.knots is not None:
            return len(self.knots) - 2
        return self.inner if isinstance(self.inner, int) else len(self.inner)

    @property
    def size(self) -> int:
        return self.inner_count + (1 if self.is_natural else self.degree)

    def columns(self, inputs: Matrix) -> Matrix:
        """B-splines sum to 1, so the first is left to the intercept."""
        assert self.knots is not None
        values = self.read(inputs)[:, 0]
        return (
            natural_splines(values, self.knots)
            if self.is_natural
            else b_splines(values, self.knots, self.degree)[:, 1:]
        )

    def names(self) -> list[str]:
        letter = "N" if self.is_natural else "B"
        return [f"{letter}{str(index + 1).translate(SUBSCRIPTS)}({self.labels[0]})" for index in range(self.size)]

    def definition(self, digits: int) -> str:
        assert self.knots is not None
        crowding = int(np.log10(np.abs(self.knots).max() / np.diff(self.knots).min()))
        knots = ", ".join(number(knot, min(digits + max(crowding, 0), 17)) for knot in self.knots)
        if self.is_natural:
            return f"N₁, N₂, … are the natural cubic splines in {self.labels[0]} with knots {knots}"
        return f"B₀, B₁, … are the clamped B-splines of degree {self.degree} in {self.labels[0]} with knots {knots}"


Term: TypeAlias = tuple[int, ...]
"""The variables that it multiplies."""

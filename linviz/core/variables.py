"""The variables that a formula's terms multiply. Each gives a block of columns, laid out by the training rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.bases import SUBSCRIPTS
from linviz.core.monomials import Monomials
from linviz.core.scaling import Scaling
from linviz.core.splines import b_splines, natural_splines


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

    @property
    def monomials(self) -> Monomials:
        return Monomials((False,) * len(self.labels), self.degree)

    @property
    def size(self) -> int:
        return self.monomials.size

    def columns(self, inputs: Matrix) -> Matrix:
        values = self.read(inputs)
        return self.monomials.expand(self.scaling(values) if self.scaling else values)

    def names(self) -> list[str]:
        return self.monomials.names(self.labels)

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
        """A knot that repeats another or lies outside the training rows would add nothing to the span, so it goes."""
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
        knots = ", ".join(f"{knot:.{min(digits + max(crowding, 0), 17)}g}" for knot in self.knots)
        if self.is_natural:
            return f"N₁, N₂, … are the natural cubic splines in {self.labels[0]} with knots {knots}"
        return f"B₀, B₁, … are the clamped B-splines of degree {self.degree} in {self.labels[0]} with knots {knots}"


Term: TypeAlias = tuple[int, ...]
"""The variables that it multiplies."""

"""The variables that terms multiply. Each gives a block of columns, and learns what it needs from the training rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, TypeAlias

import numpy as np

from linviz.base.numbers import number
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.design.bases import MOST_DIGITS, SUBSCRIPTS, Family
from linviz.core.design.monomials import Monomials
from linviz.core.design.orthogonal import OrthogonalPolynomials
from linviz.core.design.scaling import Scaling
from linviz.core.design.splines import b_splines, natural_splines


@dataclass(frozen=True, eq=False)
class Variable:
    """Numeric columns, taken as they are. Subclasses make other columns of what they read."""

    read: Callable[[Matrix], Matrix]
    """From the inputs to its own values."""
    labels: tuple[str, ...]
    """Of the columns that it reads."""
    has_units: ClassVar[bool] = True
    """Whether its columns can be of any size, rather than near 1."""

    def learned(self, inputs: Matrix) -> "Variable":
        return self

    @property
    def size(self) -> int:
        return len(self.labels)

    def columns(self, inputs: Matrix) -> Matrix:
        return self.read(inputs)

    def names(self) -> list[str]:
        return list(self.labels)

    def definitions(self, digits: int) -> list[str]:
        """What a reader needs, besides the names, to evaluate the columns by hand."""
        return []

    def sources(self, column: int) -> Sequence[int]:
        """Which of the columns that it reads go into one that it makes."""
        return [column]


@dataclass(frozen=True, eq=False)
class Levels(Variable):
    """It reads a 0/1 column for each level, and keeps those that the training rows have."""

    reference: int = 0
    """The level that goes first, and so is the one that treatment coding drops."""
    present: Indices | None = None
    has_units = False

    def learned(self, inputs: Matrix) -> "Levels":
        present = np.flatnonzero(self.read(inputs).any(axis=0))
        return replace(self, present=present[np.argsort(present != self.reference, kind="stable")])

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
    """All monomials of what it reads, up to a total degree."""

    monomials: Monomials
    is_raw: bool = False
    """Whether it is never to be centered, as with R's raw=TRUE."""
    scaling: Scaling | None = None
    """With one, these are powers of z-scores."""
    centered_on: Matrix | None = None
    """Its values in the training rows. With them, each power has its mean over these taken off."""
    orthogonal: OrthogonalPolynomials | None = None
    """With these, they take the place of the powers of the z-scores."""

    @property
    def size(self) -> int:
        return self.monomials.size

    def columns(self, inputs: Matrix) -> Matrix:
        if self.orthogonal:
            return self.orthogonal.design(self.z(inputs))[:, 1:]
        powers = self.monomials.expand(self.z(inputs))
        return powers - self.means if self.is_centered else powers

    def z(self, inputs: Matrix) -> Matrix:
        """The values that are raised to powers."""
        return self.scaling(self.read(inputs)) if self.scaling else self.read(inputs)

    @property
    def is_centered(self) -> bool:
        return self.centered_on is not None

    @cached_property
    def means(self) -> Vector:
        assert self.centered_on is not None
        values = self.scaling(self.centered_on) if self.scaling else self.centered_on
        return np.asarray(self.monomials.expand(values).mean(axis=0))

    def names(self) -> list[str]:
        return [f"({name} − mean)" if self.is_centered else name for name in self.monomials.names(self.labels)]

    def definitions(self, digits: int) -> list[str]:
        if not self.is_centered:
            return []
        rounding = 1e-12 if self.scaling else 0  # a z-score's mean is 0
        means = zip(self.monomials.names(self.labels), self.means * (np.abs(self.means) > rounding), strict=True)
        return [", ".join(f"mean of {name} = {number(mean, digits)}" for name, mean in means)]

    def sources(self, column: int) -> Sequence[int]:
        return self.monomials.factors[column]

    def to_monomials(self, coefficients: Array) -> Array:
        """From coefficients of the orthogonal polynomials to those of powers of z. The constant's comes first."""
        return np.tensordot(self.orthogonal.in_monomials, coefficients, axes=1) if self.orthogonal else coefficients

    def unscale(self, coefficients: Array) -> Array:
        """From coefficients of powers of z to those of raw powers. The constant's comes first."""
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
    has_units = False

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

    def definitions(self, digits: int) -> list[str]:
        assert self.knots is not None
        crowding = int(np.log10(np.abs(self.knots).max() / np.diff(self.knots).min()))
        knots = ", ".join(number(knot, min(digits + max(crowding, 0), MOST_DIGITS)) for knot in self.knots)
        if self.is_natural:
            return [f"N₁, N₂, … are the natural cubic splines in {self.labels[0]} with knots {knots}"]
        return [f"B₀, B₁, … are the clamped B-splines of degree {self.degree} in {self.labels[0]} with knots {knots}"]


@dataclass(frozen=True, eq=False)
class BasisFunctions(Variable):
    """`count` functions of each column that it reads, ordered by function. A plain column appears once, as it is."""

    family: type[Family]
    count: int
    is_plain: tuple[bool, ...]
    families: tuple[Family | None, ...] = ()
    has_units = False

    def learned(self, inputs: Matrix) -> "BasisFunctions":
        columns = zip(self.read(inputs).T, self.is_plain, strict=True)
        return replace(self, families=tuple(None if plain else self.family.over(x, self.count) for x, plain in columns))

    @cached_property
    def _order(self) -> list[tuple[int, int]]:
        """Each column, as the one that it reads and its index in the family."""
        return [
            (j, index) for index in range(self.count) for j, plain in enumerate(self.is_plain) if not (plain and index)
        ]

    @property
    def size(self) -> int:
        return self.is_plain.count(False) * self.count + self.is_plain.count(True)

    def columns(self, inputs: Matrix) -> Matrix:
        blocks = [
            family.values((values - family.low) / family.width) if family else values[:, None]
            for values, family in zip(self.read(inputs).T, self.families, strict=True)
        ]
        return np.array([blocks[j][:, index] for j, index in self._order]).T

    def names(self) -> list[str]:
        t = [symbol("t", label, len(self.labels) == 1) for label in self.labels]
        return [one.name(index, t[j]) if (one := self.families[j]) else self.labels[j] for j, index in self._order]

    def definitions(self, digits: int) -> list[str]:
        ranges, functions = [], []
        for family, x in zip(self.families, self.labels, strict=True):
            if family:
                t = symbol("t", x, len(self.labels) == 1)
                ranges.append(scaling_text(t, x, family.low, family.width, min(digits + family.crowding, MOST_DIGITS)))
                functions.append(family.definition(t, digits))
        return [*ranges, *filter(None, dict.fromkeys(functions))]

    def sources(self, column: int) -> Sequence[int]:
        return self._order[column][:1]


def symbol(letter: str, label: str, is_alone: bool) -> str:
    """The name of a rescaled column: z[age], or just z where there is no other."""
    if is_alone:
        return f"{letter}′" if label == letter else letter
    return f"{letter}[{label}]"


def scaling_text(variable: str, name: str, shift: float, scale: float, digits: int) -> str:
    if not shift:
        return f"{variable} = {name} / {number(scale, digits)}"
    # A mean such as 2018.5 needs the digits that it has above the spread as well.
    more = max(0, math.ceil(math.log10(abs(shift) / scale)))
    difference = f"{name} {'−' if shift > 0 else '+'} {number(abs(shift), min(digits + more, MOST_DIGITS))}"
    return f"{variable} = ({difference}) / {number(scale, digits)}"


Term: TypeAlias = tuple[int, ...]
"""The variables that it multiplies."""

"""All monomials up to a total degree: their values, their names, and a change of their variables' units."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement

import numpy as np

from linviz.base.numbers import SUPERSCRIPTS
from linviz.core.arrays import Array, Indices, Matrix, Vector


def monomial_count(expanded: int, plain: int, degree: int) -> int:
    return math.comb(expanded + degree, degree) - 1 + (plain if degree else 0)


@dataclass(frozen=True)
class Monomials:
    """Ordered by degree, then as the inputs are. Plain inputs appear once, at degree 1."""

    is_plain: tuple[bool, ...]
    degree: int

    @property
    def size(self) -> int:
        return monomial_count(self.is_plain.count(False), self.is_plain.count(True), self.degree)

    @cached_property
    def factors(self) -> list[tuple[int, ...]]:
        """Each term as the inputs that it multiplies, in order."""
        return _factors(self)

    @cached_property
    def position(self) -> dict[tuple[int, ...], int]:
        """Where each term stands in a vector of coefficients that opens with the constant's."""
        return {factors: index for index, factors in enumerate([(), *self.factors])}

    def __reduce__(self) -> tuple[type["Monomials"], tuple[tuple[bool, ...], int]]:
        return Monomials, (self.is_plain, self.degree)

    def expand(self, inputs: Matrix) -> Matrix:
        if self.degree == 1:
            return inputs
        terms = np.empty((len(self.factors), len(inputs)))
        terms[: inputs.shape[1]] = inputs.T
        for index in range(inputs.shape[1], len(terms)):
            factors = self.factors[index]
            np.multiply(terms[self.position[factors[:-1]] - 1], terms[factors[-1]], out=terms[index])
        return terms.T

    def names(self, inputs: Sequence[str]) -> list[str]:
        def power(name: str, exponent: int) -> str:
            return name if exponent == 1 else name + str(exponent).translate(SUPERSCRIPTS)

        if self.degree == 1:
            return list(inputs)
        return ["·".join(power(inputs[i], n) for i, n in Counter(factors).items()) for factors in self.factors]

    def unscale(self, coefficients: Array, shift: Vector, scale: Vector) -> Array:
        """From coefficients of monomials in (x − shift)/scale to those in x. The constant's comes first.

        One variable at a time, each of its powers is multiplied out by the binomial theorem.
        """
        flat = coefficients.reshape(len(coefficients), -1)
        if self.degree == 1:
            slopes = flat[1:] / scale[:, None]
            flat = np.vstack([flat[0] - shift @ slopes, slopes])
        else:
            for variable, (source, target, power, dropped, binomial) in enumerate(_binomial_expansions(self)):
                factor = (
                    binomial * (-shift[variable] / scale[variable]) ** dropped / scale[variable] ** (power - dropped)
                )
                parts = flat[source] * factor[:, None]
                flat = flat.copy()
                flat[source] = 0
                np.add.at(flat, target, parts)
        return flat.reshape(coefficients.shape)


@lru_cache(maxsize=32)
def _factors(monomials: Monomials) -> list[tuple[int, ...]]:
    expanded = [index for index, plain in enumerate(monomials.is_plain) if not plain]
    linear = [(index,) for index in range(len(monomials.is_plain))] if monomials.degree else []
    degrees = range(2, monomials.degree + 1)
    return [*linear, *(factors for degree in degrees for factors in combinations_with_replacement(expanded, degree))]


@lru_cache(maxsize=32)
def _binomial_expansions(monomials: Monomials) -> list[Indices]:
    """For each variable: which term passes its coefficient to which when that variable is shifted."""
    entries: list[list[tuple[int, ...]]] = [[] for _ in monomials.is_plain]
    for factors, source in monomials.position.items():
        for variable, power in Counter(factors).items():
            first = factors.index(variable)
            for dropped in range(power + 1):
                target = monomials.position[factors[:first] + factors[first + dropped :]]
                entries[variable].append((source, target, power, dropped, math.comb(power, dropped)))
    return [np.array(rows, dtype=np.intp).T for rows in entries]

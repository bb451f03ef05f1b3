"""Products and sums in doubled precision: each number is a float and the error that rounding it left."""

from typing import NamedTuple

import numpy as np

from linviz.core.arrays import Array

SPLITTER = 2.0**27 + 1
"""Cuts a float into two halves of 26 bits, whose products are exact."""


class Doubled(NamedTuple):
    """The numbers high + low."""

    high: Array
    low: Array

    @staticmethod
    def of(values: Array) -> "Doubled":
        return Doubled(values, np.zeros_like(values))

    def times(self, factor: Array) -> "Doubled":
        """Dekker (1971), "A Floating-Point Technique for Extending the Available Precision"."""
        product = self.high * factor
        (a, b), (c, d) = _halves(self.high), _halves(factor)
        return Doubled(product, a * c - product + a * d + b * c + b * d + self.low * factor)

    def plus(self, term: Array) -> "Doubled":
        """Knuth's two-sum, in The Art of Computer Programming, §4.2.2."""
        total = self.high + term
        taken = total - self.high
        return Doubled(total, (self.high - (total - taken)) + (term - taken) + self.low)

    def summed(self, axis: int) -> "Doubled":
        """Rounded to a grid that is coarse enough, the terms add up exactly, and what is left of them is tiny.

        See Rump, Ogita and Oishi (2008), "Accurate Floating-Point Summation Part I".
        """
        grid = np.ldexp(2.0, np.frexp(np.abs(self.high).sum(axis=axis, keepdims=True))[1])
        coarse = (self.high + grid) - grid
        return Doubled(coarse.sum(axis=axis), (self.high - coarse + self.low).sum(axis=axis))

    def rounded(self) -> Array:
        return self.high + self.low


def _halves(values: Array) -> tuple[Array, Array]:
    stretched = SPLITTER * values
    upper = stretched - (stretched - values)
    return upper, values - upper

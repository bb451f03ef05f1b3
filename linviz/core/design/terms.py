"""A model's terms as columns, in R's order and with its treatment coding.

See Chambers and Hastie, Statistical Models in S, §2.4.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np

from linviz.core.arrays import Array, Matrix
from linviz.core.design.orthogonal import OrthogonalPolynomials
from linviz.core.design.scaling import Scaling
from linviz.core.design.variables import Levels, Powers, Term, Variable, scaling_text, symbol

Product: TypeAlias = tuple[tuple[int, int], ...]
"""A column of the design, as the variables that it multiplies and which column of each."""


class PowerGroup(NamedTuple):
    """Columns that are one variable's powers, each times the same other factors. Places count the constant as 0."""

    places: list[int]
    margin: dict[int, float] | None
    """Those factors' product as a weighted sum of columns, if it is one. Empty for centered powers."""


@dataclass(frozen=True, eq=False)
class Terms:
    variables: tuple[Variable, ...]
    terms: tuple[Term, ...]
    has_constant: bool

    def learned(self, inputs: Matrix) -> "Terms":
        """With the levels and knots of these training rows.

        R's polynomials have mean 0. That changes the span only where a margin is missing, as in poly(a, 2):b alone.
        """
        variables = tuple(variable.learned(inputs) for variable in self.variables)
        terms = self if variables == self.variables else replace(self, variables=variables)
        return terms._with(
            {
                index: replace(powers, centered_on=powers.read(inputs))
                for index, powers in terms.powers.items()
                if self.has_constant and not powers.is_raw and (powers.is_centered or not terms.can_center(index))
            }
        )

    def standardized(self, inputs: Matrix) -> "Terms":
        """With powers of z-scores."""
        scaled = partial(Scaling.of, standardize=True, drop_constant=False)
        return self._with(
            {
                index: replace(powers, scaling=scaled(powers.read(inputs), centered=self.can_center(index)))
                for index, powers in self.powers.items()
            }
        )

    def orthogonalized(self, inputs: Matrix) -> "Terms | None":
        """Standardized terms, with orthogonal polynomials for the powers. None if powers are linearly dependent."""
        changed = {}
        for index, powers in self.powers.items():
            if not (found := OrthogonalPolynomials.of(powers.monomials, powers.z(inputs), self.can_center(index))):
                return None
            changed[index] = replace(powers, orthogonal=found)
        return self._with(changed)

    def in_monomials(self, *, standardized: bool) -> "Terms":
        """With plain powers of the z-scores, or else of the raw values."""
        return self._with(
            {
                index: replace(powers, orthogonal=None, scaling=powers.scaling if standardized else None)
                for index, powers in self.powers.items()
            }
        )

    def _with(self, changed: dict[int, Powers]) -> "Terms":
        variables = (changed.get(index, variable) for index, variable in enumerate(self.variables))
        return replace(self, variables=tuple(variables)) if changed else self

    @property
    def has_z_scores(self) -> bool:
        return any(powers.scaling for powers in self.powers.values())

    @cached_property
    def powers(self) -> dict[int, Powers]:
        return {index: variable for index, variable in enumerate(self.variables) if isinstance(variable, Powers)}

    @cached_property
    def coding(self) -> list[list[range]]:
        """For each term, the columns that it takes of each of its variables.

        A first level is dropped where the term's margin, the term without that variable, is spanned already: by an
        earlier term that is the margin, or the margin split further by categories.
        """
        categories = {index for index, variable in enumerate(self.variables) if isinstance(variable, Levels)}
        earlier: dict[frozenset[int], list[set[int]]] = defaultdict(list)
        """The categories of each term so far, by its numbers."""
        if self.has_constant:
            earlier[frozenset()].append(set())
        coding = []
        for term in self.terms:
            own, others = categories.intersection(term), earlier[frozenset(term) - categories]
            dropped = {index for index in own if any(own - {index} <= other for other in others)}
            coding.append([range(int(index in dropped), self.variables[index].size) for index in term])
            others.append(own)
        return coding

    @cached_property
    def widths(self) -> list[int]:
        """How many columns each term makes."""
        return [math.prod(map(len, taken)) for taken in self.coding]

    @cached_property
    def products(self) -> list[Product]:
        """Within a term, the first variable's columns change fastest."""
        return [
            tuple(zip(term, reversed(choice), strict=True))
            for term, taken in zip(self.terms, self.coding, strict=True)
            for choice in product(*reversed(taken))
        ]

    def expand(self, inputs: Matrix) -> Matrix:
        blocks = [variable.columns(inputs) for variable in self.variables]
        parts = [
            reduce(_interaction, (blocks[index][:, taken.start :] for index, taken in zip(term, coding, strict=True)))
            for term, coding in zip(self.terms, self.coding, strict=True)
        ]
        if len(parts) == 1:
            return parts[0]
        return np.concatenate([inputs[:, :0], *parts], axis=1, out=np.empty((len(inputs), sum(self.widths)), order="F"))

    def names(self) -> list[str]:
        names = [variable.names() for variable in self.variables]
        return ["·".join(names[variable][index] for variable, index in factors) for factors in self.products]

    def definitions(self, digits: int) -> list[str]:
        """What a reader needs, besides the names, to evaluate the columns by hand."""
        return [line for variable in self.variables for line in variable.definitions(digits)]

    def relabeled(self, label: Callable[[Variable, str], str]) -> "Terms":
        variables = (replace(one, labels=tuple(label(one, old) for old in one.labels)) for one in self.variables)
        return replace(self, variables=tuple(variables))

    def labeled_in_z(self) -> "Terms":
        """With each z-score named as one, rather than after the column that it comes from."""
        is_alone = sum(len(one.labels) for one in self.variables) == 1
        return self.relabeled(lambda one, x: symbol("z", x, is_alone) if isinstance(one, Powers) and one.scaling else x)

    def z_definitions(self, digits: int) -> list[str]:
        return [
            scaling_text(z, x, mean, sd, digits)
            for one, in_z in zip(self.powers.values(), self.labeled_in_z().powers.values(), strict=True)
            if one.scaling
            for z, x, mean, sd in zip(in_z.labels, one.labels, one.scaling.shift, one.scaling.scale, strict=True)
        ]

    def can_center(self, variable: int) -> bool:
        """Whether shifting a variable before its powers are taken leaves the span of the columns alone."""
        return self.has_constant and all(group.margin is not None for group in self.power_groups(variable))

    def power_groups(self, variable: int) -> list[PowerGroup]:
        if len(self.variables) == 1:  # the usual case, without a loop over the columns in each frame
            return [PowerGroup(list(range(1, self.widths[0] + 1)), {0: 1.0} if self.has_constant else None)]
        places: dict[Product, list[int]] = defaultdict(list)
        for place, factors in enumerate(self.products, start=1):
            if variable in dict(factors):
                places[tuple(factor for factor in factors if factor[0] != variable)].append(place)
        is_centered = self.powers[variable].is_centered
        return [PowerGroup(group, {} if is_centered else self._as_sum(rest)) for rest, group in places.items()]

    @cached_property
    def _places(self) -> dict[frozenset[tuple[int, int]], int]:
        places = {frozenset(factors): place for place, factors in enumerate(self.products, start=1)}
        return places | ({frozenset(): 0} if self.has_constant else {})

    def _as_sum(self, factors: Product) -> dict[int, float] | None:
        """A first level that has no column is 1 less the other levels."""
        if frozenset(factors) in self._places:
            return {self._places[frozenset(factors)]: 1.0}
        first = next((one for one, index in factors if index == 0 and isinstance(self.variables[one], Levels)), None)
        if first is None:
            return None
        rest = tuple(factor for factor in factors if factor[0] != first)
        total: dict[int, float] = defaultdict(float)
        for level in range(self.variables[first].size):
            if (part := self._as_sum((*rest, (first, level)) if level else rest)) is None:
                return None
            for place, weight in part.items():
                total[place] += -weight if level else weight
        return total

    def rewrite(self, coefficients: Array, change: Callable[[Powers, Array], Array]) -> Array:
        """Changes the basis of each variable's powers, in place. The constant's coefficient comes first."""
        for variable, powers in self.powers.items():
            for places, margin in self.power_groups(variable):
                changed = change(powers, np.concatenate([np.zeros_like(coefficients[:1]), coefficients[places]]))
                coefficients[places] = changed[1:]
                for place, weight in (margin or {}).items():
                    coefficients[place] += weight * changed[0]
        return coefficients


def _interaction(first: Matrix, second: Matrix) -> Matrix:
    """Each column of one times each of the other. Those of the first change fastest."""
    return np.reshape(second.T[:, None] * first.T, (first.shape[1] * second.shape[1], len(first))).T

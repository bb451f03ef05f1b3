"""From input columns to a design matrix, and from its weights back to coefficients in the data's own units."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Matrix
from linviz.core.design.bases import FAMILIES, AdditiveBasis
from linviz.core.design.monomials import Monomials, monomial_count
from linviz.core.design.scaling import Scaling
from linviz.core.design.terms import Terms

MAX_POLYNOMIAL_DEGREE = 20
DEGREE_TOO_HIGH = f"A polynomial's degree is limited to {MAX_POLYNOMIAL_DEGREE}. Other bases go up to 200."
MAX_TERMS = 25_000
MAX_DESIGN_CELLS = 50_000_000
LARGEST_CELL = 1e120  # its square, summed over any number of rows, must stay finite


Basis: TypeAlias = Monomials | AdditiveBasis | Terms


@dataclass(frozen=True)
class Expansion:
    basis: str = "polynomial"
    degree: int = 1
    standardize: bool = True
    intercept: str | None = "free"
    """free, penalized or none; None for a model that has no such notion."""

    @property
    def has_ones(self) -> bool:
        return self.intercept in ("free", "penalized")

    def term_count(self, is_plain: tuple[bool, ...]) -> int:
        plain = sum(is_plain)
        if self.basis == "polynomial":
            return monomial_count(len(is_plain) - plain, plain, self.degree)
        return (len(is_plain) - plain) * self.degree + (plain if self.degree else 0)

    def check(self, rows: int, is_plain: tuple[bool, ...]) -> None:
        """Refuse a design that is too large, before anything is allocated."""
        if self.basis == "polynomial" and self.degree > MAX_POLYNOMIAL_DEGREE:
            raise Refusal(DEGREE_TOO_HIGH)
        terms = self.term_count(is_plain)
        what = f"Degree {self.degree} on {len(is_plain):,} features makes {terms:,} terms"
        if terms > MAX_TERMS:
            raise Refusal(f"{what}; the limit is {MAX_TERMS:,}. Lower the degree or choose fewer features.")
        if terms * rows > MAX_DESIGN_CELLS:
            raise Refusal(f"{what} for {rows:,} rows; the limit is {MAX_DESIGN_CELLS:,} cells. Lower the degree.")


def check_terms(terms: Terms, rows: int) -> None:
    """Refuse a formula that is too large, before any of its columns is built."""
    count = sum(terms.widths)
    if count > MAX_TERMS:
        raise Refusal(f"This formula makes {count:,} terms; the limit is {MAX_TERMS:,}.")
    if count * rows > MAX_DESIGN_CELLS:
        raise Refusal(f"This formula makes {count:,} terms for {rows:,} rows; the limit is {MAX_DESIGN_CELLS:,} cells.")


@dataclass(frozen=True, eq=False)
class Features:
    """Everything that is learned from the training rows before a model sees them."""

    expansion: Expansion
    input_scaling: Scaling
    basis: Basis
    term_scaling: Scaling

    @staticmethod
    def learn(inputs: Matrix, is_plain: tuple[bool, ...], expansion: Expansion) -> tuple["Features", Matrix]:
        """The features of these training rows, and their design. Plain inputs are scaled but never expanded."""
        expansion.check(len(inputs), is_plain)
        checkpoint(25.0 * len(inputs) * (expansion.term_count(is_plain) + 1))
        centered = expansion.intercept != "none"
        input_scaling = Scaling.none(len(is_plain))
        basis: Basis
        if expansion.basis == "polynomial":
            basis = Monomials(is_plain, expansion.degree)
            if expansion.standardize and expansion.degree > 1:
                input_scaling = Scaling.of(inputs, standardize=True, centered=centered, drop_constant=False)
        else:
            family = FAMILIES[expansion.basis]
            families = (
                None if p else family.over(x, expansion.degree) for x, p in zip(inputs.T, is_plain, strict=True)
            )
            basis = AdditiveBasis(tuple(families), expansion.degree)
        return Features.scaled(basis, input_scaling, inputs, expansion)

    @staticmethod
    def of_terms(inputs: Matrix, terms: Terms, expansion: Expansion) -> tuple["Features", Matrix]:
        """The same for a formula, whose terms stand in place of the basis and the degree."""
        checkpoint(25.0 * len(inputs) * (sum(terms.widths) + 1))
        terms = terms.learned(inputs)
        check_terms(terms, len(inputs))
        # A model without an intercept reports centers and directions, which have no constant to take up a shift.
        terms = terms.standardized(inputs) if expansion.standardize and expansion.intercept else terms
        return Features.scaled(terms, Scaling.none(inputs.shape[1]), inputs, expansion)

    @staticmethod
    def scaled(basis: Basis, input_scaling: Scaling, inputs: Matrix, expansion: Expansion) -> tuple["Features", Matrix]:
        centered = expansion.intercept != "none"
        with np.errstate(over="ignore", invalid="ignore"):
            terms = basis.expand(input_scaling(inputs))
        if isinstance(basis, Terms) and not np.abs(terms).max(initial=0) < LARGEST_CELL:
            raise Refusal("Some of these terms are undefined, or too large to compute with.")
        if not np.abs(terms).max(initial=0) < LARGEST_CELL:
            raise Refusal("These powers of the raw columns are too large to compute with. Turn on Standardize.")
        drop_constant = expansion.intercept == "free" or (expansion.standardize and centered)
        scaling = Scaling.of(terms, standardize=expansion.standardize, centered=centered, drop_constant=drop_constant)
        features = Features(expansion, input_scaling, basis, scaling)
        return features, features.design_of_terms(terms)

    def terms(self, inputs: Matrix) -> Matrix:
        """The basis functions before their own scaling: for a standardized polynomial, plain powers of z."""
        return self.basis.expand(self.input_scaling(inputs))

    def raw_terms(self, inputs: Matrix) -> Matrix:
        """The columns that `coefficients` multiply."""
        return (self.basis.unstandardized() if isinstance(self.basis, Terms) else self.basis).expand(inputs)

    def design(self, inputs: Matrix) -> Matrix:
        return self.design_of_terms(self.terms(inputs))

    def design_of_terms(self, terms: Matrix) -> Matrix:
        ones = int(self.expansion.has_ones)
        design = np.empty((len(terms), ones + terms.shape[1]), order="F")
        design[:, :ones] = 1
        np.subtract(terms, self.term_scaling.shift, out=design[:, ones:])
        design[:, ones:] /= self.term_scaling.scale
        return design

    def term_coefficients(self, weights: Array) -> Array:
        """The intercept (0 if there is none), then the coefficients of `terms`. Further axes are kept."""
        ones = int(self.expansion.has_ones)
        slopes = (weights[ones:].T / self.term_scaling.scale).T
        intercept = weights[:ones].sum(axis=0) - np.tensordot(self.term_scaling.shift, slopes, axes=1)
        return np.concatenate([intercept[None], slopes]) + 0.0

    def weights_of(self, term_coefficients: Array) -> Array:
        """The inverse of `term_coefficients`, for a fit that gives dropped columns no weight."""
        slopes = term_coefficients[1:]
        scale = np.where(np.isinf(self.term_scaling.scale), 0, self.term_scaling.scale)
        intercept = term_coefficients[0] + np.tensordot(self.term_scaling.shift, slopes, axes=1)
        weights = np.concatenate([intercept[None], (slopes.T * scale).T])
        return weights if self.expansion.has_ones else weights[1:]

    def coefficients(self, weights: Array) -> Array:
        """The intercept, then the coefficients in the data's own units."""
        coefficients = self.term_coefficients(weights)
        if isinstance(self.basis, Monomials):
            return self.basis.unscale(coefficients, self.input_scaling.shift, self.input_scaling.scale) + 0.0
        return self.basis.unscale(coefficients) + 0.0 if isinstance(self.basis, Terms) else coefficients

"""A formula's span in well-conditioned columns: all are standardized, and powers become orthogonal polynomials."""

from dataclasses import dataclass, replace

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Matrix
from linviz.core.design.features import Expansion, Features
from linviz.core.design.orthogonal import DEPENDENT, MAX_COLUMNS, OrthogonalPolynomials
from linviz.core.design.terms import Terms
from linviz.core.design.variables import Powers


@dataclass(frozen=True, eq=False)
class _OrthogonalPowers(Powers):
    polynomials: OrthogonalPolynomials | None = None

    def columns(self, inputs: Matrix) -> Matrix:
        assert self.polynomials is not None
        return self.polynomials.design(self.read(inputs))[:, int(self.polynomials.has_ones) :]

    def in_powers(self, coefficients: Array) -> Array:
        assert self.polynomials is not None
        return self.polynomials.z_coefficients(coefficients[int(not self.polynomials.has_ones) :])


@dataclass(frozen=True, eq=False)
class OrthogonalTerms:
    in_z: Terms
    """The same terms in plain powers of z-scores."""
    orthogonal: Features

    @staticmethod
    def spanning(features: Features, inputs: Matrix) -> "OrthogonalTerms | None":
        """None where the design is rank-deficient, too wide, or needs no help."""
        terms, expansion = features.basis, features.expansion
        assert isinstance(terms, Terms)
        size = len(terms.products) + expansion.has_ones
        if (expansion.standardize and not terms.powers) or not 0 < size <= min(len(inputs), MAX_COLUMNS):
            return None
        in_z = terms.standardized(inputs)
        variables = list(in_z.variables)
        for index, powers in in_z.powers.items():
            intercept = "free" if terms.has_constant and terms.has_margins(index) else "none"
            values, alone = powers.read(inputs), Expansion(degree=powers.degree, intercept=intercept)
            own = Features.learn(values, powers.monomials.is_plain, alone)[0]
            if polynomials := OrthogonalPolynomials.spanning(own, values):
                variables[index] = _OrthogonalPowers(powers.read, powers.labels, powers.degree, polynomials=polynomials)
        checkpoint(4.0 * len(inputs) * size**2)
        basis = replace(in_z, variables=tuple(variables))
        orthogonal, design = Features.scaled(
            basis, features.input_scaling, inputs, replace(expansion, standardize=True)
        )
        singular = np.linalg.svd(design, compute_uv=False)
        return OrthogonalTerms(in_z, orthogonal) if singular[-1] > DEPENDENT * singular[0] else None

    def design(self, inputs: Matrix) -> Matrix:
        return self.orthogonal.design(inputs)

    def z_coefficients(self, weights: Array) -> Array:
        """The intercept, then the coefficients of `in_z`."""
        assert isinstance(self.orthogonal.basis, Terms)
        powers = self.orthogonal.basis.powers.items()
        changes = {index: one.in_powers for index, one in powers if isinstance(one, _OrthogonalPowers)}
        return self.in_z.rewritten(self.orthogonal.term_coefficients(weights), changes)

    def coefficients(self, weights: Array) -> Array:
        """The intercept, then the coefficients in the data's own units."""
        return self.in_z.unscale(self.z_coefficients(weights)) + 0.0

    def as_weights_of(self, features: Features, weights: Array) -> Array:
        """The same fit as weights on the design that the user chose."""
        standardize = features.expansion.standardize
        return features.weights_of(self.z_coefficients(weights) if standardize else self.coefficients(weights))

"""From input columns to a design matrix, and from its weights back to coefficients in the data's own units."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, replace

import numpy as np

from linviz.base.notices import Refusal
from linviz.base.numbers import first_few
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Matrix
from linviz.core.design.bases import FAMILIES
from linviz.core.design.monomials import Monomials, monomial_count
from linviz.core.design.orthogonal import DEPENDENT
from linviz.core.design.scaling import Scaling
from linviz.core.design.terms import Terms
from linviz.core.design.variables import BasisFunctions, Powers, Variable

MAX_POLYNOMIAL_DEGREE = 20
DEGREE_TOO_HIGH = f"A polynomial's degree is limited to {MAX_POLYNOMIAL_DEGREE}. Other bases go up to 200."
MAX_TERMS = 25_000
MAX_DESIGN_CELLS = 50_000_000
LARGEST_CELL = 1e120  # its square, summed over any number of rows, must stay finite
MAX_ORTHOGONAL_COLUMNS = 600  # they are built one by one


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

    def terms(self, labels: tuple[str, ...], is_plain: tuple[bool, ...]) -> Terms:
        """The basis and the degree as one term over all the inputs. Plain inputs are scaled but never expanded."""
        has_constant = self.intercept != "none"
        if not (self.degree and labels):
            return Terms((), (), has_constant)
        variable = Variable(np.asarray, labels)
        if self.basis != "polynomial":
            variable = BasisFunctions(np.asarray, labels, FAMILIES[self.basis], self.degree, is_plain)
        elif self.degree > 1 or not self.standardize:  # standardized first powers need no z-scores of their own
            variable = Powers(np.asarray, labels, Monomials(is_plain, self.degree), is_raw=True)
        return Terms((variable,), ((0,),), has_constant)

    def check(self, rows: int, is_plain: tuple[bool, ...], levels: Mapping[str, Sized] | None = None) -> None:
        """Refuse a design that is too large, before anything is allocated."""
        if self.basis == "polynomial" and self.degree > MAX_POLYNOMIAL_DEGREE:
            raise Refusal(DEGREE_TOO_HIGH)
        terms = self.term_count(is_plain)
        if excess := _excess(terms, rows):
            advice = "Lower the degree or choose fewer features." if self.degree > 1 else "Choose fewer features."
            what = f"Degree {self.degree} on {len(is_plain):,} features"
            raise Refusal(_too_many_levels(levels or {}, terms, excess) or f"{what} makes {excess}. {advice}")


def check_terms(terms: Terms, rows: int, levels: Mapping[str, Sized]) -> None:
    """Refuse a formula that is too large, before any of its columns is built."""
    if excess := _excess(sum(terms.widths), rows):
        widest = terms.terms[int(np.argmax(terms.widths))]
        names = first_few([f"“{name}”" for name in levels if any(_reads(terms.variables[at], name) for at in widest)])
        raise Refusal(
            f"This formula makes {excess}." + (f" Its widest term has the levels of {names}." if names else "")
        )


def _reads(variable: Variable, column: str) -> bool:
    return any(label.startswith(f"{column}=") for label in variable.labels[:1])


def _excess(terms: int, rows: int) -> str:
    if terms > MAX_TERMS:
        return f"{terms:,} terms; the limit is {MAX_TERMS:,}"
    is_large = terms * rows > MAX_DESIGN_CELLS
    return f"{terms:,} terms for {rows:,} rows; the limit is {MAX_DESIGN_CELLS:,} cells" if is_large else ""


def _too_many_levels(levels: Mapping[str, Sized], terms: int, excess: str) -> str:
    """A message that names the widest text feature, if text makes most of the terms."""
    if 2 * sum(map(len, levels.values())) <= terms:
        return ""
    name = max(levels, key=lambda name: len(levels[name]))
    return f"“{name}” has {len(levels[name]):,} levels, which brings the model to {excess}. Leave it out."


@dataclass(frozen=True, eq=False)
class Features:
    """Everything that is learned from the training rows before a model sees them."""

    expansion: Expansion
    terms: Terms
    term_scaling: Scaling

    @staticmethod
    def learn(inputs: Matrix, terms: Terms, expansion: Expansion) -> tuple["Features", Matrix]:
        """The features of these training rows, and their design."""
        checkpoint(25.0 * len(inputs) * (sum(terms.widths) + 1))
        terms = terms.learned(inputs)
        # A model of centers or directions reports a formula's own powers: no intercept could undo a z-score's shift.
        if expansion.standardize and (expansion.intercept or expansion.degree > 1):
            terms = terms.standardized(inputs)
        return Features._scaled(inputs, terms, expansion)

    @staticmethod
    def _scaled(inputs: Matrix, terms: Terms, expansion: Expansion) -> tuple["Features", Matrix]:
        centered = expansion.intercept != "none"
        with np.errstate(over="ignore", invalid="ignore"):
            columns = np.asfortranarray(terms.expand(inputs))  # each column is summed and scaled by itself
        if not np.maximum(columns.max(initial=0), -columns.min(initial=0)) < LARGEST_CELL:
            if terms.powers and not expansion.standardize:
                raise Refusal("These powers of the raw columns are too large to compute with. Turn on Standardize.")
            raise Refusal("Some of these terms are undefined, or too large to compute with.")
        drop_constant = expansion.intercept == "free" or (expansion.standardize and centered)
        scaling = Scaling.of(columns, standardize=expansion.standardize, centered=centered, drop_constant=drop_constant)
        features = Features(expansion, terms, scaling)
        return features, features.design_of_terms(columns)

    def well_conditioned(self, inputs: Matrix) -> "tuple[Features, Matrix] | None":
        """The same span in standardized columns, with orthogonal polynomials for the powers, and its design.

        None where the design is rank-deficient, too wide, or well conditioned as it is.
        """
        terms, size = self.terms, len(self.term_scaling.scale) + self.expansion.has_ones
        is_scaled = self.expansion.standardize or not any(variable.has_units for variable in terms.variables)
        if (is_scaled and not terms.powers) or not 0 < size <= min(len(inputs), MAX_ORTHOGONAL_COLUMNS):
            return None
        if not (orthogonal := (terms if terms.has_z_scores else terms.standardized(inputs)).orthogonalized(inputs)):
            return None
        if len(terms.variables) == len(terms.powers) == 1:
            orthonormal = _Orthonormal(self.expansion, orthogonal, Scaling.none(len(self.term_scaling.scale)))
            return orthonormal, orthonormal.design(inputs)
        checkpoint(4.0 * len(inputs) * size**2)
        features, design = Features._scaled(inputs, orthogonal, replace(self.expansion, standardize=True))
        singular = np.linalg.svd(design, compute_uv=False)
        return (features, design) if singular[-1] > DEPENDENT * singular[0] else None

    @property
    def raw(self) -> Terms:
        """The terms that `coefficients` multiply."""
        return self.terms.in_monomials(standardized=False)

    def names(self) -> list[str]:
        """Of the columns that `coefficients` multiply."""
        return self.terms.names()

    def design_names(self) -> list[str]:
        return ["intercept"] * self.expansion.has_ones + self.terms.labeled_in_z().names()

    def design(self, inputs: Matrix) -> Matrix:
        return self.design_of_terms(self.terms.expand(inputs))

    def design_of_terms(self, terms: Matrix) -> Matrix:
        ones = int(self.expansion.has_ones)
        design = np.empty((len(terms), ones + terms.shape[1]), order="F")
        design[:, :ones] = 1
        np.subtract(terms, self.term_scaling.shift, out=design[:, ones:])
        design[:, ones:] /= self.term_scaling.scale
        return design

    def term_coefficients(self, weights: Array) -> Array:
        """The intercept (0 if there is none), then the terms' coefficients, in powers of z. Further axes are kept."""
        ones = int(self.expansion.has_ones)
        slopes = (weights[ones:].T / self.term_scaling.scale).T
        intercept = weights[:ones].sum(axis=0) - np.tensordot(self.term_scaling.shift, slopes, axes=1)
        coefficients = np.concatenate([intercept[None], slopes]) + 0.0
        is_orthogonal = any(powers.orthogonal for powers in self.terms.powers.values())
        return self.terms.rewrite(coefficients, Powers.to_monomials) + 0.0 if is_orthogonal else coefficients

    def weights_like(self, other: "Features", other_weights: Array) -> Array:
        """The weights that give the same fit as `other_weights` do on another design of the same span."""
        convert = other.term_coefficients if self.terms.has_z_scores else other.coefficients
        term_coefficients = convert(other_weights)
        slopes = term_coefficients[1:]
        scale = np.where(np.isinf(self.term_scaling.scale), 0, self.term_scaling.scale)
        intercept = term_coefficients[0] + np.tensordot(self.term_scaling.shift, slopes, axes=1)
        weights = np.concatenate([intercept[None], (slopes.T * scale).T])
        return weights if self.expansion.has_ones else weights[1:]

    def coefficients(self, weights: Array) -> Array:
        """The intercept, then the coefficients in the data's own units."""
        return self.terms.rewrite(self.term_coefficients(weights), Powers.unscale) + 0.0


class _Orthonormal(Features):
    """One variable's orthogonal polynomials are a design as they stand, which saves each frame a copy of them."""

    def design(self, inputs: Matrix) -> Matrix:
        powers = self.terms.powers[0]
        assert powers.orthogonal
        return powers.orthogonal.design(powers.z(inputs))[:, int(not self.expansion.has_ones) :]

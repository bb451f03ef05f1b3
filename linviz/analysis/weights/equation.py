"""The fitted equation, with enough digits that it can be evaluated by hand as shown."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.coefficients import exact_coefficients
from linviz.analysis.fitting.fit import Fit, fit, training_for
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.fitting.training import Solution, training
from linviz.analysis.weights.two_classes import score_names, shown_weights
from linviz.base.numbers import count_of, number
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.design.bases import AdditiveBasis
from linviz.core.design.features import Expansion, Features
from linviz.core.design.monomials import Monomials
from linviz.core.design.orthogonal import OrthogonalPolynomials
from linviz.core.design.orthogonal_terms import OrthogonalTerms
from linviz.core.design.scaling import Scaling
from linviz.core.design.terms import Terms
from linviz.core.design.variables import Powers, Splines
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import FitRequest, Sample

TOLERANCE = 2e-3  # of the fit's own spread over the training rows
SURE_DIGITS = 6
"""An equation that shows more than these waits for the refined coefficients."""
PROBED_ROWS = 200


class Equation(NamedTuple):
    sides: tuple[str, ...]
    """What stands left of the equals sign, per weight vector."""
    terms: tuple[str, ...]
    coefficients: Matrix
    """The intercept's row, then one per term; one column per weight vector."""
    digits: int
    definitions: tuple[str, ...]
    spreads: Vector
    """How far each term varies over the training rows."""

    @property
    def terms_used(self) -> int:
        return int(self.coefficients[1:].any(axis=1).sum())

    def lines(self, most_terms: int = 10**9) -> list[str]:
        """Past `most_terms`, a line keeps those that move it most, and says how many are left out."""
        lines = []
        for side, coefficients in zip(self.sides, self.coefficients.T, strict=True):
            used = np.flatnonzero(coefficients)
            sizes = np.append(np.inf, np.abs(coefficients[1:]) * self.spreads)[used]
            # No-break spaces keep a sign, its number and its term on one line.
            parts = [
                f"{'−' if coefficients[i] < 0 else '+'}\xa0{number(abs(coefficients[i]), self.digits)}"
                + (f"\xa0{self.terms[i - 1]}" if i else "")
                for i in np.sort(used[np.argsort(-sizes, kind="stable")[: most_terms + 1]])
            ]
            if len(used) > len(parts):
                parts.append(f"+ {count_of(len(used) - len(parts), 'more term')}".replace(" ", "\xa0"))
            text = " ".join(parts).removeprefix("+\xa0") or "0"
            lines.append(f"{side} = {'−' + text[2:] if text.startswith('−') else text}")
        return lines


def data_terms(features: Features, inputs: tuple[str, ...]) -> list[str]:
    """The names of the terms whose coefficients are in the data's own units."""
    return features.basis.names(_variables("t", inputs, features) if _is_additive(features) else inputs)


def design_terms(features: Features, inputs: tuple[str, ...]) -> list[str]:
    """The names of the design's columns, the column of ones included."""
    if isinstance(features.basis, Terms):
        names = _in_z(features.basis).names()
        return ["intercept", *names] if features.expansion.has_ones else names
    in_z = isinstance(features.basis, Monomials) and features.expansion.standardize and features.expansion.degree > 1
    names = features.basis.names(_variables("z", inputs, features)) if in_z else data_terms(features, inputs)
    return ["intercept", *names] if features.expansion.has_ones else names


@analysis
def design_names(sample: Sample, expansion: Expansion) -> tuple[str, ...]:
    features = training(sample, expansion).features
    checkpoint(2000.0 * len(features.term_scaling.scale))
    return tuple(design_terms(features, usable_rows(sample).encoding.names))


def basis_definitions(features: Features, inputs: tuple[str, ...], digits: int = 6) -> list[str]:
    if isinstance(features.basis, Terms):
        return _term_definitions(features.basis.unstandardized(), digits)
    if not isinstance(features.basis, AdditiveBasis) or not features.basis.size:
        return []
    named = zip(features.basis.families, _variables("t", inputs, features), inputs, strict=True)
    families = [(family, t, x) for family, t, x in named if family]
    scaled = [_scaled(t, x, family.low, family.width, min(digits + family.crowding, 17)) for family, t, x in families]
    return scaled + list(filter(None, dict.fromkeys(family.definition(t, digits) for family, t, _ in families)))


@analysis
def equation(request: FitRequest, source: Job | None = None) -> Equation:
    """Of the fit, or of the solution that `source` yields."""
    return equation_in(request, str, source)


def equation_in(request: FitRequest, spell: Callable[[str], str], source: Job | None = None) -> Equation:
    """With the user's words as `spell` gives them."""
    result, inputs = fit(request), training_for(request).inputs
    solution: Solution = source.result() if source else result.solution
    features, inputs = solution.features, inputs[:: math.ceil(len(inputs) / PROBED_ROWS)]
    sides, names = _sides(result, spell), tuple(map(spell, result.encoding.names))
    if isinstance(features.basis, Terms):
        return _formula_equation(result, solution, features.basis, inputs, spell)
    is_curved = isinstance(features.basis, Monomials) and features.expansion.degree > 1
    if not (is_curved and features.expansion.standardize):
        coefficients = _by_side(result, solution.coefficients)
        digits = _digits_needed(terms := features.terms(inputs), coefficients)
        if digits > SURE_DIGITS and not source:
            coefficients = _by_side(result, exact_coefficients(request))
        # Raw powers of years cancel beyond what doubles hold; the same fit in z does not.
        if digits < 13 or not isinstance(solution.basis, OrthogonalPolynomials):
            definitions = basis_definitions(features, names, digits + 2)
            written = tuple(data_terms(features, names))
            return Equation(sides, written, coefficients, digits, tuple(definitions), np.ptp(terms, axis=0))
    scaling: Scaling
    if isinstance(solution.basis, OrthogonalPolynomials):
        scaling, coefficients = solution.basis.scaling, solution.basis.z_coefficients(solution.step.weights)
    else:
        scaling, coefficients = features.input_scaling, features.term_coefficients(solution.weights)
    coefficients = _by_side(result, coefficients)
    digits = _digits_needed(terms := features.basis.expand(scaling(inputs)), coefficients)
    variables = _variables("z", names, features)
    scaled = zip(variables, names, scaling.shift, scaling.scale, strict=True)
    definitions = [_scaled(z, x, mean, sd, digits + 1) for z, x, mean, sd in scaled]
    written = tuple(features.basis.names(variables))
    return Equation(sides, written, coefficients, digits, tuple(definitions), np.ptp(terms, axis=0))


def _formula_equation(
    result: Fit, solution: Solution, terms: Terms, inputs: Matrix, spell: Callable[[str], str]
) -> Equation:
    """Standardized powers stay powers of z."""
    if isinstance(solution.basis, OrthogonalTerms) and solution.features.expansion.standardize:
        coefficients = solution.basis.z_coefficients(solution.step.weights)
    else:
        coefficients = solution.features.term_coefficients(solution.weights)
    sides, coefficients = _sides(result, spell), _by_side(result, coefficients)
    digits = _digits_needed(columns := terms.expand(inputs), coefficients)
    terms = terms.relabeled(lambda variable, label: spell(label))
    definitions = [
        _scaled(z, x, mean, sd, digits + 1)
        for powers, named in zip(terms.powers.values(), _in_z(terms).powers.values(), strict=True)
        if powers.scaling
        for z, x, mean, sd in zip(named.labels, powers.labels, powers.scaling.shift, powers.scaling.scale, strict=True)
    ]
    definitions += _term_definitions(_in_z(terms), digits + 2)
    return Equation(
        sides, tuple(_in_z(terms).names()), coefficients, digits, tuple(definitions), np.ptp(columns, axis=0)
    )


def _in_z(terms: Terms) -> Terms:
    return terms.relabeled(lambda one, label: f"z[{label}]" if isinstance(one, Powers) and one.scaling else label)


def _term_definitions(terms: Terms, digits: int) -> list[str]:
    splines = [one.definition(digits) for one in terms.variables if isinstance(one, Splines)]
    return splines + [one.definition(digits) for one in terms.powers.values() if one.is_centered]


def _is_additive(features: Features) -> bool:
    return isinstance(features.basis, AdditiveBasis)


def _variables(letter: str, inputs: tuple[str, ...], features: Features) -> list[str]:
    scaled = [f"{letter}[{name}]" for name in inputs]
    if len(inputs) == 1:
        scaled = [f"{letter}′" if inputs[0] == letter else letter]
    if isinstance(features.basis, AdditiveBasis):
        named = zip(scaled, inputs, features.basis.families, strict=True)
        return [variable if family else name for variable, name, family in named]
    return scaled


def _scaled(variable: str, name: str, shift: float, scale: float, digits: int) -> str:
    if not shift:
        return f"{variable} = {name} / {number(scale, digits)}"
    # A mean such as 2018.5 needs the digits that it has above the spread as well.
    more = max(0, math.ceil(math.log10(abs(shift) / scale)))
    difference = f"{name} {'−' if shift > 0 else '+'} {number(abs(shift), min(digits + more, 17))}"
    return f"{variable} = ({difference}) / {number(scale, digits)}"


def _sides(result: Fit, spell: Callable[[str], str]) -> tuple[str, ...]:
    return score_names(result.vector_names, result.classes, spell) if result.classes else ("ŷ",)


def _by_side(result: Fit, coefficients: Array) -> Matrix:
    return shown_weights(coefficients.reshape(-1, len(result.vector_names) or 1), result.classes)


def _digits_needed(terms: Matrix, coefficients: Matrix) -> int:
    """The fewest digits at which rounding the coefficients moves no fitted value by more than the tolerance."""
    values = terms @ coefficients[1:] + coefficients[0]
    allowed = TOLERANCE * (np.ptp(values, axis=0).max() or np.abs(values).max())
    unit = 10.0 ** np.floor(np.log10(np.where(coefficients == 0, 1, np.abs(coefficients))))
    for digits in range(3, 17):
        step = unit * 10.0 ** (1 - digits)
        rounding = np.round(coefficients / step) * step - coefficients
        if np.abs(terms @ rounding[1:] + rounding[0]).max() <= allowed:
            return digits
    return 17

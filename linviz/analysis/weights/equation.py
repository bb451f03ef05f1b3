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
from linviz.core.design.features import Expansion
from linviz.core.design.terms import Terms
from linviz.jobs.job import Job, analysis
from linviz.jobs.requests import FitRequest, Sample

TOLERANCE = 2e-3  # of the fit's own spread over the training rows
SURE_DIGITS = 6
"""An equation that shows more than these waits for the refined coefficients."""
MOST_RAW_DIGITS = 12
"""Raw powers of years cancel beyond what doubles hold. The same fit in z does not."""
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


@analysis
def design_names(sample: Sample, expansion: Expansion) -> tuple[str, ...]:
    features = training(sample, expansion).features
    checkpoint(2000.0 * len(features.term_scaling.scale))
    return tuple(features.design_names())


@analysis
def equation(request: FitRequest, source: Job | None = None) -> Equation:
    """The equation of the fit, or of the solution that `source` yields."""
    return equation_in(request, str, source)


def equation_in(request: FitRequest, spell: Callable[[str], str], source: Job | None = None) -> Equation:
    """With the user's words as `spell` gives them. Standardized powers stay powers of z."""
    result, inputs = fit(request), training_for(request).inputs
    solution: Solution = source.result() if source else result.solution
    inputs, solved = inputs[:: math.ceil(len(inputs) / PROBED_ROWS)], solution.basis

    fills = _fills(request.sample, solution)

    def written(terms: Terms, coefficients: Array) -> Equation:
        coefficients, columns = _by_side(result, coefficients), terms.expand(inputs)
        digits, terms = _digits_needed(columns, coefficients), terms.relabeled(lambda variable, label: spell(label))
        in_z = terms.labeled_in_z()
        definitions = (*terms.z_definitions(digits + 1), *in_z.definitions(digits + 2))
        definitions += tuple(f"{spell(x)} = {number(mean, digits + 2)} in rows without {spell(x)}" for x, mean in fills)
        return Equation(
            _sides(result, spell), tuple(in_z.names()), coefficients, digits, definitions, np.ptp(columns, axis=0)
        )

    if not solution.features.terms.has_z_scores:
        raw = written(solution.features.terms, solution.coefficients)
        if raw.digits <= MOST_RAW_DIGITS or not solved.terms.has_z_scores:
            if raw.digits <= SURE_DIGITS or source:
                return raw
            return raw._replace(coefficients=_by_side(result, exact_coefficients(request)))
    return written(solved.terms.in_monomials(standardized=True), solved.term_coefficients(solution.step.weights))


def _fills(sample: Sample, solution: Solution) -> list[tuple[str, float]]:
    """The numeric inputs that have gaps, each with what stands in."""
    rows, means = usable_rows(sample), solution.filling.means
    if means is None or not len(rows.filled_ids):
        return []
    numbers = (item for item in rows.encoding.firsts.items() if item[0] not in rows.encoding.levels)
    return [(rows.encoding.names[at], means[at]) for name, at in numbers if sample.table[name].has_gaps]


def _sides(result: Fit, spell: Callable[[str], str]) -> tuple[str, ...]:
    return (
        score_names(result.vector_names, result.classes, spell)
        if result.classes
        else (result.solution.model.link.side,)
    )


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

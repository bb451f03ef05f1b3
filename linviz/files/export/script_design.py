"""The parts of a script that build the design from the terms, and turn `weights` back into the data's own units."""

import textwrap
from collections.abc import Iterator, Sequence

import numpy as np

from linviz.catalog.families.scripting import WIDTH, block, listed
from linviz.core.arrays import Matrix
from linviz.core.design.bases import Fourier, Gaussian, Legendre, Spline
from linviz.core.design.features import Features
from linviz.core.design.scaling import Scaling
from linviz.core.design.terms import Terms
from linviz.core.design.variables import BasisFunctions, Powers, Splines, Variable

FAMILIES = {
    Legendre: "return np.polynomial.legendre.legvander(2 * t - 1, size)[:, 1:]",
    Fourier: "return np.column_stack([(np.sin, np.cos)[i % 2]((i // 2 + 1) * np.pi * t) for i in range(size)])",
    Gaussian: "return np.column_stack([np.exp(-0.5 * (size * t - i - 0.5) ** 2) for i in range(size)])",
    Spline: """shares, seen = np.linspace(0, 1, max(size - 1, 2)), np.unique(t[train])
    return b_splines(t, np.quantile(seen, shares) if len(seen) > 1 else shares, min(size, 3))""",
}
BASIS_FUNCTIONS = '''\
def family(x, size):
    """Functions of t, which runs from 0 to 1 over the training range of x."""
    t = (x - x[train].min()) / (np.ptp(x[train]) or 1)
    {}


def basis_functions(inputs, size, indicators=()):
    blocks = [x[:, None] if j in indicators else family(x, size) for j, x in enumerate(inputs.T)]
    return np.column_stack([block[:, i] for i in range(size) for block in blocks if i < block.shape[1]])'''
MONOMIALS = '''\
from itertools import combinations_with_replacement
def monomials(count, degree, indicators=()):
    """Each as the variables that it multiplies."""
    numeric = [j for j in range(count) if j not in indicators]
    higher = [one for total in range(2, degree + 1) for one in combinations_with_replacement(numeric, total)]
    return [(j,) for j in range(count)] + higher'''
INTERACTION = '''\
def interaction(*blocks):
    """Each column of one block times each of the others. Those of the first change fastest."""
    columns = [1.0]
    for block in blocks:
        columns = [earlier * column for column in np.atleast_2d(block.T) for earlier in columns]
    return np.column_stack(columns)'''
B_SPLINES = '''\
from scipy.interpolate import BSpline
def b_splines(x, knots, degree):
    """They sum to 1, so the first is left out."""
    return BSpline(np.pad(knots, degree, mode="edge"), np.eye(len(knots) + degree - 1)[:, 1:], degree)(x)'''
NATURAL_SPLINES = '''\
from scipy.interpolate import BSpline
def natural_splines(x, knots):
    """The mixtures of cubic B-splines that do not bend at the outer knots, continued in straight lines."""
    splines = BSpline(np.pad(knots, 3, mode="edge"), np.eye(len(knots) + 2)[:, 1:], 3)
    inside = np.clip(x, knots[0], knots[-1])
    mixing = np.linalg.qr(splines([knots[0], knots[-1]], nu=2).T, mode="complete")[0][:, 2:]
    return (splines(inside) + (x - inside)[:, None] * splines(inside, nu=1)) @ mixing'''
MULTIPLY_OUT = '''\
from collections import defaultdict


def multiply_out(fitted, places, margin, mean, sd, each):
    """From powers of z = (x - mean) / sd to powers of x. What is left without an x goes to the margin's columns."""
    in_x = defaultdict(float)
    for factors, place in zip(each, places):
        product = {(): fitted[place]}
        for j in factors:
            before, product = product, defaultdict(float)
            for term, value in before.items():
                product[(*term, j)] += value / sd[j]
                product[term] -= value * mean[j] / sd[j]
        for term, value in product.items():
            in_x[term] += value
    fitted[places] = [in_x[factors] for factors in each]
    for place, share in margin.items():
        fitted[place] += share * in_x[()]'''


def design_code(features: Features, inputs: Matrix, reads: Sequence[str]) -> str:
    """`inputs` are those of the training rows, and `reads` is the code for what each variable reads."""
    terms, expansion, scaling = features.terms, features.expansion, features.term_scaling
    lines = ["".join(f"\n\n{function}\n\n\n" for function in dict.fromkeys(_functions(terms)))]
    for index, variable in enumerate(terms.variables):
        lines += _variable_code(index, variable, reads[index], inputs)
    blocks = ", ".join(_term_codes(terms))
    stacked = f"np.column_stack([{blocks}])" if blocks else "np.empty((len(train), 0))"
    lines.append(textwrap.fill(f"columns = {stacked}", WIDTH, subsequent_indent="    "))
    if expansion.standardize:
        lines += ["# Standardize by the training rows.", _scaling(scaling, terms.expand(inputs), "columns")]
        lines.append("columns = (columns - mean) / sd")
    elif np.isinf(scaling.scale).any():
        constant = np.flatnonzero(np.isinf(scaling.scale)).tolist()
        lines.append(listed(constant, "columns[:, ", "] = 0  # constant on the training rows"))
    lines.append(f"design = {'np.column_stack([np.ones(len(columns)), columns])' if expansion.has_ones else 'columns'}")
    return block(*lines)


def coefficients_code(features: Features) -> str:
    """From `weights` to `intercept` and `coefficients`, by a function that standard errors use too."""
    expansion = features.expansion
    parts = "weights[0], weights[1:]" if expansion.has_ones else "np.zeros(weights.shape[1:]), weights"
    lines = [f"intercept, coefficients = {parts}"]
    if expansion.standardize:
        lines += ["coefficients = (coefficients.T / sd).T", "intercept = intercept - mean @ coefficients"]
    calls = [
        listed(
            group.places,
            "multiply_out(fitted, ",
            f", {dict(group.margin or {})}, mean{index}, sd{index}, monomials{index})",
        )
        for index, powers in features.terms.powers.items()
        if powers.scaling
        for group in features.terms.power_groups(index)
    ]
    body = textwrap.indent(
        block(*lines, "fitted = np.array([intercept, *coefficients])", *calls, "return fitted"), "    "
    )
    return block(
        MULTIPLY_OUT if calls else "",
        f"\n\ndef in_data_units(weights):\n{body}\n\n",
        "estimates = in_data_units(weights)",
        "intercept, coefficients = estimates[0], estimates[1:]",
    )


def _functions(terms: Terms) -> Iterator[str]:
    for variable in terms.variables:
        if isinstance(variable, Powers) and (variable.monomials.degree > 1 or variable.scaling):
            yield MONOMIALS
        elif isinstance(variable, Splines):
            yield NATURAL_SPLINES if variable.is_natural else B_SPLINES
        elif isinstance(variable, BasisFunctions):
            yield from [B_SPLINES] * (variable.family is Spline) + [BASIS_FUNCTIONS.format(FAMILIES[variable.family])]
    if any(len(term) > 1 for term in terms.terms):
        yield INTERACTION


def _variable_code(index: int, variable: Variable, read: str, inputs: Matrix) -> Iterator[str]:
    name = f"v{index}"
    yield f"{name} = {read}"
    if isinstance(variable, Splines):
        assert variable.knots is not None
        call, more = ("natural_splines", "") if variable.is_natural else ("b_splines", f", {variable.degree}")
        yield listed(variable.knots.tolist(), f"{name} = {call}({name}, ", f"{more})")
    elif isinstance(variable, BasisFunctions):
        yield _call(f"{name} = basis_functions({name}, {variable.count}", variable.is_plain)
    elif isinstance(variable, Powers):
        if variable.scaling:
            yield _scaling(variable.scaling, variable.read(inputs), name, str(index))
            yield f"{name} = ({name} - mean{index}) / sd{index}"
        if (degree := variable.monomials.degree) > 1 or variable.scaling:
            yield _call(f"monomials{index} = monomials({name}.shape[1], {degree}", variable.monomials.is_plain)
            yield f"{name} = np.column_stack([{name}[:, list(one)].prod(axis=1) for one in monomials{index}])"
        if variable.is_centered:
            yield f"{name} = {name} - {name}[train].mean(axis=0)"


def _call(opening: str, is_plain: tuple[bool, ...]) -> str:
    indicators = np.flatnonzero(is_plain).tolist()
    return listed(indicators, f"{opening}, indicators=", ")  # these are not expanded") if indicators else f"{opening})"


def _term_codes(terms: Terms) -> Iterator[str]:
    for term, coding, width in zip(terms.terms, terms.coding, terms.widths, strict=True):
        blocks = [f"v{index}[:, 1:]" if taken.start else f"v{index}" for index, taken in zip(term, coding, strict=True)]
        if width:
            yield f"interaction({', '.join(blocks)})" if len(blocks) > 1 else blocks[0]


def _scaling(scaling: Scaling, values: Matrix, name: str, suffix: str = "") -> str:
    mean = f"{name}[train].mean(axis=0)" if scaling.shift.any() else f"np.zeros({name}.shape[1])"
    lines = [f"mean{suffix}, sd{suffix} = {mean}, {name}[train].std(axis=0)"]
    constant = np.flatnonzero(~np.isclose(scaling.scale, values.std(axis=0), atol=0))
    if len(constant):
        lines.append(listed(constant.tolist(), "constant = ", "  # on the training rows"))
        if np.isinf(scaling.scale).any():
            lines.append(f"sd{suffix}[constant] = np.inf  # which leaves zeros")
        else:
            lines.append(listed(scaling.scale[constant].tolist(), f"sd{suffix}[constant] = "))
    return block(*lines)

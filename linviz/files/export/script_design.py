"""The parts of a script that turn `inputs` into `design`, and `weights` back into the data's own units."""

import numpy as np

from linviz.catalog.families.scripting import block, listed
from linviz.core.arrays import Matrix
from linviz.core.design.features import Features
from linviz.core.design.scaling import Scaling
from linviz.core.design.terms import Terms
from linviz.files.export.script_terms import plain_powers_code

FAMILIES = {
    "legendre": "    return np.polynomial.legendre.legvander(2 * t - 1, size)[:, 1:]",
    "fourier": "    return np.column_stack([(np.sin, np.cos)[i % 2]((i // 2 + 1) * np.pi * t) for i in range(size)])",
    "gaussian": "    return np.column_stack([np.exp(-0.5 * (size * t - i - 0.5) ** 2) for i in range(size)])",
    "spline": """\
from scipy.interpolate import BSpline
    shares, seen, order = np.linspace(0, 1, max(size - 1, 2)), np.unique(t[train]), min(size, 3)
    knots = np.pad(np.quantile(seen, shares) if len(seen) > 1 else shares, order, mode="edge")
    # The splines sum to 1, so the first is left out.
    return BSpline.design_matrix(t, knots, order, extrapolate=True).toarray()[:, 1:]""",
}
ADDITIVE = '''\
def expand(x, size):
    """Functions of t, which runs from 0 to 1 over the training range of x."""
    t = (x - x[train].min()) / (np.ptp(x[train]) or 1)
{family}


blocks = [{block} in {inputs}]
columns = np.column_stack([block[:, i] for i in range({size}) for block in blocks{where}])'''
POLYNOMIAL = """\
from itertools import combinations_with_replacement
# Every monomial up to degree {degree}, as the inputs that it multiplies.
monomials = [(j,) for j in range(inputs.shape[1])]
for degree in range(2, {degree} + 1):
    monomials += combinations_with_replacement({numeric}, degree)
columns = np.column_stack([{base}[:, list(factors)].prod(axis=1) for factors in monomials])"""
MULTIPLIED_OUT = """\
from collections import defaultdict
# Multiply out each monomial in z = (x - mean) / sd, to get monomials in x.
in_x = defaultdict(float)
for factors, coefficient in zip([(), *monomials], [intercept, *coefficients]):
    product = {(): coefficient}
    for j in factors:
        before, product = product, defaultdict(float)
        for term, value in before.items():
            product[(*term, j)] += value / input_sd[j]
            product[term] -= value * input_mean[j] / input_sd[j]
    for term, value in product.items():
        in_x[term] += value
intercept, coefficients = in_x[()], np.array([in_x[factors] for factors in monomials])"""


def design_code(features: Features, inputs: Matrix, is_plain: tuple[bool, ...]) -> str:
    """`inputs` are those of the training rows. A formula's columns are built before this."""
    expansion, scaling = features.expansion, features.term_scaling
    is_built = isinstance(features.basis, Terms) and features.basis.products
    lines = [] if is_built else [_columns(features, inputs, is_plain)]
    if expansion.standardize:
        lines += ["# Standardize by the training rows.", _scaling(features, scaling, features.terms(inputs), "columns")]
        lines.append("columns = (columns - mean) / sd")
    elif np.isinf(scaling.scale).any():
        constant = np.flatnonzero(np.isinf(scaling.scale)).tolist()
        lines.append(listed(constant, "columns[:, ", "] = 0  # constant on the training rows"))
    lines.append(f"design = {'np.column_stack([np.ones(len(columns)), columns])' if expansion.has_ones else 'columns'}")
    return block(*lines)


def coefficients_code(features: Features) -> str:
    """From `weights` to `intercept` and `coefficients`."""
    expansion = features.expansion
    parts = "weights[0], weights[1:]" if expansion.has_ones else "np.zeros(weights.shape[1:]), weights"
    unscaled = block("coefficients = (coefficients.T / sd).T", "intercept = intercept - mean @ coefficients")
    return block(
        f"intercept, coefficients = {parts}",
        unscaled * expansion.standardize,
        MULTIPLIED_OUT * _has_powers_of_z(features),
        plain_powers_code(features.basis) if isinstance(features.basis, Terms) else "",
    )


def _has_powers_of_z(features: Features) -> bool:
    expansion = features.expansion
    is_curved = expansion.basis == "polynomial" and expansion.degree > 1
    return is_curved and expansion.standardize and len(features.term_scaling.scale) > 0


def _columns(features: Features, inputs: Matrix, is_plain: tuple[bool, ...]) -> str:
    basis, degree = features.expansion.basis, features.expansion.degree
    if not len(features.term_scaling.scale):
        return "columns = np.empty((len(train), 0))"
    if basis == "polynomial" and degree == 1:
        return "columns = inputs.copy()"
    numeric = [index for index, plain in enumerate(is_plain) if not plain]
    named = listed(numeric, "numeric = ", "  # the 0/1 columns of text features are not expanded") * any(is_plain)
    if basis == "polynomial":
        base, scaled = "inputs", ""
        if _has_powers_of_z(features):
            scaling = _scaling(features, features.input_scaling, inputs, "inputs", "input_")
            base, scaled = "z", block(scaling, "z = (inputs - input_mean) / input_sd")
        over = "numeric" if any(is_plain) else "range(inputs.shape[1])"
        return block(scaled, named, POLYNOMIAL.format(degree=degree, numeric=over, base=base))
    parts = {"block": f"expand(x, {degree}) for x", "inputs": "inputs.T", "where": ""}
    if any(is_plain):
        either = f"expand(x, {degree}) if j in numeric else x[:, None] for j, x"
        parts = {"block": either, "inputs": "enumerate(inputs.T)", "where": " if i < block.shape[1]"}
    return (named and f"{named}\n") + "\n\n" + ADDITIVE.format(family=FAMILIES[basis], size=degree, **parts)


def _scaling(features: Features, scaling: Scaling, values: Matrix, name: str, prefix: str = "") -> str:
    is_centered = features.expansion.intercept != "none"
    mean = f"{name}[train].mean(axis=0)" if is_centered else f"np.zeros({name}.shape[1])"
    lines = [f"{prefix}mean, {prefix}sd = {mean}, {name}[train].std(axis=0)"]
    constant = np.flatnonzero(~np.isclose(scaling.scale, values.std(axis=0), atol=0))
    if len(constant):
        lines.append(listed(constant.tolist(), "constant = ", "  # on the training rows"))
        if np.isinf(scaling.scale).any():
            lines.append(f"{prefix}sd[constant] = np.inf  # which leaves zeros")
        else:
            lines.append(listed(scaling.scale[constant].tolist(), f"{prefix}sd[constant] = "))
    return block(*lines)

"""The parts of a script that build a formula's columns. They are written from its tree, never from its text."""

from linviz.catalog.families.scripting import block, listed
from linviz.core.design.terms import Terms
from linviz.core.design.variables import Levels, Powers, Splines, Variable
from linviz.scene.formulas.columns import factors_in
from linviz.scene.formulas.expressions import CONSTANTS, evaluated, levels_of, names_in, ranking_of, read_like
from linviz.scene.formulas.factors import Factor
from linviz.scene.formulas.syntax import COMPARISONS, Call, Chain, Name, Node, Number, Prefix, Text
from linviz.scene.scene import Term
from linviz.scene.tables.table import Table

POWERS = '''\
from itertools import combinations_with_replacement
def monomials(count, degree):
    """Each as the variables that it multiplies."""
    return [one for total in range(1, degree + 1) for one in combinations_with_replacement(range(count), total)]


def powers(z, degree):
    return np.column_stack([z[:, list(one)].prod(axis=1) for one in monomials(z.shape[1], degree)])'''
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


def multiply_out(places, margin, mean, sd, degree):
    """From powers of z = (x - mean) / sd to powers of x. What is left without an x goes to the margin's columns."""
    in_x, each = defaultdict(float), monomials(len(mean), degree)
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
        fitted[place] += share * in_x[()]


fitted = np.array([intercept, *coefficients])'''


def expression_code(tree: Node, table: Table) -> str:
    """Numbers, with 0 and 1 for a condition. A bare column is as the data holds it."""

    def code(tree: Node) -> str:
        match tree:
            case Number(value):
                return repr(value)
            case Name(name) if name not in table.by_name:
                return repr(CONSTANTS[name])
            case Name(name):
                is_truth = table[name].kind == "text"
                return f'(1.0 * (np.char.upper(data[{name!r}]) == "TRUE"))' if is_truth else f"data[{name!r}]"
            case Call(function, (argument,)):
                return code(argument) if function == "I" else f"np.{function}({code(argument)})"
            case Prefix(operator, operand):
                return f"({'1 - ' if operator == '!' else operator}{code(operand)})"
            case Chain(first, ((operator, second),)) if operator in COMPARISONS:
                sides = [compared(first, second), compared(second, first)]
                if order := ranking_of(operator, (table[name] for name in names_in(tree) if name in table.by_name)):
                    sides = [f"np.vectorize({list(order)!r}.index)({side})" for side in sides]
                return f"(1.0 * ({sides[0]} {operator} {sides[1]}))"
            case Chain(first, rest) if rest[0][0] in ("&", "|"):
                parts = f" {rest[0][0]} ".join(f"({code(part)} == 1)" for part in (first, *(p for _, p in rest)))
                return f"(1.0 * ({parts}))"
            case Chain(first, rest):
                return (
                    "(" + " ".join([code(first), *(f"{sign.replace('^', '**')} {code(p)}" for sign, p in rest)]) + ")"
                )
        raise AssertionError(tree)

    def is_text(side: Node) -> bool:
        return isinstance(side, Name) and side.name in table.by_name and table[side.name].kind == "text"

    def compared(side: Node, other: Node) -> str:
        if isinstance(side, Text):
            assert isinstance(other, Name)
            return repr(side.value if is_text(other) else read_like(side, table[other.name]))
        return stored(side) if is_text(side) and (is_text(other) or isinstance(other, Text)) else code(side)

    def stored(tree: Node) -> str:
        return f"data[{tree.name!r}]" if isinstance(tree, Name) and tree.name in table.by_name else code(tree)

    return stored(tree)


def terms_code(terms: Terms, written: tuple[Term, ...], training: Table) -> str:
    """From `data` to `columns`."""
    splines = [variable for variable in terms.variables if isinstance(variable, Splines)]
    needed = {
        POWERS: bool(terms.powers),
        B_SPLINES: any(not spline.is_natural for spline in splines),
        NATURAL_SPLINES: any(spline.is_natural for spline in splines),
    }
    functions = "".join(f"\n\n{code}\n\n\n" for code, is_needed in needed.items() if is_needed)
    factors = zip(factors_in(written).values(), terms.variables, strict=True)
    lines = [_variable_code(index, factor, variable, training) for index, (factor, variable) in enumerate(factors)]
    products = (" * ".join(_column_code(terms, *factor) for factor in factors) for factors in terms.products)
    return functions + block(*lines, "columns = np.column_stack([", *(f"    {one}," for one in products), "])")


def _column_code(terms: Terms, variable: int, index: int) -> str:
    return f"v{variable}" if type(terms.variables[variable]) is Variable else f"v{variable}[:, {index}]"


def _variable_code(index: int, factor: Factor, variable: Variable, training: Table) -> str:
    name, first = f"v{index}", expression_code(factor.arguments[0], training)
    if isinstance(variable, Levels):
        levels = list(levels_of(evaluated(factor.arguments[0], training)).items())
        is_text = factor.column is not None and training[factor.column].kind == "text"
        values = [text if is_text else value for text, value in levels]
        return listed(values, f"{name} = 1.0 * ({first}[:, None] == np.array(", "))")
    if isinstance(variable, Splines):
        assert variable.knots is not None
        call, more = ("natural_splines", "") if variable.is_natural else ("b_splines", f", {variable.degree}")
        return listed(variable.knots.tolist(), f"{name} = {call}({first}, ", f"{more})")
    if not isinstance(variable, Powers):
        return f"{name} = {first}"
    values_code = f"np.column_stack([{', '.join(expression_code(one, training) for one in factor.arguments)}])"
    centering = [listed(variable.means.tolist(), f"{name} = {name} - ")] if variable.is_centered else []
    if variable.scaling is None:
        return block(f"{name} = powers({values_code}, {variable.degree})", *centering)
    return block(
        listed(variable.scaling.shift.tolist(), f"mean{index} = "),
        listed(variable.scaling.scale.tolist(), f"sd{index} = "),
        f"{name} = powers(({values_code} - mean{index}) / sd{index}, {variable.degree})",
        *centering,
    )


def plain_powers_code(terms: Terms) -> str:
    """From coefficients of powers of z-scores to those in the data's own units."""
    calls = [
        f"multiply_out({group.places}, {dict(group.margin or {})}, mean{index}, sd{index}, {powers.degree})"
        for index, powers in terms.powers.items()
        if powers.scaling
        for group in terms.power_groups(index)
    ]
    return block(MULTIPLY_OUT, *calls, "intercept, coefficients = fitted[0], fitted[1:]") if calls else ""

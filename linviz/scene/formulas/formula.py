"""Reads `target ~ terms` into a list of terms, by the rules of Wilkinson and Rogers (1973) as R has them."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from linviz.base.numbers import first_few
from linviz.core.design.features import MAX_TERMS
from linviz.core.design.monomials import monomial_count
from linviz.scene.formulas.expressions import evaluated, is_condition, levels_of, numbers, resolved
from linviz.scene.formulas.factors import Factor, factor_of
from linviz.scene.formulas.syntax import Chain, Dot, Mistake, Name, Node, Number, Prefix, Span, parse, written
from linviz.scene.scene import Term
from linviz.scene.tables.own_cells import as_categories
from linviz.scene.tables.table import Table

MAX_PRODUCTS = 40 * MAX_TERMS
"""Products that are tried in all. Repeats make no new terms, so the limit on terms alone would not bound the work."""
TRIED_ROWS = 50


class Formula(NamedTuple):
    target: Factor | None
    terms: tuple[Term, ...]
    has_intercept: bool = True


def read_formula(text: str, table: Table, suitable: Sequence[str]) -> Formula:
    """A dot stands for those of the `suitable` columns that the target does not read."""
    match tree := parse(text):
        case Prefix("~", right):
            left = None
        case Chain(first, (("~", right),)):
            left = first
        case _:
            raise Mistake("A formula has one ~, between the target and its terms, as in y ~ a + b.", tree.span)
    reader = _Reader(table, suitable)
    target = None if left is None else reader.target(left)
    bits = sorted(reader.terms(right), key=int.bit_count)
    terms = tuple(tuple(reader.texts[index] for index in _set_bits(term)) for term in bits)
    if (count := sum(math.prod(reader.widths[index] for index in _set_bits(term)) for term in bits)) > MAX_TERMS:
        raise Mistake(f"This formula makes {count:,} terms; the limit is {MAX_TERMS:,}.", right.span)
    for index in {index for term in bits for index in _set_bits(term)}:
        factor, span = reader.factors[index]
        if target and set(target.names) & table.by_name.keys() <= set(factor.names):
            raise Mistake(f"“{target.names[0]}” is the target, so it cannot also be in a term.", span)
    return Formula(target, terms, reader.has_intercept)


def checked_factor(tree: Node, table: Table) -> Factor:
    """A factor, checked against the table and with the table's spelling of its names."""
    factor = factor_of(tree)
    factor = factor._replace(arguments=tuple(resolved(argument, table) for argument in factor.arguments))
    if not (used := [table[name] for name in dict.fromkeys(factor.names) if name in table.by_name]):
        raise Mistake(f"“{factor.text}” uses no column.", tree.span)
    if factor.kind not in ("value", "factor") or not factor.column:
        few = Table.of(used).take(np.arange(min(len(table), TRIED_ROWS)))
        for argument in factor.arguments:
            numbers(argument, few)  # for its refusals, such as that of the logarithm of text
    if factor.reference is not None:
        levels = levels_of(as_categories(evaluated(factor.arguments[0], table), table.ids))
        if factor.reference not in levels:
            known = first_few([f"“{level}”" for level in levels], 10)
            raise Mistake(f"There is no level “{factor.reference}”. The levels are {known}.", tree.span)
    return factor


def _set_bits(term: int) -> list[int]:
    indices = []
    while term:
        indices.append((term & -term).bit_length() - 1)
        term &= term - 1
    return indices


class _Reader:
    """A term is a set of factors, held as the bits of a number. Factors are numbered as they first appear."""

    def __init__(self, table: Table, suitable: Sequence[str]) -> None:
        self.table, self.suitable = table, suitable
        self.taken: list[str] = []
        self.places: dict[str, int] = {}
        self.texts: list[str] = []
        self.factors: list[tuple[Factor, Span]] = []
        self.widths: list[int] = []
        self.has_intercept = True
        self.products = 0

    def target(self, tree: Node) -> Factor:
        if isinstance(tree, Chain | Prefix):  # on the left, arithmetic needs no I()
            tree = parse(f"I({written(resolved(tree, self.table))})")
        target = checked_factor(tree, self.table)
        if target.kind not in ("value", "factor"):
            raise Mistake(f"{target.kind}() makes several columns, so it cannot be the target.", tree.span)
        if target.reference is not None:
            raise Mistake("A target's reference class is a setting of logistic regression.", tree.span)
        self.taken = target.names
        return target

    def term(self, tree: Node) -> int:
        factor = checked_factor(tree, self.table)
        if (text := factor.text) not in self.places:
            self.places[text] = len(self.texts)
            self.texts.append(text)
            self.factors.append((factor, tree.span))
            self.widths.append(_fewest_columns(factor, self.table))
        return 1 << self.places[text]

    def terms(self, tree: Node, *, is_removed: bool = False) -> list[int]:
        match tree:
            case Number(0 | 1):
                self.has_intercept = bool(tree.value) != is_removed
                return []
            case Dot():
                return [self.term(Name(name, span=tree.span)) for name in self.suitable if name not in self.taken]
            case Prefix("+", operand):
                return self.terms(operand, is_removed=is_removed)
            case Prefix("-", operand):
                self.terms(operand, is_removed=not is_removed)
                return []
            case Chain(first, (("^", exponent),)):
                base = self.terms(first)
                crossed = self.power(base, exponent, tree.span)
                if len(base) == 1 and not isinstance(first, Dot) and written(exponent) != "1":
                    raise _bare_power(self.texts, base[0], written(exponent), tree.span)
                return crossed
            case Chain(first, rest) if rest[0][0] in ("+", "-"):
                total = dict.fromkeys(self.terms(first, is_removed=is_removed))
                for sign, part in rest:
                    for term in self.terms(part, is_removed=is_removed != (sign == "-")):
                        if sign == "+":
                            total[term] = None
                        else:
                            total.pop(term, None)
                return self.limited(total, tree.span)
            case Chain(first, rest) if rest[0][0] in ("*", ":", "/"):
                left = self.operand(first)
                for sign, part in rest:
                    left = self.joined(left, sign, self.operand(part), tree.span)
                return left
        return [self.term(tree)]

    def operand(self, tree: Node) -> list[int]:
        return [self.term(tree)] if isinstance(tree, Number) else self.terms(tree)

    def joined(self, left: list[int], sign: str, right: list[int], span: Span) -> list[int]:
        if sign == "/":  # nesting: a/b is a + a:b
            within = sum(1 << index for index in {index for term in left for index in _set_bits(term)})
            return self.limited([*left, *self.crossed([within], right, span)], span)
        if left == right and len(left) == 1 and left[0].bit_count() == 1:
            text = self.texts[left[0].bit_length() - 1]
            raise Mistake(
                f"Among terms, {sign} makes interactions, so {text}{sign}{text} would be just {text}. "
                f"For the square, write I({text}^2).",
                span,
            )
        crossed = self.crossed(left, right, span)
        return self.limited([*left, *right, *crossed], span) if sign == "*" else crossed

    def power(self, base: list[int], exponent: Node, span: Span) -> list[int]:
        if not (isinstance(exponent, Number) and exponent.value.is_integer() and exponent.value >= 1):
            raise Mistake("Among terms, ^ takes a whole number. A power of a column is written I(x^2).", exponent.span)
        total, newest, order = base, base, 1
        while newest and order < exponent.value:
            known = set(total)
            newest = [term for term in self.crossed(newest, base, span) if term not in known]
            total, order = self.limited([*total, *newest], span), order + 1
        return total

    def crossed(self, left: list[int], right: list[int], span: Span) -> list[int]:
        self.products += len(left) * len(right)
        found: dict[int, None] = {}
        for one in left:
            if self.products > MAX_PRODUCTS or len(found) > MAX_TERMS:
                raise _too_many(span)
            found.update(dict.fromkeys(one | other for other in right))
        return self.limited(found, span)

    def limited(self, terms: Iterable[int], span: Span) -> list[int]:
        if len(distinct := list(dict.fromkeys(terms))) > MAX_TERMS:
            raise _too_many(span)
        return distinct


def _bare_power(texts: list[str], term: int, exponent: str, span: Span) -> Mistake:
    """The refusal of x^2, which R reads as x and so fits a line where a curve was meant."""
    factors = [texts[index] for index in _set_bits(term)]
    base = factors[0] if len(factors) == 1 else f"({' * '.join(factors)})"
    return Mistake(
        f"Among terms, ^ makes interactions, so {base}^{exponent} would be just {base}. "
        f"For the power, write I({base}^{exponent}).",
        span,
    )


def _too_many(span: Span) -> Mistake:
    return Mistake(f"This formula makes too many terms; the limit is {MAX_TERMS:,}.", span)


def _fewest_columns(factor: Factor, table: Table) -> int:
    if factor.kind == "poly":
        return monomial_count(len(factor.arguments), 0, factor.degree)
    if factor.is_spline:
        return factor.knot_count + (factor.degree if factor.kind == "bs" else 1)
    if not is_categorical(factor, table):
        return 1
    values = evaluated(factor.arguments[0], table).values
    return max(len(np.unique(values[~np.isnan(values)])) - 1, 1)


def is_categorical(factor: Factor, table: Table) -> bool:
    if factor.kind != "value":
        return factor.kind == "factor"
    return table[factor.column].kind == "text" if factor.column else is_condition(factor.arguments[0])

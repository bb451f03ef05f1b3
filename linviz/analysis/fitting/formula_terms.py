"""Ties a formula's factors to the inputs, so that its terms can be built for any rows: a fold's, or a plot's grid."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from linviz.base.notices import Refusal
from linviz.base.numbers import SUPERSCRIPTS
from linviz.core.arrays import Matrix, Vector
from linviz.core.design.monomials import Monomials
from linviz.core.design.terms import Terms
from linviz.core.design.variables import Levels, Powers, Splines, Variable
from linviz.scene.formulas.columns import factors_in, missing_term, unwrapped
from linviz.scene.formulas.expressions import evaluated, levels_of, numbers
from linviz.scene.formulas.factors import Factor
from linviz.scene.formulas.formula import is_categorical
from linviz.scene.formulas.syntax import Chain, Name, Node, Number, Prefix, written
from linviz.scene.scene import Term
from linviz.scene.tables.table import Column, Table

MAX_LEVELS = 1000
MISSING = "(missing)"
"""The level that empty cells get when incomplete rows are kept."""


@dataclass(frozen=True, eq=False)
class Source:
    """Where a column of the table lies among the inputs: as it is, or as a 0/1 column for each of `levels`."""

    column: Column
    """Without cells."""
    first: int
    levels: tuple[str, ...] | None = None

    def __call__(self, inputs: Matrix) -> Matrix:
        return inputs[:, self.first : self.first + (1 if self.levels is None else len(self.levels))]

    def restored(self, inputs: Matrix) -> Column:
        """An unseen level, whose 0/1 columns hold zeros or the filled-in shares, equals no other level."""
        if self.levels is None:
            return self.column.holding(self(inputs)[:, 0])
        matches = np.column_stack([self(inputs) == 1, np.ones(len(inputs), dtype=bool)])  # the last is for unseen ones
        levels = ["" if level == MISSING else level for level in self.levels]
        labels = (*(self.column.levels if self.column.is_ordered else levels), "")
        codes = np.array([labels.index(level) for level in (*levels, "")], dtype=float)
        return Column(
            self.column.name, codes[matches.argmax(axis=1)], "text", labels, is_ordered=self.column.is_ordered
        )


@dataclass(frozen=True, eq=False)
class Calculation:
    """Expressions as columns; or, given the values that one takes, a 0/1 column for each."""

    expressions: tuple[Node, ...]
    sources: tuple[Source, ...]
    values: Vector | None = None

    def __call__(self, inputs: Matrix) -> Matrix:
        table = Table.of(source.restored(inputs) for source in self.sources)
        columns = np.column_stack([numbers(expression, table) for expression in self.expressions])
        return columns if self.values is None else (columns == self.values) + 0 * columns


def compared_texts(terms: Terms | None) -> list[slice]:
    """The 0/1 columns of each text feature that an expression reads."""
    reads = [one.read for one in terms.variables if isinstance(one.read, Calculation)] if terms else []
    return [slice(one.first, one.first + len(one.levels)) for read in reads for one in read.sources if one.levels]


def check_levels(name: str, count: int) -> None:
    if count > MAX_LEVELS:
        raise Refusal(f"The text feature “{name}” has {count:,} levels; the limit is {MAX_LEVELS:,}.")


def bound_terms(terms: tuple[Term, ...], sources: Mapping[str, Source], training: Table, has_constant: bool) -> Terms:
    factors = factors_in(terms)
    places = {text: place for place, text in enumerate(factors)}
    variables = tuple(_variable(factor, sources, training) for factor in factors.values())
    return Terms(variables, tuple(tuple(places[text] for text in term) for term in terms), has_constant)


def _variable(factor: Factor, sources: Mapping[str, Source], training: Table) -> Variable:
    names = dict.fromkeys([*factor.names, *map(missing_term, factor.names)])
    used = tuple(sources[name] for name in names if name in sources)
    read, labels = Calculation(factor.arguments, used), tuple(map(label_of, factor.arguments))
    if factor.kind == "poly":
        return Powers(read, labels, Monomials((False,) * len(labels), factor.degree), factor.is_raw)
    if factor.is_spline:
        return Splines(read, labels, factor.kind == "ns", factor.degree, factor.knots)
    if not is_categorical(factor, training):
        return Variable(used[0] if factor.column else read, labels)
    if factor.column and used[0].levels is not None:
        return Levels(
            used[0], tuple(f"{factor.column}={level}" for level in used[0].levels), _reference(factor, used[0].levels)
        )
    levels = levels_of(evaluated(factor.arguments[0], training))
    check_levels(factor.text, len(levels))
    titles = tuple(labels[0] if level == "TRUE" else f"{labels[0]}={level}" for level in levels)
    return Levels(replace(read, values=np.array(list(levels.values()))), titles, _reference(factor, list(levels)))


def _reference(factor: Factor, levels: Sequence[str]) -> int:
    if factor.reference is None:
        return 0
    if factor.reference not in levels:
        raise Refusal(f"No training row has the reference level of {factor.text}. Choose another.")
    return levels.index(factor.reference)


def label_of(tree: Node) -> str:
    """As it stands in an equation, where it may be multiplied."""
    match tree := unwrapped(tree):
        case Name(name):
            return name
        case Chain(Name(name), (("^", Number(power)),)) if power.is_integer():
            return name + str(int(power)).translate(SUPERSCRIPTS)
    return f"({written(tree)})" if isinstance(tree, Chain | Prefix) else written(tree)

"""A formula as a scene holds it: in `Columns`, whose target and features name the columns that it reads."""

from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from linviz.base.notices import Refusal
from linviz.catalog.common import BASIS, DEGREE
from linviz.scene.formulas.expressions import evaluated
from linviz.scene.formulas.factors import Factor, factor_from
from linviz.scene.formulas.syntax import Call, Name, Node, quoted_name, written
from linviz.scene.scene import Columns, Term, Transform
from linviz.scene.tables.own_cells import as_categories
from linviz.scene.tables.table import Column, Table


@lru_cache(maxsize=8)
def feature_terms(columns: Columns) -> tuple[Term, ...]:
    """A term for each feature, with its transform."""
    return tuple((transformed_text(columns, name),) for name in columns.features)


def listed_terms(columns: Columns) -> tuple[Term, ...]:
    """The scene's terms, before the basis and the degree expand them."""
    return feature_terms(columns) if columns.terms is None else columns.terms


def unused_settings(columns: Columns) -> tuple[str, ...]:
    """The settings that a formula replaces: the basis and the degree."""
    return () if columns.terms is None else (BASIS.name, DEGREE.name)


def factors_in(terms: Iterable[Term] | None) -> dict[str, Factor]:
    """The terms' factors by their text, in order of appearance."""
    return {text: factor_from(text) for term in terms or () for text in term}


def columns_in(terms: Iterable[Term], table: Table) -> tuple[str, ...]:
    names = (name for factor in factors_in(terms).values() for name in factor.names)
    return tuple(name for name in dict.fromkeys(names) if name in table.by_name)


@lru_cache(maxsize=8)
def categorized(columns: Columns) -> frozenset[str]:
    """The columns that the terms read only as categories, whatever they hold."""
    factors = factors_in(columns.terms).values()
    otherwise = {name for one in factors if one.kind != "factor" or not one.column for name in one.names}
    return frozenset(one.column for one in factors if one.kind == "factor" and one.column) - otherwise


def missing_term(name: str) -> str:
    return f"is.na({quoted_name(name)})"


def tested_for_missing(columns: Columns) -> tuple[str, ...]:
    """The columns that stand in an is.na()."""
    texts = " ".join(factors_in(columns.terms))
    return tuple(name for name in columns.features if missing_term(name) in texts) if "is.na(" in texts else ()


def filled_features(columns: Columns) -> tuple[str, ...]:
    """The features that a row may lack: all of them with `fill`, and otherwise those that only is.na() reads."""
    if columns.fill:
        return columns.features
    factors = factors_in(columns.terms).items()
    return tuple(
        name
        for name in tested_for_missing(columns)
        if all(text.count(missing_term(name)) == factor.names.count(name) for text, factor in factors)
    )


def with_categories(columns: Columns, table: Table) -> Table:
    """The table as the formula reads it: a column in factor() is text if numbers would merge or drop categories."""
    names = categorized(columns)
    if columns.response and (target := factor_from(columns.response)).kind == "factor" and target.column:
        names |= {target.column} - set(columns.features)
    for name in names:
        if (column := as_categories(table[name], table.ids)) is not table[name]:
            table = table.with_column(column)
    return table


@lru_cache(maxsize=8)
def ignoring_knots(columns: Columns) -> Columns:
    """The columns with each spline's knots reduced to their count, so that dragging a knot leaves them equal."""
    if not columns.terms:
        return columns
    texts = {text: one._replace(knots=one.knot_count).text for text, one in factors_in(columns.terms).items()}
    return replace(columns, terms=tuple(tuple(texts[text] for text in term) for term in columns.terms))


def as_transformed(tree: Node) -> tuple[str, Transform | None] | None:
    """The column and its transform, if the expression is no more than that."""
    match tree:
        case Name(name):
            return name, None
        case Call("log", (Name(name),)):
            return name, "log"
        case Call("sqrt", (Name(name),)):
            return name, "sqrt"
    return None


def term_title(term: Term) -> str:
    """A term as the formula spells it, but without backticks around a lone column."""
    factor = factor_from(term[0])
    return factor.column if len(term) == 1 and factor.kind == "value" and factor.column else ":".join(term)


def transformed_text(columns: Columns, name: str) -> str:
    transform = dict(columns.transforms).get(name)
    return f"{transform}({quoted_name(name)})" if transform else quoted_name(name)


def target_text(columns: Columns) -> str:
    """The left side of the formula. Models predict the same thing if this is the same."""
    return columns.response or (transformed_text(columns, columns.target) if columns.target else "")


def target_name(columns: Columns) -> str:
    """The target's name for axes and headings."""
    if columns.response:
        return written(unwrapped(factor_from(columns.response).arguments[0]))
    transform = dict(columns.transforms).get(columns.target or "")
    return f"{transform}({columns.target})" if transform else str(columns.target)


def unwrapped(tree: Node) -> Node:
    """The expression inside I(), if there is one."""
    return tree.arguments[0] if isinstance(tree, Call) and tree.function == "I" else tree


@lru_cache(maxsize=4)
def _derived(response: str, table: Table) -> Column:
    target = factor_from(response)
    column = evaluated(target.arguments[0], table)
    return as_categories(column, table.ids) if target.kind == "factor" else column


def target_column(columns: Columns, table: Table) -> Column:
    """The target's values, before any transform."""
    return _derived(columns.response, table) if columns.response else table[str(columns.target)]


def read_by_target(columns: Columns, table: Table) -> tuple[str, ...]:
    return columns_in([(columns.response,)], table) if columns.response else tuple(filter(None, [columns.target]))


def with_terms(columns: Columns, terms: Iterable[Term], table: Table) -> Columns:
    """Main effects come first, then pairs, and so on. Terms spell out their own transforms."""
    distinct: dict[frozenset[str], Term] = {}
    for term in sorted(terms, key=len):
        distinct.setdefault(frozenset(term), term)
    kept = tuple(pair for pair in columns.transforms if pair[0] == columns.target)
    ordered = tuple(distinct.values())
    return replace(columns, features=columns_in(ordered, table), transforms=kept, terms=ordered)


def with_target(columns: Columns, target: Factor | None, table: Table) -> Columns:
    columns = replace(columns, transforms=tuple(pair for pair in columns.transforms if pair[0] in columns.features))
    if target is None:
        return replace(columns, target=None, response=None)
    name, transform = as_transformed(target.arguments[0]) or ("", None)
    # Around a column, factor() only chooses the task, unless its numbers would lose some of the classes.
    column = table[target.column] if target.kind == "factor" and target.column else None
    if name and (column is None or as_categories(column, table.ids) is column):
        transforms = (*columns.transforms, (name, transform)) if transform else columns.transforms
        return replace(columns, target=name, response=None, transforms=transforms)
    names = columns_in([(target.text,)], table)
    return replace(columns, target=min(names, key=columns.features.__contains__), response=target.text)


def without_column(columns: Columns, name: str | None, table: Table) -> Columns:
    if name not in columns.features:
        return columns
    if columns.terms is None:
        return replace(columns, features=tuple(one for one in columns.features if one != name))
    return with_terms(columns, (term for term in columns.terms if name not in columns_in([term], table)), table)


def without_formula(columns: Columns) -> Columns:
    """Drop the formula, and keep the columns that it read as plain features and target."""
    features = tuple(name for name in columns.features if name != columns.target)
    return replace(columns, features=features, terms=None, response=None)


def retargeted(columns: Columns, target: str, table: Table) -> Columns:
    """Change the target, and drop the terms that read it."""
    return replace(without_column(columns, target, table), target=target, response=None, transforms=())


def check_target_is_stored(columns: Columns) -> None:
    if columns.response:
        raise Refusal(f"The target is worked out as {target_name(columns)}. Change the cells in the data table.")

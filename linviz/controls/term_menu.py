"""The list of terms, and what the menu of a term or of the target offers."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.formula_terms import MAX_LEVELS
from linviz.scene.formulas.columns import as_transformed, columns_in, target_text, term_title
from linviz.scene.formulas.expressions import levels_of
from linviz.scene.formulas.factors import CUBIC, Factor, factor_from
from linviz.scene.formulas.formula import is_categorical
from linviz.scene.formulas.syntax import Call, Chain, Name, Node, Number, number_text, quoted_name
from linviz.scene.scene import Scene, Term
from linviz.scene.tables.roles import level_counts
from linviz.scene.tables.table import Column, Table
from linviz.scene.terms import interact, reshape, set_left_side, terms_of, tick_terms
from linviz.views.axes import round_step

MOST_OFFERED = 40
"""The most columns that a submenu lists. The others can be typed in the formula."""
POWERS = range(2, 11)
KNOTS = range(1, 9)
CUTS = 12


class Entry(NamedTuple):
    """A menu entry. One with neither an edit nor subentries is a separator."""

    title: str = ""
    edit: Callable[[Scene], Scene] | None = None
    is_current: bool = False
    entries: tuple["Entry", ...] = ()


def _column_of(term: Term) -> str | None:
    """The column that the term transforms, as a logarithm or a spline does. None if it uses several."""
    factor = factor_from(term[0])
    read = as_transformed(factor.arguments[0]) if len(term) == len(factor.arguments) == 1 else None
    return read[0] if read else None


def listed_terms(scene: Scene, unticked: Iterable[Term]) -> list[Term]:
    """Each column in its current or last form, in table order, followed by the terms that combine columns."""
    table, ticked = scene.data.unedited, terms_of(scene)
    known = set(map(frozenset, ticked))
    unticked = [term for term in unticked if frozenset(term) not in known]
    forms: dict[str | None, list[Term]] = {}
    for term in ticked:
        forms.setdefault(_column_of(term), []).append(term)
    last = {_column_of(term): term for term in unticked}
    listed = []
    for column in table.columns:
        is_offered = not column.is_empty and column.name not in (scene.columns.target, scene.data.split.column)
        offered = [last.get(column.name, (quoted_name(column.name),))] if is_offered else []
        listed += forms.get(column.name, offered)
    made = [term for term in unticked if not _column_of(term) and scene.columns.target not in columns_in([term], table)]
    places = {name: place for place, name in enumerate(table.by_name)}

    def order(term: Term) -> tuple[int, list[int], Term]:
        return len(term), [places[name] for name in columns_in([term], table)], term

    return listed + sorted([*forms.get(None, ()), *made], key=order)


def term_entries(scene: Scene, term: Term, listed: list[Term]) -> list[Entry]:
    table, name = scene.data.unedited, _column_of(term)
    entries = list(_forms(factor_from(term[0]), name, table)) if name and table[name].kind != "text" else []
    if name and is_categorical(factor_from(term[0]), table):
        entries.append(_references(factor_from(term[0]), table[name]))
    own, ticked = set(columns_in([term], table)), terms_of(scene)
    others = [one for one in listed if len(one) == 1 and own.isdisjoint(columns_in([one], table))]
    others = sorted(others, key=lambda one: one not in ticked)[:MOST_OFFERED]
    partners = tuple(Entry(term_title(one), partial(interact, one=term, other=one)) for one in others)
    more = [Entry("Interact with", entries=partners)] if partners else []
    if name and table[name].kind == "number":
        divisors = [one for one in map(_column_of, others) if one and table[one].kind == "number"]
        ratios = tuple(_added(one, Chain(Name(name), (("/", Name(one)),))) for one in divisors)
        more += [Entry("Add its ratio to", entries=ratios)] if ratios else []
        more.append(_added("Add its square", Chain(Name(name), (("^", Number(2)),))))
    return [*entries, Entry(), *more] if entries else more


def _references(now: Factor, column: Column) -> Entry:
    first, *others = list(levels_of(column))[:MOST_OFFERED] or [""]
    usual = Factor("value" if column.kind == "text" else "factor", now.arguments)
    factors = {first: usual} | {level: Factor("factor", now.arguments, reference=level) for level in others}
    entries = (
        Entry(level, partial(reshape, old=now.text, new=factor), level == (now.reference or first))
        for level, factor in factors.items()
    )
    return Entry("Reference level", entries=tuple(entries))


def _added(title: str, calculation: Node) -> Entry:
    term = (Factor("value", (Call("I", (calculation,)),)).text,)
    return Entry(title, lambda scene: tick_terms(scene, [term], True))


def _forms(now: Factor, name: str, table: Table) -> Iterator[Entry]:
    def form(title: str, factor: Factor) -> Entry:
        is_current = factor.text == now._replace(knots=now.knot_count).text
        return Entry(title, lambda scene: reshape(scene, now.text, factor), is_current)

    def group(title: str, entries: Iterable[Entry]) -> Entry:
        entries = tuple(entries)
        return Entry(title, None, any(entry.is_current for entry in entries), entries)

    plain = (Name(name),)
    yield form("As it is", Factor("value", plain))
    if table[name].kind == "number":
        yield form("Log", Factor("value", (Call("log", plain),)))
        yield form("Square root", Factor("value", (Call("sqrt", plain),)))
    yield group("Powers", (form(f"Up to {degree}", Factor("poly", now.arguments, degree)) for degree in POWERS))
    for title, spline in (("Spline", Factor("bs", now.arguments)), ("Natural spline", Factor("ns", now.arguments))):
        titles = {count: "1 knot" if count == 1 else f"{count} knots" for count in KNOTS}
        yield group(title, (form(titles[count], spline._replace(degree=CUBIC, knots=count)) for count in KNOTS))
    if len(level_counts(table[name])[0]) <= MAX_LEVELS:
        yield form("Treat as categories", Factor("factor", plain))


def target_entries(scene: Scene) -> list[Entry]:
    name = quoted_name(str(scene.columns.target))
    values = level_counts(scene.data.unedited[str(scene.columns.target)])[0]

    def side(title: str, text: str) -> Entry:
        return Entry(title, lambda scene: set_left_side(scene, text), text == target_text(scene.columns))

    entries = [side("As it is", name), side("Log", f"log({name})"), side("Square root", f"sqrt({name})")]
    if len(values) > 2:
        step = round_step((values[-1] - values[0]) / CUTS)
        cuts = [number_text(float(f"{at * step:.12g}")) for at in np.arange(values[0] // step + 1, values[-1] / step)]
        above = tuple(side(cut, f"I({name} > {cut})") for cut in cuts)
        entries.append(Entry("Whether it is above", None, any(entry.is_current for entry in above), above))
    return entries

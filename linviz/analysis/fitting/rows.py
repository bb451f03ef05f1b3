"""From a table to numbers: the rows that a model can use, with text turned into 0/1 columns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from linviz.analysis.fitting.filling import Filling
from linviz.analysis.fitting.formula_terms import MISSING, Source, bound_terms, check_levels
from linviz.base.notices import Notice, Refusal
from linviz.base.numbers import count_of, first_few, full_number
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Indices, Mask, Matrix, Vector
from linviz.core.design.features import Expansion, Features, check_terms
from linviz.core.design.terms import Terms
from linviz.jobs.job import analysis
from linviz.jobs.requests import Sample
from linviz.scene.formulas.columns import (
    categorized,
    factors_in,
    filled_features,
    missing_term,
    read_by_target,
    target_column,
    target_name,
    tested_for_missing,
)
from linviz.scene.formulas.expressions import numbers
from linviz.scene.formulas.syntax import written
from linviz.scene.points import transformed
from linviz.scene.scene import Columns, Term
from linviz.scene.tables.roles import MAX_CLASSES
from linviz.scene.tables.table import SET_NAMES, TRAIN, Column, Table, in_label_order

LARGEST_VALUE = 1e100
"""Sums of squares of such numbers are still far from overflow, at about 1e308."""


@dataclass(frozen=True, eq=False)
class Encoding:
    """How feature columns become input columns."""

    columns: Columns
    levels: Mapping[str, tuple[str, ...]]
    """For each text feature, the levels of the training rows."""
    coded_levels: Mapping[str, tuple[str, ...]]
    """Those that get a 0/1 column: all but the first; or all, where there is no intercept or the terms will choose."""
    names: tuple[str, ...]
    is_plain: tuple[bool, ...]
    """Which inputs are 0/1 columns of a text feature."""
    firsts: Mapping[str, int]
    """Where each feature's inputs start. After them all comes one for each is.na()."""
    filled: frozenset[str]
    """The features that a row may lack."""
    terms: Terms | None = None
    """What a formula makes of the inputs."""

    def filling(self, inputs: Matrix) -> Filling:
        """Learned from these training rows."""
        if not self.filled:
            return Filling()
        checkpoint(6.0 * inputs.size)
        transforms = {self.firsts[name]: one for name, one in self.columns.transforms if name in self.filled}
        return Filling.learn(inputs, [*map(self.inputs_of, self.levels)], transforms)

    def features(self, inputs: Matrix, expansion: Expansion) -> tuple[Features, Matrix]:
        """The features of these training rows, and their design."""
        expansion.check(len(inputs), self.is_plain, self.levels)
        return Features.learn(inputs, self.terms or expansion.terms(self.names, self.is_plain), expansion)

    def inputs_of(self, name: str) -> slice:
        return slice(self.firsts[name], self.firsts[name] + len(self.coded_levels.get(name, [name])))

    def term_of(self, features: Features, column: int) -> int | None:
        """The place, in the scene's list, of the term that one of the columns comes from. None if several share it."""
        ends, parts = np.cumsum(features.terms.widths), [column]
        if not self.terms:
            ends = np.array([self.inputs_of(name).stop for name in self.columns.features])
            parts = list(features.terms.variables[0].sources(column))
        owners = set(np.searchsorted(ends, parts, side="right").tolist())
        return owners.pop() if len(owners) == 1 else None

    def inputs(self, table: Table) -> Matrix:
        """One row per row of the table; NaN where a cell is missing, to be filled, or outside a function's domain."""
        encoded = np.empty((len(table), len(self.names)), order="F")
        index = 0
        for name in self.columns.features:
            for values in self._encode(table[name]):
                encoded[:, index] = values
                index += 1
        for place, name in enumerate(tested_for_missing(self.columns), start=index):
            encoded[:, place] = np.isnan(table[name].values)
        for undefined in _undefined(self.columns.terms, table).values():
            encoded[undefined] = np.nan
        return encoded

    def _encode(self, column: Column) -> list[Vector]:
        if column.name not in self.levels:
            if column.kind == "text":
                raise Refusal(f"“{column.name}” must hold numbers, as it does in the data that was fitted.")
            return [transformed(self.columns, column.name, column.values)]
        codes = {column.text(value): value for value in np.unique(column.values)}
        values, missing = column.values, 0 * column.values  # NaN where the cell is, else 0
        if column.name in self.filled:
            values, codes[MISSING] = np.nan_to_num(values, nan=-np.inf), -np.inf
            known = [codes.get(level, np.inf) for level in self.levels[column.name]]
            missing = np.where(np.isin(values, known), 0, np.nan)
        return [missing + (values == codes.get(level, np.inf)) for level in self.coded_levels[column.name]]

    def unseen_levels(self, table: Table, kept: slice | Mask) -> list[Notice]:
        """Of held-out rows, which are scored all the same."""
        notices = []
        for name, levels in self.levels.items():
            values, counts = np.unique(table[name].values[kept], return_counts=True)
            rows = dict(zip(map(table[name].text, values), counts, strict=True))
            if unseen := in_label_order(rows.keys() - {"", *levels}):
                so = "adds nothing" if self.coded_levels[name] == levels else "is treated like the first level"
                so = "gets no term of its own" if self.terms else so
                so = "counts as the training shares of the levels" if name in self.filled else so
                others = f", with {count_of(len(unseen) - 1, 'more such level')}," if unseen[1:] else ""
                count = count_of(sum(rows[level] for level in unseen), "row")
                message = f"No training row has “{unseen[0]}” in “{name}”, so it {so}. That{others} affects {count}."
                notices.append(Notice("unseen-level", message))
        return notices


@dataclass(frozen=True, eq=False)
class Rows:
    encoding: Encoding
    inputs: Matrix
    """Filled from the whole training set."""
    unfilled: Matrix
    """With NaN for what is to be filled. A fold or a resample starts from these, to learn its own filling."""
    filled_ids: Vector
    """Of the rows that lack a feature."""
    target: Vector
    """For classification, an index into `labels`."""
    ids: Vector
    sets: Vector
    labels: tuple[str, ...]
    skipped: int
    notices: tuple[Notice, ...]

    def of_set(self, row_set: int) -> Indices:
        return np.flatnonzero(self.sets == row_set)

    def by_set(self) -> dict[str, Indices]:
        """The rows of each set that has any, by the set's name."""
        return {name: at for index, name in enumerate(SET_NAMES) if len(at := self.of_set(index))}

    def design_names(self, expansion: Expansion) -> list[str]:
        """Only a formula's names depend on the training rows, so any other design is learned from one row."""
        inputs = self.inputs[self.of_set(TRAIN)] if self.encoding.terms else self.inputs[:1]
        return self.encoding.features(inputs, expansion)[0].design_names() if len(inputs) else []


def plotted_name(columns: Columns, name: str) -> str:
    if name == columns.target:
        return target_name(columns)
    transform = dict(columns.transforms).get(name)
    return f"{transform}({name})" if transform else name


@analysis
def usable_rows(sample: Sample) -> Rows:
    table, columns = sample.table, sample.columns
    checkpoint(len(columns.features) * (4.0 * len(table) + 8000))
    _check_columns(sample)
    gaps = {name: np.isnan(table[name].values) for name in filled_features(columns)}
    needed = (*(name for name in columns.features if name not in gaps), *read_by_target(columns, table))
    missing = {name: np.isnan(table[name].values) for name in needed}
    outside = undefined_rows(columns, table, with_target=True)
    usable = np.ones(len(table), dtype=bool)
    for faulty in (*missing.values(), *outside.values()):
        usable &= ~faulty
    kept: slice | Mask = slice(None) if usable.all() else usable
    encoding = _encoding(sample, usable & (table.sets.values == TRAIN))
    Expansion().check(len(table), encoding.is_plain, encoding.levels)
    if encoding.terms:
        check_terms(encoding.terms, len(table), encoding.levels)
    ids, sets = table.ids.values[kept], table.sets.values[kept]
    inputs = unfilled = encoding.inputs(table)[kept]
    if encoding.filled:
        inputs = encoding.filling(unfilled[sets == TRAIN])(unfilled)
    gaps = {name: rows[kept] for name, rows in gaps.items() if columns.fill and rows[kept].any()}
    filled_ids = ids[np.any(list(gaps.values()), axis=0)] if gaps else ids[:0]
    target, labels = _target(sample, kept) if columns.target else (np.zeros(len(inputs)), ())
    check_magnitude(inputs, target)
    skipped = len(table) - len(inputs)
    notices = [_skipped_notice(sample, skipped, missing, outside)] if skipped else []
    notices += [_filled_notice(len(filled_ids), gaps)] if gaps else []
    notices += encoding.unseen_levels(table, kept)
    return Rows(encoding, inputs, unfilled, filled_ids, target, ids, sets, labels, skipped, (*notices,))


def check_magnitude(*arrays: Array) -> None:
    if max(max(numbers.max(initial=0), -numbers.min(initial=0)) for numbers in arrays) > LARGEST_VALUE:
        raise Refusal(
            f"The data holds a number beyond {full_number(LARGEST_VALUE)}, which is too large to compute with."
        )


def undefined_rows(columns: Columns, table: Table, *, with_target: bool = False) -> dict[str, Mask]:
    """For each transform and calculation, the rows that have its cells and yet no result."""
    read = (*columns.features, *(read_by_target(columns, table) if with_target else ()))
    outside = {
        plotted_name(columns, name): np.isnan(transformed(columns, name, table[name].values))
        & ~np.isnan(table[name].values)
        for name, _ in columns.transforms
        if name in read
    }
    response = (columns.response,) if with_target and columns.response else ()
    return outside | _undefined((*(columns.terms or ()), response), table)


def _undefined(terms: tuple[Term, ...] | None, table: Table) -> dict[str, Mask]:
    """For each calculation, the rows that have its cells and yet no result."""
    found = {}
    for factor in factors_in(terms).values():
        if not factor.column:
            cells = [table[name].values for name in factor.names if name in table.by_name]
            for argument in factor.arguments:
                checkpoint(10.0 * len(table) * len(cells))
                undefined = np.isnan(numbers(argument, table))
                found[written(argument)] = undefined & ~np.isnan(cells).any(axis=0)
    return found


def _check_columns(sample: Sample) -> None:
    table, columns = sample.table, sample.columns
    if columns.target in columns.features and not columns.response:
        raise Refusal(f"“{columns.target}” is the target, so it cannot also be a feature.")
    if len(set(columns.features)) < len(columns.features):
        raise Refusal("A feature is listed twice.")
    is_stored = columns.target and not columns.response
    if sample.task == "regression" and is_stored and target_column(columns, table).kind == "text":
        raise Refusal(f"Regression needs a numeric target, but “{columns.target}” holds text. Choose a classifier.")
    for name, transform in columns.transforms:
        if table[name].kind != "number":
            raise Refusal(f"The {transform} transform needs numbers, but “{name}” is a {table[name].kind} column.")


def _encoding(sample: Sample, training: Mask) -> Encoding:
    table, columns = sample.table, sample.columns
    levels: dict[str, tuple[str, ...]] = {}
    coded: dict[str, tuple[str, ...]] = {}
    inputs: list[tuple[str, bool]] = []
    firsts, filled = {}, frozenset(filled_features(columns))
    for name in columns.features:
        column, firsts[name] = table[name], len(inputs)
        if column.kind != "text" and name not in categorized(columns):
            inputs.append((plotted_name(columns, name), False))
            continue
        present = np.unique(column.values[training])
        check_levels(name, len(present))
        levels[name] = tuple(column.in_order(map(column.text, present[~np.isnan(present)])))
        levels[name] += (MISSING,) if np.isnan(present).any() else ()
        replaces_intercept = sample.through_origin and not coded
        coded[name] = levels[name] if replaces_intercept or columns.terms else levels[name][1:]
        inputs += [(f"{name}={level}", True) for level in coded[name]]
    tests = {missing_term(name): at for at, name in enumerate(tested_for_missing(columns), start=len(inputs))}
    inputs += [(term, True) for term in tests]
    names, is_plain = tuple(name for name, _ in inputs), tuple(plain for _, plain in inputs)
    encoding = Encoding(columns, levels, coded, names, is_plain, firsts, filled)
    if not columns.terms:
        return encoding
    sources = {name: Source(table[name].holding(np.empty(0)), at, levels.get(name)) for name, at in firsts.items()}
    sources |= {term: Source(Column(term, np.empty(0)), at) for term, at in tests.items()}
    seen = table if training.all() else Table.of(table[name] for name in columns.features).take(training)
    return replace(encoding, terms=bound_terms(columns.terms, sources, seen, not sample.through_origin))


def _target(sample: Sample, kept: slice | Mask) -> tuple[Vector, tuple[str, ...]]:
    column = target_column(sample.columns, sample.table)
    if sample.task == "regression":
        return transformed(sample.columns, column.name, column.values)[kept], ()
    checkpoint(30.0 * len(column.values))
    values, inverse = np.unique(column.values[kept], return_inverse=True)
    if len(values) > MAX_CLASSES:
        raise Refusal(
            f"“{column.name}” has {len(values):,} different labels; the limit is {MAX_CLASSES} classes. "
            "Choose another target."
        )
    texts = [column.text(value) for value in values]
    labels = column.in_order(texts)
    return np.array([labels.index(text) for text in texts], dtype=float)[inverse], tuple(labels)


def _filled_notice(count: int, gaps: dict[str, Mask]) -> Notice:
    lacking = first_few([f"“{name}”" + (f" in {rows.sum():,}" if len(gaps) > 1 else "") for name, rows in gaps.items()])
    return Notice("rows-filled", f"{count:,} {'row is' if count == 1 else 'rows are'} filled in: {lacking}.")


def _skipped_notice(sample: Sample, count: int, missing: dict[str, Mask], outside: dict[str, Mask]) -> Notice:
    """Rows are numbered as in the data table, which holds after edits too. The reader gives the file's lines."""
    shown = {plotted_name(sample.columns, name): sample.table[name] for name, _ in sample.columns.transforms}

    def where(name: str, rows: Mask) -> str:
        column, first = shown.get(name), rows.argmax()
        cell = column.text(column.values[first]) if column else ""
        place = f"{'first in' if rows.sum() > 1 else 'in'} row {sample.table.ids.values[first] + 1:,.0f}"
        return f"({place}: {cell})" if cell else f"({place})"

    causes = [f"{rows.sum():,} with no “{name}” {where(name, rows)}" for name, rows in missing.items() if rows.any()]
    causes += [
        f"{rows.sum():,} where {name} is undefined {where(name, rows)}" for name, rows in outside.items() if rows.any()
    ]
    why = causes[0].removeprefix(f"{count:,}") if len(causes) == 1 else f": {first_few(causes)}"
    return Notice("rows-skipped", f"{count:,} {'row is' if count == 1 else 'rows are'} skipped{why}.")

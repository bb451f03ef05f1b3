"""Finds the rows whose level, or combination of levels, the training rows say nothing about."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.fitting.reasons import Reason
from linviz.base.pacing import checkpoint
from linviz.catalog.common import OPTIONAL_LAMBDA
from linviz.core.arrays import Indices, Mask, Matrix
from linviz.core.design.terms import Terms
from linviz.core.design.variables import Levels
from linviz.jobs.requests import FitRequest
from linviz.scene.formulas.columns import factors_in
from linviz.scene.tables.table import Table

CODE = "unseen-level"
OUTSIDE_ROW_SPACE = 1e-6
"""A row of zeros and ones that misses the row space by less than this misses it by rounding."""


class Category(NamedTuple):
    """A categorical variable, with each row's level as an index into `levels`."""

    levels: list[str]
    """As a reason names them."""
    trained: Indices
    asked: Indices


def unseen_levels(request: FitRequest, table: Table, inputs: Matrix) -> Iterator[Reason]:
    """`inputs` are those of `table`, with 0 for what is missing. A row may get several reasons, the plainest first."""
    result = fit(request)
    for name, levels in result.encoding.levels.items():
        if name in result.encoding.filled:
            continue
        column, known = table[name], {"", *levels}
        for rows in _alike(column.values, np.flatnonzero(~np.isnan(column.values))):
            if (level := column.text(column.values[rows[0]])) not in known:
                yield Reason(CODE, f"no training row has “{level}” in “{name}”", rows)
    if result.encoding.terms:
        yield from _unseen_in_formula(request, result.solution.features.terms, inputs)
    elif len(result.encoding.levels) > 1 and result.solution.features.expansion.degree and _is_unpenalized(request):
        yield from _not_estimable([[one] for one in _text_features(request, inputs)])


def _unseen_in_formula(request: FitRequest, terms: Terms, inputs: Matrix) -> Iterator[Reason]:
    trained, categories = training_for(request).inputs, {}
    for place, (text, variable) in enumerate(zip(factors_in(request.columns.terms), terms.variables, strict=True)):
        if isinstance(variable, Levels):
            checkpoint(10.0 * (len(trained) + len(inputs)) * variable.size)
            asked = variable.columns(inputs)
            yield Reason(CODE, f"no training row has this value of {text}", np.flatnonzero(~asked.any(axis=1)))
            categories[place] = Category(variable.names(), variable.columns(trained).argmax(1), asked.argmax(1))
    # The terms that multiply the same numbers add up to one intercept, or to one slope.
    sums: dict[frozenset[int], list[list[Category]]] = defaultdict(list)
    for term in terms.terms:
        if crossed := [categories[place] for place in term if place in categories]:
            sums[frozenset(term).difference(categories)].append(crossed)
            if len(crossed) > 1:
                yield from _combinations(crossed, _is_new(crossed))
    for added in sums.values() if _is_unpenalized(request) else ():
        yield from _not_estimable(added)


def _text_features(request: FitRequest, inputs: Matrix) -> Iterator[Category]:
    encoding, trained = fit(request).encoding, training_for(request).inputs
    for name, levels in encoding.levels.items():
        if coded := encoding.coded_levels[name]:
            places = np.arange(len(levels) - len(coded), len(levels))  # a dropped first level is all zeros
            indices = ((rows[:, encoding.inputs_of(name)] @ places).astype(np.intp) for rows in (trained, inputs))
            yield Category([f"{name}={level}" for level in levels], *indices)


def _is_unpenalized(request: FitRequest) -> bool:
    """A penalty settles how confounded columns share their effect. Without one, any share fits as well."""
    model, settings = request.model, request.settings
    return model.linear is not None and not settings[OPTIONAL_LAMBDA] and not model.is_constrained(settings)


def _cells(crossed: list[Category]) -> tuple[Indices, Indices]:
    """The number of each training row's combination of levels, and of each other row's."""
    count = len(crossed[0].trained)
    checkpoint(100.0 * (count + len(crossed[0].asked)) * len(crossed))
    cells = np.zeros(1, dtype=np.intp)
    for one in crossed:
        cells = np.unique(cells * len(one.levels) + np.append(one.trained, one.asked), return_inverse=True)[1]
    return cells[:count], cells[count:]


def _is_new(crossed: list[Category]) -> Mask:
    trained, asked = _cells(crossed)
    return ~np.isin(asked, trained)


def _not_estimable(added: list[list[Category]]) -> Iterator[Reason]:
    """A sum of effects is estimable if its 0/1 row lies in the row space of the training rows' own.

    A new combination usually does. It does not where categories are confounded, as a town is with its country.
    """
    involved = list({id(one): one for crossed in added for one in crossed}.values())
    if len(added) < 2 or not (is_new := _is_new(involved)).any():
        return
    trained, asked = _cells(involved)
    seen = np.unique(trained, return_index=True)[1]
    _, firsts, inverse = np.unique(asked[is_new], return_index=True, return_inverse=True)
    rows = np.append(seen, len(trained) + np.flatnonzero(is_new)[firsts])
    effects = [np.concatenate(_cells(crossed))[rows] for crossed in added]
    width = sum(len(np.unique(effect)) for effect in effects)
    checkpoint(4.0 * len(rows) * width * min(len(rows), width))
    indicators = np.hstack([effect[:, None] == np.unique(effect) for effect in effects]).astype(float)
    known, new = indicators[: len(seen)], indicators[len(seen) :]
    _, singular, directions = np.linalg.svd(known, full_matrices=False)
    row_space = directions[singular > 1e-10 * singular[0]]
    is_outside = np.linalg.norm(new - new @ row_space.T @ row_space, axis=1) > OUTSIDE_ROW_SPACE
    is_new[is_new] = is_outside[inverse]
    yield from _combinations(involved, is_new)


def _combinations(crossed: list[Category], is_lacking: Mask) -> Iterator[Reason]:
    for rows in _alike(_cells(crossed)[1], np.flatnonzero(is_lacking)) if is_lacking.any() else ():
        first, *others = (f"“{one.levels[one.asked[rows[0]]]}”" for one in crossed)
        yield Reason(CODE, f"no training row has {first} together with {' and '.join(others)}", rows)


def _alike(keys: Matrix | Indices, rows: Indices) -> list[Indices]:
    """These rows, in groups that share a key."""
    rows = rows[np.argsort(keys[rows], kind="stable")]
    return np.split(rows, np.flatnonzero(np.diff(keys[rows])) + 1) if len(rows) else []

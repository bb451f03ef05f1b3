"""Deals rows into sets, folds and bootstrap samples. A unit is rows that stay together: a group, a time, or copies."""

from collections.abc import Sequence

import numpy as np

from linviz.base.notices import Refusal
from linviz.core.arrays import Indices, Vector
from linviz.scene.dependence import unit_keys
from linviz.scene.exclusion import rows_meeting_rule
from linviz.scene.formulas.columns import target_column
from linviz.scene.formulas.expressions import rows_where
from linviz.scene.scene import TEST_SHARE, VALIDATION_SHARE, Columns, Dataset, Dealing, Split
from linviz.scene.tables.split_column import read_sets
from linviz.scene.tables.table import TEST, TRAIN, VALIDATION, Table

GOLDEN = (np.sqrt(5) - 1) / 2
"""The fractional parts of its multiples spread evenly however many are taken (Knuth's Fibonacci hashing)."""


def assign_sets(
    table: Table, split: Split, dealing: Dealing, *, generated: bool, where: str = "", strata: Columns | None = None
) -> Table:
    """Assign each row to a set. The shares apply to the rows that `where` keeps, as if there were no others.

    With `strata`, they apply to each class of its target.
    """
    VALIDATION_SHARE.check(split.validation)
    TEST_SHARE.check(split.test)
    if split.validation + split.test >= 1:
        raise Refusal("The validation and test shares must add up to less than 1, so that some rows train.")
    sets = np.zeros(len(table)) if split.column is None else read_sets(table[split.column])
    if split.test_where:
        sets[rows_where(split.test_where, table)] = TEST
    if split.validation or split.test:
        kept = rows_meeting_rule(table, where)
        rows = np.flatnonzero(kept & (sets == TRAIN))
        # Generated rows are in random order already. An even sequence keeps their sets as the sample grows.
        keys = table.ids.values * GOLDEN % 1
        if not generated:
            keys[kept] = np.random.default_rng(split.seed).random(np.count_nonzero(kept))
        units = unit_keys(table.take(kept) if where else table, dealing)
        units = None if units is None else units[sets[kept] == TRAIN]
        tests, both = round(split.test * len(rows)), round((split.test + split.validation) * len(rows))
        classes = None if strata is None or generated else target_column(strata, table).values[rows]
        tested, validated, _ = held_out_parts(keys[rows], units, dealing, (tests, both - tests), classes)
        sets[rows[tested]], sets[rows[validated]] = TEST, VALIDATION
    return table.with_sets(sets)


def held_out_parts(
    keys: Vector, units: Vector | None, dealing: Dealing, sizes: Sequence[int], classes: Vector | None = None
) -> list[Indices]:
    """Parts of about these sizes, then the rest, of which there is always some.

    They are whole units, taken in the order of the random `keys` or from the end of a series.
    """
    if units is not None and dealing.order:
        keys = -units
    elif units is not None:
        _, first, unit = np.unique(units, return_index=True, return_inverse=True)
        keys = (keys[first] if classes is None else _stratified(keys[first], classes[first]))[unit]
    elif classes is not None:
        keys = _stratified(keys, classes)
    rows, cuts = _sorted_with_cuts(keys)
    ends = [0]
    for size in sizes:
        later = cuts[cuts > ends[-1]]
        ends.append(later[np.abs(later - ends[-1] - size).argmin()] if size and len(later) else ends[-1])
    return np.split(rows, ends[1:])


def _stratified(keys: Vector, classes: Vector) -> Vector:
    """Spread each class's keys evenly from 0 to 1, so that any stretch holds its share (Sainte-Laguë's method)."""
    _, label, counts = np.unique(classes, return_inverse=True, return_counts=True)
    ranks = np.empty(len(keys))
    ranks[np.argsort(label + keys)] = np.arange(len(keys)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.asarray((ranks + 0.5 + keys / 1000) / counts[label])  # the keys break ties between classes


def _sorted_with_cuts(keys: Vector) -> tuple[Indices, Indices]:
    """The order of the keys, and the places in it where the key changes."""
    rows = np.argsort(keys)
    return rows, np.flatnonzero(keys[rows[1:]] != keys[rows[:-1]]) + 1


def with_units_whole(data: Dataset, edited: Table, dealing: Dealing) -> Table:
    """A row whose group or time was edited, or a new training row, joins the set of the rows that it now belongs to."""
    before, split, column = data.table, data.split, dealing.groups or dealing.order
    is_by_shares = (split.validation or split.test) and not (split.column or split.test_where)
    names = [column] if column else list(edited.by_name) if dealing.copies else []
    names = [name for name in names if edited[name] is not before[name]]
    if not (is_by_shares and (names or data.where) and len(before)):
        return edited
    was_at = before.ids.values.searchsorted(edited.ids.values).clip(max=len(before) - 1)
    is_old = before.ids.values[was_at] == edited.ids.values
    stays = is_old & rows_meeting_rule(before, data.where)[was_at]
    for name in names:
        stays &= np.isclose(edited[name].values, before[name].values[was_at], 0, 0, equal_nan=True)
    stays |= ~is_old & (edited.sets.values != TRAIN)
    kept = rows_meeting_rule(edited, data.where)
    if stays[kept].all() or (units := unit_keys(edited.take(kept), dealing)) is None:
        return edited
    sets, stays = edited.sets.values.copy(), stays[kept]
    leaders = np.lexsort((~stays, units))  # within a unit, those that stay come first
    leaders = leaders[stays[leaders]] if dealing.order and stays.any() else leaders
    followed = leaders[units[leaders].searchsorted(units).clip(max=len(leaders) - 1)]
    sets[kept] = np.where(stays, sets[kept], sets[kept][followed])
    return edited.with_sets(sets)


def bootstrap_rows(count: int, units: Vector | None, seed: int) -> Indices:
    """Draw rows, or whole units of them, with replacement."""
    if units is None:
        return np.random.default_rng(seed).choice(count, count)
    distinct, unit = np.unique(units, return_inverse=True)
    draws = np.bincount(bootstrap_rows(len(distinct), None, seed), minlength=len(distinct))
    return np.repeat(np.arange(count), draws[unit])


def shuffled_folds(ids: Vector, units: Vector | None, classes: Vector | None, count: int, seed: int) -> list[Indices]:
    """Deal rows, or whole units of them, in turn. Going class by class stratifies the folds."""
    if units is not None:
        _, first, unit = np.unique(units, return_index=True, return_inverse=True)
        fold_of = np.empty(len(first), dtype=np.intp)
        dealt = shuffled_folds(ids[first], None, None if classes is None else classes[first], count, seed)
        for fold, members in enumerate(dealt):
            fold_of[members] = fold
        return np.split(np.argsort(fold_of[unit], kind="stable"), np.cumsum(np.bincount(fold_of[unit]))[:-1])
    # A key depends on the id and the seed alone, so a dragged point keeps its fold. It is the sine hash of shaders
    # (Gonzalez Vivo and Lowe, The Book of Shaders, "Random"). Other constants would deal saved scenes other folds.
    keys = np.sin((ids + 1) * 12.9898 + seed * 78.233) * 43758.5453 % 1
    shuffled = np.argsort(keys) if classes is None else np.lexsort((keys, classes))
    return [shuffled[fold::count] for fold in range(count)]


def ordered_folds(times: Vector, count: int) -> list[Indices]:
    """Stretches of time, the first n mod K one row longer. A cut among equal times moves to their nearer end."""
    rows, cuts = _sorted_with_cuts(times)
    if len(cuts) >= count:
        ends = np.cumsum([len(part) for part in np.array_split(rows, count)])[:-1]
        nearest, before = np.searchsorted((cuts[1:] + cuts[:-1]) / 2, ends), np.arange(count - 1)
        cuts = cuts[np.maximum.accumulate(nearest - before).clip(max=len(cuts) - count + 1) + before]  # none twice
    return np.split(rows, cuts)

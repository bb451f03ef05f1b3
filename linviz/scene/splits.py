"""Deals rows into training, validation and test sets, and into folds."""

import numpy as np

from linviz.base.notices import Refusal
from linviz.core.arrays import Indices, Vector
from linviz.scene.dependence import unit_keys
from linviz.scene.exclusion import rows_meeting_rule
from linviz.scene.formulas.expressions import rows_where
from linviz.scene.scene import TEST_SHARE, VALIDATION_SHARE, Dealing, Split
from linviz.scene.tables.split_column import read_sets
from linviz.scene.tables.table import TEST, TRAIN, VALIDATION, Table

GOLDEN = (np.sqrt(5) - 1) / 2
"""The fractional parts of its multiples spread evenly however many are taken (Knuth's Fibonacci hashing)."""


def assign_sets(table: Table, split: Split, dealing: Dealing, *, generated: bool, where: str = "") -> Table:
    """Assign each row to a set. The shares apply to the rows that `where` keeps, as if there were no others."""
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
        if (units := unit_keys(table, dealing)) is not None:
            keys[rows] = -units[rows] if dealing.order else keys[rows][_first_alike(units[rows])]
        rows = rows[np.argsort(keys[rows])]
        cuts = np.flatnonzero(keys[rows][1:] != keys[rows][:-1]) + 1  # none is at the end, so some rows always train
        tested = _nearest(cuts, round(split.test * len(rows)))
        validated = round((split.test + split.validation) * len(rows)) - round(split.test * len(rows))
        sets[rows[: tested + _nearest(cuts[cuts > tested] - tested, validated)]] = VALIDATION
        sets[rows[:tested]] = TEST
    return table.with_sets(sets)


def _first_alike(units: Vector) -> Indices:
    _, first, unit = np.unique(units, return_index=True, return_inverse=True)
    return first[unit]


def _nearest(cuts: Indices, wanted: int) -> int:
    return int(cuts[np.abs(cuts - wanted).argmin()]) if wanted and len(cuts) else 0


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
    rows = np.argsort(times, kind="stable")
    cuts = np.flatnonzero(times[rows][1:] != times[rows][:-1]) + 1
    if len(cuts) >= count:
        ends = np.cumsum([len(part) for part in np.array_split(rows, count)])[:-1]
        cuts = np.unique(cuts[np.searchsorted((cuts[1:] + cuts[:-1]) / 2, ends)])
    return np.split(rows, cuts)

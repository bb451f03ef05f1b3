"""Splits rows into training, validation and test sets."""

import numpy as np

from linviz.base.notices import Refusal
from linviz.scene.exclusion import rows_meeting_rule
from linviz.scene.formulas.expressions import rows_where
from linviz.scene.scene import TEST_SHARE, VALIDATION_SHARE, Split
from linviz.scene.tables.split_column import read_sets
from linviz.scene.tables.table import TEST, TRAIN, VALIDATION, Table

GOLDEN = (np.sqrt(5) - 1) / 2
"""The fractional parts of its multiples spread evenly however many are taken (Knuth's Fibonacci hashing)."""


def assign_sets(table: Table, split: Split, *, generated: bool, where: str = "") -> Table:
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
        rows = rows[np.argsort(keys[rows])]
        wanted = round((split.test + split.validation) * len(rows))
        held_out = rows[: min(wanted, len(rows) - 1)]  # one row always trains
        sets[held_out] = VALIDATION
        sets[held_out[: round(split.test * len(rows))]] = TEST
    return table.with_sets(sets)

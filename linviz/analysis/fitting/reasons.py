"""Why some rows get no prediction."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from linviz.base.notices import Notice
from linviz.base.numbers import count_of, first_few
from linviz.core.arrays import Indices
from linviz.scene.tables.table import Column


class Reason(NamedTuple):
    code: str
    """Of the notice that counts its rows."""
    text: str
    """A clause, such as: no training row has “east” in “site”."""
    rows: Indices


def first_reasons(reasons: Iterable[Reason], row_count: int) -> list[Reason]:
    """Each row keeps only the first reason that it has."""
    is_explained, kept = np.zeros(row_count, dtype=bool), []
    for reason in reasons:
        if len(rows := reason.rows[~is_explained[reason.rows]]):
            is_explained[rows] = True
            kept.append(reason._replace(rows=rows))
    return kept


def reason_column(reasons: list[Reason], row_count: int) -> Column:
    """A sentence for each row that has a reason, and an empty cell for any other."""
    codes = np.full(row_count, np.nan)
    for code, reason in enumerate(reasons):
        codes[reason.rows] = code
    return Column("note", codes, "text", tuple(f"{reason.text[0].upper()}{reason.text[1:]}." for reason in reasons))


def reason_notices(reasons: list[Reason], row_count: int) -> tuple[Notice, ...]:
    by_code: dict[str, list[Reason]] = defaultdict(list)
    for reason in reasons:
        by_code[reason.code].append(reason)
    return tuple(
        Notice(
            code,
            f"No prediction for {sum(len(reason.rows) for reason in alike):,} of {count_of(row_count, 'row')}: "
            f"{first_few([reason.text for reason in alike])}.",
        )
        for code, alike in by_code.items()
    )

"""Finds the rows that are not independent: those of one subject, those of a series, and exact copies."""

import re
from collections.abc import Collection
from itertools import islice

import numpy as np

from linviz.core.arrays import Vector
from linviz.scene.scene import Dealing
from linviz.scene.tables.roles import YEARS, role_of, sample_of
from linviz.scene.tables.table import Column, Table, words_of

FEWEST_GROUPS, ROWS_PER_GROUP = 10, 3
FEWEST_TIMES = 20
FEWEST_DISTINCT_ROWS = 10
SUBJECTS = (
    "subject|subj|patient|participant|respondent|person|individual|student|pupil|customer|client|employee|user"
    "|volunteer|speaker|donor|player|athlete|worker|driver|rater|household"
    "|animal|mouse|rat|chick|dog|cow|pig|rabbit|monkey"
)
SUBJECT_NAME = re.compile(
    rf"^id\b|\b(id|uuid|guid|identifier)$|^({SUBJECTS}) ?(id|no|nr|num|number|code|key|name|#)?$"
    r"|^(pat|child|case|emp|family|household|hh|school|dist|town|site|firm|store|item|order|product|study)id$"
    r"|^(p|pt|s|u|usubj)id$|^id(num|no|code)$|^mrn$"
)
"""Not every word that ends in id (acid, paid), nor a zip or other code, whose values come again in future rows."""
ROW_NAMES = re.compile(r"row ?(names?|num|number|no)?|index|x|\W*1")
"""The headings that R and pandas give to row names that they have read back."""
TIME_NAME = re.compile(r"\b(time|date|minute|hour|day|week|month|quarter|year|yr|visit|wave|period|occasion)s?\b")
CALENDAR_NAME = re.compile(r"\b(time|year|yr)s?\b")


def default_dealing(table: Table, named: Collection[str | None] = ()) -> Dealing:
    """`named` are the columns that the user chose as the target or as terms."""
    times = [one for one in table.columns if one.kind == "date" or TIME_NAME.search(words_of(one.name))]
    others = (one for one in table.columns if one.name not in named and one not in times)
    groups = next((one.name for one in others if _holds_groups(one, times)), None)
    order = None if groups else next((one.name for one in times if _orders_rows(one)), None)
    return Dealing(groups, order, copies=True)


def _holds_groups(column: Column, times: list[Column]) -> bool:
    values, is_named_so = column.values, SUBJECT_NAME.search(words_of(column.name))
    if not (is_named_so or times) or np.any(sample_of(column) % 1 > 0):
        return False
    if is_named_so:
        filled = values[~np.isnan(values)]
        return FEWEST_GROUPS <= len(np.unique(filled)) <= len(filled) / ROWS_PER_GROUP
    starts = np.diff(values, prepend=np.nan) != 0
    runs = np.count_nonzero(starts)
    if not FEWEST_GROUPS <= runs <= len(values) / ROWS_PER_GROUP or len(np.unique(values[starts])) < runs:
        return False
    return any(_tells_rows_apart(time.values, np.cumsum(starts)) for time in times)


def _tells_rows_apart(times: Vector, groups: Vector) -> bool:
    """Whether most times repeat, but never within a group. A few ties among survival times make no panel."""
    _, codes, counts = np.unique(times, return_inverse=True, return_counts=True)
    return bool(2 * np.sum(counts == 1) <= len(times) and np.diff(np.sort(groups * len(counts) + codes)).all())


def _orders_rows(column: Column) -> bool:
    values = column.values[~np.isnan(column.values)]
    steps = np.diff(values)
    if np.count_nonzero(steps) < FEWEST_TIMES - 1 or steps.min() < 0 < steps.max():
        return False
    are_years = column.kind == "number" and YEARS[0] <= values.min() and values.max() <= YEARS[1]
    return column.kind == "date" or bool(are_years and CALENDAR_NAME.search(words_of(column.name)))


def unit_keys(table: Table, dealing: Dealing) -> Vector | None:
    """A number for each row, equal for rows that stay together; in a series, its time. None if all rows stand alone."""
    if dealing.order:
        return np.nan_to_num(table[dealing.order].values, nan=-np.inf)  # a row without a time is no test of the future
    if not dealing.groups:
        return _copy_keys(table) if dealing.copies else None
    groups = table[dealing.groups].values
    if not np.isnan(groups).any():
        return groups
    copies = _copy_keys(table) if dealing.copies else None
    alone = -1 - (table.ids.values if copies is None else copies)
    return np.where(np.isnan(groups), alone, np.unique(groups, return_inverse=True)[1])


def _names_rows(column: Column) -> bool:
    is_named_so = ROW_NAMES.fullmatch(words_of(column.name))
    return column.is_index or bool(is_named_so and role_of(column) in ("counter", "identifier", "names"))


def _copy_keys(table: Table) -> Vector | None:
    """The id of each row's first exact copy. None if there are no copies, or if chance can explain them."""
    columns = [one.values for one in table.columns if not _names_rows(one)]
    hashes = np.zeros(len(table), dtype=np.uint64)
    for values in columns:  # a multiply-xorshift hash of the bits, with one spelling for zero and one for NaN
        hashes ^= np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)
        hashes ^= hashes >> 32
        hashes *= 0x9E3779B97F4A7C15
    if np.diff(np.sort(hashes)).all():
        return None
    _, first, copy_of = np.unique(hashes, return_index=True, return_inverse=True)
    telling = (one for one in columns if 2 * np.sum(np.unique(one[first], return_counts=True)[1] == 1) >= len(first))
    if len(first) < FEWEST_DISTINCT_ROWS or len(list(islice(telling, 2))) < 2:
        return None
    return table.ids.values[first][copy_of]

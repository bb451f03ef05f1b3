"""Classifies a column as a number, a category, an identifier and so on, from its name and its cells."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from linviz.core.arrays import Indices, Vector
from linviz.scene.tables.split_column import names_sets
from linviz.scene.tables.table import Column, words_of

Role: TypeAlias = Literal[
    "number", "date", "category", "groups", "names", "free text", "identifier", "counter", "split", "constant", "empty"
]
"""A category is text with few levels. Groups repeat too, but are too many to use by default, like 50 states."""

MAX_CLASSES = 100
FEW_LEVELS = 20
SAMPLED_ROWS = 5000
"""Enough to judge a column by, so that a million rows take no longer than a few thousand."""
MOSTLY_DISTINCT = 0.6
"""Text with more levels than this share of its cells holds names, not categories."""
MOST_WORDS_IN_A_NAME = 5
SHORTEST_COUNT = 5
"""Fewer rows than this can rise by one by chance."""
YEARS = (1500, 2200)

IDENTIFIER = re.compile(
    r"^id\b|\b(id|uuid|guid|identifier|code|zip|zipcode|postcode|plz|fips|phone|telephone|ssn|isbn|sku|barcode)$"
    r"|^(user|customer|patient|student|subject|item|order|product|row|case|emp)id$|\b(phone|serial) (no|number)$"
)
NUMBERING = re.compile(
    r"\b(no|nr|num|number|key|serial|row|rownames|obs|record|case|account|invoice|ticket|order"
    r"|subject|participant|respondent|patient|student|customer|employee)$|^(#|index|idx)$"
)
"""These are identifiers only where no value repeats: "number" may as well be a count."""
STEADY_QUANTITY = re.compile(r"\b(year|quarter|month|week|day|hour|minute|second|time|age|dose|distance)s?\b")
SPLIT_NAME = re.compile(r"(is |in )?(train|training|test|testing|holdout|held out|validation)( set)?|split")
YEAR_NAME = re.compile(r"(?<!per )\b(year|yr)\b")
RECENT_YEARS = (1800, 2100)
"""Whole numbers that all lie in this range are years under any heading."""


class Profile(NamedTuple):
    role: Role
    filled: float
    """The share of cells that are not missing."""


_profiles: WeakKeyDictionary[Column, Profile] = WeakKeyDictionary()


def profile_of(column: Column) -> Profile:
    if column not in _profiles:
        sample = sample_of(column)
        filled = float(np.mean(~np.isnan(sample))) if len(sample) else 0.0
        _profiles[column] = Profile(_role(column), filled)
    return _profiles[column]


def role_of(column: Column) -> Role:
    return profile_of(column).role


def may_be_a_quantity(column: Column) -> bool:
    """Whether a column of 1, 2, 3, … may be a real variable: it is short, and not named like an identifier."""
    words = words_of(column.name)
    is_named_so = IDENTIFIER.search(words) or NUMBERING.search(words)
    return role_of(column) == "counter" and len(column.values) <= FEW_LEVELS and not is_named_so


def holds_years(column: Column) -> bool:
    values, words = level_counts(column)[0], words_of(column.name)
    if column.kind != "number" or not len(values):
        return False
    if YEAR_NAME.search(words) and YEARS[0] <= values[0] and values[-1] <= YEARS[1]:
        return True
    are_recent = RECENT_YEARS[0] <= values[0] and values[-1] <= RECENT_YEARS[1]
    return not np.any(values % 1) and bool(are_recent or YEAR_NAME.fullmatch(words.removeprefix("model ")))


@lru_cache(maxsize=8)
def sampled_rows(count: int, most: int = SAMPLED_ROWS) -> Indices:
    """All rows, or a seeded choice of them in order. An even stride could fall in step with a cycle in the data."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def sample_of(column: Column) -> Vector:
    return column.values[sampled_rows(len(column.values))]


def level_counts(column: Column) -> tuple[Vector, Indices]:
    """The distinct values of the sampled cells, and how often each occurs."""
    for cells in (sample_of(column), column.values):  # a rare value can escape the sample
        values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
        if len(values) > 1:
            break
    return values, counts


def _role(column: Column) -> Role:
    values, counts = level_counts(column)
    if len(values) < 2:
        return "constant" if len(values) else "empty"
    if column.kind == "date":
        return "date"
    if _is_split(column):
        return "split"
    if column.kind == "text":
        return _text_role(column)
    return "number" if np.any(values % 1) else _whole_number_role(column, values, repeats=counts.max() > 1)


def _is_split(column: Column) -> bool:
    """TRUE and FALSE, or 1 and 0, mark sets only under a name that says so."""
    says_train = any(level.lower() in ("train", "training") for level in column.levels[:FEW_LEVELS])
    return (says_train or SPLIT_NAME.fullmatch(words_of(column.name)) is not None) and names_sets(column)


def _text_role(column: Column) -> Role:
    levels, cells = len(column.levels), np.count_nonzero(~np.isnan(column.values))
    repeats = levels <= max(MOSTLY_DISTINCT * cells, 2) and not column.is_index
    if IDENTIFIER.search(words_of(column.name)) and levels > 2:
        return "identifier"
    if repeats and levels <= FEW_LEVELS:
        return "category"
    if np.mean([len(level.split()) for level in column.levels[:MAX_CLASSES]]) > MOST_WORDS_IN_A_NAME:
        return "free text"
    return "groups" if repeats and levels <= MAX_CLASSES else "names"


def _whole_number_role(column: Column, values: Vector, *, repeats: bool) -> Role:
    words, first = words_of(column.name), values[0]
    rows = sampled_rows(len(column.values))
    rises_by_one = bool(np.all(column.values[rows] - rows == column.values[0]))
    counts_rows = rises_by_one and column.values[0] in (0, 1)
    are_years = YEARS[0] <= first and values[-1] <= YEARS[1]
    if (IDENTIFIER.search(words) and len(values) > 2) or (NUMBERING.search(words) and not repeats):
        return "counter" if counts_rows else "identifier"
    if are_years:
        return "number"
    if column.is_index:
        return "counter"
    # R calls the row numbers that it reads back "X", whereas "x" and "t" are a textbook's variables.
    is_quantity = STEADY_QUANTITY.search(words) or column.name in ("x", "t")
    # A run from 2 or from 18 is more likely a distance or an age; one from 101 or 5001 is a numbering.
    is_numbering = counts_rows or (rises_by_one and first >= 100)
    return "counter" if is_numbering and len(rows) >= SHORTEST_COUNT and not is_quantity else "number"

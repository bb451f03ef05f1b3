"""Guesses the target, the features and the point labels that a table opens with."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from linviz.base.notices import Refusal
from linviz.catalog.model import Task
from linviz.core.arrays import Mask
from linviz.scene.scene import Columns, Dataset
from linviz.scene.tables.roles import MAX_CLASSES, Role, holds_years, level_counts, profile_of, role_of, sample_of
from linviz.scene.tables.table import Column, words_of

TARGET_NAMES = ("y", "target", "label", "class", "outcome")
ENOUGH_ROWS = 0.5
"""The share of rows that a suggestion must leave complete, since a row with a missing cell is skipped."""
MOST_CODES, MOST_CODES_OF_A_NAMED_TARGET = 3, 12
ROWS_PER_CODE = 5
MOST_IMBALANCE = 5
"""Counts and ratings thin out toward their ends. Codes of classes are about as frequent as each other."""
SMALLEST_IMAGE = 64
REASONS: dict[Role, str] = {
    "number": "too many gaps",
    "category": "too many gaps",
    "date": "dates",
    "groups": "too many levels",
    "names": "names",
    "free text": "free text",
    "identifier": "an identifier",
    "counter": "a row number",
    "split": "a split column",
    "constant": "constant",
    "empty": "empty",
}
"""Why a column in this role is no suggested feature."""


class Suggestion(NamedTuple):
    task: Task | None
    """None where no column can be predicted."""
    columns: Columns


def suggest(
    data: Dataset, target: str | None = None, task: Task | None = None, features: tuple[str, ...] | None = None
) -> Suggestion:
    """Suggest whichever of the target, task and features is not given."""
    label = suggested_label(data)
    target = target or suggested_target(data, task, features or ())
    if target is None:
        return Suggestion(None, Columns(None, (), label=label))
    columns = Columns(target, features or suggested_features(data, target), label=None if label == target else label)
    return Suggestion(task or task_for(data.unedited[target]), columns)


def last_column(data: Dataset) -> str:
    """The target where none can be suggested. The fit then says what is wrong with it."""
    filled = [one for one in data.unedited.columns if not one.is_empty and one.name != data.split.column]
    if not filled:
        raise Refusal("The table has no data: every column is empty.")
    return filled[-1].name


def task_for(target: Column) -> Task:
    return "classification" if target.kind == "text" or _holds_class_codes(target) else "regression"


def can_be_target(column: Column) -> bool:
    """Whether choosing it would give a fit that means something."""
    role = role_of(column)
    if role in ("empty", "constant"):
        return False
    return column.kind != "text" or (len(column.levels) <= MAX_CLASSES and bool(level_counts(column)[1].max() > 1))


def suggested_target(data: Dataset, task: Task | None = None, taken: Collection[str] = ()) -> str | None:
    """A column that is named like a target; failing that the last usable one; a year or a row counter last of all."""

    def suits(column: Column) -> bool:
        if task == "classification":
            return column.kind == "text" or len(level_counts(column)[0]) <= MOST_CODES_OF_A_NAMED_TARGET
        return task is None or column.kind != "text"

    def with_role(*roles: Role) -> list[Column]:
        return [column for column in _with_role(data, *roles) if column.name not in taken and suits(column)]

    def named_among(*roles: Role) -> list[Column]:
        return [column for column in with_role(*roles) if words_of(column.name) in TARGET_NAMES]

    varying: tuple[Role, ...] = ("number", "category", "groups", "counter")
    named = named_among(*varying)
    if not named and len(_with_role(data, *varying)) < 2:  # or x would be predicted from a constant y
        named = named_among("constant")
    # Beside an x and a label, y is a coordinate.
    if len(named) > 1:
        named = [column for column in named if words_of(column.name) != "y"] or named
    years = [column for column in with_role("number") if holds_years(column)]
    usable = [column for column in with_role("number", "category") if column not in years]
    well_filled = [column for column in usable if profile_of(column).filled >= ENOUGH_ROWS]
    classes = [column for column in well_filled if task_for(column) == task == "classification"]
    candidates = named or classes or well_filled or usable or with_role("groups")
    candidates = candidates or years or with_role("counter") or with_role("date")
    return candidates[-1].name if candidates else None


def suggested_features(data: Dataset, target: str | None) -> tuple[str, ...]:
    """Numbers and text with few levels. With no number to plot along, a date serves; with nothing else, a counter."""
    if target is None:
        return _numeric_features(data)

    def with_role(*roles: Role) -> list[Column]:
        return [column for column in _with_role(data, *roles) if column.name != target]

    if pixels := _pixels(data, target):
        return pixels
    rows = ~np.isnan(sample_of(data.unedited[target]))
    chosen = _complete_enough(with_role("number", "category"), rows)
    if all(column.kind == "text" for column in chosen):
        chosen = _complete_enough([*chosen, *with_role("date")[:1]], rows)
    chosen = chosen or with_role("number", "category", "date")[:1] or with_role("counter")[:1]
    return _in_order(data, chosen or _constant_numbers(data, target))


def reasons_not_suggested(data: Dataset, target: str | None) -> dict[str, str]:
    """The columns that are no suggested features, each with the reason."""
    taken = {target, data.split.column, *suggested_features(data, target)}
    reasons = REASONS if target else REASONS | {"category": "text"}
    return {
        one.name: "the groups" if one.name == data.dealing.groups else reasons[role_of(one)]
        for one in data.unedited.columns
        if one.name not in taken
    }


def _numeric_features(data: Dataset) -> tuple[str, ...]:
    """The suggested features for a task without a target."""
    numbers = _with_role(data, "number")
    every_row = np.ones(len(sample_of(data.unedited.ids)), dtype=bool)
    chosen = _complete_enough(numbers, every_row) or numbers or _with_role(data, "date", "category")
    return _in_order(data, chosen or _constant_numbers(data, None))


def _constant_numbers(data: Dataset, target: str | None) -> list[Column]:
    """The constant numeric columns. As a last resort, they let the fit explain that no feature varies."""
    return [column for column in _with_role(data, "constant") if column.kind == "number" and column.name != target]


def suggested_label(data: Dataset) -> str | None:
    texts = (column for role in ("names", "identifier") for column in _with_role(data, role) if column.kind == "text")
    return next((column.name for column in texts if profile_of(column).filled >= ENOUGH_ROWS), None)


def _with_role(data: Dataset, *roles: str) -> list[Column]:
    dealt_by = data.split.column, data.dealing.groups
    return [one for one in data.unedited.columns if one.name not in dealt_by and role_of(one) in roles]


def _in_order(data: Dataset, columns: Sequence[Column]) -> tuple[str, ...]:
    names = {column.name for column in columns}
    return tuple(name for name in data.unedited.by_name if name in names)


def _complete_enough(columns: Sequence[Column], rows: Mask) -> list[Column]:
    """Add columns, those with the fewest missing cells first, while enough of the sampled `rows` stay complete."""
    kept, needed = [], ENOUGH_ROWS * rows.sum()
    for column in sorted(columns, key=lambda column: -profile_of(column).filled):
        complete = rows if profile_of(column).filled == 1 else rows & ~np.isnan(sample_of(column))
        if complete.sum() >= needed:
            kept.append(column)
            rows = complete
    return kept


def _pixels(data: Dataset, target: str) -> tuple[str, ...]:
    """The columns of a square picture, if they look like one. Its blank corners stay, or it would lose its shape."""
    cells = [one for one in _with_role(data, "number", "constant") if one.kind == "number" and one.name != target]
    is_square = len(cells) >= SMALLEST_IMAGE and math.isqrt(len(cells)) ** 2 == len(cells)
    return _in_order(data, cells) if is_square and all(profile_of(one).filled == 1 for one in cells) else ()


def _holds_class_codes(column: Column) -> bool:
    """Two whole numbers such as 0 and 1, or a few that count up from either."""
    values, counts = level_counts(column)
    if column.kind != "number" or len(values) < 2 or np.any(values % 1) or counts.sum() < 2 * len(values):
        return False
    words = words_of(column.name)
    if words in ("class", "label"):
        return len(values) <= MAX_CLASSES
    if values.tolist() in ([0, 1], [1, 2], [-1, 1]):
        return True
    most = MOST_CODES_OF_A_NAMED_TARGET if words in TARGET_NAMES else MOST_CODES
    counts_up = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1
    is_even = counts.min() >= max(ROWS_PER_CODE, counts.max() / MOST_IMBALANCE)
    return bool(len(values) <= most and counts_up and is_even)

"""The columns that a command uses unless told otherwise. Scripts rely on them, so they must not change."""

import numpy as np

from linviz.catalog.model import Task
from linviz.core.notices import Refusal
from linviz.scene.roles import MAX_CLASSES, role_of
from linviz.scene.scene import Columns, Dataset
from linviz.scene.table import TRAIN, Column


def default_target(data: Dataset) -> str:
    usable = [column for column in data.table.columns if not column.is_empty and column.name != data.split.column]
    if not usable:
        raise Refusal("The table has no data: every column is empty.")
    return usable[-1].name


def other_columns(data: Dataset, target: str | None) -> list[Column]:
    return [
        column
        for column in data.table.columns
        if column.name not in (target, data.split.column) and not column.is_index and not column.is_empty
    ]


def default_features(data: Dataset, target: str | None) -> tuple[str, ...]:
    """The other numeric columns; failing those, the dates."""
    others = other_columns(data, target)
    numbers = tuple(column.name for column in others if column.kind == "number")
    return numbers or tuple(column.name for column in others if column.kind == "date")[:1]


def default_task(target: Column) -> Task:
    return "classification" if target.kind == "text" else "regression"


def gives_no_fit(data: Dataset, columns: Columns, task: Task) -> bool:
    """Whether these columns are sure to be refused: no row is complete, or the target is constant or holds names.

    A sound target with a model of the wrong task does not count. That refusal tells the user which to change.
    """
    complete = np.ones(len(data.table), dtype=bool)
    for name in filter(None, (*columns.features, columns.target)):
        complete &= ~np.isnan(data.table[name].values)
    training = complete & (data.table.sets.values == TRAIN)
    if columns.target is None or not training.any():
        return not training.any()
    target = data.table[columns.target]
    if role_of(target) in ("number", "category"):
        return False
    if task == "regression":
        return target.kind == "text"
    return np.ptp(target.values[training]) == 0 or len(np.unique(target.values[complete])) > MAX_CLASSES

"""Excluded rows stay in the table and the plots, but take no part in any fit or score."""

from collections.abc import Collection
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from msgspec.structs import replace

from linviz.base.notices import Refusal
from linviz.core.arrays import Mask
from linviz.scene.formulas.expressions import rows_where
from linviz.scene.scene import Dataset, Scene
from linviz.scene.tables.table import SET_NAMES, Column, Table

EXCLUDED, SET_LABELS = len(SET_NAMES), (*SET_NAMES, "excluded")
_kept_cells: WeakKeyDictionary[Column, tuple[bytes, Column]] = WeakKeyDictionary()


def rows_meeting_rule(table: Table, where: str) -> Mask:
    return rows_where(where, table) if where else np.ones(len(table), dtype=bool)


@lru_cache(maxsize=2)
def excluded_rows(data: Dataset) -> Mask:
    return data.table.rows_with(data.left_out) | ~rows_meeting_rule(data.table, data.where)


def kept_table(data: Dataset) -> Table:
    return _kept_table(data) if data.where or data.left_out else data.table


@lru_cache(maxsize=2)
def _kept_table(data: Dataset) -> Table:
    table, kept = data.table, ~excluded_rows(data)
    pattern = np.packbits(kept).tobytes()

    def cut(column: Column) -> Column:
        """Cached by column, so that a drag copies and hashes only the two columns that it changes."""
        if column not in _kept_cells or _kept_cells[column][0] != pattern:
            _kept_cells[column] = pattern, column.holding(column.values[kept])
        return _kept_cells[column][1]

    return table if kept.all() else Table(tuple(map(cut, table.columns)), cut(table.ids), cut(table.sets))


@lru_cache(maxsize=1)
def set_column(data: Dataset) -> Column:
    """Each row's set, as the data table and the exports give it."""
    return Column("set", np.where(excluded_rows(data), EXCLUDED, data.table.sets.values), "text", SET_LABELS)


def set_left_out(scene: Scene, rows: Mask) -> Scene:
    ids = scene.data.table.ids.values[rows].astype(int)
    data = replace(scene.data, left_out=tuple(ids.tolist()))
    if rows.any() and excluded_rows(data).all():
        raise Refusal("That would leave no row to fit.")
    return replace(scene, data=data)


def toggle_rows(scene: Scene, ids: Collection[int]) -> Scene:
    """Leave these rows out or, if all of them are out already, take them back."""
    data = scene.data
    chosen, left_out = _chosen(data, ids), data.table.rows_with(data.left_out)
    if not excluded_rows(data)[chosen].all():
        return set_left_out(scene, left_out | chosen)
    if not left_out[chosen].any():
        raise Refusal(f"The rule {data.where} excludes these rows. Change it under Rows to take them back.")
    return set_left_out(scene, left_out & ~chosen)


def keep_only(scene: Scene, ids: Collection[int]) -> Scene:
    return set_left_out(scene, ~_chosen(scene.data, ids))


def _chosen(data: Dataset, ids: Collection[int]) -> Mask:
    if not ids:
        raise Refusal("Select some rows first, or rest the pointer on one.")
    return data.table.rows_with(ids)

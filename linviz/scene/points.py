"""Edits of the rows. Coordinates arrive as plotted, so a column's transform is undone on the way in."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace as replace_field

import numpy as np
from msgspec.structs import replace

from linviz.base.notices import Refusal
from linviz.core.arrays import Vector
from linviz.scene.formulas.columns import check_target_is_stored, target_column
from linviz.scene.formulas.expressions import rows_where
from linviz.scene.own_points import is_own
from linviz.scene.scene import Columns, Scene
from linviz.scene.splits import with_units_whole
from linviz.scene.tables.generators import EMPTY_PLANE
from linviz.scene.tables.table import Column, Table

MAX_DRAWN_CLASSES = 12
LARGEST_LOG = 200
"""A point dragged far along a log axis stops here, at about 1e87, which a fit can still compute with."""


def transformed(columns: Columns, name: str, values: Vector) -> Vector:
    """A column as the model and the plots see it. Cells outside the transform's domain become missing."""
    match dict(columns.transforms).get(name):
        case "log":
            return np.log(np.where(values > 0, values, np.nan))
        case "sqrt":
            return np.sqrt(np.where(values >= 0, values, np.nan))
    return values


def untransformed(columns: Columns, name: str, values: Vector) -> Vector:
    match dict(columns.transforms).get(name):
        case "log":
            return np.exp(np.clip(values, -LARGEST_LOG, LARGEST_LOG))
        case "sqrt":
            return np.maximum(values, 0) ** 2
    return values


def edit_table(scene: Scene, table: Table, *, is_drag: bool = False) -> Scene:
    """A drag is too frequent to search the table for copies, and makes none."""
    data, unedited = scene.data, scene.data.unedited
    table = with_units_whole(data, table, replace(data.dealing, copies=False) if is_drag else data.dealing)
    if data.left_out and table.ids is not data.table.ids:  # or a new row could inherit a deleted one's exclusion
        data = replace(data, left_out=tuple(table.ids.values[table.rows_with(data.left_out)].astype(int).tolist()))
    if data.where:
        rows_where(data.where, table)  # refuses a cell that the rule cannot judge
    return replace(scene, data=replace(data, table=table, original=None if table == unedited else unedited))


def revert(scene: Scene) -> Scene:
    left_out = tuple(np.intersect1d(scene.data.left_out, scene.data.unedited.ids.values).astype(int).tolist())
    return replace(scene, data=replace(scene.data, table=scene.data.unedited, original=None, left_out=left_out))


def class_slots(unedited: Column, column: Column) -> list[str]:
    """Every label that has a color, in the order of the colors. Labels keep their place as rows come and go."""
    if column.kind == "text":
        return list(column.levels)
    first, now = (np.unique(one.values[~np.isnan(one.values)]) for one in (unedited, column))
    return [column.text(value) for value in (*first, *np.setdiff1d(now, first))]


def add_points(scene: Scene, plotted: Mapping[str, Vector], row_set: int, label: str | None = None) -> Scene:
    check_target_is_stored(scene.columns)
    table = scene.data.table
    cells = {name: untransformed(scene.columns, name, values) for name, values in plotted.items()}
    count = len(next(iter(cells.values())))
    if label is not None and scene.columns.target:
        table, code = with_label(table, scene.columns.target, label)
        cells[scene.columns.target] = np.full(count, code)
    elif is_own(scene.data):  # the first class, for when the points follow into classification
        cells[EMPTY_PLANE.target] = np.zeros(count)
    return edit_table(scene, table.with_rows(cells, row_set, first_id=len(scene.data.unedited)))


def move_points(scene: Scene, ids: Iterable[int], shifts: Mapping[str, float]) -> Scene:
    table, columns = scene.data.table, scene.columns
    rows = table.rows_with(ids)
    cells = {
        name: untransformed(columns, name, transformed(columns, name, table[name].values[rows]) + shift)
        for name, shift in shifts.items()
    }
    return edit_table(scene, table.with_cells(rows, cells), is_drag=True)


def remove_points(scene: Scene, ids: Iterable[int]) -> Scene:
    return edit_table(scene, scene.data.table.take(~scene.data.table.rows_with(ids)))


def clear_points(scene: Scene) -> Scene:
    return edit_table(scene, scene.data.table.take(np.arange(0)))


def relabel_points(scene: Scene, ids: Iterable[int], label: str) -> Scene:
    if scene.task != "classification" or scene.columns.target is None:
        return scene
    check_target_is_stored(scene.columns)
    table, code = with_label(scene.data.table, scene.columns.target, label)
    return edit_table(scene, table.with_cells(table.rows_with(ids), {scene.columns.target: code}))


def move_to_set(scene: Scene, ids: Iterable[int], row_set: int) -> Scene:
    table = scene.data.table
    return edit_table(scene, table.with_sets(np.where(table.rows_with(ids), row_set, table.sets.values)))


def with_label(table: Table, name: str, label: str) -> tuple[Table, float]:
    """The value that stands for a label in a column, and the table with that label among the column's levels."""
    column = table[name]
    if column.kind != "text":
        with suppress(ValueError):
            if np.isfinite(float(label)):
                return table, float(label)
        raise Refusal(f"“{name}” holds numbers, so “{label}” cannot be one of its classes.")
    if label not in column.levels:
        column = replace_field(column, levels=(*column.levels, label))
    return table.with_column(column), float(column.levels.index(label))


def class_labels(scene: Scene, most: int = 100) -> list[str]:
    columns, data = scene.columns, scene.data
    return class_slots(target_column(columns, data.unedited), target_column(columns, data.table))[:most]

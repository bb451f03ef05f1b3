"""The input under the pointer, for the views that explain one prediction."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.data.slices import input_names
from linviz.analysis.mechanics.query import Query, QueryAnswer, answer_query, default_query, default_query_row
from linviz.base.numbers import number
from linviz.scene.exclusion import excluded_rows
from linviz.scene.scene import Scene
from linviz.views.marks import Mark, Text
from linviz.views.parts.framing import is_on_columns, shown_columns, slice_of
from linviz.views.view import Context

MOST_VALUES = 5


def query_of(context: Context) -> Query:
    """The hovered row or position. Without one it is a default input, so that a figure has something to show."""
    hover, sample = context.hover, context.request.sample
    at = slice_of(context) if is_on_columns(context) else None
    if hover and hover.row is not None and sample.table.rows_with([hover.row]).any():
        return Query(hover.row)
    if at is not None and hover and hover.view == "data":
        return Query(None, at, hover.x, 0.0 if at.y is None else hover.y)
    # With features that are not on an axis, only a real row is a likely input.
    if at is None or len(input_names(sample)) > 1 + (at.y is not None):
        return Query(default_query_row(sample))
    inputs = default_query(sample)
    return Query(None, at, float(inputs[at.x]), 0.0 if at.y is None else float(inputs[at.y]))


def answer_at_pointer(context: Context) -> QueryAnswer:
    return answer_query(context.source, context.request, query_of(context))


def row_name(scene: Scene, row: float) -> str:
    table, label = scene.data.table, scene.columns.label
    cells = table[label].values[table.ids.values == row] if label else np.empty(0)
    return (table[label].text(cells[0]) if label and len(cells) else "") or f"row {int(row) + 1:,}"


def row_tip(view: str, context: Context) -> Iterator[Mark]:
    """Names the row under the pointer, with its target and its first features, those on the axes before the others."""
    hover, scene = context.hover_in(view), context.scene
    if hover is None or hover.row is None or not (at := scene.data.table.rows_with([hover.row])).any():
        return
    on_axes = shown_columns(context) if is_on_columns(context) else ()
    names = [name for name in dict.fromkeys((scene.columns.target, *on_axes, *scene.columns.features)) if name]
    lines = [row_name(scene, hover.row)]
    for column in (scene.data.table[name] for name in names[:MOST_VALUES]):
        cell = column.values[at][0]
        lines.append(f"{column.name} = {number(cell, 5) if column.kind == 'number' else column.text(cell)}")
    if excluded_rows(scene.data)[at].any():
        lines[0] += " (excluded)"
    is_high = context.viewport.y.share(hover.y) > 0.6
    is_right = context.viewport.x.share(hover.x) > 0.6
    anchor, offset = (float(is_right), 0.0 if is_high else 1.0), (-16 if is_right else 16, 12 if is_high else -12)
    yield Text(hover.x, hover.y, "\n".join(lines), anchor, offset, boxed=True)


def query_name(context: Context) -> str:
    scene, query = context.scene, query_of(context)
    if query.at is None:
        return row_name(scene, query.row or 0)
    if query.at.y is not None:
        return f"({number(query.x)}, {number(query.y)})"
    name = input_names(context.request.sample)[query.at.x]
    is_date = name in scene.data.table.by_name and scene.data.table[name].kind == "date"
    return f"{name} = {scene.data.table[name].text(round(query.x)) if is_date else number(query.x, 4)}"

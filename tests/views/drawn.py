"""A view's marks as the window would get them, without a window."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from linviz.catalog import model_named
from linviz.catalog.parameters import Settings
from linviz.files.library import example_scene
from linviz.scene.edits import set_display
from linviz.scene.sources import choose_generator, opening_scene, switch_task
from linviz.scene.tables.generators import GENERATORS
from linviz.views.marks import Note, Points, Readout, Sheet, Text
from linviz.views.registry import view_named
from linviz.views.view import Context, Frame, Viewport
from tests.scenes import configured


class Drawn(NamedTuple):
    frame: Frame
    marks: list

    def all(self, kind, **traits):
        return [
            mark
            for mark in self.marks
            if isinstance(mark, kind) and all(getattr(mark, name) == value for name, value in traits.items())
        ]

    def one(self, kind, **traits):
        (mark,) = self.all(kind, **traits)
        return mark

    @property
    def texts(self):
        return [mark.label for mark in self.all(Readout)] + [mark.text for mark in self.all(Text)]

    @property
    def rows(self):
        """For each row id on show: its x, its y and its color."""
        shown = [mark for mark in self.all(Points) if mark.ids is not None]
        return {
            int(id): (x, y, mark.color) for mark in shown for id, x, y in zip(mark.ids, mark.x, mark.y, strict=True)
        }


def draw(scene, name="data", size=(600, 400), **context):
    view, context = view_named(scene, name), Context.of(scene)._replace(**context)
    with np.errstate(all="ignore"):
        frame = view.frame(context)
    context = context._replace(viewport=Viewport(frame.x, frame.y, *size))
    return Drawn(frame, [mark for layer in view.layers for mark in layer.marks(context)])


def words_of(drawn):
    axes = drawn.frame.x, drawn.frame.y
    blocks = [block for sheet in drawn.all(Sheet) for block in sheet.blocks]
    return [
        drawn.frame.title,
        *(axis.label for axis in axes),
        *(text for axis in axes for _, text in axis.ticks or ()),
        *(mark.label for mark in drawn.marks),
        *(mark.text for mark in drawn.all(Text | Note)),
        *(cell for block in blocks for row in ((block.title,), *block.rows) for cell in row),
    ]


def scene_from(source, model, features=None, **settings):
    """From a generator or an example."""
    task = model_named(model).task
    if source in GENERATORS:
        scene = choose_generator(opening_scene(task), source)
    else:
        scene = switch_task(example_scene(source), task)
    columns = scene.columns if features is None else replace(scene.columns, features=tuple(features))
    return configured(replace(scene, columns=columns, settings=Settings(model=model)), **settings)


def with_options(scene, options):
    return set_display(scene, options=scene.display.options.updated(options))


def cells(scene, *names, row_set=None):
    """Columns of the table, side by side."""
    table = scene.data.table
    values = np.column_stack([table[name].values for name in names])
    return values if row_set is None else values[table.sets.values == row_set]


def vertices(mark):
    points = np.column_stack([mark.x, mark.y])
    return points[~np.isnan(points).any(axis=1)]

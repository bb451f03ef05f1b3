"""Small scenes for tests to start from."""

import dataclasses

import numpy as np
from msgspec.structs import replace

from linviz.scene.scene import Dataset, Lesson, LessonStep, Split
from linviz.scene.sources import scene_of, with_split
from linviz.scene.suggestion import last_column
from linviz.scene.tables.table import Column, Table, in_label_order

AWKWARD_NAMES = ("<b>x</b>", "=1+1", 'a"); import os', "two\nimport lines", "{0} \\ 100% $_^~&# '''")


def text_column(name, cells):
    """Empty cells are missing."""
    levels = in_label_order(set(cells) - {""})
    codes = {level: float(code) for code, level in enumerate(levels)} | {"": np.nan}
    return Column(name, np.array([codes[cell] for cell in cells]), "text", tuple(levels))


def contents(table):
    """All but how its columns were spelled."""
    return Table.of(dataclasses.replace(column, spelling=None) for column in table.columns)


def table_of(cells):
    """From names and their cells: all numbers, or all text."""
    return Table.of(
        text_column(name, list(map(str, values)))
        if len(values) and isinstance(values[0], str)
        else Column(name, values)
        for name, values in cells.items()
    )


def scene_with(cells, model=None, *, features=None, split=None, **settings):
    """The last column is the target. Settings go by their flags' names, with `lam` for λ."""
    data = with_split(Dataset("test", table_of(cells)), split or Split())
    scene = scene_of(data, last_column(data) if len(data.table) else None, model)
    if features is not None:
        scene = replace(scene, columns=replace(scene.columns, features=tuple(features)))
    return configured(scene, **settings)


def configured(scene, **settings):
    named = {"lambda" if name == "lam" else name.replace("_", "-"): value for name, value in settings.items()}
    return replace(scene, settings=scene.settings.updated(named))


def lesson_of(*scenes):
    return Lesson(tuple(map(LessonStep, scenes)))


def noisy_cells(classes=0, rows=60, seed=0):
    """Two positive numbers, a text column, and a target that depends on all three: a number, or overlapping classes."""
    random = np.random.default_rng(seed)
    u, v = random.uniform(1, 4, rows), random.uniform(0.5, 3, rows)
    color = random.choice(["red", "green", "blue"], rows)
    y = 6 + u - 0.3 * u * v + 0.2 * v**2 + 0.5 * (color == "red") + 0.6 * random.standard_normal(rows)
    if classes:
        y = np.array(["cat", "dog", "eel", "fox"])[y.argsort().argsort() * classes // rows]
    return {"u": u, "v": v, "color": color, "y": y}

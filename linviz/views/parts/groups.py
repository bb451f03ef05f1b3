"""The text column by which a regression's rows are colored."""

from functools import lru_cache

from linviz.catalog.parameters import Parameter, Value
from linviz.scene.formulas.columns import categorized
from linviz.scene.own_points import has_one_class
from linviz.scene.scene import Columns, Scene
from linviz.scene.tables.table import Table
from linviz.views.view import option

MOST_GROUPS = 12
"""The number of class colors in a theme."""


@lru_cache(maxsize=4)
def _color_option(table: Table, columns: Columns, split: str | None) -> Parameter[str]:
    """A model of one number and one text column is colored by the text from the start."""
    texts = [one.name for one in table.columns if one.kind == "text" and 2 <= len(one.levels) <= MOST_GROUPS]
    names = [name for name in texts if name not in (columns.target, split)]
    in_model = [name for name in columns.features if name in names]
    numbers = {one.name for one in table.columns if one.kind != "text"} - categorized(columns)
    is_pair = len(columns.features) == 2 and not numbers.isdisjoint(columns.features)
    default = in_model[0] if in_model and is_pair else ""
    choices = (("", "Nothing"), *((name, name) for name in names))
    about = "Gives each group its color and shape. Buttons in the plot then give each its own line."
    return Parameter("group-by", "Color by", "choice", default, about, choices=choices)


def color_option(scene: Scene) -> Parameter[str]:
    return _color_option(scene.data.unedited, scene.columns, scene.data.split.column)


def color_options(scene: Scene) -> list[Parameter[Value]]:
    if scene.task != "regression" or (has_one_class(scene.data) and not coloring_column(scene)):
        return []
    return [color_option(scene)] if len(color_option(scene).choices) > 1 else []


def coloring_column(scene: Scene) -> str | None:
    return option(scene, color_option(scene)) or None if scene.task == "regression" else None


def grouping_feature(scene: Scene) -> str | None:
    """The coloring column if the model reads it, so that each group has a line."""
    name = coloring_column(scene)
    return name if name in scene.columns.features else None

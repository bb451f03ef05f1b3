"""Which of a scene's columns a command keeps when its options ask for another task."""

import numpy as np
from msgspec.structs import replace

from linviz.catalog.model import Task
from linviz.scene.defaults import default_features, default_target
from linviz.scene.formulas.columns import without_formula
from linviz.scene.roles import FEW_LEVELS, SAMPLED_ROWS
from linviz.scene.scene import Columns, Scene
from linviz.scene.sources import is_supervised
from linviz.scene.table import Column


def carried_columns(scene: Scene, task: Task) -> Columns:
    """A scene's own columns, as far as they suit another task."""
    data, columns = scene.data, without_formula(scene.columns)
    if not is_supervised(task):
        return replace(columns, target=None)

    def suits(column: Column) -> bool:
        if column.is_index or column.is_empty or column.name == data.split.column:
            return False
        if task == "regression":
            return column.kind == "number"
        return 2 <= len(np.unique(column.values[:SAMPLED_ROWS])) <= FEW_LEVELS

    # Labels make the likeliest classes; otherwise the target tends to stand last.
    candidates = sorted(data.table.columns, key=lambda c: (c.name == columns.target, c.kind == "text"))[::-1]
    target = next((column.name for column in candidates if suits(column)), columns.target or default_target(data))
    features = tuple(name for name in columns.features if name != target) or default_features(data, target)
    transforms = tuple(pair for pair in columns.transforms if pair[0] in features)
    return Columns(target, features, transforms, columns.label)

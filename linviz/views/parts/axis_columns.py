"""Putting columns on the axes of the picture of the data."""

from functools import lru_cache

from linviz.scene.edits import set_display, unzoomed
from linviz.scene.scene import Columns, Scene
from linviz.scene.sources import is_supervised
from linviz.scene.tables.roles import role_of
from linviz.scene.tables.table import Table
from linviz.views.parts.framing import (
    PICTURE,
    PLANE,
    WIDE_PICTURE,
)


@lru_cache(maxsize=4)
def spare_columns(table: Table, columns: Columns) -> tuple[str, ...]:
    """The numeric columns that the fit does not read, if they can simply take another's place."""
    if columns.terms is not None or columns.response:
        return ()
    used = {columns.target, *columns.features}
    return tuple(one.name for one in table.columns if one.name not in used and role_of(one) == "number")


def with_axes(scene: Scene, across: str | None, up: str | None) -> Scene:
    """Put these features on the axes of the picture of the data. Without `up`, a regression has its target there."""
    changes = {"x": across, "y": up}
    if scene.task == "regression":
        changes[PICTURE.name] = "surface" if up else "curve"
    elif is_supervised(scene.task):
        changes[PLANE.name] = None
    else:
        changes[WIDE_PICTURE.name] = "features"
    return with_options(scene, changes)


def with_options(scene: Scene, changes: dict[str, str | None]) -> Scene:
    """None unsets an option. A zoom is in the old axes' units, so it goes."""
    options = scene.display.options.without(*changes).updated({key: one for key, one in changes.items() if one})
    return scene if options == scene.display.options else set_display(unzoomed(scene), options=options)

"""Notices for where linviz, which treats a frame as it does a file, departs from what pandas would do."""

from collections.abc import Iterator

from linviz.analysis.text.numbers import first_few
from linviz.core.notices import Notice
from linviz.files.reading.findings import quoted
from linviz.scene.defaults import other_columns
from linviz.scene.scene import Scene


def booleans_left_out(scene: Scene) -> Iterator[Notice]:
    """Of the default features. The dummies that pandas makes are booleans, which we take for labels."""
    left_out = [
        quoted(column.name)
        for column in other_columns(scene.data, scene.columns.target)
        if {level.lower() for level in column.levels} == {"false", "true"}
        and column.name not in (*scene.columns.features, scene.columns.label)
    ]
    if left_out:
        yield Notice(
            "booleans-left-out",
            f"Only numbers are features by default, so these booleans are left out: {first_few(left_out)}. "
            "Name them in `features` or in a formula, or convert them to numbers.",
        )

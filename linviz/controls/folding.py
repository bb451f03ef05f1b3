"""Which controls are always visible, and a summary of the collapsed ones that differ from their defaults."""

from collections.abc import Iterable

from linviz.base.numbers import full_number
from linviz.catalog.parameters import Parameter
from linviz.controls.control import Control
from linviz.scene.edits import set_display
from linviz.scene.scene import Scene
from linviz.scene.tables.table import TEST
from linviz.views.view import model_of

IN_SIGHT = ("potential", "l1-ratio", "keep", "degree", "gamma", "standardize")
"""These settings and the main hyperparameter are always visible. All others go under “More”."""
TEST_ROWS = Parameter("test-rows", "Test rows", "switch", False, "Reveal the test rows and their error. Key: T")


def is_in_sight(scene: Scene, control: Control) -> bool:
    knob = model_of(scene).knob
    return control.parameter.name in IN_SIGHT or bool(knob and knob.name == control.parameter.name)


def changes(controls: Iterable[Control]) -> list[str]:
    """A text such as “Solver: Newton” for each control that is not at its default."""
    return [
        f"{one.parameter.label}: {one.value_text(full_number)}"
        for one in controls
        if one.value != one.parameter.default
    ]


def reveal_controls(scene: Scene) -> list[Control]:
    if not scene.columns.target or not (scene.data.table.sets.values == TEST).any():
        return []
    return [Control(TEST_ROWS, scene.display.test_revealed, lambda scene, _, on: set_display(scene, test_revealed=on))]

"""Which controls stay in sight, and the words for those that are folded away but not at their defaults."""

from collections.abc import Iterable

from linviz.base.numbers import full_number
from linviz.catalog.parameters import Parameter
from linviz.controls.control import Control
from linviz.scene.edits import set_display
from linviz.scene.scene import Scene
from linviz.scene.tables.table import TEST
from linviz.views.view import model_of

IN_SIGHT = ("potential", "l1-ratio", "keep", "degree", "standardize")
"""With its main knob, these say what a model is. Any other setting goes under “More”."""
TEST_ROWS = Parameter("test-rows", "Test rows", "switch", False, "Reveal the test rows and their error. Key: T")


def is_in_sight(scene: Scene, control: Control) -> bool:
    knob = model_of(scene).knob
    return control.parameter.name in IN_SIGHT or bool(knob and knob.name == control.parameter.name)


def changes(controls: Iterable[Control]) -> list[str]:
    """As in “Solver: Newton”."""
    return [
        f"{one.parameter.label}: {one.value_text(full_number)}"
        for one in controls
        if one.value != one.parameter.default
    ]


def reveal_controls(scene: Scene) -> list[Control]:
    """None where there are no test rows."""
    if not scene.columns.target or not (scene.data.table.sets.values == TEST).any():
        return []
    return [Control(TEST_ROWS, scene.display.test_revealed, lambda scene, _, on: set_display(scene, test_revealed=on))]

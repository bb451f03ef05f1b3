"""Edits of the named models, which are pinned to be compared with the current one."""

from collections.abc import Sequence
from itertools import count

from msgspec.structs import replace

from linviz.base.notices import Refusal
from linviz.catalog import all_models, model_named, resolve
from linviz.catalog.parameters import Parameter, Value
from linviz.scene.edits import set_columns, set_display, set_value
from linviz.scene.exclusion import kept_table
from linviz.scene.formulas.columns import unused_settings
from linviz.scene.scene import Pin, Repeat, Scene
from linviz.scene.standardizing import settings_in_force

MAX_PINS = 8
"""No more than this can be told apart by color."""
LONGEST_NAME = 80
TOO_MANY = f"A scene holds up to {MAX_PINS} named models."


def current_model(scene: Scene) -> Pin:
    settings = settings_in_force(scene.settings, scene.data, scene.columns)
    return Pin(kept_table(scene.data), replace(scene.columns, label=None), settings, scene.start)


def is_same_model(one: Pin, other: Pin) -> bool:
    """Compare two models, ignoring the rows that they were pinned on and any unused settings."""
    return (one.columns, resolve(one.settings), one.start) == (other.columns, resolve(other.settings), other.start)


def compared_models(scene: Scene) -> tuple[Pin, ...]:
    """The named models, then the current one unless it is among them."""
    pins, current = scene.display.pins, current_model(scene)
    return pins if any(is_same_model(pin, current) for pin in pins) else (*pins, current)


def pin_fit(scene: Scene) -> Scene:
    pins, current = scene.display.pins, current_model(scene)
    if any(is_same_model(pin, current) and pin.table == current.table for pin in pins):
        return scene
    if len(pins) == MAX_PINS:
        raise Refusal(f"{TOO_MANY} Remove one to make room.")
    color = next(color for color in count() if all(pin.color != color for pin in pins))
    return set_display(scene, pins=(*pins, replace(current, color=color)))


def set_pins(scene: Scene, pins: Sequence[Pin]) -> Scene:
    if len(pins) > MAX_PINS:
        raise Refusal(TOO_MANY)
    return set_display(scene, pins=tuple(replace(pin, color=color) for color, pin in enumerate(pins)))


def rename_pin(scene: Scene, pin: Pin, name: str) -> Scene:
    """Rename a pinned model. An empty name restores the default."""
    if len(name := " ".join(name.split())) > LONGEST_NAME:
        raise Refusal(f"A model's name has at most {LONGEST_NAME} characters.")
    return set_display(scene, pins=tuple(replace(one, name=name) if one == pin else one for one in scene.display.pins))


def remove_pin(scene: Scene, pin: Pin) -> Scene:
    return set_display(scene, pins=tuple(one for one in scene.display.pins if one != pin))


def make_current(scene: Scene, pin: Pin) -> Scene:
    """Make a pinned model the current one, on the current rows."""
    scene = set_columns(scene, replace(pin.columns, label=scene.columns.label))
    return replace(scene, settings=pin.settings, start=pin.start)


def grouping_columns(scene: Scene) -> list[str]:
    """The text columns that have few enough labels for one panel each."""
    columns = (one for one in scene.data.table.columns if one.name != scene.columns.target)
    return [one.name for one in columns if one.kind == "text" and 1 < len(one.levels) <= MAX_PINS]


def with_panel_value(scene: Scene, parameter: Parameter[Value], value: Value) -> Scene:
    if parameter.name in unused_settings(scene.columns):
        raise Refusal(f"A formula has no {parameter.name} to vary. Pin each formula, and repeat the pinned models.")
    return set_value(scene, parameter, value)


def set_repeat(scene: Scene, over: str, values: Sequence[Value] = ()) -> Scene:
    """Repeat the large view for named models, the groups of a column, several models or a setting's values."""
    if over == "groups":
        if len(values) != 1 or values[0] not in grouping_columns(scene):
            raise Refusal(f"Groups come from one text column with 2 to {MAX_PINS} labels, other than the target.")
        return set_display(scene, repeat=Repeat(over, tuple(values)))
    if over == "pins":
        if not scene.display.pins:
            raise Refusal("There are no pinned models yet. Pin this one, change it, and then put them side by side.")
        return set_display(scene, repeat=Repeat(over))
    model = model_named(scene.settings.model)
    settings = {parameter.name: parameter for parameter in model.parameters}
    if over == "model":
        kinds = tuple((one.name, one.title) for one in all_models().values() if one.task == model.task)
        values = [Parameter(over, "Model", "choice", "", "", choices=kinds).check(value) for value in values]
    elif over in settings:
        values = [with_panel_value(scene, settings[over], value).settings[settings[over]] for value in values]
    else:
        raise Refusal(
            f"{model.title} has no setting called {over}. Repeat over pins, groups, model, {', '.join(settings)}."
        )
    if len(values := tuple(dict.fromkeys(values))) > MAX_PINS:
        raise Refusal(f"A view is repeated for up to {MAX_PINS} values.")
    return set_display(scene, repeat=Repeat(over, values) if values else None)

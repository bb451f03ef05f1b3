"""What the user can set in a scene, each with its value and the edit that changes it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from linviz.analysis.fitting.ranges import knob_range
from linviz.base.notices import Refusal
from linviz.catalog import resolve
from linviz.catalog.abilities.thresholds import THRESHOLD
from linviz.catalog.common import DEGREE
from linviz.catalog.parameters import Parameter, Value
from linviz.scene.edits import set_option, set_value
from linviz.scene.formulas.columns import target_column, unused_settings
from linviz.scene.own_points import is_own
from linviz.scene.points import class_labels
from linviz.scene.scene import NOISE, SIZE, Scene
from linviz.scene.sources import regenerate
from linviz.scene.standardizing import settings_in_force
from linviz.scene.tables.generators import CLASS_NAMES
from linviz.views.parts.knobs import knob_value, reaches_zero
from linviz.views.registry import shown_views
from linviz.views.view import Context, View, has_threshold, model_of, option

POINTS = replace(SIZE, slider=(2, 300))
LINEAR_NOTCHES = 20


class Control(NamedTuple):
    parameter: Parameter[Value]
    value: Value
    edit: Callable[[Scene, Parameter[Value], Value], Scene]

    def apply(self, scene: Scene, value: Value) -> Scene:
        return self.edit(scene, self.parameter, value)

    def value_text(self, format_number: Callable[[float], str]) -> str:
        if isinstance(self.value, bool):
            return "on" if self.value else "off"
        if isinstance(self.value, str):
            return dict(self.parameter.choices).get(self.value, self.value)
        return "auto" if self.value is None else format_number(self.value)

    def span(self, scene: Scene) -> tuple[float, float]:
        """The range of a number's slider."""
        if self.edit is set_value:
            return knob_range(scene, self.parameter)
        low, high = self.parameter.slider or (self.parameter.low, self.parameter.high)
        return low, max(high, self.value) if isinstance(self.value, int | float) else high

    def number(self, context: Context) -> float:
        """The value as a number. For an automatic setting, this is the value that the fit chose."""
        return knob_value(context, self.parameter) if self.value is None else float(self.value)


def model_controls(scene: Scene) -> list[Control]:
    unused = unused_settings(scene.columns)
    parameters = [one for one in model_of(scene).parameters if one.applies(scene.settings) and one.name not in unused]
    if model_of(scene).threshold and not has_threshold(scene):
        parameters = [one for one in parameters if one.name != THRESHOLD.name]
    settings = resolve(settings_in_force(scene.settings, scene.data, scene.columns))
    return [Control(_with_classes(scene, one), settings[one], set_value) for one in parameters]


def option_controls(scene: Scene, view: View) -> list[Control]:
    return [Control(one, option(scene, one), set_option) for one in view.options(scene)]


def recipe_controls(scene: Scene) -> list[Control]:
    recipe = scene.data.recipe
    if recipe is None or is_own(scene.data):
        return []
    return [Control(POINTS, recipe.size, _redraw), Control(NOISE, recipe.noise, _redraw)]


def all_controls(scene: Scene) -> dict[str, Control]:
    """Every control of the scene, by the name that a lesson's step uses for it."""
    found: dict[str, Control] = {}
    for control in _each_control(scene):
        found.setdefault(control.parameter.name, control)
    return found


def _each_control(scene: Scene) -> Iterator[Control]:
    yield from model_controls(scene)
    yield from recipe_controls(scene)
    for view in shown_views(scene):
        yield from option_controls(scene, view)


def main_knob(scene: Scene) -> str:
    """The name of the model's main hyperparameter, or of the degree if it has none."""
    return (model_of(scene).knob_in(scene.settings) or DEGREE).name


def control_named(scene: Scene, name: str) -> Control:
    for control in _each_control(scene):
        if control.parameter.name == name:
            return control
    if name == DEGREE.name and name in unused_settings(scene.columns):
        raise Refusal("A formula has no one degree. Choose powers in a term's menu.")
    raise Refusal(f"{model_of(scene).title} has no {name} to set.")


def stepped(scene: Scene, name: str, direction: int) -> Scene:
    """Move a setting one notch up or down. On a log scale the notches are 1, 2, 5, 10 and so on."""
    control = control_named(scene, name)
    parameter, (low, high), value = control.parameter, control.span(scene), control.number(Context.of(scene))
    if parameter.kind == "log":
        decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        notches = [notch for e in decades for digit in "125" if low <= (notch := float(f"{digit}e{e}")) <= high]
        notches += [0.0] if reaches_zero(parameter) else []
    elif parameter.kind == "integer":
        notches = [notch for notch in (value - 1, value + 1) if low <= notch <= high]
    else:
        notches = [float(f"{low + (high - low) * at / LINEAR_NOTCHES:.3g}") for at in range(LINEAR_NOTCHES + 1)]
    ahead = [notch for notch in notches if (notch - value) * direction > 0]
    return control.apply(scene, min(ahead, key=lambda notch: abs(notch - value))) if ahead else scene


def _redraw(scene: Scene, parameter: Parameter[Value], value: Value) -> Scene:
    return regenerate(scene, **{"size" if parameter is POINTS else "noise": parameter.check(value)})


def _with_classes(scene: Scene, parameter: Parameter[Value]) -> Parameter[Value]:
    if parameter.kind != "class" or parameter.choices:
        return parameter
    return replace(parameter, choices=tuple((label, label) for label in class_labels(scene)))


def drawn_label(scene: Scene, slot: int) -> str | None:
    """The label of the class in this color slot, or a new label if the slot is unused."""
    if scene.task != "classification":
        return None
    labels = class_labels(scene)
    if slot < len(labels):
        return labels[slot]
    is_text = target_column(scene.columns, scene.data.table).kind == "text"
    return next(name for name in (CLASS_NAMES if is_text else map(str, count())) if name not in labels)

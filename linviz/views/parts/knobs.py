"""A hyperparameter as an axis with a line to drag: the same value as its slider."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.ranges import knob_range
from linviz.catalog.parameters import Parameter, Value
from linviz.scene.edits import set_value
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.marks import Backdrop, Grip, Mark, Rule
from linviz.views.view import Context


def knob_axis(parameter: Parameter[Value], low: float, high: float) -> Axis:
    if parameter.kind == "log":
        beyond = (high / low) ** 0.02  # a marker at either end stays whole
        return Axis(parameter.short, low / beyond, high * beyond, "log", quantity=parameter.name)
    room = 0.02 * (high - low) or 0.5
    axis = Axis(parameter.short, low - room, high + room, quantity=parameter.name)
    return replace(axis, scale="integer") if parameter.kind == "integer" else axis


def knob_value(context: Context, parameter: Parameter[Value]) -> float:
    """The setting's value. For an automatic setting, this is the value that the fit chose."""
    value = context.request.settings[parameter]
    if value is None:
        result = fit(context.request)
        value = result.facts.get(parameter.name, result.solution.settings[parameter])
    return float(str(value))


def reaches_zero(parameter: Parameter[Value]) -> bool:
    """Whether a log scale has exactly 0 just beyond its low end."""
    return parameter.kind == "log" and parameter.low == 0 and not parameter.above_low


def snapped(parameter: Parameter[Value], value: float, low: float, high: float) -> float:
    """A value from the pointer, within the range and no more precise than it is shown."""
    if reaches_zero(parameter) and value < low:
        return 0.0
    value = min(max(value, low), high)
    return round(value) if parameter.kind == "integer" else float(f"{value:.3g}")


def knob_line(
    context: Context,
    parameter: Parameter[Value],
    place_of: Callable[[float], float] = float,
    value_at: Callable[[float], float] = float,
) -> Iterator[Mark]:
    """The setting's draggable line. `place_of` and `value_at` convert if the axis shows another quantity."""
    low, high = knob_range(context.scene, parameter)

    def drag(scene: Scene, grip: Grip) -> Scene:
        return set_value(scene, parameter, snapped(parameter, value_at(grip.x), low, high))

    yield Backdrop(drag, "Drag the orange line.")
    yield Rule(x=place_of(knob_value(context, parameter)), width=2.0, drag=drag, color="fit")

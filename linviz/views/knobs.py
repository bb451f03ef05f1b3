"""A hyperparameter as an axis with a line to drag: the same value as its slider."""

from collections.abc import Iterator

from linviz.analysis.fit import fit
from linviz.analysis.ranges import knob_range
from linviz.catalog.parameters import Parameter, Value
from linviz.scene.edits import set_value
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.marks import Backdrop, Drag, Mark, Rule
from linviz.views.view import Context


def knob_axis(parameter: Parameter[Value], low: float, high: float) -> Axis:
    if parameter.kind == "log":
        beyond = (high / low) ** 0.02  # a marker at either end stays whole
        return Axis(parameter.short, low / beyond, high * beyond, "log")
    room = 0.02 * (high - low) or 0.5
    return Axis(parameter.short, low - room, high + room, "integer" if parameter.kind == "integer" else "linear")


def knob_value(context: Context, parameter: Parameter[Value]) -> float:
    """As set or, if it is left to the data, as the fit worked it out."""
    value = context.request.settings[parameter]
    return float(str(fit(context.request).solution.settings[parameter] if value is None else value))


def reaches_zero(parameter: Parameter[Value]) -> bool:
    """Whether a log scale has exactly 0 just beyond its low end."""
    return parameter.kind == "log" and parameter.low == 0 and not parameter.above_low


def snapped(parameter: Parameter[Value], value: float, low: float, high: float) -> float:
    """A value from the pointer, within the range and no more precise than it is shown."""
    if reaches_zero(parameter) and value < low:
        return 0.0
    value = min(max(value, low), high)
    return round(value) if parameter.kind == "integer" else float(f"{value:.3g}")


def turning(parameter: Parameter[Value], low: float, high: float) -> Drag:
    def drag(scene: Scene, x: float) -> Scene:
        return set_value(scene, parameter, snapped(parameter, x, low, high))

    return lambda scene, grip: drag(scene, grip.x)


def knob_line(context: Context, parameter: Parameter[Value]) -> Iterator[Mark]:
    drag = turning(parameter, *knob_range(context.scene, parameter))
    yield Backdrop(drag)
    yield Rule(x=knob_value(context, parameter), width=2.0, drag=drag, color="fit")

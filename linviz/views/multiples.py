"""Small multiples: the panels that repeat a view, each with a scene of its own, and the axes that they share."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from linviz.analysis.text.model_names import model_names, setting_text
from linviz.catalog import model_named
from linviz.core.notices import Refusal
from linviz.jobs.requests import FitRequest, parameter_of
from linviz.scene.edits import choose_model, set_display, set_value
from linviz.scene.pins import compared_models, make_current
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.registry import suited_views
from linviz.views.view import Context, Frame, View, model_of


class Panel(NamedTuple):
    name: str
    scene: Scene


@lru_cache(maxsize=2)
def panels_of(scene: Scene) -> list[Panel]:
    """Empty if the large view is not repeated. A setting that the model lacks waits for a model that has it."""
    if (repeat := scene.display.repeat) is None:
        return []
    alone = set_display(scene, repeat=None, pins=())
    if repeat.over == "pins":
        models = compared_models(scene) if scene.display.pins else ()
        names = model_names(compared_models(scene))
        return [Panel(name, make_current(alone, model)) for name, model in zip(names, models, strict=False)]
    if repeat.over == "model":
        kinds = (model_named(str(name)) for name in repeat.values)
        return [Panel(kind.title, choose_model(alone, kind.name)) for kind in kinds if kind.task == scene.task]
    parameter, panels = parameter_of(model_of(scene), repeat.over), []
    for value in repeat.values if parameter else ():
        assert parameter is not None
        try:
            panels.append(Panel(setting_text(parameter, value), set_value(alone, parameter, value)))
        except Refusal:  # the value was chosen for another model, or another basis
            continue
    return panels


def panel_views(scene: Scene, view: View) -> list[tuple[View, int | None]]:
    """For each plot of the large place, its view and its panel. Panels may need different pictures of one name."""
    each = [suited_views(panel.scene).get(view.name, view) for panel in panels_of(scene)]
    return [(one, index) for index, one in enumerate(each)] or [(view, None)]


def panel_context(context: Context, index: int) -> Context:
    scene = panels_of(context.scene)[index].scene
    request = FitRequest.of(scene)
    return context._replace(scene=scene, request=request, step=context.step if request == context.request else None)


def panel_frame(context: Context, view_name: str, index: int) -> Frame:
    frame = _shared_frames(context, view_name)[index]
    if isinstance(frame, Refusal):
        raise frame.with_traceback(None)
    return frame


def are_alike(one: Axis, other: Axis) -> bool:
    """Whether two axes measure the same thing, and so can have one range."""
    is_log = (axis.scale == "log" for axis in (one, other))
    return one.is_drawn and (one.label, one.ticks) == (other.label, other.ticks) and len(set(is_log)) == 1


@lru_cache(maxsize=2)
def _shared_frames(context: Context, view_name: str) -> list[Frame | Refusal]:
    own = [_own_frame(context, view_name, index) for index in range(len(panels_of(context.scene)))]
    frames = [frame for frame in own if isinstance(frame, Frame)]
    keys = [frame.key for frame in frames]
    key = None if None in keys else (context.scene.display.repeat, *keys)
    across, up = [frame.x for frame in frames], [frame.y for frame in frames]
    return [
        replace(one, x=_widened(one.x, across), y=_widened(one.y, up), key=key) if isinstance(one, Frame) else one
        for one in own
    ]


def _own_frame(context: Context, view_name: str, index: int) -> Frame | Refusal:
    name, scene = panels_of(context.scene)[index]
    try:
        if not (view := suited_views(scene).get(view_name)):
            raise Refusal("This view does not apply to this model.")
        frame = view.frame(panel_context(context, index))
    except Refusal as refusal:
        return refusal
    return replace(frame, title=name if name.lower() in frame.title.lower() else f"{name} · {frame.title}")


def _widened(axis: Axis, others: Sequence[Axis]) -> Axis:
    alike = [other for other in others if are_alike(axis, other)] or [axis]
    ends = [end for other in alike for end in (other.low, other.high)]
    low, high = sorted((min(ends), max(ends)), reverse=axis.low > axis.high)
    return replace(alike[0], low=low, high=high)

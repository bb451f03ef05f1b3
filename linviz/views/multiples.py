"""Small multiples: the panels that repeat a view, each with a scene of its own, and the axes that they share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from msgspec import structs

from linviz.analysis.text.model_names import model_names, setting_text
from linviz.base.notices import Refusal
from linviz.catalog import model_named
from linviz.catalog.parameters import Value
from linviz.jobs.requests import FitRequest, parameter_of
from linviz.scene.edits import choose_model, set_display
from linviz.scene.pins import compared_models, grouping_columns, make_current, with_panel_value
from linviz.scene.scene import Scene
from linviz.views.axes import Axis
from linviz.views.registry import suited_views
from linviz.views.view import Context, Frame, View, model_of

DOES_NOT_APPLY = "This view does not apply to this model."
PENALTIES: dict[Value, str] = {"l2": "Ridge (l2)", "l1": "Lasso (l1)"}


class Panel(NamedTuple):
    name: str
    scene: Scene


@lru_cache(maxsize=2)
def panels_of(scene: Scene) -> list[Panel]:
    """The large view's panels. Empty if it is not repeated, or is repeated over a setting that the model lacks."""
    if (repeat := scene.display.repeat) is None:
        return []
    alone = set_display(scene, repeat=None, pins=())
    if repeat.over == "pins":
        models = compared_models(scene) if scene.display.pins else ()
        names = model_names(compared_models(scene))
        return [Panel(name, make_current(alone, model)) for name, model in zip(names, models, strict=False)]
    if repeat.over == "groups":
        return [panel for name in grouping_columns(scene) if (name,) == repeat.values for panel in _groups(alone, name)]
    if repeat.over == "model":
        kinds = (model_named(str(name)) for name in repeat.values)
        return [Panel(kind.title, choose_model(alone, kind.name)) for kind in kinds if kind.task == scene.task]
    parameter, panels = parameter_of(model_of(scene), repeat.over), []
    for value in repeat.values if parameter else ():
        assert parameter is not None
        try:
            panels.append(
                Panel(PENALTIES.get(value) or setting_text(parameter, value), with_panel_value(alone, parameter, value))
            )
        except Refusal:  # the value was chosen for another model, another basis, or no formula
            continue
    return panels


def _groups(scene: Scene, name: str) -> Iterator[Panel]:
    """One panel per group, fitted to its rows. The rows keep their ids, so edits reach the whole table."""
    data, column = scene.data, scene.data.table[name]
    for code, label in enumerate(column.levels):
        if (rows := column.values == code).any():
            own = structs.replace(data, table=data.table.take(rows), original=data.unedited)
            yield Panel(f"{name} {label}", structs.replace(scene, data=own))


def panel_views(scene: Scene, view: View) -> list[tuple[View, int | None]]:
    """For each plot of the large place, its view and its panel. Panels may need different pictures of one name."""
    each = [suited_views(panel.scene).get(view.name, view) for panel in panels_of(scene)]
    return [(one, index) for index, one in enumerate(each)] or [(view, None)]


def panel_context(context: Context, index: int) -> Context:
    scene = panels_of(context.scene)[index].scene
    request = FitRequest.of(scene)
    step = context.step if request == context.request else None
    return context._replace(scene=scene, request=request, step=step, whole=context, before_gesture=None)


def panel_frame(context: Context, view: View, index: int) -> Frame:
    """A panel's frame, widened to the ranges of all panels and titled with what distinguishes it."""
    own, frames = _own_frames(context, view.name)[index], _valid_frames(context, view)
    if isinstance(own, str):
        raise Refusal(own)
    name, keys = panels_of(context.scene)[index].name, [frame.key for frame in frames]
    if own.plane and len(panels_of(context.scene)[index].scene.data.table) < len(context.scene.data.table):
        own = replace(own, plane=own.plane._replace(can_add=False))  # a new point would be in no group
    says_more = own.title != shared_title(context, view) and name.lower() not in own.title.lower()
    return replace(
        own,
        title=f"{name} · {own.title}" if says_more else name,
        x=_widened(own.x, [frame.x for frame in frames]),
        y=_widened(own.y, [frame.y for frame in frames]),
        key=None if None in keys else (context.scene.display.repeat, *keys),
    )


def shared_title(context: Context, view: View) -> str:
    titles = {frame.title for frame in _valid_frames(context, view)}
    return titles.pop() if len(titles) == 1 else view.title


def are_alike(one: Axis, other: Axis) -> bool:
    """Whether two axes measure the same thing, and so can have one range."""
    first, second = ((axis.quantity, axis.ticks, axis.scale == "log") for axis in (one, other))
    return one.is_drawn and first == second


def _valid_frames(context: Context, view: View) -> list[Frame]:
    return [frame for frame in _own_frames(context, view.name) if isinstance(frame, Frame)]


@lru_cache(maxsize=2)
def _own_frames(context: Context, view_name: str) -> list[Frame | str]:
    """Each panel's frame, or why it has none. A cached exception would keep all its callers' variables alive."""
    frames: list[Frame | str] = []
    for index, panel in enumerate(panels_of(context.scene)):
        view = suited_views(panel.scene).get(view_name)
        try:
            frames.append(view.frame(panel_context(context, index)) if view else DOES_NOT_APPLY)
        except Refusal as refusal:
            frames.append(str(refusal))
    return frames


def _widened(axis: Axis, others: Sequence[Axis]) -> Axis:
    alike = [other for other in others if are_alike(axis, other)] or [axis]
    ends = [end for other in alike for end in (other.low, other.high)]
    low, high = sorted((min(ends), max(ends)), reverse=bool(axis.low > axis.high))
    # One that had to turn logarithmic to hold a far value would, if made linear, flatten all the panels.
    return replace(max(alike, key=lambda one: one.scale == "symlog"), low=low, high=high)

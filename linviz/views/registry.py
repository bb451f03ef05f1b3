"""Finds the views. Any `View` or `Overlay` that a module under `views` defines counts; there is no list to extend."""

import importlib
import pkgutil
from dataclasses import replace
from functools import cache, lru_cache
from types import ModuleType

from linviz import views
from linviz.base.notices import Refusal
from linviz.catalog.parameters import Parameter, Value
from linviz.scene.edits import set_display
from linviz.scene.scene import Lesson, Scene
from linviz.views.view import Context, Frame, Overlay, View

FIRST = ("data", "path", "error", "coefficients", "confusion", "elbow", "variance", "residuals", "solver")
"""These lead the menus, and stand in for a chosen view that does not suit the model."""


def view_modules() -> list[ModuleType]:
    return [importlib.import_module(one.name) for one in pkgutil.walk_packages(views.__path__, "linviz.views.")]


@cache
def all_views() -> tuple[View, ...]:
    """Views may share a name if no scene suits more than one of them."""
    defined = [one for module in view_modules() for one in vars(module).values()]
    found = [one for one in defined if isinstance(one, View)]
    overlays = sorted((one for one in defined if isinstance(one, Overlay)), key=lambda overlay: overlay.order)
    found = [_with_overlays(view, overlays) if view.name == "data" else view for view in found]
    return tuple(sorted(found, key=lambda view: (FIRST.index(view.name) if view.name in FIRST else 99, view.title)))


def _with_overlays(view: View, overlays: list[Overlay]) -> View:
    def options(scene: Scene) -> list[Parameter[Value]]:
        more = [one for overlay in overlays if overlay.suits(scene) for one in overlay.options(scene)]
        return list(dict.fromkeys([*view.options(scene), *more]))

    def frame(context: Context) -> Frame:
        found = view.frame(context)
        for overlay in overlays:
            found = overlay.reframe(context, found) if overlay.reframe and overlay.suits(context.scene) else found
        return found

    behind = [overlay.layer.only_if(overlay.suits) for overlay in overlays if overlay.behind]
    in_front = [overlay.layer.only_if(overlay.suits) for overlay in overlays if not overlay.behind]
    layers = (*view.layers[:1], *behind, *view.layers[1:], *in_front)
    return replace(view, frame=frame, layers=layers, options=options)


def suited_views(scene: Scene) -> dict[str, View]:
    return {view.name: view for view in all_views() if view.suits(scene)}


def view_named(scene: Scene, name: str) -> View:
    suited = suited_views(scene)
    if name not in suited:
        known = any(view.name == name for view in all_views())
        fault = f"The {name} view does not apply to this model and data" if known else f"There is no view called {name}"
        raise Refusal(f"{fault}. The views here are {', '.join(suited)}.")
    return suited[name]


@lru_cache(maxsize=2)
def shown_views(scene: Scene) -> list[View]:
    """The large view, then the small ones."""
    names = scene.display.views
    named = {view.name: view for view in all_views() if view.name in names and view.suits(scene)}
    chosen = [named.pop(name, None) for name in names]
    spare = (view for view in all_views() if view.name not in names and view.suits(scene))
    return [view for view in (view or next(spare, None) for view in chosen) if view]


def with_view(scene: Scene, place: int, name: str | None) -> Scene:
    """A view that is on show elsewhere swaps places. None closes the place."""
    names = [view.name for view in shown_views(scene)]
    if name is None:
        del names[place]
    elif place >= len(names):
        names += [] if name in names else [name]
    else:
        if name in names:
            names[names.index(name)] = names[place]
        names[place] = name
    return set_display(scene, views=tuple(names))


def check_views(lesson: Lesson, file_name: str) -> Lesson:
    """Refuse unknown view names. A known view that does not apply to its scene is allowed."""
    known = {view.name for view in all_views()}
    scenes = (scene for step in lesson.steps for scene in (step.scene, *step.scene.parked))
    for name in (name for scene in scenes for name in scene.display.views if name not in known):
        raise Refusal(f"{file_name} asks for an unknown view, “{name}”. The views are {', '.join(sorted(known))}.")
    return lesson

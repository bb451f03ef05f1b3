"""Pictures without Qt. A module here that defines `VIEWS` is registered; there is no list to extend."""

import importlib
import pkgutil
from functools import cache

from linviz.core.notices import Refusal
from linviz.scene.scene import Scene
from linviz.views.view import View

FIRST = ("data", "path", "error", "coefficients", "confusion", "elbow", "variance", "solver")
"""These lead the menus, and stand in for a chosen view that does not suit the model."""


@cache
def all_views() -> tuple[View, ...]:
    """Views may share a name if no scene suits more than one of them."""
    modules = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
    found: list[View] = [view for module in modules for view in vars(module).get("VIEWS", ())]
    return tuple(sorted(found, key=lambda view: (FIRST.index(view.name) if view.name in FIRST else 99, view.title)))


def suited_views(scene: Scene) -> dict[str, View]:
    return {view.name: view for view in all_views() if view.suits(scene)}


def view_named(scene: Scene, name: str) -> View:
    suited = suited_views(scene)
    if name not in suited:
        known = any(view.name == name for view in all_views())
        fault = f"The {name} view does not apply to this model and data" if known else f"There is no view called {name}"
        raise Refusal(f"{fault}. The views here are {', '.join(suited)}.")
    return suited[name]


def shown_views(scene: Scene) -> list[View]:
    """The large view, then the small ones."""
    suited = suited_views(scene)
    chosen = [suited.pop(name, None) for name in scene.display.views]
    spare = iter(suited.values())
    return [view for view in (view or next(spare, None) for view in chosen) if view]

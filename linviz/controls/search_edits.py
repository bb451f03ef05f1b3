"""Edits that switch any scene to a given model or view, for the search box."""

from collections.abc import Iterator
from contextlib import suppress

from linviz.base.notices import Refusal
from linviz.catalog import all_models, model_named
from linviz.controls.control import option_controls
from linviz.files.library import example_scene, examples
from linviz.scene.edits import choose_model
from linviz.scene.scene import Scene
from linviz.scene.sources import open_example, switch_task
from linviz.views.registry import suited_views, with_view


def with_model(scene: Scene, name: str) -> Scene:
    task = model_named(name).task
    return choose_model(scene if task == scene.task else switch_task(scene, task), name)


def with_large_view(scene: Scene, name: str, switch: str = "") -> Scene:
    """Show a view. If it does not apply to the scene, switch to a model or an example to which it does.

    `switch` names an option that the view must have, and turns it on.
    """
    for candidate in _nearest_first(scene):
        if view := suited_views(candidate).get(name):
            shown = with_view(candidate, 0, name)
            if not switch:
                return shown
            for control in option_controls(shown, view):
                if control.parameter.name == switch:
                    return control.apply(shown, True)
    raise Refusal("That view does not apply to this data. The manual's page on views says what it needs.")


def _nearest_first(scene: Scene) -> Iterator[Scene]:
    yield from _with_each_model(scene)
    if scene.data.recipe:  # a table of the user's own is never swapped for an example
        for name in examples():
            yield from _with_each_model(open_example(scene, example_scene(name)))


def _with_each_model(scene: Scene) -> Iterator[Scene]:
    yield scene
    for model in sorted(all_models().values(), key=lambda model: model.task != scene.task):
        with suppress(Refusal):
            yield with_model(scene, model.name)

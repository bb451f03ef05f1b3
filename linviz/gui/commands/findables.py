"""The entries that the search box can find."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QPoint

from linviz.base.notices import Refusal
from linviz.catalog import all_models
from linviz.controls.control import all_controls
from linviz.controls.search_edits import with_large_view, with_model
from linviz.files.glossary import Definition, glossary
from linviz.files.library import examples, lesson_files, lesson_plan
from linviz.files.manual import page_titles
from linviz.gui.command import Menu, key_text
from linviz.gui.commands.search import Findable, Search
from linviz.gui.session import Session
from linviz.gui.theme import THEMES
from linviz.gui.workspace import Workspace
from linviz.scene.scene import Scene
from linviz.scene.sources import choose_generator, draw_your_own, switch_task
from linviz.scene.tables.generators import GENERATORS, Generator
from linviz.views.registry import all_views, suited_views


def show_search(window: Workspace, menus: dict[str, Menu]) -> None:
    Search(window, list(_findables(window, menus))).open()


def _findables(window: Workspace, menus: dict[str, Menu]) -> Iterator[Findable]:
    session, documents = window.session, window.documents
    suited = suited_views(session.scene)
    for name, view in ({view.name: view for view in all_views()} | suited).items():
        about = view.help if name in suited else f"{view.help} It needs another model or other data."
        yield Findable("View", view.title, about, partial(_show_view, session, name), name)
    for name, model in all_models().items():
        yield Findable("Model", model.title, model.summary, partial(session.edit, partial(with_model, name=name)), name)
    for name, example in examples().items():
        yield Findable("Example", example.title, example.about, partial(documents.open_example, name), name)
    yield Findable(
        "Example", "Draw your own", "An empty plane for points that you click.", partial(session.edit, draw_your_own)
    )
    for name, generator in GENERATORS.items():
        draw = partial(session.edit, partial(_drawn_from, generator=generator))
        yield Findable("Example", generator.title, "Generated points, whose truth is known.", draw, name)
    for name in lesson_files():
        plan = lesson_plan(name)
        steps = " · ".join(step["title"] for step in plan.step if "title" in step)
        yield Findable("Lesson", plan.title, steps, partial(documents.open_lesson, name), name)
    for menu in menus.values():
        title = menu.title.replace("&", "")
        for command in menu.commands:
            about = f"In the {title} menu." + (f" Key: {keys}" if (keys := key_text(command)) else "")
            yield Findable("Command", command.text.replace("&", ""), about, command.run)
    for theme in THEMES.values():
        yield Findable("Command", f"Theme: {theme.title}", "In the View menu.", partial(window.set_theme, theme))
    for control in (one for one in all_controls(session.scene).values() if one.parameter.kind == "switch"):
        title = f"{control.parameter.label}: turn {'off' if control.value else 'on'}"
        switch = partial(session.edit, partial(control.apply, value=not control.value))
        yield Findable("Command", title, control.parameter.help, switch)
    for word in glossary():
        yield Findable("Word", word.title, word.paragraph, partial(_look_up, window, word), "", word.other_names)
    for name, title in page_titles().items():
        yield Findable("Manual", title, "A page of the manual.", partial(window.show_manual, name))


def _look_up(window: Workspace, word: Definition) -> None:
    """Show the view that illustrates a glossary word or, if none applies to this data, its definition."""
    with suppress(Refusal):
        if word.view and _can_show(window.session.scene, word):
            return _show_view(window.session, word.view, word.switch)
    window.word_help.explain(word, window.model_panel.mapToGlobal(QPoint()))


def _can_show(scene: Scene, word: Definition) -> bool:
    """Whether the word's view can be shown without changing the task on the user's own table."""
    return with_large_view(scene, word.view, word.switch).task == scene.task or scene.data.recipe is not None


def _show_view(session: Session, name: str, switch: str = "") -> None:
    before = session.scene
    session.edit(partial(with_large_view, name=name, switch=switch))
    scene = session.scene
    if (scene.settings.model, scene.data.title) != (before.settings.model, before.data.title):
        session.said.emit(f"For this view: {session.context.model.title} on {scene.data.title}. Undo goes back.")


def _drawn_from(scene: Scene, generator: Generator) -> Scene:
    suited = scene if scene.task in generator.tasks else switch_task(scene, generator.tasks[0])
    return choose_generator(suited, generator.name)

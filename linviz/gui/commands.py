"""Everything that the menus, the keys and the `?` sheet offer, each declared once."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from PySide6.QtGui import QKeySequence

from linviz.catalog.common import DEGREE
from linviz.gui.panels.classes import choose_class
from linviz.gui.session import Edit
from linviz.scene.edits import pin_fit, set_display, toggle_test
from linviz.scene.points import clear_points, remove_points, revert
from linviz.scene.scene import TASKS
from linviz.scene.sources import new_sample, switch_task
from linviz.views.actions import take_best
from linviz.views.controls import main_knob, turned

if TYPE_CHECKING:
    from linviz.gui.window import Window

Standard = QKeySequence.StandardKey
TOOLS = (
    ("add", "Add", "A", "Click to add a point; drag the background to pan."),
    ("brush", "Brush", "D", "Drag to spray points."),
    ("select", "Select", "S", "Drag a box around points, then move, delete or relabel them."),
    ("erase", "Erase", "E", "Drag over points to remove them."),
)


class Command(NamedTuple):
    text: str
    run: Callable[[], object]
    keys: tuple[str | Standard, ...] = ()
    typed: str = ""
    """Characters that run it, however the keyboard produces them."""


Entry: TypeAlias = Command | str | None
"""A string names a submenu that the window fills in; None is a separator."""


def menus(window: "Window") -> dict[str, list[Entry]]:
    return {
        "&File": _file(window),
        "&Edit": _edit(window),
        "&Model": _model(window),
        "&View": _view(window),
        "E&xport": _export(window),
        "&Lessons": _lessons(window),
        "&Help": [
            Command("&Keys and gestures", window.show_keys, ("F1",), "?"),
            Command("&About linviz", window.show_about),
        ],
    }


def _edit_with(window: "Window", edit: Edit) -> Callable[[], None]:
    return lambda: window.engine.when_ready(lambda: window.session.edit(edit))


def _file(window: "Window") -> list[Entry]:
    documents = window.documents
    return [
        Command("&New", documents.new, (Standard.New,)),
        Command("&Open…", window.importer.ask, (Standard.Open,)),
        Command("&Import a table with options…", lambda: window.importer.ask(with_preview=True)),
        "Open &recent",
        Command("&Examples and lessons…", window.show_gallery),
        None,
        Command("&Save", documents.save, (Standard.Save,)),
        Command("Save &as…", documents.save_as, ("Ctrl+Shift+S",)),
        None,
        Command("&Quit", window.close, ("Ctrl+Q",)),
    ]


def _edit(window: "Window") -> list[Entry]:
    session = window.session
    classes = [
        Command(f"Draw class {key}", partial(choose_class, session, key - 1), typed=str(key)) for key in range(1, 10)
    ]
    return [
        Command("&Undo", session.undo, (Standard.Undo,)),
        Command("&Redo", session.redo, ("Ctrl+Shift+Z", "Ctrl+Y")),
        None,
        Command("&Copy the selected rows, or the plot", window.exporter.copy, (Standard.Copy,)),
        Command("&Paste a table", window.paste, (Standard.Paste,)),
        Command("Select &all points", window.select_all, (Standard.SelectAll,)),
        Command(
            "&Delete the selected points",
            lambda: session.edit(lambda scene: remove_points(scene, session.focus.selection)),
            ("Del", "Backspace"),
        ),
        Command("C&lear all points", lambda: session.edit(clear_points)),
        Command("Re&vert the data", lambda: session.edit(revert)),
        Command("Draw a &new sample", lambda: session.edit(new_sample), ("R",), "r"),
        None,
        *(
            Command(f"{name} tool", partial(session.set_focus, tool=tool), (key,), key.lower())
            for tool, name, key, _ in TOOLS
        ),
        None,
        *classes,
    ]


def _model(window: "Window") -> list[Entry]:
    session, player, edit_with = window.session, window.stage.player, partial(_edit_with, window)
    tasks = [
        Command(task.capitalize(), partial(session.edit, partial(switch_task, task=task)), (f"Ctrl+{key}",))
        for key, task in enumerate(TASKS, 1)
    ]
    return [
        *tasks,
        None,
        Command("Main knob (λ, k or δ) up", edit_with(lambda scene: turned(scene, main_knob(scene), 1)), typed="]"),
        Command("Main knob down", edit_with(lambda scene: turned(scene, main_knob(scene), -1)), typed="["),
        Command("Degree up", edit_with(lambda scene: turned(scene, DEGREE.name, 1)), typed="+="),
        Command("Degree down", edit_with(lambda scene: turned(scene, DEGREE.name, -1)), typed="-"),
        Command("Take the &best value", edit_with(take_best), typed="*"),
        None,
        Command("&Pin the fit", lambda: session.edit(pin_fit), ("P",), "p"),
        Command("Remove the pins", lambda: session.edit(partial(set_display, pins=())), ("Shift+P",), "P"),
        Command("Reveal or hide the &test rows", lambda: session.edit(toggle_test), ("T",), "t"),
        None,
        Command("Play or pause the &solver", player.toggle, typed=" "),
        Command("Step on", lambda: player.step(1), ("N",), "n"),
        Command("Step back", lambda: player.step(-1), ("Shift+N",), "N"),
    ]


def _view(window: "Window") -> list[Entry]:
    stage, presenter = window.stage, window.presenter
    return [
        "&Large view",
        "&Second view",
        "T&hird view",
        Command("&Data table", window.toggle_table, ("Ctrl+T",)),
        None,
        Command("&Fit the views to the data", stage.refit, ("F",), "f"),
        Command("Zoom in", lambda: stage.in_hand.magnify(0.8), ("Z",), "z"),
        Command("Zoom out", lambda: stage.in_hand.magnify(1.25), ("Shift+Z",), "Z"),
        "&Theme",
        None,
        Command("&Present", presenter.start, ("F5", "Shift+F5")),
        "Present &on",
        Command("Stop presenting; deselect", window.escape, ("Esc",)),
        Command("Larger text on the slide", lambda: presenter.resize_text(1), ("Ctrl++", "Ctrl+=")),
        Command("Smaller text on the slide", lambda: presenter.resize_text(-1), ("Ctrl+-",)),
        Command("Spotlight", presenter.toggle_spot, ("L",), "l"),
        Command("Blank the slide", presenter.toggle_blank, ("B",), "b."),
    ]


def _export(window: "Window") -> list[Entry]:
    exporter = window.exporter
    return [
        Command("&Figure as PNG, PDF or SVG…", exporter.figure, ("Ctrl+E",)),
        Command("Copy &all views as a picture", exporter.copy_figure, ("Ctrl+Shift+C",)),
        Command("Lesson as PDF &slides…", exporter.slides),
        None,
        Command("&Data with predictions (CSV)…", exporter.predictions),
        Command(
            "Predictions for an&other file (CSV)…",
            lambda: window.importer.ask_for_rows_to_predict(window.session.scene, exporter.predictions_for),
        ),
        Command("&Coefficients (CSV)…", exporter.coefficients),
        Command("Coefficient &path (CSV)…", exporter.path),
        None,
        Command("P&ython script that repeats the fit…", exporter.script),
        Command("Copy the equation as &LaTeX", exporter.copy_latex),
    ]


def _lessons(window: "Window") -> list[Entry]:
    turn_page = window.presenter.turn_page
    return [
        Command("&Gallery of lessons and examples…", window.show_gallery, ("Ctrl+L",)),
        None,
        Command("&Next step, or play this one's action", partial(turn_page, window.lecture.forward), ("PgDown",)),
        Command("&Previous step", partial(turn_page, window.lecture.back), ("PgUp",)),
        Command("&Restore this step", window.lecture.restore, ("Home",)),
        None,
        Command("&Add this scene as a step", window.add_step),
        Command("&Edit the lesson…", window.show_lesson_editor),
    ]


def key_text(command: Command) -> str:
    """As the menus and the `?` sheet show it."""
    keys = [QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText) for key in command.keys]
    signs = ["Space" if sign == " " else sign for sign in command.typed if not sign.isalpha() and sign != "="]
    return " or ".join([*keys[:1], *signs])

"""Everything that the menus, the keys and the `?` sheet offer, each declared once."""

from collections.abc import Callable
from functools import partial

from linviz.catalog.common import DEGREE
from linviz.controls.actions import take_best
from linviz.controls.control import main_knob, stepped
from linviz.gui.command import TOOLS, Command, Entry, Menu, Role, Standard, Submenu
from linviz.gui.commands.findables import show_search
from linviz.gui.commands.key_sheet import KeySheet
from linviz.gui.commands.menu_bar import fill_recent, fill_screens, fill_themes
from linviz.gui.panels.data.classes import choose_class
from linviz.gui.panels.top_bar import TASKS
from linviz.gui.plots.point_keys import take_next_handle
from linviz.gui.session import Edit, Session
from linviz.gui.workspace import Workspace
from linviz.scene.edits import set_display, toggle_test
from linviz.scene.exclusion import keep_only, toggle_rows
from linviz.scene.pins import pin_fit
from linviz.scene.points import clear_points, remove_points, revert
from linviz.scene.sources import new_sample, take_all_back


def menus(window: Workspace) -> dict[str, Menu]:
    return {
        "file": Menu("&File", _file(window)),
        "edit": Menu("&Edit", _edit(window)),
        "model": Menu("&Model", _model(window)),
        "view": Menu("&View", _view(window)),
        "export": Menu("E&xport", _export(window)),
        "lessons": Menu("&Lessons", _lessons(window)),
        "help": Menu("&Help", _help(window)),
    }


def _edit_with(window: Workspace, edit: Edit) -> Callable[[], None]:
    return lambda: window.engine.when_ready(lambda: window.session.edit(edit))


def _file(window: Workspace) -> list[Entry]:
    documents = window.documents
    return [
        Command("&New", documents.new, (Standard.New,)),
        Command("&Open…", window.importer.ask, (Standard.Open,)),
        Command("&Import a table with options…", lambda: window.importer.ask(with_preview=True)),
        Submenu("Open &recent", partial(fill_recent, window)),
        Command("&Examples and lessons…", window.show_gallery),
        None,
        Command("&Save", documents.save, (Standard.Save,)),
        Command("Save &as…", documents.save_as, ("Ctrl+Shift+S",)),
        None,
        Command("&Quit", window.close, ("Ctrl+Q",), role=Role.QuitRole),
    ]


def _edit(window: Workspace) -> list[Entry]:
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
            "Take the next &handle",
            lambda: take_next_handle(session, (one.plot for one in window.stage.canvases)),
            ("H",),
            "h",
        ),
        Command("&Delete the selected points", lambda: session.edit_selection(remove_points), ("Del", "Backspace")),
        Command("Leave the selected rows &out, or take them back", partial(_toggle_rows, session), ("X",), "x"),
        Command("&Keep only the selected rows", lambda: session.edit_selection(keep_only)),
        Command("Take all rows &back", lambda: session.edit(take_all_back)),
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


def _toggle_rows(session: Session) -> None:
    """With no selection, the point under the pointer."""
    row = session.hover and session.hover.row
    session.edit(partial(toggle_rows, ids=session.focus.selection or ([] if row is None else [row])))


def _model(window: Workspace) -> list[Entry]:
    session, player, edit_with = window.session, window.stage.player, partial(_edit_with, window)
    jump_to_best = partial(session.jump, take_best)
    tasks = [
        Command(TASKS[task][0], partial(session.visit, task), (f"Ctrl+{key}",)) for key, task in enumerate(TASKS, 1)
    ]
    return [
        *tasks,
        None,
        Command("Main knob (λ, k or δ) up", edit_with(lambda scene: stepped(scene, main_knob(scene), 1)), typed="]"),
        Command("Main knob down", edit_with(lambda scene: stepped(scene, main_knob(scene), -1)), typed="["),
        Command("Degree up", edit_with(lambda scene: stepped(scene, DEGREE.name, 1)), typed="+="),
        Command("Degree down", edit_with(lambda scene: stepped(scene, DEGREE.name, -1)), typed="-"),
        Command("Take the &best value", lambda: window.engine.when_ready(jump_to_best), typed="*"),
        None,
        Command("&Pin the fit", lambda: session.edit(pin_fit), ("P",), "p"),
        Command("Remove the pins", lambda: session.edit(partial(set_display, pins=())), ("Shift+P",), "P"),
        Command("Reveal or hide the &test rows", lambda: session.edit(toggle_test), ("T",), "t"),
        Command("Open or fold the &equation", window.model_panel.equation.toggle),
        None,
        Command("Play or pause the &solver", player.toggle, typed=" "),
        Command("Step on", lambda: player.step(1), ("N",), "n"),
        Command("Step back", lambda: player.step(-1), ("Shift+N",), "N"),
    ]


def _view(window: Workspace) -> list[Entry]:
    stage, slide_show = window.stage, window.slide_show
    return [
        Command("Choose a &view…", stage.pick_view, ("V",), "v"),
        Submenu("&Large view", partial(stage.fill_menu, place=0)),
        Submenu("&Second view", partial(stage.fill_menu, place=1)),
        Submenu("T&hird view", partial(stage.fill_menu, place=2)),
        Command("&Data table", window.toggle_table, ("Ctrl+T",)),
        None,
        Command("&Fit the views to the data", stage.refit, ("F",), "f"),
        Command("Zoom in", lambda: stage.active_canvas.magnify(0.8), ("Z",), "z"),
        Command("Zoom out", lambda: stage.active_canvas.magnify(1.25), ("Shift+Z",), "Z"),
        Submenu("&Theme", partial(fill_themes, window)),
        None,
        Command("&Present", slide_show.start, ("F5", "Shift+F5")),
        Submenu("Present &on", partial(fill_screens, window)),
        Command("Stop presenting; deselect", window.escape, ("Esc",)),
        Command("Larger text on the slide", lambda: slide_show.resize_text(1), ("Ctrl++", "Ctrl+=")),
        Command("Smaller text on the slide", lambda: slide_show.resize_text(-1), ("Ctrl+-",)),
        Command("Pen", slide_show.overlay.toggle_pen, ("I",), "i"),
        Command("Keep the ink with this step", slide_show.overlay.keep_ink, ("K",), "k"),
        Command("Spotlight", slide_show.overlay.toggle_spot, ("L",), "l"),
        Command("Blank the slide", slide_show.toggle_blank, ("B",), "b."),
    ]


def _export(window: Workspace) -> list[Entry]:
    exporter = window.exporter
    return [
        Command("&Figure as PNG, PDF or SVG…", exporter.figure, ("Ctrl+E",)),
        Command("Copy &all views as a picture", exporter.copy_figure, ("Ctrl+Shift+C",)),
        Command("&Report as a web page…", partial(exporter.report, ".html")),
        Command("Report as PDF…", partial(exporter.report, ".pdf")),
        None,
        Command("&Web page of the lesson…", exporter.web_page),
        Command("Lesson as PDF &slides…", exporter.slides),
        Command("Lesson as a &handout…", exporter.handout),
        Command("Lesson as a handout without answers…", partial(exporter.handout, answers=False)),
        Command("Lesson for s&tudents, without notes…", exporter.students_copy),
        Command("Lesson for students, without notes or answers…", partial(exporter.students_copy, answers=False)),
        Command("Animation as &GIF…", exporter.animation),
        None,
        Command("&Data with predictions (CSV)…", exporter.predictions),
        Command(
            "Predictions for an&other file (CSV)…",
            partial(_predict_for_file, window),
        ),
        Command("&Coefficients (CSV)…", exporter.coefficients),
        Command("Coefficient &path (CSV)…", exporter.path),
        Submenu("Export a ta&ble", partial(exporter.offer_tables, exporter.table)),
        Submenu("Copy a tabl&e", partial(exporter.offer_tables, exporter.copy_table)),
        None,
        Command("P&ython script that repeats the fit…", exporter.script),
        Command("Copy the equation as &LaTeX", exporter.copy_latex),
    ]


def _predict_for_file(window: Workspace) -> None:
    if window.exporter.has_fit():
        window.importer.ask_for_rows_to_predict(window.session.scene, window.exporter.predictions_for)


def _lessons(window: Workspace) -> list[Entry]:
    turn_page = window.slide_show.turn_page
    return [
        Command("&Gallery of lessons and examples…", window.show_gallery, ("Ctrl+L",)),
        None,
        Command(
            "&Next step, or this one's answer and action", partial(turn_page, window.navigator.forward), ("PgDown",)
        ),
        Command("&Previous step", partial(turn_page, window.navigator.back), ("PgUp",)),
        Command("O&verview of the steps…", window.show_overview, ("O",), "o"),
        Command("&Check the exercise", window.lesson_bar.exercise.check, ("C",), "c"),
        Command("&Restore this step", window.navigator.restore, ("Home",)),
        None,
        Command("&Add this scene as a step", window.add_step),
        Command("Add a page of te&xt", lambda: window.show_lesson_editor().add_page()),
        Command("Add a blank &board", lambda: window.show_lesson_editor().add_page(is_board=True)),
        Command("&Edit the lesson…", window.show_lesson_editor),
        Command("Add arrows and n&otes", window.annotator.toggle, ("M",), "m"),
    ]


def _help(window: Workspace) -> list[Entry]:
    return [
        Command("&Manual", window.show_manual, ("Shift+F1",)),
        Command("&What am I looking at?", window.stage.explain_view, ("W",), "w"),
        Command("&Search…", lambda: show_search(window, menus(window)), ("Ctrl+K",)),
        Command("&Keys and gestures", lambda: KeySheet(window, menus(window)).open(), ("F1",), "?"),
        Command("&About linviz", window.show_about, role=Role.AboutRole),
    ]

"""Keys on any layout and wherever the focus is, and a keyboard route to every control."""

from types import SimpleNamespace

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenuBar,
    QPlainTextEdit,
    QSlider,
    QTextBrowser,
    QWidget,
)

from linviz.catalog.common import DEGREE, LAMBDA
from linviz.files.library import example_scene
from linviz.gui.commands.key_sheet import KeySheet
from linviz.gui.commands.keys import FIRST_SCAN_CODE
from linviz.gui.plots.canvas import Canvas
from linviz.gui.widgets import NumberField
from linviz.scene.sources import opening_scene
from tests.gui.driver import PLAIN, Modifier, name_of

Key = Qt.Key
CONTROLS = (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QPlainTextEdit, QSlider, Canvas)


def knobs(app):
    return app.scene.settings[LAMBDA], app.scene.settings[DEGREE]


def test_brackets_work_on_other_layouts(app):
    layouts = (
        (Key.Key_9, Modifier.ControlModifier | Modifier.AltModifier),  # German, on Windows
        (Key.Key_BracketRight, Modifier.GroupSwitchModifier),  # German, on X11
        (Key.Key_6, Modifier.AltModifier),  # German, on a Mac
        (Key.Key_ParenRight, Modifier.AltModifier | Modifier.ShiftModifier),  # French, on a Mac
    )
    for (key, held), expected in zip(layouts, (2e-5, 5e-5, 1e-4, 2e-4), strict=True):
        app.key(key, "]", held)
        assert knobs(app) == (expected, 9)


@pytest.mark.parametrize("system", ["linux", "darwin"])
def test_another_alphabet_goes_by_the_place_of_the_key(app, monkeypatch, system):
    monkeypatch.setattr("linviz.gui.commands.keys.sys", SimpleNamespace(platform=system))
    for letter, place, on_mac in (("ъ", 27, 30), ("з", 25, 35)):  # where a US keyboard has ] and P
        event = QKeyEvent(QEvent.Type.KeyPress, ord(letter.upper()), PLAIN, FIRST_SCAN_CODE + place, on_mac, 0, letter)
        QApplication.sendEvent(app.window.windowHandle(), event)
        app.settle()
    assert knobs(app) == (2e-5, 9)
    assert len(app.scene.display.pins) == 1


def test_signs_and_digits_that_need_shift_and_letters_under_caps_lock(launch):
    app = launch(opening_scene("classification"))
    app.key(Key.Key_Plus, "+", Modifier.ShiftModifier)
    app.key(Key.Key_2, "2", Modifier.ShiftModifier)
    app.key(Key.Key_P, "P", PLAIN)
    assert (knobs(app)[1], app.session.focus.class_slot, len(app.scene.display.pins)) == (2, 1, 1)


def test_arrows_in_a_plot_turn_the_knob_and_the_degree(app):
    app.press("Up", "Up", "Down", "Shift+Down")
    assert knobs(app) == (2e-5, 8)


def test_a_slider_takes_the_arrows_and_leaves_the_other_keys(app):
    app.slider("Degree").setFocus()
    app.press("Left", "Down")
    app.type("]e")
    assert (knobs(app), app.session.focus.tool) == ((2e-5, 7), "erase")


def test_a_number_field_takes_only_what_can_be_a_number(app):
    app.push(app.find("Penalty λ", NumberField))
    app.type("]+e")
    assert (knobs(app), app.session.focus.tool) == ((2e-5, 10), "erase")
    app.type("a3e-2")
    app.press("Return")
    assert (knobs(app), app.session.focus.tool) == ((0.03, 10), "add")


def test_undo_reaches_the_scene_from_a_number_field(app):
    app.enter("Penalty λ", "3")
    app.press("Ctrl+Z")
    assert knobs(app)[0] == app.value("Penalty λ") == 1e-5
    app.press("Ctrl+Shift+Z")
    assert knobs(app)[0] == 3


def test_free_text_takes_every_key(app):
    scene, field = app.scene, app.window.model_panel.readouts.inputs
    app.push(field)
    app.type("]+ Ndpr?")
    app.press("Backspace")
    assert field.text() == "]+ Ndpr"
    assert (app.scene, app.session.focus.tool) == (scene, "add")


def test_the_question_mark_lists_the_keys(app):
    app.type("?")
    texts = set(app.window.findChild(KeySheet).findChild(QTextBrowser).toPlainText().splitlines())
    assert {"]", "Space", "F5", "Pin the fit"} <= texts


def controls_in(top):
    """Without the parts of larger controls, such as a table's headers."""

    def is_part(widget):
        parent = widget.parentWidget()
        return parent is not top and (isinstance(parent, (*CONTROLS, QMenuBar)) or is_part(parent))

    shown = (one for one in top.findChildren(QWidget) if one.window() is top and one.isVisible() and one.isEnabled())
    ours = (one for one in shown if not one.objectName().startswith("qt_"))
    return {one for one in ours if isinstance(one, CONTROLS) and not is_part(one)}


def check_names_and_tab_route(app, top):
    controls, reached = controls_in(top), set()
    app.activate(top)
    app.press("Tab")
    while (focused := QApplication.focusWidget()) not in reached:
        reached.add(focused)
        app.press("Tab")
    assert [name_of(one) or one for one in controls - reached] == []
    assert [one for one in controls if not any(map(str.isalnum, name_of(one)))] == []


@pytest.mark.parametrize("scene", [opening_scene(), example_scene("penguins")], ids=["drawn", "table"])
def test_every_control_has_a_name_and_tab_reaches_it(launch, scene):
    app = launch(scene)
    app.type("pn")
    app.choose("Lessons", "Add this scene")
    app.choose("View", "Data table")
    check_names_and_tab_route(app, app.window)

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from linviz.scene.edits import set_display
from linviz.scene.terms import formula_text, with_formula
from linviz.views.marks import Handle, Line, MarginLabel
from tests.scenes import noisy_cells, scene_with

SCENE = scene_with(noisy_cells(), features=["u"])
pytestmark = pytest.mark.qt_log_ignore("This plugin does not support", extend=True)  # offscreen, of menus


def click_term(app, title, across):
    terms = app.window.data_panel.columns.list
    row = next(at for at in map(terms.rows.index, range(len(terms.rows.terms))) if at.data() == title)
    app.click(terms.viewport().mapTo(app.window, QPoint(across, terms.visualRect(row).center().y())))


def tick(app, title):
    click_term(app, title, 10)


def pick_from_menu(app, title, *path):
    click_term(app, title, 60)
    menu = QApplication.activePopupWidget()
    for text in path:
        action = next(one for one in menu.actions() if one.text() == text)
        if action.menu():
            menu.setActiveAction(action)  # a pointer that rests there opens it only after a delay
            menu = action.menu()
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
    assert QApplication.activePopupWidget() is None
    app.settle()


def test_terms_are_built_by_pointing_and_keep_their_rows(launch):
    app = launch(set_display(SCENE, views=("coefficients", "data")))
    line = app.window.data_panel.columns.formula
    pick_from_menu(app, "u", "Interact with", "color")
    pick_from_menu(app, "u", "Log")
    assert line.toPlainText() == "y ~ log(u) + color + log(u):color"
    assert "log(u)·color=red" in app.drawn("coefficients").texts
    app.click(app.at(0, -5, "coefficients"))
    assert line.toPlainText() == "y ~ log(u) + color"
    tick(app, "log(u):color")
    assert "log(u)·color=red" in app.drawn("coefficients").texts


def test_a_click_on_a_path_unticks_its_term(launch):
    app = launch(with_formula(scene_with(noisy_cells(), "ridge", lam=1000), "y ~ u*v"))
    drawn = app.drawn("path")
    path = drawn.one(Line, color=drawn.one(MarginLabel, text="u·v").color)
    app.click(app.at(path.x[10], path.y[10], "path"))
    assert formula_text(app.scene) == "y ~ u + v"


def test_a_knot_is_dragged_in_one_step_of_undo(launch):
    app = launch(SCENE)
    pick_from_menu(app, "u", "Spline", "1 knot")
    knot, before = app.drawn().one(Handle), app.curve
    assert knot.x == np.median(SCENE.data.table["u"].values)
    app.drag(app.at(knot.x, knot.y), app.at(2, knot.y), app.at(1.5, knot.y))
    assert app.drawn().one(Handle).x == pytest.approx(1.5, abs=0.011)
    assert not np.array_equal(app.curve, before)
    app.press("Ctrl+Z")
    assert formula_text(app.scene) == "y ~ bs(u, df=4)"


def test_a_mistake_is_underlined_and_the_last_good_fit_stays(launch):
    app = launch(SCENE)
    line, before = app.window.data_panel.columns.formula, app.curve
    app.click(app.place_of(line, 0.9))
    app.type("*colr")
    app.press("Return")
    assert [one.cursor.selectedText() for one in line.extraSelections()] == ["colr"]
    assert "Did you mean “color”" in line.explanation.text()
    np.testing.assert_array_equal(app.curve, before)
    QTest.keyClick(line, Qt.Key.Key_Backspace)
    QTest.keyClick(line, "o")
    QTest.keyClick(line.completer.popup(), Qt.Key.Key_Return)
    app.press("Return")
    assert (line.toPlainText(), formula_text(app.scene)) == ("y ~ u*color", "y ~ u + color + u:color")
    assert line.explanation.isHidden()


def test_the_note_on_skipped_rows_leaves_the_ticks_in_place(launch):
    cells = noisy_cells()
    cells["v"][0] = np.nan
    app = launch(scene_with(cells, features=["u"]))
    panel = app.window.data_panel
    before = panel.columns.list.mapTo(app.window, QPoint())
    tick(app, "v")
    assert panel.skipped.isVisible()
    assert panel.columns.list.mapTo(app.window, QPoint()) == before

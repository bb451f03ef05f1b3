"""Named models, their comparison and small multiples, through the mouse."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QInputDialog, QMenu
from shiboken6 import isValid

from linviz.catalog.common import DEGREE
from linviz.cli import main
from linviz.files.scenes import decode, encode
from linviz.gui.panels.model.named_models import ROW, TOP
from linviz.gui.stage.view_picker import ViewPicker
from linviz.scene.pins import set_repeat
from linviz.scene.sources import opening_scene
from linviz.views.marks import Line, Text
from tests.gui.driver import svg_texts
from tests.scenes import lesson_of


def pin_degrees(app, *degrees):
    for degree in degrees:
        app.enter("Degree", str(degree))
        app.push("Pin fit")


def names(app):
    return [line.name for line in app.window.model_panel.named.listed.lines[:-1]]


def click_line(app, index, across):
    named = app.window.model_panel.named
    app.click(named.mapTo(app.window, QPoint(round(across * named.width()), TOP + ROW * (index + 1) + ROW // 2)))


def open_menu(app):
    return next(menu for menu in app.window.findChildren(QMenu) if menu.isVisible())


def choose(menu, title):
    action = next(action for action in menu.actions() if action.text() == title)
    menu.setActiveAction(action)
    QTest.keyClick(menu, Qt.Key.Key_Return)
    return next((one for one in menu.findChildren(QMenu) if one.title() == title), None)


def test_models_are_named_chosen_renamed_and_removed(app, monkeypatch):
    pin_degrees(app, 1, 3, 9)
    assert names(app) == ["degree 1", "degree 3", "degree 9"]
    click_line(app, 0, 0.2)
    assert app.scene.settings[DEGREE] == 1
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("<b>cubic", True))
    for index, entry in ((1, "Rename…"), (0, "Remove")):
        click_line(app, index, 0.96)
        choose(open_menu(app), entry)
        app.settle()
    assert names(app) == ["<b>cubic", "degree 9", "degree 1"]
    assert app.drawn().one(Line, color="pin1").label == "<b>cubic"
    app.push("Compare")
    name = app.drawn("comparison").all(Text, text="degree 9")[0]
    app.click(app.at(name.x + 0.02, name.y, "comparison"))
    assert app.scene.settings[DEGREE] == 9


def test_four_degrees_stand_side_by_side_and_move_together(app):
    canvas = app.window.stage.canvases[0]
    app.click(canvas.viewport().mapTo(app.window, canvas.plot.title_box.center().toPoint()))
    app.push("Side by side ▾")
    assert not app.window.findChild(ViewPicker).isVisible()  # it would cover the panels
    ticks = choose(open_menu(app), "Degree")
    for box in ticks.findChildren(QCheckBox):
        if box.text() in ("0", "1", "3", "9"):
            QTest.mouseClick(box, Qt.MouseButton.LeftButton, pos=QPoint(6, box.height() // 2))
    while popup := QApplication.activePopupWidget():
        popup.close()
    app.settle()
    assert [plot.content.frame.title for plot in canvas.plots] == [f"degree {d}" for d in (0, 1, 3, 9)]
    flat, straight, *_ = (
        next(mark for mark in plot.content.marks if isinstance(mark, Line) and mark.width == 3) for plot in canvas.plots
    )
    assert np.ptp(flat.y) == pytest.approx(0, abs=1e-9)
    assert straight.y == pytest.approx(np.polyval(np.polyfit(straight.x, straight.y, 1), straight.x))
    before = canvas.plot.viewport.limits
    app.wheel(canvas.viewport().mapTo(app.window, canvas.plots[3].geometry().center().toPoint()), 2)
    (after,) = {plot.viewport.limits for plot in canvas.plots}
    assert after[1] - after[0] < before[1] - before[0]
    assert decode(encode(lesson_of(app.scene)), "scene").steps[0].scene.display.repeat.values == (0, 1, 3, 9)


def test_panels_that_are_gone_do_not_answer_a_resize(launch):
    app = launch(set_repeat(opening_scene(), "degree", (1, 3, 9)))
    canvas = app.window.stage.canvases[0]
    app.settle()
    lingering = list(canvas.plots)  # as until the garbage collector's next round
    app.window.session.edit(lambda _: opening_scene())
    app.settle()
    app.window.resize(1000, 700)
    app.settle()
    assert [isValid(plot) for plot in lingering] == [True, False, False]
    assert canvas.plot.geometry().toRect() == canvas.viewport().rect()


def test_a_point_added_in_any_panel_lands_under_the_pointer(app):
    app.session.edit(lambda scene: set_repeat(scene, "degree", (1, 3)))
    app.settle()
    canvas = app.window.stage.canvases[0]
    plot, (left, right, bottom, top) = canvas.plots[1], canvas.plot.viewport.limits
    x, y = 0.3 * left + 0.7 * right, 0.05 * bottom + 0.95 * top
    app.click(canvas.viewport().mapTo(app.window, (plot.pos() + plot.projection.point(x, y)).toPoint()))
    table = app.scene.data.table
    assert [table[name].values[-1] for name in ("x", "y")] == pytest.approx([x, y], abs=0.02)


def test_two_paths_render_as_one_figure(qapp, tmp_path):
    words = ["render", "diabetes", "--model", "ridge", "--view", "path", "--repeat", "model=ridge,lasso"]
    assert main([*words, "--out", str(tmp_path / "paths.svg")]) == 0
    assert {"Ridge", "Lasso"} <= {text.split(" ")[0] for text in svg_texts(tmp_path / "paths.svg")}


def test_other_values_are_asked_for_in_a_dialog_that_stays(app, monkeypatch):
    def answer(parent, *_):
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # as the dialog's own loop does
        return "2, 14", isValid(parent)

    monkeypatch.setattr(QInputDialog, "getText", answer)
    canvas = app.window.stage.canvases[0]
    app.click(canvas.viewport().mapTo(app.window, canvas.plot.title_box.center().toPoint()))
    app.push("Side by side ▾")
    choose(choose(open_menu(app), "Degree"), "Other values…")
    app.settle()
    assert [plot.content.frame.title for plot in canvas.plots] == ["degree 2", "degree 14"]

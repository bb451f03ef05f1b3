import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from linviz.gui.panels.data.row_rules import RowsPopup
from linviz.views.marks import Line, Points
from tests.scenes import noisy_cells, scene_with

CELLS = noisy_cells(rows=30)


def faint_rows(app):
    return [int(row) for mark in app.drawn().all(Points, label="excluded") for row in mark.ids]


def test_x_leaves_out_the_hovered_point_and_takes_it_back(launch):
    app = launch(scene_with(CELLS, features=["u"]))
    row = int(CELLS["y"].argmax())
    app.hover(app.at_row(row))
    app.type("x")
    x, y = np.linspace(*app.limits()[:2], 100), app.curve
    assert faint_rows(app) == [row]
    assert y == pytest.approx(np.polyval(np.polyfit(np.delete(CELLS["u"], row), np.delete(CELLS["y"], row), 1), x))
    app.type("x")
    assert faint_rows(app) == []
    app.press("Ctrl+Z")
    assert faint_rows(app) == [row]


def test_a_rule_is_picked_or_typed_and_a_mistake_changes_nothing(launch):
    app = launch(scene_with(CELLS, features=["u"]))
    app.push("Choose rows")
    popup = app.window.findChild(RowsPopup)
    for part, title in (("column", "color"), ("comparison", "is not"), ("value", "red")):
        app.pick(f"Keep rows where: {part}", title)
    assert popup.where.line.text() == 'color != "red"'
    assert faint_rows(app) == np.flatnonzero(CELLS["color"] == "red").tolist()
    for more, rule in ((" & w > 2", 'color != "red"'), ("u", 'color != "red" & u > 2')):
        QTest.keyClicks(popup.where.line, more)  # the second replaces the mistake, which is selected
        QTest.keyClick(popup.where.line, Qt.Key.Key_Return)
        app.settle()
        assert app.scene.data.where == rule
        assert popup.where.mistake.isVisible() == ("w" in more)
    popup.close()


def test_a_color_and_a_click_give_each_group_its_line(launch):
    app = launch(scene_with(CELLS, features=["u"]))
    app.push("Color by")
    app.follow_menu("color")
    for title, colors in (("Own slopes", [0, 1, 2]), ("One line", ["fit"])):
        app.push(title)
        assert [line.color for line in app.drawn().all(Line, width=3.0)] == colors

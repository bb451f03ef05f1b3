"""The rows as cells to read, edit, copy and paste."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from linviz.gui.dialogs.table_rows import Rows
from linviz.gui.documents import exporting
from linviz.reading import read_text
from linviz.scene.scene import Dataset
from linviz.scene.sources import opening_scene, regenerate, scene_of
from linviz.scene.tables.table import TEST
from linviz.views.marks import Points
from tests.gui.documents.test_tables import LINE, LINE_POINTS, points
from tests.gui.driver import Modifier


def click_cell(app, row, column, **how):
    view = app.window.table.view
    app.click(view.viewport().mapTo(app.window, view.visualRect(view.model().index(row, column)).center()), **how)


def test_the_data_table_shares_the_selection_with_the_plot(app):
    app.paste(LINE)
    app.push("Show table")
    click_cell(app, 0, 1)
    click_cell(app, 2, 1, keys=Modifier.ControlModifier)
    assert list(app.drawn().one(Points, color="accent", size=20).x) == [1, 3]
    app.press("Ctrl+C")
    assert QApplication.clipboard().text().split() == ["hours", "score", "1", "3", "3", "7"]
    app.click(app.at(2, 5))
    assert [index.row() for index in app.window.table.view.selectionModel().selectedRows()] == [1]
    app.push("Delete the selected rows")
    assert points(app) == [(1, 3), (3, 7), (4, 9)]
    assert app.window.table.rows.rowCount() == 3


def test_a_cell_is_edited_in_the_data_table(app):
    app.paste(LINE)
    app.press("Ctrl+T")
    for text, expected in (("6.5", 6.5), ("1pad", 6.5)):
        click_cell(app, 1, 2)
        app.type(text)
        app.press("Return")
        assert points(app)[1] == (2, expected)
    assert "1pad" in app.toast


def test_letters_typed_into_a_cell_are_no_commands(app):
    app.paste("name,x,y\nann,1,3\nbob,2,5\n")
    app.press("Ctrl+T")
    click_cell(app, 1, 1)
    app.type("peter")
    app.press("Return")
    assert app.window.table.rows.index(1, 1).data() == "peter"
    assert not app.scene.display.pins


def test_pasting_into_the_data_table_fills_cells_or_changes_nothing(app):
    app.paste(LINE)
    app.press("Ctrl+T")
    click_cell(app, 3, 2)
    app.press("Ctrl+C")
    click_cell(app, 0, 2)
    app.press("Ctrl+V")
    assert points(app) == [(1, 9), *LINE_POINTS[1:]]
    click_cell(app, 2, 1)
    app.paste("5\t6\n7\t8\n")
    assert points(app) == [(1, 9), (2, 5), (5, 6), (7, 8)]
    for refused in ("0\n0\n0", "0\tnone of these"):
        app.paste(refused)
        assert points(app) == [(1, 9), (2, 5), (5, 6), (7, 8)]


def test_the_data_table_hides_the_test_rows_until_they_are_revealed(app):
    app.press("Ctrl+T")
    rows = app.window.table.rows

    def targets():
        return [rows.index(at, 2).data() for at in range(rows.rowCount()) if rows.index(at, 0).data() == "test"]

    assert set(targets()) == {"hidden"}
    app.type("t")
    assert "hidden" not in targets()


def test_a_long_selection_costs_only_the_rows_in_sight(launch, monkeypatch):
    asked, flags = set(), Rows.flags
    monkeypatch.setattr(Rows, "flags", lambda rows, index: asked.add(index.row()) or flags(rows, index))
    app = launch(regenerate(opening_scene(), size=1000))
    app.type("t")
    app.press("Ctrl+A", "Ctrl+T")
    assert 0 < len(asked) < 100


@pytest.mark.parametrize("most_at_once", [0, 1000])
def test_hidden_test_rows_are_not_copied(app, monkeypatch, most_at_once):
    monkeypatch.setattr(exporting, "MOST_CELLS_AT_ONCE", most_at_once)
    app.type("t")
    app.press("Ctrl+A")
    app.type("t")
    app.press("Ctrl+C")
    _, *lines = QApplication.clipboard().text().splitlines()
    assert len(lines) == (app.scene.data.table.sets.values != TEST).sum() < len(app.session.focus.selection)


def test_pasted_cells_may_name_sets_and_new_labels_in_one_step_of_undo(app):
    app.paste("name,x,y\nann,1,3\nbob,2,5\ncy,3,6\n")
    app.press("Ctrl+T")
    before, rows = app.scene, app.window.table.rows
    click_cell(app, 1, 0)
    app.paste("validation\tdee\t7\ntrain\teve\n")
    cells = [[rows.index(row, column).data() for column in range(3)] for row in range(3)]
    assert cells == [["train", "ann", "1"], ["validation", "dee", "7"], ["train", "eve", "3"]]
    app.press("Ctrl+Z")
    assert app.scene == before


def test_a_long_paste_with_a_stray_quote_is_refused(app):
    app.paste(LINE)
    app.press("Ctrl+T")
    click_cell(app, 0, 1)
    app.paste('"' + "1\t2\n" * 100_000)
    assert "can be pasted here" in app.toast
    assert points(app) == LINE_POINTS


def test_the_table_follows_the_scene_when_it_is_opened_on_a_slide(app):
    app.press("F5", "Ctrl+T")
    app.paste(LINE)
    assert app.window.table.rows.rowCount() == 4


def test_with_one_row_selected_the_key_copies_a_cell_and_the_menu_the_row(app):
    app.paste(LINE)
    app.push("Show table")
    click_cell(app, 1, 2)
    app.press("Ctrl+C")
    assert QApplication.clipboard().text() == "5"
    assert app.toast.startswith("The cell is on the clipboard")
    app.choose("Edit", "Copy the selected")
    assert QApplication.clipboard().text().split() == ["hours", "score", "2", "5"]


def click_heading(app, section):
    header = app.window.table.view.horizontalHeader()
    at = QPoint(header.sectionViewportPosition(section) + 30, header.height() // 2)
    app.click(header.viewport().mapTo(app.window, at))


def cells_of(app, section):
    rows = app.window.table.rows
    return [rows.index(line, section).data() for line in range(rows.rowCount())]


def test_rows_sort_by_residual_and_edits_reach_the_row_on_that_line(app):
    app.paste("x,y\n0,1\n1,0\n2,5\n3,2\n")  # the line is 0.8 + 0.8 x
    app.press("Ctrl+T")
    assert (cells_of(app, 3), cells_of(app, 4)) == (["0.8", "1.6", "2.4", "3.2"], ["0.2", "−1.6", "2.6", "−1.2"])
    click_heading(app, 4)
    assert cells_of(app, 1) == ["1", "3", "0", "2"]
    click_heading(app, 4)
    assert cells_of(app, 1) == ["2", "0", "3", "1"]
    click_cell(app, 0, 2)
    assert list(app.drawn().one(Points, color="accent", size=20).x) == [2]
    app.paste("7\n3")
    assert points(app) == [(0, 3), (1, 0), (2, 7), (3, 2)]
    click_heading(app, 4)
    assert cells_of(app, 1) == ["0", "1", "2", "3"]
    assert [index.row() for index in app.window.table.view.selectionModel().selectedRows()] == [2]


def test_sorting_gives_no_hidden_row_away(app):
    app.press("Ctrl+T")
    click_heading(app, 2)
    shown = [float(cell) for cell in cells_of(app, 2) if cell != "hidden"]
    assert shown == sorted(shown)
    assert set(cells_of(app, 2)[len(shown) :]) == set(cells_of(app, 4)[len(shown) :]) == {"hidden"}


def test_a_classifier_says_which_rows_it_gets_right(app):
    app.paste("x,pet\n0,cat\n1,cat\n1.5,dog\n2,cat\n8,dog\n9,dog\n10,dog\n2,cat\n")
    app.press("Ctrl+T")
    click_heading(app, 4)
    assert [cells_of(app, section)[0] for section in (1, 2, 3)] == ["1.5", "dog", "cat"]
    assert cells_of(app, 4) == ["no", *["yes"] * 7]


def test_a_row_without_a_class_can_be_added_to_drawn_points(app):
    app.push("Classification")
    app.press("Ctrl+T")
    count = len(app.scene.data.table)
    app.push("Add a row")
    assert len(app.scene.data.table) == count + 1
    assert app.find("A").isChecked()


def test_keys_and_cells_that_are_no_numbers_show_as_the_file_had_them(launch):
    zips, rooms, key = ["00501", "02134", "90210", "10001"], ["1", "4+", "NA", "3"], 123456789012345670
    text = "zip,rooms,key,x,y\n" + "".join(f"{zips[at]},{rooms[at]},{key + at},{at}.50,{at}.7\n" for at in range(4))
    app = launch(scene_of(Dataset("homes", read_text(text).table)))
    app.press("Ctrl+T")
    assert [cells_of(app, section) for section in (1, 2, 3, 4)] == [
        zips,
        ["1", "4+", "", "3"],
        [str(key + at) for at in range(4)],
        ["0.5", "1.5", "2.5", "3.5"],
    ]
    click_cell(app, 1, 2)
    app.type("4")
    app.press("Return")
    assert cells_of(app, 2) == ["1", "4", "", "3"]

"""Bringing a table in, and choosing its columns."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from linviz.analysis.evaluation.verdict import Best
from linviz.base.notices import Notice
from linviz.base.pacing import checkpoint
from linviz.files.library import example_scene, examples
from linviz.files.opening import Loaded, open_source
from linviz.gui.dialogs.import_preview import ImportPreview
from linviz.gui.documents import importing
from linviz.views.parts import held_out
from tests.gui.attendant import Answer
from tests.waiting import wait_until

LINE = "hours,score\n1,3\n2,5\n3,7\n4,9\n"
LINE_POINTS = [(1, 3), (2, 5), (3, 7), (4, 9)]


@pytest.fixture
def file(tmp_path):
    (tmp_path / "line.csv").write_text(LINE)
    return tmp_path / "line.csv"


def points(app):
    return [place[:2] for _, place in sorted(app.rows.items())]


def test_an_opened_table_is_fitted_as_it_is_and_edits_can_be_reverted(app, file):
    app.will_answer(file)
    app.choose("File", "Open")
    assert points(app) == LINE_POINTS
    assert app.curve == pytest.approx(1 + 2 * np.linspace(*app.limits()[:2], 100))
    assert app.window.windowTitle() == "line.csv – linviz"
    assert app.find("Select").isChecked()
    app.click(app.at(1.5, 8))
    assert points(app) == LINE_POINTS
    assert not app.window.data_panel.edited.isVisible()
    app.drag(app.at(2, 5), app.at(2, 8))
    assert points(app)[1] == pytest.approx((2, 8), abs=0.05)
    assert app.window.data_panel.edited.isVisible()
    app.push("Revert")
    assert points(app) == LINE_POINTS
    assert not app.window.data_panel.edited.isVisible()
    assert file.read_text() == LINE


def test_a_dropped_table_follows_across_tasks_and_the_drawn_points_wait(app, file):
    app.click(app.at_share(0.15, 0.1))
    drawn = app.rows
    app.drop(file)
    app.push("Clustering")
    assert app.find("Data").currentText() == "line.csv"
    assert len(app.rows) == 4
    app.push("Regression")
    app.pick("Data", "Back to the drawn points")
    assert app.rows == drawn
    assert app.find("Add").isChecked()


def test_cells_are_pasted_and_an_empty_clipboard_is_explained(app):
    app.paste(" ")
    assert "no table" in app.banners["file"].text.text()
    app.paste(LINE.replace(",", "\t"))
    assert points(app) == LINE_POINTS
    assert not app.banners


def test_a_second_paste_of_the_same_shape_is_brought_into_view(app):
    app.paste(LINE)
    app.paste("hours,score\n101,3\n102,5\n103,7\n104,9\n")
    assert 90 < app.limits()[0] < 101


def test_target_and_features_are_chosen(app, monkeypatch):
    monkeypatch.setattr(held_out, "best_on_curve", lambda *_: Best(1, 9e9, 0))  # slow, and only for the verdict
    app.pick("Data", examples()["penguins"].title)
    app.push("Target")
    app.push("Predict island")
    assert app.drawn().frame.title.startswith("island")
    app.push("none")
    assert "feature" in app.notes()
    features = app.window.data_panel.columns.list
    for name in ("bill_length_mm", "body_mass_g"):
        box = features.visualRect(features.model().index(features.model().terms.index((name,))))
        app.place_of(features)
        app.click(features.viewport().mapTo(app.window, QPoint(box.left() + 10, box.center().y())))
    assert (app.drawn().frame.x.label, app.drawn().frame.y.label) == ("bill_length_mm", "body_mass_g")


def test_a_search_does_not_hide_the_next_tables_features(app, file):
    file.write_text("a,b,c,d,e,f,g,h,y\n1,2,3,4,5,6,7,8,9\n2,1,4,3,6,5,8,7,1\n")
    columns = app.window.data_panel.columns
    app.pick("Data", examples()["diabetes"].title)
    columns.search.setText("bmi")
    assert columns.list.rows.terms == [("bmi",)]
    app.push("Target")
    app.push("Predict bp")  # the same table keeps its search
    assert columns.list.rows.terms == [("bmi",)]
    app.drop(file)
    assert (columns.count.text(), columns.list.rows.terms) == ("8 terms", [(name,) for name in "abcdefgh"])


def test_the_preview_takes_overrides(app, tmp_path):
    (tmp_path / "odd.csv").write_text("x;y\n1;1,200\n2;-200\n3;3,400\n4;4,100\n")
    app.will_answer(tmp_path / "odd.csv")
    app.choose("File", "Import a table")
    preview = app.window.findChild(ImportPreview)
    app.pick("Decimal mark", "point")
    assert preview.table.item(1, 1).text() == "1200"
    app.pick("Decimal mark", "comma")
    app.push(preview.missing)
    app.type("-200")
    assert [preview.table.item(row, 1).text() for row in (1, 2)] == ["1.2", ""]
    app.push("Import")
    assert points(app) == [(1, 1.2), (3, 3.4), (4, 4.1)]


def test_codes_that_became_missing_can_be_kept_in_the_preview(app, tmp_path):
    (tmp_path / "codes.csv").write_text("x,y\n1,3\n2,-999\n3,7\n4,9\n5,-999\n6,13\n7,15\n")
    app.drop(tmp_path / "codes.csv")
    assert points(app) == [(1, 3), (3, 7), (4, 9), (6, 13), (7, 15)]
    assert "Keep codes" in app.notices
    app.push("Review…")
    app.push("Keep codes such as -999 as numbers")
    app.push("Import")
    assert (2, -999) in points(app)


def test_a_cell_that_was_set_aside_is_named_in_the_preview(app, tmp_path):
    (tmp_path / "typo.csv").write_text("x,y\n" + "".join(f"{at},{at}\n" for at in range(30)) + "30,3o\n31,31\n")
    app.drop(tmp_path / "typo.csv")
    assert "3o" in app.window.findChild(ImportPreview).notices.toPlainText()
    app.push("Import")
    assert not app.notices
    assert "1 row is skipped" in app.window.data_panel.skipped.text()


def test_what_lay_beyond_the_preview_is_said_in_a_notice_and_can_be_reviewed(app, tmp_path):
    (tmp_path / "late.csv").write_text("x,y\n" + "".join(f"{at},{at}\n" for at in range(30_000)) + "30,3o\n31,31\n")
    app.drop(tmp_path / "late.csv")
    app.push("Import")
    assert "3o" in app.notices
    assert "the kind “text” for “y”" in app.notices
    rows = app.rows
    app.push("Review…")
    app.pick("Kind of y", "text")
    app.push("Cancel")
    assert app.rows == rows


def test_a_file_that_cannot_be_read_leaves_the_scene_alone(app, tmp_path):
    scene = app.scene
    (tmp_path / "empty.csv").touch()
    for name in ("empty", "absent"):
        app.drop(tmp_path / f"{name}.csv")
        assert name in app.banners["file"].text.text()
    assert app.scene is scene


def test_a_table_from_the_command_line_can_arrive_after_the_window(app, file):
    app.window.importer.load(file, lambda: Loaded(open_source(str(file)), 0, (Notice("example", "Mind this."),)))
    app.settle()
    assert points(app) == LINE_POINTS
    assert app.notices == "Mind this."


def test_a_slow_load_leaves_the_window_alive_and_can_be_cancelled(app, file, monkeypatch):
    stopped = threading.Event()

    def read_for_ever(*_):
        try:
            wait_until(lambda: checkpoint(done=0.25))
        finally:
            stopped.set()

    monkeypatch.setattr(importing, "read_table", read_for_ever)
    app.is_hurried = True
    app.drop(file)
    app.wait_until(lambda: "line.csv… 25%" in app.banners["loading"].text.text())
    app.type("-")
    app.wait_until(lambda: app.number("Degree") == "8")
    app.push("Cancel")
    app.wait_until(stopped.is_set)
    app.settle()
    assert (app.banners, app.scene.data.title) == ({}, app.find("Data").currentText())
    assert app.scene.data.recipe


def test_edits_to_a_table_are_asked_about_before_another_replaces_it(app, file):
    app.paste("x,y\n0,3\n1,5\n2,7\n")
    app.drag(app.at(1, 5), app.at(0.5, 5))
    scene = app.scene
    app.will_answer(Answer.Cancel)
    app.drop(file)
    assert app.scene is scene


def test_the_drawn_points_come_back_with_their_model(app, file):
    curve = app.curve
    app.drop(file)
    app.pick("Data", "Back to the drawn points")
    assert app.curve == pytest.approx(curve)


def test_an_example_starts_on_the_plainest_model(app):
    app.pick("Model", "Lasso")
    app.pick("Data", examples()["diabetes"].title)
    assert app.find("Model").currentText() == "Least squares"
    app.push("Reduction")
    app.pick("Data", examples()["iris"].title)
    assert (app.scene.task, app.scene.data.title) == ("projection", examples()["iris"].title)


def test_the_split_columns_on_offer_do_not_depend_on_when_cells_were_edited(app, launch):
    app.paste("x,y\n0,3\n1,5\n0,7\n1,9\n")
    app.drag(app.at(1, 5), app.at(0.5, 5))
    offered = app.find("Split column").count()
    assert launch(app.scene).find("Split column").count() == offered == 2


def test_a_target_of_classes_has_no_transform(app):
    app.paste("x,y\n1,0\n2,1\n3,0\n4,1\n5,1\n")
    for task, offered in (("Regression", True), ("Classification", False), ("Regression", True)):
        app.push(task)
        assert app.window.data_panel.columns.form.isVisible() == offered


def test_a_refused_split_column_gives_way_to_the_real_one(app):
    app.paste("x,y\n1,0\n2,1\n3,0\n4,1\n5,1\n")
    app.pick("Split column", "By “y”")
    assert "is the target" in app.toast
    assert app.find("Split column").currentText() == "By shares"


def test_the_names_of_points_come_back_with_their_table(launch):
    app = launch(example_scene("weather"))
    app.unfold(app.window.data_panel.more)
    app.pick(app.window.data_panel.source, "Noisy sine")
    app.press("Ctrl+Z")
    assert app.find("Point names").isVisible()

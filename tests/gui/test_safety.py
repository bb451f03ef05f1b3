"""Nothing is lost, no key goes astray, and users' text disturbs nothing around it."""

import numpy as np
import pytest
from PySide6.QtGui import QTextLayout

from linviz.cli import main
from linviz.files.scenes import save_lesson
from linviz.gui.widgets import NumberField
from linviz.scene.edits import set_display
from linviz.scene.scene import Lesson, LessonStep
from linviz.scene.sources import opening_scene
from tests.gui.attendant import Answer
from tests.gui.driver import svg_texts
from tests.scenes import lesson_of, scene_with

TABLE = "x,y\n1,2\n2,3\n3,5\n4,4\n"


@pytest.fixture
def table(app, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(TABLE)
    app.drop(path)
    app.wait_until(lambda: app.scene.data.title == path.name)
    return path


def test_no_export_replaces_the_open_table_under_any_of_its_names(app, table):
    other_name = table.with_name("other-name.csv")
    other_name.hardlink_to(table)
    for path in (table, other_name):
        app.will_answer(path)
        app.choose("Export", "Coefficients")
        assert "would be lost" in app.banners["file"].text.text()
    assert table.read_text() == TABLE


def test_a_cancelled_open_says_nothing_of_the_other_file(app, table):
    other = table.with_name("other.csv")
    other.write_text("a,a\n1,2\n2,3\n3,3\n")
    app.drag(app.at_row(1), app.at_share(0.5, 0.2))
    assert app.scene.data.original is not None
    for answer, title in ((Answer.Cancel, table.name), (Answer.Discard, other.name)):
        app.will_answer(answer)
        app.drop(other)
        app.wait_until(lambda: not app.attendant.replies)
        assert app.scene.data.title == app.window.preferences.recent_files[0].name == title
        assert bool(app.notices) == (title == other.name)


def test_a_scene_with_an_unknown_view_is_refused(app, tmp_path):
    scene, path = app.scene, tmp_path / "talk.linviz"
    save_lesson(lesson_of(set_display(opening_scene(), views=("pie",))), path)
    app.drop(path)
    app.wait_until(lambda: app.banners)
    assert "unknown view, “pie”" in app.banners["file"].text.text()
    assert app.scene == scene


def test_enter_hands_the_keys_back(app):
    app.enter("Penalty λ", "3")
    assert not app.find("Penalty λ", NumberField).hasFocus()
    field = app.window.model_panel.readouts.inputs
    app.push(field)
    app.type("0.5")
    app.press("Return", "Ctrl+Z")
    app.type("p")
    assert (field.text(), app.value("Penalty λ"), len(app.scene.display.pins)) == ("0.5", 1e-5, 1)


def test_an_equation_with_right_to_left_names_reads_from_left_to_right(launch):
    names = ("גיל", "دخل الأسرة", "שטח")
    a, b, c = np.random.default_rng(0).normal(size=(3, 9))
    app = launch(scene_with(dict(zip(names, (a, b, c), strict=True)) | {"y": 1 + 2 * a - 3 * b + 4 * c}))
    text = app.window.model_panel.equation.text.text()
    layout = QTextLayout(text)
    layout.beginLayout()
    line = layout.createLine()
    layout.endLayout()
    parts = ("1", "2", names[0], "−", "3", names[1], "4", names[2])
    places = [line.cursorToX(text.index(part) + len(part) // 2)[0] for part in parts]
    assert places == sorted(places)


@pytest.mark.parametrize(("model", "view"), [("lasso", "path"), ("ridge", "coefficients"), ("softmax", "data")])
def test_control_characters_leave_an_svg_well_formed(qapp, tmp_path, model, view):
    target = ["\x02no", "\x03yes"] * 2 if model == "softmax" else [1, 3, 2, 6]
    scene = scene_with({"a\x1bb": [1, 2, 3, 5], "c\x00": [2, 1, 4, 3], "y\x07": target}, model)
    source, figure = tmp_path / "talk.linviz", tmp_path / "figure.svg"
    save_lesson(Lesson((LessonStep(scene, "Title\x08", "Caption\x0c"),)), source)
    assert main(["render", str(source), "--view", view, "--out", str(figure)]) == 0
    assert any("a\ufffdb" in text for text in svg_texts(figure) if text)

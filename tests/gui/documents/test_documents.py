"""Saving and opening, and never losing work."""

import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from linviz.base.notices import Refusal
from linviz.files.autosave import abandoned
from linviz.files.scenes import load_lesson, save_lesson
from linviz.gui.dialogs.gallery import Gallery
from linviz.gui.documents import autosaving, documents
from linviz.gui.preferences import data_folder
from linviz.scene.sources import opening_scene
from tests.gui.attendant import Answer
from tests.scenes import lesson_of, scene_with

CRASH = """
import os, pathlib, sys
from linviz.files.autosave import Autosave
from linviz.files.scenes import load_lesson
autosave = Autosave(pathlib.Path(sys.argv[1]))
autosave.save(load_lesson(pathlib.Path(sys.argv[2])), None)
os._exit(1)
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "mine.linviz"


@pytest.fixture
def edited(app):
    app.click(app.at_share(0.15, 0.1))
    return app


def test_a_saved_scene_opens_as_it_was_and_is_listed_as_recent(edited, launch, file):
    app, rows = edited, edited.rows
    assert "•" in app.window.windowTitle()
    app.will_answer(file.with_suffix(""))
    app.press("Ctrl+S")
    assert app.window.windowTitle() == "mine.linviz – linviz"
    app.type("-")
    app.press("Ctrl+S")
    curve = app.curve

    app = launch()
    app.choose("File", "Open recent", "mine.linviz")
    assert (app.rows, app.number("Degree")) == (rows, "8")
    assert app.curve == pytest.approx(curve)
    assert not app.find("Undo").isEnabled()


def test_unsaved_points_are_asked_about(edited, file):
    app, rows = edited, edited.rows
    app.will_answer(Answer.Cancel)
    app.press("Ctrl+N")
    app.will_answer(Answer.Save, lambda dialog: dialog.reject())
    app.press("Ctrl+Q")
    assert app.rows == rows
    assert app.window.isVisible()
    scene = app.scene
    app.will_answer(Answer.Save, file)
    app.press("Ctrl+N")
    assert load_lesson(file) == lesson_of(scene)
    assert (app.scene.data.title, app.rows) == ("My points", {})


def test_discarding_on_the_way_out_closes_the_window(edited):
    edited.will_answer(Answer.Discard)
    edited.press("Ctrl+Q")
    assert not edited.window.isVisible()


def test_a_turned_knob_is_not_worth_a_question(app):
    app.type("-")
    app.press("Ctrl+N")
    assert app.number("Degree") != "8"
    app.press("Ctrl+Z")
    assert app.number("Degree") == "8"


def table_scene():
    return scene_with({"u": [1, 2, 3, 4, 5, 6], "y": [2, 3, 5, 4, 7, 9]})


def write_a_formula(app):
    line = app.window.data_panel.columns.formula
    line.setFocus()
    line.selectAll()
    app.type("y ~ log(u)")
    app.press("Return")
    app.canvas().setFocus()


def exclude_a_row(app):
    app.click(app.at_row(2))
    app.type("x")


@pytest.mark.parametrize("change", [write_a_formula, exclude_a_row, lambda app: app.type("p")])
def test_any_effort_is_asked_about_or_can_be_undone(launch, file, change):
    app = launch(table_scene())
    save_lesson(lesson_of(app.scene), file)
    change(app)
    app.press("Ctrl+3")
    scene = app.scene
    for ask in (lambda: app.press("Ctrl+N"), lambda: app.drop(file), lambda: app.press("Ctrl+Q")):
        app.will_answer(Answer.Cancel)
        ask()
        assert (app.scene, app.attendant.replies) == (scene, [])
    for replace in (lambda: app.paste("a,b\n1,2\n2,4\n3,5\n"), lambda: app.pick("Data", "Back to the drawn points")):
        replace()
        assert app.scene != scene
        assert "•" in app.window.windowTitle()
        app.press("Ctrl+Z")
        assert app.scene == scene


@pytest.mark.parametrize("start", [opening_scene, table_scene])
def test_visiting_other_tasks_is_no_change(launch, start):
    app = launch(start())
    for key in "3421":
        app.press(f"Ctrl+{key}")
        assert "•" not in app.window.windowTitle()
    app.push("Clustering")
    app.press("Ctrl+Q")
    assert not app.window.isVisible()


def pressing(text):
    return lambda box: next(one for one in box.buttons() if one.text().startswith(text)).click()


def test_save_asks_before_it_overwrites_what_something_else_wrote(edited, file):
    app, theirs, copy = edited, lesson_of(table_scene()), file.with_name("copy.linviz")
    app.will_answer(file)
    app.press("Ctrl+S")
    save_lesson(theirs, file)
    app.type("-")
    app.will_answer(Answer.Save, Answer.Cancel)
    app.press("Ctrl+Q")
    assert app.window.isVisible()
    app.will_answer(pressing("Save under another name"), copy)
    app.press("Ctrl+S")
    assert (load_lesson(file), load_lesson(copy)) == (theirs, lesson_of(app.scene))
    save_lesson(theirs, copy)
    app.will_answer(pressing("Overwrite"))
    app.press("Ctrl+S", "Ctrl+S")
    assert load_lesson(copy) == lesson_of(app.scene)


def test_reopening_the_file_shows_what_was_saved_on_the_way(edited, file):
    app = edited
    app.will_answer(file)
    app.press("Ctrl+S")
    app.type("-")
    app.will_answer(Answer.Save)
    app.drop(file)
    assert app.number("Degree") == "8"


def test_save_as_replaces_no_table(app, tmp_path):
    text, opened, other, link = "x,y\n1,2\n2,3\n3,5\n", *(tmp_path / name for name in ("a.csv", "b.csv", "a.linviz"))
    opened.write_text(text)
    other.write_text(text)
    link.hardlink_to(opened)
    app.drop(opened)
    for path in (opened, other, link):
        app.will_answer(path)
        app.press("Ctrl+Shift+S")
        assert "would be lost" in app.banners["file"].text.text()
        assert path.read_text() == text
    app.will_answer(tmp_path / "talk v1.2")
    app.press("Ctrl+Shift+S")
    assert load_lesson(tmp_path / "talk v1.2.linviz") == lesson_of(app.scene)


def test_a_failing_autosave_warns_and_is_tried_until_it_works(launch, monkeypatch):
    monkeypatch.setattr(autosaving, "AUTOSAVE_AFTER_MS", 0)
    monkeypatch.setattr(autosaving, "RETRY_AFTER_MS", 20)
    app, folder = launch(), data_folder() / "autosave"
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.write_text("a file in the folder's place")
    app.click(app.at_share(0.15, 0.1))
    app.wait_until(lambda: app.banners)
    assert "unsaved work is not protected" in app.banners["autosave"].text.text()
    folder.unlink()
    app.wait_until(lambda: not app.banners)
    assert list(folder.glob("*/record.json"))


def test_a_failed_save_says_so_and_keeps_the_file_and_the_window(edited, file, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    app = edited
    app.will_answer(file)
    app.press("Ctrl+S")
    saved = file.read_bytes()
    app.type("-")
    monkeypatch.setattr("os.fsync", full_disk)
    app.will_answer(Answer.Save)
    app.press("Ctrl+Q")
    assert "No space left" in app.banners["file"].text.text()
    assert app.window.isVisible()
    assert "•" in app.window.windowTitle()
    assert file.read_bytes() == saved


def test_a_damaged_or_foreign_scene_leaves_the_current_one_alone(edited, file):
    app, scene = edited, edited.scene
    save_lesson(lesson_of(scene), file)
    for content in (file.read_bytes()[:-20], b'{"format": "other"}', b"\xff\x00"):
        file.write_bytes(content)
        app.drop(file)
        assert "mine.linviz" in app.banners["file"].text.text()
        app.push(app.find("Close", within=app.banners["file"]))
        assert not app.banners
    assert app.scene is scene


def test_unsaved_work_is_kept_on_disk_until_it_is_saved(launch, file, monkeypatch):
    monkeypatch.setattr(autosaving, "AUTOSAVE_AFTER_MS", 0)
    app, folder = launch(), data_folder() / "autosave"
    app.click(app.at_share(0.15, 0.1))
    app.wait_until(lambda: list(folder.glob("*/record.json")))
    assert not abandoned(folder), "a second window must leave this one's work alone"
    app.will_answer(file)
    app.press("Ctrl+S")
    app.wait_until(lambda: not list(folder.iterdir()))


def test_work_is_offered_back_after_a_crash(edited, launch, file):
    rows, folder = edited.rows, data_folder() / "autosave"
    save_lesson(lesson_of(edited.scene), file)
    subprocess.run([sys.executable, "-c", CRASH, folder, file], check=False)

    app = launch()
    assert "unsaved work" in app.banners["recovery"].text.text()
    app = launch()  # an offer that was not answered stands
    app.push("Restore it")
    assert app.rows == rows
    assert "•" in app.window.windowTitle()
    assert not app.banners
    assert not abandoned(folder)


def test_a_bundled_lesson_opens_from_the_gallery(app):
    app.push("Lessons")
    shelf = app.window.findChild(Gallery).tabs.currentWidget()
    title = shelf.item(1).text().partition(". ")[2]
    app.click(shelf.viewport().mapTo(shelf.window(), shelf.visualItemRect(shelf.item(1)).center()), top=shelf.window())
    assert app.window.windowTitle() == f"{title} – linviz"
    assert app.window.lesson_bar.isVisible()


@pytest.fixture
def slow_disk(monkeypatch):
    """Every scene counts as large, and no save begins before `is_ready` is set."""

    def save(lesson, path):
        assert disk.is_ready.wait(20)
        if disk.is_full:
            raise Refusal("The disk is full.")
        save_lesson(lesson, path)

    disk = SimpleNamespace(is_ready=threading.Event(), is_full=False)
    monkeypatch.setattr(documents, "QUICK_CELLS", 0)
    monkeypatch.setattr(documents, "save_lesson", save)
    return disk


def test_an_edit_during_a_long_save_stays_unsaved(edited, file, slow_disk):
    app, scene = edited, edited.scene
    app.will_answer(file)
    app.press("Ctrl+S")
    assert app.toast == "Saving mine.linviz…"
    app.type("-")
    assert not file.exists()
    slow_disk.is_ready.set()
    app.wait_until(lambda: app.window.windowTitle() == "mine.linviz • – linviz")
    assert load_lesson(file) == lesson_of(scene)
    assert app.number("Degree") == "8"


def test_a_second_save_during_a_long_one_spares_what_something_else_wrote(edited, file, monkeypatch):
    app, theirs, may_go_on = edited, lesson_of(table_scene()), threading.Event()
    monkeypatch.setattr(documents, "QUICK_CELLS", 0)
    app.window.documents._writer.write(lambda: may_go_on.wait(20), lambda: None, print)  # such as a long autosave
    app.will_answer(file)
    app.press("Ctrl+S")
    save_lesson(theirs, file)
    asked = []
    app.will_answer(lambda box: (asked.append(box.text()), box.reject()))
    app.press("Ctrl+S")
    may_go_on.set()
    assert "changed by another window" in asked[0]
    app.wait_until(lambda: "file" in app.banners)
    assert "Nothing was saved" in app.banners["file"].text.text()
    assert load_lesson(file) == theirs


@pytest.mark.parametrize("leave", ["Ctrl+Q", "Ctrl+N"])
@pytest.mark.parametrize("is_full", [False, True])
def test_leaving_waits_for_the_last_of_two_long_saves(edited, file, slow_disk, leave, is_full):
    app, slow_disk.is_full = edited, is_full
    app.will_answer(file)
    app.press("Ctrl+S")
    app.type("-")
    app.press("Ctrl+S")
    scene = app.scene
    threading.Timer(0.3, slow_disk.is_ready.set).start()
    app.press(leave)
    assert (app.window.isVisible() and app.scene == scene) == is_full
    if is_full:
        assert "Nothing was saved" in app.banners["file"].text.text()
        assert "•" in app.window.windowTitle()
    else:
        assert load_lesson(file) == lesson_of(scene)


def test_a_failed_autosave_is_reported_only_while_its_window_lives(launch, monkeypatch):
    def fail(*_):
        has_begun.set()
        assert may_end.wait(20)
        raise Refusal("Cannot autosave.")

    has_begun, may_end = threading.Event(), threading.Event()
    monkeypatch.setattr(autosaving, "AUTOSAVE_AFTER_MS", 0)
    monkeypatch.setattr(autosaving.Autosave, "save", fail)
    app = launch()
    app.type("-")
    app.wait_until(has_begun.is_set)
    may_end.set()
    app = launch()  # closes the first window before it has heard
    assert not app.banners
    app.type("-")
    app.wait_until(lambda: app.banners)
    assert app.banners["autosave"].text.text().endswith("Cannot autosave.")


@pytest.mark.qt_no_exception_capture
def test_the_window_can_be_closed_after_a_save_has_crashed(launch, file, monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(documents, "save_lesson", fail)
    app = launch()
    app.click(app.at_share(0.15, 0.1))
    app.will_answer(file)
    with pytest.raises(MemoryError):
        app.window.documents.save()
    assert "Nothing was saved" in app.banners["file"].text.text()
    app.will_answer(Answer.Discard)
    assert app.window.documents.may_close()

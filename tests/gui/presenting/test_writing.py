"""Questions, arrows, the pen, speaker notes, and what is printed."""

import json
import os
import subprocess
import sys

import msgspec
import pytest
from PIL import Image, ImageChops, ImageSequence
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from linviz.catalog.common import DEGREE
from linviz.cli import main
from linviz.files.autosave import Abandoned, Record
from linviz.gui.documents import autosaving
from linviz.gui.plots.plot import Plot
from linviz.gui.preferences import data_folder
from linviz.gui.printing.markup import pixels_of
from linviz.gui.printing.page import Figure, lesson_pages
from linviz.gui.printing.page_painter import PagePainter
from linviz.scene.edits import set_display
from linviz.scene.history import Work
from linviz.scene.scene import Action, Annotation, Lesson, LessonStep
from linviz.scene.sources import opening_scene
from linviz.views.marks import Arrow, Line, Text
from tests.scenes import configured

QUESTION = LessonStep(opening_scene(), "Guess", r"Sketch $\hat y$ for $5.", hide=("fit",), answer="So.", notes="Wait.")
SWEEP = LessonStep(configured(opening_scene(), degree=1), "Freedom", "", ("degree",), Action("sweep", "degree", 3))
LESSON = Lesson((QUESTION, SWEEP), "A lesson")


def test_arrow_keys_turn_a_question_into_its_answer_and_wipe_the_ink(launch):
    app = launch(Work.of(LESSON))
    app.press("F5")
    caption, error = app.window.lesson_bar.caption, app.window.slide_foot.errors["train"][1]
    assert [type(piece) for piece in caption.pieces] == [str, bytes, str]
    assert (app.drawn().all(Line), error.text()) == ([], "?")
    assert not app.window.slide_show.speaker.isVisible()
    app.type("i")
    app.drag(QPoint(700, 200), QPoint(800, 200))
    assert app.shows("accent", QPoint(750, 200))
    app.press("Right")
    assert (caption.text(), error.text()) == ("So.", "0.13")
    assert app.drawn().all(Line, color="fit", width=3.0)
    app.press("Return")
    assert app.window.lesson_bar.title.text() == "Freedom"
    assert not app.shows("accent", QPoint(750, 200))
    app.press("Left")
    assert error.text() == "?"


def test_an_arrow_is_drawn_into_the_step_and_no_change_is_dropped_unasked(launch):
    app = launch(Work.of(LESSON, 1))
    app.choose("Lessons", "Edit the lesson")
    app.type("m")
    app.drag(app.at(0.8, 1), app.at(0.3, 0))
    QTest.keyClicks(app.window.annotator.form.text, "here")
    QTest.keyClick(app.window.annotator.form.text, Qt.Key.Key_Return)
    app.settle()
    assert app.drawn().one(Arrow).end == pytest.approx((0.3, 0), abs=0.03)
    assert app.drawn().all(Text, text="here")
    assert [one.text for one in app.session.work.lesson.steps[1].scene.display.annotations] == ["here"]

    app.wheel(app.at_share(0.5, 0.5, "error"), 2)
    zoomed = app.limits("error")
    assert app.window.lesson_editor.update_step.isVisible()
    app.will_answer(lambda box: app.find("Update the step", within=box).click())
    app.press("PgUp")
    app.press("PgDown", "PgDown")
    assert app.limits("error") == pytest.approx(zoomed)


def test_paper_has_the_question_before_its_answer_and_the_end_of_each_action(qapp):
    question, answer, swept = lesson_pages(LESSON.steps)()
    assert (question.foot.numbers[1][:2], answer.foot.numbers[1][:2]) == (("train RMSE", "?"), ("train RMSE", "0.13"))
    assert (answer.caption, swept.foot.numbers[0][:2]) == (("So.",), ("Degree", "3"))
    assert swept.context.start.scene.settings[DEGREE] == 1


def test_the_plots_hold_still_on_paper_when_the_answer_is_longer_than_its_question(qapp):
    step, tops = LessonStep(opening_scene(), "Guess", "Why?", answer="Because. " * 25), []
    for page in lesson_pages([step])():
        with PagePainter(Figure(1024, 768)) as page_painter:
            page_painter.lay_out(page)
            tops.append(min(item.y() for item in page_painter.scene().items() if isinstance(item, Plot)))
    assert tops[0] == tops[1]


def test_a_sweep_is_a_frame_for_each_value(qapp, tmp_path, monkeypatch):
    painted, paint = [], PagePainter.image
    monkeypatch.setattr(PagePainter, "image", lambda *arguments: painted.append(paint(*arguments)) or painted[-1])
    options = f"--degree 1 --play degree=3 --view data --size 300x200 --out {tmp_path / 'sweep.gif'}"
    assert main(["render", "anscombe", *options.split()]) == 0
    with Image.open(tmp_path / "sweep.gif") as animation:
        assert (animation.n_frames, animation.size, animation.convert("RGB").getpixel((0, 0))) == (
            3,
            (300, 200),
            (255, 255, 255),
        )
        for frame, picture in zip(ImageSequence.Iterator(animation), reversed(painted), strict=True):
            apart = ImageChops.difference(frame.convert("RGB"), pixels_of(picture).convert("RGB"))
            assert max(high for _, high in apart.getextrema()) < 16  # no trail of an earlier frame


@pytest.mark.parametrize(("left", "expected"), [(800, "projector"), (0, "None")])
def test_notes_find_a_second_screen_but_not_a_mirror(tmp_path, left, expected):
    places = {"laptop": 0, "projector": left}
    screens = [{"name": name, "x": x, "y": 0, "width": 800, "height": 600} for name, x in places.items()]
    (tmp_path / "screens.json").write_text(json.dumps({"screens": screens}))
    program = (
        "from PySide6.QtGui import QGuiApplication as A; from linviz.gui.presenting.speaker_view import other_screen;"
        "a = A([]); s = other_screen(a.primaryScreen()); print(s and s.name())"
    )
    settings = os.environ | {"QT_QPA_PLATFORM": "offscreen:configfile=screens.json"}
    ran = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=settings, capture_output=True, text=True)
    assert ran.stdout.strip() == expected


def draw_a_note(app, text, view="data"):
    app.type("m")
    app.drag(app.at_share(0.8, 0.8, view), app.at_share(0.4, 0.4, view))
    QTest.keyClicks(app.window.annotator.form.text, text)
    QTest.keyClick(app.window.annotator.form.text, Qt.Key.Key_Return)
    app.settle()


def editing(launch, index=1):
    app = launch(Work.of(LESSON, index))
    app.choose("Lessons", "Edit the lesson")
    app.window.stage.canvases[0].setFocus()
    return app


@pytest.mark.parametrize("change", ["point", "zoom", "note on a plain scene"])
def test_a_new_scene_drops_no_edit_unasked(launch, change):
    if change == "point":
        app = editing(launch)
        app.click(app.at_share(0.2, 0.93))
    elif change == "zoom":
        app = editing(launch)
        app.wheel(app.at_share(0.5, 0.5), 3)
    else:
        app = launch()
        draw_a_note(app, "mine")
    work, asked = app.session.work, []
    app.will_answer(lambda box: (asked.append(box.text()), box.reject()))
    app.choose("File", "New")
    assert (asked, app.session.work) == (["Save your changes first?"], work)


def test_the_autosave_keeps_the_step_beside_the_scene_that_is_being_set_up(launch, monkeypatch):
    monkeypatch.setattr(autosaving, "AUTOSAVE_AFTER_MS", 0)
    app = editing(launch)
    app.type("+")
    app.wait_until(lambda: list(data_folder().glob("autosave/*/record.json")))
    (record,) = data_folder().glob("autosave/*/record.json")
    kept = Abandoned(record.parent, msgspec.json.decode(record.read_bytes(), type=Record)).load()
    assert [step.scene.settings[DEGREE] for step in kept.steps[1:]] == [1, 2]


def test_a_step_that_was_tried_is_stored_with_its_action_still_to_come(launch):
    app = editing(launch)
    app.push("▶ Click")
    app.press("PgDown")
    app.window.stage.canvases[0].setFocus()
    app.type("]")
    turned = app.scene.settings
    app.push("Update the step")
    assert (turned[DEGREE], app.session.work.lesson.steps[1].scene.settings) == (3, turned.set(DEGREE, 1))


def test_a_note_on_the_scene_for_the_next_step_goes_to_that_step(launch):
    app = editing(launch)
    draw_a_note(app, "first")
    app.window.stage.canvases[0].setFocus()
    app.type("+")
    draw_a_note(app, "second", "error")
    app.push("Add this scene")
    notes = [[one.text for one in step.scene.display.annotations] for step in app.session.work.lesson.steps]
    assert notes == [[], ["first"], ["second"]]


def test_a_plot_that_waits_for_the_answer_takes_no_arrow(launch):
    app = editing(launch, 0)
    app.type("m")
    app.drag(app.at_share(0.8, 0.8, "error"), app.at_share(0.4, 0.4, "error"))
    assert not app.scene.display.annotations
    assert "play the click first" in app.toast


def test_a_note_that_the_click_removes_has_its_page(qapp):
    scene = set_display(opening_scene(), annotations=(Annotation((0.5, 0), text="Look here", when="before"),))
    assert [page.context.is_played for page in lesson_pages([LessonStep(scene)])()] == [False, True]

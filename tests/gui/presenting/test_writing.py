"""Questions, arrows, the pen, speaker notes, and what is printed."""

import json
import os
import subprocess
import sys

import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from linviz.catalog.common import DEGREE
from linviz.cli import main
from linviz.gui.plots.plot import Plot
from linviz.gui.printing.page import Figure, lesson_pages
from linviz.gui.printing.sheet import Sheet
from linviz.scene.history import Work
from linviz.scene.scene import Action, Lesson, LessonStep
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
        with Sheet(Figure(1024, 768)) as sheet:
            sheet.lay_out(page)
            tops.append(min(item.y() for item in sheet.scene().items() if isinstance(item, Plot)))
    assert tops[0] == tops[1]


def test_a_sweep_is_a_frame_for_each_value(qapp, tmp_path):
    options = f"--degree 1 --play degree=3 --view data --size 300x200 --out {tmp_path / 'sweep.gif'}"
    assert main(["render", "anscombe", *options.split()]) == 0
    with Image.open(tmp_path / "sweep.gif") as film:
        assert (film.n_frames, film.size, film.convert("RGB").getpixel((0, 0))) == (3, (300, 200), (255, 255, 255))


@pytest.mark.parametrize(("left", "expected"), [(800, "projector"), (0, "None")])
def test_notes_find_a_second_screen_but_not_a_mirror(tmp_path, left, expected):
    places = {"laptop": 0, "projector": left}
    screens = [{"name": name, "x": x, "y": 0, "width": 800, "height": 600} for name, x in places.items()]
    (tmp_path / "screens.json").write_text(json.dumps({"screens": screens}))
    program = (
        "from PySide6.QtGui import QGuiApplication as A; from linviz.gui.presenting.screens import screen_beside;"
        "a = A([]); s = screen_beside(a.primaryScreen()); print(s and s.name())"
    )
    settings = os.environ | {"QT_QPA_PLATFORM": "offscreen:configfile=screens.json"}
    ran = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=settings, capture_output=True, text=True)
    assert ran.stdout.strip() == expected

"""A lesson as one web page, written by the window or the command and read in a browser."""

import json
import re
from base64 import b64decode
from io import BytesIO

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from linviz.cli import main
from linviz.controls.sliders import slider_of
from linviz.files.scenes import save_lesson
from linviz.gui.printing import web_page
from linviz.gui.printing.figures import figure_image
from linviz.gui.printing.page import Figure, Page
from linviz.scene.edits import choose_model, set_display
from linviz.scene.history import Work
from linviz.scene.scene import Action, Choice, Exercise, Goal, Lesson, LessonStep
from linviz.scene.sources import opening_scene
from linviz.worker.scheduler import Pending
from tests.gui.browser import chromium
from tests.gui.driver import pixels
from tests.scenes import configured

MARKUP = "</script><img src=x onerror=alert(1)>"
SCENE = set_display(configured(opening_scene(), degree=1), views=("data",))
SWEEP = LessonStep(SCENE, "Turn", knobs=("degree",), action=Action("sweep", "degree", 7), verdict=False, notes="Psst")
CHOICE = Exercise("choice", (Choice(MARKUP, hint="Look again"), Choice("Down", correct=True)))
LESSON = Lesson(
    (
        LessonStep(SCENE, MARKUP, plots=False, page=f"- {MARKUP} $\\beta$\n\n---\n\n| Later |\n|-|\n| 1 |"),
        SWEEP,
        LessonStep(SCENE, caption="Which?", answer="Because.", plots=False, page="A", exercise=CHOICE),
        LessonStep(SCENE, plots=False, page="B", exercise=Exercise("number", value=-1.5, tolerance=0.1, hint="Lower")),
        LessonStep(SCENE, knobs=(), exercise=Exercise("goal", goals=(Goal("terms", max=1),)), ink=(((0, 0), (1, 1)),)),
    ),
    MARKUP,
)
PICTURE = "document.querySelector('section:not([hidden]) canvas').toDataURL()"


def written(tmp_path, lesson, *flags):
    save_lesson(lesson, tmp_path / "lesson.linviz")
    path = tmp_path / "page.html"
    assert main(["render", str(tmp_path / "lesson.linviz"), "--out", str(path), *flags]) == 0
    return path


def test_a_student_goes_through_the_page_by_keys_at_a_phones_width(qapp, tmp_path):
    path = written(tmp_path, LESSON)
    assert "Psst" not in path.read_text("utf-8")
    with chromium(tmp_path / "profile") as browser:
        browser.open(path, 360, 700)
        assert (browser.text.count(MARKUP), browser.value("document.title")) == (2, MARKUP)
        assert "Later" not in browser.text
        browser.press("ArrowRight")
        assert "Later" in browser.text

        browser.press("PageDown")
        browser.wait_until("document.querySelector('canvas').width > 300")
        first = browser.value(PICTURE)
        browser.press("]", "]")
        browser.wait_until(f"{PICTURE} != '{first}'")
        slide = next(one.slide for one in slider_of(SWEEP).notches if one.value == 3)
        assert re.search(rf"Degree\s+3\s+train RMSE\s+{slide.errors['train'][1]}", browser.text)
        shown = Image.open(BytesIO(b64decode(browser.value(PICTURE).partition(",")[2]))).convert("RGB")
        drawn = pixels(figure_image(Page.showing(slide).by_view()[0], Figure(600, 400, web_page.SCALE)))
        assert (np.abs(np.asarray(shown, int) - drawn).max(axis=2) > 60).mean() < 0.002
        assert browser.value("document.documentElement.scrollWidth") <= 360

        browser.press("Enter", "Enter", "1", "c")
        assert "✗ Not yet. Look again" in browser.text
        assert "Because." not in browser.text
        assert browser.text.index("Down") < browser.text.index("\nA")  # the choices are not below the fold
        browser.press("2", "c")
        assert all(text in browser.text for text in ("✓ Correct.", "Because.", MARKUP))

        browser.press("Enter", *"-1.3", "Enter")
        assert "✗ Not yet. Lower" in browser.text
        browser.value("document.activeElement.select()")
        browser.press(*"−1,45", "Enter")
        assert "✓ Correct." in browser.text

        browser.press("Enter", "Enter", "Enter")
        assert "open the lesson in linviz" in browser.text
        assert browser.value("[location.hash, document.getElementById('next').disabled]") == ["#5", True]
        assert not browser.faults


def test_a_page_without_answers_holds_none(qapp, tmp_path):
    text = written(tmp_path, Lesson(LESSON.steps[2:4]), "--no-answers").read_text("utf-8")
    assert not any(secret in text for secret in ("Because.", "Look again", 'data-correct="1"', '"-1.5"'))


def test_a_page_short_of_room_keeps_four_positions_of_a_slider(qapp, tmp_path, monkeypatch):
    monkeypatch.setattr(web_page, "PICTURE_BYTES", 0)
    data = re.search(r'json">(.*?)</script>', written(tmp_path, Lesson((SWEEP,))).read_text("utf-8"))[1]
    assert [one["value"] for one in json.loads(data)["steps"][0]["notches"]] == [1, 2, 4, 7]


def test_the_window_answers_while_it_writes_a_page_and_can_cancel_it(launch, tmp_path):
    app = launch(Work.of(Lesson((SWEEP,) * 200)))
    app.is_hurried = True
    app.will_answer(tmp_path / "long.html")
    app.choose("Export", "Web page")
    app.wait_until(lambda: "exports" in app.banners)
    app.push(app.banners["exports"].buttons["Cancel"])
    app.settle()
    assert app.toast.startswith("Cancelled")
    assert not (tmp_path / "long.html").exists()


def test_the_window_writes_the_page_that_the_command_does(launch, tmp_path):
    app = launch(Work.of(lesson := Lesson(LESSON.steps[:2])))
    app.will_answer(path := tmp_path / "window.html")
    app.choose("Export", "Web page")
    assert path.read_bytes() == written(tmp_path, lesson).read_bytes()


def test_a_switch_is_a_slider_that_waits_for_the_click_if_the_fit_is_hidden():
    slider = slider_of(LessonStep(SCENE, knobs=("standardize",), hide=("fit",)))
    shown = {one.text: dict(one.slide.context.request.settings.pairs)["standardize"] for one in slider.notches}
    assert (shown, slider.is_early) == ({"off": False, "on": True}, False)


def test_a_step_without_knobs_gets_the_main_one_unless_that_would_mislead():
    def label(scene=SCENE, **fields):
        return slider_of(LessonStep(scene, knobs=(), **fields)).label

    assert label() == "Penalty λ"
    assert label(action=Action("reveal")) == label(exercise=CHOICE) == ""
    line = choose_model(SCENE, "least-squares")
    assert (label(configured(line, degree=1)), label(configured(line, degree=3))) == ("", "Degree")


def test_sliders_share_what_room_there_is(qapp, tmp_path, monkeypatch):
    lesson = Lesson(tuple(LessonStep(configured(SCENE, degree=one), knobs=(), verdict=False) for one in (3, 5)))
    monkeypatch.setattr(web_page, "PICTURE_BYTES", budget := 130_000)
    data = json.loads(re.search(r'json">(.*?)</script>', written(tmp_path, lesson).read_text("utf-8"))[1])
    sizes = [len(one) for one in data["pictures"]]
    assert abs(sum(sizes) - budget) < max(sizes)
    assert all(web_page.FEWEST_NOTCHES < len(one["notches"]) < 9 for one in data["steps"])


def test_keys_pressed_while_an_export_is_checked_are_dropped(app):
    scene, turns = app.scene, iter(range(3))

    def check():
        if (turn := next(turns, None)) == 1:
            for key in (Qt.Key.Key_Return, Qt.Key.Key_T):
                QTest.keyClick(app.window.windowHandle(), key)
        if turn is not None:
            app.window.engine.redraw()
            raise Pending

    app.click(app.at_row(next(iter(app.rows))))
    assert app.window.exporter._is_possible("page.html", check)
    assert app.scene == scene
    app.press("Return")
    assert len(app.scene.data.table) == len(scene.data.table) + 1

"""Presenting a lesson with a clicker, and writing one."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QLabel, QLineEdit

from linviz.catalog.common import DEGREE
from linviz.files.scenes import load_lesson
from linviz.gui.fonts import TEXT_PIXELS
from linviz.gui.presenting import navigator
from linviz.gui.stage import solver_player as player
from linviz.gui.widgets import NumberField, Slider
from linviz.scene.history import Work
from linviz.scene.scene import Action, Lesson, LessonStep
from linviz.scene.sources import opening_scene
from linviz.views.marks import Points
from tests.scenes import configured
from tests.views.drawn import scene_from

LESSON = Lesson(
    (
        LessonStep(opening_scene(), "Hidden rows", "How well will it predict?", action=Action("reveal")),
        LessonStep(configured(opening_scene(), degree=1), "Freedom", "", ("degree",), Action("sweep", "degree", 5)),
        LessonStep(scene_from("outliers", "robust"), "Reweighting", action=Action("solve")),
    ),
    "A lesson",
)


@pytest.fixture
def slide(launch):
    app = launch(Work.of(LESSON))
    app.press("F5")
    return app


def title(app):
    return app.window.lesson_bar.title.text()


def test_a_slide_has_no_panels_large_text_and_only_its_knobs(slide):
    app, window = slide, slide.window
    panels = (window.menuBar(), window.top_bar, window.data_panel, window.model_panel)
    assert window.isFullScreen()
    assert not any(panel.isVisible() for panel in panels)
    texts = [one for kind in (QLabel, QLineEdit) for one in window.findChildren(kind) if one.isVisible()]
    assert {"Hidden rows", "How well will it predict?", "1 / 3"} <= {one.text().lstrip("▶ ") for one in texts}
    assert [one.text() for one in texts if one.fontInfo().pixelSize() < 18] == []
    assert app.canvas().zoom * TEXT_PIXELS >= 18
    assert [one.accessibleName() for one in window.findChildren(Slider) if one.isVisible()] == ["Penalty λ"]
    zoom = app.canvas().zoom
    app.press("Ctrl++")
    assert app.canvas().zoom > zoom
    app.press("Esc")
    assert all(panel.isVisible() for panel in panels)
    assert (window.isFullScreen(), app.canvas().zoom) == (False, 1)


def test_page_down_plays_each_action_and_then_moves_on(slide, monkeypatch):
    monkeypatch.setitem(navigator.FRAMES, "sweep", (4, 0))
    monkeypatch.setattr(player, "STEP_MS", (10**6, 10**6))
    app = slide
    app.slider("Penalty λ").setFocus()
    app.press("PgDown")
    assert (title(app), app.number("Penalty λ")) == ("Hidden rows", "10⁻⁵")
    assert app.drawn().all(Points, color="test")
    app.press("PgDown")
    assert (title(app), app.number("Degree")) == ("Freedom", "1")
    app.press("PgDown")
    app.wait_until(lambda: app.number("Degree") == "5" and not app.window.session.is_in_gesture)
    app.press("PgDown", "PgDown")
    assert app.window.stage.player.caption.text().startswith("0 of")
    app.press("PgDown", "PgDown")
    assert (title(app), app.window.ending.isVisible()) == ("Reweighting", True)
    app.press("PgUp")
    app.press("PgUp")
    assert (title(app), app.number("Degree")) == ("Freedom", "1")


def test_page_down_during_a_sweep_skips_to_its_end_which_is_one_step_of_undo(launch, monkeypatch):
    monkeypatch.setitem(navigator.FRAMES, "sweep", (4, 10**6))
    app = launch(Work.of(LESSON, 1))
    app.press("PgDown")
    assert app.number("Degree") == "2"
    app.press("PgDown")
    assert (title(app), app.number("Degree")) == ("Freedom", "5")
    app.press("Ctrl+Z")
    assert app.number("Degree") == "1"


def test_a_slide_stays_live_and_home_restores_it(slide):
    app, rows, limits = slide, slide.rows, slide.limits()
    spot = app.at_share(0.15, 0.1)
    app.click(spot)
    (added,) = app.rows.keys() - rows.keys()
    assert app.at_row(added) == spot
    assert app.shows("train", spot)
    app.wheel(spot, 2)
    app.enter("Penalty λ", "5")
    app.press("Home")
    assert (app.rows, app.limits(), app.find("Penalty λ", NumberField).text()) == (rows, limits, "10⁻⁵")


def test_the_screen_is_blanked_and_a_spotlight_follows_the_pointer(slide):
    app = slide
    for sign in "b.":
        app.type(sign)
        assert app.screen().max() == 0
        app.type(sign)
        assert app.screen().mean() > 200
    app.type("l")
    app.hover(QPoint(300, 300))
    assert app.shows("paper", QPoint(300, 300), 20)
    assert not app.shows("paper", QPoint(600, 600), 20)
    app.press("Esc")
    assert app.shows("paper", QPoint(600, 600), 20)
    assert app.window.isFullScreen()


def test_a_clicker_never_moves_on_behind_a_blank_screen(slide):
    slide.type("b")
    slide.press("PgDown")
    assert slide.screen().mean() > 200
    assert slide.scene == LESSON.steps[0].scene


def test_a_file_that_cannot_be_read_is_reported_on_the_slide(slide, tmp_path):
    slide.drop(tmp_path / "absent.csv")
    assert "absent.csv" in slide.toast


def test_a_lesson_is_written_reordered_and_saved(app, tmp_path):
    app.choose("Lessons", "Add this scene")
    editor = app.window.lesson_editor
    for field, text in (("Lesson title", "Mine"), ("Step title", " wiggles"), ("Caption", "Why?")):
        app.push(app.find(field))
        app.press("End")
        app.type(text)
    assert (title(app), app.window.lesson_bar.caption.text()) == ("Step 1 wiggles", "Why?")
    knobs = editor.form.knobs.menu()
    knobs.aboutToShow.emit()
    next(action for action in knobs.actions() if action.text() == "Degree").trigger()
    app.pick("Action", "Reveal the test rows")

    app.enter("Degree", "3")
    app.push("Add this scene")
    app.push("Add this scene")
    app.push("Delete")
    app.push("Up")
    assert [editor.steps.item(at).text() for at in range(editor.steps.count())] == ["1. Step 2", "2. Step 1 wiggles"]
    app.will_answer(tmp_path / "mine.linviz")
    app.push("Save…")
    first = LessonStep(opening_scene(), "Step 1 wiggles", "Why?", ("lambda", "degree"), Action("reveal"))
    second = LessonStep(configured(opening_scene(), degree=3), "Step 2", knobs=first.knobs)
    assert load_lesson(tmp_path / "mine.linviz") == Lesson((second, first), "Mine")


@pytest.mark.parametrize(
    ("answer", "degrees"), [("Add it as a step", [9, 8]), ("Update the step", [8]), ("The step as it was", [9])]
)
def test_saving_asks_before_a_step_is_replaced(app, tmp_path, answer, degrees):
    app.choose("Lessons", "Add this scene")
    app.canvas().setFocus()
    app.type("-")
    app.will_answer(tmp_path / "mine.linviz", lambda box: app.find(answer, within=box).click())
    app.press("Ctrl+S")
    assert [step.scene.settings[DEGREE] for step in load_lesson(tmp_path / "mine.linviz").steps] == degrees


def test_a_step_keeps_where_the_plot_looked(app):
    app.type("zz")
    limits = app.limits()
    app.choose("Lessons", "Add this scene")
    app.type("zz")
    app.press("Home")
    assert app.limits()[:2] == pytest.approx(limits[:2])

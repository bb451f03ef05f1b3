"""Solving and writing exercises, and the end of a lesson, by mouse and by keys."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from linviz.files.library import bundled_lesson
from linviz.files.scenes import load_lesson
from linviz.gui.plots.labels import PlotLabel
from linviz.gui.presenting import navigator
from linviz.scene.edits import set_display
from linviz.scene.history import Work
from linviz.scene.scene import Annotation, Choice, Exercise, Goal, Lesson, LessonStep, Repeat
from linviz.scene.sources import opening_scene
from linviz.views.marks import Handle, Line, Points
from tests.gui.driver import PLAIN
from tests.scenes import configured


def at_end(name):
    lesson = bundled_lesson(name)
    return Work.of(lesson, len(lesson.steps) - 1)


def feedback(app):
    return app.window.lesson_bar.exercise.feedback.text()


def plot_area(app):
    canvas = app.canvas()
    return canvas.plot.projection.rect.translated(QPointF(canvas.mapTo(app.window, canvas.rect().topLeft())))


def test_a_choice_by_keys_and_on_to_the_next_lesson(launch):
    app = launch(at_end("four-kinds"))
    app.press("F5")
    area, step = plot_area(app), app.session.work.step
    app.type("1c")
    assert feedback(app) == f"✗ Not yet. {step.exercise.choices[0].hint}"
    app.type("2")
    assert feedback(app).startswith("Pick")
    app.type("c")
    assert (feedback(app), app.window.lesson_bar.caption.text()) == ("✓ Correct.", step.answer)
    assert plot_area(app) == area
    app.press("Return", "Return")
    assert (app.session.work.lesson.title, app.window.isFullScreen()) == ("The weather line", True)
    assert not app.window.ending.isVisible()


def test_a_number_is_typed_from_anywhere_and_the_scene_can_be_explored(launch):
    app = launch(at_end("projection"))
    scene = app.scene
    app.press("F5")
    for typed, verdict in (("-1", "✗"), ("0.49", "✓")):
        app.type(typed)
        app.press("Return")
        assert feedback(app).startswith(verdict)
    app.press("PgDown")
    app.push("Explore this scene")
    assert (app.session.work, app.window.isFullScreen()) == (Work(scene), False)
    app.press("Ctrl+Z")
    assert app.window.lesson_bar.isVisible()


def test_a_goal_is_judged_on_the_scene_as_it_is_now(launch):
    app = launch(at_end("lasso"))
    app.push("Check")
    assert feedback(app).startswith("✗ Not yet. Terms 10")
    app.is_hurried = True
    app.enter("Penalty λ", "3000")
    assert feedback(app).startswith("Goal")
    app.is_hurried = False
    app.push("Check")
    assert feedback(app).startswith("✓ Correct. Terms 4")
    app.push("Finish")
    assert not app.window.lesson_bar.forward.isEnabled()
    app.push("Close")
    assert app.session.work == Work(opening_scene())


def test_the_own_line_shows_while_the_fit_is_hidden_and_keys_move_it(launch):
    app = launch(at_end("weather-line"))
    app.press("F5")
    assert app.drawn().all(Line, color="accent")
    assert not app.drawn().all(Line, color="fit")
    for index, best in enumerate(app.session.context.source.result().predict(np.array(app.scene.start)[:, :1])):
        app.type("h")
        while abs(gap := best - app.drawn().all(Handle)[index].y) > 0.05:
            app.press(f"Ctrl+{'Shift+' if abs(gap) > 0.4 else ''}{'Up' if gap > 0 else 'Down'}")
        handle, (halo,) = app.drawn().all(Handle)[index], app.drawn().all(Points, color="accent")
        assert (*halo.x, *halo.y) == (handle.x, handle.y)
    app.type("c")
    assert feedback(app).startswith("✓")
    assert app.drawn().all(Line, color="fit")


def test_other_data_ends_the_lesson(launch, tmp_path):
    app = launch(at_end("ridge"))
    (table := tmp_path / "mine.csv").write_text("x,y\n1,2\n2,3\n3,5\n")
    app.drop(table)
    assert (app.window.lesson_bar.isVisible(), len(app.scene.data.table)) == (False, 3)


def test_all_three_kinds_are_written_in_the_editor(launch, tmp_path):
    app = launch(Work.of(Lesson((LessonStep(opening_scene(), "Try", answer="Because.", notes="Secret"),))))
    app.push("Edit")
    editor = app.window.lesson_editor
    editor.tabs.setCurrentWidget(editor.exercise)

    def written(kind, **fields):
        app.pick("Kind of exercise", kind)
        for name, text in fields.items():
            app.push(app.find(name.replace("_", " "), QLineEdit))
            app.type(text)
        return app.session.work.step.exercise

    assert written("A goal in the scene") == Exercise("goal")
    app.pick("Measure 1", "Terms")
    assert written("A goal in the scene", Most_1="3") == Exercise("goal", goals=(Goal("terms", max=3),))
    assert written("A choice", Text_of_choice_1="a", Text_of_choice_2="b").choices == (Choice("a"), Choice("b"))
    number = written("A number", Correct_number="2.5", Tolerance="0.1", Hint="up")
    assert number == Exercise("number", value=2.5, tolerance=0.1, hint="up")
    app.will_answer(tmp_path / "copy.linviz")
    app.choose("Export", "Lesson for students, without notes or answers")
    (step,) = load_lesson(tmp_path / "copy.linviz").steps
    assert (step.notes, step.answer, step.exercise) == ("", "", Exercise("number", tolerance=0.1, hint="up"))


@pytest.mark.parametrize(("name", "index"), [("robust", 1), ("irls", 2)])
def test_the_click_does_not_move_the_plot(launch, monkeypatch, name, index):
    monkeypatch.setitem(navigator.FRAMES, "sweep", (1, 0))
    app = launch(Work.of(bundled_lesson(name), index))
    app.press("F5")
    area = plot_area(app)
    app.press("PgDown")
    if app.session.focus.is_playing:
        app.press("PgDown")
    assert app.session.context.is_played
    assert plot_area(app) == area


def test_a_slide_says_whose_errors_it_shows_and_typesets_an_arrow(launch):
    note = Annotation((0.5, 0.0), text=r"at $\lambda = 0$")
    scene = set_display(configured(opening_scene(), degree=3), repeat=Repeat("degree", (1, 3)), annotations=(note,))
    app = launch(Work.of(Lesson((LessonStep(scene, "Two", "So $$ x^2 $$"),))))
    app.press("F5")
    assert [one.text() for one in app.window.slide_foot.errors["ink"]] == ["errors of", "degree 3"]
    assert [type(piece) for piece in app.window.lesson_bar.caption.pieces] == [str, bytes]
    assert not any("$" in one.toPlainText() for one in app.items(PlotLabel))
    assert any(one.boundingRect().width() > 50 for one in app.items(PlotLabel) if not one.toPlainText())


def test_a_check_waits_for_the_keys_before_it_and_for_their_fit(launch):
    app = launch(at_end("digit-weights"))
    for sign in "[[[[[[c":  # with no frame in between
        QTest.sendKeyEvent(QTest.KeyAction.Click, app.window.windowHandle(), Qt.Key(ord(sign.upper())), sign, PLAIN)
    app.settle()
    assert feedback(app).startswith("✓ Correct. Held-out error 2.41%")

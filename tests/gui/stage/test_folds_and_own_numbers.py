"""A button that plays, and an option that is typed."""

from PySide6.QtWidgets import QLineEdit

from linviz.gui.stage import view_buttons
from linviz.scene.edits import set_display
from linviz.scene.history import Work
from linviz.scene.scene import Lesson, LessonStep
from linviz.views.marks import Points, Sheet
from linviz.views.parts.tuning import FOLD
from tests.views.drawn import scene_from, with_options


def folds_scene():
    return set_display(with_options(scene_from("sine", "ridge"), {"method": "5"}), views=("folds", "data"))


def test_the_rounds_play_to_the_end_as_one_step_of_undo(launch, monkeypatch):
    monkeypatch.setattr(view_buttons, "REPEAT_MS", 1)
    app, seen = launch(folds_scene()), []
    app.session.changed.connect(lambda: seen.append(app.scene.display.options[FOLD]))
    app.push("▶ Play the folds")
    app.wait_until(lambda: any(text.startswith("pooled") for text in app.drawn("folds").texts) and 5 in seen)
    assert [fold for fold in dict.fromkeys(seen) if fold] == [1, 2, 3, 4, 5]
    app.press("Ctrl+Z")
    assert not app.drawn().all(Points, label="held out")


def test_the_rounds_pause_and_a_click_chooses_one(launch, monkeypatch):
    monkeypatch.setattr(view_buttons, "REPEAT_MS", 60_000)
    app = launch(folds_scene())
    app.push("▶ Play the folds")
    app.push("❚❚ Pause")
    assert app.find("▶ Play the folds")
    first = set(app.drawn().one(Points, label="held out").x)
    (name,) = (mark for mark in app.drawn("folds").marks if getattr(mark, "text", "") == "round 4")
    app.click(app.at(0.5, name.y, "folds"))
    assert app.scene.display.options[FOLD] == 4
    assert first.isdisjoint(app.drawn().one(Points, label="held out").x)


def test_typing_x_changes_the_scores_and_runs_no_command(launch):
    scene = set_display(with_options(scene_from("blobs", "svm"), {"own-numbers": True}), views=("working",))
    app = launch(Work(scene, Lesson((LessonStep(scene, knobs=("own-x",)),))))
    app.press("F5")
    app.click(app.place_of(app.find("x", QLineEdit)))
    app.press("Ctrl+A")
    app.type("0 0 -1")
    assert [row[1] for row in app.drawn("working").one(Sheet).blocks[2].rows[1:]] == ["0.10", "0.30", "−0.40"]
    assert app.scene.settings == scene.settings

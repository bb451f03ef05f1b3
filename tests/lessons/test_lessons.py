"""Every step of every bundled lesson: what its caption claims, and that it can be shown."""

import numpy as np
import pytest

import tests.lessons.claims.bending
import tests.lessons.claims.classification
import tests.lessons.claims.interactions
import tests.lessons.claims.judging
import tests.lessons.claims.leaks
import tests.lessons.claims.many_features
import tests.lessons.claims.regression
import tests.lessons.claims.solvers
import tests.lessons.claims.statistics
import tests.lessons.claims.unlabeled  # noqa: F401 (importing them registers the checks)
from linviz.controls.control import all_controls
from linviz.files.library import courses, lesson_files
from linviz.scene.edits import is_textbook
from linviz.views.registry import shown_views
from linviz.views.staging import staged_frame
from linviz.views.view import Viewport
from tests.lessons.slides import CLAIMS, PLOT_SIZE, lesson, slides
from tests.views.drawn import Drawn

NUMBERS = {name: int(file.name[:2]) for name, file in lesson_files().items() if name not in courses()}
STEPS = [(name, number) for name in NUMBERS for number in range(1, len(lesson(name).steps) + 1)]
TWO_LINES = 160
"""The characters of a caption that fit at 1024 by 768."""


def check_annotations(scene, view, frame):
    if scene.display.repeat is None:  # small multiples widen their frames
        for one in (one for one in scene.display.annotations if one.view == view.name):
            x, y = np.transpose([one.at, one.to or one.at])
            assert (abs(np.append(frame.x.share(x), frame.y.share(y)) - 0.5) <= 0.5).all(), one.text


def check_views(slide):
    scene = slide.scene
    assert tuple(view.name for view in shown_views(scene)) == scene.display.views
    for view in shown_views(scene):
        frame = staged_frame(view, slide.context, view.frame(slide.context))
        context = slide.context._replace(viewport=Viewport(frame.x, frame.y, *PLOT_SIZE))
        with np.errstate(all="ignore"):  # drawn directly, a layer raises its refusal instead of making it a note
            drawn = Drawn(frame, [mark for layer in view.layers for mark in layer.draw(context)])
        assert drawn.marks
        check_annotations(scene, view, frame)
        if view.name == "data":
            x, y, _ = zip(*drawn.rows.values(), strict=True)
            assert frame.x.low <= min(x) <= max(x) <= frame.x.high
            assert frame.y.low <= min(y) <= max(y) <= frame.y.high


@pytest.mark.parametrize(("name", "number"), STEPS)
def test_the_step_can_be_shown_and_its_caption_is_true(name, number):
    """In one test, so that one process computes the step's fits, once."""
    step, (before, after) = lesson(name).steps[number - 1], slides(name, number)
    caption, answer = (text.replace("\N{NO-BREAK SPACE}", " ") for text in (step.caption, step.answer))
    if not step.exercise:  # those are solved in test_exercises
        assert (name, number) in CLAIMS, "Add a check for this step to tests/lessons/claims."
        assert CLAIMS[name, number](before, after) == ((caption, answer) if answer else caption)
    assert step.title
    assert max(len(caption), len(answer)) <= TWO_LINES
    if step.action and step.action.kind == "sweep":
        assert step.action.knob in step.knobs
    for slide in (before,) if after.scene == before.scene else (before, after):
        assert set(step.knobs) <= set(all_controls(slide.scene))
        check_views(slide)


def test_every_check_has_its_step():
    assert set(CLAIMS) <= set(STEPS)


def test_there_are_twenty_four_lessons_of_four_to_eight_steps():
    assert list(NUMBERS.values()) == list(range(1, 25))
    assert all(lesson(name).title and 4 <= len(lesson(name).steps) <= 8 for name in NUMBERS)


def test_the_two_courses():
    assert {course: [NUMBERS[name] for name in names] for course, names in courses().items()} == {
        "course-introduction": [1, 2, 3, 4, 5, 19, 17, 10, 11, 12, 13, 22, 23, 24, 14, 16],
        "course-statistical": [8, 20, 21, 7, 6, 9, 18, 13, 15],
    }


@pytest.mark.parametrize("name", ["too-many-features", "ridge"])
def test_ridge_is_taught_in_its_textbook_form(name):
    assert all(is_textbook(step.scene) for step in lesson(name).steps)


def test_the_four_kinds_of_learning_share_one_table():
    scenes = [step.scene for step in lesson("four-kinds").steps if not step.exercise]
    assert [scene.task for scene in scenes] == ["regression", "classification", "clustering", "projection"]
    assert len({scene.data.table for scene in scenes}) == 1

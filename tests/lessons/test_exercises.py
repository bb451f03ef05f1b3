"""Each bundled lesson ends with an exercise that is open at first and can be solved; and how attempts are judged."""

from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace

from linviz.controls.actions import acted
from linviz.controls.exercises import NO_ANSWERS, Attempt, judged
from linviz.files.library import lesson_files
from linviz.files.scenes import decode, encode
from linviz.scene.exercises import for_students
from linviz.scene.points import remove_points
from linviz.scene.scene import Exercise, Goal
from linviz.scene.sources import new_sample
from linviz.views.marks import Line
from tests.lessons.slides import Slide, least_squares, lesson, with_ones
from tests.scenes import configured

NAMES = [name for name in lesson_files() if not name.startswith("course-")]


@cache
def last(name):
    return lesson(name).steps[-1]


def line_through(slide, rows=slice(None)):
    intercept, slope = least_squares(with_ones(slide.x[rows]), slide.y[rows])
    return replace(slide.scene, start=((0.0, intercept), (1.0, intercept + slope)))


def rounded_boundary(slide):
    """As near to the optimum as a hand gets."""
    bias, w1, w2 = slide.coefficients.reshape(3, -1)[:, -1]
    return replace(slide.scene, start=tuple((round(-(bias + w2 * x2) / w1, 1), x2) for x2 in (-1.5, 1.5)))


def middle_leverage(slide):
    design = np.vander(slide.x[:, 0], 3)
    leverages = np.diag(design @ np.linalg.pinv(design))
    assert f"{leverages[0]:.3f} each, and the next two {leverages[1]:.3f}" in last("projection").caption
    return f"{leverages[2]:.2f}"


def versicolor_slope(slide):
    species = slide.column("species")
    setosa, own = (
        np.polyfit(slide.x[species == one, 0], slide.y[species == one], 1)[0] for one in ("setosa", "versicolor")
    )
    assert all(f" {number:.2f}" in last("interactions").caption for number in (setosa, own - setosa))
    return f"{own:.2f}"


def huber_weight(slide):
    """From the slope of the potential that is drawn."""
    potential = slide.draw("loss-shape").one(Line, label="loss ρ")
    low, high = np.interp([2.4, 2.6], potential.x, potential.y)
    return f"{(high - low) / 0.2 / 2.5:.2f}"


SOLUTIONS = {
    "four-kinds": lambda slide: "1",
    "weather-line": line_through,
    "too-many-features": lambda slide: str(7 - np.linalg.matrix_rank(slide.design)),
    "projection": middle_leverage,
    "robust": lambda slide: line_through(slide, slide.x[:, 0] < 1.2),
    "hinge": rounded_boundary,
    "clusters": lambda slide: replace(slide.scene, start=((-1.5, -1.0), (1.5, -1.0), (0.0, 1.5))),
    "gradient-descent": lambda slide: configured(slide.scene, standardize=True, **{"step-size": 0.02}),
    "irls": huber_weight,
    "interactions": versicolor_slope,
    "diagnostics": lambda slide: remove_points(slide.scene, [int(slide.rows.ids[slide.residuals.argmax()])]),
    "bending": lambda slide: configured(slide.scene, gamma=3.0, **{"lambda": 0.1}),
    "scores-that-lie": lambda slide: "2",
}
"""A reply or a scene. The other exercises are solved by their step's action."""


@pytest.mark.parametrize("name", NAMES)
def test_a_lesson_ends_with_an_exercise_that_can_be_solved(name):
    step = last(name)
    opening = judged(step, step.scene, "0")
    assert opening.is_correct is False
    assert opening.text.endswith(step.exercise.hint or step.exercise.choices[0].hint)
    solution = SOLUTIONS[name](Slide(step.scene)) if name in SOLUTIONS else acted(step.scene, step.action)
    feedback = judged(step, step.scene, solution) if isinstance(solution, str) else judged(step, solution, "")
    assert feedback.is_correct, feedback.text


@pytest.mark.parametrize(
    ("reply", "is_correct"),
    [
        ("0.496", True),
        (" 0,476 ", True),
        ("0.4961", False),
        ("-0.486", False),
        ("", None),
        ("half", None),
        ("nan", None),
    ],
)
def test_a_number_is_correct_up_to_its_tolerance(reply, is_correct):
    step = last("projection")
    assert judged(step, step.scene, reply).is_correct is is_correct


def test_the_measures_agree_with_plain_counting():
    slide = Slide(last("thresholds").scene)
    attempt, predicted = Attempt(slide.scene, slide.scene), slide.predict(slide.x)
    assert attempt.mistakes(are_misses=True) == np.sum(predicted < slide.y)
    assert attempt.mistakes(are_misses=False) == np.sum(predicted > slide.y)
    assert attempt.error("train") == pytest.approx(100 * np.mean(predicted != slide.y))
    slide = Slide(last("weather-line").scene)
    own = slide.y - np.polyval(np.polyfit(*np.transpose(slide.scene.start), 1), slide.x[:, 0])
    excess = 100 * (own @ own / (slide.residuals @ slide.residuals) - 1)
    assert Attempt(slide.scene, slide.scene).excess_loss() == pytest.approx(excess)


def test_a_goal_is_not_met_by_changing_the_question():
    step = last("ridge")
    assert "data is no longer" in judged(step, new_sample(step.scene), "").text
    cubic = configured(step.scene, degree=3, **{"lambda": 0.0})
    assert judged(step, cubic, "").is_correct is None
    assert judged(replace(step, exercise=replace(step.exercise, locked=False)), cubic, "").is_correct is False
    step = last("diagnostics")
    nearly_all = remove_points(step.scene, step.scene.data.table.ids.values[2:].astype(int).tolist())
    assert "Rows changed 9 (goal ≤\u00a01)." in judged(step, nearly_all, "").text


def test_a_near_miss_shows_the_digits_that_differ():
    step = replace(last("lasso"), exercise=Exercise("goal", goals=(Goal("train-error", min=53.5),)))
    assert judged(step, step.scene, "").text == "✗ Not yet. Training error 53.48 (goal ≥\u00a053.5)."


@pytest.mark.parametrize("name", ["four-kinds", "projection", "lasso"])
def test_a_copy_without_answers_checks_goals_alone(name):
    copy = decode(encode(for_students(lesson(name), notes=False, answers=False)), "copy.linviz")
    assert not any(step.notes or step.answer for step in copy.steps)
    step = copy.steps[-1]
    assert step.action is None
    if name == "lasso":
        assert judged(step, configured(step.scene, **{"lambda": 3000.0}), "").is_correct
    else:
        assert judged(step, step.scene, "2") == (NO_ANSWERS, None)

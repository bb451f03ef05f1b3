"""Validates a step's exercise, and makes the students' copy of a lesson."""

import math

from msgspec.structs import replace

from linviz.base.notices import Refusal
from linviz.scene.edits import set_display
from linviz.scene.scene import Exercise, Lesson, LessonStep

MOST_CHOICES, MOST_GOALS = 6, 4


def check_exercise(exercise: Exercise) -> None:
    if len(exercise.choices) > MOST_CHOICES or len(exercise.goals) > MOST_GOALS:
        raise Refusal(f"an exercise has more than {MOST_CHOICES} choices or {MOST_GOALS} goals")
    bounds = (bound for goal in exercise.goals for bound in (goal.min, goal.max))
    if exercise.tolerance < 0 or not all(math.isfinite(one or 0) for one in (exercise.value, *bounds)):
        raise Refusal("an exercise has a negative tolerance, or a number that is not finite")


def for_students(lesson: Lesson, *, notes: bool, answers: bool) -> Lesson:
    """The lesson with or without the speaker's notes, and with or without its answers."""
    steps = (step if answers else _without_answer(step) for step in lesson.steps)
    return replace(lesson, steps=tuple(step if notes else replace(step, notes="") for step in steps))


def _without_answer(step: LessonStep) -> LessonStep:
    """Goals stay, since they are the question. An exercise's action goes, since it plays the solution."""
    if exercise := step.exercise:
        choices = tuple(replace(one, correct=False, hint="") for one in exercise.choices)
        step = replace(step, action=None, exercise=replace(exercise, choices=choices, value=None))
    asked = tuple(one for one in step.scene.display.annotations if one.when != "after")
    return replace(step, answer="", scene=set_display(step.scene, annotations=asked))

"""Judges an attempt at a lesson step's exercise."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from linviz.analysis.evaluation.counts import confusion
from linviz.analysis.evaluation.rates import two_labels
from linviz.analysis.fitting.by_hand import attempt_of
from linviz.analysis.fitting.fit import fit, scores_of, solution_of
from linviz.analysis.fitting.training import Solution
from linviz.analysis.statistics.held_out import held_out_error
from linviz.base.notices import Refusal
from linviz.base.numbers import full_number, number
from linviz.jobs.job import Job
from linviz.jobs.requests import FitRequest
from linviz.reading import parse_typed_number
from linviz.scene.exclusion import kept_table
from linviz.scene.scene import BY_HAND, Exercise, Goal, LessonStep, Measure, Scene
from linviz.scene.tables.table import TRAIN, VALIDATION
from linviz.views.parts.tuning import folds_of
from linviz.views.view import can_be_placed, option

NO_ANSWERS = "This copy has no answer to check against."
ROUNDING = 1e-9
"""A relative slack, so that a number on a bound meets it although decimals are not exact."""


class Feedback(NamedTuple):
    text: str
    is_correct: bool | None = None
    """None if the attempt could not be judged."""


class Attempt(NamedTuple):
    """The scene as the student has set it, and as the step gave it."""

    scene: Scene
    given: Scene

    @property
    def request(self) -> FitRequest:
        return FitRequest.of(self.scene)

    @property
    def is_by_hand(self) -> bool:
        return option(self.given, BY_HAND) and can_be_placed(self.scene)

    @property
    def source(self) -> Job:
        """Never a step of the solver, or a frame of an animation."""
        by_hand = Job(attempt_of, (self.request, self.scene.start))
        return by_hand if self.is_by_hand else Job(solution_of, (self.request,))

    @property
    def solution(self) -> Solution:
        solution: Solution = self.source.result()
        return solution

    def error(self, row_set: str) -> float:
        if not self.request.columns.target:
            raise Refusal("Without a target there is no error.")
        scores = scores_of(self.source, self.request.sample)
        if row_set not in scores and self.is_by_hand:
            raise Refusal("A line placed by hand needs validation rows for a held-out error.")
        is_direct = row_set == "train" or self.is_by_hand
        error = (scores[row_set] if is_direct else held_out_error(self.request, folds_of(self.given), "error")).error
        return 100 * error if self.scene.task == "classification" else math.sqrt(error)

    def excess_loss(self) -> float:
        if not self.request.model.loss:
            raise Refusal(f"{self.request.model.title} minimizes no loss.")
        own, least = self.solution.step.objective, fit(replace(self.request.exact, start=())).solution.step.infimum
        return 0.0 if own <= least * (1 + ROUNDING) else 100 * (own / least - 1) if least else math.inf

    def terms(self) -> float:
        if not self.request.model.linear:
            raise Refusal(f"{self.request.model.title} has no weights to count.")
        weights = self.solution.coefficients[1:]
        return int(np.count_nonzero(weights.any(axis=tuple(range(1, weights.ndim)))))

    def steps(self) -> float:
        if not self.request.model.is_iterative(self.request.settings):
            raise Refusal("This fit is solved in one go, so there are no steps to count.")
        found = fit(self.request)
        return len(found.trace) - 1 if found.solution.step.status == "converged" else math.inf

    def mistakes(self, *, are_misses: bool) -> float:
        if len(self.solution.classes) != 2:
            raise Refusal("Misses and false alarms need two classes.")
        row_set = VALIDATION if (self.request.table.sets.values == VALIDATION).any() else TRAIN
        label = two_labels(self.source)[are_misses]
        predicted = confusion(self.source, self.request.sample, row_set)[label]
        return int(predicted.sum() - predicted[label])

    def changed_rows(self) -> float:
        now, then = kept_table(self.scene.data), kept_table(self.given.data)
        both, here, there = np.intersect1d(now.ids.values, then.ids.values, return_indices=True)
        is_same = now.sets.values[here] == then.sets.values[there]
        for name in now.by_name.keys() & then.by_name.keys():
            is_same &= np.isclose(now[name].values[here], then[name].values[there], 0, 0, equal_nan=True)
        return len(now) + len(then) - len(both) - int(is_same.sum())


MEASURES: dict[Measure, tuple[str, Callable[[Attempt], float]]] = {
    "train-error": ("Training error", lambda attempt: attempt.error("train")),
    "held-out-error": ("Held-out error", lambda attempt: attempt.error("validation")),
    "excess-loss": ("Loss above the best", Attempt.excess_loss),
    "terms": ("Terms", Attempt.terms),
    "steps": ("Solver steps", Attempt.steps),
    "misses": ("Misses", lambda attempt: attempt.mistakes(are_misses=True)),
    "false-alarms": ("False alarms", lambda attempt: attempt.mistakes(are_misses=False)),
    "changed-rows": ("Rows changed", Attempt.changed_rows),
}


def unit_of(measure: Measure, scene: Scene) -> str:
    return "%" if measure == "excess-loss" or (measure.endswith("error") and scene.task == "classification") else ""


def judged(step: LessonStep, scene: Scene, reply: str) -> Feedback:
    """`reply` is the typed number, or the chosen choice's index. A goal is judged on `scene`."""
    assert step.exercise
    try:
        if step.exercise.kind == "goal":
            return _judge_goals(step.exercise, Attempt(scene, step.scene), step.knobs or ())
        return (_judge_choice if step.exercise.kind == "choice" else _judge_number)(step.exercise, reply.strip())
    except Refusal as refusal:
        return Feedback(str(refusal))


def _feedback(is_correct: bool, hint: str, facts: str = "") -> Feedback:
    sentences = ("✓ Correct.", facts) if is_correct else ("✗ Not yet.", facts, hint)
    return Feedback(" ".join(filter(None, sentences)), is_correct)


def _judge_choice(exercise: Exercise, reply: str) -> Feedback:
    if not any(one.correct for one in exercise.choices):
        raise Refusal(NO_ANSWERS)
    if not reply:
        raise Refusal("Choose an answer first.")
    chosen = exercise.choices[int(reply)]
    return _feedback(chosen.correct, chosen.hint or exercise.hint)


def _judge_number(exercise: Exercise, reply: str) -> Feedback:
    if exercise.value is None:
        raise Refusal(NO_ANSWERS)
    if not reply:
        raise Refusal("Type a number first.")
    typed = parse_typed_number(reply.removesuffix("%"))
    return _feedback(abs(typed - exercise.value) <= exercise.tolerance + ROUNDING * abs(exercise.value), exercise.hint)


def _judge_goals(exercise: Exercise, attempt: Attempt, knobs: tuple[str, ...]) -> Feedback:
    now, given = attempt.request, FitRequest.of(attempt.given)
    if not (goals := [goal for goal in exercise.goals if (goal.min, goal.max) != (None, None)]):
        raise Refusal("This exercise has no goal yet.")
    targets = {(one.model.task, one.columns.target, one.columns.response) for one in (now, given)}
    if len(targets) > 1 or (attempt.changed_rows() and all(goal.measure != "changed-rows" for goal in goals)):
        raise Refusal("The data is no longer this step's. Home restores it.")
    if (
        exercise.locked
        and len({(one.columns, one.settings.without(*knobs), len(one.start)) for one in (now, given)}) > 1
    ):
        raise Refusal("The model has changed in a way that this step does not allow. Home restores it.")
    are_met, facts = zip(*(_judge_goal(goal, attempt) for goal in goals), strict=True)
    return _feedback(all(are_met), exercise.hint, " ".join(facts))


def _judge_goal(goal: Goal, attempt: Attempt) -> tuple[bool, str]:
    value = MEASURES[goal.measure][1](attempt)
    bounds = ((bound, sign) for bound, sign in ((goal.max, 1), (goal.min, -1)) if bound is not None)
    missed = [bound for bound, sign in bounds if not sign * (value - bound) <= ROUNDING * abs(bound)]
    # A near miss must not read like its bound.
    digits = next(count for count in range(3, 17) if all(number(value, count) != number(one, count) for one in missed))
    return not missed, _report(goal, attempt.scene, number(value, digits))


def _report(goal: Goal, scene: Scene, value: str) -> str:
    return f"{MEASURES[goal.measure][0]} {value}{unit_of(goal.measure, scene)} (goal {_bounds(goal, scene)})."


def _bounds(goal: Goal, scene: Scene) -> str:
    signs = (("≥", goal.min), ("≤", goal.max))
    unit = unit_of(goal.measure, scene)
    return " and ".join(f"{sign}\u00a0{full_number(bound)}{unit}" for sign, bound in signs if bound is not None)


def prompt(exercise: Exercise, scene: Scene) -> str:
    """What to do, before the first check."""
    if exercise.kind != "goal":
        return "Pick one by its key, then press C." if exercise.kind == "choice" else "Type a number, then press Enter."
    goals = (f"{MEASURES[goal.measure][0].lower()} {_bounds(goal, scene)}" for goal in exercise.goals)
    return f"Goal: {', '.join(goals)}. Press C to check." if exercise.goals else "This goal has no bounds yet."


def solution_text(exercise: Exercise) -> str:
    """Empty for a goal, and in a copy without answers."""
    if exercise.kind == "number" and exercise.value is not None:
        return f"Answer: {full_number(exercise.value)}"
    correct = [one.text for one in exercise.choices if one.correct and exercise.kind == "choice"]
    return f"Answer: {' or '.join(correct)}" if correct else ""


def longest_feedback(exercise: Exercise, scene: Scene) -> str:
    """A text to keep room for, so that a check does not move the plots."""
    hint = max([exercise.hint, *(one.hint for one in exercise.choices)], key=len)
    goals = exercise.goals if exercise.kind == "goal" else ()
    return _feedback(False, hint, " ".join(_report(goal, scene, "0.0000") for goal in goals)).text

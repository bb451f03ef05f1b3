"""A lesson step's slide before and after its click, shared by the window, the editor and print."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from linviz.analysis.evaluation.verdict import Verdict
from linviz.analysis.fitting.playback import step_caption, step_count
from linviz.analysis.text.model_names import setting_text
from linviz.base.notices import Refusal
from linviz.base.numbers import number
from linviz.controls.actions import RESAMPLES, acted, with_hand_placed_start
from linviz.controls.control import Control, all_controls, main_knob
from linviz.controls.errors import HELD_OUT, error_summary, median_error_texts
from linviz.controls.exercises import solution_text
from linviz.jobs.requests import FitRequest, parameter_of
from linviz.scene.points import class_labels
from linviz.scene.scene import LessonStep, Scene
from linviz.scene.sources import is_supervised
from linviz.views.multiples import panels_of
from linviz.views.parts.captions import error_name, error_text
from linviz.views.parts.held_out import verdict_on
from linviz.views.staging import MASK
from linviz.views.view import Context

MOST_KNOBS_BESIDE_OBJECTIVE = 2
MOST_FRAMES = 36


class Slide(NamedTuple):
    step: LessonStep
    context: Context
    is_passing: bool = False
    """Whether it is within an animation. Its verdict then tries no other knobs, as during a gesture."""

    @property
    def caption(self) -> str:
        return (self.context.is_played and self.step.answer) or self.step.caption

    @property
    def printed_caption(self) -> str:
        """On paper, an exercise's choices or its solution follow the caption."""
        if not (exercise := self.step.exercise):
            return self.caption
        choices = exercise.choices if exercise.kind == "choice" else ()
        listed = "      ".join(f"({number})\u00a0{one.text}" for number, one in enumerate(choices, 1))
        return "\n".join(filter(None, (self.caption, solution_text(exercise) if self.context.is_played else listed)))

    @property
    def is_open_question(self) -> bool:
        """Whether the answer is still hidden. The verdict is then hidden too, since it could reveal it."""
        return is_question(self.step) and not self.context.is_played

    @property
    def knobs(self) -> list[Control]:
        scene, names = self.context.scene, self.step.knobs
        controls = all_controls(scene)
        return [controls[name] for name in ([main_knob(scene)] if names is None else names) if name in controls]

    @property
    def settings(self) -> list[tuple[str, str]]:
        """For print: each control's name and value, and the solver's step."""
        context = self.context
        found = [(knob.parameter.label, knob.value_text(number)) for knob in self.knobs]
        if context.step is not None and not context.hides_numbers:
            found.append(("Solver", step_caption(context.request, context.step)))
        return found

    @property
    def errors(self) -> dict[str, tuple[str, str]]:
        """A title and a formatted error for each visible set."""
        if self.step.errors:
            with suppress(Refusal):  # the plot says why
                measure, texts = _error_texts(self.context)
                is_secret = self.context.hides_numbers
                return {name: (f"{name} {measure}", MASK if is_secret else text) for name, text in texts.items()}
        return {}

    @property
    def whose_errors(self) -> str:
        """Among small multiples, the name of the one model that the errors belong to."""
        scene, request = self.context.scene, self.context.request
        if not (self.step.errors and scene.columns.target and scene.display.repeat and (panels := panels_of(scene))):
            return ""
        if parameter := parameter_of(request.model, scene.display.repeat.over):
            return setting_text(parameter, request.settings[parameter])
        other = "all groups" if scene.display.repeat.over == "groups" else request.model.title
        return next((one.name for one in panels if FitRequest.of(one.scene) == request), other)

    @property
    def cross_validated(self) -> dict[str, tuple[str, str]]:
        """The cross-validated error, which replaces the validation error when there are no validation rows."""
        if not self.is_judged or "validation" in self.errors:
            return {}
        with suppress(Refusal):
            summary, measure = error_summary(self.context), _error_texts(self.context)[0]
            if line := summary.lines.get(HELD_OUT):
                text = line.aside if summary.second_measure in ("median", "error rate") else line.text
                is_secret = self.is_open_question and not (self.step.exercise and self.step.exercise.kind == "goal")
                return {"validation": (f"held-out {measure}", MASK if is_secret else text)}
        return {}

    @property
    def verdict(self) -> Verdict | None:
        if self.is_judged and not self.is_open_question:
            with suppress(Refusal):
                return verdict_on(self.context, with_other_knobs=not (self.is_passing or self.context.is_fit_changing))
        return None

    @property
    def is_judged(self) -> bool:
        return self.step.errors and self.step.verdict and is_supervised(self.context.scene.task)

    @property
    def objective(self) -> str:
        """The objective as LaTeX, or "" if it is not shown."""
        is_shown = self.step.objective and len(self.knobs) <= MOST_KNOBS_BESIDE_OBJECTIVE
        return objective_of(self.context) if is_shown else ""


def _error_texts(context: Context) -> tuple[str, dict[str, str]]:
    task, scores = context.scene.task, context.scores
    if medians := median_error_texts(context):
        return "MedAE", medians
    texts = {name: error_text(task, score.error) for name, score in scores.items()}
    return error_name(task).removesuffix(" rate"), texts


def objective_of(context: Context) -> str:
    classes = len(class_labels(context.scene)) if context.scene.task == "classification" else 0
    return context.model.formula(context.request.settings, classes)


def is_question(step: LessonStep) -> bool:
    return bool(step.hide or step.answer or (step.exercise and solution_text(step.exercise)))


def has_click(step: LessonStep) -> bool:
    """Whether the slide changes once before the next one comes."""
    has_later_marks = any(one.when != "always" for one in step.scene.display.annotations)
    return bool(step.action) or is_question(step) or has_later_marks


def opening(step: LessonStep, scene: Scene) -> Context:
    """The context before the click. A solver that the step will run is held at its first iterate."""
    context = Context.of(scene)
    will_run = step.action and step.action.kind == "solve" and context.model.is_iterative(context.request.settings)
    return context._replace(step=0 if will_run else None)


def staged(step: LessonStep, context: Context, clicked_on: Scene | None) -> Context:
    """`clicked_on` is the scene as it was at the step's click, or None while that is still to come."""
    if clicked_on is None:
        after_click = (lambda: after(step).context) if step.action or step.hide else None
        return context._replace(hidden=frozenset(step.hide), after_click=after_click)
    if not (step.ghost and step.action) or "fit" in step.hide:
        return context._replace(is_played=True)
    # The click may have put a solver with steps in place of a closed form, and the start is that solver's.
    start = context.scene if step.action.kind == "solve" else clicked_on
    return context._replace(is_played=True, start=opening(step, start))


def before(step: LessonStep) -> Slide:
    return Slide(step, staged(step, opening(step, step.scene), None))


def after(step: LessonStep, share: float = 1.0) -> Slide:
    """The slide after the click, with this fraction of the action played."""
    scene = acted(step.scene, step.action, share) if step.action else step.scene
    if step.action and step.action.kind == "solve":
        scene = with_hand_placed_start(scene)
    return Slide(step, staged(step, Context.of(scene), step.scene))


def printed(step: LessonStep, *, answers: bool = True) -> Iterator[Slide]:
    """The slides to print: the final one, preceded by the initial one if that has a question or its own notes."""
    is_asked = is_question(step) or step.exercise
    if is_asked or any(one.when == "before" for one in step.scene.display.annotations):
        yield before(step)
    if answers or not is_asked:
        yield after(step)


def frames(step: LessonStep) -> list[Slide]:
    """The action from its start to its end, with nothing hidden."""
    step = replace(step, hide=())
    if step.action is None or step.action.kind in ("reveal", "best"):
        raise Refusal("An animation needs a knob to sweep, a solver to run or new samples to draw.")
    if step.action.kind == "solve":
        end = after(step)
        last = step_count(end.context.request) - 1
        # A solver moves most in its first steps, so those are all shown and the later ones thinned out.
        shown = {round((last + 1) ** (at / MOST_FRAMES)) - 1 for at in range(MOST_FRAMES + 1)}
        numbers = range(last + 1) if last <= MOST_FRAMES else sorted(shown)
        return [Slide(step, end.context._replace(step=one)) for one in numbers]
    count = RESAMPLES if step.action.kind == "resample" else MOST_FRAMES
    slides = [before(step), *(after(step, at / count) for at in range(1, count + 1))]
    return list({slide.context.scene: slide for slide in slides}.values())  # a whole number has fewer values

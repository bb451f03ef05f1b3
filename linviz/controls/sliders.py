"""The positions of a step's slider on a web page, where each must be drawn beforehand."""

from contextlib import suppress
from typing import NamedTuple

from linviz.analysis.fitting.playback import step_count
from linviz.base.notices import Refusal
from linviz.base.numbers import number
from linviz.catalog.common import DEGREE
from linviz.catalog.parameters import Value
from linviz.controls.actions import acted, sweepable
from linviz.controls.control import control_named, main_knob
from linviz.controls.slides import Slide, after, before
from linviz.scene.edits import set_display
from linviz.scene.scene import Action, LessonStep, Scene
from linviz.views.view import Context

SHARES = (0, 1, 1 / 2, 1 / 4, 3 / 4, 1 / 8, 3 / 8, 5 / 8, 7 / 8)
"""Of the slider's length, coarse before fine, so that a page short of room can stop anywhere."""


class Notch(NamedTuple):
    value: float
    text: str
    slide: Slide


class Slider(NamedTuple):
    label: str = ""
    notches: tuple[Notch, ...] = ()
    start: float = 0.0
    end: float = 0.0
    """`start` and `end` are its values before and after the step's click."""
    is_early: bool = False
    """Whether it can be moved before the click, since its pictures give nothing away."""


def slider_of(step: LessonStep) -> Slider:
    """For the knob that the step sweeps, or else its first that is a number, or its solver's steps, or any other."""
    first, last, action = before(step), after(step), step.action or Action("sweep")
    scene, numeric = last.context.scene, dict(sweepable(last.context.scene))
    # What is said before or after the click is true of that one picture.
    scene = set_display(scene, annotations=tuple(one for one in scene.display.annotations if one.when == "always"))
    name = next((one for one in (action.knob, *(knob.parameter.name for knob in last.knobs)) if one in numeric), "")
    if not name and action.kind == "solve":
        count = step_count(last.context.request)
        numbers = (round(count**share) - 1 for share in SHARES)  # a solver moves most in its first steps
        notches = (Notch(at, str(at), Slide(step, last.context._replace(scene=scene, step=at))) for at in numbers)
        return Slider("Solver step", tuple({one.value: one for one in notches}.values()), 0, count - 1, not step.hide)
    is_early = not step.hide and action.kind in ("sweep", "best")
    if not name and last.knobs:
        return _among_choices(last, scene, is_early)
    if (name := name or _unshown_knob(step, scene)) not in numeric:
        return Slider()
    control = control_named(scene, name)
    end = control.number(last.context)
    start = control_named(step.scene, name).number(first.context) if action.kind in ("sweep", "best") else end
    low, high = sorted((start, end)) if name == action.knob else control.span(scene)
    lowest, values = acted(scene, Action("sweep", name, low)), [start, end]
    for share in SHARES:
        between = acted(lowest, Action("sweep", name, high), share)
        values.append(control_named(between, name).number(Context.of(between)))
    found: dict[str, Notch] = {}
    for value in values:
        with suppress(Refusal):
            slide = _turned(last, acted(scene, Action("sweep", name, value)))
            found.setdefault(number(value), Notch(value, number(value), slide))
    return Slider(numeric[name], tuple(found.values()), start, end, is_early)


def _unshown_knob(step: LessonStep, scene: Scene) -> str:
    """The model's main knob, unless turning it would change an exercise, tune on test rows or spoil a comparison."""
    if step.exercise or scene.display.test_revealed or scene.display.repeat:
        return ""
    name = main_knob(scene)
    return "" if name == DEGREE.name and scene.settings[DEGREE] == 1 else name  # that step is about a straight line


def _among_choices(last: Slide, scene: Scene, is_early: bool) -> Slider:
    """For a knob that is a switch or a list. A notch's value is its place in that."""
    control = last.knobs[0]
    values: list[Value] = [name for name, _ in control.parameter.choices[: len(SHARES)]] or [False, True]
    values = values if control.value in values else [control.value, *values]
    notches = [
        Notch(at, control._replace(value=value).value_text(number), _turned(last, control.apply(scene, value)))
        for at, value in enumerate(values)
    ]
    now = values.index(control.value)
    return Slider(control.parameter.label, tuple(sorted(notches, key=lambda one: one.value != now)), now, now, is_early)


def _turned(last: Slide, scene: Scene) -> Slide:
    return Slide(last.step, Context.of(scene)._replace(is_played=True, start=last.context.start))

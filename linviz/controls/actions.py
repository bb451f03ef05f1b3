"""Applies a lesson's action to its scene."""

from functools import partial, reduce

from msgspec.structs import replace

from linviz.analysis.evaluation.validation import tunable_with
from linviz.analysis.fitting.by_hand import first_placement
from linviz.base.notices import Refusal
from linviz.catalog.common import SOLVER
from linviz.controls.control import all_controls, control_named, model_controls
from linviz.scene.edits import set_display, set_option, set_value
from linviz.scene.scene import BY_HAND, Action, Scene
from linviz.scene.sources import new_sample
from linviz.views.parts.tuning import best_value, swept
from linviz.views.view import Context, can_be_placed, model_of, option

RESAMPLES = 8
ACTION_TITLES = {
    "reveal": "Reveal the test rows",
    "solve": "Run the solver",
    "sweep": "Sweep the knob",
    "resample": "Draw new samples",
    "best": "Take the best value",
}


def take_best(scene: Scene) -> Scene:
    """Set the error curve's hyperparameter to the value with the lowest held-out error."""
    if not tunable_with(model_of(scene), scene.columns):
        raise Refusal(f"{model_of(scene).title} has no setting to choose by held-out error.")
    return set_value(scene, swept(scene), best_value(scene, swept(scene)))


def with_hand_placed_start(scene: Scene) -> Scene:
    """Start the solver from the hand-placed line, even if it has not been dragged yet."""
    if option(scene, BY_HAND) and can_be_placed(scene) and not scene.start:
        return replace(scene, start=first_placement(Context.of(scene).request))
    return scene


def with_steps(scene: Scene) -> Scene:
    """Switch a closed-form fit to gradient descent, so that there are steps to watch."""
    model = model_of(scene)
    if model.is_iterative(Context.of(scene).request.settings):
        return scene
    for parameter in model.parameters:
        if parameter.name == SOLVER.name and "gd" in dict(parameter.choices):
            return set_value(scene, parameter, "gd")
    raise Refusal(f"{model.title} is solved in one go, so there are no steps to watch.")


def sweep_across(scene: Scene, knob: str) -> Action:
    """A sweep of the setting to the farther end of its slider."""
    control = control_named(scene, knob)
    low, high = control.span(scene)
    middle = (low * high) ** 0.5 if control.parameter.kind == "log" else (low + high) / 2
    return Action("sweep", knob, float(high if float(control.value or 0) < middle else low))


def sweepable(scene: Scene) -> list[tuple[str, str]]:
    """The name and the label of each knob that is a number."""
    parameters = (control.parameter for control in all_controls(scene).values())
    return [(one.name, one.label) for one in parameters if one.kind in ("integer", "linear", "log")]


def scenes_between(before: Scene, after: Scene, count: int) -> list[Scene]:
    """The frames of a sweep from `before` up to `after`. Empty unless one setting moved, or views' sliders."""
    slides = [
        Action("sweep", name, float(option(after, one.parameter) or 0))
        for name, one in all_controls(before).items()
        if one.edit is set_option and one.parameter.kind == "linear" and one.value != option(after, one.parameter)
    ]
    if slides and set_display(before, options=after.display.options) == after:
        return [reduce(partial(acted, share=frame / count), slides, before) for frame in range(count)]
    old, new = ({one.parameter.name: one.value for one in model_controls(scene)} for scene in (before, after))
    stepped = [name for name, _ in sweepable(before) if old.get(name) != new.get(name)]
    if len(stepped) != 1 or replace(before, settings=after.settings, start=after.start) != after:
        return []
    end = new.get(stepped[0])
    if not isinstance(end, int | float):
        return []
    return [acted(before, Action("sweep", stepped[0], end), frame / count) for frame in range(count)]


def acted(scene: Scene, action: Action, share: float = 1.0) -> Scene:
    """The scene when that share of the action has been played."""
    match action.kind:
        case "reveal":
            return set_display(scene, test_revealed=True)  # the step's limits are its author's choice
        case "solve":
            return with_steps(scene)
        case "best":
            return take_best(scene)
        case "resample":
            for _ in range(max(1, round(share * RESAMPLES))):
                scene = new_sample(scene)
            return scene
    control = control_named(scene, action.knob)
    control.parameter.check(action.to)  # before the first frame, which a negative end would make complex
    start, value = control.number(Context.of(scene)), action.to
    if share < 1 and control.parameter.kind == "log":
        start, end = (one or control.span(scene)[0] for one in (start, action.to))
        value = float(f"{start * (end / start) ** share:.3g}")
    elif share < 1:
        value = float(f"{start + (action.to - start) * share:.3g}")
    return control.apply(scene, round(value) if control.parameter.kind == "integer" else value)

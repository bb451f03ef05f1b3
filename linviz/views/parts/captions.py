"""Short names for fits and errors, the same in every view and panel."""

import math
from contextlib import suppress

from linviz.analysis.evaluation.validation import Scoring, scoring_name
from linviz.analysis.fitting.training import training
from linviz.analysis.text.model_names import in_a_sentence, model_names, setting_text
from linviz.base.notices import Refusal
from linviz.base.numbers import number, percent
from linviz.catalog import model_named, resolve
from linviz.catalog.common import BASIS, DEGREE
from linviz.catalog.model import Task
from linviz.catalog.parameters import Settings
from linviz.jobs.requests import FitRequest, expansion_of
from linviz.scene.formulas.columns import unused_settings
from linviz.scene.pins import compared_models
from linviz.scene.scene import Pin, Scene

SHORTEST_HEAD = 4
NO_TERMS = "The model has no terms besides its intercept. Choose a feature, or raise the degree."


def describe(settings: Settings, beside: Settings | None = None, *, unused: tuple[str, ...] = ()) -> str:
    """The model and its knob, and whatever else sets it apart from the fit `beside` it or, alone, from a line."""
    model, settings = model_named(settings.model), resolve(settings)
    straight = settings.updated({one.name: one.default for one in model.parameters if one.loosens or one == BASIS})
    held, other, knob = dict(settings.pairs), resolve(beside) if beside else straight, model.knob_in(settings)
    parts = [] if beside and beside.model == model.name else [in_a_sentence(model.title)]
    for parameter in model.parameters:
        value = held.get(parameter.name)
        is_knob = knob is not None and parameter.name == knob.name
        is_shared = other.model == model.name or parameter in (BASIS, DEGREE)
        if parameter.name in unused:
            continue
        if value is None or not (is_knob or (is_shared and value != dict(other.pairs).get(parameter.name, value))):
            continue
        parts.append(setting_text(parameter, value))
    return ", ".join(parts) or in_a_sentence(model.title)


def describe_model(scene: Scene) -> str:
    """An automatic setting that shapes the fit, such as γ, is given as the number that it comes to."""
    settings, model = scene.settings, model_named(scene.settings.model)
    if any(one.loosens and one.name in model.data_defaults and settings[one] is None for one in model.parameters):
        with suppress(Refusal):
            request = FitRequest.of(scene)
            settings = model.complete(
                training(request.sample, expansion_of(request.settings)).problem, request.settings
            )
    return describe(settings, unused=unused_settings(scene.columns))


def model_color(scene: Scene, model: Pin) -> str:
    return f"pin{model.color}" if model in scene.display.pins else "fit"


def pin_names(scene: Scene) -> list[str]:
    """The pinned fits' names, marked if the fit was made on earlier points."""
    names, now = model_names(compared_models(scene)), FitRequest.of(scene).table
    return [
        name if pin.name or pin.table.columns == now.columns else f"{name}, earlier points"
        for pin, name in zip(scene.display.pins, names, strict=False)
    ]


def error_name(task: Task, scoring: Scoring = "error") -> str:
    return "RMSE" if task != "classification" and scoring == "error" else scoring_name(task, scoring)


def error_text(task: Task, error: float, scoring: Scoring = "error") -> str:
    """Format a mean squared error as RMSE, or an error rate as a percentage."""
    if scoring == "log-loss":
        return number(error)
    return percent(error) if task == "classification" else number(math.sqrt(error))


def two_decimals(value: float) -> str:
    return f"{round(value, 2) + 0.0:.2f}".replace("-", "−") if abs(value) < 1000 else number(value)


def shortened(name: str, letters: int) -> str:
    """Shorten a name. For a dummy column such as `color=red`, the level is kept and the rest is cut."""
    head, sign, level = name.rpartition("=")
    if sign and len(name) > letters > 2 * SHORTEST_HEAD and not level.startswith(" "):
        head = shortened(head, max(letters - len(level) - 1, SHORTEST_HEAD))
        name = f"{head}={level}"
    return name if len(name) <= letters else name[: max(letters - 1, 1)] + "…"

"""Short names for fits and errors, the same in every view and panel."""

import math

from linviz.analysis.text.numbers import number, percent
from linviz.catalog import model_named, resolve
from linviz.catalog.common import BASIS, DEGREE, LAMBDA
from linviz.catalog.model import Task
from linviz.catalog.parameters import Settings

NO_TERMS = "The model has no terms besides its intercept. Choose a feature, or raise the degree."


def _in_a_sentence(title: str) -> str:
    return title if title.isupper() else title[0].lower() + title[1:]


def describe(settings: Settings, beside: Settings | None = None) -> str:
    """The model and its knob, and whatever else sets it apart from the fit `beside` it."""
    model, settings = model_named(settings.model), resolve(settings)
    held, other = dict(settings.pairs), resolve(beside or settings)
    parts = [] if beside and beside.model == model.name else [_in_a_sentence(model.title)]
    for parameter in model.parameters:
        value = held.get(parameter.name)
        is_knob = model.knob is not None and parameter.name == model.knob.name
        is_shared = other.model == model.name or parameter in (BASIS, DEGREE)
        if value is None or not (is_knob or (is_shared and value != dict(other.pairs).get(parameter.name, value))):
            continue
        if isinstance(value, bool):
            parts.append(f"{parameter.short} {'on' if value else 'off'}")
        elif isinstance(value, str):
            parts.append(value)
        else:
            equals = " = " if parameter.symbol or parameter == LAMBDA else " "
            parts.append(f"{parameter.short}{equals}{number(value)}")
    return ", ".join(parts) or _in_a_sentence(model.title)


def error_name(task: Task) -> str:
    return "error rate" if task == "classification" else "RMSE"


def error_text(task: Task, error: float) -> str:
    """From a mean squared error or an error rate."""
    return percent(error) if task == "classification" else number(math.sqrt(error))


def two_decimals(value: float) -> str:
    return f"{round(value, 2) + 0.0:.2f}".replace("-", "−") if abs(value) < 1000 else number(value)


def shortened(name: str, letters: int) -> str:
    return name if len(name) <= letters else name[: max(letters - 1, 1)] + "…"

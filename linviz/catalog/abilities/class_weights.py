"""A loss in which a rare class can count for as much as a common one. A model has it if it has the setting."""

import numpy as np

from linviz.catalog.parameters import Parameter, Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Vector

CLASS_WEIGHTS: Parameter[str] = Parameter(
    "class-weights",
    "Class weights",
    "choice",
    "none",
    "Balanced multiplies each row's loss by n/(K × the rows of its class), so that every class counts alike.",
    choices=(("none", "None"), ("balanced", "Balanced")),
)
BALANCED_SCRIPT = "row_weights = (len(y) / (len(classes) * np.bincount(y)))[y]  # every class counts alike"


def is_balanced(settings: Settings) -> bool:
    return settings[CLASS_WEIGHTS] == "balanced"


def loss_weights(problem: Problem, settings: Settings) -> Vector:
    """What each training row's loss is multiplied by."""
    return balancing_weights(problem) if is_balanced(settings) else np.ones(len(problem.target))


def balancing_weights(problem: Problem) -> Vector:
    """From the problem's own rows, so a fold counts for itself."""
    labels = problem.labels
    return np.asarray(len(labels) / (len(problem.classes) * np.bincount(labels)[labels]))


def weighted_sum(settings: Settings) -> str:
    """The sum over the rows, in LaTeX."""
    return r"\sum_i \frac{n}{K n_{y_i}} " if is_balanced(settings) else r"\sum_i "


def class_weight_argument(settings: Settings) -> str:
    """The end of a scikit-learn call."""
    return ', class_weight="balanced"' if is_balanced(settings) else ""


def summed_script(settings: Settings, losses: str) -> str:
    """cvxpy that adds up the rows' `losses` as `loss`."""
    if is_balanced(settings):
        return f"{BALANCED_SCRIPT}\nloss = row_weights @ ({losses})"
    return f"loss = cp.sum({losses})"

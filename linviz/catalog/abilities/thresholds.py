"""Where a model draws the line between two classes. It moves the answers, and leaves the fit alone."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from linviz.catalog.parameters import Parameter, Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Array
from linviz.core.likelihood.cross_entropy import softmax

MAX_LOG_ODDS = 1e100
"""Stands for the infinite log-odds of 0 and 1, so that scores stay finite."""
THRESHOLD: Parameter[float] = Parameter(
    "threshold",
    "Threshold t",
    "linear",
    0.5,
    "With two classes, the positive one (the second, or the one that is not the reference) is predicted where its "
    "probability is above this. "
    "Lower it to find more of them, at the price of more false alarms.",
    high=1.0,
    symbol="t",
)
SCORE_THRESHOLD = replace(
    THRESHOLD,
    help="With two classes, the second is predicted where the score is above this. "
    "More classes take the highest score.",
    low=-1e6,
    high=1e6,
    slider=(0.0, 1.0),
)


class Threshold(NamedTuple):
    """The positive one of two classes is the answer where `measure` exceeds the setting."""

    parameter: Parameter[float]
    quantity: Literal["probability", "score"]
    measure: Callable[[Array], Array]
    """From the negative and the positive class's scores, along the last axis."""
    lead: Callable[[float], float]
    """By how much the second of those scores must beat the first, at a value of the setting."""
    log_odds: Callable[[Array], Array] | None = None
    """Of a probability, from the same scores. They keep apart the rows whose probabilities round to 1."""
    positive: Callable[[Settings, Sequence[str]], int] = lambda settings, classes: 1
    """Which of two classes is the positive one."""

    def is_moved(self, settings: Settings) -> bool:
        return settings[self.parameter] != self.parameter.default

    def script(self, problem: Problem, settings: Settings) -> str:
        """Python that defines `predicted`, from `weights` with a column for each class."""
        positive = self.positive(settings, problem.classes)
        if len(problem.classes) > 2 or (positive and not self.is_moved(settings)):
            return "predicted = (design @ weights).argmax(axis=1)"
        value = settings[self.parameter]
        lines = [f"lead = design @ (weights[:, {positive}] - weights[:, {1 - positive}])"]
        if self.quantity == "probability":
            lines.append(f"# The positive class's probability exceeds {value!r} where its log-odds exceed this.")
        return "\n".join([*lines, f"predicted = np.where(lead > {self.lead(value)!r}, {positive}, {1 - positive})"])


def _log_odds(probability: float) -> float:
    if 0 < probability < 1:
        return math.log(probability / (1 - probability))
    return math.copysign(MAX_LOG_ODDS, probability - 0.5)


def _lead(scores: Array) -> Array:
    return np.clip(scores[..., 1] - scores[..., 0], -MAX_LOG_ODDS, MAX_LOG_ODDS)


ON_PROBABILITY = Threshold(THRESHOLD, "probability", lambda scores: softmax(scores)[..., 1], _log_odds, _lead)
"""For a model whose probabilities are the softmax of its scores."""

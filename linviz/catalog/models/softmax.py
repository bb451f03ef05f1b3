"""Softmax regression."""

import numpy as np

from linviz.catalog.abilities.class_weights import CLASS_WEIGHTS, weighted_sum
from linviz.catalog.abilities.linear import LINEAR
from linviz.catalog.abilities.thresholds import ON_PROBABILITY, THRESHOLD
from linviz.catalog.common import DESCENT, FEATURES, LAMBDA, PENALTY, solvers
from linviz.catalog.families.likelihood import Likelihood, scikit_learn_call, scores_script
from linviz.catalog.families.scripting import block, penalized
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem


def _squared_factor(problem: Problem) -> float:
    """For two classes scikit-learn fits one vector, the difference of ours, whose squared norm is twice theirs."""
    return 1 if len(problem.classes) == 2 else 2


def formula(settings: Settings, classes: int) -> str:
    norm = r"\|W\|_1" if settings[PENALTY] == "l1" else r"\|W\|^2"
    return weighted_sum(settings) + r"(-\log P(y_i \mid x_i)) + \lambda " + norm


def script(problem: Problem, settings: Settings) -> str:
    held = "cp.sum(w[0]) == 0" if problem.free_intercept else ""
    centered = "weights = weights - weights.mean(axis=1, keepdims=True)"
    if settings[PENALTY] == "l1" and settings[LAMBDA] > 0:
        weights = penalized(problem, "weights")
        centered = f"{weights} -= np.median({weights}, axis=1, keepdims=True)"
        if problem.free_intercept:
            centered += "\nweights[0] -= weights[0].mean()"
    return block(
        scores_script(problem, settings, _squared_factor(problem), held),
        "# A shift that all classes share changes no probability. This one favors no class.",
        centered,
        ON_PROBABILITY.script(problem, settings),
    )


LIKELIHOOD = Likelihood(lambda problem, _: np.eye(len(problem.classes)))
MODEL = LIKELIHOOD.classifier(
    name="softmax",
    title="Softmax",
    order=11,
    summary="Gives each class a score, turns the scores into probabilities, and makes the true classes likely.",
    parameters=(LAMBDA, PENALTY, THRESHOLD, CLASS_WEIGHTS, solvers("newton", "gd", "sgd"), *DESCENT, *FEATURES),
    knob=LAMBDA,
    latex=formula,
    linear=LINEAR,
    checks=LIKELIHOOD.checks,
    equivalent=lambda problem, settings: scikit_learn_call(problem, settings, _squared_factor(problem)),
    script=script,
)

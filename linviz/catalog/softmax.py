"""Softmax regression."""

from collections.abc import Iterator

import numpy as np

from linviz.catalog.common import DESCENT, FEATURES, LAMBDA, PENALTY, solvers
from linviz.catalog.linear_classifier import LikelihoodClassifier, penalty_of, shared_space
from linviz.catalog.model import Problem
from linviz.catalog.parameters import Settings
from linviz.catalog.scripting import block, paying
from linviz.core.arrays import Matrix
from linviz.core.softmax import softmax_steps
from linviz.core.steps import Step


def _squared_factor(problem: Problem) -> float:
    """For two classes scikit-learn fits one vector, the difference of ours, whose squared norm is twice theirs."""
    return 1 if len(problem.classes) == 2 else 2


class Softmax(LikelihoodClassifier):
    name = "softmax"
    title = "Softmax"
    order = 11
    summary = "Gives each class a score, turns the scores into probabilities, and makes the true classes likely."
    parameters = (LAMBDA, PENALTY, solvers("newton", "gd", "sgd"), *DESCENT, *FEATURES)
    knob = LAMBDA

    def formula(self, settings: Settings, classes: int) -> str:
        norm = r"\|W\|_1" if settings[PENALTY] == "l1" else r"\|W\|^2"
        return r"\sum_i -\log P(y_i \mid x_i) + \lambda " + norm

    def coding(self, problem: Problem, settings: Settings) -> Matrix:
        return np.eye(len(problem.classes))

    def exact_steps(self, problem: Problem, settings: Settings, start: Matrix) -> Iterator[Step]:
        penalty = penalty_of(problem, settings)
        return softmax_steps(problem.design, problem.labels, penalty, start, shared_space(problem, penalty))

    def equivalent(self, problem: Problem, settings: Settings) -> str:
        return self.scikit_learn_call(problem, settings, _squared_factor(problem))

    def script(self, problem: Problem, settings: Settings) -> str:
        held = "cp.sum(w[0]) == 0" if problem.free_intercept else ""
        centered = "weights = weights - weights.mean(axis=1, keepdims=True)"
        if settings[PENALTY] == "l1" and settings[LAMBDA] > 0:
            weights = paying(problem, "weights")
            centered = f"{weights} -= np.median({weights}, axis=1, keepdims=True)"
            centered += "\nweights[0] -= weights[0].mean()" * problem.free_intercept
        return block(
            self.scores_script(problem, settings, _squared_factor(problem), held),
            "# A shift that all classes share changes no probability. This one favors no class.",
            centered,
            "predicted = (design @ weights).argmax(axis=1)",
        )


MODEL = Softmax()

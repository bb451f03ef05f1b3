"""Memorization."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from linviz.catalog.model import Model, Predictor, Problem
from linviz.catalog.parameters import Settings
from linviz.core.arrays import Array
from linviz.core.memorize import recall
from linviz.core.steps import Step

SCRIPT = """\
memory = {}
for row, label in zip(X, y):
    memory.setdefault(tuple(row), []).append(label)
# -1 stands for no answer.
predicted = np.array([np.bincount(memory[tuple(row)]).argmax() if tuple(row) in memory else -1 for row in design])"""


class Memorize(Model):
    name = "memorize"
    title = "Memorize"
    task = "classification"
    order = 16
    summary = "Looks the point up among the training points: right on those, and without an answer anywhere else."
    parameters = ()
    is_linear = False
    answers_everywhere = False

    def formula(self, settings: Settings, classes: int) -> str:
        return r"\hat{y}(x) = y_i \quad \text{if } x = x_i"

    def steps(self, problem: Problem, settings: Settings) -> Iterator[Step]:
        yield Step(np.empty(0), 0.0, "converged")

    def predictor(self, problem: Problem, settings: Settings, weights: Array) -> Predictor:
        return partial(recall, problem.design, problem.labels, len(problem.classes))

    def script(self, problem: Problem, settings: Settings) -> str:
        return SCRIPT


MODEL = Memorize()

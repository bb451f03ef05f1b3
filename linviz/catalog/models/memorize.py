"""Memorization."""

from functools import partial

from linviz.catalog.model import Model
from linviz.catalog.problem import no_weights
from linviz.core.neighbors.memorize import recall

SCRIPT = """\
memory = {}
for row, label in zip(X, y):
    memory.setdefault(tuple(row), []).append(label)
# -1 stands for no answer.
predicted = np.array([np.bincount(memory[tuple(row)]).argmax() if tuple(row) in memory else -1 for row in design])"""


MODEL = Model(
    name="memorize",
    title="Memorize",
    task="classification",
    order=16,
    summary="Looks the point up among the training points: right on those, and without an answer anywhere else.",
    parameters=(),
    knob=None,
    latex=lambda settings, classes: r"\hat{y}(x) = y_i \quad \text{if } x = x_i",
    solver=no_weights,
    predict=lambda problem, settings, _: partial(recall, problem.design, problem.labels, len(problem.classes)),
    abstention="No answer except exactly at a training point.",
    script=lambda problem, settings: SCRIPT,
)

"""The multiclass support vector machine."""

from collections.abc import Iterator
from dataclasses import replace

from linviz.catalog.common import DESCENT, FEATURES, LAMBDA, solvers
from linviz.catalog.linear_classifier import LinearClassifier, column_energy, row_space
from linviz.catalog.model import Problem
from linviz.catalog.parameters import Parameter, Settings, Value
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.steps import Step
from linviz.core.svm import Hinge, svm_steps

POSITIVE_LAMBDA = replace(LAMBDA, above_low=True)
MARGIN: Parameter[float] = Parameter(
    "margin",
    "Margin m",
    "log",
    1.0,
    "By how much the true class's score must beat each other score before a point costs nothing.",
    low=1e-6,
    high=1e6,
    slider=(0.1, 10.0),
    symbol="m",
)


def hinge(problem: Problem, settings: Settings) -> Hinge:
    return Hinge(problem.design, problem.labels, len(problem.classes), settings[MARGIN])


class SupportVectorMachine(LinearClassifier):
    name = "svm"
    title = "SVM"
    order = 13
    summary = "Asks the true class's score to beat every other by a margin, and pays for each shortfall."
    parameters = (POSITIVE_LAMBDA, MARGIN, solvers("gd", "sgd"), *DESCENT, *FEATURES)
    knob = POSITIVE_LAMBDA

    def formula(self, settings: Settings, classes: int) -> str:
        return r"\sum_i \sum_{j \neq y_i} \max(0, s_j - s_{y_i} + m) + \lambda \|W\|^2"

    def exact_steps(self, problem: Problem, settings: Settings, start: Matrix) -> Iterator[Step]:
        """Always from zeros: a nearby optimum lies on the edge, which is the worst start for an interior point."""
        return svm_steps(row_space(problem), problem.labels, len(problem.classes), settings[LAMBDA], settings[MARGIN])

    def descent_steps(self, problem: Problem, settings: Settings, start: Matrix) -> Iterator[Step]:
        loss = hinge(problem, settings)
        # A kink has no curvature to go by. This much makes a first step change the scores by about the margin.
        sharpness = len(problem.classes) / settings[MARGIN]
        return self.descend(problem, settings, start, loss.loss, loss.batch_gradient, sharpness=sharpness, smooth=False)

    def loss(self, problem: Problem, settings: Settings, weights: Array) -> float:
        return hinge(problem, settings).loss(weights)

    def row_weights(self, problem: Problem, settings: Settings, weights: Array) -> Vector:
        """1 for the rows that pay or sit on the margin, and 0 for the rest."""
        return hinge(problem, settings).supporting(weights).astype(float)

    def slider_range(self, problem: Problem, settings: Settings, parameter: Parameter[Value]) -> tuple[float, float]:
        if parameter.name != LAMBDA.name:
            return super().slider_range(problem, settings, parameter)
        return 1e-6 * column_energy(problem), 10 * column_energy(problem)

    def equivalent(self, problem: Problem, settings: Settings) -> str:
        # For two classes SVC fits the difference of our vectors. For more it has no Weston–Watkins loss.
        if len(problem.classes) > 2 or not problem.free_intercept:
            return ""
        return f'SVC(kernel="linear", C={1 / (settings[LAMBDA] * settings[MARGIN]):.6g})'


MODEL = SupportVectorMachine()

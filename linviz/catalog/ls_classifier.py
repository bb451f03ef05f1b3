"""The least-squares classifier: ridge regression on 0/1 indicators of the classes."""

from collections.abc import Iterator

import numpy as np

from linviz.catalog.common import FEATURES, OPTIONAL_LAMBDA
from linviz.catalog.model import LinearScores, Model, Predictor, Problem
from linviz.catalog.parameters import Parameter, Settings, Value
from linviz.catalog.regression import intercept_argument, rank_notices, squared_penalty
from linviz.catalog.scripting import block, ridge_estimator
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.class_scores import indicators
from linviz.core.margin_losses import MarginLoss, squared_loss
from linviz.core.notices import Notice
from linviz.core.pacing import checkpoint
from linviz.core.ridge import Spectrum
from linviz.core.steps import Step

THRESHOLD: Parameter[float] = Parameter(
    "threshold",
    "Threshold t",
    "linear",
    0.5,
    "With two classes, the second is predicted where the score is above this. More classes take the highest score.",
    low=-1e6,
    high=1e6,
    slider=(0.0, 1.0),
    symbol="t",
)


def _targets(problem: Problem) -> Matrix:
    """A column of indicators for each class; of two classes, only the second's."""
    columns = indicators(problem.labels, len(problem.classes)).T
    return columns[:, 1:] if len(problem.classes) == 2 else columns


def _spectrum(problem: Problem) -> Spectrum:
    return problem.remember(
        "indicator spectrum", lambda: Spectrum(problem.design, _targets(problem), problem.free_intercept)
    )


class LeastSquaresClassifier(Model):
    name = "ls-classifier"
    title = "Least-squares classifier"
    task = "classification"
    order = 14
    summary = "Fits 1 for a class and 0 for the others by least squares, and predicts the class that scores highest."
    parameters = (OPTIONAL_LAMBDA, THRESHOLD, *FEATURES)
    knob = OPTIONAL_LAMBDA

    def formula(self, settings: Settings, classes: int) -> str:
        return r"\frac{1}{2}\|Y - XW\|^2 + \frac{\lambda}{2}\|W\|^2"

    def steps(self, problem: Problem, settings: Settings) -> Iterator[Step]:
        weights = _spectrum(problem).weights(settings[OPTIONAL_LAMBDA])
        objective = self.loss(problem, settings, weights) + self.penalty(problem, settings, weights)
        yield Step(weights, objective, "converged")

    def path(self, problem: Problem, settings: Settings, lambdas: Vector) -> Array:
        return _spectrum(problem).path(lambdas)

    def predictor(self, problem: Problem, settings: Settings, weights: Array) -> Predictor:
        if len(problem.classes) > 2:
            return LinearScores(weights)
        return LinearScores(np.hstack([np.zeros_like(weights), weights]), np.array([settings[THRESHOLD], 0.0]))

    def vector_names(self, problem: Problem, settings: Settings) -> tuple[str, ...]:
        return problem.classes[1:] if len(problem.classes) == 2 else problem.classes

    def loss(self, problem: Problem, settings: Settings, weights: Array) -> float:
        checkpoint(len(problem.design) * weights.size)
        return float(np.square(_targets(problem) - problem.design @ weights).sum()) / 2

    def margin_loss(self, settings: Settings) -> MarginLoss:
        # Margins are on the scale of ±1 targets, which doubles each residual of the 0/1 indicators.
        return MarginLoss("squared", squared_loss, 1 / 8)

    def margins(self, problem: Problem, settings: Settings, weights: Array) -> Matrix:
        return (2 * _targets(problem) - 1) * (2 * problem.design @ weights - 1)

    def penalty(self, problem: Problem, settings: Settings, weights: Array) -> float:
        return sum(squared_penalty(problem, settings[OPTIONAL_LAMBDA], vector) for vector in weights.T)

    def penalty_power(self, settings: Settings) -> float:
        return 2.0

    def notices(self, problem: Problem, settings: Settings, final: Step) -> list[Notice]:
        if settings[OPTIONAL_LAMBDA] > 0:
            return []
        return rank_notices(problem, _spectrum(problem).rank, "the one of least norm")

    def slider_range(self, problem: Problem, settings: Settings, parameter: Parameter[Value]) -> tuple[float, float]:
        if parameter.name == OPTIONAL_LAMBDA.name:
            return _spectrum(problem).lambda_range()
        return super().slider_range(problem, settings, parameter)

    def equivalent(self, problem: Problem, settings: Settings) -> str:
        # It fits ±1 in place of 0/1, which gives the same classes only if an intercept can take up the shift.
        two_classes = len(problem.classes) == 2
        if two_classes and not (problem.free_intercept and settings[THRESHOLD] == THRESHOLD.default):
            return ""
        return f"RidgeClassifier(alpha={settings[OPTIONAL_LAMBDA]:.6g}{intercept_argument(problem)})"

    def script(self, problem: Problem, settings: Settings) -> str:
        fit = ridge_estimator(problem, settings[OPTIONAL_LAMBDA], "indicators")
        if len(problem.classes) > 2:
            return block("indicators = np.eye(len(classes))[y]", fit, "predicted = (design @ weights).argmax(axis=1)")
        predicted = f"predicted = (design @ weights > {settings[THRESHOLD]!r}).astype(int)"
        return block("indicators = 1.0 * (y == 1)", fit, predicted)


MODEL = LeastSquaresClassifier()

"""The least-squares classifier: ridge regression on 0/1 indicators of the classes."""

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.catalog.abilities.class_weights import (
    BALANCED_SCRIPT,
    CLASS_WEIGHTS,
    balancing_weights,
    class_weight_argument,
    is_balanced,
    loss_weights,
    weighted_sum,
)
from linviz.catalog.abilities.linear import Linear, LinearScores
from linviz.catalog.abilities.losses import Loss, MarginLoss
from linviz.catalog.abilities.paths import Path
from linviz.catalog.abilities.penalties import HALF_SQUARED
from linviz.catalog.abilities.thresholds import SCORE_THRESHOLD, Threshold
from linviz.catalog.common import FEATURES, OPTIONAL_LAMBDA
from linviz.catalog.families.regression import LEAST_NORM, rank_check
from linviz.catalog.families.scripting import block, intercept_argument, ridge_estimator
from linviz.catalog.model import Model
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Predictor, Problem
from linviz.core.arrays import Array, Matrix
from linviz.core.class_scores import indicators
from linviz.core.margin_losses import squared_loss
from linviz.core.regression.ridge import Spectrum

ON_SCORE = Threshold(SCORE_THRESHOLD, "score", lambda scores: scores[..., 1], lead=lambda _: 0.0)
"""The predictor gives the first class the threshold itself as its score, so the second needs no further lead."""


def _targets(problem: Problem) -> Matrix:
    """A column of indicators for each class; of two classes, only the second's."""
    columns = indicators(problem.labels, len(problem.classes)).T
    return columns[:, 1:] if len(problem.classes) == 2 else columns


def _spectrum(problem: Problem, balanced: bool = False) -> Spectrum:
    return problem.remember(
        ("indicator spectrum", balanced),
        lambda: Spectrum(
            problem.design, _targets(problem), problem.free_intercept, balancing_weights(problem) if balanced else None
        ),
    )


def squared_error(problem: Problem, settings: Settings, weights: Array) -> float:
    checkpoint(len(problem.design) * weights.size)
    return (
        float(np.square(_targets(problem) - problem.design @ weights).sum(axis=1) @ loss_weights(problem, settings)) / 2
    )


def formula(settings: Settings, classes: int) -> str:
    loss = weighted_sum(settings) + r"\|Y_i - W^\top x_i\|^2" if is_balanced(settings) else r"\|Y - XW\|^2"
    return r"\frac{1}{2}" + loss + r" + \frac{\lambda}{2}\|W\|^2"


def margins(problem: Problem, settings: Settings, weights: Array) -> Matrix:
    return (2 * _targets(problem) - 1) * (2 * problem.design @ weights - 1)


def predictor(problem: Problem, settings: Settings, weights: Array) -> Predictor:
    if len(problem.classes) > 2:
        return LinearScores(weights)
    return LinearScores(np.hstack([np.zeros_like(weights), weights]), np.array([settings[SCORE_THRESHOLD], 0.0]))


def equivalent(problem: Problem, settings: Settings) -> str:
    # It fits ±1 in place of 0/1, which gives the same classes only if an intercept can take up the shift.
    two_classes = len(problem.classes) == 2
    if two_classes and not (problem.free_intercept and settings[SCORE_THRESHOLD] == SCORE_THRESHOLD.default):
        return ""
    others = intercept_argument(problem) + class_weight_argument(settings)
    return f"RidgeClassifier(alpha={settings[OPTIONAL_LAMBDA]:.6g}{others})"


def script(problem: Problem, settings: Settings) -> str:
    if is_balanced(settings):
        fit = block(BALANCED_SCRIPT, ridge_estimator(problem, settings[OPTIONAL_LAMBDA], "indicators", "row_weights"))
    else:
        fit = ridge_estimator(problem, settings[OPTIONAL_LAMBDA], "indicators")
    if len(problem.classes) > 2:
        return block("indicators = np.eye(len(classes))[y]", fit, "predicted = (design @ weights).argmax(axis=1)")
    predicted = f"predicted = (design @ weights > {settings[SCORE_THRESHOLD]!r}).astype(int)"
    return block("indicators = 1.0 * (y == 1)", fit, predicted)


# Margins are on the scale of ±1 targets, which doubles each residual of the 0/1 indicators.
LOSS = Loss(squared_error, margin=MarginLoss("squared", lambda _: squared_loss, margins, factor=1 / 8))
PATH = Path(
    lambda problem, settings, lambdas: _spectrum(problem, is_balanced(settings)).path(lambdas),
    lambda problem, settings: _spectrum(problem, is_balanced(settings)).lambda_range(),
)
MODEL = Model(
    name="ls-classifier",
    title="Least-squares classifier",
    task="classification",
    order=14,
    summary="Fits 1 for a class and 0 for the others by least squares, and predicts the class that scores highest.",
    parameters=(OPTIONAL_LAMBDA, SCORE_THRESHOLD, CLASS_WEIGHTS, *FEATURES),
    knob=OPTIONAL_LAMBDA,
    latex=formula,
    loss=LOSS,
    penalty=HALF_SQUARED,
    linear=Linear(
        lambda problem, _: problem.classes[1:] if len(problem.classes) == 2 else problem.classes, "threshold"
    ),
    predict=predictor,
    threshold=ON_SCORE,
    path=PATH,
    checks=(rank_check(lambda _: LEAST_NORM, lambda problem: _spectrum(problem).rank),),
    equivalent=equivalent,
    script=script,
)

"""The multiclass support vector machine."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from linviz.catalog.abilities.class_weights import (
    CLASS_WEIGHTS,
    class_weight_argument,
    loss_weights,
    summed_script,
    weighted_sum,
)
from linviz.catalog.abilities.iteration import Iteration, descends
from linviz.catalog.abilities.linear import LINEAR, Margin
from linviz.catalog.abilities.losses import Loss, MarginLoss
from linviz.catalog.abilities.paths import Path, cached_path
from linviz.catalog.abilities.penalties import Factors, Penalty
from linviz.catalog.abilities.thresholds import SCORE_THRESHOLD, Threshold
from linviz.catalog.common import DESCENT, FEATURES, LAMBDA, solvers
from linviz.catalog.families.linear_classifier import descent, row_space, squared_penalty_range, start_of
from linviz.catalog.families.scripting import block, effective_lambda, is_well_conditioned, minimized, penalized
from linviz.catalog.model import Model
from linviz.catalog.parameters import Parameter, Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Array, Vector
from linviz.core.margin_losses import hinge_loss, leads
from linviz.core.steps import Step
from linviz.core.svm.hinge import Hinge, svm_path, svm_steps

POSITIVE_LAMBDA = replace(LAMBDA, above_low=True)
MARGIN: Parameter[float] = Parameter(
    "margin",
    "Margin m",
    "log",
    1.0,
    "By how much the true class's score must beat each other score for a point's loss to be 0.",
    low=1e-6,
    high=1e6,
    slider=(0.1, 10.0),
    symbol="m",
)
LEAD = replace(
    SCORE_THRESHOLD,
    default=0.0,
    help="With two classes, the second is predicted where its score beats the first's by more than this.",
    slider=(-2.0, 2.0),
)
ON_LEAD = Threshold(LEAD, "score", lambda scores: scores[..., 1] - scores[..., 0], lead=lambda value: value)


def hinge(problem: Problem, settings: Settings) -> Hinge:
    return Hinge(
        problem.design, problem.labels, len(problem.classes), settings[MARGIN], loss_weights(problem, settings)
    )


def path(problem: Problem, settings: Settings, lambdas: Vector) -> Array:
    classes, row_weights = len(problem.classes), loss_weights(problem, settings)
    return svm_path(row_space(problem), problem.labels, classes, lambdas, settings[MARGIN], row_weights)


def steps(problem: Problem, settings: Settings) -> Iterator[Step]:
    if not descends(settings):
        classes, row_weights = len(problem.classes), loss_weights(problem, settings)
        return svm_steps(row_space(problem), problem.labels, classes, settings[LAMBDA], settings[MARGIN], row_weights)
    loss, start = hinge(problem, settings), start_of(problem, len(problem.classes))
    # A kink has no curvature to go by. This much makes a first step change the scores by about the margin.
    row_curvature = len(problem.classes) / settings[MARGIN]
    return descent(problem, settings, start, loss.loss, loss.batch_gradient, row_curvature=row_curvature, smooth=False)


def equivalent(problem: Problem, settings: Settings) -> str:
    # For two classes SVC fits the difference of our vectors. For more it has no Weston–Watkins loss.
    if len(problem.classes) > 2 or not problem.free_intercept:
        return ""
    return f'SVC(kernel="linear", C={1 / (settings[LAMBDA] * settings[MARGIN]):.6g}{class_weight_argument(settings)})'


def script(problem: Problem, settings: Settings) -> str:
    lam, margin = effective_lambda(problem, settings[LAMBDA]), settings[MARGIN]
    # libsvm crawls where C times the size of the kernel is large.
    is_quick = lam * margin > 1e-3 * float(np.square(problem.design).mean()) and is_well_conditioned(problem)
    if equivalent(problem, settings) and is_quick:
        fit = block(
            "from sklearn.svm import SVC",
            "# SVC fits the difference of the two classes' weight vectors, for a margin of 1.",
            f'model = SVC(kernel="linear", C=1 / ({lam!r} * {margin!r}), tol=1e-5{class_weight_argument(settings)})',
            "model.fit(X[:, 1:], y)",
            f"weights = np.outer(np.append(model.intercept_, model.coef_), [-0.5, 0.5]) * {margin!r}",
        )
    else:
        fit = block(
            "# The Weston–Watkins loss: every other class's score must stay a margin below the true class's.",
            "w, truth = cp.Variable((X.shape[1], len(classes))), np.eye(len(classes))[y]",
            "true_scores = cp.sum(cp.multiply(X @ w, truth), axis=1, keepdims=True)",
            summed_script(settings, f"cp.sum(cp.pos(X @ w - true_scores + {margin!r} * (1 - truth)), axis=1)"),
            minimized(
                f"loss + {lam!r} * cp.sum_squares({penalized(problem)})" if lam else "loss", "cp.sum(w, axis=1) == 0"
            ),
        )
    flat = "# The loss can be flat in the intercepts, and then solvers may differ in them."
    return block(fit, flat if problem.free_intercept else "", ON_LEAD.script(problem, settings))


HINGE = Loss(
    lambda problem, settings, weights: hinge(problem, settings).loss(weights),
    margin=MarginLoss(
        "hinge",
        lambda settings: partial(hinge_loss, wanted=settings[MARGIN]),
        lambda problem, _, weights: leads(problem.design @ weights, problem.labels),
    ),
)
MODEL = Model(
    name="svm",
    title="SVM",
    task="classification",
    order=13,
    summary="Asks the true class's score to beat every other by a margin, and minimizes the hinge loss.",
    parameters=(POSITIVE_LAMBDA, MARGIN, LEAD, CLASS_WEIGHTS, solvers("gd", "sgd"), *DESCENT, *FEATURES),
    knob=POSITIVE_LAMBDA,
    latex=lambda settings, classes: (
        weighted_sum(settings) + r"\sum_{j \neq y_i} \max(0, s_j - s_{y_i} + m) + \lambda \|W\|^2"
    ),
    loss=HINGE,
    penalty=Penalty(lambda _: Factors(squared=1)),
    linear=LINEAR,
    margin=Margin(MARGIN, lambda problem, settings, weights: hinge(problem, settings).supporting(weights)),
    threshold=ON_LEAD,
    solver=steps,
    path=Path(partial(cached_path, path), squared_penalty_range),
    iteration=Iteration(has_steps=lambda _: True, takes_start=descends),
    equivalent=equivalent,
    script=script,
)

"""The support vector machine with a Gaussian kernel."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import cast

import numpy as np

from linviz.catalog.abilities.class_weights import CLASS_WEIGHTS, class_weight_argument, loss_weights, weighted_sum
from linviz.catalog.abilities.linear import Margin
from linviz.catalog.abilities.losses import Loss, MarginLoss
from linviz.catalog.abilities.penalties import Factors, Penalty
from linviz.catalog.common import LAMBDA, STANDARDIZE
from linviz.catalog.families.kernels import (
    GAMMA,
    KERNEL_LAMBDA,
    bumps,
    fitted_bumps,
    gamma_of,
    is_exact,
    kernel_features,
    kernel_model,
    on_features,
    squared_norm,
)
from linviz.catalog.families.scripting import block
from linviz.catalog.models import svm
from linviz.catalog.models.svm import LEAD, MARGIN, ON_LEAD
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Array, Matrix
from linviz.core.margin_losses import hinge_loss, leads
from linviz.core.steps import Step, last
from linviz.core.svm.hinge import ON_MARGIN
from linviz.core.svm.interior_point import TOLERANCE

SMALL_MOVE = 0.05
"""Of the rows' spread, on average. Rows that differ by more are another sample, whose fit would be a poor guess."""


def margins(problem: Problem, settings: Settings, weights: Matrix) -> Matrix:
    return leads(bumps(problem, settings, weights)(problem.design), problem.labels)


def loss(problem: Problem, settings: Settings, weights: Matrix) -> float:
    losses = hinge_loss(margins(problem, settings, weights), settings[MARGIN])
    return float(losses.sum(axis=1) @ loss_weights(problem, settings))


@lru_cache(maxsize=32)
def shared_memo(labels: bytes, classes: int, settings: Settings) -> dict[str, Array]:
    """Each frame of a drag poses a new problem with the same labels and settings. This links it to the one before."""
    return {}


def steps(problem: Problem, settings: Settings) -> Iterator[Step]:
    shared = shared_memo(problem.labels.tobytes(), len(problem.classes), settings) if is_exact(problem) else {}
    sums = problem.design.sum(axis=1)
    is_moved = 0 < np.abs(sums - shared.get("row sums", sums)).mean() < SMALL_MOVE * sums.std()
    is_moved = bool(is_moved) and "last scores" not in problem.memo
    guess = shared["scores"] if is_moved else cast(Matrix | None, problem.memo.get("last scores"))
    # Scaling the weights by m leaves the same problem with a margin of 1.
    margin, costs = settings[MARGIN], loss_weights(problem, settings)
    weights, has_converged = kernel_features(problem, settings).svm(
        problem.labels, len(problem.classes), settings[LAMBDA] * margin, costs, guess, is_moved
    )
    weights *= margin
    problem.memo["last scores"] = shared["scores"] = fitted_bumps(problem, settings, weights)(problem.design) / margin
    shared["row sums"] = sums
    yield Step(weights, MODEL.objective(problem, settings, weights), "converged" if has_converged else "not-converged")


def sweep(problem: Problem, settings: Settings, lambdas: Sequence[float], design: Matrix) -> Array:
    """From the largest λ down. An optimum without loss has a hard margin, and is that of every smaller λ too."""
    fits, is_hard = {}, False
    for lam in sorted(lambdas, reverse=True):
        if not is_hard:
            step = last(steps(problem, settings.set(LAMBDA, lam)))
            narrowest = margins(problem, settings, step.weights).min() / settings[MARGIN]
            is_hard = step.status == "converged" and narrowest > 1 - TOLERANCE
        fits[lam] = step.weights
    scores = bumps(problem, settings, np.hstack([fits[lam] for lam in lambdas]))(design)
    return np.array(np.hsplit(scores, len(lambdas)))


def equivalent(problem: Problem, settings: Settings, digits: int = 6) -> str:
    cost, gamma = 1 / (settings[LAMBDA] * settings[MARGIN]), gamma_of(settings)
    call = f"SVC(C={cost:.{digits}g}, gamma={gamma:.{digits}g}{class_weight_argument(settings)})"
    return call if len(problem.classes) == 2 and is_exact(problem) else ""


def script(problem: Problem, settings: Settings) -> str:
    if not (call := equivalent(problem, settings, 15)):
        return on_features(problem, settings, svm.script)
    return block(
        "from sklearn.svm import SVC",
        f"model = {call}.set_params(tol=1e-6).fit(X, y)",
        "# SVC fits the difference of the two classes' scores, for a margin of 1.",
        f"predicted = 1 * (model.decision_function(design) * {settings[MARGIN]!r} > {settings[LEAD]!r})",
    )


MODEL = kernel_model(
    name="kernel-svm",
    title="Kernel SVM",
    task="classification",
    order=14,
    summary="An SVM whose scores add up a Gaussian bump on each support vector, so that its boundary can bend.",
    parameters=(KERNEL_LAMBDA, GAMMA, MARGIN, LEAD, CLASS_WEIGHTS, STANDARDIZE),
    latex=lambda settings, classes: (
        weighted_sum(settings) + r"\sum_{j \neq y_i} \max(0, s_j - s_{y_i} + m) + \lambda \sum_j \alpha_j^T K \alpha_j"
    ),
    loss=Loss(loss, margin=MarginLoss("hinge", lambda settings: partial(hinge_loss, wanted=settings[MARGIN]), margins)),
    penalty=Penalty(lambda _: Factors(squared=1), squared_norm=squared_norm),
    margin=Margin(
        MARGIN,
        lambda problem, settings, weights: np.asarray(
            margins(problem, settings, weights).min(axis=1) <= (1 + ON_MARGIN) * settings[MARGIN]
        ),
    ),
    threshold=ON_LEAD,
    solver=steps,
    sweeps={LAMBDA.name: sweep},
    equivalent=equivalent,
    script=script,
)

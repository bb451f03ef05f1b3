"""What softmax, logistic regression and the SVM have in common: a penalty, a start, and descent."""

from collections.abc import Callable, Iterator

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.catalog.abilities.class_weights import is_balanced, loss_weights
from linviz.catalog.common import BATCH_SIZE, LAMBDA, PENALTY, SEED, SOLVER, STEP_SIZE
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem
from linviz.core import class_scores
from linviz.core.arrays import Indices, Matrix
from linviz.core.class_scores import squared_norm
from linviz.core.descent import descend
from linviz.core.linalg.row_space import RowSpace
from linviz.core.steps import Step


def norm_penalty(problem: Problem, settings: Settings) -> class_scores.NormPenalty:
    return class_scores.NormPenalty(settings[LAMBDA], problem.free_intercept, settings[PENALTY] == "l1")


def row_space(problem: Problem) -> RowSpace:
    return problem.remember("row space", lambda: RowSpace(problem.design, problem.free_intercept))


def squared_penalty_range(problem: Problem, settings: Settings) -> tuple[float, float]:
    """A squared penalty's λ is measured against the largest sum of squares among the penalized columns."""
    columns = problem.design[:, int(problem.free_intercept) :]
    spreads = columns.var(axis=0) if problem.free_intercept else (columns**2).mean(axis=0)
    scale = float(len(columns) * spreads.max(initial=0.0)) or 1.0
    return 1e-6 * scale, 10 * scale


def start_of(problem: Problem, vectors: int) -> Matrix:
    return np.zeros((problem.design.shape[1], vectors)) if problem.start is None else problem.start


def descent(
    problem: Problem,
    settings: Settings,
    start: Matrix,
    loss: Callable[[Matrix], float],
    gradient: Callable[[Matrix, Indices | None], Matrix],
    *,
    row_curvature: float,
    smooth: bool,
) -> Iterator[Step]:
    """Descend on loss + penalty. `row_curvature` bounds the curvature of one row's loss in its scores."""
    penalty = norm_penalty(problem, settings)
    checkpoint(problem.design.size * min(problem.design.shape))
    norm = problem.remember(
        ("squared norm", is_balanced(settings)),
        lambda: squared_norm(problem.design * np.sqrt(loss_weights(problem, settings))[:, None]),
    )
    return descend(
        lambda weights: loss(weights) + penalty(weights),
        lambda weights, batch: penalty.total_gradient(weights, gradient(weights, batch)),
        start,
        rows=len(problem.design),
        curvature=row_curvature * norm + 2 * penalty.lam,
        step_size=settings[STEP_SIZE],
        batch_size=settings[BATCH_SIZE] if settings[SOLVER] == "sgd" else None,
        seed=settings[SEED],
        smooth=smooth and not (penalty.l1 and penalty.lam > 0),
    )

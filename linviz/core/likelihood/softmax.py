"""Softmax regression, with a weight vector for each class or, as in logistic regression, for all but one."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from linviz.base.notices import Refusal
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.class_scores import NormPenalty, contrasts
from linviz.core.likelihood.cross_entropy import CrossEntropy
from linviz.core.likelihood.newton_path import newton_path
from linviz.core.linalg.row_space import RowSpace, column_means
from linviz.core.newton import newton_steps
from linviz.core.steps import Step

MAX_SPARSE_UNKNOWNS = 4000
MAX_CURVATURES = 100_000_000
"""Newton holds a classes × classes matrix for every row."""

Solver: TypeAlias = Callable[[CrossEntropy, NormPenalty, Matrix], Iterator[Step]]


def coded_steps(
    design: Matrix,
    labels: Indices,
    coding: Matrix,
    penalty: NormPenalty,
    start: Matrix,
    space: RowSpace | None = None,
    solver: Solver = newton_steps,
    row_weights: Vector | None = None,
) -> Iterator[Step]:
    """Minimize Σ −log softmax(xᵢᵀW @ coding)[yᵢ] + penalty from `start`, in whichever coordinates the penalty allows.

    Pass the design's `space` to share it between fits.
    """
    check_class_count(len(design), coding.shape[1])
    is_softmax = len(coding) == coding.shape[1]
    if penalty.l1 and penalty.lam > 0:
        for step in _sparse_steps(CrossEntropy(design, labels, coding, row_weights), penalty, start, solver):
            is_final = step.status != "running"
            yield replace(step, weights=_balanced(step.weights, penalty)) if is_softmax and is_final else step
        return
    if is_softmax and start.sum(axis=1).any():
        yield Step(start, CrossEntropy(design, labels, coding, row_weights).evaluate(start).loss + penalty(start))
    space = space or RowSpace(design, penalty.free_intercept)
    reduction = contrasts(len(coding)) if is_softmax else np.eye(len(coding))
    loss = CrossEntropy(space.design, labels, reduction @ coding, row_weights)
    for step in solver(loss, NormPenalty(penalty.lam, penalty.free_intercept), space.reduce(start @ reduction.T)):
        yield replace(step, weights=space.restore(step.weights) @ reduction)


def squared_penalty_path(
    space: RowSpace, labels: Indices, coding: Matrix, lambdas: Vector, row_weights: Vector | None = None
) -> Array:
    """The optimum for the scores X @ W @ coding at each λ > 0, stacked along a new first axis."""
    vectors, classes = coding.shape
    check_class_count(len(labels), classes)
    reduction = contrasts(classes) if vectors == classes else np.eye(vectors)
    descending, places = np.unique(-lambdas, return_inverse=True)
    loss = CrossEntropy(space.design, labels, reduction @ coding, row_weights)
    found = newton_path(loss, -descending, bool(space.free))
    return space.restore(found[places] @ reduction)


def check_class_count(rows: int, classes: int) -> None:
    if rows * classes**2 > MAX_CURVATURES:
        raise Refusal(
            f"{classes} classes are too many for {rows:,} rows: rows × classes² may be at most "
            f"{MAX_CURVATURES:,}. If the target is a quantity, use a regression model."
        )


def _sparse_steps(loss: CrossEntropy, penalty: NormPenalty, start: Matrix, solver: Solver) -> Iterator[Step]:
    """An l1 penalty forbids rotating the design, but a free intercept still allows centering it."""
    design, coding = loss.design, loss.coding
    if min(design.shape) * len(coding) > MAX_SPARSE_UNKNOWNS:
        raise Refusal(
            f"The l1 penalty can hold {MAX_SPARSE_UNKNOWNS:,} nonzero weights, and this fit could have "
            f"{min(design.shape) * len(coding):,}. Use the squared penalty, or fewer terms."
        )
    means = np.zeros(design.shape[1])
    if penalty.free_intercept:
        means[1:] = column_means(design[:, 1:])
    start = start.copy()
    start[:1] += means @ start
    for step in solver(CrossEntropy(design - means, loss.labels, coding, loss.row_weights), penalty, start):
        weights = step.weights.copy()
        weights[:1] -= means @ weights
        yield replace(step, weights=weights)


def _balanced(weights: Matrix, penalty: NormPenalty) -> Matrix:
    """Shifting a row of W changes no probability, and with an even number of classes l1 allows a range of shifts.

    The middle of that range favors no class.
    """
    shifts = np.median(weights, axis=1, keepdims=True)
    if penalty.free_intercept:
        shifts[0] = weights[0].mean()
    return weights - shifts

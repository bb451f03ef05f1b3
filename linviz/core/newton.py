"""Newton's method for any smooth convex loss, with a squared penalty, an l1 penalty or none."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.class_scores import NormPenalty, block_gram, block_root
from linviz.core.linalg.scaled_system import solve_scaled
from linviz.core.linalg.sparse_quadratic import minimize_sparse_quadratic
from linviz.core.smooth_loss import SmoothLoss
from linviz.core.steps import Status, Step
from linviz.core.tolerances import NEVER_ZERO

MAX_STEPS = 200
USUAL_STEPS = 30
"""A fit that takes more is limited by rounding. The tolerance then includes the scores' rounding, and l1 uses QR."""
ROOT_DAMPING = 1e-22
"""The share that is then added to the Hessian's diagonal, for the sake of duplicate columns."""
TOLERANCE = 1e-11
"""The run ends when the predicted decrease is below this share of the objective."""
MAX_DIRECT_UNKNOWNS = 2500
LOSS_ROUNDING = 1e-15
"""What rounding adds to the loss, for each row and each unit of its value."""
MOST_ROUNDING = 1e-7
"""Of the objective. A fit that rounding holds up further from its minimum does not count as converged."""
SUFFICIENT_DECREASE = 0.1
"""Armijo's constant: the share of the predicted decrease that a move must achieve. It must be below ½."""
MAX_HALVINGS = 60
"""By then a move is shorter than the last digit of a weight of its own size."""
FORCING_RANGE = (1e-4, 0.05)
"""The share of the squared residual that conjugate gradients may leave: near the minimum, and far from it."""
FAR_BELOW = 1e-3
"""A gain below this share of the tolerance cannot change when the run stops."""
MAX_CONJUGATE_STEPS = 500
"""A move that is cut short still descends, and the next Newton step goes on from it."""
Gram: TypeAlias = Callable[[Matrix, Array], Matrix]


def newton_steps(loss: SmoothLoss, penalty: NormPenalty, start: Matrix, gram: Gram = block_gram) -> Iterator[Step]:
    """Minimize loss + penalty by Newton's method with a backtracking line search.

    Each step heads for the minimum of the loss's quadratic model, and is halved until it meets Armijo's condition
    (Nocedal and Wright, Numerical Optimization, §3.1).
    Without a penalty the design must have full rank, and the run ends as `separable` if there is no finite minimum.
    The fits of a path may share a `gram` that reuses its last result.
    """
    weights, label = start, ""
    value, fitted = loss.evaluate(weights)
    value += penalty(weights)
    if value > 2 * loss.null_loss:
        # So far out the loss is nearly flat or straight, and has no curvature for Newton to go by.
        yield Step(weights, value)
        weights, label = weights * (loss.null_loss / value), "shrink"
        value, fitted = loss.evaluate(weights)
        value += penalty(weights)
    status: Status = "running"
    for count in range(MAX_STEPS):
        if penalty.lam == 0 and value < loss.separated_below:
            status = "separable"
            break
        gradient, is_slow = loss.gradient(fitted), count >= USUAL_STEPS
        if penalty.l1:
            move = _sparse_move(loss, penalty, weights, fitted, gradient, is_slow=is_slow)
            predicted_decrease = penalty(weights) - penalty(weights + move) - float(np.vdot(gradient, move))
        else:
            gradient += penalty.gradient(weights)
            move = _smooth_move(loss, penalty, fitted, gradient, value, block_gram if is_slow else gram)
            predicted_decrease = -float(np.vdot(gradient, move))
        # With a smooth penalty, this decrease is the squared Newton decrement.
        rounding = float(loss_rounding(loss, value))
        if is_slow and penalty.lam > 0:
            rounding += min(_score_rounding(loss, weights, fitted), MOST_ROUNDING * value)
        if predicted_decrease <= TOLERANCE * value + rounding:
            status = "converged" if penalty.lam > 0 else loss.unpenalized_status(move)
        for halvings in range(MAX_HALVINGS):
            length = 0.5**halvings
            moved = weights + move * length
            new_value, new_fitted = loss.evaluate(moved)
            new_value += penalty(moved)
            # Armijo's condition, eased so that a gain lost in rounding does not fail the last step.
            if new_value <= value - SUFFICIENT_DECREASE * predicted_decrease * length + 10 * rounding:
                break
        else:
            break  # no length gains anything
        yield Step(weights, value, label=label)
        weights, value, fitted, label = moved, new_value, new_fitted, ""
        if status != "running":
            break
    yield Step(weights, value, "not-converged" if status == "running" else status)


def loss_rounding(loss: SmoothLoss, values: Vector | float) -> Vector | float:
    return LOSS_ROUNDING * (values + len(loss.design))


def _score_rounding(loss: SmoothLoss, weights: Matrix, fitted: Matrix) -> float:
    """The rounding error that the scores cause in the loss, where they are sums of huge terms that cancel."""
    terms = np.abs(loss.design) @ np.abs(weights @ loss.coding)
    return float(np.finfo(float).eps * np.linalg.norm(terms.T * loss.slopes(fitted)))


def _smooth_move(
    loss: SmoothLoss, penalty: NormPenalty, fitted: Matrix, gradient: Matrix, value: float, gram: Gram
) -> Matrix:
    ridge = 2 * penalty.strengths(len(gradient))
    # Without a penalty the Hessian can be nearly singular, and telling separation takes an exact move.
    if gradient.size > (loss.direct_unknowns if penalty.lam > 0 else MAX_DIRECT_UNKNOWNS):
        return _conjugate_gradients(loss, ridge, fitted, gradient, value)
    checkpoint(gradient.size**2 * (len(loss.design) + gradient.size))
    hessian = gram(loss.design, loss.curvatures(fitted))
    # A view of the diagonal, so that the penalty's curvature is added in place.
    diagonal = hessian.reshape(-1)[:: len(hessian) + 1].reshape(gradient.T.shape)
    diagonal += ridge.T
    return -solve_scaled(hessian, gradient.T.ravel()).reshape(gradient.T.shape).T


def _conjugate_gradients(loss: SmoothLoss, ridge: Matrix, fitted: Matrix, gradient: Matrix, value: float) -> Matrix:
    """Newton's move from products with the Hessian alone: roughly while far from the minimum, finely near it.

    This is truncated Newton, by preconditioned conjugate gradients (Nocedal and Wright, Numerical Optimization, §7.1).
    """
    precondition = loss.preconditioner(fitted, ridge)
    move, residual = np.zeros_like(gradient), -gradient
    direction = precondition(residual)
    size = np.vdot(residual, direction)
    forcing = np.clip(np.sqrt(size / max(value, NEVER_ZERO)), *FORCING_RANGE)
    tolerance = size * forcing
    if ridge.any():
        # What is far below the tolerance need not be found. Without a penalty it must, to tell separation.
        tolerance = max(tolerance, FAR_BELOW * TOLERANCE * value)
    for _ in range(MAX_CONJUGATE_STEPS):
        if size <= tolerance:
            break
        checkpoint(len(loss.design) * gradient.size)
        product = loss.hessian_times(fitted, direction) + ridge * direction
        curvature = np.vdot(direction, product)
        if curvature <= 0:
            break
        move += size / curvature * direction
        residual -= size / curvature * product
        scaled = precondition(residual)
        size, previous = np.vdot(residual, scaled), size
        direction = scaled + size / previous * direction
    return move


def _sparse_move(
    loss: SmoothLoss, penalty: NormPenalty, weights: Matrix, fitted: Matrix, gradient: Matrix, *, is_slow: bool
) -> Matrix:
    """The move to the exact minimum of quadratic model + l1, over the active columns and the worst KKT violators.

    This is proximal Newton on a working set: Lee, Sun and Saunders (2014), "Proximal Newton-Type Methods for Minimizing
    Composite Functions".
    """
    strengths = penalty.strengths(len(weights))
    active = weights.any(axis=1) | (strengths[:, 0] == 0)
    kkt_violation = np.where(active, np.inf, (np.abs(gradient) - strengths).max(axis=1))
    working = min(2 * active.sum() + 10, (kkt_violation > 0).sum())
    columns = np.argsort(-kkt_violation, kind="stable")[:working]
    vectors = weights.shape[1]
    checkpoint((len(columns) * vectors) ** 2 * len(loss.design))
    design, root = loss.design[:, columns], None
    hessian = block_gram(design, loss.curvatures(fitted))
    if is_slow and len(columns):
        root = block_root(design, loss.curvature_roots(fitted), ROOT_DAMPING * hessian.diagonal() + NEVER_ZERO)
    best = minimize_sparse_quadratic(
        hessian,
        gradient[columns].T.ravel(),
        np.tile(strengths[columns, 0], vectors),
        weights[columns].T.ravel(),
        root,
    )
    move = np.zeros_like(weights)
    move[columns] = best.reshape(vectors, len(columns)).T - weights[columns]
    return move

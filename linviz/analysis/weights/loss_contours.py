"""The loss over two weights, with the others held at the solution."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from linviz.analysis.data.slices import contour_lines
from linviz.analysis.fitting.fit import fit, training_for
from linviz.analysis.fitting.training import Solution
from linviz.analysis.weights.weight_plane import Pair
from linviz.base.pacing import checkpoint
from linviz.catalog.abilities.class_weights import loss_weights
from linviz.catalog.abilities.losses import SQUARED
from linviz.catalog.problem import Problem
from linviz.core.arrays import Indices, Matrix, Vector
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest
from linviz.scene.tables.generators import Limits

Losses: TypeAlias = Callable[[Matrix], Vector]
"""From rows of changes to the two weights, to the loss after each."""
LEVELS = 8
MOST_SCORES = 2000
"""Beyond this many rows times weight vectors, the contours' shape comes from a sample of the rows."""
CELLS_AT_ONCE = 120_000


class Contours(NamedTuple):
    lines: Matrix
    through_solution: Matrix
    rows_sampled: int | None


@analysis
def loss_contours(request: FitRequest, pair: Pair, limits: Limits) -> Contours:
    center, (used, vectors) = pair.of(fit(request).solution.weights), _scores_used(request)
    side = int(np.clip(math.sqrt(CELLS_AT_ONCE / used / vectors), 48, 150))
    # With the solution and the axes on the grid, a contour meets both exactly.
    x = np.union1d(np.linspace(*limits[:2], side), [0.0, center[0]])
    y = np.union1d(np.linspace(*limits[2:], side), [0.0, center[1]])
    moves = np.column_stack([grid.ravel() for grid in np.meshgrid(x - center[0], y - center[1])])
    losses, rows_sampled = losses_around(request, pair, (limits[1] - limits[0]) / side)
    parts = np.array_split(moves, math.ceil(len(moves) * used * vectors / CELLS_AT_ONCE))
    values = np.concatenate([losses(part) for part in parts]).reshape(len(y), len(x))
    level, lowest = float(values[y == center[1], x == center[0]][0]), float(values.min())
    # Levels that grow like squares make a bowl's contours evenly spaced.
    rises = (np.quantile(values, 0.9) - lowest) * (np.arange(0.5, LEVELS) / LEVELS) ** 2
    return Contours(contour_lines(x, y, values, *(lowest + rises)), contour_lines(x, y, values, level), rows_sampled)


def _scores_used(request: FitRequest) -> tuple[int, int]:
    """The rows and the weight vectors that one value of the loss takes."""
    weights, rows = fit(request).solution.weights, len(training_for(request).problem.target)
    vectors = weights.size // len(weights)
    return min(rows, 3 if request.model.loss is SQUARED else max(MOST_SCORES // vectors, 100)), vectors


def losses_around(request: FitRequest, pair: Pair, step: float) -> tuple[Losses, int | None]:
    """The loss near the solution, and the size of the row sample if one is used. `step` is a finite difference."""
    solution, problem, used = fit(request).solution, training_for(request).problem, _scores_used(request)[0]
    if request.model.loss is SQUARED:
        return _squared_losses(solution, problem, pair), None
    if used < len(problem.target):
        return _sampled_losses(solution, problem, pair, used, step), used
    return _exact_losses(solution, problem, pair), None


def _squared_losses(solution: Solution, problem: Problem, pair: Pair) -> Losses:
    """The squared loss, from the 3 × 3 R factor of the two columns and the residuals."""
    checkpoint(problem.design.size + 50.0 * len(problem.target))
    residuals = problem.target - problem.design @ solution.weights
    reduced = np.asarray(np.linalg.qr(np.column_stack([problem.design[:, pair.columns], residuals]), mode="r"))
    return lambda moves: np.asarray(np.square(reduced[:, 2:] - reduced[:, :2] @ moves.T).sum(axis=0) / 2)


def _exact_losses(solution: Solution, problem: Problem, pair: Pair, rows: Indices | slice = slice(None)) -> Losses:
    model, settings = solution.model, solution.settings
    design, target = problem.design[rows], problem.target[rows]
    checkpoint(len(design) * solution.weights.size)
    columns, scores = design[:, pair.columns], design @ solution.weights

    def losses(moves: Matrix) -> Vector:
        checkpoint(60.0 * len(moves) * scores.size)
        changes = moves @ columns.T
        if model.residual_loss:
            return np.asarray(model.residual_loss.curve(settings)(target - scores - changes).sum(axis=1))
        loss = model.margin_loss
        assert loss is not None
        # All the moves at once, as one long problem whose design is the scores themselves.
        moved = np.tile(scores, (len(moves), 1))
        if pair.is_difference:
            moved += np.outer(changes, (-0.5, 0.5))
        else:
            moved[:, pair.vector] += changes.ravel()
        stacked = Problem(moved, np.tile(target, len(moves)), classes=problem.classes)
        margins = loss.margins(stacked, settings, np.eye(scores.shape[1]))
        by_row = loss.curve(settings)(margins).reshape(len(moves), len(target), -1).sum(axis=2)
        return np.asarray(loss.factor * by_row @ loss_weights(problem, settings)[rows])

    return losses


def _sampled_losses(solution: Solution, problem: Problem, pair: Pair, used: int, step: float) -> Losses:
    """The loss on a sample of rows, corrected to the true gradient at the solution so that the ball stays tangent."""
    rows = len(problem.target)
    chosen = np.random.default_rng(0).choice(rows, used, replace=False)
    sample, whole = _exact_losses(solution, problem, pair, chosen), _exact_losses(solution, problem, pair)
    probes = step * np.vstack([np.eye(2), -np.eye(2)])
    errors = whole(probes) - sample(probes) * rows / used
    gradient_error = (errors[:2] - errors[2:]) / (2 * step)
    return lambda moves: sample(moves) * rows / used + moves @ gradient_error

"""The multiclass hinge loss of Weston and Watkins, minimized by a primal-dual interior-point method."""

import math
from collections.abc import Iterator

import numpy as np

from linviz.base.notices import Refusal
from linviz.core.arrays import Array, Indices, Mask, Matrix, Vector
from linviz.core.class_scores import contrasts, indicators
from linviz.core.likelihood.softmax import check_class_count
from linviz.core.linalg.row_space import RowSpace
from linviz.core.steps import Step
from linviz.core.svm.groups import optimum_near, suits_grouping
from linviz.core.svm.intercepts import centered
from linviz.core.svm.interior_point import MAX_STEPS, InteriorPoint, Margins, optima

MAX_UNKNOWNS = 4000
ACCEPTABLE = 1e-6
"""The gap that still counts as converged where rounding stops the progress."""
ON_MARGIN = 1e-4
"""The share of the margin by which a row may clear it and still count as sitting on it."""
CENTERED_FROM = 4
"""From this saving by grouping, intercepts that are not unique are centered. Saved fits depend on it."""
BATCH_CELLS = 40_000
"""Margins and Hessian entries, of all the λ that are solved together. More would not fit in the processor's cache."""


class Hinge:
    """The loss of the scores X @ W, with one column of W per class. Each row's loss is multiplied by its weight."""

    def __init__(
        self, design: Matrix, labels: Indices, classes: int, margin: float, row_weights: Vector | None = None
    ) -> None:
        self.design, self.labels, self.margin = design, labels, margin
        self.row_weights = np.ones(len(labels)) if row_weights is None else row_weights
        self.truth = indicators(labels, classes)

    def shortfalls(self, weights: Matrix) -> Matrix:
        """sⱼ − s_yᵢ + m, with a row per class, and −∞ for each row's own class."""
        scores = weights.T @ self.design.T
        return np.where(self.truth, -np.inf, scores - (scores * self.truth).sum(axis=0) + self.margin)

    def loss(self, weights: Matrix) -> float:
        return float(np.maximum(self.shortfalls(weights), 0).sum(axis=0) @ self.row_weights)

    def batch_gradient(self, weights: Matrix, batch: Indices | None) -> Matrix:
        """A subgradient, or its unbiased estimate from some rows."""
        part = self
        if batch is not None:
            part = Hinge(self.design[batch], self.labels[batch], len(self.truth), self.margin, self.row_weights[batch])
        violated = (part.shortfalls(weights) > 0) * part.row_weights
        slopes: Matrix = (violated - part.truth * violated.sum(axis=0)) @ part.design
        return slopes.T * (len(self.labels) / len(part.labels))

    def supporting(self, weights: Matrix) -> Mask:
        """The support vectors: rows on or inside the margin. The others do not affect the optimum."""
        return np.asarray(self.shortfalls(weights).max(axis=0) >= -ON_MARGIN * self.margin)


def svm_steps(
    space: RowSpace, labels: Indices, classes: int, lam: float, margin: float, row_weights: Vector | None = None
) -> Iterator[Step]:
    """Minimize Σᵢ Σ_{j ≠ yᵢ} max(0, sⱼ − s_yᵢ + m) + λ‖W‖², where s = xᵢᵀW, by interior-point steps from W = 0.

    The loss is from Weston and Watkins (1999), "Support Vector Machines for Multi-Class Pattern Recognition". The steps
    near the optimum from inside, so the objective may rise on the way.
    """
    margins, costs = _margins_and_costs(space.design, labels, classes, row_weights)
    # Scaling the weights by m leaves the same problem with a margin of 1.
    point = InteriorPoint(margins, costs, np.array([lam * margin]), space.free)
    for count in range(MAX_STEPS + 1):
        objective, gap = float(point.progress.objective[0]), float(point.progress.gap[0])
        is_last, reached = point.progress.is_finished[0] or count == MAX_STEPS, point.weights[0]
        if is_last and space.free and suits_grouping(margins, CENTERED_FROM):
            reached = centered(margins, costs, reached)
        weights = margin * space.restore(reached.T @ contrasts(classes))
        if is_last:
            yield Step(weights, margin * objective, "converged" if gap <= ACCEPTABLE * objective else "not-converged")
            return
        yield Step(weights, margin * objective)
        point.advance()


def svm_path(
    space: RowSpace, labels: Indices, classes: int, lambdas: Vector, margin: float, row_weights: Vector | None = None
) -> Array:
    """Where `svm_steps` ends for each λ, stacked along a new first axis."""
    margins, costs = _margins_and_costs(space.design, labels, classes, row_weights)
    descending, places = np.unique(-lambdas * margin, return_inverse=True)
    along = _warm_started if suits_grouping(margins) else _batched
    found = along(margins, costs, -descending, space.free)
    if space.free and suits_grouping(margins, CENTERED_FROM):
        found = np.array([centered(margins, costs, weights) for weights in found])
    return margin * space.restore(found[places].mT @ contrasts(classes))


def _batched(margins: Margins, costs: Vector, lambdas: Vector, free: int) -> Array:
    """Solve for several λ at once, each from zero weights: six times as fast as one by one at 300 rows."""
    cells = margins.rivals.size + (margins.design.shape[1] * (margins.classes - 1)) ** 2
    batches = np.array_split(lambdas, min(math.ceil(len(lambdas) * cells / BATCH_CELLS), len(lambdas)))
    return np.concatenate([optima(InteriorPoint(margins, costs, batch, free)) for batch in batches])


def _warm_started(margins: Margins, costs: Vector, lambdas: Vector, free: int) -> Array:
    found = [np.zeros((margins.classes - 1, margins.design.shape[1]))]
    for lam in lambdas:
        found.append(optimum_near(margins, costs, lam, free, found[-1]))
    return np.array(found[1:])


def _margins_and_costs(
    design: Matrix, labels: Indices, classes: int, row_weights: Vector | None
) -> tuple[Margins, Vector]:
    check_class_count(len(labels), classes)
    unknowns = design.shape[1] * (classes - 1)
    if unknowns > MAX_UNKNOWNS:
        raise Refusal(
            f"The exact SVM solver is limited to {MAX_UNKNOWNS:,} free weights, and this fit has {unknowns:,}. "
            "Choose gradient descent, or fewer terms."
        )
    return Margins(design, labels, classes), np.ones(len(labels)) if row_weights is None else row_weights

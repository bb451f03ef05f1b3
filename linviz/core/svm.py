"""The multiclass hinge loss of Weston and Watkins, minimized by a primal-dual interior-point method."""

from collections.abc import Iterator

import numpy as np

from linviz.core.arrays import Array, Indices, Mask, Matrix, Vector
from linviz.core.class_scores import NormPenalty, block_gram, contrasts, indicators
from linviz.core.newton import solve_scaled
from linviz.core.notices import Refusal
from linviz.core.pacing import checkpoint
from linviz.core.row_space import RowSpace
from linviz.core.softmax import check_class_count
from linviz.core.steps import Step

MAX_STEPS = 200
MAX_UNKNOWNS = 4000
TOLERANCE = 1e-8
"""The duality gap that the solver aims for, as a share of the objective."""
ACCEPTABLE = 1e-6
"""The gap that still counts as converged where rounding stops the progress."""
CLEARANCE = 1e-9
"""Leads aim this far past the margin, or a rounding error in one would outweigh a tiny penalty."""
SOFTNESS = 1e-7
"""Rows on the margin grow stiffer without end. This caps them before they drown the penalty's curvature."""
ON_MARGIN = 1e-4
"""The share of the margin by which a row may clear it and still count as sitting on it."""
STALLED = 1e-20
"""Once the products of slacks and duals fall below this share of the objective, what is left of the gap is rounding."""
TO_BOUNDARY = 0.99
"""The share of the way to the nearest bound that a step may go, so that every slack and dual stays positive."""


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
        paying = (part.shortfalls(weights) > 0) * part.row_weights
        slopes: Matrix = (paying - part.truth * paying.sum(axis=0)) @ part.design
        return slopes.T * (len(self.labels) / len(part.labels))

    def supporting(self, weights: Matrix) -> Mask:
        """The rows that pay or sit on the margin. The others could be removed without changing the optimum."""
        return np.asarray(self.shortfalls(weights).max(axis=0) >= -ON_MARGIN * self.margin)


def svm_steps(
    space: RowSpace, labels: Indices, classes: int, lam: float, margin: float, row_weights: Vector | None = None
) -> Iterator[Step]:
    """Minimize Σᵢ Σ_{j ≠ yᵢ} max(0, sⱼ − s_yᵢ + m) + λ‖W‖², where s = xᵢᵀW, by interior-point steps from W = 0.

    The loss is from Weston and Watkins (1999), "Support Vector Machines for Multi-Class Pattern Recognition". The steps
    near the optimum from inside, so the objective may rise on the way.
    """
    check_class_count(len(labels), classes)
    unknowns = space.design.shape[1] * (classes - 1)
    if unknowns > MAX_UNKNOWNS:
        raise Refusal(
            f"The exact SVM solver is limited to {MAX_UNKNOWNS:,} free weights, and this fit has {unknowns:,}. "
            "Choose gradient descent, or fewer terms."
        )
    # Scaling the weights by m leaves the same problem with a margin of 1.
    costs = np.ones(len(labels)) if row_weights is None else row_weights
    point = _InteriorPoint(space.design, labels, classes, NormPenalty(lam * margin, bool(space.free)), costs)
    for count in range(MAX_STEPS + 1):
        objective, gap = point.measure()
        weights = margin * space.restore(point.weights @ contrasts(classes))
        stalled = np.vdot(point.slacks, point.duals) < STALLED * objective
        if gap <= TOLERANCE * objective or stalled or count == MAX_STEPS:
            yield Step(weights, margin * objective, "converged" if gap <= ACCEPTABLE * objective else "not-converged")
            return
        yield Step(weights, margin * objective)
        checkpoint(unknowns**2 * (len(labels) + unknowns) + 100 * point.duals.size)
        point.advance()


class _InteriorPoint:
    """Minimize Σcξ + λ‖V‖² where ξ ≥ 0 and t = lead + ξ − 1 ≥ 0, for the lead of each row's class over each rival.

    c is the row's weight, and the multipliers of t and ξ are α and c − α. At the optimum tα = ξ(c − α) = 0 and the
    penalty's gradient balances the pull of the α's. Each step is Newton's for those equations, with the products eased
    toward 0 together.
    """

    def __init__(self, design: Matrix, labels: Indices, classes: int, penalty: NormPenalty, costs: Vector) -> None:
        self.design, self.penalty, self.costs = design, penalty, costs
        coding = contrasts(classes)
        rivals = (labels + np.arange(1, classes)[:, None]) % classes
        self.differences: Array = np.ascontiguousarray(coding[:, None, labels] - coding[:, rivals])
        """What each weight vector's score adds to each lead, shaped (vectors, rivals, rows)."""
        self.weights = np.zeros((design.shape[1], classes - 1))
        self.ridge = np.diag(np.tile(2 * penalty.strengths(design.shape[1])[:, 0], classes - 1))
        self.slacks: Array = np.stack([np.ones(rivals.shape), np.full(rivals.shape, 2.0)])
        """t and ξ."""
        self.duals: Array = np.full(self.slacks.shape, 0.5) * costs
        """α and c − α, each kept for itself so that neither is lost to rounding beside c."""

    def leads(self, weights: Matrix) -> Matrix:
        leads: Matrix = np.einsum("an,ajn->jn", weights.T @ self.design.T, self.differences)
        return leads

    def pull(self, multipliers: Matrix) -> Matrix:
        """The transpose of `leads`."""
        pull: Matrix = np.einsum("jn,ajn->an", multipliers, self.differences) @ self.design
        return pull.T

    def imbalance(self) -> Matrix:
        return self.pull(self.duals[0]) - self.penalty.gradient(self.weights)

    def measure(self) -> tuple[float, float]:
        """The objective, and how far above the minimum it may still be."""
        shortfalls = 1 - self.leads(self.weights)
        loss = float(np.maximum(shortfalls, 0).sum(axis=0) @ self.costs)
        gap = loss - np.vdot(self.duals[0], shortfalls)
        # At zero weights the second term sees no imbalance, but then the products are still large.
        gap = max(gap, np.vdot(self.slacks, self.duals)) + np.abs(self.imbalance() * self.weights).sum()
        return loss + self.penalty(self.weights), float(gap)

    def advance(self) -> None:
        """Mehrotra's predictor-corrector step (Nocedal and Wright, Numerical Optimization, §14.2 and §16.6)."""
        slacks, duals, imbalance = self.slacks, self.duals, self.imbalance()
        # Eliminating slacks and duals leaves a system in the weights alone, where each lead acts as a spring.
        ratios = slacks / duals
        stiffness = 1 / (ratios[0] + ratios[1] + SOFTNESS / duals[0].sum())
        excess = self.leads(self.weights) + slacks[1] - slacks[0] - (1 + CLEARANCE)
        curvatures = np.einsum("ajn,bjn->abn", self.differences * stiffness, self.differences)
        hessian = block_gram(self.design, curvatures) + self.ridge

        def move_toward(changes: Array) -> tuple[Matrix, Array, Array, float]:
            """The moves for slack changes of `changes` at fixed duals, and the share of them that stays inside."""
            force = stiffness * (changes[0] - changes[1] - excess)
            move = solve_scaled(hessian, (imbalance + self.pull(force)).T.ravel()).reshape(self.weights.T.shape).T
            shift = force - stiffness * self.leads(move)
            dual_move = np.array([shift, -shift])
            slack_move = changes - ratios * dual_move
            # The ratio test. Room for more than two whole moves is of no use.
            steepest_fall = min((slack_move / slacks).min(), (dual_move / duals).min(), -0.5)
            return move, slack_move, dual_move, -1 / steepest_fall

        gap = np.vdot(slacks, duals)
        # Predictor: see how far a move straight at the optimum gets.
        _, slack_move, dual_move, room = move_toward(-slacks)
        reach = min(room, 1.0)
        remaining = np.vdot(slacks + reach * slack_move, duals + reach * dual_move) / gap
        # Corrector: the less of the gap would remain, the lower the products may aim. The cube is Mehrotra's rule.
        product = remaining**3 * gap / slacks.size
        move, slack_move, dual_move, room = move_toward((product - slack_move * dual_move) / duals - slacks)
        reach = min(TO_BOUNDARY * room, 1.0)
        self.weights = self.weights + reach * move
        self.slacks, self.duals = slacks + reach * slack_move, duals + reach * dual_move

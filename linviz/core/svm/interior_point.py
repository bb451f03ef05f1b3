"""A primal-dual interior-point method for the multiclass hinge with a margin of 1, at several λ side by side.

On a few hundred rows numpy spends longer being called than computing, so each array has a first axis for λ.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Indices, Mask, Matrix, Vector
from linviz.core.class_scores import BlockGrams, block_root, contrasts
from linviz.core.linalg.scaled_system import solve_scaled
from linviz.core.tolerances import DAMPING

MAX_STEPS = 200
TOLERANCE = 1e-8
"""The duality gap that the solver aims for, as a share of the objective."""
STALLED = 1e-20
"""Once the products of slacks and duals fall below this share of the duals, what is left of the gap is rounding."""
CLEARANCE = 1e-9
"""Leads aim this far past the margin, or a rounding error in one would outweigh a tiny penalty."""
SOFTNESS = 1e-7
"""Rows on the margin grow stiffer without end. This caps them before they drown the penalty's curvature."""
TO_BOUNDARY = 0.99
"""The share of the way to the nearest bound that a step may go, so that every slack and dual stays positive."""
BLURRED = 1e-4
"""Where damping takes more than this share of a move's work, the Hessian has lost too many digits to go by."""
SIGNS = np.array([1.0, -1.0])[:, None, None]
"""What α gains, c − α loses."""


class Leads:
    """The linear map from weights, shaped (…, vectors, columns), to the lead of each row's class over each rival."""

    def __init__(self, design: Matrix, labels: Indices, classes: int) -> None:
        self.design: Matrix = design
        self.labels, self.classes = labels, classes
        self.rivals = (labels + np.arange(1, classes)[:, None]) % classes
        coding = contrasts(classes)
        self.differences: Array = np.ascontiguousarray(coding[:, None, labels] - coding[:, self.rivals])
        """What each weight vector's score adds to each lead, shaped (vectors, rivals, rows)."""
        self._grams = BlockGrams(design, classes - 1)

    def __call__(self, weights: Array) -> Array:
        leads: Array = np.einsum("...an,ajn->...jn", weights @ self.design.T, self.differences)
        return leads

    def pull(self, multipliers: Array) -> Array:
        """The transposed map."""
        pull: Array = np.einsum("...jn,ajn->...an", multipliers, self.differences) @ self.design
        return pull

    def hessians(self, stiffness: Array, ridge: Array) -> Array:
        """Of ½ Σ stiffness × lead² + ½ Σ ridge × weight², for each entry of the first axis."""
        curvatures = [
            np.einsum("ljn,bjn->lbn", stiffness * own, self.differences[: vector + 1])
            for vector, own in enumerate(self.differences)
        ]
        return self._grams(np.concatenate(curvatures, axis=1), ridge)


class Progress(NamedTuple):
    objective: Vector
    gap: Vector
    """How far above the minimum the objective may still be."""
    products: Vector
    """The part of the gap that is owed to keeping away from the bounds."""
    pressure: Vector
    """Σα. Near the optimum it lies between the objective and twice that."""

    @property
    def is_over(self) -> Mask:
        return (self.gap <= TOLERANCE * self.objective) | (self.products < STALLED * self.pressure)


class InteriorPoint:
    """Minimize Σcξ + λ‖V‖² where ξ ≥ 0 and t = lead + ξ − 1 ≥ 0, for the lead of each row's class over each rival.

    c is the row's weight, and the multipliers of t and ξ are α and c − α. At the optimum tα = ξ(c − α) = 0 and the
    penalty's gradient balances the pull of the α's. Each step is Newton's for those equations, with the products eased
    toward 0 together. Each is kept in proportion to c, so that a heavy row acts as many light ones would.
    """

    progress: Progress
    _shortfalls: Array
    _imbalance: Array
    """The pull of the α's, less the penalty's gradient."""

    def __init__(self, leads: Leads, costs: Vector, lambdas: Vector, free: int) -> None:
        self._leads, self._costs = leads, costs
        count, columns = len(lambdas), leads.design.shape[1]
        self._ridge: Array = 2 * lambdas[:, None, None] * (np.arange(columns) >= free)
        self.weights: Array = np.zeros((count, leads.classes - 1, columns))
        self._slacks: Array = np.ones((count, 2, *leads.rivals.shape)) * [[[1]], [[2]]]
        """t and ξ."""
        self._duals: Array = np.full(self._slacks.shape, 0.5) * costs
        """α and c − α, each kept for itself so that neither is lost to rounding beside c."""
        self._measure()

    def move_to(self, weights: Matrix, product: float) -> None:
        """Start from a guess at the optimum, with the slacks and duals that make every product this, times c."""
        self.weights[:] = weights
        shortfalls = (1 - self._leads(self.weights))[:, None]
        self._slacks = product + (np.hypot(shortfalls, 2 * product) - SIGNS * shortfalls) / 2
        self._duals = product * self._costs / self._slacks
        self._measure()

    def keep(self, chosen: Mask) -> None:
        """Go on with only some of the λ."""
        self._ridge, self.weights = self._ridge[chosen], self.weights[chosen]
        self._slacks, self._duals = self._slacks[chosen], self._duals[chosen]
        self._shortfalls, self._imbalance = self._shortfalls[chosen], self._imbalance[chosen]
        self.progress = Progress(*(part[chosen] for part in self.progress))

    def _measure(self) -> None:
        self._shortfalls = 1 - self._leads(self.weights)
        self._imbalance = self._leads.pull(self._duals[:, 0]) - self._ridge * self.weights
        loss = (np.maximum(self._shortfalls, 0) @ self._costs).sum(axis=1)
        products = _dots(self._slacks, self._duals)
        # At zero weights the second term sees no imbalance, but then the products are still large.
        gap = np.maximum(loss - _dots(self._duals[:, 0], self._shortfalls), products)
        gap += np.abs(self._imbalance * self.weights).sum(axis=(1, 2))
        penalty = _dots(self._ridge * self.weights, self.weights) / 2
        self.progress = Progress(loss + penalty, gap, products, self._duals[:, 0].sum(axis=(1, 2)))

    def advance(self) -> None:
        """Mehrotra's predictor-corrector step (Nocedal and Wright, Numerical Optimization, §14.2 and §16.6).

        Moves of slacks and duals are held as shares of their present values.
        """
        slacks, duals, leads, gap = self._slacks, self._duals, self._leads, self.progress.products
        unknowns = self.weights[0].size
        checkpoint(self.weights.size * unknowns * (len(self._costs) + unknowns) + 100 * duals.size)
        # Eliminating slacks and duals leaves a system in the weights alone, where each lead acts as a spring.
        products, per_shift = slacks * duals, SIGNS / duals
        give = slacks[:, 0] * per_shift[:, 0]
        give -= slacks[:, 1] * per_shift[:, 1]
        give += SOFTNESS / self.progress.pressure[:, None, None]
        stiffness = 1 / give
        solve = self._solver(stiffness)
        missing = self._shortfalls + CLEARANCE

        def move_toward(stretch: Array) -> tuple[Array, Array]:
            """Of the weights and the duals, where each spring is stretched this far."""
            force = self._imbalance + leads.pull(stiffness * stretch)
            move = solve(force.reshape(len(force), -1)).reshape(force.shape)
            shift = stretch - leads(move)
            shift *= stiffness
            return move, shift[:, None] * per_shift

        # Predictor: see how far a move straight at the optimum gets. A slack moves by −1 less its dual's move.
        dual_move = move_toward(missing)[1]
        flat = dual_move.reshape(len(gap), -1)
        reach = 1 / np.maximum(np.maximum(-flat.min(axis=1), 1 + flat.max(axis=1)), 1)
        aims = dual_move + 1
        aims *= dual_move  # the second-order term, which the predictor left out
        remaining = np.maximum(1 - reach - reach**2 * _dots(products, aims) / gap, 0)
        # Corrector: the less of the gap would remain, the lower the products may aim. The cube is Mehrotra's rule.
        product = remaining**3 * gap / (2 * len(leads.rivals) * self._costs.sum())
        aims += np.divide(product[:, None, None, None] * self._costs, products, out=products)
        missing += slacks[:, 0] * aims[:, 0]
        missing -= slacks[:, 1] * aims[:, 1]
        move, dual_move = move_toward(missing)
        slack_move = aims
        slack_move -= dual_move
        slack_move -= 1
        steepest_fall = -np.minimum(*(each.min(axis=(1, 2, 3)) for each in (slack_move, dual_move)))
        reach = TO_BOUNDARY / np.maximum(steepest_fall, TO_BOUNDARY)
        self.weights = self.weights + reach[:, None, None] * move
        for values, shares in (slacks, slack_move), (duals, dual_move):
            shares *= reach[:, None, None, None]
            shares += 1
            values *= shares
        self._measure()

    def _solver(self, stiffness: Array) -> Callable[[Matrix], Matrix]:
        """From forces on the weights to their moves, with a row for each λ."""
        hessians = self._leads.hessians(stiffness, self._ridge)
        diagonals = np.einsum("lii->li", hessians)

        @cache
        def inverse_root(index: int) -> Matrix:
            ridge = self._ridge[index] + DAMPING**2 * diagonals[index].reshape(self.weights[0].shape)
            springs = self._leads.differences * np.sqrt(stiffness[index])
            return np.asarray(np.linalg.inv(block_root(self._leads.design, springs, ridge.ravel())))

        def solve(forces: Matrix) -> Matrix:
            moves = solve_scaled(hessians, forces)
            for index in np.flatnonzero(DAMPING * _dots(diagonals * moves, moves) > BLURRED * _dots(moves, forces)):
                moves[index] = inverse_root(index) @ (forces[index] @ inverse_root(index))
            return moves

        return solve


def optima(point: InteriorPoint) -> Array:
    """The last weights for each λ. Each takes the steps that it would take alone."""
    weights, running = point.weights.copy(), np.arange(len(point.weights))
    for _ in range(MAX_STEPS):
        if (over := point.progress.is_over).all():
            break
        if over.any():
            running = running[~over]
            point.keep(~over)
        point.advance()
        weights[running] = point.weights
    return weights


def _dots(left: Array, right: Array) -> Vector:
    """One dot product for each λ."""
    dots: Vector = np.vecdot(left.reshape(len(left), -1), right.reshape(len(right), -1))
    return dots

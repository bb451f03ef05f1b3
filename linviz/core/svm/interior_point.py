"""A primal-dual interior-point method for the multiclass hinge with a required margin of 1, at several λ side by side.

On a few hundred rows numpy spends longer being called than computing, so each array has a first axis for λ.
"""

from collections.abc import Callable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Indices, Mask, Matrix, Vector
from linviz.core.class_scores import BlockGrams, block_root, contrasts
from linviz.core.linalg.scaled_system import scaled_solver
from linviz.core.tolerances import DAMPING

MAX_STEPS = 200
TOLERANCE = 1e-8
"""The duality gap that the solver aims for, as a share of the objective."""
STALLED = 1e-20
"""Once the products of slacks and duals fall below this share of the duals, what is left of the gap is rounding."""
CLEARANCE = 1e-9
"""Margins aim this far past 1, or a rounding error in one would outweigh a tiny penalty."""
LEAST_INVERSE_CURVATURE = 1e-7
"""The barrier's curvature at a row on the margin grows without bound. This caps it, so the penalty's is not lost."""
TO_BOUNDARY = 0.99
"""The share of the way to the nearest bound that a step may go, so that every slack and dual stays positive."""
MOST_DAMPED = 1e-4
"""Where damping takes more than this share of a move's work, the Hessian has lost too many digits to go by."""
MANY_COLUMNS = 30
"""For each class. Above this, it pays to form the Hessian by pairs of classes."""
SIGNS = np.array([1.0, -1.0])[:, None, None]
"""What α gains, c − α loses."""


class Margins:
    """The linear map from weights, shaped (…, vectors, columns), to each row's own score less each rival's."""

    def __init__(self, design: Matrix, labels: Indices, classes: int) -> None:
        self.design: Matrix = design
        self.labels, self.classes = labels, classes
        self.rivals = (labels + np.arange(1, classes)[:, None]) % classes
        coding = contrasts(classes)
        self.differences: Array = np.ascontiguousarray(coding[:, None, labels] - coding[:, self.rivals])
        """What each weight vector's score adds to each margin, shaped (vectors, rivals, rows)."""
        self._grams = BlockGrams(design, classes - 1)

    def __call__(self, weights: Array) -> Array:
        margins: Array = np.einsum("...an,ajn->...jn", weights @ self.design.T, self.differences)
        return margins

    def transposed(self, multipliers: Array) -> Array:
        """The transposed map."""
        transposed: Array = np.einsum("...jn,ajn->...an", multipliers, self.differences) @ self.design
        return transposed

    def hessians(self, curvature: Array, ridge: Array) -> Array:
        """Of ½ Σ curvature × lead² + ½ Σ ridge × weight², for each entry of the first axis."""
        if self.classes > 2 and self.design.shape[1] > MANY_COLUMNS * self.classes:
            return np.array([self._hessian_by_pairs(*each) for each in zip(curvature, ridge, strict=True)])
        curvatures = [
            np.einsum("ljn,bjn->lbn", curvature * own, self.differences[: vector + 1])
            for vector, own in enumerate(self.differences)
        ]
        return self._grams(np.concatenate(curvatures, axis=1), ridge)

    def _hessian_by_pairs(self, curvature: Matrix, ridge: Matrix) -> Matrix:
        """A margin involves only two classes, so a row enters K − 1 Gram matrices rather than (K − 1)²."""
        (lower, higher), coding = np.triu_indices(self.classes, 1), contrasts(self.classes)
        pairs = np.minimum(self.rivals, self.labels) * self.classes + np.maximum(self.rivals, self.labels)
        grams, apart = [], coding[:, lower] - coding[:, higher]
        for pair in lower * self.classes + higher:
            rivals, rows = np.nonzero(pairs == pair)
            root = self._by_rows[rows]
            root *= np.sqrt(curvature[rivals, rows])[:, None]
            grams.append(root.T @ root)
        hessian: Array = (apart[:, None, None] * apart) @ np.stack(grams, axis=1)
        np.einsum("aiai->ai", hessian)[:] += ridge
        return hessian.reshape(len(coding) * len(grams[0]), -1)

    @cached_property
    def _by_rows(self) -> Matrix:
        return np.ascontiguousarray(self.design)


class Progress(NamedTuple):
    objective: Vector
    gap: Vector
    """How far above the minimum the objective may still be."""
    products: Vector
    """The complementarity gap: the sum of each slack times its dual."""
    dual_sum: Vector
    """Σα. Near the optimum it lies between the objective and twice that."""

    @property
    def is_finished(self) -> Mask:
        return (self.gap <= TOLERANCE * self.objective) | (self.products < STALLED * self.dual_sum)


class InteriorPoint:
    """Minimize Σcξ + λ‖V‖² where ξ ≥ 0 and t = margin + ξ − 1 ≥ 0, for the margin of each row over each rival class.

    c is the row's weight, and the multipliers of t and ξ are α and c − α. At the optimum tα = ξ(c − α) = 0 and the
    penalty's gradient equals the α-weighted sum of the rows. Each step is Newton's for these KKT conditions, with the
    products falling to 0 together, each in proportion to c, so that a heavy row acts as many light ones would.
    """

    progress: Progress
    _shortfalls: Array
    _stationarity: Array
    """The α-weighted sum of the rows, less the penalty's gradient."""

    def __init__(self, margins: Margins, costs: Vector, lambdas: Vector, free: int) -> None:
        self._margins, self._costs = margins, costs
        count, columns = len(lambdas), margins.design.shape[1]
        self._ridge: Array = 2 * lambdas[:, None, None] * (np.arange(columns) >= free)
        self.weights: Array = np.zeros((count, margins.classes - 1, columns))
        self._slacks: Array = np.ones((count, 2, *margins.rivals.shape)) * [[[1]], [[2]]]
        """t and ξ."""
        self._duals: Array = np.full(self._slacks.shape, 0.5) * costs
        """α and c − α, each kept for itself so that neither is lost to rounding beside c."""
        self._measure()

    def move_to(self, weights: Matrix, product: float) -> None:
        """Start from a guess at the optimum, with the slacks and duals that make every product this, times c."""
        self.weights[:] = weights
        shortfalls = (1 - self._margins(self.weights))[:, None]
        self._slacks = product + (np.hypot(shortfalls, 2 * product) - SIGNS * shortfalls) / 2
        self._duals = product * self._costs / self._slacks
        self._measure()

    def keep(self, chosen: Mask) -> None:
        """Continue with only the chosen λ."""
        self._ridge, self.weights = self._ridge[chosen], self.weights[chosen]
        self._slacks, self._duals = self._slacks[chosen], self._duals[chosen]
        self._shortfalls, self._stationarity = self._shortfalls[chosen], self._stationarity[chosen]
        self.progress = Progress(*(part[chosen] for part in self.progress))

    @property
    def row_shares(self) -> Array:
        """Shaped (λ, vectors, rows). At the optimum, 2λ times a weight vector is the sum of the rows times these."""
        return np.asarray(np.einsum("ljn,ajn->lan", self._duals[:, 0], self._margins.differences))

    def _measure(self) -> None:
        self._shortfalls = 1 - self._margins(self.weights)
        self._stationarity = self._margins.transposed(self._duals[:, 0]) - self._ridge * self.weights
        loss = (np.maximum(self._shortfalls, 0) @ self._costs).sum(axis=1)
        products = _dots(self._slacks, self._duals)
        # At zero weights the second term vanishes, but then the products are still large.
        gap = np.maximum(loss - _dots(self._duals[:, 0], self._shortfalls), products)
        gap += np.abs(self._stationarity * self.weights).sum(axis=(1, 2))
        penalty = _dots(self._ridge * self.weights, self.weights) / 2
        self.progress = Progress(loss + penalty, gap, products, self._duals[:, 0].sum(axis=(1, 2)))

    def advance(self) -> None:
        """Mehrotra's predictor-corrector step (Nocedal and Wright, Numerical Optimization, §14.2 and §16.6).

        Moves of slacks and duals are held as shares of their present values.
        """
        slacks, duals, margins, gap = self._slacks, self._duals, self._margins, self.progress.products
        unknowns = self.weights[0].size
        # BLAS does ten of the Hessian's multiply-adds in the time of a unit of work, at the least.
        checkpoint(self.weights.size * unknowns * (len(self._costs) + unknowns) / 10 + 100 * duals.size)
        # Eliminating slacks and duals leaves a system in the weights alone: the Schur complement.
        products, per_shift = slacks * duals, SIGNS / duals
        inverse_curvature = slacks[:, 0] * per_shift[:, 0]
        inverse_curvature -= slacks[:, 1] * per_shift[:, 1]
        inverse_curvature += LEAST_INVERSE_CURVATURE / self.progress.dual_sum[:, None, None]
        curvature = 1 / inverse_curvature
        solve = self._solver(curvature)
        missing = self._shortfalls + CLEARANCE

        def move_toward(residual: Array) -> tuple[Array, Array]:
            """The Newton moves of the weights and the duals that remove this residual of the margins."""
            right_side = self._stationarity + margins.transposed(curvature * residual)
            move = solve(right_side.reshape(len(right_side), -1)).reshape(right_side.shape)
            shift = residual - margins(move)
            shift *= curvature
            return move, shift[:, None] * per_shift

        # Predictor: see how far a move straight at the optimum gets. A slack moves by −1 less its dual's move.
        dual_move = move_toward(missing)[1]
        flat = dual_move.reshape(len(gap), -1)
        reach = 1 / np.maximum(np.maximum(-flat.min(axis=1), 1 + flat.max(axis=1)), 1)
        aims = dual_move + 1
        aims *= dual_move  # the second-order term, which the predictor left out
        remaining = np.maximum(1 - reach - reach**2 * _dots(products, aims) / gap, 0)
        # Corrector: the less of the gap would remain, the lower the products may aim. The cube is Mehrotra's rule.
        product = remaining**3 * gap / (2 * len(margins.rivals) * self._costs.sum())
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

    def _solver(self, curvature: Array) -> Callable[[Matrix], Matrix]:
        """A function from right-hand sides to moves of the weights, with a row for each λ."""
        hessians = self._margins.hessians(curvature, self._ridge)
        diagonals, solve_damped = np.einsum("lii->li", hessians), scaled_solver(hessians)

        @cache
        def inverse_root(index: int) -> Matrix:
            ridge = self._ridge[index] + DAMPING**2 * diagonals[index].reshape(self.weights[0].shape)
            roots = self._margins.differences * np.sqrt(curvature[index])
            return np.asarray(np.linalg.inv(block_root(self._margins.design, roots, ridge.ravel())))

        def solve(right_sides: Matrix) -> Matrix:
            moves = solve_damped(right_sides)
            for index in np.flatnonzero(
                DAMPING * _dots(diagonals * moves, moves) > MOST_DAMPED * _dots(moves, right_sides)
            ):
                moves[index] = inverse_root(index) @ (right_sides[index] @ inverse_root(index))
            return moves

        return solve


def optima(point: InteriorPoint) -> Array:
    """The last weights for each λ. Each takes the steps that it would take alone."""
    weights, running = point.weights.copy(), np.arange(len(point.weights))
    for _ in range(MAX_STEPS):
        if (over := point.progress.is_finished).all():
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

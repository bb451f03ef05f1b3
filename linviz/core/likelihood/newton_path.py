"""The cross-entropy's optimum at each λ > 0 of a squared penalty."""

import math

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.class_scores import BlockGrams, NormPenalty
from linviz.core.likelihood.cross_entropy import CrossEntropy
from linviz.core.linalg.scaled_system import solve_scaled
from linviz.core.newton import SUFFICIENT_DECREASE, TOLERANCE, loss_rounding, newton_steps
from linviz.core.steps import last

FEW_CELLS = 3000
"""Scores and entries of the Hessian. Up to this many, solving all λ in one batch is two to ten times faster."""
MAX_BATCHED_STEPS = 30
MOST_EXTRAPOLATED = 8


def newton_path(loss: CrossEntropy, lambdas: Vector, free_intercept: bool) -> Array:
    """For descending `lambdas`, stacked along a new first axis. Each fit starts where those before it point."""
    is_small = loss.truth.size + math.prod(loss.shape) ** 2 <= FEW_CELLS
    found = _batched_newton(loss, lambdas, free_intercept) if is_small else {}
    for index, lam in enumerate(lambdas):
        if index not in found:
            start = _extrapolated(found, lambdas[: index + 1]) if index else np.zeros(loss.shape)
            found[index] = last(newton_steps(loss, NormPenalty(lam, free_intercept), start)).weights
    return np.array([found[index] for index in range(len(lambdas))])


def _extrapolated(found: dict[int, Matrix], lambdas: Vector) -> Matrix:
    """A guess at the weights for the last λ, by the polynomial in log λ through the latest fits.

    This is the predictor of predictor–corrector continuation. Newton's form of the polynomial adds one term for each
    earlier fit, and is cut off where the terms stop shrinking.
    """
    earlier = np.arange(len(lambdas) - 1)[::-1][:MOST_EXTRAPOLATED]
    offsets = np.log(lambdas[-1] / lambdas[earlier])
    differences = np.array([found[index] for index in earlier])
    guess = term = differences[0]
    for order in range(1, len(earlier)):
        differences = np.diff(differences, axis=0) / (offsets[:-order] - offsets[order:])[:, None, None]
        previous, term = term, differences[0] * offsets[:order].prod()
        if not np.vdot(term, term) < np.vdot(previous, previous):
            break
        guess = guess + term
    return np.asarray(guess)


def _batched_newton(loss: CrossEntropy, lambdas: Vector, free_intercept: bool) -> dict[int, Matrix]:
    """`newton_steps` at all λ at once, along a first axis. It gives those that converge soon, by index."""
    design, coding, (columns, vectors) = loss.design, loss.coding, loss.shape
    grams, converged, running = BlockGrams(design, vectors), {}, np.arange(len(lambdas))
    first, second = grams.pairs
    ridges = 2 * lambdas[:, None, None] * (np.arange(columns) >= free_intercept)
    # A row's curvature is the covariance of its class's code: a sum over pairs of classes, in which nothing cancels.
    one, other = np.triu_indices(len(loss.truth), 1)
    apart = coding[:, one] - coding[:, other]
    spreads = apart[first] * apart[second]

    def evaluate(weights: Array, ridge: Array) -> tuple[Vector, Array]:
        scores = coding.T @ weights @ design.T
        scores -= scores.max(axis=1, keepdims=True)
        powers = np.exp(scores)
        totals = powers.sum(axis=1)
        values = (np.log(totals) - np.einsum("lkn,kn->ln", scores, loss.truth)) @ loss.row_weights
        powers /= totals[:, None]
        return values + (ridge * weights**2).sum(axis=(1, 2)) / 2, powers

    weights = np.zeros((len(lambdas), vectors, columns))
    values, probabilities = evaluate(weights, ridges)
    lengths = np.ones(len(lambdas))
    for _ in range(MAX_BATCHED_STEPS):
        checkpoint(50.0 * probabilities.size)
        ridge, weighted = ridges[running], probabilities * loss.row_weights
        gradients = coding @ ((weighted - loss.truth * loss.row_weights) @ design) + ridge * weights
        hessians = grams(spreads @ (weighted[:, one] * probabilities[:, other]), ridge)
        moves = -solve_scaled(hessians, gradients.reshape(len(running), -1)).reshape(weights.shape)
        decreases = -(gradients * moves).sum(axis=(1, 2))
        is_last = np.abs(decreases) <= TOLERANCE * values + loss_rounding(loss, values)
        converged.update({int(running[at]): (weights[at] + moves[at]).T for at in np.flatnonzero(is_last)})
        if is_last.all():
            break
        moved = weights + lengths[:, None, None] * moves
        new_values, new_probabilities = evaluate(moved, ridge)
        # A move that fails Armijo's condition is taken back, and is half as long next time.
        fails = ~(new_values <= values - SUFFICIENT_DECREASE * decreases * lengths)
        moved[fails], new_values[fails], new_probabilities[fails] = weights[fails], values[fails], probabilities[fails]
        weights, values, probabilities = moved[~is_last], new_values[~is_last], new_probabilities[~is_last]
        running, lengths = running[~is_last], np.where(fails, lengths / 2, 1.0)[~is_last]
    return converged

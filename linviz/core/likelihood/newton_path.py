"""The cross-entropy's optimum at each λ > 0 of a squared penalty.

It is predictor–corrector continuation: the earlier optima predict a start, and Newton's method corrects it.
"""

import math

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.class_scores import BlockGrams, NormPenalty
from linviz.core.likelihood.cross_entropy import CrossEntropy
from linviz.core.likelihood.newton import SUFFICIENT_DECREASE, TOLERANCE, loss_rounding, newton_steps
from linviz.core.linalg.scaled_system import solve_scaled
from linviz.core.steps import last

FEW_CELLS = 3000
"""Scores and entries of the Hessian. Up to this many, numpy spends longer being called than computing."""
MAX_STEPS_TOGETHER = 30
KNOWN_POINTS = 5
"""A start is extrapolated along the polynomial in log λ through this many optima."""


def newton_path(loss: CrossEntropy, lambdas: Vector, free_intercept: bool, guesses: Array | None) -> Array:
    """For descending `lambdas`, stacked along a new first axis. `guesses` is a nearby problem's path, to start from."""
    is_small = loss.truth.size + math.prod(loss.shape) ** 2 <= FEW_CELLS
    if guesses is None:
        guesses = np.zeros((len(lambdas), *loss.shape))
    settled = _side_by_side(loss, lambdas, free_intercept, guesses) if is_small else {}
    found: list[Matrix] = []
    for index, lam in enumerate(lambdas):
        if index in settled:
            found.append(settled[index])
            continue
        penalty = NormPenalty(lam, free_intercept)
        starts = [guesses[index]]
        if found:
            correction = _extrapolated(np.array(found) - guesses[:index], np.log(lambdas[: index + 1]))
            starts = [found[-1], guesses[index] + correction]
        start = min(starts, key=lambda weights: loss.evaluate(weights).loss + penalty(weights))
        found.append(last(newton_steps(loss, penalty, start)).weights)
    return np.array(found)


def _extrapolated(found: Array, places: Vector) -> Matrix:
    """Lagrange's polynomial through the optima at the earlier `places`, at the last of them."""
    known = found[-KNOWN_POINTS:]
    powers = np.vander(places[-len(known) - 1 : -1] - places[-1], increasing=True)
    return np.tensordot(np.linalg.pinv(powers)[0], known, 1)


def _side_by_side(loss: CrossEntropy, lambdas: Vector, free_intercept: bool, starts: Array) -> dict[int, Matrix]:
    """`newton_steps` at all λ at once, along a first axis. It gives those that converge soon, by index."""
    design, coding, (columns, vectors) = loss.design, loss.coding, loss.shape
    grams, settled, running = BlockGrams(design, vectors), {}, np.arange(len(lambdas))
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

    weights = starts.mT
    values, probabilities = evaluate(weights, ridges)
    lengths = np.ones(len(lambdas))
    for _ in range(MAX_STEPS_TOGETHER):
        checkpoint(50.0 * probabilities.size)
        ridge, weighted = ridges[running], probabilities * loss.row_weights
        gradients = coding @ ((weighted - loss.truth * loss.row_weights) @ design) + ridge * weights
        hessians = grams(spreads @ (weighted[:, one] * probabilities[:, other]), ridge)
        moves = -solve_scaled(hessians, gradients.reshape(len(running), -1)).reshape(weights.shape)
        promises = -(gradients * moves).sum(axis=(1, 2))
        is_last = np.abs(promises) <= TOLERANCE * values + loss_rounding(loss, values)
        settled.update({int(running[at]): (weights[at] + moves[at]).T for at in np.flatnonzero(is_last)})
        if is_last.all():
            break
        moved = weights + lengths[:, None, None] * moves
        new_values, new_probabilities = evaluate(moved, ridge)
        # A move that fails Armijo's condition is taken back, and is half as long next time.
        fails = ~(new_values <= values - SUFFICIENT_DECREASE * promises * lengths)
        moved[fails], new_values[fails], new_probabilities[fails] = weights[fails], values[fails], probabilities[fails]
        weights, values, probabilities = moved[~is_last], new_values[~is_last], new_probabilities[~is_last]
        running, lengths = running[~is_last], np.where(fails, lengths / 2, 1.0)[~is_last]
    return settled

"""Logistic regression: K − 1 vectors of log-odds against a reference class."""

from collections.abc import Iterator

import numpy as np

from linviz.base.notices import Refusal
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.class_scores import NormPenalty, block_gram
from linviz.core.likelihood.cross_entropy import CrossEntropy
from linviz.core.linalg.row_space import RowSpace
from linviz.core.linalg.sandwich import clustered_root
from linviz.core.linalg.scaled_system import solve_scaled
from linviz.core.linalg.sparse_quadratic import minimize_sparse_quadratic
from linviz.core.newton import MAX_DIRECT_UNKNOWNS
from linviz.core.steps import Step
from linviz.core.tolerances import NEVER_ZERO

MAX_BOUND_STEPS = 3000
BOUND_TOLERANCE = 1e-13
"""The share of the objective that the last step may gain. The bound closes in slowly, so it must be tiny."""
NEAR_ZERO = 1e-10
"""Below this, ω(y) is ¼ to the last digit, and y is raised to it to avoid 0/0."""
FLAT = 1e-13
"""An eigenvalue below this, of a Hessian scaled to a diagonal of ones, is rounding."""


def usual_reference(classes: int) -> int:
    return 0 if classes == 2 else classes - 1


def reference_coding(classes: int, reference: int) -> Matrix:
    """Each weight vector is the score of one class, and the reference scores 0."""
    return np.delete(np.eye(classes), reference, axis=0)


def bound_curvature(y: Array) -> Array:
    """ω(y) = (σ(y) − ½)/y, and ¼ at 0: the curvature of the parabola above log(1 + eˣ) that touches it at ±y."""
    size = np.maximum(np.abs(y), NEAR_ZERO)
    curvatures: Array = np.tanh(size / 2) / (2 * size)
    return curvatures


def bound_steps(loss: CrossEntropy, penalty: NormPenalty, start: Matrix) -> Iterator[Step]:
    """Minimize the logistic loss + penalty for two classes, by IRLS on a quadratic bound.

    Each step moves to the minimum of the sum of each row's parabola, so the objective never rises. The bound is from
    Jaakkola and Jordan (2000), "Bayesian Parameter Estimation via Variational Methods".
    """
    if len(loss.truth) > 2:
        raise Refusal(f"IRLS needs two classes, and there are {len(loss.truth)}. Choose Newton instead.")
    if len(start) > MAX_DIRECT_UNKNOWNS:
        raise Refusal(f"IRLS is limited to {MAX_DIRECT_UNKNOWNS:,} weights. Choose Newton, or fewer terms.")
    design, strengths = loss.design, penalty.strengths(len(start))[:, 0]
    weights, previous = start, np.inf
    for count in range(MAX_BOUND_STEPS + 1):
        checkpoint(len(start) ** 2 * (len(design) + len(start)))
        value, probabilities = loss.evaluate(weights)
        value += penalty(weights)
        settled = previous - value <= BOUND_TOLERANCE * value or not len(start)
        if settled or count == MAX_BOUND_STEPS:
            yield Step(weights, value, "converged" if settled else "not-converged")
            return
        yield Step(weights, value)
        previous, slopes = value, loss.gradient(probabilities)[:, 0]
        hessian = (design.T * (loss.row_weights * bound_curvature(design @ weights[:, 0]))) @ design
        if penalty.l1:
            weights = minimize_sparse_quadratic(hessian, slopes, strengths, weights[:, 0])[:, None]
        else:
            move = solve_scaled(hessian + np.diag(2 * strengths), slopes + 2 * strengths * weights[:, 0])
            weights = weights - move[:, None]


def covariance_root(
    space: RowSpace,
    labels: Indices,
    coding: Matrix,
    weights: Matrix,
    row_weights: Vector | None = None,
    groups: Indices | None = None,
) -> Array:
    """L, shaped (columns, vectors, rank), such that LLᵀ is the inverse of the loss's Hessian H at these weights.

    Weighting a row does not make it many rows. So with `row_weights`, LLᵀ is the sandwich H⁻¹(Σ gᵢgᵢᵀ)H⁻¹ of the rows'
    gradients: White (1982), "Maximum Likelihood Estimation of Misspecified Models". `groups` sum theirs first.
    """
    loss = CrossEntropy(space.design, labels, coding, row_weights)
    columns, vectors = loss.shape
    unknowns = columns * vectors
    if unknowns > MAX_DIRECT_UNKNOWNS:
        raise Refusal(f"Standard errors are limited to {MAX_DIRECT_UNKNOWNS:,} weights. Choose fewer terms.")
    checkpoint(unknowns**2 * (len(labels) + 10 * unknowns))
    probabilities = loss.evaluate(space.reduce(weights)).fitted
    hessian = block_gram(space.design, loss.curvatures(probabilities))
    scales = (hessian.diagonal() + NEVER_ZERO) ** -0.5
    curvatures, axes = np.linalg.eigh(hessian * scales * scales[:, None])
    if curvatures.min(initial=1.0) <= FLAT:
        raise Refusal("No standard errors: at these weights the likelihood is flat in some direction.")
    root = scales[:, None] * axes / np.sqrt(curvatures)
    if groups is not None:
        root = clustered_root(root, space.design, coding @ loss.slopes(probabilities), groups)
    elif row_weights is not None:
        slopes = coding @ loss.slopes(probabilities)
        spreads, turn = np.linalg.eigh(root.T @ block_gram(space.design, slopes[:, None] * slopes) @ root)
        root = root @ turn * np.sqrt(np.maximum(spreads, 0))
    return np.stack([space.restore(part) for part in root.reshape(vectors, columns, root.shape[1])], axis=1)

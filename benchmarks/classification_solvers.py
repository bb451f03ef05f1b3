"""Softmax and the multiclass hinge beside their peers."""

from collections.abc import Iterator
from functools import partial

import cvxpy
import numpy as np
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

from benchmarks.timing import Row, best_ms, races
from linviz.catalog import model_named, resolve
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Array, Indices, Matrix
from linviz.core.features import Expansion, Features
from linviz.core.steps import last

LAM = 1.0
ACCURACY = 1e-8
"""How close to the least objective, relatively, a softmax solver must come."""


def table() -> Iterator[tuple[str, ...]]:
    return races(rows())


def rows() -> Iterator[Row]:
    points, labels = _blobs()
    digits, digit_labels = load_digits(return_X_y=True)
    yield _softmax_row("300 points, degree 3", _design(points, 3), labels, 2.0)
    yield _softmax_row("digits", _design(digits, 1), digit_labels, 1.0)
    yield _hinge_row(_design(points, 3), labels)


def _blobs() -> tuple[Matrix, Indices]:
    """Three classes that overlap."""
    labels = np.arange(300) % 3
    centers = np.array([[0.0, 0.0], [2.5, 0.5], [1.0, 2.5]])
    return centers[labels] + np.random.default_rng(0).normal(size=(300, 2)), labels


def _design(inputs: Matrix, degree: int) -> Matrix:
    return Features.learn(inputs, (False,) * inputs.shape[1], Expansion(degree=degree))[1]


def _settings(name: str) -> Settings:
    return resolve(Settings(model=name).updated({"lambda": LAM}))


def _problem(design: Matrix, labels: Indices) -> Problem:
    """A new one for each run, so that nothing is remembered from the run before."""
    return Problem(design, labels.astype(float), True, tuple(map(str, range(labels.max() + 1))))


def _fit(name: str, design: Matrix, labels: Indices) -> Array:
    return last(model_named(name).steps(_problem(design, labels), _settings(name))).weights


def _objective(name: str, design: Matrix, labels: Indices, weights: Matrix) -> float:
    return model_named(name).objective(_problem(design, labels), _settings(name), weights)


def _softmax_row(name: str, design: Matrix, labels: Indices, target: float) -> Row:
    features = np.ascontiguousarray(design[:, 1:])
    objective = partial(_objective, "softmax", design, labels)
    ours = objective(_fit("softmax", design, labels))
    times, reached = {}, {}
    # Each peer runs at the loosest tolerance that is accurate enough. SAG and SAGA take many times longer.
    for solver in ("lbfgs", "newton-cg", "newton-cholesky"):
        for tolerance in 10.0 ** -np.arange(2, 10.5, 0.5):
            peer = LogisticRegression(C=1 / (2 * LAM), solver=solver, tol=tolerance, max_iter=10_000)
            peer.fit(features, labels)
            reached[solver] = objective(np.vstack([peer.intercept_, peer.coef_.T]))
            if reached[solver] <= ours * (1 + ACCURACY):
                times[solver] = best_ms(partial(peer.fit, features, labels))
                break
    best = min(times, key=times.__getitem__)
    return Row(
        f"Softmax: {name}",
        f"LogisticRegression, {best}",
        best_ms(lambda: _fit("softmax", design, labels)),
        times[best],
        target,
        f"objectives agree to {abs(reached[best] / ours - 1):.0e}",
    )


def _hinge_by_cvxpy(design: Matrix, labels: Indices) -> Matrix:
    classes = labels.max() + 1
    weights = cvxpy.Variable((design.shape[1], classes))
    own = np.eye(classes)[labels]
    shortfalls = [
        cvxpy.sum(cvxpy.multiply(design @ weights, np.roll(own, shift, axis=1) - own), axis=1) + 1
        for shift in range(1, classes)
    ]
    objective = cvxpy.sum(cvxpy.pos(cvxpy.hstack(shortfalls))) + LAM * cvxpy.sum_squares(weights[1:])
    cvxpy.Problem(cvxpy.Minimize(objective)).solve(solver=cvxpy.CLARABEL)
    return np.asarray(weights.value)


def _hinge_row(design: Matrix, labels: Indices) -> Row:
    objective = partial(_objective, "svm", design, labels)
    ratio = objective(_fit("svm", design, labels)) / objective(_hinge_by_cvxpy(design, labels))
    return Row(
        "Multiclass hinge: 300 points, degree 3",
        "cvxpy with Clarabel",
        best_ms(lambda: _fit("svm", design, labels)),
        best_ms(lambda: _hinge_by_cvxpy(design, labels)),
        5.0,
        f"objectives agree to {abs(ratio - 1):.0e}",
    )

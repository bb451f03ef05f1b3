"""Softmax and the multiclass hinge beside their peers."""

from collections.abc import Callable, Iterator
from functools import partial

import clarabel
import numpy as np
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from benchmarks.tables import blobs
from benchmarks.timing import Row, best_ms, races
from linviz.catalog import model_named, resolve
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Array, Indices, Matrix, Vector
from linviz.core.class_scores import contrasts
from linviz.core.design.features import Expansion, Features
from linviz.core.steps import last

LAM = 1.0
ACCURACY = 1e-8
"""How close to the least objective, relatively, a softmax solver must come."""


def table() -> Iterator[tuple[str, ...]]:
    return races(rows())


def rows() -> Iterator[Row]:
    points, labels = blobs(300)
    digits, digit_labels = load_digits(return_X_y=True)
    yield _softmax_row("300 points, degree 3", _design(points, 3), labels, 2.0)
    yield _softmax_row("digits", _design(digits, 1), digit_labels, 1.0)
    yield _hinge_row(_design(points, 3), labels)
    points, labels = blobs(30_000)
    for lambdas in np.array([LAM]), np.geomspace(LAM, 1e6, 25):
        yield _many_rows_row(_design(points, 3), labels, lambdas)


def _design(inputs: Matrix, degree: int) -> Matrix:
    expansion, columns = Expansion(degree=degree), inputs.shape[1]
    return Features.learn(inputs, expansion.terms(("x",) * columns, (False,) * columns), expansion)[1]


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


def _hinge_program(design: Matrix, labels: Indices) -> Callable[[], Matrix]:
    """A solve by Clarabel alone, of matrices that are built beforehand. The unknowns are linviz's, then the losses."""
    coding = contrasts(classes := labels.max() + 1)
    differences = [coding[:, labels] - coding[:, (labels + shift) % classes] for shift in range(1, classes)]
    leads = np.einsum("jan,np->jnap", differences, design).reshape(len(labels) * (classes - 1), -1)
    (count, unknowns), each = leads.shape, sparse.eye(len(leads))
    ridge = np.tile(2 * LAM * (np.arange(design.shape[1]) > 0), classes - 1)
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    program = (
        sparse.diags(np.append(ridge, np.zeros(count)), format="csc"),
        np.append(np.zeros(unknowns), np.ones(count)),
        sparse.bmat([[-leads, -each], [None, -each]], format="csc"),
        np.append(-np.ones(count), np.zeros(count)),
        [clarabel.NonnegativeConeT(2 * count)],
        settings,
    )
    return lambda: np.reshape(clarabel.DefaultSolver(*program).solve().x[:unknowns], (classes - 1, -1)).T @ coding


def _hinge_row(design: Matrix, labels: Indices) -> Row:
    objective, peer = partial(_objective, "svm", design, labels), _hinge_program(design, labels)
    return Row(
        "Multiclass hinge: 300 points, degree 3",
        "Clarabel's solve",
        best_ms(lambda: _fit("svm", design, labels)),
        best_ms(peer),
        1.0,
        f"objectives agree to {abs(objective(_fit('svm', design, labels)) / objective(peer()) - 1):.0e}",
    )


def _many_rows_row(design: Matrix, labels: Indices, lambdas: Vector) -> Row:
    """The peer's loss counts only each row's strongest rival, and it stops at its own, looser tolerance."""
    features, model = np.ascontiguousarray(design[:, 1:]), model_named("svm")
    peers = [LinearSVC(C=1 / (2 * lam), multi_class="crammer_singer", random_state=0) for lam in lambdas]

    def ours() -> Array:
        if len(lambdas) == 1:
            return _fit("svm", design, labels)
        return model.path.weights(_problem(design, labels), _settings("svm"), lambdas)[0]

    times = best_ms(ours), best_ms(lambda: [peer.fit(features, labels) for peer in peers])
    alike = np.mean((design @ ours()).argmax(axis=1) == peers[0].predict(features))
    which = f"λ = {LAM:g}" if len(lambdas) == 1 else f"{len(lambdas)} λ from {lambdas[0]:g} to {lambdas[-1]:,.0f}"
    work = f"Multiclass hinge: {len(labels):,} points, degree 3, {which}"
    return Row(work, "LinearSVC, Crammer–Singer", *times, 0.5, f"{alike:.1%} of answers agree")

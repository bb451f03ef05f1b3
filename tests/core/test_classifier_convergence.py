"""Awkward problems that a seeded search found, and the paths against single fits."""

import cvxpy
import numpy as np
import pytest
from numpy.testing import assert_allclose

from linviz.core.class_scores import NormPenalty
from linviz.core.design.features import Expansion, Features
from linviz.core.likelihood.cross_entropy import softmax
from linviz.core.likelihood.logistic import reference_coding
from linviz.core.likelihood.softmax import coded_steps, squared_penalty_path
from linviz.core.linalg.row_space import RowSpace
from linviz.core.steps import last
from linviz.core.svm.groups import suits_grouping
from linviz.core.svm.hinge import Hinge, svm_path, svm_steps
from linviz.core.svm.interior_point import Margins


def awkward(seed):
    """Few rows, ties, duplicate columns, high powers of columns far from 0, and a λ that is often slight."""
    random = np.random.default_rng(seed)
    rows, columns, classes = (int(random.choice(sizes)) for sizes in ([6, 20, 60, 200], [1, 2, 5], [2, 3, 5]))
    labels = np.arange(rows) % classes
    if random.random() < 0.3:
        labels[classes:] = random.choice(classes, rows - classes, p=random.dirichlet(np.ones(classes)))
    x = random.normal(size=(rows, columns))
    x += random.choice([0, 1, 3, 10]) * random.normal(size=(classes, columns))[labels]
    x = x.round(random.choice([0, 1, 9]))
    if random.random() < 0.2:
        x[:, -1] = x[:, 0]
    x = (x + random.choice([0, 0, 100])) * 10.0 ** random.choice([0, 0, 0, -3, 3], columns)
    degree = int(random.choice([1, 2, 3] if columns == 5 else [1, 3, 6]))
    free = bool(random.random() < 0.8)
    expansion = Expansion(degree=degree, standardize=bool(random.random() < 0.5))
    terms = expansion.terms(("x",) * columns, (False,) * columns)
    return Features.learn(x, terms, expansion)[1], labels, classes, free, 10 ** random.uniform(-9, 4)


def hinge_objective(design, labels, lam, free, weights, row_weights=None):
    return Hinge(design, labels, weights.shape[1], 1.0, row_weights).loss(weights) + NormPenalty(lam, free)(weights)


@pytest.mark.parametrize("seed", [6, 37, 111, 120, 143, 194, 308, 352, 395, 398, 470, 559])
def test_the_svm_converges_where_its_hessian_loses_digits(seed):
    design, labels, classes, free, lam = awkward(seed)
    assert last(svm_steps(RowSpace(design, free), labels, classes, lam, 1.0)).status == "converged"


@pytest.mark.parametrize("seed", [111, 120, 352, 395])
def test_cvxpy_finds_no_lower_objective_for_them(seed):
    design, labels, classes, free, lam = awkward(seed)
    final = last(svm_steps(space := RowSpace(design, free), labels, classes, lam, 1.0))
    lengths, truth = np.linalg.norm(space.design, axis=0)[:, None], np.eye(classes)[labels]
    weights = cvxpy.Variable((len(lengths), classes))
    scores = space.design / lengths.T @ weights
    loss = cvxpy.sum(cvxpy.pos(scores - cvxpy.sum(cvxpy.multiply(scores, truth), axis=1, keepdims=True) + 1 - truth))
    penalty = cvxpy.sum_squares(cvxpy.multiply(weights, np.sqrt(lam / final.objective) / lengths)[int(free) :])
    cvxpy.Problem(cvxpy.Minimize(loss / final.objective + penalty)).solve(solver=cvxpy.CLARABEL)
    theirs = hinge_objective(design, labels, lam, free, space.restore(weights.value / lengths))
    assert hinge_objective(design, labels, lam, free, final.weights) <= theirs * (1 + 1e-7)


@pytest.mark.parametrize("seed", [3, 6, 47, 69, 95, 97, 137, 191, 323])
def test_an_l1_fit_converges_where_its_hessian_or_gradient_loses_digits(seed):
    design, labels, classes, free, lam = awkward(seed)
    coding = np.eye(classes) if seed % 2 else reference_coding(classes, 0)
    penalty, start = NormPenalty(lam, free, l1=True), np.zeros((design.shape[1], len(coding)))
    final = last(coded_steps(design, labels, coding, penalty, start))
    assert final.status == "converged"
    # No weight can gain by itself: what its slope promises over the length of a Newton step is next to nothing.
    shares, truth = softmax(design @ final.weights @ coding), np.eye(classes)[labels]
    slopes = penalty.total_gradient(final.weights, design.T @ (shares - truth) @ coding.T)
    curvatures = design.T**2 @ (shares * (1 - shares) + 1e-15) @ coding.T
    assert (slopes**2 <= curvatures * (1e-6 * final.objective + 1e-12)).all()


def table(kind, rows):
    random = np.random.default_rng(1)
    x = random.normal(size=(rows, 3))
    labels = {
        "balanced": 3 * (x[:, 0] + random.normal(size=rows)).argsort().argsort() // rows,
        "separable": (x[:, 0] > 0.5).astype(int),
        "noise": (random.random(rows) < 0.2).astype(int),
        "ties": (x[:, 0] + random.normal(size=rows) > 0.5).astype(int),
    }[kind]
    return np.column_stack([np.ones(rows), x.round() if kind == "ties" else x]), labels


@pytest.mark.parametrize("rows", [60, 1500, 4000])
@pytest.mark.parametrize("kind", ["balanced", "separable", "noise", "ties"])
def test_the_svm_path_holds_the_single_fits(kind, rows):
    design, labels = table(kind, rows)
    classes, free, lambdas = labels.max() + 1, kind != "ties", np.array([1.0, 1e5, 1e-3, 30.0, 1.0])
    space, row_weights = RowSpace(design, free), 1.0 + labels * (kind == "separable")
    assert suits_grouping(Margins(space.design, labels, classes)) == (rows > 3000)
    for lam, weights in zip(lambdas, svm_path(space, labels, classes, lambdas, 1.0, row_weights), strict=True):
        single = last(svm_steps(space, labels, classes, lam, 1.0, row_weights))
        assert_allclose(hinge_objective(design, labels, lam, free, weights, row_weights), single.objective, rtol=2e-8)
        assert_allclose(weights, single.weights, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("seed", range(12))
def test_the_softmax_path_holds_the_single_fits(seed):
    design, labels, classes, free, lam = awkward(seed)
    space, lambdas = RowSpace(design, free), lam * np.array([1, 100, 3, 10, 1e6])
    start = np.zeros((design.shape[1], classes))
    for one, weights in zip(lambdas, squared_penalty_path(space, labels, np.eye(classes), lambdas), strict=True):
        single = last(coded_steps(design, labels, np.eye(classes), NormPenalty(one, free), start, space))
        assert_allclose(softmax(design @ weights), softmax(design @ single.weights), atol=1e-6)


@pytest.mark.parametrize("rows", [6, 1500])
def test_a_design_of_zeros_has_paths_of_zeros(rows):
    space, labels, lambdas = RowSpace(np.zeros((rows, 2)), False), np.arange(rows) % 3, np.array([0.1, 1.0, 10.0])
    assert_allclose(svm_path(space, labels, 3, lambdas, 1.0), np.zeros((3, 2, 3)))
    assert_allclose(squared_penalty_path(space, labels, np.eye(3), lambdas), np.zeros((3, 2, 3)))

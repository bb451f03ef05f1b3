import cvxpy
import numpy as np
import pytest
from numpy.testing import assert_allclose

from linviz.base.notices import Refusal
from linviz.core import fit_svm
from linviz.core.linalg.row_space import RowSpace
from linviz.core.steps import last
from linviz.core.svm import hinge as svm
from linviz.core.svm.hinge import Hinge, svm_steps


def sample(rows, columns, classes, spread=1.5):
    random = np.random.default_rng(0)
    labels = np.arange(rows) % classes
    x = random.normal(size=(rows, columns)) + spread * random.normal(size=(classes, columns))[labels]
    return np.column_stack([np.ones(rows), x]), labels


@pytest.mark.parametrize(
    ("shape", "lam", "margin", "free"),
    [
        ((40, 2, 2), 1, 1, True),
        ((60, 3, 4), 0.01, 2, True),
        ((60, 3, 3), 300, 0.5, False),
        ((12, 30, 3), 0.5, 1, True),
        ((30, 2, 3, 30), 0.1, 1, False),
    ],
)
def test_the_objective_matches_cvxpy(shape, lam, margin, free):
    design, labels = sample(*shape)
    classes = shape[2]
    weights = cvxpy.Variable((design.shape[1], classes))
    loss = sum(
        cvxpy.sum(cvxpy.pos(design[labels == own] @ (weights[:, rival] - weights[:, own]) + margin))
        for own in range(classes)
        for rival in range(classes)
        if rival != own
    )
    objective = loss + lam * cvxpy.sum_squares(weights[int(free) :])
    least = cvxpy.Problem(cvxpy.Minimize(objective)).solve(solver=cvxpy.CLARABEL, tol_gap_abs=1e-12)
    final = last(svm_steps(RowSpace(design, free), labels, classes, lam, margin))
    weights.value = final.weights
    assert final.status == "converged"
    assert_allclose([final.objective, objective.value], least, rtol=1e-6)
    assert_allclose(final.weights.sum(axis=1), 0, atol=1e-12)


@pytest.mark.parametrize("scale", [1.0, 1e12])
def test_a_slight_penalty_gives_the_widest_margin(scale):
    weights = fit_svm(scale * np.array([-5, 1, 3, 9]), [0, 0, 1, 1], 1e-9)
    assert_allclose((weights[:, 1] - weights[:, 0]) * [1, scale], [-2, 1], rtol=1e-6)


def test_only_the_supporting_rows_matter():
    design, labels = sample(60, 2, 3, spread=3)
    weights = fit_svm(design[:, 1:], labels, 0.1)
    support = Hinge(design, labels, 3, 1.0).supporting(weights)
    assert 0 < support.sum() < 40
    assert_allclose(fit_svm(design[support, 1:], labels[support], 0.1)[1:], weights[1:], atol=1e-5)


def test_the_gradient_is_the_slope_of_the_loss_and_batches_average_to_it():
    loss = Hinge(*sample(30, 2, 3), 3, 1.0)
    weights, direction = np.random.default_rng(1).normal(size=(2, 3, 3))
    gradient = loss.batch_gradient(weights, None)
    slope = (loss.loss(weights + 1e-7 * direction) - loss.loss(weights)) / 1e-7
    assert_allclose(np.vdot(gradient, direction), slope, rtol=1e-5)
    assert_allclose(np.mean([loss.batch_gradient(weights, rows) for rows in np.arange(30).reshape(3, 10)], 0), gradient)


@pytest.mark.parametrize("seed", range(40))
def test_small_awkward_problems_converge(seed):
    random = np.random.default_rng(seed)
    rows, classes = random.choice([3, 6, 40]), random.choice([2, 3])
    design, labels = sample(rows, 2, classes, spread=random.choice([0, 2, 10]))
    space = RowSpace(design.round(random.choice([0, 9])), seed % 2 == 0)
    assert last(svm_steps(space, labels, classes, 10 ** random.uniform(-6, 6), 1.0)).status == "converged"


def test_the_limits_are_reported(monkeypatch):
    design, labels = sample(30, 2, 3)
    monkeypatch.setattr(svm, "MAX_STEPS", 2)
    assert last(svm_steps(RowSpace(design, True), labels, 3, 1.0, 1.0)).status == "not-converged"
    monkeypatch.setattr(svm, "MAX_UNKNOWNS", 5)
    with pytest.raises(Refusal, match="this fit has 6"):
        fit_svm(design[:, 1:], labels, 1.0)

"""Softmax and logistic regression."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from linviz.base.notices import Refusal
from linviz.core import fit_logistic, fit_softmax
from linviz.core.class_scores import NormPenalty
from linviz.core.likelihood.cross_entropy import CrossEntropy, softmax
from linviz.core.likelihood.logistic import bound_curvature, bound_steps, covariance_root, reference_coding
from linviz.core.likelihood.softmax import check_class_count, coded_steps
from linviz.core.linalg.row_space import RowSpace
from linviz.core.steps import last


def sample(rows=60, columns=3, classes=3):
    random = np.random.default_rng(0)
    labels = np.arange(rows) % classes
    return random.normal(size=(rows, columns)) + 0.7 * random.normal(size=(classes, columns))[labels] + 2, labels


def with_ones(x):
    return np.column_stack([np.ones(len(x)), x])


def test_the_worked_probabilities_and_costs():
    assert_allclose(softmax(np.array([-0.9, 0.4, 0.6]) + 1000), [0.11, 0.40, 0.49], atol=0.005)
    loss = CrossEntropy(np.ones((1, 1)), np.array([0]), np.eye(2))
    costs = [loss.evaluate(np.log([[p, 1 - p]])).loss for p in (0.9, 0.5, 0.05)]
    assert_allclose(costs, [0.11, 0.69, 3.0], atol=0.005)


@pytest.mark.parametrize("shape", [(60, 3, 3), (20, 50, 4), (200, 40, 5), (330, 320, 3)], ids=str)
def test_softmax_matches_scikit_learn(shape):
    x, labels = sample(*shape)
    peer = LogisticRegression(C=1 / (2 * 0.7), solver="newton-cg", tol=1e-11).fit(x, labels)
    weights = fit_softmax(x, labels, 0.7)
    assert_allclose(weights, np.vstack([peer.intercept_ - peer.intercept_.mean(), peer.coef_.T]), atol=1e-5)


@pytest.mark.parametrize("classes", [2, 3, 4])
@pytest.mark.parametrize("fit", [fit_softmax, fit_logistic])
def test_an_l1_fit_is_optimal_and_has_exact_zeros(fit, classes):
    x, labels = sample(40, 60, classes)
    weights, design = fit(x, labels, 1.5, l1=True), with_ones(x)
    coding = np.eye(classes) if fit is fit_softmax else reference_coding(classes, 0 if classes == 2 else classes - 1)
    slopes = design.T @ (softmax(design @ weights @ coding) - np.eye(classes)[labels]) @ coding.T
    used = weights[1:] != 0
    assert 0 < used.mean() < 0.5
    assert_allclose(slopes[0], 0, atol=1e-7)
    assert_allclose(slopes[1:][used], -1.5 * np.sign(weights[1:][used]), atol=1e-7)
    assert np.abs(slopes).max() <= 1.5 + 1e-7


def test_unpenalized_softmax_is_logistic_regression():
    x, labels = sample()
    weights = fit_softmax(x, labels, 0)
    assert_allclose(weights[:, :2] - weights[:, 2:], fit_logistic(x, labels), atol=1e-8)


@pytest.mark.parametrize("classes", [2, 4])
def test_weights_and_covariance_match_statsmodels(classes):
    x, labels = sample(120, 3, classes)
    design, coding = with_ones(x), reference_coding(classes, 0)
    peer = sm.MNLogit(labels, design).fit(disp=False)
    weights = last(coded_steps(design, labels, coding, NormPenalty(0, True), np.zeros((4, classes - 1)))).weights
    assert_allclose(weights, peer.params, atol=1e-8)
    assert_allclose(np.linalg.norm(covariance_root(RowSpace(design, True), labels, coding, weights), axis=-1), peer.bse)


@pytest.mark.parametrize(
    ("x", "labels", "status"),
    [
        ([-2, -1, 1, 2], [0, 0, 1, 1], "separable"),
        ([-1, 0, 0, 1], [0, 0, 1, 1], "separable"),
        ([0, 1, 2, 3, 9, 10], [0, 1, 0, 1, 2, 2], "separable"),
        ([-2, 1e-3, 0, 2], [0, 0, 1, 1], "converged"),
    ],
    ids=["apart", "touching", "one class apart", "barely overlapping"],
)
def test_separation_is_told_from_overlap(x, labels, status):
    start = np.zeros((2, max(labels) + 1))
    assert (
        last(coded_steps(with_ones(x), np.array(labels), np.eye(start.shape[1]), NormPenalty(0, True), start)).status
        == status
    )


def test_newton_comes_back_from_a_far_start():
    x, labels = sample()
    start = 1e4 * np.random.default_rng(1).normal(size=(4, 3))
    steps = list(coded_steps(with_ones(x), labels, np.eye(start.shape[1]), NormPenalty(0.01, True), start))
    assert_allclose(steps[0].weights, start)
    assert_allclose(steps[-1].weights, fit_softmax(x, labels, 0.01), atol=1e-7)


@pytest.mark.parametrize("y", [-30.0, -1.0, 0.0, 1e-12, 4.0])
def test_the_bound_lies_above_the_loss_and_touches_it_twice(y):
    x = np.append(np.linspace(-40, 40, 161), [y, -y])
    bound = np.logaddexp(0, y) + expit(y) * (x - y) + bound_curvature(np.array(y)) * (x - y) ** 2 / 2
    assert (bound >= np.logaddexp(0, x) - 1e-12).all()
    assert_allclose(bound[-2:], np.logaddexp(0, x[-2:]), atol=1e-12)
    assert bound_curvature(np.zeros(1)) == 0.25


@pytest.mark.parametrize(
    "penalty", [NormPenalty(0, True), NormPenalty(2, True), NormPenalty(2, True, l1=True)], ids=str
)
def test_bound_irls_reaches_newtons_answer(penalty):
    x, labels = sample(classes=2)
    steps = coded_steps(with_ones(x), labels, reference_coding(2, 0), penalty, np.zeros((4, 1)), solver=bound_steps)
    final = last(steps)
    assert final.status == "converged"
    assert_allclose(final.weights, fit_logistic(x, labels, penalty.lam, l1=penalty.l1), atol=1e-4)


def test_too_many_classes_are_refused():
    with pytest.raises(Refusal, match="100 classes are too many"):
        check_class_count(20_000, 100)

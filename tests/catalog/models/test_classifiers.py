import re

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from linviz.base.notices import Refusal
from linviz.catalog import model_named, resolve
from linviz.catalog.common import LAMBDA
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem
from linviz.core.steps import last

PEERS = {peer.__name__: peer for peer in (LogisticRegression, RidgeClassifier, KNeighborsClassifier, SVC)} | {"np": np}
LINEAR = ["softmax", "logistic", "svm", "ls-classifier"]


def sample(classes=2, spread=0.8):
    random = np.random.default_rng(0)
    labels = np.arange(45) % classes
    x = random.normal(size=(45, 2)) + spread * np.array([[-1, 0], [1, 0], [0, 1.5]])[labels]
    return Problem(np.column_stack([np.ones(45), x]), labels * 1.0, True, tuple("abc"[:classes]))


def fit(name, problem, values=None):
    model = model_named(name)
    settings = model.complete(problem, resolve(Settings(model=name).updated(values or {})))
    return model, settings, last(model.steps(problem, settings))


def scores(name, problem, values=None):
    model, settings, final = fit(name, problem, values)
    return model.predictor(problem, settings, final.weights)(problem.design)


def peer_of(name, problem, values, **options):
    model, settings, _ = fit(name, problem, values)
    call = model.equivalent(problem, settings)
    if (alpha := re.search(r"(alpha=\S+) in place of C", call)) and "alpha" in LogisticRegression().get_params():
        call = re.sub(r"C=[^,)]+", alpha[1], call)
    return eval(call, PEERS).set_params(**options).fit(*training_rows(problem))


def training_rows(problem):
    return problem.design[:, 1:], problem.labels


def notice_codes(name, problem, values=None):
    return [notice.code for notice in model_named(name).notices(problem, *fit(name, problem, values)[1:])]


@pytest.mark.parametrize(("name", "classes"), [("softmax", 2), ("softmax", 3), ("logistic", 2)])
@pytest.mark.parametrize("values", [{"lambda": 0}, {"lambda": 2}, {"lambda": 2, "penalty": "l1"}], ids=str)
def test_the_stated_scikit_learn_call_gives_the_same_probabilities(name, classes, values):
    problem = sample(classes)
    peer = peer_of(name, problem, values, tol=1e-10, max_iter=10_000, random_state=0)
    ours = model_named(name).probabilities(scores(name, problem, values))
    assert_allclose(ours, peer.predict_proba(problem.design[:, 1:]), atol=1e-5)


def test_the_stated_svc_gives_the_same_scores_in_margins():
    problem, values = sample(), {"lambda": 0.7, "margin": 3}
    expected = peer_of("svm", problem, values, tol=1e-9).decision_function(problem.design[:, 1:])
    assert_allclose(scores("svm", problem, values) @ [-1, 1] / 3, expected, atol=1e-4)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_stated_ridge_classifier_gives_the_same_scores_on_its_own_scale(classes):
    problem, values = sample(classes), {"lambda": 5}
    ours = 2 * scores("ls-classifier", problem, values) - 1
    expected = peer_of("ls-classifier", problem, values).decision_function(problem.design[:, 1:])
    assert_allclose(ours[:, 1] if classes == 2 else ours, expected)


@pytest.mark.parametrize("name", ["logistic", "svm"])
def test_no_equivalent_is_claimed_for_three_penalized_classes(name):
    model, settings, _ = fit(name, sample(3), {"lambda": 1})
    assert model.equivalent(sample(3), settings) == ""


def test_the_threshold_moves_the_boundary_and_not_the_fit():
    problem = sample()
    fitted = sm.OLS(problem.target, problem.design).fit().fittedvalues
    assert_array_equal(scores("ls-classifier", problem, {"threshold": 0.8}).argmax(axis=1), fitted > 0.8)


def test_least_squares_masks_a_middle_class():
    labels = np.repeat([0.0, 1, 2], 4)
    problem = Problem(np.column_stack([np.ones(12), 10 * labels + np.arange(12) % 4]), labels, True, tuple("abc"))
    assert 1 not in scores("ls-classifier", problem).argmax(axis=1)
    assert_array_equal(scores("softmax", problem).argmax(axis=1), labels)


@pytest.mark.parametrize(
    ("classes", "reference", "vectors"),
    [(2, None, "b"), (3, None, "ab"), (3, "b", "ac"), (2, "B", "a"), (3, "z", "ab")],
)
def test_the_reference_class_has_no_vector_and_leaves_unpenalized_odds_alone(classes, reference, vectors):
    problem, values = sample(classes), {"reference": reference}
    model, settings, _ = fit("logistic", problem, values)
    assert model.vector_names(problem, settings) == tuple(vectors)
    assert_allclose(np.diff(scores("logistic", problem, values)), np.diff(scores("logistic", problem)), atol=1e-8)
    assert notice_codes("logistic", problem, values) == ["reference-missing"] * (reference == "z")


def test_irls_refuses_three_classes():
    with pytest.raises(Refusal, match="two classes"):
        fit("logistic", sample(3), {"solver": "irls"})


@pytest.mark.parametrize("solver", ["auto", "irls", "gd"])
def test_separable_classes_get_a_boundary_and_no_standard_errors(solver):
    problem = sample(spread=6)
    model, settings, final = fit("logistic", problem, {"solver": solver})
    assert final.status == "separable"
    assert_array_equal(problem.design @ final.weights[:, 0] > 0, problem.labels)
    with pytest.raises(Refusal, match="separable"):
        model.inference.uncertainty(problem, settings, final.weights)


@pytest.mark.parametrize("name", ["softmax", "logistic", "ls-classifier"])
def test_a_repeated_column_is_called_rank_deficient_and_shares_its_weight(name):
    plain = sample()
    problem = Problem(plain.design[:, [0, 1, 2, 2]], plain.target, True, plain.classes)
    weights = fit(name, problem, {"lambda": 0})[2].weights
    assert_allclose(weights[2], weights[3])
    assert notice_codes(name, problem, {"lambda": 0}) == ["rank-deficient"]
    assert notice_codes(name, problem, {"lambda": 1}) == notice_codes(name, plain, {"lambda": 0}) == []


@pytest.mark.parametrize("name", ["softmax", "logistic", "svm"])
@pytest.mark.parametrize("solver", ["gd", "sgd"])
def test_descent_with_the_default_step_size_nears_the_optimum(name, solver):
    final = fit(name, sample(3), {"lambda": 1, "solver": solver})[2]
    assert final.status == "converged"
    assert_allclose(final.objective, fit(name, sample(3), {"lambda": 1})[2].objective, rtol=5e-3)


@pytest.mark.parametrize("lam", [3, 1e6])
def test_descent_nears_an_l1_optimum_however_large_the_penalty(lam):
    final = fit("logistic", sample(), {"lambda": lam, "penalty": "l1", "solver": "gd"})[2]
    assert final.status != "diverged"
    assert_allclose(final.objective, fit("logistic", sample(), {"lambda": lam, "penalty": "l1"})[2].objective, 1e-3)


@pytest.mark.parametrize("name", ["softmax", "logistic", "svm"])
def test_a_step_size_that_is_too_large_diverges(name):
    assert fit(name, sample(), {"lambda": 1, "solver": "gd", "step-size": 10})[2].status == "diverged"


@pytest.mark.parametrize(("name", "penalty"), [*((name, "l2") for name in LINEAR), ("softmax", "l1")])
def test_the_slider_runs_from_almost_no_penalty_to_almost_no_slopes(name, penalty):
    problem = sample(3)
    model, settings, unpenalized = fit(name, problem, {"lambda": 1e-7, "penalty": penalty})
    loose, tight = model.path.weights(problem, settings, np.array(model.slider_range(problem, settings, LAMBDA)))
    assert_allclose(loose[1:], unpenalized.weights[1:], atol=0.02)
    assert_allclose(tight[1:], 0, atol=0.08)


def test_the_svm_marks_the_rows_on_or_inside_the_margin():
    design = np.array([[1.0, -5], [1, -1], [1, 1], [1, 4]])
    problem = Problem(design, np.array([0.0, 0, 1, 1]), True, ("a", "b"))
    model, settings, final = fit("svm", problem, {"lambda": 0.01})
    assert model.margin.support(problem, settings, final.weights).tolist() == [0, 1, 1, 0]


def test_the_svm_refuses_a_penalty_of_zero():
    with pytest.raises(Refusal, match="above 0"):
        fit("svm", sample(), {"lambda": 0})


def test_neighbors_state_their_equivalent_and_say_when_k_is_capped():
    problem = sample(3)
    assert_allclose(scores("knn", problem), peer_of("knn", problem, {}).predict_proba(problem.design[:, 1:]))
    assert notice_codes("knn", problem, {"k": 46}) == ["k-capped"]

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

from linviz.analysis.evaluation.validation import Folds, error_curve, held_out_sets
from linviz.analysis.fitting.fit import fit
from linviz.analysis.fitting.prediction import predict_table
from linviz.analysis.statistics.inference import inference
from linviz.analysis.weights.path import coefficients_along, path_request
from linviz.catalog.abilities.thresholds import THRESHOLD
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import choose_model, set_value
from tests.scenes import scene_with

RANDOM = np.random.default_rng(1)
Y = (np.arange(120) % 6 == 0).astype(int)
X = RANDOM.normal(size=(120, 2)) + np.outer(Y, [1.2, 0.6])


def rare(model, **settings):
    cells = {"u": X[:, 0], "v": X[:, 1], "y": np.array(["no", "yes"])[Y]}
    return scene_with(cells, model, standardize=False, **settings)


def balanced_peer(lam):
    return LogisticRegression(C=1 / (2 * lam), class_weight="balanced", tol=1e-10, solver="newton-cholesky")


@pytest.mark.parametrize("threshold", [0, 0.2, 0.4, 0.6, 1])
@pytest.mark.parametrize(
    ("model", "peer"),
    [
        ("logistic", LogisticRegression(C=0.5, tol=1e-10)),
        ("softmax", LogisticRegression(tol=1e-10)),
        ("knn", KNeighborsClassifier()),
    ],
)
def test_the_second_class_is_predicted_where_its_probability_exceeds_the_threshold(model, peer, threshold):
    request = FitRequest.of(rare(model, lam=1, threshold=threshold))
    found, wanted = predict_table(request, request.table), peer.fit(X, Y).predict_proba(X)
    assert_allclose(found.probabilities, wanted, atol=1e-6)
    assert_array_equal(found.values, wanted[:, 1] > threshold)


def test_a_balanced_svm_compares_the_difference_of_its_scores():
    peer = SVC(kernel="linear", class_weight="balanced", tol=1e-8).fit(X, Y)
    solution = fit(FitRequest.of(rare("svm", class_weights="balanced", threshold=0.7))).solution
    assert_allclose(solution.coefficients[1:] @ [-1, 1], peer.coef_[0], atol=1e-5)
    assert_array_equal(solution.predict(X), peer.decision_function(X) > 0.7)


def test_moving_the_threshold_does_not_solve_again():
    first, second = (fit(FitRequest.of(rare("logistic", threshold=one))) for one in (0.3, 0.6))
    assert first.solution.step is second.solution.step


def test_each_model_keeps_its_own_threshold():
    scene = choose_model(set_value(rare("logistic"), THRESHOLD, 0.2), "softmax")
    assert FitRequest.of(scene).settings[THRESHOLD] == 0.5
    scene = choose_model(scene, "svm")
    assert FitRequest.of(scene).settings[THRESHOLD] == 0
    scene = choose_model(set_value(scene, THRESHOLD, -1), "logistic")
    assert scene.settings[THRESHOLD] == 0.2
    assert choose_model(choose_model(scene, "memorize"), "svm").settings[THRESHOLD] == -1


@pytest.mark.parametrize(("solver", "tolerance"), [("newton", 1e-7), ("irls", 1e-5), ("gd", 1e-5), ("sgd", 0.05)])
def test_every_solver_balances_the_classes(solver, tolerance):
    peer = balanced_peer(1).fit(X, Y)
    solution = fit(FitRequest.of(rare("logistic", lam=1, class_weights="balanced", solver=solver))).solution
    assert_allclose(solution.coefficients[:, 0], [*peer.intercept_, *peer.coef_[0]], atol=tolerance)


def test_descent_balances_the_hinge():
    exact, descended = (
        fit(FitRequest.of(rare("svm", class_weights="balanced", solver=solver))) for solver in ("auto", "gd")
    )
    assert descended.loss + descended.penalty == pytest.approx(exact.solution.step.objective, rel=1e-3)


def test_the_path_and_each_fold_balance_their_own_rows():
    scene = rare("logistic", class_weights="balanced", threshold=0.7)
    assert_allclose(coefficients_along(path_request(scene), (3.0,))[0, 1:, 0], balanced_peer(3).fit(X, Y).coef_[0])
    request, losses, wrong = FitRequest.of(scene), [], []
    for held in held_out_sets(request.sample, Folds(7))[0]:
        chances = balanced_peer(3).fit(np.delete(X, held, axis=0), np.delete(Y, held)).predict_proba(X[held])
        losses += list(-np.log(chances[np.arange(len(held)), Y[held]]))
        wrong += list((chances[:, 1] > 0.7) != Y[held])
    assert_allclose(error_curve(request, "lambda", (3.0,), Folds(7), "log-loss").validation, np.mean(losses))
    assert_allclose(error_curve(request, "lambda", (3.0,), Folds(7), "error").validation, np.mean(wrong))


def test_balanced_standard_errors_are_the_sandwich():
    peer = sm.GLM(Y, sm.add_constant(X), sm.families.Binomial(), var_weights=compute_sample_weight("balanced", Y))
    found = inference(FitRequest.of(rare("logistic", class_weights="balanced")))
    assert_allclose(found.standard_errors[:, 0], peer.fit(cov_type="HC0").bse, rtol=1e-6)

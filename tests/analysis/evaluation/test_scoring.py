"""Which score judges a model: log loss for those fitted by likelihood, unless the error rate is asked for."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import LeaveOneOut, cross_val_predict

import linviz
from linviz.analysis.evaluation.validation import Folds
from linviz.analysis.statistics.comparison import compare
from linviz.catalog.common import LAMBDA
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import set_option
from linviz.views.parts.tuning import SCORE, best_value
from tests.scenes import noisy_cells, scene_with


def buyers(rows=300):
    """One row in twelve buys, and no row is more likely to than not."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, rows)
    return {"x": x, "buys": np.where(rng.random(rows) < 0.25 * np.maximum(x, 0.05), "yes", "no")}


def test_best_lambda_keeps_the_signal_of_a_rare_class():
    fit = linviz.fit(buyers(), target="buys", model="softmax")
    usual, counted = fit.tune(), fit.tune(score="error")
    assert (usual["error"], counted["error"]) == ("log loss", "error rate")
    assert counted["best"] == max(counted["values"]) > 100 * usual["best"]

    scene = fit._scene
    assert best_value(scene, LAMBDA) == usual["best"]
    assert best_value(set_option(scene, SCORE, "error"), LAMBDA) == counted["best"]


@pytest.mark.parametrize("model", ["logistic", "lda", "knn", "svm", "ls-classifier"])
def test_only_models_fitted_by_likelihood_default_to_log_loss(model):
    found = linviz.fit(buyers(), target="buys", model=model).tune(values=[1], folds=2)
    assert found["error"] == ("log loss" if model in ("logistic", "lda") else "error rate")


def test_a_class_of_one_row_falls_back_on_the_error_rate():
    table = buyers(60)
    found = linviz.fit(table | {"buys": ["maybe", *table["buys"][1:]]}, target="buys", model="softmax").tune(values=[1])
    assert found["error"] == "error rate"
    assert [notice["code"] for notice in found["notices"]] == ["infinite-log-loss"]


def test_a_comparison_uses_log_loss_only_if_every_model_does():
    cells = noisy_cells(3, 24)
    softmax, qda, knn = (
        FitRequest.of(scene_with(cells, model, features=["u", "v"], standardize=False))
        for model in ("softmax", "qda", "knn")
    )
    assert compare("ab", [softmax, knn], Folds(3)).error == "error rate"
    assert compare("ab", [softmax, qda], Folds(3), "error").error == "error rate"

    found = compare("ab", [softmax, qda], Folds(0))
    inputs = np.column_stack([softmax.table[name].values for name in "uv"])
    labels = softmax.table[softmax.columns.target].values
    oracle = LogisticRegression(C=1 / 2, solver="newton-cholesky", tol=1e-12)
    left_out = cross_val_predict(oracle, inputs, labels, cv=LeaveOneOut(), method="predict_proba")
    assert found.error == "log loss"
    assert found.models[0].validation_error == pytest.approx(log_loss(labels, left_out))
    assert found.models[0].train_error == pytest.approx(
        log_loss(labels, oracle.fit(inputs, labels).predict_proba(inputs))
    )

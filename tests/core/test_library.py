import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, Ridge

from linviz import core

LATITUDE, TEMPERATURE = [42, 39, 30, 19, 9], [33, 38, 62, 67, 83]


def test_the_public_names_are_pinned():
    models = "best_subset elastic_net kmeans lasso least_squares logistic pca ridge robust softmax svm"
    assert core.__all__ == [f"fit_{model}" for model in models.split()]
    assert all(getattr(core, name).__doc__ for name in core.__all__)


def test_importing_needs_numpy_alone():
    code = "import sys, linviz.core; print(*{'scipy', 'PySide6', 'msgspec'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"


def test_plain_lists_give_the_line_of_the_lecture():
    assert_allclose(core.fit_least_squares(LATITUDE, TEMPERATURE), [97.396, -1.4675], atol=5e-4)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(
    ("fit", "arguments", "peer"),
    [
        (core.fit_least_squares, (), LinearRegression()),
        (core.fit_ridge, (4,), Ridge(4)),
        (core.fit_lasso, (4,), Lasso(4 / 20, tol=1e-12)),
        (core.fit_elastic_net, (4, 0.3), ElasticNet(4 / 20, l1_ratio=0.3, tol=1e-12)),
    ],
)
def test_regressions_match_scikit_learn(fit, arguments, peer, intercept):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(20, 3)), 2 + random.normal(size=20)
    peer.set_params(fit_intercept=intercept).fit(x, y)
    expected = np.append(peer.intercept_, peer.coef_)[not intercept :]
    assert_allclose(fit(x, y, *arguments, intercept=intercept), expected, atol=1e-9)


def test_best_subset_drops_a_useless_feature_and_a_robust_fit_a_wild_point():
    x = np.random.default_rng(0).normal(size=(20, 2))
    y = 1 + 2 * x[:, 0]
    assert_allclose(core.fit_best_subset(x, y, 0.1), [1, 2, 0])
    y[0] = 100
    assert_allclose(core.fit_robust(x, y, potential="tukey", delta=1), [1, 2, 0], atol=1e-9)


@pytest.mark.parametrize("fit", [core.fit_softmax, core.fit_svm])
def test_text_labels_get_their_columns_in_sorted_order(fit):
    weights = fit([0, 1, 4, 5], ["dog", "dog", "cat", "cat"], 0.1)
    assert weights[1, 0] > 0 > weights[1, 1]


def test_separable_classes_warn():
    with pytest.warns(UserWarning, match="separable"):
        weights = core.fit_logistic([-2, -1, 1, 2], [0, 0, 1, 1])
    assert weights[1, 0] > 0


@pytest.mark.parametrize(
    ("fit", "arguments", "words"),
    [
        (core.fit_ridge, (LATITUDE, TEMPERATURE, -1), "lam must be"),
        (core.fit_lasso, (LATITUDE, TEMPERATURE, np.nan), "lam must be"),
        (core.fit_elastic_net, (LATITUDE, TEMPERATURE, 1, 2), "l1_ratio"),
        (core.fit_least_squares, (LATITUDE, TEMPERATURE[1:]), "5 rows"),
        (core.fit_least_squares, ([1, np.nan], [1, 2]), "x holds a missing"),
        (core.fit_least_squares, ([1, 2], [1, np.inf]), "y holds"),
        (core.fit_softmax, ([1, 2], ["a", "a"], 1), "two classes"),
        (core.fit_softmax, ([1, 2], ["a", np.nan], 1), "missing"),
        (core.fit_svm, ([1, 2], [0, 1], 0), "lam must be"),
        (core.fit_kmeans, ([1, 2], 0), "k must be"),
        (core.fit_kmeans, ([1, 2, 3], 2.7), "whole number"),
        (core.fit_ridge, (LATITUDE, TEMPERATURE, None), "lam must be"),
        (core.fit_pca, ([],), "shape"),
    ],
)
def test_bad_input_is_named(fit, arguments, words):
    with pytest.raises(ValueError, match=words):
        fit(*arguments)

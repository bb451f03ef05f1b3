"""The lasso and the elastic net by their optimality conditions, and best subset by brute force."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_diabetes
from sklearn.linear_model import lars_path

from linviz.base.pacing import paced
from linviz.core import fit_best_subset, fit_elastic_net, fit_lasso
from linviz.core.regression.best_subset import EXACT_LIMIT, Subsets
from linviz.core.regression.elastic_net import ActiveSet
from linviz.core.regression.lasso import Homotopy

KINDS = ["tall", "wide", "duplicates", "ties", "monomials"]


def sample(kind, seed, terms=12):
    random = np.random.default_rng(seed)
    rows = 6 if kind in ("wide", "ties") else 30
    features, target = random.normal(size=(rows, terms)), random.normal(size=rows)
    if kind == "duplicates":
        features = features[:, random.integers(terms, size=terms)] * random.choice([-1, 0, 1], terms)
    if kind == "ties":
        features, target = np.sign(features), target.round()
    if kind == "monomials":
        features = random.uniform(-1.7, 1.7, (rows, 1)) ** np.arange(1, terms + 1)
        features = (features - features.mean(axis=0)) / features.std(axis=0)
    return np.column_stack([np.ones(rows), features]), target


def violation(design, target, weights, lam, l1_ratio=1.0):
    """How far the optimality conditions are from holding, as a share of λ."""
    pull, slopes = (target - design @ weights) @ design / lam, weights[1:]
    excess = pull[1:] - (1 - l1_ratio) * slopes - l1_ratio * np.sign(slopes)
    return max(abs(pull[0]), (np.abs(excess) - l1_ratio * (slopes == 0)).max())


@pytest.mark.parametrize("kind", KINDS)
def test_the_lasso_is_optimal_on_and_between_its_knots(kind):
    for seed in range(20):
        design, target = sample(kind, seed)
        homotopy = Homotopy(design, target, True)
        knots = homotopy.knots()
        assert (np.diff(knots) < 0).all()
        lambdas = np.concatenate([knots, (knots[1:] + knots[:-1]) / 2])
        lambdas = lambdas[lambdas > 1e-6 * knots[0]]
        for lam, weights in zip(lambdas, homotopy.path(lambdas), strict=True):
            assert violation(design, target, weights, lam) < 1e-5


def test_the_diabetes_path_drops_a_term_and_takes_it_back():
    features, target = load_diabetes(return_X_y=True)
    alphas, _, coefficients = lars_path(features, target - target.mean(), method="lasso")
    design = np.column_stack([np.ones(len(target)), features])
    homotopy = Homotopy(design, target, True)
    knots = homotopy.knots()
    path = homotopy.path(knots)
    assert_allclose(knots, alphas * len(target), atol=1e-8)
    assert_allclose(path[:, 1:], coefficients.T, atol=1e-6)
    events = Homotopy(design, target, True).events()
    assert [column for _, column, _ in events] == [3, 9, 4, 7, 2, 10, 5, 8, 6, 1, 7, 7]
    assert [index for index, event in enumerate(events) if event[2] == "leaves"] == [10]


def test_tied_terms_share_one_knot():
    design = np.array([[1.0, 1], [1, -1], [-1, 1], [-1, -1]])
    homotopy = Homotopy(design, design.sum(axis=1))
    assert_allclose(homotopy.knots(), [4, 0])
    assert [event[1:] for event in homotopy.events()] == [(0, "enters"), (1, "enters")]


def test_an_interrupted_path_can_be_resumed():
    design, target = sample("tall", 0)
    homotopy, allowed = Homotopy(design, target, True), iter(range(4))
    with paced(lambda work, done: next(allowed)), pytest.raises(StopIteration):
        homotopy.knots()
    assert_allclose(homotopy.knots(), Homotopy(design, target, True).knots())


def test_orthonormal_columns_are_thresholded():
    design, fit = np.linalg.qr(sample("tall", 0, 3)[0])[0], np.array([3, -1.5, 0.5, 0])
    assert_allclose(fit_lasso(design, design @ fit, 1, intercept=False), [2, -0.5, 0, 0])
    assert_allclose(fit_elastic_net(design, design @ fit, 2, 0.5, intercept=False), [1, -0.25, 0, 0])
    assert_allclose(fit_best_subset(design, design @ fit, 1.5**2 / 2, intercept=False), [3, -1.5, 0, 0])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("l1_ratio", [0.01, 0.5, 0.999])
def test_the_elastic_net_is_optimal_in_any_order_of_lambda(kind, l1_ratio):
    lambdas = np.random.default_rng(0).permutation(np.geomspace(1e-4, 1e3, 40))
    for seed in range(3):
        design, target = sample(kind, seed)
        solver = ActiveSet(design, target, True)
        for some in (lambdas[:30], lambdas[30:]):
            for lam, weights in zip(some, solver.path(some, l1_ratio), strict=True):
                assert violation(design, target, weights, lam, l1_ratio) < 1e-6


@pytest.mark.parametrize("l1_ratio", [0, 1])
def test_the_ends_of_the_elastic_net_are_optimal(l1_ratio):
    design, target = sample("wide", 0)
    assert violation(design, target, fit_elastic_net(design[:, 1:], target, 0.3, l1_ratio), 0.3, l1_ratio) < 1e-9


def loss_on(design, target, columns):
    chosen = design[:, [0, *columns]]
    return ((target - chosen @ np.linalg.lstsq(chosen, target, rcond=1e-12)[0]) ** 2).sum() / 2


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(3))
def test_best_subset_matches_brute_force(kind, seed):
    design, target = sample(kind, seed, terms=9)
    least = [min(loss_on(design, target, each) for each in combinations(range(1, 10), size)) for size in range(10)]
    lambdas = np.append(np.geomspace(1e-5, 10, 60), 0)
    path = Subsets(design, target, True).path(lambdas)
    found = ((target - path @ design.T) ** 2).sum(axis=1) / 2 + lambdas * np.count_nonzero(path[:, 1:], axis=1)
    assert_allclose(found, (least + lambdas[:, None] * np.arange(10)).min(axis=1), rtol=1e-8, atol=1e-12)


def test_best_subset_finds_a_pair_that_only_helps_together():
    design, noise = sample("tall", 0, terms=EXACT_LIMIT)
    design[:, 9] = design[:, 4] + 1e-3 * noise
    subsets = Subsets(design, noise, True)
    assert subsets.is_exact
    assert [event[1:] for event in subsets.events()[:2]] == [(4, "enters"), (9, "enters")]


def test_many_terms_are_added_greedily():
    design, noise = sample("tall", 0, terms=100)
    subsets = Subsets(design, 5 * design[:, 70] - 3 * design[:, 8] + 0.01 * noise, True)
    assert not subsets.is_exact
    assert np.flatnonzero(subsets.path(np.ones(1))[0]).tolist() == [0, 8, 70]

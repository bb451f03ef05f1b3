import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from linviz.core.neighbors import search as neighbor_search
from linviz.core.neighbors.knn import Neighbors, vote_shares, voters
from linviz.core.neighbors.memorize import recall
from linviz.core.neighbors.search import POWERS


def vote(places, labels, k):
    """At the origin, among points on a line."""
    return Neighbors(np.array(places, dtype=float)[:, None], np.array(labels), 3).predict(np.zeros((1, 1)), k)


@pytest.mark.parametrize("metric", POWERS)
@pytest.mark.parametrize(("rows", "columns"), [(200, 1), (200, 2), (200, 3), (3300, 2), (3300, 4), (50, 20), (600, 20)])
def test_every_kind_of_search_matches_scikit_learn(rows, columns, metric, monkeypatch):
    monkeypatch.setattr(neighbor_search, "TILE_PAIRS", 2000)
    monkeypatch.setattr(neighbor_search, "WORTH_SCIPY", 100_000)
    monkeypatch.setattr(neighbor_search, "SUBSETS", 64)
    monkeypatch.setitem(neighbor_search.POINTS_PER_ORTHANT, metric, 50)
    random = np.random.default_rng(0)
    points, queries = random.normal(size=(rows, columns)), 2 * random.normal(size=(300, columns))
    labels, target = random.integers(3, size=rows), random.normal(size=rows)
    shares = KNeighborsClassifier(7, metric=metric).fit(points, labels).predict_proba(queries)
    assert_allclose(vote_shares(Neighbors(points, labels, 3).predict(queries, 7, metric)), shares, atol=1e-14)
    means = [KNeighborsRegressor(k, metric=metric).fit(points, target).predict(queries) for k in (1, 12)]
    assert_allclose(Neighbors(points, target).sweep(queries, [1, 12], metric), means, atol=1e-12)


@pytest.mark.parametrize("metric", POWERS)
@pytest.mark.parametrize("k", [1, 4])
def test_rows_tied_at_the_kth_distance_share_the_places_left(metric, k, monkeypatch):
    monkeypatch.setattr(neighbor_search, "TILE_PAIRS", 300)
    random = np.random.default_rng(0)
    points, queries = random.integers(8, size=(60, 2)), random.integers(-2, 18, size=(400, 2)) / 2
    target = random.normal(size=60)
    apart = cdist(queries, points, "minkowski", p=POWERS[metric])
    radii = np.sort(apart)[:, k - 1 : k]
    inside, edge = apart < radii, apart == radii
    counts = inside + edge * (k - inside.sum(axis=1, keepdims=True)) / edge.sum(axis=1, keepdims=True)
    # Tenths are not exact in binary, and the ties must survive that.
    assert_allclose(Neighbors(points / 10, target).predict(queries / 10, k, metric), counts @ target / k, atol=1e-12)


@pytest.mark.parametrize("classes", [0, 3])
def test_a_sweep_breaks_and_shares_ties_as_each_k_does(classes):
    random = np.random.default_rng(0)
    points, queries = random.integers(9, size=(60, 2)) / 10, random.integers(18, size=(300, 2)) / 20
    queries[::2] += random.normal(size=(150, 2))
    neighbors, ks = Neighbors(points, random.integers(3, size=60), classes), [1, 2, 4, 9, 70]
    assert_allclose(neighbors.sweep(queries, ks), [neighbors.predict(queries, k) for k in ks], rtol=0, atol=1e-14)


@pytest.mark.parametrize("gap", [0, 1e3, 1e9, 1e60])
def test_screening_in_single_precision_loses_no_neighbor_beside_a_far_cluster(gap):
    random = np.random.default_rng(0)
    points, queries, target = random.normal(size=(900, 20)), random.normal(size=(40, 20)), random.normal(size=900)
    points[::9] += gap
    nearest = cdist(queries, points).argsort()[:, :3]
    assert_allclose(Neighbors(points, target).predict(queries, 3), target[nearest].mean(axis=1), atol=1e-14)


def test_a_tied_vote_goes_to_the_tied_class_with_the_nearest_member():
    scores = vote([1, 2, 3, 4, 5], [0, 2, 1, 1, 2], 5)
    assert scores.argmax() == 2
    assert_array_equal(vote_shares(scores), [[0.2, 0.4, 0.4]])


def test_a_vote_tied_in_distance_too_goes_to_the_first_class():
    assert vote([1, -1], [2, 1], 1).argmax() == vote([1, -1], [1, 2], 2).argmax() == 1


def test_k_is_capped_at_the_rows():
    assert_allclose(vote([1, 2, 3], [0, 1, 1], 50), [[1 / 3, 2 / 3, 0]])


def test_the_voters_include_every_tied_row():
    rows, radius = voters(np.array([[2.0], [9.0], [-2.0], [1.0]]), np.zeros(1), 2)
    assert (rows.tolist(), radius) == ([3, 0, 2], 2)


def test_memory_answers_exact_matches_only():
    design = np.array([[0.0, 1], [2, 3], [2, 3], [2, 3]])
    scores = recall(design, np.array([1, 0, 1, 0]), 2, np.array([[-0.0, 1], [2, 3], [2, 3 + 1e-15]]))
    assert_allclose(scores, [[0, 1], [2 / 3, 1 / 3], [-np.inf, -np.inf]])


def test_from_so_far_that_distances_overflow_all_rows_tie():
    with np.errstate(all="ignore"):
        assert Neighbors(np.arange(5.0)[:, None], np.arange(5.0)).predict(np.array([[1e200]]), 2) == [2]

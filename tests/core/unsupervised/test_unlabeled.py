"""k-means and principal components."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from linviz.core import fit_kmeans, fit_pca
from linviz.core.steps import last
from linviz.core.unsupervised import kmeans
from linviz.core.unsupervised.kmeans import assign, closeness, lloyd_steps


def blobs(rows=100, spread=6):
    random = np.random.default_rng(0)
    return spread * random.normal(size=(4, 3))[np.arange(rows) % 4] + random.normal(size=(rows, 3))


def test_lloyds_half_steps_alternate_and_descend_to_scikit_learns_centers():
    points = blobs(spread=1)
    steps = list(lloyd_steps(points, points[:5]))
    assert [step.label for step in steps] == ["assign", "move"] * (len(steps) // 2) + ["assign"]
    assert (np.diff([step.objective for step in steps]) <= 1e-10).all()
    peer = KMeans(5, init=points[:5], n_init=1, tol=0).fit(points)
    assert_allclose(steps[-1].weights, peer.cluster_centers_)
    assert_allclose(steps[-1].objective, peer.inertia_)
    assert_allclose(-closeness(steps[-1].weights, points), peer.transform(points) ** 2)


@pytest.mark.parametrize("rows", [100, kmeans.RESTART_ROWS + 100])
def test_restarts_find_the_blobs(rows):
    points = blobs(rows)
    peer = KMeans(4, n_init=5, tol=0, random_state=0).fit(points)
    assert_allclose(assign(points, fit_kmeans(points, 4))[1], peer.inertia_, rtol=1e-5)


def test_a_center_without_points_stays_where_it_was_placed():
    assert_array_equal(last(lloyd_steps(np.array([[0.0], [2.0]]), np.array([[0.0], [50.0]]))).weights, [[1], [50]])


def test_there_are_no_more_centers_than_distinct_points():
    assert sorted(fit_kmeans([0.1, 0.1, 0.1, 0.7], 3).ravel()) == [0.1, 0.7]


def test_running_out_of_rounds_is_reported(monkeypatch):
    monkeypatch.setattr(kmeans, "MAX_ROUNDS", 1)
    assert last(lloyd_steps(blobs(spread=1), blobs(spread=1)[:5])).status == "not-converged"


@pytest.mark.parametrize("shape", [(40, 5), (6, 30)])
def test_components_match_scikit_learn_even_far_from_the_origin(shape):
    points = np.random.default_rng(0).normal(size=shape)
    components, variances = fit_pca(points + 1e6)
    peer = PCA(5).fit(points)
    assert_allclose(components[:5], peer.components_, atol=1e-7)
    assert_allclose(variances[:5] / variances.sum(), peer.explained_variance_ratio_)
    assert_allclose(variances.sum(), points.var(axis=0).sum())


@pytest.mark.parametrize("seed", range(5))
def test_rounding_does_not_flip_a_component_with_tied_entries(seed):
    points = np.random.default_rng(seed).normal(size=(20, 2))
    assert (fit_pca(points / points.std(axis=0))[0][:, 0] > 0).all()

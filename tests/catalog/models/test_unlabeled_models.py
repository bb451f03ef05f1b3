import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA

from linviz.catalog import model_named, resolve
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem

POINTS = np.random.default_rng(0).normal(5, [3, 2, 1], size=(30, 3))


def run(name, points, k, start=None):
    model, settings = model_named(name), resolve(Settings(model=name).updated({"k": k}))
    problem = Problem(points, np.zeros(len(points)), start=start)
    steps = list(model.steps(problem, settings))
    outputs = model.predictor(problem, settings, steps[-1].weights)(points)
    return steps, outputs, [notice.code for notice in model.notices(problem, settings, steps[-1])]


def test_placed_centers_are_the_start_whatever_k_says():
    steps, outputs, notices = run("kmeans", POINTS, 5, start=POINTS[:2])
    assert_array_equal(steps[0].weights, POINTS[:2])
    assert_allclose(-outputs.max(axis=1).sum(), steps[-1].objective)
    assert notices == []


def test_pca_gives_centered_coordinates_and_the_error_of_its_reconstruction():
    (step,), coordinates, notices = run("pca", POINTS, 2)
    peer = PCA(2).fit(POINTS)
    assert_allclose(coordinates, peer.transform(POINTS))
    assert_allclose(step.objective, ((peer.inverse_transform(coordinates) - POINTS) ** 2).sum())
    assert notices == []


@pytest.mark.parametrize("name", ["kmeans", "pca"])
def test_a_k_that_the_data_cannot_hold_is_capped(name):
    steps, outputs, notices = run(name, POINTS[[0, 1, 2, 2, 2]], 4)
    assert len(steps[-1].weights) == outputs.shape[1] == 3
    assert notices == ["k-capped"]

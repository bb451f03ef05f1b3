"""Simulated estimates against a refit of each sample, and the densities against SciPy's."""

import numpy as np
from scipy import special

from linviz.analysis.statistics.resampling import FRESH_SEEDS
from linviz.analysis.statistics.sampling import normal_density, sampling, variance_density
from linviz.jobs.requests import FitRequest
from linviz.scene.tables.table import TRAIN
from tests.views.drawn import cells, scene_from


def test_each_draw_is_a_least_squares_fit_to_fresh_noise():
    scene = scene_from("line", "least-squares", degree=2)
    x, noise = cells(scene, "x", row_set=TRAIN)[:, 0], scene.data.recipe.noise
    design = np.vander(x, 3, increasing=True)
    targets = 2 * x - 1 + noise * np.random.default_rng(FRESH_SEEDS).standard_normal((20, len(x)))
    estimates, squares, *_ = np.linalg.lstsq(design, targets.T)
    found = sampling(FitRequest.of(scene), scene.data.recipe, 20)
    np.testing.assert_allclose(found.estimates, estimates)
    np.testing.assert_allclose(found.variances, squares / (len(x) - 3))
    np.testing.assert_allclose(found.means, [-1, 2, 0], atol=1e-10)
    np.testing.assert_allclose(found.deviations, noise * np.sqrt(np.linalg.inv(design.T @ design).diagonal()))


def test_densities_are_the_slopes_of_their_distribution_functions():
    values, step = np.linspace(0.5, 6, 12), 1e-6

    def slope(function):
        return (function(values + step) - function(values - step)) / (2 * step)

    np.testing.assert_allclose(normal_density(values, 2, 1.5), slope(lambda v: special.ndtr((v - 2) / 1.5)), atol=1e-8)
    for freedom in (1, 7, 400):
        expected = slope(lambda v, freedom=freedom: special.chdtr(freedom, freedom * v / 2))
        np.testing.assert_allclose(variance_density(values, 2, freedom), expected, atol=1e-7)

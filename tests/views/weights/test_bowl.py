"""The bowl's heights against statsmodels, and the order in which it is painted."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from linviz.analysis.weights.bowl import bowl
from linviz.views.marks import Facets, Line
from linviz.views.view import Context
from linviz.views.weights.weight_choice import chosen_pair
from tests.scenes import scene_with
from tests.views.drawn import draw, with_options

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(50, 2)) @ [[1, 0.9], [0, 0.5]]
Y = X @ [2, -1] + RANDOM.normal(size=50)
RAW = {"standardize": False, "intercept": "none"}


def bowl_of(target, model, **settings):
    context = Context.of(scene_with({"a": X[:, 0], "b": X[:, 1], "y": target}, model, **RAW, **settings))
    return bowl(context.request, chosen_pair(context))


@pytest.mark.parametrize(("model", "price"), [("ridge", lambda w: w @ w / 2), ("lasso", lambda w: np.abs(w).sum())])
def test_its_height_is_the_objective_and_its_rim_is_level(model, price):
    mesh = bowl_of(Y, model, lam=3.0).mesh
    points, oracle = mesh.reshape(-1, 3), sm.GLM(Y, X)
    deviances = [oracle.family.deviance(Y, X @ weights) / 2 + 3 * price(weights) for weights in points[:, :2]]
    assert_allclose(points[:, 2], deviances)
    assert np.ptp(mesh[-1, :, 2]) < 0.02 * np.ptp(mesh[..., 2])


def test_a_descent_runs_down_the_likelihood_to_its_bottom():
    found, oracle = bowl_of(np.where(Y > 0, "yes", "no"), "logistic", solver="gd"), sm.Logit(Y > 0, X)
    for points in (found.track, found.mesh[:, 3]):
        assert_allclose(points[:, 2], [-oracle.loglike(weights) for weights in points[:, :2]])
    assert_allclose(found.mesh[0, 0, :2], oracle.fit(disp=0).params, atol=1e-6)


def test_a_constrained_fit_lies_up_the_wall_of_the_least_squares_bowl():
    found = bowl_of(Y, "pcr", k=1)
    assert_allclose(found.mesh[0, 0, :2], sm.OLS(Y, X).fit().params)
    assert found.mesh[0, 0, 2] < found.solution[2] < found.mesh[-1, :, 2].max()


def test_quads_go_from_back_to_front_and_the_track_follows_the_player():
    scene = scene_with({"a": X[:, 0], "b": X[:, 1], "y": Y}, solver="gd")
    above, below = (draw(with_options(scene, {"bowl-tilt": tilt}), "bowl", step=3) for tilt in (90.0, -90.0))
    assert np.diff(above.one(Facets).levels).min() > -1e-12
    assert np.diff(below.one(Facets).levels).max() < 1e-12
    assert len(above.one(Line, label="solver").x) == 4

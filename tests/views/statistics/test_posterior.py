"""Ridge's posterior, against least squares on rows that stand for the prior."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import chi2

from linviz.base.notices import Refusal
from linviz.scene.edits import set_display, set_transform
from linviz.views.marks import Line
from linviz.views.registry import view_named
from tests.scenes import noisy_cells, scene_with
from tests.views.drawn import draw, vertices, with_options

CELLS, LAMBDA = noisy_cells(rows=15), 3.0
DESIGN = sm.add_constant(np.column_stack([CELLS["u"], CELLS["v"]]))


def assert_holds_95_percent(line, mean, covariance):
    offsets = vertices(line) - mean
    np.testing.assert_allclose(np.sum(offsets * np.linalg.solve(covariance, offsets.T).T, axis=1), chi2.ppf(0.95, 2))


@pytest.mark.parametrize("given", [0.0, 1.5])
def test_prior_likelihood_and_posterior(given):
    scene = with_options(scene_with(CELLS, "ridge", features="uv", lam=LAMBDA, standardize=False), {"sigma": given})
    ridge = sm.OLS(np.append(CELLS["y"], [0, 0]), np.vstack([DESIGN, np.sqrt(LAMBDA) * np.eye(3)[1:]])).fit()
    freedom = 15 - ridge.get_influence().hat_matrix_diag[:15].sum()
    variance = given**2 or np.sum(ridge.resid[:15] ** 2) / freedom
    drawn = draw(scene, "posterior")
    assert_holds_95_percent(drawn.one(Line, label="prior"), 0, variance / LAMBDA * np.eye(2))
    for name, wanted in (("likelihood", sm.OLS(CELLS["y"], DESIGN).fit()), ("posterior", ridge)):
        covariance = variance * wanted.normalized_cov_params[1:, 1:]
        assert_holds_95_percent(drawn.one(Line, label=name), wanted.params[1:], covariance)


def test_the_lines_close_in_as_points_are_added():
    def spread(rows):
        x = np.linspace(-1, 1, rows)
        scene = set_display(
            with_options(scene_with({"x": x, "y": x}, "ridge"), {"sigma": 1.0}), views=("data", "posterior")
        )
        curves = vertices(draw(scene).one(Line, label="30 from the posterior"))[:, 1].reshape(30, -1)
        return curves[:, curves.shape[1] // 2].std()

    assert spread(4) == pytest.approx(1 / 2, rel=0.3)  # σ/√n at the mean of x, from only 30 lines
    assert spread(400) == pytest.approx(spread(4) / 10, rel=0.01)


def test_one_point_needs_a_given_sigma():
    scene = scene_with({"x": [1.0], "y": [2.0]}, "ridge", intercept="penalized", standardize=False)
    assert draw(with_options(scene, {"sigma": 0.5}), "posterior").one(Line, label="likelihood")
    with pytest.raises(Refusal, match="Set σ"):
        draw(scene_with({"x": [1.0], "y": [2.0]}, "ridge"), "posterior")


def test_the_noise_slider_is_in_the_units_of_a_transformed_target():
    scene = set_transform(scene_with(CELLS | {"y": 1000 * CELLS["y"]}, "ridge"), "y", "log")
    assert view_named(scene, "posterior").options(scene)[0].slider[1] < 1

import numpy as np
import pytest
from scipy import stats
from statsmodels.discrete.discrete_model import MNLogit
from statsmodels.regression.linear_model import OLS

from linviz.analysis.fitting.fit import fit
from linviz.analysis.statistics.inference import inference, intervals_around, leverage
from linviz.base.notices import Refusal
from linviz.jobs.requests import FitRequest
from tests.scenes import noisy_cells, scene_with


def request_for(*arguments, **settings):
    return FitRequest.of(scene_with(*arguments, **settings))


def assert_same_table(found, wanted):
    pairs = [
        (found.estimates, wanted.params),
        (found.standard_errors, wanted.bse),
        (found.statistics, wanted.tvalues),
        (found.p_values, wanted.pvalues),
    ]
    for ours, theirs in pairs:
        np.testing.assert_allclose(ours, theirs.reshape(ours.shape), rtol=1e-6)


@pytest.mark.parametrize("intercept", ["free", "penalized", "none"])
@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("degree", [1, 2])
def test_least_squares_agrees_with_statsmodels(intercept, standardize, degree):
    cells = noisy_cells()
    request = request_for(cells, features="uv", intercept=intercept, standardize=standardize, degree=degree)

    def design(u, v):
        return np.column_stack([u**0, u, v, u * u, u * v, v * v])[:, int(intercept == "none") : 3 * degree]

    found, wanted = inference(request), OLS(cells["y"], design(cells["u"], cells["v"])).fit()
    assert_same_table(found, wanted)
    np.testing.assert_allclose(found.half_widths[:, 0], np.ptp(wanted.conf_int(), axis=1) / 2)
    assert (found.freedom, found.sigma) == pytest.approx((wanted.df_resid, np.sqrt(wanted.scale)))
    assert found.sigma_interval == pytest.approx(np.sqrt(wanted.ssr / stats.chi2.ppf([0.975, 0.025], wanted.df_resid)))
    assert fit(request).scores["train"].r2 == pytest.approx(wanted.rsquared)
    np.testing.assert_allclose(leverage(request), wanted.get_influence().hat_matrix_diag)
    at = np.array([[0.0, 1.0], [2.5, 2.0], [9.0, -3.0]])
    for ours, of_new in zip(
        intervals_around(request, at, fit(request).solution.outputs(at))[:2], (False, True), strict=True
    ):
        np.testing.assert_allclose(ours, wanted.get_prediction(design(*at.T)).conf_int(obs=of_new))


@pytest.mark.parametrize("classes", [2, 3])
def test_logistic_regression_agrees_with_statsmodels(classes):
    cells = noisy_cells(classes, rows=120)
    design = np.column_stack([np.ones(120), cells["u"], cells["v"]])
    wanted = MNLogit(np.unique(cells["y"], return_inverse=True)[1], design).fit(disp=False)
    assert_same_table(inference(request_for(cells, "logistic", features="uv", reference="cat")), wanted)


def test_without_a_spare_row_sigma_is_undefined_with_the_reason():
    request = request_for({"x": [1, 2], "y": [1, 3]})
    assert inference(request).sigma is None
    assert "no residual is left" in inference(request).reason
    with pytest.raises(Refusal, match="No intervals"):
        intervals_around(request, np.ones((1, 1)), np.ones(1))


def test_only_the_terms_that_can_stand_in_for_each_other_lose_their_errors():
    cells = noisy_cells()
    found = inference(request_for({"twice": 2 * cells["u"]} | cells))
    assert np.isnan(found.standard_errors[:, 0]).tolist() == [False, True, True, False, False, False]
    assert found.standard_errors[3] == pytest.approx(inference(request_for(cells)).standard_errors[2])
    assert "rank-deficient" in found.reason


def test_the_rounding_of_an_exact_fit_is_not_tested_against():
    x = 0.1 * np.arange(8)
    found = inference(request_for({"x": x, "y": 2 * x + 1}, degree=2))
    assert (found.sigma, np.isnan(found.p_values).all()) == (0, True)
    assert "exact" in found.reason


def test_a_descent_that_missed_the_minimum_has_leverage_but_no_standard_errors():
    request = request_for(noisy_cells(), solver="gd", step_size=1.0)
    with pytest.raises(Refusal, match="has not reached"):
        inference(request)
    np.testing.assert_allclose(leverage(request), leverage(request_for(noisy_cells())))

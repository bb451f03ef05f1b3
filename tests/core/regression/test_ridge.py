from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

from linviz.core.regression.ridge import NULL_SPACE_LIMIT, Spectrum


def sample(rows, terms):
    random = np.random.default_rng(0)
    return np.column_stack([np.ones(rows), 3 + random.normal(size=(rows, terms))]), random.normal(size=rows)


def ridge_in_fractions(design, target, lam):
    exact = np.vectorize(Fraction, otypes=[object])
    system = exact(design).T @ exact(np.column_stack([design, target]))
    for row in range(len(system)):
        system[row, row] += Fraction(lam)
    for row in range(len(system)):
        pivot = system[row] / system[row, row]
        system -= np.outer(system[:, row], pivot)
        system[row] = pivot
    return system[:, -1].astype(float)


@pytest.mark.parametrize("shape", [(40, 5), (6, 30), (9000, 3)])
def test_ridge_matches_scikit_learn(shape):
    design, target = sample(*shape)
    peer = Ridge(alpha=2.5).fit(design[:, 1:], target)
    assert_allclose(Spectrum(design, target, True).weights(2.5), [peer.intercept_, *peer.coef_], rtol=1e-8)
    assert_allclose(
        Spectrum(design, target).weights(2.5), Ridge(2.5, fit_intercept=False).fit(design, target).coef_, rtol=1e-8
    )


def test_wide_least_squares_has_the_least_norm():
    design, target = sample(5, 9)
    assert_allclose(Spectrum(design, target).weights(0), np.linalg.pinv(design) @ target)


@pytest.mark.parametrize("lam", [1e-30, 1e-18, 1.0, 1e20])
def test_small_columns_keep_their_digits_beside_huge_duplicates(lam):
    design, target = sample(12, 3)
    design = design[:, [0, 1, 2, 2, 3]] * [1, 1e-9, 1e12, 1e12, 1e4]
    assert_allclose(Spectrum(design, target).weights(lam), ridge_in_fractions(design, target, lam), rtol=1e-9)


def test_constant_columns_and_targets_give_exact_zeros():
    design, target = sample(7, 3)
    design[:, 2] = 0.1
    assert Spectrum(design, target, True).weights(0)[2] == 0
    assert Spectrum(design, np.full(7, 7.2), True).weights(0).tolist() == [7.2, 0, 0, 0]


def test_several_targets_are_fitted_one_by_one():
    design, target = sample(20, 3)
    together = Spectrum(design, np.column_stack([target, target**2]), True).weights(0.5)
    assert_allclose(together[:, 1], Spectrum(design, target**2, True).weights(0.5))


def test_degrees_of_freedom_are_the_trace_of_the_hat_matrix():
    design, target = sample(20, 3)
    hat = design @ np.linalg.solve(design.T @ design + np.diag([0, 4, 4, 4]), design.T)
    assert Spectrum(design, target, True).degrees_of_freedom(4) == pytest.approx(np.trace(hat))


def test_rank_leverage_and_null_space_with_dependent_columns():
    design, target = sample(15, 3)
    design = np.column_stack([design, 2 * design[:, 1] + 5, np.full(15, 0.3)])
    spectrum = Spectrum(design, target, True)
    assert spectrum.rank == 4
    assert_allclose(((design @ spectrum.covariance_root()) ** 2).sum(axis=1), np.diag(design @ np.linalg.pinv(design)))
    assert np.linalg.matrix_rank(spectrum.null_space()) == 2
    assert_allclose(design @ spectrum.null_space(), 0, atol=1e-12)


def test_raw_powers_of_three_values_have_rank_three():
    design = np.repeat([7.0, 8.0, 9.5], 6)[:, None] ** np.arange(13)
    assert Spectrum(design, np.arange(18.0), True).rank == 3


def test_the_null_space_of_wide_data_is_capped():
    design, target = sample(5, 400)
    null_space = Spectrum(design, target, True).null_space()
    assert np.linalg.matrix_rank(null_space) == null_space.shape[1] == NULL_SPACE_LIMIT
    assert_allclose(design @ null_space, 0, atol=1e-12)

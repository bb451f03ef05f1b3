"""Reported least-squares coefficients against exact rational arithmetic."""

from fractions import Fraction

import numpy as np
import pytest

from linviz.analysis.fitting.coefficients import exact_coefficients
from linviz.core import fit_least_squares
from linviz.core.regression import refinement
from linviz.jobs.requests import FitRequest
from linviz.scene.terms import with_formula
from tests.scenes import scene_with

LAST_DIGITS = {"rel": 1e-14, "abs": 0}


def exact(values):
    return np.array([Fraction(float(value)) for value in values])


def rational_fit(columns, target):
    """Gauss–Jordan elimination on the normal equations, which is harmless without rounding."""
    design = np.array(columns)
    system = np.column_stack([design @ design.T, design @ exact(target)])
    for index in range(len(system)):
        pivot = system[index] / system[index, index]
        system = system - np.outer(system[:, index], pivot)
        system[index] = pivot
    return system[:, -1].astype(float)


def reported(scene):
    return exact_coefficients(FitRequest.of(scene))


def quintic(noise, x=None):
    """Its coefficients are all 1, and its residuals are orthogonal to every power: a sixth difference."""
    x = np.arange(21.0) if x is None else x
    return x, sum(x**power for power in range(6)) + noise * np.diff(np.pad(np.cos(np.arange(len(x) - 6)), 6), 6)


@pytest.mark.parametrize("settings", [{}, {"standardize": False}, {"intercept": "penalized"}, {"intercept": "none"}])
@pytest.mark.parametrize(
    ("x", "y", "degree"),
    [
        (*quintic(0), 5),
        (*quintic(1e7), 5),
        (*quintic(3, np.linspace(0.1, 30.7, 25)), 5),
        (np.linspace(-8.8, -3.1, 30), np.tanh(np.linspace(-3, 4, 30)), 10),
        (np.arange(1990.0, 2020), np.arange(1990.0, 2020) ** 3 + 0.1, 3),
    ],
)
def test_polynomials(x, y, degree, settings):
    first = int(settings.get("intercept") == "none")
    wanted = rational_fit([exact(x) ** power for power in range(first, degree + 1)], y)
    found = reported(scene_with({"x": x, "y": y}, degree=degree, **settings))
    assert found == pytest.approx([*[0] * first, *wanted], **LAST_DIGITS)


def test_a_formula_with_powers_levels_and_products_in_several_blocks(monkeypatch):
    monkeypatch.setattr(refinement, "BLOCK_CELLS", 1)
    x, y = quintic(1e3, np.linspace(0.1, 30.7, 70))
    is_b = np.arange(70) % 3 == 0
    scene = scene_with({"x": x, "g": np.where(is_b, "b", "a"), "y": y + is_b * (2 + x - x**2 + x**3 + x**4 - x**5)})
    powers, b = [exact(x) ** power for power in range(6)], exact(is_b)
    wanted = rational_fit([*powers, *(b * power for power in powers)], scene.data.table["y"].values)
    assert reported(with_formula(scene, "y ~ poly(x, 5) * g")) == pytest.approx(wanted, **LAST_DIGITS)


def test_nearly_collinear_columns_far_from_zero_in_a_scene_and_in_the_library():
    random = np.random.default_rng(0)
    x = 1e7 + random.normal(size=(20, 1)) + 1e-5 * random.normal(size=(20, 3))
    y = x.sum(axis=1) + 1e-9 * random.normal(size=20)
    wanted = pytest.approx(rational_fit([exact(np.ones(20)), *map(exact, x.T)], y), **LAST_DIGITS)
    assert fit_least_squares(x, y) == wanted
    assert reported(scene_with({**dict(zip("abc", x.T, strict=True)), "y": y}, "ridge", lam=0.0)) == wanted


def test_a_term_that_an_exact_fit_does_not_need_is_zero():
    x = np.arange(3.0, 20)
    assert reported(scene_with({"x": x, "y": 7 * x**2}, degree=4)).tolist() == [0, 0, 7, 0, 0]


@pytest.mark.parametrize("degree", [1, 2, 3, 6])
def test_powers_of_timestamps_lose_nothing_where_refinement_cannot_work(degree):
    x, y = 1.7e9 + 3600 * np.arange(25.0), np.exp(np.linspace(0, 5, 25))
    wanted = rational_fit([exact(x) ** power for power in range(degree + 1)], y)
    assert reported(scene_with({"x": x, "y": y}, degree=degree)) == pytest.approx(wanted, rel=1e-12, abs=0)

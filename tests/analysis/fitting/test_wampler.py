"""Wampler's (1970) quintics on x = 0, …, 20, whose true coefficients are known by construction."""

import numpy as np
import pytest

from linviz.analysis.fitting.coefficients import exact_coefficients
from linviz.jobs.requests import FitRequest
from tests.scenes import scene_with


@pytest.mark.parametrize(("base", "noise"), [(1, 0), (10, 0), (1, 100), (1, 10_000), (1, 1_000_000)])
def test_the_coefficients_have_twelve_digits(base, noise):
    """The first two are NIST's Wampler1 and 2. The others, like Wampler3 to 5, add ever larger residuals."""
    x = np.arange(21)
    exact = sum(x**power * base ** (5 - power) for power in range(6)) / base**5
    residuals = np.diff(np.pad((-1) ** np.arange(15), 6), 6)  # a sixth difference is orthogonal to every quintic
    scene = scene_with({"x": x.astype(float), "y": exact + noise * residuals}, degree=5)
    assert exact_coefficients(FitRequest.of(scene)) == pytest.approx(float(base) ** -np.arange(6), rel=1e-12, abs=0)

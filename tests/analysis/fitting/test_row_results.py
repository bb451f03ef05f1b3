import numpy as np
from msgspec.structs import replace
from numpy.testing import assert_allclose

from linviz.analysis.fitting.row_results import row_results
from linviz.jobs.requests import FitRequest
from tests.scenes import scene_with


def test_residuals_are_in_the_units_that_were_fitted():
    scene = scene_with({"x": [0.0, 1, 2], "y": np.exp([0.0, 3, 0])}, "least-squares")
    scene = replace(scene, columns=replace(scene.columns, transforms=(("y", "log"),)))
    predicted, residual = row_results(FitRequest.of(scene), scene.data.table)
    assert_allclose([predicted.values, residual.values], [[1, 1, 1], [-1, 2, -1]])

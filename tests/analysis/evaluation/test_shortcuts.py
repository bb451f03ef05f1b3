"""The shortcuts along the degree against a fit for each degree and each row."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from linviz.analysis.evaluation.shortcuts import left_out_residuals, nested_outputs
from linviz.analysis.fitting.rows import usable_rows
from linviz.analysis.fitting.training import Training
from linviz.catalog.common import DEGREE
from linviz.jobs.requests import FitRequest, expansion_of
from tests.scenes import noisy_cells, scene_with

CELLS = noisy_cells(rows=24)
TABLES = {
    "wider than the rows": (CELLS, [0, 1, 2, 3, 7]),
    "three years": ({"year": 2000.0 + np.arange(24) % 3, "u": CELLS["u"], "y": CELLS["y"]}, [3, 1, 2]),
    "a lone level": ({"u": CELLS["u"], "g": ["a", "b"] * 11 + ["a", "c"], "y": CELLS["y"]}, [1, 2]),
    "only text": ({"color": CELLS["color"], "y": CELLS["y"]}, [0, 1, 2]),
    "high degree": ({"u": CELLS["u"], "y": CELLS["y"]}, [1, 9, 16]),
}


def refitted(rows, seen, settings, degrees, inputs):
    each = [settings.set(DEGREE, degree) for degree in degrees]
    return np.array([Training.on(rows, *seen, expansion_of(one)).solve(one).outputs(inputs) for one in each])


def posed(cells, **settings):
    request = FitRequest.of(scene_with(cells, features=list(cells)[:-1], **settings))
    return usable_rows(request.sample), request.settings


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    "settings", [{}, {"intercept": "none"}, {"intercept": "penalized"}, {"standardize": False}, {"model": "ridge"}]
)
def test_nested_degrees(table, settings):
    (rows, settings), degrees = posed(TABLES[table][0], **settings), TABLES[table][1]
    given = rows, (rows.inputs[:20], rows.target[:20]), settings, degrees, rows.inputs
    assert_allclose(nested_outputs(*given), refitted(*given), rtol=1e-8)


@pytest.mark.parametrize("table", TABLES)
def test_leaving_one_out(table):
    (rows, settings), degrees = posed(TABLES[table][0]), TABLES[table][1]
    without = [(np.delete(rows.inputs, row, axis=0), np.delete(rows.target, row)) for row in range(24)]
    wanted = np.hstack(
        [refitted(rows, seen, settings, degrees, rows.inputs[[row]]) for row, seen in enumerate(without)]
    )
    found = left_out_residuals(rows, (rows.inputs, rows.target), settings, degrees)
    assert_allclose(rows.target - found, wanted, rtol=1e-8)

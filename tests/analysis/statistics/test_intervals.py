"""Intervals around predictions, as they are exported."""

import csv
import io

import numpy as np
import statsmodels.api as sm

from linviz.analysis.statistics.inference import intervals_for
from linviz.files.export.sheets import predictions_csv
from linviz.jobs.requests import FitRequest
from tests.scenes import noisy_cells, scene_with, table_of

CELLS = noisy_cells()
NEW = table_of({"u": [2.0, 9.0, np.nan], "v": [1.0, -3.0, 1.0]})


def test_exported_predictions_have_both_intervals():
    header, *rows = csv.reader(io.StringIO(predictions_csv(scene_with(CELLS, features="uv"), NEW)))
    fitted = sm.OLS(CELLS["y"], sm.add_constant(np.column_stack([CELLS["u"], CELLS["v"]]))).fit()
    wanted = fitted.get_prediction([[1, 2, 1], [1, 9, -3]])
    assert header[3:7] == ["95% confidence from", "95% confidence to", "95% prediction from", "95% prediction to"]
    found = np.array([row[3:7] for row in rows[:2]], dtype=float)
    np.testing.assert_allclose(found, np.hstack([wanted.conf_int(), wanted.conf_int(obs=True)]))
    assert rows[2][2:] == [""] * 5 + ["“u” is missing."]


def test_a_fit_that_has_none_says_why():
    repeated = scene_with({"u": CELLS["u"], "v": 2 * CELLS["u"], "y": CELLS["y"]})
    assert "rank-deficient" in intervals_for(FitRequest.of(repeated), NEW).reason
    assert intervals_for(FitRequest.of(scene_with(CELLS, "ridge")), NEW) is None

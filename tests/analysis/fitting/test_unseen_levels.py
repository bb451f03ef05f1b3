import csv
import io

import numpy as np
import pytest

import linviz
from linviz.files.export.sheets import blanks_text, predictions_csv
from tests.scenes import scene_with, table_of

pytestmark = pytest.mark.filterwarnings("ignore:The design has rank", "ignore:No column comes of")
SOIL = {"a": ["sand", "clay", "sand"] * 2, "b": ["wet", "wet", "dry"] * 2, "y": [9, 20, 30, 11, 22, 32]}
TOWNS = {"town": ["Lyon", "Nice", "Bonn"] * 2, "land": ["FR", "FR", "DE"] * 2, "y": [1, 2, 7, 3, 4, 9]}


@pytest.mark.parametrize("options", [{"features": ["a", "b"]}, {"formula": "y ~ a + b"}, {"formula": "y ~ a + b - 1"}])
def test_an_unseen_level_gets_no_prediction_no_interval_and_a_reason(options):
    report = linviz.fit(SOIL, **options).report({"a": ["peat", "clay", None], "b": ["wet", "dry", "dry"]})
    assert report["predictions"] == [None, pytest.approx(42), None]
    assert [ends is None for ends in report["prediction_intervals"]] == [True, False, True]
    assert report["reasons"] == ["No training row has “peat” in “a”.", None, "“a” is missing."]


@pytest.mark.parametrize("model", ["least-squares", "ridge", "knn-regression"])
def test_an_empty_cell_of_an_interaction_gets_no_prediction(model):
    with pytest.warns(UserWarning, match="1 of 2 rows: no training row has “a=clay” together with “b=dry”"):
        found = linviz.fit(SOIL, "y ~ a * b", model=model).predict({"a": ["clay", "sand"], "b": ["dry", "dry"]})
    assert np.isnan(found).tolist() == [True, False]


@pytest.mark.parametrize("options", [{"features": ["town", "land"]}, {"formula": "y ~ town + land"}])
def test_confounded_levels_determine_no_new_combination_unless_a_penalty_does(options):
    rows = {"town": ["Lyon", "Lyon"], "land": ["DE", "FR"]}
    assert linviz.fit(TOWNS, **options).report(rows)["predictions"] == [None, pytest.approx(2)]
    assert linviz.fit(TOWNS, model="ridge", **options).report(rows)["reasons"] == [None, None]


@pytest.mark.parametrize("term", ["factor(x)", "factor(I(2 * x))", "I(x > 5)"])
def test_a_number_that_makes_an_unseen_level_gets_no_prediction(term):
    report = linviz.fit({"x": [1, 2, 1, 2], "y": [1.5, 2, 3, 4]}, f"y ~ {term}").report({"x": [7, 2]})
    assert [value is None for value in report["predictions"]] == [True, False]


def test_an_export_counts_its_blanks_and_each_says_why():
    scene, rows = scene_with(SOIL, features=["a", "b"]), table_of({"a": ["peat", "clay", ""], "b": ["wet"] * 3})
    written = list(csv.DictReader(io.StringIO(predictions_csv(scene, rows))))
    assert [bool(row["predicted y"]) for row in written] == [False, True, False]
    assert [row["note"] for row in written] == ["No training row has “peat” in “a”.", "", "“a” is missing."]
    assert "2 of 3 rows" in blanks_text(scene, rows)
    assert not blanks_text(scene)

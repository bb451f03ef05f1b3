"""A CSV gives the same fit by its path and as a frame."""

import io
import math

import pandas as pd
import polars as pl
import pytest

import linviz

CODES = "x,y\n1,3\n-999,4\n3,7\n4,9\n-999,2\n6,13\n7,15\n"
CASES = "x,pet,y\n1,Cat,2\n2,cat,4\n3,cat,6\n1,dog,7\n2,Dog,9\n4,dog,13\n"
SUMS = "x,shop,y\n1,a,3\n2,a,5\n4,b,9\n5,b,11\n12,both,28\n"
SUBTOTALS = "shop,x,y\na,1,3\nb,2,5\nSubtotal,3,8\nc,4,9\nd,7,15\nSubtotal,11,24\ne,6,13\n"


@pytest.mark.parametrize("read", [str, pd.read_csv, pl.read_csv])
@pytest.mark.parametrize(
    ("text", "formula", "wanted", "advice", "keeping"),
    [
        (CODES, "y ~ x", [2], "`keep_codes=True`", {"keep_codes": True}),
        (CASES, "y ~ x + pet", [2, 5], "`kind={'pet': 'text'}`", {"kind": {"pet": "text"}}),
        (SUMS, "y ~ x + shop", [2, 0], "`last_row=", {"last_row": 6}),
        (SUBTOTALS, "y ~ x", [2], "`kind={'shop': 'text'}`", {"kind": {"shop": "text"}}),
    ],
    ids=["codes", "letter case", "sums", "subtotals"],
)
@pytest.mark.filterwarnings("ignore:.*different labels")
def test_the_rules_and_their_overrides(tmp_path, read, text, formula, wanted, advice, keeping):
    (path := tmp_path / "table.csv").write_text(text)
    with pytest.warns(UserWarning, match=advice):
        fit = linviz.fit(read(path), formula, keep_codes=False)
    assert list(fit.coefficients.values()) == pytest.approx(wanted, abs=1e-9)
    kept = linviz.fit(read(path), formula, **keeping)
    assert kept.report()["rows"]["train"] == text.count("\n") - 1
    assert list(kept.coefficients.values()) != pytest.approx(wanted, abs=1e-9)


@pytest.mark.filterwarnings("ignore:Took numbers far")
def test_a_code_of_the_training_frame_gets_no_prediction():
    fit = linviz.fit(pd.read_csv(io.StringIO(CODES)), "y ~ x")
    with pytest.warns(UserWarning, match="No prediction"):
        assert fit.predict({"x": [2, -999]}) == pytest.approx([5, math.nan], nan_ok=True)


def test_ordered_categories_keep_their_case():
    grades = pd.Categorical(["low", "LOW", "top", "low"], ["low", "LOW", "top"], ordered=True)
    assert len(linviz.fit({"g": pd.Series(grades), "y": [1.0, 2, 4, 1.5]}, "y ~ g").coefficients) == 2


def test_a_code_that_only_the_frame_to_predict_has_gets_no_prediction():
    fit = linviz.fit({"x": [1, 2, 4, 7], "y": [2, 4, 8, 14]}, "y ~ x")
    with pytest.warns(UserWarning, match="No prediction|codes of a missing value"):
        predicted = fit.predict({"x": [1, 2, 3, 4, 5, -999, -999]})
    assert predicted == pytest.approx([2, 4, 6, 8, 10, math.nan, math.nan], nan_ok=True)


@pytest.mark.parametrize("ordered", [False, True])
def test_a_float32_category_equals_the_typed_number(ordered):
    doses = pd.Series([0.1, 0.2, 0.1, 0.2], dtype="float32").astype(pd.CategoricalDtype(ordered=ordered))
    fit = linviz.fit(pd.DataFrame({"dose": doses, "y": [1.0, 4, 3, 6]}), "y ~ dose")
    assert fit.predict({"dose": [0.2]}) == pytest.approx([5])


def test_a_fit_on_durations_predicts_from_text_and_from_hours():
    fit = linviz.fit(pd.DataFrame({"t": pd.to_timedelta([1, 3, 4, 7], "h"), "y": [2.0, 6, 8, 14]}), "y ~ t")
    assert fit.predict({"t": ["2:00:00"]}) == pytest.approx([4])
    assert fit.predict({"t": [2.5]}) == pytest.approx([5])

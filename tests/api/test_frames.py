"""Every kind of table in memory gives the columns that its file would."""

import io
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import linviz
from linviz.api.frames import read_frame
from linviz.files.scenes import decode, encode
from linviz.reading import read_text
from tests.files.export.test_script import assert_repeats
from tests.scenes import lesson_of

CSV = "n,g,flag,day,none\n1,b,True,2024-01-31,\n,,,,\n3,a,False,1969-12-01,\n"
CELLS = {
    "n": [1, None, 3],
    "g": ["b", None, "a"],
    "flag": [True, None, False],
    "day": [date(2024, 1, 31), None, date(1969, 12, 1)],
    "none": [None] * 3,
}
NULLABLE = {"n": "Int64", "g": "category", "flag": "boolean", "day": "datetime64[ns]", "none": "Float32"}
FRAMES = {
    "lists": lambda: CELLS,
    "pandas": lambda: pd.DataFrame(CELLS),
    "objects": lambda: pd.DataFrame(CELLS, dtype=object),
    "nullable": lambda: pd.DataFrame(CELLS).astype(NULLABLE),
    "series": lambda: dict(pd.DataFrame(CELLS).astype(NULLABLE).items()),
    "extension arrays": lambda: {name: cells.array for name, cells in pd.DataFrame(CELLS).astype(NULLABLE).items()},
    "arrays": lambda: {
        name: cells.to_numpy() for name, cells in pd.read_csv(io.StringIO(CSV), parse_dates=[3]).items()
    },
    "polars": lambda: pl.DataFrame(CELLS),
    "lazy": lambda: pl.LazyFrame(CELLS).cast({"g": pl.Categorical, "day": pl.Datetime, "none": pl.String}),
}


def described(table):
    return {one.name: (one.kind, [one.text(value) for value in one.values]) for one in table.columns}


@pytest.mark.parametrize("kind", FRAMES)
def test_a_frame_is_read_as_its_file_is(kind):
    wanted = described(read_text("id," + CSV.replace("\n", "\n7,")[:-2]).table)
    del wanted["id"]
    assert described(read_frame(FRAMES[kind]()).table) == wanted


@pytest.mark.parametrize(
    ("cells", "kind", "texts"),
    [
        (pd.Series(pd.period_range("2020-01", periods=2, freq="M")), "date", ["2020-01-01", "2020-02-01"]),
        ([datetime(2020, 1, 1, 2, tzinfo=timezone(timedelta(hours=2))), None], "date", ["2020-01-01", ""]),
        (pl.Series([datetime(2020, 1, 1, 6, tzinfo=UTC), None]), "date", ["2020-01-01 06:00:00", ""]),
        (pd.Series(pd.to_datetime(["2020-01-01 02:00+02:00", None])), "date", ["2020-01-01", ""]),
        (pd.Series(pd.to_timedelta(["90min", None])), "number", ["1.5", ""]),
        (pl.Series([time(13, 15), None]), "number", ["13.25", ""]),
        (pl.Series([0.2, None], dtype=pl.Float32), "number", ["0.2", ""]),
        ([np.float32(0.2), None], "number", ["0.2", ""]),
        (pl.Series([Decimal("1.5"), None]), "number", ["1.5", ""]),
        (np.ma.array([1, 2], mask=[False, True]), "number", ["1", ""]),
        (np.array([1, np.inf]), "number", ["1", ""]),
        (np.array([True, False]), "text", ["True", "False"]),
        (pd.Series([4, None], dtype="category"), "text", ["4", ""]),
        (pd.cut(pd.Series([1, 3]), [0, 2, 4]), "text", ["(0, 2]", "(2, 4]"]),
        (["NA", 1], "text", ["NA", "1"]),
        ([np.timedelta64(36, "h"), None], "number", ["36", ""]),
        ([np.timedelta64(0, "ns"), timedelta(200_000), np.timedelta64(0, "ps")], "number", ["0", "4800000", "0"]),
        (np.array(2.5), "number", ["2.5"]),
        ({3: 0, 1: 0}.keys(), "number", ["3", "1"]),
    ],
)
def test_other_types(cells, kind, texts):
    assert described(read_frame({"x": cells}).table) == {"x": (kind, texts)}


def test_names_become_text_and_differ():
    values = np.random.default_rng(0).random((9, 3))
    assert list(linviz.fit(pd.DataFrame(values), target=0, features=[2, 1]).coefficients) == ["2", "1"]
    assert list(linviz.fit(pd.DataFrame(values, columns=["a", "a", "y"])).coefficients) == ["a", "a (2)"]
    levels = pd.MultiIndex.from_tuples([("a", "min"), ("a", "max"), ("y", "")])
    assert list(linviz.fit(pd.DataFrame(values, columns=levels), target="y").coefficients) == ["a min", "a max"]


def test_an_index_is_a_column_only_for_those_who_ask():
    frame = pd.DataFrame({"year": [1, 2, 3, 5], "x": [3, 1, 4, 1], "y": [2, 4, 6, 10]}).set_index("year")
    assert list(linviz.fit(frame).coefficients) == list(linviz.fit(frame, "y ~ .").coefficients) == ["x"]
    np.testing.assert_allclose(linviz.fit(frame, "y ~ year").predict(frame[::-1]), [10, 6, 4, 2])
    assert linviz.fit(frame[["y"]]).coefficients == {"year": pytest.approx(2)}
    assert list(read_frame(frame.reset_index().sample(3)).table.by_name) == ["year", "x", "y"]
    assert list(read_frame(frame.set_axis(list("abcd"))).table.by_name) == ["index", "x", "y"]


def test_numbers_held_as_text_are_pointed_out():
    assert [one.code for one in read_frame({"hp": ["130", "95", "88", "?"]}).notices] == ["numbers-as-text"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (np.ones((3, 2)), "not ndarray"),
        ({"x": [1, 2], "y": [1, 2, 3]}, "differ in length"),
        ({"x": np.ones((3, 2))}, "shape"),
        (pd.DataFrame({"x": [], "y": []}), "no rows"),
        ({}, "no columns"),
        ({"x": np.array([1, 2], "timedelta64[M]")}, "months or years"),
        ({"x": [np.timedelta64(3, "D"), None, np.timedelta64(1, "M")]}, "months or years"),
        ({"x": pd.Series([2, 1]).sort_values(), "y": pd.Series([5, 3])}, "different indexes"),
        (pd.DataFrame({"x": [1, 2], "y": [5, 3]}).to_dict(), "“x” is a dict"),
        ({"x": {3, 1}, "y": [5, 3]}, "“x” is a set"),
        ({"x": iter([3, 1]), "y": [5, 3]}, "“x” is an iterator"),
        ({"x": [[3], [1]], "y": [5, 3]}, "“x” holds lists"),
        ({"x": list(np.ones((2, 1))), "y": [5, 3]}, "“x” holds lists"),
    ],
)
def test_what_is_no_table_is_refused(table, cause):
    with pytest.raises(linviz.Refusal, match=cause):
        linviz.fit(table)


def test_a_float32_is_the_decimal_that_it_prints_as():
    random = np.random.default_rng(0)
    cells = np.float32([*random.normal(size=2000) * 10.0 ** random.integers(-9, 9, 2000), *np.arange(100) / 10])
    np.testing.assert_array_equal(read_frame({"x": cells}).table["x"].values, cells.astype(str).astype(float))
    doses = pd.DataFrame({"dose": [0.1, 0.2, 0.2, 0.3], "y": [1, 2, 4, 9]}, dtype="float32")
    assert linviz.fit(doses, "y ~ 1", where="dose == 0.2").intercept == pytest.approx(3)


GRADES = ["low", "medium", "high"]
each_ordered_type = pytest.mark.parametrize(
    "ordered", [lambda cells, order: pd.Categorical(cells, order, True), lambda c, o: pl.Series(c, dtype=pl.Enum(o))]
)


@each_ordered_type
def test_categories_keep_their_order_in_rules_and_baselines(ordered):
    table = {"g": ordered(GRADES * 2, ["none", *GRADES]), "y": [1, 3, 10, 3, 5, 12]}
    assert linviz.fit(table, "y ~ g").coefficients == pytest.approx({"g=medium": 2, "g=high": 9})
    assert linviz.fit(table, "y ~ 1", where='g >= "medium"').intercept == pytest.approx(7.5)
    assert linviz.fit(table, "y ~ 1", where='"none" < g').intercept == pytest.approx(34 / 6)
    fit = linviz.fit(table, 'y ~ I(g > "medium")')
    np.testing.assert_allclose(fit.predict({"g": GRADES}), [3, 3, 11])
    assert_repeats(fit._scene)
    assert decode(encode(lesson_of(fit._scene)), "saved") == lesson_of(fit._scene)
    with pytest.raises(linviz.Refusal, match="“huge” has no place in the order none < low < medium < high"):
        linviz.fit(table, "y ~ 1", where='g < "huge"')


@each_ordered_type
def test_the_later_category_is_the_positive_class(ordered):
    table = {"x": range(6), "y": ordered(["low", "low", "high", "low", "high", "high"], ["low", "high"])}
    fit = linviz.fit(table, model="logistic")
    assert fit.report()["classes"] == ["low", "high"]
    assert fit.coefficients["x"] > 0


def test_categories_that_pandas_merely_sorted_are_in_a_files_order():
    table = {"g": pd.Categorical(["10", "9"] * 2), "y": [1, 2, 3, 5]}
    assert list(linviz.fit(table, "y ~ g").coefficients) == ["g=10"]

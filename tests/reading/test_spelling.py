"""A column remembers how its file spelled it: for rows to predict, for exports and for factor()."""

import csv
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import linviz
from linviz.base.notices import Refusal
from linviz.files.export.script import script_for
from linviz.files.export.sheets import predictions_csv, rows_as_text
from linviz.files.opening import read_rows_to_predict
from linviz.files.scenes import decode, encode
from linviz.reading import ReadOptions, parse_cell, read_text
from linviz.reading.layout import sampling
from linviz.scene.edits import set_features
from linviz.scene.points import edit_table
from linviz.scene.scene import Dataset
from linviz.scene.sources import scene_of
from linviz.scene.terms import with_formula
from tests.scenes import lesson_of

KEYS = [f"12345678901234567{digit}" for digit in "123"]
CODED = "2|4|-999|6|8|-999|11|12"
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def table_text(cells):
    """A column x of these cells, beside a target."""
    return "x\ty\n" + "".join(f"{cell}\t{row * row % 7 + row}\n" for row, cell in enumerate(cells.split("|")))


def scene_from(text):
    return set_features(scene_of(Dataset("data", read_text(text).table)), ("x",))


def reopened(scene):
    return decode(encode(lesson_of(scene)), "scene").steps[0].scene


def exported(scene, other=None):
    return list(csv.DictReader(io.StringIO(predictions_csv(scene, other))))


@pytest.fixture
def saved(tmp_path):
    def save(text, name="new.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("training", "new", "wanted"),
    [
        ("13/01/2024|20/01/2024|03/02/2024", "02/03/2024|03/25/2024", "2024-03-02|"),
        ("13/01/2024|20/01/2024|03/02/2024", "02/03/2024|03/25/2024|03/26/2024", "||"),
        ("01/13/2024|01/20/2024|02/03/2024", "02.03.2024|2024-05-06 10:30", "2024-02-03|2024-05-06 10:30:00"),
        ("24/03/01|24/03/08|24/03/15|24/03/22|24/03/29|24/04/05", "24/05/03", "2024-05-03"),
        ("2024-01-13|2024-01-20|2024-02-03", "02/03/2024|04/04/2024", "|2024-04-04"),
        ("2024-01-13|2024-01-20|2024-02-03", "02/03/2024|13/03/2024", "2024-03-02|2024-03-13"),
        ("13-Mar-24|02-Apr-24|25-May-24", "04/05/2024|06-Jul-24", "|2024-07-06"),
        ("01/15/19|01/15/22|01/15/26", "01/15/30|01/15/99", "2030-01-15|1999-01-15"),
        ("01/15/1911|01/15/1915|01/15/1918", "01/15/20", "1920-01-15"),
        ("Oct 22|Nov 22|Dec 22|Jan 23", "Feb 23", "2023-02-01"),
        ("20-Dec|25-Dec|30-Dec|4-Jan", "Jan-10|15-Dec", "2002-01-10|2001-12-15"),
        ("2024-01-13|2024-01-20|2024-02-03", "5-Mar|7|2024-03-05", "||2024-03-05"),
        ("10.2022|11.2022|12.2022|01.2023", "02.2023", "2023-02-01"),
        ("850,5|1.200,0|1.500,5", "1.300", "1300"),
        ("0,5|1,5|2,5", "1,25|2,750", "1.25|2.75"),
        ("0,5|1,5|2,5", "1.300|2.5", "|2.5"),
        ("850.5|1,200.0|1,500.5", "1,300", "1300"),
        ("44:10|58:20|1:05:00", "15:00|1:30:00|45m|50", "0.25|1.5|0.75|"),
        ("8:10|13:20|26:05", "45:00|1:30:00", "45|1.5"),
        ("0:44:10|0:58:20|1:05:00", "15:00|1:15", "0.25|1.25"),
        ("5 mg|10 mg|20 mg", "0.1 g|7 mg|8|0.2 g", "|7|8|"),
        ("5|10|20", "12%|7", "|7"),
        (CODED, "-999|-999.0|5", "||5"),
        ("5|50|120|200", "10|11|12|13|14|99|99", "10|11|12|13|14|99|99"),
        ("5|50|120|200", "10|11|12|13|14|-999|-999", "10|11|12|13|14||"),
        ("cat|cat|Cat|dog", "Cat|DOG|Cat|NA|New Zealand", "cat|dog|cat||New Zealand"),
        ("AA|Aa|aa|AA", "Aa|aA", "Aa|aA"),
        ("EU|NA|AS|EU", "NA", "NA"),
        ("01|02|x1|x2|x3", "01", "01"),
    ],
)
def test_rows_to_predict_follow_the_training_table_of_a_saved_scene(saved, training, new, wanted):
    scene = reopened(scene_from(table_text(training)))
    column = read_rows_to_predict(saved("X\n" + new.replace("|", "\n")), scene).table["X"]
    assert "|".join(map(column.text, column.values)) == wanted


def test_a_column_that_is_no_feature_raises_no_doubt(saved):
    reading = read_rows_to_predict(saved("day,x\n02/03/2024,1\n04/05/2024,2"), own_scene())
    assert reading.notices == ()


def test_a_flag_overrules_the_training_table(saved):
    scene = scene_from(table_text("13/01/2024|20/01/2024|03/02/2024"))
    column = read_rows_to_predict(saved("x\n02/03/2024"), scene, ReadOptions(date_order="month-first")).table["x"]
    assert column.text(column.values[0]) == "2024-02-03"


def test_a_code_of_one_column_holds_for_the_others(saved):
    scene = scene_from("z,x,y\n" + "".join(f"{z},{row},{row % 3}\n" for row, z in enumerate(CODED.split("|"))))
    assert np.isnan(read_rows_to_predict(saved("x\n-999"), scene).table["x"].values).all()


def test_a_workbooks_numbers_have_no_spelling(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["x"])
    book.active.append([1.125])
    book.save(tmp_path / "new.xlsx")
    scene = scene_from(table_text("0,5|1,5|2,5"))
    assert read_rows_to_predict(tmp_path / "new.xlsx", scene).table["x"].values.tolist() == [1.125]


def test_a_cell_in_another_unit_gets_a_reason(saved):
    scene = scene_from(table_text("5 mg|10 mg|20 mg"))
    rows = exported(scene, read_rows_to_predict(saved("x\n0.1 g\n7 mg\nNA"), scene).table)
    assert [(row["x"], bool(row["predicted y"]), row["note"]) for row in rows] == [
        ("0.1 g", False, "“x” cannot be read as a number in mg."),
        ("7 mg", True, ""),
        ("NA", False, "“x” is missing."),
    ]
    with pytest.raises(Refusal, match="is in g, but “x” is in mg"):
        parse_cell(scene.data.table["x"], "0.1 g")


@pytest.mark.parametrize(
    ("training", "cells", "meant"),
    [
        ("850,5|1.200,0|1.500,5", ["1.300", "2,5"], [1300, 2.5]),
        ("850,5|1.200,0|1.500,5", pd.Categorical([1.125]), [1.125]),
        ("44:10|58:20|1:05:00", ["15:00", None], [0.25, None]),
        ("5 mg|10 mg|20 mg", ["0.1 g", "7 mg"], [None, 7]),
        ("13/01/2024|20/01/2024|03/02/2024", ["02/03/2024"], [pd.Timestamp("2024-03-02")]),
        (CODED, [-999, 5], [None, 5]),
    ],
)
def test_a_frame_to_predict_follows_a_training_file(saved, training, cells, meant):
    fit = linviz.fit(saved(table_text(training)), "y ~ x")
    predicted = fit.predict({"x": cells})
    assert np.isnan(predicted).tolist() == [value is None for value in meant]
    np.testing.assert_array_equal(predicted, fit.predict({"x": meant}))


OWN_CELLS = {
    "zip": ["00501", "10001", "02134", "94103"],
    "key": [*KEYS, "7"],
    "rooms": ["1", "2.50", "4+", "NA"],
    "day": ["13/01/2024", "2/3/2024", "20/01/2024", ""],
    "price": ["$1,200", "$5", "$7", "$8"],
    "run": ["44:10", "1:05:00", "58:20", "59:00"],
    "pet": ["cat", "Cat", "cat", "dog"],
    "x": ["1", "2", "3", "4"],
    "y": ["1.5", "4.2", "2.1", "7.7"],
}


def own_scene():
    return scene_from(pd.DataFrame(OWN_CELLS).to_csv(index=False))


def test_an_export_keeps_each_cells_spelling():
    rows = exported(reopened(own_scene()))
    assert {name: [row[name] for row in rows] for name in OWN_CELLS} == OWN_CELLS


def test_an_edited_cell_loses_its_spelling_and_the_others_keep_theirs():
    scene = own_scene()
    table = scene.data.table.take(np.array([0, 2, 3]))
    table = table.with_cells(table.rows_with([0]), {"zip": 502}).with_rows({"zip": np.array([501.0])}, 0)
    assert [row["zip"] for row in exported(edit_table(scene, table))] == ["502", "02134", "94103", "501"]


def test_copied_rows_keep_their_keys_and_paste_back():
    cells = rows_as_text(own_scene().data.table, [0]).splitlines()[1].split("\t")
    assert cells[:5] == ["00501", KEYS[0], "1", "2024-01-13", "1200"]


def test_an_export_has_one_decimal_mark_and_no_number_becomes_text():
    assert [row["x"] for row in exported(scene_from(table_text("850,5|1.200|007")))] == ["850.5", "1200", "007"]
    assert [row["x"] for row in exported(scene_from(table_text("-$5|$7|=1+1|$8")))] == ["-5", "$7", "'=1+1", "$8"]


def test_a_large_table_keeps_its_keys_and_nothing_of_its_measurements(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_CELLS_SPELLED", 0)
    monkeypatch.setattr(sampling, "MOST_LINES", 5)
    zips = [f"{501 if row == 33 else 10_000 + row:05}" for row in range(100)]
    scene = scene_from("zip,x,y\n" + "".join(f"{code},{row / 8:.4f},{row % 13}.5\n" for row, code in enumerate(zips)))
    assert [row["zip"] for row in exported(scene)] == zips
    assert [bool(column.spelling.cells) for column in scene.data.table.columns] == [True, False, False]


@pytest.mark.parametrize("labels", [["1", "2", "4+"], KEYS, ["7", "07", "007"], ["1.1", "1.10", "1.2"]])
def test_factor_keeps_categories_apart(saved, labels):
    lines = [f"{label},{10 * place + miss}\n" for place, label in enumerate(labels) for miss in (-1, 1)]
    fit = linviz.fit(saved("x,y\n" + "".join(lines) + "NA,99\n", "data.csv"), "y ~ factor(x)")
    assert fit.report()["rows"]["train"] == 6
    for rows in (saved("\n".join(["x", *labels[::-1]])), {"x": labels[::-1]}):
        assert fit.predict(rows) == pytest.approx([20, 10, 0])
    assert sorted(linviz.fit(saved("x,y\n" + "".join(lines)), "factor(x) ~ y").report()["classes"]) == sorted(labels)


def test_the_script_has_the_classes_that_factor_keeps():
    scene = with_formula(scene_from(table_text("1|2|4+|1|2|4+")), "factor(x) ~ y")
    exec(script_for(scene), script := {})
    assert script["y"].tolist() == [0, 1, 2, 0, 1, 2]


def test_factor_takes_two_spellings_of_a_measurement_for_one(saved):
    fit = linviz.fit(saved(table_text("2|2.0|5 mg|5mg|9+|9+")), "y ~ factor(x)")
    assert list(fit.coefficients) == ["x=5mg", "x=9+"]
    assert fit.predict({"x": [2.0]}) == pytest.approx([1])


@pytest.mark.parametrize("frame", [dict, pd.DataFrame])
def test_a_frames_long_integers_stay_apart(frame):
    keys = np.array(KEYS, dtype=np.int64)
    fit = linviz.fit(frame({"x": keys.repeat(2), "y": [0, 2, 10, 12, 20, 22]}), "y ~ factor(x)")
    assert fit.predict(frame({"x": keys[::-1]})) == pytest.approx([21, 11, 1])


def test_a_scene_without_spellings_opens_and_one_with_garbled_cells_is_refused(saved):
    content = json.loads(encode(lesson_of(scene_from(table_text("5 mg|10 mg|20 mg")))))
    column = next(column for column in content["columns"].values() if column["name"] == "x")
    column["spelling"]["cells"]["codes"] = "AAAA"
    with pytest.raises(Refusal, match="is damaged"):
        decode(json.dumps(content).encode(), "scene")
    del column["spelling"]
    scene = decode(json.dumps(content).encode(), "scene").steps[0].scene
    assert read_rows_to_predict(saved("x,z\n7 mg,1"), scene).table["x"].values.tolist() == [7]


def test_a_row_to_predict_that_happens_to_sum_the_others_is_predicted(saved):
    fit = linviz.fit(saved("a,b,y\n1,3,4\n2,1,3\n4,4,8\n3,9,12\n", "training.csv"), "y ~ a + b")
    assert fit.predict(saved("a,b\n1,1\n2,2\n3,3\n4,4\n10,10\n")) == pytest.approx([2, 4, 6, 8, 20])


@pytest.mark.parametrize(
    ("cells", "rule", "kept"),
    [("cat|cat|Cat|dog|dog", 'y < 99 & x != "Cat"', 4), ("|".join(KEYS * 2), f'x == "{KEYS[0]}"', 2)],
)
def test_a_rule_cannot_pick_a_cell_that_was_merged_with_others(saved, cells, rule, kept):
    path = saved(table_text(cells))
    with pytest.raises(Refusal, match="To tell them apart"):
        linviz.fit(path, "y ~ 1", where=rule)
    assert linviz.fit(path, "y ~ 1", where=rule, kind={"x": "text"}).report()["rows"]["train"] == kept


@pytest.mark.parametrize(
    ("new", "wanted"),
    [
        ("24/03/30|24/03/31|24/04/01|24/04/02|24/04/03", "||||"),
        ("01/10/2023|01/11/2023|01/12/2023|01/01/2024|01/02/2024", "|||2024-01-01|"),
        ("13/03/2024|01/04/2024", "2024-03-13|2024-04-01"),
        ("01.03.2024|05.04.2024", "2024-03-01|2024-04-05"),
    ],
)
def test_a_scene_without_spellings_takes_no_order_of_dates_from_a_series(saved, new, wanted):
    content = json.loads(encode(lesson_of(scene_from(table_text("13/01/2024|20/01/2024|03/02/2024")))))
    for column in content["columns"].values():
        column.pop("spelling", None)
    scene = decode(json.dumps(content).encode(), "scene").steps[0].scene
    reading = read_rows_to_predict(saved("x\n" + new.replace("|", "\n")), scene)
    assert "|".join(map(reading.table["x"].text, reading.table["x"].values)) == wanted
    assert any(notice.code == "ambiguous-date" for notice in reading.notices) == wanted.startswith("|")


@pytest.mark.parametrize(
    ("new", "wanted"), [("24/03/01", ""), ("24.03.01", ""), ("13/03/24", "2024-03-13"), ("24/03/2001", "2001-03-24")]
)
def test_after_iso_dates_a_year_that_may_lead_is_not_taken_for_a_day(saved, new, wanted):
    scene = scene_from(table_text("2024-01-13|2024-01-20|2024-02-03"))
    reading = read_rows_to_predict(saved(f"x\n{new}\n"), scene)
    assert reading.table["x"].text(reading.table["x"].values[0]) == wanted
    assert any(notice.code == "ambiguous-date" for notice in reading.notices) == (not wanted)


def test_short_dotted_dates_are_told_from_versions():
    column = read_text(table_text("13.1.24|5.2.24|20.11.24")).table["x"]
    assert list(map(column.text, column.values)) == ["2024-01-13", "2024-02-05", "2024-11-20"]
    assert read_text(table_text("13.1.24|13.0.11|14.2.10")).table["x"].kind == "text"

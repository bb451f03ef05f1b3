"""Numbers, dates, labels and missing cells, in their many spellings."""

from math import isnan, nan

import numpy as np
import pytest

from linviz.base.notices import Refusal
from linviz.reading import ReadOptions, parse_cell, read_text
from linviz.scene.tables.table import Column
from tests.scenes import text_column


def read(cells, delimiter="\t", **options):
    text = f"n{delimiter}v\n" + "".join(f"{index}{delimiter}{cell}\n" for index, cell in enumerate(cells))
    reading = read_text(text, ReadOptions(**options))
    return reading.table["v"], {notice.code: notice.message for notice in reading.notices}, reading.needs_review


@pytest.mark.parametrize(
    "cells",
    [
        ["-1.25", "1234567.5"],
        ["-1,25", "1234567,5"],
        ["-125E-2", "+1.2345675e6"],
        ["−1.25", "1,234,567.5"],
        ["(1.25)", "12,34,567.5"],
        ["1,25-", "1.234.567,5"],
        ["-1,25", "1\u00a0234\u202f567,5"],
        ["－１．２５", "1'234'567.5"],
        ["-$1.25", "$1,234,567.50"],
        ["$(1.25)", "$ 1,234,567.50"],
        ["($1.25)", "$    1,234,567.50"],
        ["A$ (1.25)", "A$1,234,567.50"],
        ["(1,25) €", "1.234.567,50 €"],
        ["(1.25)%", "1234567.5%"],
        ["-1,25 €", "1.234.567,50 €"],
        ["-1.25%", "1234567.5 %"],
        ["-1.25 kg", "1234567.5kg"],
    ],
)
def test_numbers(cells):
    column, _, review = read(cells)
    assert column.values.tolist() == [-1.25, 1234567.5]
    assert not review


@pytest.mark.parametrize(
    "cell", ["", "NA", "n/a", "NaN", "?", "-", ".", "***", "None", "NULL", "#DIV/0!", "inf", "1e999"]
)
def test_missing_numbers(cell):
    column, _, review = read(["1", cell, "3"])
    np.testing.assert_array_equal(column.values, [1, nan, 3])
    assert not review


@pytest.mark.parametrize("odd", ["about 2", "<0.5", "1_0", "1.2.3", "0x10", "--2"])
@pytest.mark.parametrize("length", [2, 20])
def test_odd_cells_are_counted_and_located(odd, length):
    column, notices, review = read(["1"] * length + [odd, "3", odd])
    np.testing.assert_array_equal(column.values, [1] * length + [nan, 3, nan])
    assert all(part in notices["odd-cells"] for part in ("2 cells", f"line {length + 2}", odd, "--kind v=text"))
    assert review


def test_a_second_unit_is_not_mixed_in():
    column, notices, _ = read(["2 kg", "500 g", "3 kg"])
    np.testing.assert_array_equal(column.values, [2, nan, 3])
    assert "500 g" in notices["odd-cells"]


def test_a_column_with_some_numbers_says_why_it_is_text():
    cells = ["1", "low", "high", "2", "low"]
    column, notices, _ = read(cells)
    assert column.levels == ("1", "2", "high", "low")
    assert "line 3" in notices["read-as-text"]
    np.testing.assert_array_equal(read(cells, kinds=(("v", "number"),))[0].values, [1, nan, nan, 2, nan])


@pytest.mark.parametrize(
    ("cell", "delimiter", "value", "decimal", "other"),
    [("1,200", "\t", 1200, ",", 1.2), ("1,200", ";", 1.2, ".", 1200), ("1.200", ";", 1.2, ",", 1200)],
)
def test_an_ambiguous_number_is_named_and_can_be_settled(cell, delimiter, value, decimal, other):
    column, notices, review = read(["7", cell], delimiter)
    assert column.values[1] == value
    assert f"line 3: “{cell}”" in notices["ambiguous-number"]
    assert review
    column, notices, _ = read(["7", cell], delimiter, decimal=decimal)
    assert (column.values[1], notices) == (other, {})


def test_another_column_settles_the_decimal_mark():
    reading = read_text("a;b\n1.200;0,5\n950;1,5\n")
    assert reading.table["a"].values.tolist() == [1200, 950]
    assert [notice.code for notice in reading.notices] == ["point-as-thousands"]
    assert not read_text("a;b\n1.200;0,5\n950;1,5\n", ReadOptions(decimal=",")).notices


def test_mixed_decimal_marks_are_named():
    column, notices, _ = read(["1.5", "2.5", "3,5"])
    assert column.values.tolist() == [1.5, 2.5, 3.5]
    assert "line 4" in notices["mixed-decimals"]


def test_a_code_is_a_number_until_declared_missing():
    cells = ["1,5", "-200", "-200,0"]
    assert read(cells)[0].values.tolist() == [1.5, -200, -200]
    np.testing.assert_array_equal(read(cells, missing=("-200",))[0].values, [1.5, nan, nan])


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-03 18:30"],
        ["2024/1/31", "2024-02-03T19:30:00+01:00"],
        ["31/01/2024", "03/02/2024 18:30:00"],
        ["1/31/24", "2/3/24 6:30 PM"],
        ["31.01.2024", "3.2.2024 18:30"],
        ["31-Jan-24", "3 February 2024 18:30"],
        ["Jan 31, 2024", "Saturday, February 3, 2024 6:30 pm"],
    ],
)
def test_dates(cells):
    column, notices, _ = read(cells)
    assert column.kind == "date"
    np.testing.assert_allclose(column.values, [19753, 19756 + 18.5 / 24], rtol=1e-13)
    assert not notices


def test_an_ambiguous_date_is_named_and_can_be_settled():
    column, notices, review = read(["03/04/2020"])
    assert column.text(column.values[0]) == "2020-03-04"
    assert "--date-order day-first" in notices["ambiguous-date"]
    assert review
    column, notices, _ = read(["03/04/2020"], date_order="day-first")
    assert (column.text(column.values[0]), notices) == ("2020-04-03", {})


def test_serial_numbers_called_dates_get_a_hint():
    assert "--kind Date=date" in read_text("Date,y\n45322,1\n").notices[0].message


def test_numbers_can_be_declared_dates_or_text():
    assert read(["45322", "20240131", "1970"], kinds=(("v", "date"),))[0].values.tolist() == [19753, 19753, 0]
    assert read(["007", "1.50"], kinds=(("v", "text"),))[0].levels == ("1.50", "007")


@pytest.mark.parametrize("cells", [["TRUE", "FALSE"], ["1st", "2nd"], ["m2", "N1"], ["1.10.12", "1.2.10"]])
def test_labels_that_resemble_values(cells):
    assert set(read(cells)[0].levels) == set(cells)


def test_labels_are_tidied_and_lookalikes_named():
    column, notices, _ = read([" café", "cafe\u0301 ", "café.", "tea"])
    assert column.levels == ("café", "café.", "tea")
    assert "line 4: “café.”" in notices["similar-labels"]


def test_labels_that_differ_in_case_take_their_commonest_spelling():
    cells = ["Cat", "cat", "DOG", "cat", "dog", "", "ox", "OX", "OX"]
    column, notices, _ = read(cells)
    assert list(map(column.text, column.values)) == ["cat", "cat", "DOG", "cat", "DOG", "", "OX", "OX", "OX"]
    assert "3 cells" in notices["labels-merged"]
    assert "similar-labels" not in notices
    assert len(read(cells, kinds=(("v", "text"),))[0].levels) == 6


@pytest.mark.parametrize("cells", [["AA", "Aa", "aa", "Bb"], ["AaBb", "AABB", "aabb"], ["a100", "A100", "B200"]])
def test_case_is_the_meaning_of_short_labels_and_of_genotypes(cells):
    assert set(read(cells)[0].levels) == set(cells)


def test_words_for_nothing_among_labels():
    assert read(["male", "NA", "female"])[0].levels == ("female", "male")
    assert read(["male", "NA"], kinds=(("v", "text"),))[0].levels == ("NA", "male")
    assert read(["EU", "NA", "AS"])[0].levels == ("AS", "EU", "NA")
    column, notices, _ = read(["Mild", "None"])
    assert column.levels == ("Mild", "None")
    assert "--missing None" in notices["doubtful-label"]
    assert read(["Mild", "None"], missing=("None",))[0].levels == ("Mild",)


def test_typed_values():
    number, date = Column("x", np.zeros(1)), Column("day", np.zeros(1), "date")
    label = text_column("pet", ["cat", "dog"])
    assert [parse_cell(number, text) for text in (" 1.200", "2,5", "−3e2")] == [1.2, 2.5, -300]
    assert parse_cell(date, "1970-01-02 12:00") == 1.5
    assert parse_cell(label, "dog ") == 1
    assert all(isnan(parse_cell(column, "")) for column in (number, date, label))
    for column, text in [(number, "two"), (number, "inf"), (number, "1,200"), (date, "3/4/2020"), (label, "cow")]:
        with pytest.raises(Refusal, match=text):
            parse_cell(column, text)


def test_dotted_dates_put_the_day_first_unless_the_column_or_the_user_says_otherwise():
    def first(*cells, **options):
        column, notices, _ = read(cells, **options)
        return column.text(column.values[0]), notices

    assert first("03.04.2020") == ("2020-04-03", {})
    assert first("03.04.2020", "03.25.2020") == ("2020-03-04", {})
    assert first("03.04.2020", date_order="month-first") == ("2020-03-04", {})


@pytest.mark.parametrize("time", ["25:00", "10:75", "10:00:99", "13:00 am"])
def test_a_time_that_no_clock_shows_is_not_read(time):
    column, notices, _ = read([f"2020-01-01 {time}", "2020-01-01 10:00"])
    assert isnan(column.values[0])
    assert time in notices["odd-cells"]


def test_the_unit_of_most_cells_is_kept_however_often_they_repeat():
    column, _, _ = read(["2 kg", "2 kg", "2 kg", "500 g", "250 g"])
    np.testing.assert_array_equal(column.values, [2, 2, 2, nan, nan])


def test_the_accounting_format_shows_zero_as_a_dash():
    assert read([" $ 5.00 ", " $ -   ", " $ (2.50)"])[0].values.tolist() == [5, 0, -2.5]

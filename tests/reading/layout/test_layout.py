"""However a table is laid out, it reads as the clean one does, or the reader says what it set aside."""

import numpy as np
import pytest

from linviz.base.notices import Refusal
from linviz.reading import NO_HEADER, ReadOptions, read_text
from tests.scenes import contents

HEADER = "city,x,y\n"
ROWS = "Oslo,1.5,30\nRome,2.5,-50\nNew York,3.25,70\nLima,4.5,95\n"
CLEAN = HEADER + ROWS
QUOTED = "".join(",".join(f'"{cell}"' for cell in line.split(",")) + "\n" for line in CLEAN.splitlines())


def codes(reading):
    return [notice.code for notice in reading.notices]


def content(reading):
    return {column.name: [column.text(value) for value in column.values] for column in reading.table.columns}


def test_a_plain_table():
    reading = read_text(CLEAN)
    assert content(reading) == {
        "city": ["Oslo", "Rome", "New York", "Lima"],
        "x": ["1.5", "2.5", "3.25", "4.5"],
        "y": ["30", "-50", "70", "95"],
    }
    assert reading.detected == ReadOptions(delimiter=",", decimal=".", header_row=1, last_row=5)
    assert reading.first_lines == tuple(CLEAN.splitlines())


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "    "),
        QUOTED,
        QUOTED.replace(",", " "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        HEADER + ROWS.replace("\n", ",\n"),
        "\n\n" + CLEAN.replace("\n", "\n\n") + ",,\n  \n",
        ",,,\n," + CLEAN.replace("\n", "\n,"),
        "\ufeff" + CLEAN.rstrip(),
        "# " + CLEAN,
        ("sep=,\n" + CLEAN + ",,\n\n").replace("\n", "\r\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
    ],
)
def test_other_spellings_need_no_word(text):
    reading = read_text(text)
    assert contents(reading.table) == contents(read_text(CLEAN).table)
    assert not reading.notices
    assert not reading.needs_review


@pytest.mark.parametrize(
    ("text", "code", "line", "review"),
    [
        ("Lab 2 results\n\n" + CLEAN, "title-skipped", 1, False),
        ("Lab 2 results,,\n" + CLEAN, "title-skipped", 1, False),
        ("Lab 2, Monday, group B\n" + CLEAN, "title-skipped", 1, True),
        ("Exported,2020-01-05\nRows,4\n\n" + CLEAN, "title-skipped", 1, True),
        (",size,size\n" + CLEAN, "title-skipped", 1, True),
        ("# made by a, b, c\n" * 150 + CLEAN, "title-skipped", 1, False),
        (HEADER + ",m,kg\n" + ROWS, "units-skipped", 2, False),
        (HEADER + ",W/m2,Deg C\n,Avg,Avg\n" + ROWS, "units-skipped", 2, False),
        (HEADER + "name,length,weight\n" + ROWS, "units-skipped", 2, True),
        (HEADER + ",-,-\n" + ROWS, "units-skipped", 2, False),
        (HEADER + ",[m],\n" + ROWS, "units-skipped", 2, False),
        (CLEAN + ",11.75,145\n", "total-rows", 6, False),
        (CLEAN.replace("Lima", "Subtotal,7.25,50\nLima"), "total-rows", 5, False),
        (CLEAN + "Total,11.75,145\n", "footer-skipped", 6, True),
        (CLEAN + "Mean,2.94,36.25\nSD,1,60\n", "footer-skipped", 6, True),
        (CLEAN + "\nSource: a survey, May\n", "footer-skipped", 7, False),
        (CLEAN.replace("Lima", "City,X,Y\nLima"), "header-repeated", 5, False),
        (CLEAN.replace("Lima", "# after lunch\nLima"), "comments-skipped", 5, False),
        (CLEAN.replace("Lima", "Quito,1,5,20\nLima"), "ragged-rows-skipped", 5, True),
    ],
)
def test_what_is_set_aside_is_named(text, code, line, review):
    reading = read_text(text)
    assert reading.table == read_text(CLEAN).table
    assert codes(reading) == [code]
    assert f"line {line}:" in reading.notices[0].message
    assert reading.needs_review == review
    assert read_text(text, reading.detected).table == reading.table


@pytest.mark.parametrize(
    "text",
    ["1.5,3\n2.5,5\n", "1,5;3\n2,5;5\n", "  1.5   3\n  2.5   5\n", "1,5 3,0\n2,5 5,0\n", "My data\n1.5,3\n2.5,5\n"],
)
def test_no_header(text):
    reading = read_text(text)
    assert content(reading) == {"column 1": ["1.5", "2.5"], "column 2": ["3", "5"]}
    assert "no-header" in codes(reading)


@pytest.mark.parametrize("header", ["country,2015,2016", ",0,1", "dose,1,2"])
def test_numbers_as_names(header):
    first = "5" if header.startswith("dose") else "a"
    reading = read_text(f"{header}\n{first},1.5,2.5\n{first}1,3.5,4.5\n")
    assert [column.name for column in reading.table.columns][1:] == header.split(",")[1:]
    assert reading.needs_review


def test_the_header_and_last_row_can_be_chosen():
    assert content(read_text("7,8\n1,2\n", ReadOptions(header_row=1))) == {"7": ["1"], "8": ["2"]}
    assert len(read_text("a,b\nc,d\n", ReadOptions(header_row=NO_HEADER)).table) == 2
    assert len(read_text(CLEAN + "Total,1,2\n", ReadOptions(last_row=6)).table) == 5
    assert len(read_text(CLEAN, ReadOptions(last_row=3)).table) == 2


@pytest.mark.parametrize(
    "text",
    [
        '"","x","y"\n"1",1.5,3\n"2",2.5,5\n"3",4,6\n',
        '"x" "y"\n"1" 1.5 3\n"2" 2.5 5\n"3" 4 6\n',
        "x,y\nFiat,1.5,3\nVolvo,2.5,5\nSaab,4,6\n",
        ",Unnamed: 0,x,y\n0,0,1.5,3\n1,1,2.5,5\n2,2,4,6\n",
    ],
)
def test_row_names_are_marked(text):
    table = read_text(text).table
    assert [column.name for column in table.columns if not column.is_index] == ["x", "y"]
    assert table["x"].values.tolist() == [1.5, 2.5, 4]


def test_unnamed_timestamps_are_data():
    first = read_text(",y\n2020-01-01 10:00,1\n2020-01-02 10:00,2\n").table.columns[0]
    assert (first.kind, first.is_index) == ("date", False)


def test_names_are_unique_and_otherwise_as_written():
    reading = read_text('x,x,x (2),,<b>x</b>,=1+1,"a""); import os",none\n1,2,3,4,5,6,7,\n1,2,3,4,5,6,7,\n')
    assert list(content(reading)) == ["x", "x (3)", "x (2)", "column 4", "<b>x</b>", "=1+1", 'a"); import os', "none"]
    assert reading.table["none"].is_empty
    assert codes(reading) == ["duplicate-names"]


@pytest.mark.parametrize(
    "row", ["Quito,,", "Quito,NA,NA", "Quito,absent,3", "Max,2,3", "#1 seed,2,3", '"Two\nlines",2,3']
)
@pytest.mark.parametrize("layout", ["{header}{row}\n{rows}", "{header}{rows}{row}\n"])
def test_an_unusual_first_or_last_row_is_kept(row, layout):
    reading = read_text(layout.format(header=HEADER, rows=ROWS, row=row))
    assert list(content(reading)) == ["city", "x", "y"]
    assert len(reading.table) == 5


def test_empty_cells_are_missing_but_empty_rows_are_not_rows():
    assert content(read_text("a,b,c,d\n1,2,3,4\n,2,3,\n1,,,4\n"))["c"] == ["3", "3", ""]
    assert content(read_text("a,b\n1,2\n,\nNA,NA\n3,4\n"))["b"] == ["2", "", "4"]


def test_a_short_row_is_filled_with_missing_cells():
    reading = read_text(CLEAN.replace("2.5,-50", "2.5"))
    np.testing.assert_array_equal(reading.table["y"].values, [30, np.nan, 70, 95])
    assert codes(reading) == ["short-rows", "missing-cells"]


def test_a_short_row_between_spaces_is_not_shifted():
    reading = read_text("a b c\n1 2 3\n4   6\n7 8 9\n")
    assert content(reading)["b"] == ["2", "8"]
    assert codes(reading) == ["ragged-rows-skipped"]


@pytest.mark.parametrize("header", ["", "mpg cyl weight name\n", "mpg  cyl  weight\tname\n"])
def test_numbers_between_spaces_with_a_tab_before_a_quoted_name(header):
    rows = '18.6   4   3809.\t"alpha coupe"\n27.9   ?   2365.\t"beta, van"\n9.5    8   2225.\t"gamma"\n'
    assert list(content(read_text(header + rows)).values()) == [
        ["18.6", "27.9", "9.5"],
        ["4", "", "8"],
        ["3809", "2365", "2225"],
        ["alpha coupe", "beta, van", "gamma"],
    ]


@pytest.mark.parametrize("cell", ["1 234 567", "555 0100", "4 8 15"])
def test_numbers_with_spaces_under_one_name_stay_one_cell(cell):
    assert list(content(read_text(f"n\tv\n1\t{cell}\n2\t{cell}\n3\t{cell}\n"))) == ["n", "v"]


SUMMED = "staff,sales,price\n26,329,1.5\n27,375,2\n25,404,2\n20,212,3\n"


@pytest.mark.parametrize("last", ["98,1320,8.5", "98,1320,"])
def test_a_last_row_of_sums_is_a_total_without_a_label(last):
    reading = read_text(SUMMED + last)
    assert content(reading)["staff"] == ["26", "27", "25", "20"]
    assert codes(reading) == ["total-rows"]
    assert "--last-row 6" in reading.notices[0].message
    assert len(read_text(SUMMED + last, ReadOptions(last_row=6)).table) == 5


@pytest.mark.parametrize(
    "text",
    [
        SUMMED + "98,1320,2",
        SUMMED + "98,,",
        "a,b\n1,2\n0,0\n2,3\n4,1\n7,6",
        "a,b\n" + "\n".join(f"{2**power},{3 * 2**power}" for power in range(20)),
    ],
)
def test_a_last_row_that_sums_too_little_is_data(text):
    assert len(read_text(text).table) == text.count("\n")


def test_possible_totals_are_pointed_out():
    assert codes(read_text(SUMMED + "98,1320,2")) == ["totals-kept"]
    assert codes(read_text(CLEAN.replace("Lima", "Total,8,51\nLima"))) == ["totals-kept"]


def test_missing_cells_are_counted_and_found_by_their_line_in_the_file():
    reading = read_text("x,y,unused\n1,2,\n\n3,NA,\n,5,\n6,,\n7,8,\n")
    assert reading.notices == (("missing-cells", "Missing cells: 1 in “x” (on line 5); 2 in “y” (first on line 4)."),)
    assert not reading.needs_review


def test_average_can_be_a_label():
    assert len(read_text("grade,y\nAverage,1\nGood,2\nAverage,4\n").table) == 3


def test_stray_quotes_do_not_swallow_rows_silently():
    with pytest.raises(Refusal, match="line 3"):
        read_text(CLEAN.replace("Rome", '"Rome'))
    assert "rows-joined" in codes(read_text(CLEAN.replace("Rome", '"').replace("New York", '"')))


def test_one_column():
    assert content(read_text("body mass\n1.5\n2.5\n")) == {"body mass": ["1.5", "2.5"]}
    assert content(read_text("city\nNew York\nLos Angeles\n")) == {"city": ["New York", "Los Angeles"]}


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (" \n", ReadOptions(), "empty"),
        (",,\n,,\n", ReadOptions(), "empty"),
        ("x,y\n", ReadOptions(), "no rows"),
        (CLEAN, ReadOptions(header_row=9), "Line 9"),
        (CLEAN, ReadOptions(last_row=1), "no rows"),
        (CLEAN, ReadOptions(delimiter="ab"), "delimiter"),
        (CLEAN, ReadOptions(kinds=(("z", "text"),)), "no column called “z”"),
    ],
)
def test_refusals(text, options, cause):
    with pytest.raises(Refusal, match=cause):
        read_text(text, options)

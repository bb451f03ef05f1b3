"""Tables made for people to read: subtotals, headers of several rows, and names in comments."""

import numpy as np
import pytest

from linviz.reading import ReadOptions, read_text
from tests.reading.layout.test_layout import codes, content
from tests.scenes import contents

HEADER, NORTH, SOUTH = "region,staff,sales\n", "North,2,21\nNorth,3,26\nNorth,5,37\n", "South,4,30\nSouth,6,41\n"
REGIONS = read_text(HEADER + NORTH + SOUTH).table


@pytest.mark.parametrize("label", ["{} Total", "Total for {}", "Subtotal", "TOTAL", "{} Ergebnis", "Sous-total {}", ""])
@pytest.mark.parametrize(
    "layout", ["{n}{nt}{s}{st}", "{n}{nt}\n{s}{st}Grand Total,20,155\n", "{n}{nt}{s}{st}All,20,155\n", "{nt}{n}{st}{s}"]
)
def test_subtotals_are_set_aside(label, layout):
    north, south = f"{label.format('North')},10,84\n", f"{label.format('South')},10,71\n"
    reading = read_text(HEADER + layout.format(n=NORTH, s=SOUTH, nt=north, st=south))
    assert reading.table == REGIONS
    assert "total-rows" in codes(reading)


def test_averages_of_groups_are_set_aside():
    table = read_text(f"{HEADER}{NORTH}North Average,3.33,28\n{SOUTH}South Average,5,35.5\n").table
    assert contents(table) == contents(REGIONS)


def test_a_subtotal_may_be_named_in_a_column_of_numbers():
    reading = read_text("year,y\n2020,1\n2020,2\n2020 Total,3\n2021,4\n2021,6\n2021 Total,10\n2022,7\n")
    assert content(reading) == {"year": ["2020", "2020", "2021", "2021", "2022"], "y": ["1", "2", "4", "6", "7"]}
    assert codes(reading) == ["total-rows"]


def test_declaring_the_labels_keeps_every_row():
    text = f"{HEADER}{NORTH}North Total,10,84\n{SOUTH}"
    assert "--kind region=text" in read_text(text).notices[0].message
    assert len(read_text(text, ReadOptions(kinds=(("region", "text"),))).table) == 6


@pytest.mark.parametrize(
    "rows",
    [
        "Alien,1979,8.5\nHeat,1995,8.3\nTotal Recall,1990,7.5\nThe Sum of All Fears,2002,6.5\nUp,2009,8.3\n",
        "Poor,1,2\nGood,3,6\nAverage,2,4\nGood,4,9\nAverage,7,1\nPoor,1,1\nAverage,5,5\nGood,2,2\n",
        "Poor,1,20\nAverage,2,30\nGood,3,40\n",
        "Heat,8,2\nTotal Recall,8,2\nUp,7,1\n",
        "hdl,1,50\ntotal cholesterol,1,190\nhdl,2,45\ntotal cholesterol,2,210\n",
    ],
)
def test_labels_that_only_sound_like_totals(rows):
    reading = read_text("name,a,b\n" + rows)
    assert (len(reading.table), reading.notices) == (rows.count("\n"), ())


def test_one_row_without_a_label_is_data_whatever_it_adds_up_to():
    assert len(read_text("g,a,b\nx,1,2\ny,2,2\n,3,4\nx,5,1\n").table) == 4


def test_a_group_of_one_and_a_subtotal_that_is_out_of_date():
    assert len(read_text(f"{HEADER}West,1,9\nWest Total,1,9\n{SOUTH}").table) == 3
    assert read_text(f"{HEADER}{NORTH}Subtotal,7,70\n{SOUTH}").table == REGIONS


def test_a_column_may_be_called_by_the_comment_sign():
    assert list(content(read_text("#\tname\tv\n1\ta\t2\n2\tb\t5\n"))) == ["#", "name", "v"]


IDS = '"{""ImportId"":""startDate""}","{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n'


@pytest.mark.parametrize("answers", [("5", "3", "6", "4"), ("Agree", "No", "Disagree", "Yes")])
@pytest.mark.parametrize(
    "below",
    [
        "Start Date,Hours of sleep?,Mood today?\n" + IDS,
        'Start Date,"Say, in brief:\nhow did you sleep",Mood\n' + IDS,
        "Start Date,Hours of sleep,Mood today\n",
        ",Response,Open-Ended Response\n",
    ],
)
def test_a_survey_keeps_its_names_and_loses_its_questions(below, answers):
    names, rows = "StartDate,Q1,Q2\n", "2024-03-01 10:00:00,{},{}\n2024-03-02 10:00:00,{},{}\n".format(*answers)
    assert read_text(names + below + rows).table == read_text(names + rows).table


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("ID,Age?,Rate these,,\n,Response,Price,Taste,Speed\n", ["ID", "Age?", "Price", "Taste", "Speed"]),
        ("ID,2020,,2021,\n,cost,sales,cost,sales\n", ["ID", "2020 cost", "2020 sales", "2021 cost", "2021 sales"]),
        ("site,Jan-22,Feb-22,Mar-22,Apr-22\n", ["site", "Jan-22", "Feb-22", "Mar-22", "Apr-22"]),
        ("site,08:00,09:00,10:00,11:00\n", ["site", "08:00", "09:00", "10:00", "11:00"]),
    ],
)
def test_names_in_two_tiers_and_names_that_are_dates(header, names):
    reading = read_text(header + "1,2,3,4,5\n2,3,5,7,9\n3,1,4,1,5\n")
    assert (list(content(reading)), len(reading.table)) == (names, 3)


@pytest.mark.parametrize("delimiter", [",", "\t", " ", ";"])
@pytest.mark.parametrize(
    "comments",
    [
        "# source: station\n# t,x,y\n#\n",
        "# t  x  y\n",
        "# t x y\n# ---------\n",
        "#t\tx\ty\n",
        "# Columns: t, x, y\n",
        "# t, x, y\n# s, m, kg\n",
        "# t x y\n# measured in 2020\n",
        "## run 4\n#t,x,y\n",
    ],
)
def test_names_in_a_comment(comments, delimiter):
    rows = "1,2.5,3\n2,3.5,5\n3,4.5,8\n"
    reading = read_text(comments + rows.replace(",", delimiter))
    assert reading.table == read_text("t,x,y\n" + rows).table
    assert read_text(comments + rows.replace(",", delimiter), reading.detected).table == reading.table


@pytest.mark.parametrize("comment", ["# made by hand", "# source: weather station", "# run 4 again"])
def test_prose_in_a_comment_names_nothing(comment):
    assert list(content(read_text(f"{comment}\n1,2,3\n4,5,7\n"))) == ["column 1", "column 2", "column 3"]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    "rows",
    [
        "North,11,84 a,2,21 b,4,26 c,5,37 South,17,116 d,11,75 e,6,41 f,0, West,3,9 g,3,9",
        "Europe,28,200 North,11,84 a,6,47 b,5,37 South,17,116 c,11,75 d,6,41 "
        "Asia,35,312 East,12,101 e,5,48 f,7,53 West,23,211 g,9,99 h,14,112",
    ],
)
def test_subtotals_named_only_for_their_group(rows, step):
    rows = rows.split()[::step]
    reading = read_text(HEADER + "\n".join([*rows, "Grand Total,63,512"]))
    assert content(reading)["region"] == [row[0] for row in rows if row[0].islower()]
    assert "total-rows" in codes(reading)


def test_small_counts_do_not_pass_for_subtotals():
    random = np.random.default_rng(0)
    for _ in range(100):
        counts = random.integers(0, random.choice([2, 5, 30]), (random.integers(4, 12), 2))
        text = HEADER + "".join(f"town {row},{staff},{sales}\n" for row, (staff, sales) in enumerate(counts))
        assert len(read_text(text).table) == len(counts)


def test_a_first_row_that_sums_the_others_is_pointed_out():
    assert codes(read_text(f"{HEADER}Country,20,155\n{NORTH}{SOUTH}")) == ["totals-kept"]


def test_names_merged_down_beside_a_heading_that_spans_columns():
    reading = read_text("kind\tSize\t\ty\nkind\twidth\theight\ty\nA\t1\t2\t3\nB\t4\t5\t7\nA\t2\t2\t9\n")
    assert list(content(reading)) == ["kind", "width", "height", "y"]


def test_subtotals_may_be_named_in_the_last_column():
    rows = ["2,21,1,2,3,", "4,26,1,2,4,", "6,47,2,4,7,Subtotal", "11,75,1,1,1,", "6,41,2,2,2,"]
    assert content(read_text("\n".join(["a,b,c,d,e,note", *rows])))["a"] == ["2", "4", "11", "6"]

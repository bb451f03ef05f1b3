"""Dates that leave something open, and times without a date."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from linviz.scene.tables.table import EPOCH
from tests.reading.cells.test_cells import read


def shown(cells):
    column, notices, _ = read(cells.split("|"))
    assert column.kind == "date"
    return " ".join(column.text(value) for value in column.values), notices


@pytest.mark.parametrize(
    "years", [(1965, 1968, 1969, 1972), (2025, 2029, 2030, 2035), (1998, 1999, 2000, 2001), (1935, 1988, 2002, 2015)]
)
@pytest.mark.parametrize("spelling", ["6/15/{:02}", "15-Jun-{:02}", "15.06.{:02}"])
def test_two_digit_years_stay_together(years, spelling):
    text, notices = shown("|".join(spelling.format(year % 100) for year in years))
    assert text == " ".join(f"{year}-06-15" for year in years)
    assert ("two-digit-years" in notices) == (years[0] != 1998)


@pytest.mark.parametrize(
    "cells",
    [
        "Oct-22|Jan-23|Apr-23",
        "October 22|January 23|April 23",
        "OCT22|JAN23|APR23",
        "Oct '22|Jan '23|Apr '23",
        "22-Oct|23-Jan|23-Apr",
        "Okt-22|janv.-23|abr-23",
        "10/22|01/23|04/23",
        "10-2022|01-2023|04-2023",
        "2022 Oct|2023-Jan|2023 April",
        "2022M10|2023M01|2023M04",
        "2022Q4|2023-Q1|Q2 2023",
    ],
)
def test_months(cells):
    assert shown(cells)[0] == "2022-10-01 2023-01-01 2023-04-01"


def test_months_that_are_compared_across_years():
    assert shown("Jan-22|Jan-23|Feb-22|Feb-23")[0] == "2022-01-01 2023-01-01 2022-02-01 2023-02-01"


@pytest.mark.parametrize("cells", ["30-Dec|31-Dec|1-Jan", "Dec-30|Dec-31|Jan-01", "Dec 30|Dec 31|Jan 1"])
def test_days_without_a_year_run_on_into_the_next(cells):
    text, notices = shown(cells)
    assert text == "2001-12-30 2001-12-31 2002-01-01"
    assert "year-assumed" in notices


@pytest.mark.parametrize(
    "cells", ["2010-11|2011-12", "2011-12|2012-13", "12/20|15/20|08/20", "1:20|1:40|1:80", "May|June", "2:1|0:3"]
)
def test_labels_that_resemble_dates_and_times(cells):
    column, notices, _ = read(cells.split("|"))
    assert (column.kind, notices) == ("text", {})


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        ("08:00|13:15|0:30", [8, 13.25, 0.5]),
        ("8:00 AM|1:15\u202fPM|12:30 a.m.", [8, 13.25, 0.5]),
        ("8am|1.15pm|00:30:00", [8, 13.25, 0.5]),
        ("08.00.00|13.15.00|00.30.00", [8, 13.25, 0.5]),
        ("8h00|13h15|0h30", [8, 13.25, 0.5]),
        ("8h|13h 15m|30m", [8, 13.25, 0.5]),
        ("2 hrs 6 mins|90 min|1d 2h|1m 12s", [2.1, 1.5, 26, 0.02]),
        ("PT8H|PT13H15M|P1DT30M", [8, 13.25, 24.5]),
        ("26:30:00|1 day, 2:30:00|-0:30:00", [26.5, 26.5, -0.5]),
        ("45:00|1:15:00", [0.75, 1.25]),
        ("0:36.0|1:12", [0.01, 0.02]),
    ],
)
def test_times_are_hours(cells, hours):
    column, notices, _ = read(cells.split("|"))
    assert column.values.tolist() == pytest.approx(hours)
    assert list(notices) == ["times-as-hours"]


def test_times_that_pass_midnight_say_so():
    assert "midnight, first on line 4" in read(["22:00", "23:00", "00:00", "01:00"])[1]["times-as-hours"]


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%dT%H:%M:%S.%fZ", "%m/%d/%Y %I:%M:%S.%f %p", "%a, %d %b %Y %H:%M:%S.%f GMT"]
)
def test_timestamps_agree_with_the_standard_library(spelling):
    seconds = np.random.default_rng(0).uniform(-4e9, 4e9, 300)
    moments = [EPOCH + timedelta(seconds=second) for second in seconds] + [datetime(2000, 2, 29)]
    column, notices, _ = read([moment.strftime(spelling) for moment in moments])
    np.testing.assert_allclose(column.values, [(moment - EPOCH) / timedelta(1) for moment in moments], rtol=1e-14)
    assert not notices


def test_one_unit_alone_is_no_duration():
    assert read(["45m", "100m", "5m"])[0].values.tolist() == [45, 100, 5]


def test_months_spelled_like_numbers():
    text, notices = shown("11.2019|12.2019|01.2020|02.2020")
    assert text == "2019-11-01 2019-12-01 2020-01-01 2020-02-01"
    assert list(notices) == ["numbers-as-months"]


@pytest.mark.parametrize(
    "cells",
    [
        "2000.01|2000.02|2000.03",
        "2001.1|2002.1|2003.1",
        "195000|201500|202301",
        "1.2013|1.2014|1.2015",
        "1.2|2.2|3.2",
        "1.2013|2.1987|3.2004",
        "1.2022|2.2022|3.5",
    ],
)
def test_numbers_that_resemble_months(cells):
    column, notices, _ = read(cells.split("|"))
    assert (column.kind, notices) == ("number", {})


@pytest.mark.parametrize("cells", ["1871.1|1871.11|1871.12|1872.01", "10.1871|11.1871|12.1871|1.1872"])
def test_a_dotted_month_may_stand_on_either_side_of_its_year(cells):
    assert shown(cells)[0] == "1871-10-01 1871-11-01 1871-12-01 1872-01-01"


def test_quarters_as_companies_write_them():
    assert shown("3Q22|4Q22|1Q23")[0] == "2022-07-01 2022-10-01 2023-01-01"


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        ("24/03/15|24/03/22|24/03/29|24/04/05", "2024-04-05"),
        ("24.04.05|24.03.29|24.03.22|24.03.15", "2024-03-15"),
        ("12-03-28|12-03-29|12-03-30|12-04-02|12-04-03", "2012-04-03"),
        ("23/11/30|23/12/31|24/01/31|24/02/29", "2024-02-29"),
        ("24/3/1|24/3/8|24/3/15|24/3/22|24/3/29|24/4/5", "2024-04-05"),
        ("24-Mar-22|24-Mar-29|24-Apr-05", "2024-04-05"),
        ("01-Mar-24|02-Mar-24|03-Mar-24", "2024-03-03"),
        ("98/05/17|99/12/31|00/01/09", "2000-01-09"),
        ("01/11/2023|01/12/2023|01/01/2024|01/02/2024", "2024-02-01"),
        ("11/01/2023|12/01/2023|01/01/2024|02/01/2024", "2024-02-01"),
        ("01/10/22|01/01/23|01/04/23|01/10/22|01/01/23|01/04/23", "2023-04-01"),
        ("01/02/2023 22:00|01/02/2023 23:00|02/02/2023 00:00", "2023-02-02"),
        ("24/03/21|25/03/21|02/04/21", "2021-04-02"),
    ],
)
def test_the_one_order_that_makes_a_series_wins(cells, last):
    column, notices, _ = read(cells.split("|"))
    assert column.text(column.values[-1]) == last
    assert not notices


@pytest.mark.parametrize(
    ("cells", "advice"),
    [
        ("24/03/01|24/03/02|24/03/03", "--date-order year-first."),
        ("22-01-15|22-02-16|23-01-28", "--date-order year-first."),
        ("01/01/2023|01/02/2023|01/03/2023", "--date-order day-first."),
        ("01/05/2020|06/06/2020|09/07/2020", "--date-order day-first."),
    ],
)
def test_a_tie_between_orders_is_pointed_out(cells, advice):
    _, notices, needs_review = read(cells.split("|"))
    assert notices["ambiguous-date"].endswith(advice)
    assert needs_review


def test_the_user_can_put_the_year_first_where_it_has_two_digits():
    column, notices, _ = read(["24/03/01", "24/03/02"], date_order="year-first")
    assert (column.text(column.values[1]), notices) == ("2024-03-02", {})
    column, _, _ = read(["24/03/2001"], date_order="year-first")
    assert column.text(column.values[0]) == "2001-03-24"


def test_one_impossible_day_does_not_prove_a_leading_year():
    column, notices, _ = read(["14/02/21", "31/04/21", "20/06/21"])
    assert list(map(column.text, column.values)) == ["2021-02-14", "", "2021-06-20"]
    assert "odd-cells" in notices


@pytest.mark.parametrize("cells", ["20221230|20221231|20230101", "202211|202212|202301"])
def test_dates_without_separators_are_pointed_out(cells):
    assert list(read(cells.split("|"))[1]) == ["packed-dates"]

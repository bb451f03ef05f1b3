"""Parse dates in their many formats. Values are days since 1970."""

import re
from functools import cached_property

import numpy as np

from linviz.core.arrays import Mask, Vector
from linviz.reading.cells.digit_patterns import Grammar, coalesce, has
from linviz.reading.cells.times import CLOCK, CLOCK_WORDS, DAY, HOUR, MINUTE, clock_seconds
from linviz.scene.tables.spelling import DateFormat, DateOrder

MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
)
MONTHS = {
    name[:length]: month
    for language in MONTH_NAMES
    for month, name in enumerate(language.split(), 1)
    for length in (3, 4, None)
    if name[:length] != "jui"  # juin or juillet
} | {"mrz": 3}

MONTH = rf"(?P<month>{'|'.join(MONTHS)})\.?"
FULL_YEAR = r"(?P<year>\d{4})"
YEAR = rf"(?:{FULL_YEAR}|'?(?P<short_year>\d\d))"
DAY_OF_MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
WEEKDAY = r"(?:[a-z]+,? )?"
ZONE = r" ?(?:Z|UTC|GMT)?(?:(?P<zone_sign>[-+])(?P<zone_hours>\d\d):?(?P<zone_minutes>\d\d)?)?"
TIME = rf"(?:(?:,? +|T){CLOCK}{ZONE})?"
FIRST = r"(?=(?P<leading_year>\d\d))?(?P<first>\d\d?)"
# The parts: `first` and `middle` are the day and the month in either order, unless `first` is a `leading_year`.
# A `lone` number beside a month is a year or a day.
# A `weak` spelling is as often something else, such as the mark 12/20 or the season 2011-12.
DATES = Grammar(
    [
        re.compile(pattern, re.IGNORECASE)
        for pattern in (
            rf"{FULL_YEAR}([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?){TIME}",
            rf"{FIRST}(?P<mark>[-/]) ?(?P<middle>\d\d?)(?P=mark) ?{YEAR}{TIME}",
            rf"(?P<leading_year>\d\d)/(?P<middle>\d\d?)/(?P<last_day>\d){TIME}",
            rf"(?P<first>\d\d?)(?P<dot>\.) ?(?P<middle>\d\d?)\. ?{FULL_YEAR}{TIME}",
            rf"(?P<leading_year>(?P<first>\d\d))(?P<dot>\.)(?P<middle>\d\d)\.(?P<short_year>\d\d){TIME}",
            rf"(?P<first>\d\d?)(?P<dot>(?P<like_a_version>\.))(?P<middle>\d\d?)\.(?P<short_year>\d\d){TIME}",
            rf"{FULL_YEAR}年(?P<month>\d\d?)月(?:(?P<day>\d\d?)日)?{TIME}",
            rf"(?P<leading_year>(?P<day>\d\d))[-/]{MONTH}[-/](?P<short_year>\d\d){TIME}",
            rf"{WEEKDAY}{DAY_OF_MONTH}[- /]?{MONTH},?[- /]?{YEAR}{TIME}",
            rf"{WEEKDAY}{MONTH}[- /]{DAY_OF_MONTH},?[- /]{YEAR}{TIME}",
            rf"{FULL_YEAR}[- /]?{MONTH}(?:[- /](?P<day>\d\d?){TIME})?",
            rf"{FULL_YEAR}(?P<weak>[-/])(?P<month>\d\d)",
            rf"{FULL_YEAR}[- ]?M(?P<month>\d\d?)",
            rf"(?P<month>\d\d?)(?P<weak>[-/]){FULL_YEAR}",
            r"(?P<month>\d\d)(?P<weak>/)(?P<lone>\d\d)",
            rf"{MONTH},?[- /]?{FULL_YEAR}",
            rf"{MONTH}[- ]?['’](?P<short_year>\d\d)",
            rf"{MONTH}(?:[-/]?|(?P<like_a_day> ))(?P<lone>\d\d)",
            rf"{MONTH}[- /]{DAY_OF_MONTH}",
            rf"(?P<lone>\d\d)(?P<like_a_day>[- /]){MONTH}",
            rf"{DAY_OF_MONTH}[- /]{MONTH}",
            rf"{FULL_YEAR}[- /]?Q(?P<quarter>\d)",
            rf"Q(?P<quarter>\d)[- /]{YEAR}",
            rf"(?P<quarter>\d)Q[- ]?{YEAR}",
        )
    ],
    MONTHS | CLOCK_WORDS,
)
FIRST_SHORT_YEAR = 1930
"""As in a spreadsheet, 30 to 99 are in the 1900s and 00 to 29 in the 2000s, unless that tears a column apart."""
SHORTEST_MONTH = 28
"""Days that run from one month into the next get this far."""
LIKELY_YEARS, FEWEST_DATES, LONGEST_QUARTER = (1800, 2100), 3, 92
"""Thresholds for suspecting that numbers are dates."""
MAX_DRIFT_DAYS = 3
"""A month's last day moves by up to this many days, and so does its first working day."""
MAX_GAP_STEPS = 7
"""A regular series may skip this many steps, as working days skip a weekend and the holidays beside it."""
SPREADSHEET_DAYS_TO_1970 = 25569
LAST_SERIAL_NUMBER = 1e6
"""A spreadsheet's serial number for a day in the year 4637."""


class Dates:
    """The distinct cells of one column, split into year, month, day and time."""

    def __init__(self, cells: list[str]) -> None:
        self._parts = parts = DATES.parts(cells)
        self._read: dict[DateOrder, Vector] = {}
        self.is_any = bool(parts)
        self.is_dotted = has(parts["dot"])
        self.is_lone = has(parts["lone"])
        self.may_start_with_year = has(parts["leading_year"]) & ~has(parts["year"])
        self.is_month_fixed = has(parts["month"])
        self.has_several_orders = bool(np.any(has(parts["first"]) | self.may_start_with_year))

    def days(self, order: DateOrder) -> Vector:
        """The value of each spelling; NaN if it is no date in this order."""
        if not self.is_any:
            return np.full(len(self.is_lone), np.nan)
        order = order if self.has_several_orders else "day-first"
        if order not in self._read:
            self._read[order] = self._days(order)
        return self._read[order]

    @cached_property
    def is_date(self) -> Mask:
        is_date = has(self.days("day-first")) | has(self.days("month-first"))
        # With dots, what only a leading year would make a date is a time, such as 00.10.15.
        if (unread := self.may_start_with_year & ~is_date & ~self.is_dotted).any():
            is_date |= unread & has(self.days("year-first"))
        return is_date

    @property
    def may_be_times(self) -> bool:
        """Whether it is worth looking for times instead: 10.11.12 is one too."""
        return bool(2 * self.is_date.sum() <= len(self.is_date) or (self.is_dotted & has(self.short_years)).any())

    @cached_property
    def short_years(self) -> Vector:
        """Each year that was written with two digits, in full, if years come last."""
        parts = self._parts
        return _with_century(coalesce(parts["short_year"], parts["lone"] if self.lone_is_year else np.nan))

    def short_years_in(self, order: DateOrder) -> Vector:
        if order != "year-first":
            return self.short_years
        leading = np.where(self.may_start_with_year, self._parts["leading_year"], np.nan)
        return coalesce(_with_century(leading), self.short_years)

    @cached_property
    def lacks_year(self) -> Mask:
        return has(self._parts["month"]) & ~has(self._parts["year"]) & ~has(self.short_years)

    @cached_property
    def lone_is_year(self) -> bool:
        """Whether Sep-22 is a month of 2022, and not the 22nd of September."""
        parts = self._parts
        number, month = parts["lone"][self.is_lone], parts["month"][self.is_lone]
        if np.any(has(parts["day"]) & ~has(parts["year"]) & ~has(parts["short_year"])):
            return False  # Sep-5 stands beside it.
        if np.isnan(_calendar_days(2000, month, number)).any():
            return True
        # From row to row, the finer part changes more often.
        number_changes, month_changes = np.count_nonzero(np.diff(number)), np.count_nonzero(np.diff(month))
        if month_changes > number_changes:
            return True
        if 0 < month_changes < number_changes and number.max() >= SHORTEST_MONTH:
            return False
        # A spreadsheet writes Sep-22 for a month. 22-Sep and Sep 22 are how days are written.
        return not has(parts["like_a_day"]).any()

    @property
    def short_format(self) -> DateFormat | None:
        """What stands beside the month in the dates that have just two parts, if there are any."""
        if np.any(self.lacks_year & self.is_date):
            return "month-day"
        return "month-year" if np.any(self.is_lone & self.is_date) else None

    def _days(self, order: DateOrder) -> Vector:
        parts = self._parts
        day, month = (parts["middle"], parts["first"]) if order == "month-first" else (parts["first"], parts["middle"])
        day = coalesce(parts["day"], day, np.nan if self.lone_is_year else parts["lone"], 1)
        if order == "year-first":
            day = np.where(self.may_start_with_year, coalesce(parts["short_year"], parts["last_day"]), day)
        is_in_order = self.may_start_with_year if order == "year-first" else has(parts["first"])
        month = coalesce(parts["month"], np.where(is_in_order, month, np.nan), 3 * parts["quarter"] - 2)
        has_leap_day = np.any(self.lacks_year & (month == 2) & (day == 29))
        year = coalesce(parts["year"], self.short_years_in(order), 2000 if has_leap_day else 2001)
        zone = coalesce(
            parts["zone_sign"] * (parts["zone_hours"] * HOUR + coalesce(parts["zone_minutes"], 0) * MINUTE), 0
        )
        time = np.where(parts["hour"] > 24, np.nan, clock_seconds(parts))
        days: Vector = (_calendar_days(year, month, day) * DAY + time - zone) / DAY

        is_weak = has(parts["weak"])
        is_wrong = np.isnan(days[is_weak]) | (year[is_weak] < 1000) | (year[is_weak] >= 3000)
        are_seasons = is_weak.sum() > 1 and np.all(month[is_weak] == (year[is_weak] + 1) % 100)
        if is_wrong.any() or are_seasons:
            days[is_weak] = np.nan
        # 1.2.10 is the number of a version, unless all such cells are dates and one beside them has a day above 12.
        like_a_version = has(parts["like_a_version"])
        if np.isnan(days[like_a_version]).any() or not np.any(parts["first"][self.is_dotted] > 12):
            days[like_a_version] = np.nan
        return days


def numbers_as_days(numbers: Vector) -> Vector:
    """Numbers that the user says are dates: 20240131, 202401, a year, 01.2024, or else a spreadsheet's serial."""
    if not np.any(has(numbers) & np.isnan(months := dotted_months(numbers))):
        return months
    days = np.where((numbers > 0) & (numbers < LAST_SERIAL_NUMBER), numbers - SPREADSHEET_DAYS_TO_1970, np.nan)
    for digits, scale, first_day in ((4, 10_000, 101), (6, 100, 1), (8, 1, 0)):
        chosen = (numbers >= 10 ** (digits - 1)) & (numbers < 10**digits) & (numbers == np.floor(numbers))
        written = numbers[chosen] * scale + first_day
        days[chosen] = _calendar_days(written // 10_000, written // 100 % 100, written % 100)
    return days


def dotted_months(numbers: Vector) -> Vector:
    """The days that numbers such as 09.2022 or 2022.09 stand for; NaN for any other."""
    with np.errstate(all="ignore"):
        whole, is_year_first = np.floor(numbers), numbers > 13
        decimals = np.round(numbers % 1 * np.where(is_year_first, 100, 10_000), 6)
        year, month = np.where(is_year_first, (whole, decimals), (decimals, whole))
        is_month = (decimals % 1 == 0) & (month >= 1) & (year >= LIKELY_YEARS[0]) & (year <= LIKELY_YEARS[1])
    return _calendar_days(np.where(is_month, year, np.nan), np.where(is_month, month, np.nan), np.ones(len(numbers)))


def are_dotted_months(numbers: Vector) -> bool:
    """Whether they run as months or quarters do. 1.2013 and 1.2014 are rates; 1.2 and 2.2 have no year."""
    known = numbers[has(numbers)]
    if np.isnan(dotted_months(known[:1])).any():
        return False
    distinct = np.unique(known)
    if len(distinct) < FEWEST_DATES or np.ptp(np.floor(distinct)) == 0:
        return False
    if distinct[0] < 13 and np.allclose(distinct, distinct.round(2)):
        return False
    return bool(np.median(np.diff(np.sort(dotted_months(distinct)))) <= LONGEST_QUARTER)


def are_packed_dates(numbers: Vector) -> bool:
    """Whether all are like 20240131, or all like 202401. As numbers, they leap at the end of each year."""
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    if not any(LIKELY_YEARS[0] <= low / scale and high / scale <= LIKELY_YEARS[1] for scale in (100, 10_000)):
        return False
    distinct = np.unique(numbers[has(numbers)])
    return len(distinct) >= FEWEST_DATES and not np.any(distinct % 1) and bool(has(numbers_as_days(distinct)).all())


def is_regular_series(days: Vector) -> bool:
    """Whether they go up, or down, by a fixed time or number of months. A date may repeat, as it does in a panel."""
    _, firsts = np.unique(days, return_index=True)
    distinct = days[np.sort(firsts)]
    if len(distinct) < FEWEST_DATES:
        return False
    if _has_even_steps(np.round(distinct * DAY)):
        return True
    dates = np.floor(distinct).astype(np.int64).astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    days_of_month = (dates - months).astype(np.int64)
    return bool(np.ptp(days_of_month) <= MAX_DRIFT_DAYS) and _has_even_steps(months.astype(np.int64).astype(float))


def _has_even_steps(values: Vector) -> bool:
    """Most steps are the shortest one, and the others are gaps such as a weekend."""
    steps = np.diff(values) * np.sign(values[-1] - values[0])
    shortest = steps.min()
    return bool(shortest > 0 and 2 * np.sum(steps == shortest) > len(steps) and steps.max() <= MAX_GAP_STEPS * shortest)


def _with_century(short: Vector) -> Vector:
    """Add the century to two-digit years so that they stay close: 25 to 35 span eleven years, not a hundred."""
    if not has(short).any():
        return short
    usual = FIRST_SHORT_YEAR + (short - FIRST_SHORT_YEAR) % 100
    years = np.unique(usual[has(usual)])
    if len(years) < 2:
        return usual
    widest = np.diff(years).argmax()
    span_across = 100 - (years[widest + 1] - years[widest])
    # Years of birth are spread widely, so it takes a much shorter span to overrule the usual reading.
    return np.where(usual <= years[widest], usual + 100, usual) if 2 * span_across < np.ptp(years) else usual


def _calendar_days(year: Vector | float, month: Vector, day: Vector) -> Vector:
    """Days since 1970, or NaN for a date that does not exist."""
    months = coalesce((year - 1970) * 12 + month - 1, 0).astype(np.int64)
    start, end = (one.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64) for one in (months, months + 1))
    exists = (year >= 1) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
    return np.where(exists, start + day - 1, np.nan)

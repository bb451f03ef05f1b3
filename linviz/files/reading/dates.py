"""The spellings of a date. Values are days since 1970."""

import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from linviz.scene.table import EPOCH

MONTH_NAMES = "january february march april may june july august september october november december".split()  # noqa: SIM905
MONTHS = {name[:length]: month for month, name in enumerate(MONTH_NAMES, 1) for length in (3, 4, None)}
ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:.*)?")
TIME = re.compile(r"(?:,? +|T)(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(?:([ap])m)?(?: ?UTC)?$", re.IGNORECASE)
YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
ONE_WAY = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        r"(?P<year>[12]\d{3})[-/](?P<month>\d\d)",
        r"(?P<month>\d\d?)/(?P<year>[12]\d{3})",
        r"(?:[a-z]+,? )?(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- /]?(?P<month>[a-z]{3,9})[.,]?[- /]?(?P<year>\d{4}|\d\d)",
        r"(?:[a-z]+,? )?(?P<month>[a-z]{3,9})\.?[- ](?P<day>\d\d?)(?:st|nd|rd|th)?,?[- ](?P<year>\d{4}|\d\d)",
        r"(?P<month>[a-z]{3,9})\.?[- ](?P<year>\d{4})",
    )
]
SPREADSHEET_DAYS_TO_1970 = 25569
DAY = timedelta(days=1)


class Date(NamedTuple):
    """A cell's value under each order of day and month; None where that order gives no date."""

    day_first: float | None
    month_first: float | None
    is_dotted: bool = False


def parse_date(cell: str) -> Date | None:
    if not 6 <= len(cell) <= 50:
        return None
    if (days := iso_days(cell)) is not None:
        return Date(days, days)
    time = 0.0
    if clock := TIME.search(cell):
        hour, minute, second, half = clock.groups("")
        if int(hour) > (12 if half else 24) or int(minute) > 59 or float(second or 0) >= 61:
            return None
        hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
        time, cell = (hours * 3600 + int(minute) * 60 + float(second or 0)) / 86400, cell[: clock.start()]
    if match := YEAR_LAST.fullmatch(cell):
        first, separator, middle, year = match.groups()
        if separator == "." and len(year) == 2 and len(first + middle) < 4:
            return None  # A version number, such as 1.2.10.
        orders = _days(year, middle, first, time), _days(year, first, middle, time)
        return None if orders == (None, None) else Date(*orders, is_dotted=separator == ".")
    for pattern in ONE_WAY:
        if match := pattern.fullmatch(cell):
            days = _days(match["year"], match["month"], match.groupdict().get("day", "1"), time)
            return None if days is None else Date(days, days)
    return None


def iso_days(cell: str) -> float | None:
    """A time with a zone is moved to UTC."""
    if not ISO.fullmatch(cell):
        return None
    try:
        moment = datetime.fromisoformat(cell)
    except ValueError:
        return None
    return (moment - (EPOCH.replace(tzinfo=UTC) if moment.tzinfo else EPOCH)) / DAY


def number_as_date(number: float) -> Date | None:
    """A number that the user says is a date: 20240131, a year, or else a spreadsheet's serial number."""
    digits = f"{number:.0f}"
    if number.is_integer() and len(digits) in (4, 8):
        days = _days(digits[:4], digits[4:6] or "1", digits[6:] or "1", 0.0)
    else:
        days = number - SPREADSHEET_DAYS_TO_1970 if 0 < number < 1e6 else None
    return None if days is None else Date(days, days)


def _days(year: str, month: str, day: str, time: float) -> float | None:
    century = 0 if len(year) > 2 else 2000 if int(year) < 69 else 1900
    try:
        moment = datetime(century + int(year), MONTHS.get(month.lower()) or int(month), int(day))
    except ValueError:
        return None
    return (moment - EPOCH).days + time

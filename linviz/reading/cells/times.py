"""The spellings of a time of day and of a duration. Alone in a cell, either is read as a number of hours."""

import re
from typing import NamedTuple

import numpy as np

from linviz.core.arrays import Vector
from linviz.reading.cells.digit_patterns import Grammar, Parts, coalesce, has
from linviz.scene.tables.spelling import TimeFormat

MINUTE, HOUR, DAY = 60, 3600, 86400
SECONDS = r"(?P<second>\d\d(?:[.,]\d+)?)"
AM_PM = r"(?:[ \xa0\u202f]?(?P<half>[ap])\.?m\.?)"
CLOCK = rf"(?P<hour>\d\d?):(?P<minute>\d\d)(?::{SECONDS})?{AM_PM}?"
CLOCK_WORDS = {"a": 0, "p": 12, "-": -1}
SPANS = (
    ("in_days", "d|days?", DAY),
    ("in_hours", "h|hrs?|hours?", HOUR),
    ("in_minutes", "m|mins?|minutes?", MINUTE),
    ("in_seconds", "s|secs?|seconds?", 1),
)
"""The parts of 1h 30m: a name, the spellings of the unit, and its seconds."""
SPAN = "".join(rf"(?:(?P<{part}>\d+(?:\.\d+)?) ?(?:{unit}),? ?T?)?" for part, unit, _ in SPANS)
TIMES = Grammar(
    [
        re.compile(pattern, re.IGNORECASE | re.ASCII)
        for pattern in (
            r"(?P<minute>\d\d?):(?P<second>\d\d[.,]\d+)",  # a stopwatch
            rf"(?P<sign>-)?(?P<hour>\d+):(?P<minute>\d\d)(?::{SECONDS})?(?:{AM_PM}| ?h| Uhr)?",
            rf"(?P<hour>\d\d?)(?:\.(?P<minute>\d\d))?{AM_PM}",
            r"(?P<hour>\d\d?) ?h ?(?P<minute>\d\d)",
            rf"(?:PT?)?(?=\d){SPAN}",
            r"(?P<hour>\d\d)\.(?P<minute>\d\d)\.(?P<second>\d\d)",
            rf"(?P<days>\d+) days?,? \+?(?P<hour>\d\d?):(?P<minute>\d\d):{SECONDS}",
        )
    ],
    CLOCK_WORDS,
)


class Times(NamedTuple):
    hours: Vector
    """NaN for a cell that is no time."""
    format: TimeFormat


def read_times(cells: list[str], known: TimeFormat | None = None) -> Times:
    """Parse times as hours. A `known` format settles whether 59:30 is h:mm or m:ss; otherwise it is detected."""
    parts = TIMES.parts(cells)
    if not parts:
        return Times(np.full(len(cells), np.nan), "h:mm:ss")
    is_short = has(parts["hour"]) & ~has(parts["second"]) & ~has(parts["half"])
    is_time = has(parts["hour"]) | has(parts["minute"])
    seconds = clock_seconds(parts)
    if not known and np.any(is_short & np.isnan(seconds)):
        is_time &= ~is_short  # Beside 1:80, 1:20 is a ratio too.
    # Race results leave out the hour when there is none: 59:30 beside 1:02:10, or beside 58:12.5.
    has_stopwatch = np.any(is_time & ~has(parts["hour"]))
    is_past_the_clock = np.any(parts["hour"][is_short] > 24) and has(parts["second"]).any()
    found: TimeFormat = "m:ss" if has_stopwatch or is_past_the_clock else "h:mm"
    if (known or found) == "m:ss":
        seconds[is_short] /= MINUTE
    seconds = coalesce(parts["sign"], 1) * (coalesce(parts["days"], 0) * DAY + seconds)
    spans = np.array([parts[part] * length for part, _, length in SPANS])
    part_counts = has(spans).sum(axis=0)
    # Without a 1h 30m or a 1h30 beside it, 45m is a number with a unit, and may well be in meters.
    if known or part_counts.max() > 1 or is_time.any():
        seconds += np.nansum(spans, axis=0)
        is_time |= part_counts > 0
    return Times(np.where(is_time, seconds / HOUR, np.nan), known or (found if is_short.any() else "h:mm:ss"))


def clock_seconds(parts: Parts) -> Vector:
    """The seconds since midnight: 0 for a cell without a time, and NaN for a time that no clock shows."""
    hour, minute, second = (coalesce(parts[name], 0) for name in ("hour", "minute", "second"))
    has_am_pm = has(parts["half"])
    is_valid = (minute < 60) & (second < 61) & ~(has_am_pm & (hour > 12))  # 60 is a leap second
    hour = np.where(has_am_pm, hour % 12 + parts["half"], hour)
    return np.where(is_valid, hour * HOUR + minute * MINUTE + second, np.nan)

"""Axes: their scales, their ranges and their ticks."""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from linviz.analysis.numbers import number, power_of_ten
from linviz.core.arrays import Array
from linviz.scene.table import EPOCH, date_text

Tick: TypeAlias = tuple[float, str]
"""A tick without a label is a minor one."""
SECONDS = (1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600, 86400, 2 * 86400, 7 * 86400, 14 * 86400)


@dataclass(frozen=True)
class Axis:
    label: str = ""
    low: float = 0.0
    high: float = 1.0
    scale: Literal["linear", "integer", "log", "symlog", "date"] = "linear"
    threshold: float = 1.0
    """A symlog axis is linear below about this size and logarithmic above it."""
    ticks: tuple[Tick, ...] | None = None
    """In place of the automatic ones. With none at all and no label, the axis is not drawn."""

    @staticmethod
    def around(label: str, values: ArrayLike, margin: float = 0.06) -> "Axis":
        """A linear axis that holds the finite values."""
        numbers = np.asarray(values, dtype=float)
        numbers = numbers[np.abs(numbers) < 1e150]
        low, high = (float(numbers.min()), float(numbers.max())) if numbers.size else (0.0, 1.0)
        room = margin * (high - low) if high - low > 1e-13 * abs(high) + 1e-150 else abs(high) / 10 or 1.0
        return Axis(label, low - room, high + room)

    @staticmethod
    def hidden(low: float = 0.0, high: float = 1.0) -> "Axis":
        return Axis("", low, high, ticks=())

    @property
    def is_drawn(self) -> bool:
        return self.ticks != () or bool(self.label)

    def straighten(self, values: ArrayLike) -> Array:
        """To the coordinates in which the axis is linear. Zero lies far off the low end of a log axis."""
        numbers = np.asarray(values, dtype=float)
        if self.scale == "log":
            return np.asarray(np.log10(np.maximum(numbers, 1e-300)))
        return np.arcsinh(numbers / self.threshold) if self.scale == "symlog" else numbers

    def value_of(self, straight: float) -> float:
        if self.scale == "log":
            return float(10 ** min(max(straight, -250), 250))
        return self.threshold * math.sinh(min(max(straight, -300), 300)) if self.scale == "symlog" else straight

    @cached_property
    def _ends(self) -> tuple[float, float]:
        low, high = self.straighten((self.low, self.high))
        return float(low), float(high)

    def share(self, values: ArrayLike) -> Array:
        """0 at the low end and 1 at the high end."""
        low, high = self._ends
        return np.asarray((self.straighten(values) - low) / (high - low))

    def share_of(self, value: float) -> float:
        """For one value, where numpy would take ten times as long."""
        low, high = self._ends
        if self.scale == "log":
            value = math.log10(max(value, 1e-300))
        return ((math.asinh(value / self.threshold) if self.scale == "symlog" else value) - low) / (high - low)

    def at_share(self, share: float) -> float:
        low, high = self._ends
        return float(self.value_of(low + share * (high - low)))

    def between(self, start: float, end: float) -> "Axis":
        """From one share of it to another."""
        return replace(self, low=self.at_share(start), high=self.at_share(end))

    def spanning(self, low: float, high: float) -> "Axis":
        """From straightened coordinates."""
        return replace(self, low=self.value_of(low), high=self.value_of(high))

    def text(self, value: float) -> str:
        if self.scale == "date":
            return date_text(value if self.high - self.low < 10 else round(value))
        spread = self.high - self.low if self.scale == "linear" else math.inf
        return number(value, 3 + max(0, int(math.log10(abs(value) / spread + 1e-9))))


@lru_cache(maxsize=64)
def ticks_of(axis: Axis, most: int) -> tuple[Tick, ...]:
    """At most about `most` of them have labels."""
    most = max(most, 2)
    if axis.ticks is not None:
        ticks = list(axis.ticks)
    elif axis.scale == "log" and axis.high > 8 * axis.low:
        ticks = _decades(axis, most)
    elif axis.scale == "symlog" and max(-axis.low, axis.high) > 8 * axis.threshold:
        ticks = _signed_decades(axis, most)
    elif axis.scale == "date" and axis.low > -700_000 and axis.high < 2_900_000:
        ticks = _dates(axis, most)
    else:
        ticks = _even(axis, most)
    low, high = sorted((axis.low, axis.high))
    return tuple(tick for tick in ticks if low - 1e-9 * abs(low) <= tick[0] <= high + 1e-9 * abs(high))


def round_step(least: float) -> float:
    decade = 10.0 ** math.floor(math.log10(least))
    return next(factor * decade for factor in (1, 2, 5, 10) if factor * decade >= least * (1 - 1e-9))


def _even(axis: Axis, most: int) -> list[Tick]:
    step = max(round_step((axis.high - axis.low) / most), axis.scale == "integer")
    values = step * np.arange(math.ceil(axis.low / step), math.floor(axis.high / step) + 1.0)
    if len(values) < 2 and most < 5:  # one label alone gives no scale
        return _even(axis, most + 1)
    # Timestamps differ only in their last digits, so a label takes as many as it needs.
    digits = 1 + int(math.log10(max(abs(axis.low), abs(axis.high), step)) - math.floor(math.log10(step)))
    if 1e-4 <= step < 1e5 or (digits > 4 and 1e-9 < step < 1e13):
        decimals = max(0, -math.floor(math.log10(step) + 1e-9))
        return [(value, f"{value + 0.0:.{decimals}f}".replace("-", "−")) for value in values]
    return [(value, number(value, min(digits + 1, 17))) for value in values]


def _decade_text(exponent: int, plain: bool) -> str:
    return number(10.0**exponent) if plain else power_of_ten(exponent)


def _decades(axis: Axis, most: int) -> list[Tick]:
    first, last = math.floor(math.log10(axis.low)), math.ceil(math.log10(axis.high))
    span, plain = math.log10(axis.high) - math.log10(axis.low), first >= -3 and last <= 4
    stride = math.ceil((span + 0.5) / most)
    ticks = [(10.0**e, _decade_text(e, plain) if e % stride == 0 else "") for e in range(first, last + 1)]
    if span <= 8:
        named = (2, 5) if 3 * span <= most else ()
        between = [(factor, factor * 10.0**e) for e in range(first, last) for factor in range(2, 10)]
        ticks += [(value, number(value) if factor in named else "") for factor, value in between]
    return ticks


def _signed_decades(axis: Axis, most: int) -> list[Tick]:
    first, last = round(math.log10(axis.threshold)), math.ceil(math.log10(max(-axis.low, axis.high)))
    low, high = axis.straighten((axis.low, axis.high))
    stride = math.ceil((high - low) / math.log(10) / most)
    crowds_zero = (high - low) / most > 1.75
    exponents = range(first + stride * crowds_zero, last + 1, stride)
    sizes = [(10.0**e, _decade_text(e, first >= -2 and last <= 4)) for e in exponents]
    return [(0.0, "0"), *sizes, *((-size, "−" + text) for size, text in sizes)]


def _dates(axis: Axis, most: int) -> list[Tick]:
    days = (axis.high - axis.low) / max(0.7 * most, 2)
    if days <= 14:
        step = next(seconds for seconds in SECONDS if seconds >= days * 86400) / 86400
        values = step * np.arange(math.ceil(axis.low / step), math.floor(axis.high / step) + 1.0)
        moments = [(value, date_text(value)) for value in values]
        return [(value, text[11:].removesuffix(":00") or text) for value, text in moments]
    months = next((count for count in (1, 2, 3, 6) if count * 30.5 >= days), 12 * int(round_step(max(days / 365, 1))))
    first, last = ((EPOCH + timedelta(value)).year for value in (axis.low, axis.high))
    starts = (divmod(index, 12) for index in range(12 * first // months * months, 12 * last + 12, months))
    dates = [datetime(year, month + 1, 1) for year, month in starts if year > 0]
    return [((date - EPOCH).days, str(date.year) if months >= 12 else f"{date:%Y-%m}") for date in dates]

"""An axis as a view declares it: its label, range and scale."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from linviz.base.numbers import number
from linviz.core.arrays import Array
from linviz.scene.tables.table import date_text

SLACK = 1e-9
"""The tolerance that keeps rounding error from pushing a round number into the next step or decade."""

Tick: TypeAlias = tuple[float, str]
CALENDAR = (-700_000, 2_900_000)
"""The days since 1970 that have a year of at most four digits."""


@dataclass(frozen=True)
class Axis:
    label: str = ""
    low: float = 0.0
    high: float = 1.0
    scale: Literal["linear", "integer", "log", "symlog", "date"] = "linear"
    threshold: float = 1.0
    """A symlog axis is linear below about this size and logarithmic above it."""
    ticks: tuple[Tick, ...] | None = None
    """Explicit ticks, or None for automatic ones. An axis with no ticks and no label is not drawn."""
    quantity: str = ""
    """A key for what it measures, if its view can measure something else there, such as another column.

    Panels share the range of axes with one quantity, and saved zooms and annotations find their axes by it.
    """
    color: str = "muted"

    @staticmethod
    def around(label: str, values: ArrayLike, margin: float = 0.06, quantity: str = "") -> "Axis":
        """A linear axis that holds the finite values."""
        numbers = np.asarray(values, dtype=float)
        numbers = numbers[np.abs(numbers) < 1e150]
        low, high = (float(numbers.min()), float(numbers.max())) if numbers.size else (0.0, 1.0)
        room = margin * (high - low) if high - low > 1e-13 * abs(high) + 1e-150 else abs(high) / 10 or 1.0
        return Axis(label, low - room, high + room, quantity=quantity)

    @staticmethod
    def hidden(low: float = 0.0, high: float = 1.0) -> "Axis":
        return Axis("", low, high, ticks=())

    @property
    def is_drawn(self) -> bool:
        return self.ticks != () or bool(self.label)

    @property
    def is_dated(self) -> bool:
        return self.scale == "date" and CALENDAR[0] < self.low < self.high < CALENDAR[1]

    def named_like(self, other: "Axis") -> "Axis":
        """Copy the other axis's label, ticks and color, unless its scale differs: a label may name the scale."""
        return (
            replace(self, label=other.label, ticks=other.ticks, color=other.color)
            if self.scale == other.scale
            else self
        )

    def rounded(self, steps: int) -> "Axis":
        """Widened to multiples of a round step, so that small changes in the data do not move it."""
        step = round_step((self.high - self.low) / steps)
        return replace(self, low=step * math.floor(self.low / step), high=step * math.ceil(self.high / step))

    def drawable(self) -> "Axis":
        """The axis itself, or a widened one if its range is too narrow or too large to draw."""
        low, high = self.ends
        if 1e-14 * abs(high) + 1e-200 < abs(high - low) < 1e200:
            return self
        middle = low if abs(low) < 1e199 else 0.0
        return self.spanning(middle - max(abs(middle) / 10, 1), middle + max(abs(middle) / 10, 1))

    def linearize(self, values: ArrayLike) -> Array:
        """Transform values to coordinates in which the axis is linear. On a log axis, 0 maps far below the range."""
        numbers = np.asarray(values, dtype=float)
        if self.scale == "log":
            return np.asarray(np.log10(np.maximum(numbers, 1e-300)))
        return np.arcsinh(numbers / self.threshold) if self.scale == "symlog" else numbers

    def value_of(self, straight: float) -> float:
        if self.scale == "log":
            return float(10 ** min(max(straight, -250), 250))
        return self.threshold * math.sinh(min(max(straight, -300), 300)) if self.scale == "symlog" else straight

    @cached_property
    def ends(self) -> tuple[float, float]:
        low, high = self.linearize((self.low, self.high))
        return float(low), float(high)

    def share(self, values: ArrayLike) -> Array:
        """Each value's position as a fraction of the axis: 0 at the low end and 1 at the high end."""
        low, high = self.ends
        return np.asarray((self.linearize(values) - low) / (high - low))

    def at_share(self, share: float) -> float:
        low, high = self.ends
        return float(self.value_of(low + share * (high - low)))

    def spanning(self, low: float, high: float) -> "Axis":
        """A copy with this range, given in linearized coordinates."""
        return replace(self, low=self.value_of(low), high=self.value_of(high))

    def signed_decades(self, low: float, high: float, most: float) -> list[float]:
        """The ticks of a symlog axis between two values: 0, and powers of ten on both sides."""
        first, last = round(math.log10(self.threshold)), math.ceil(math.log10(max(-low, high)))
        per_tick = float(np.ptp(self.linearize((low, high)))) / max(most, 2)
        stride = math.ceil(per_tick / math.log(10))
        crowds_zero = per_tick > 1.75
        sizes = [10.0**power for power in range(first + stride if crowds_zero else first, last + 1, stride)]
        return [value for value in (0.0, *sizes, *(-size for size in sizes)) if low <= value <= high]

    def text(self, value: float) -> str:
        if self.scale == "date":
            return date_text(value if self.high - self.low < 10 else round(value))
        spread = self.high - self.low if self.scale == "linear" else math.inf
        return number(value, 3 + max(0, int(math.log10(abs(value) / spread + SLACK))))


def round_step(least: float) -> float:
    decade = 10.0 ** math.floor(math.log10(least))
    return next(factor * decade for factor in (1, 2, 5, 10) if factor * decade >= least * (1 - SLACK))


def round_levels(low: float, high: float, most: int) -> tuple[Tick, ...]:
    """Round numbers with their labels, for the contours of a map or a scale that a view draws itself."""
    step = round_step((high - low) / max(most, 2))
    values = (step * np.arange(math.ceil(low / step), math.floor(high / step) + 1.0)).tolist()
    return tuple(zip(values, tick_texts(values, step), strict=True))


def tick_texts(values: Sequence[float], step: float) -> list[str]:
    """Tick labels with as many digits as it takes to tell them apart, even for timestamps."""
    decade = math.floor(math.log10(step) + SLACK)
    digits = 1 + int(math.log10(max([step, *map(abs, values)])) - decade)
    values = [round(value / step) * step + 0.0 for value in values]
    has_plain_ones = decade == 5 and any(0 < abs(value) < 1e6 for value in values)  # 500000 must not stand beside 10⁶
    if -4 <= decade < 5 or has_plain_ones or (digits > 4 and -9 < decade < 13):
        return [f"{value:.{max(0, -decade)}f}".replace("-", "−") for value in values]
    return [number(value, min(digits + 1, 17)) for value in values]

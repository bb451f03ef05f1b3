"""Numbers in words and phrases: intervals, shares and counts."""

import math

from linviz.core.notation import number as number


def interval(low: float, high: float) -> str:
    """A narrow one gets more digits, so that its ends differ."""
    if not math.isfinite(high - low):
        return "–"
    narrowness = abs(low + high) / 2 / (high - low) if high > low else 0.0
    digits = 3 + min(int(math.log10(max(2 * narrowness, 1))), 9)
    return f"{number(low, digits)} to {number(high, digits)}"


def percent(share: float) -> str:
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(clauses: list[str], most: int = 3) -> str:
    shown = "; ".join(clauses[:most])
    return f"{shown}; and {len(clauses) - most:,} more" if len(clauses) > most else shown

"""Formats numbers for display."""

import math

SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
FULL_DIGITS = 12


def number(value: float | None, digits: int = 3) -> str:
    """Round to significant digits, with a true minus sign. Very large and small values use a power of ten."""
    if value is None or math.isnan(value):
        return "undefined"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    mantissa, exponent = f"{value + 0.0:.{digits - 1}e}".split("e")
    if -4 < int(exponent) < max(6, digits):
        text = f"{value + 0.0:.{max(digits - 1 - int(exponent), 0)}f}"
        return (text.rstrip("0").rstrip(".") if "." in text else text).replace("-", "−")
    mantissa = (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa).replace("-", "−")
    return f"{mantissa}×{power_of_ten(int(exponent))}".removeprefix("1×")


def full_number(value: float) -> str:
    """Format a setting or a limit without rounding away the digits that it was given."""
    digits = f"{abs(value):.{FULL_DIGITS - 1}e}".partition("e")[0].replace(".", "").rstrip("0")
    return number(value, max(len(digits), 3))


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(SUPERSCRIPTS)


def interval(low: float, high: float) -> str:
    """Format an interval, with enough digits for its two ends to differ."""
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

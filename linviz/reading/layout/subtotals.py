"""Find subtotals that bear only their group's name, as in a compact pivot table. The arithmetic must prove them."""

from collections import defaultdict

import numpy as np

from linviz.core.arrays import Mask, Vector

SUM_TOLERANCE = 2e-3
"""A relative tolerance, since the cells are rounded."""
MAX_NESTING = 3
FEWEST_DIGITS = 6
"""At least this many digits of the subtotals must match. Fewer can match by chance, as in 3, 1, 2, 5, 1, 4."""
MAX_EXTRA_SINGLETONS = 3
"""Groups of one row may outnumber the others by this many. Beyond that, the column merely repeats its values."""


def outline_totals(numbers: list[Vector]) -> Mask:
    """The subtotals, if the whole table falls into groups that each have one above them, or each below."""
    for direction in (1, -1):
        for depth in range(MAX_NESTING, 0, -1):
            if (found := _nested([np.nan_to_num(values[::direction]) for values in numbers], depth)).any():
                return found[::direction]
    return np.zeros(len(numbers[0]), bool)


def _nested(numbers: list[Vector], depth: int) -> Mask:
    """Find the subtotals of `depth` nested levels, starting with the outermost."""
    found = np.zeros(len(numbers[0]), bool)
    for level in range(depth, 0, -1):
        rows = np.flatnonzero(~found)
        digits = defaultdict[tuple[int, ...], list[int]](list)
        for values in numbers:
            if len(heads := _group_starts(values[rows], level)) > 1:
                sums = values[rows][np.compress(np.diff([*heads, len(rows)]) > level + 1, heads)]
                digits[heads].append(sum(map(_digits, sums)))
        heads = max(digits, key=lambda heads: sum(digits[heads]), default=())
        # The other columns may hold averages or shares.
        if sum(digits[heads]) < FEWEST_DIGITS or 2 * len(digits[heads]) < len(numbers):
            return np.zeros_like(found)
        found[rows[list(heads)]] = True
    return found


def _group_starts(values: Vector, level: int) -> tuple[int, ...]:
    """The first row of each group, or nothing. Every level below a subtotal adds up to it once."""
    heads: list[int] = []
    row = extra_singletons = 0
    while row < len(values):
        with np.errstate(all="ignore"):
            relative_error = np.abs(values[row + 1 :].cumsum() / (level * values[row]) - 1)
        if not np.any(relative_error <= SUM_TOLERANCE) or extra_singletons > MAX_EXTRA_SINGLETONS:
            return ()
        size = int(np.flatnonzero(relative_error == np.nanmin(relative_error))[0]) + 1
        while size < len(relative_error) and values[row + size + 1] == 0:
            size += 1
        heads.append(row)
        extra_singletons += 1 if size <= level else -1
        row += size + 1
    return tuple(heads)


def _digits(value: float) -> int:
    """The number of significant digits, up to the three that the tolerance checks."""
    return len(f"{abs(value):.2e}"[:4].replace(".", "").rstrip("0"))

"""The choices in the drop-down lists that build a row filter."""

from functools import lru_cache

import numpy as np

from linviz.scene.formulas.syntax import Chain, Text, number_text, parse, quoted_name, written
from linviz.scene.tables.table import Column
from linviz.views.axes import round_step

MOST_LEVELS = 1000
MOST_VALUES = 100
"""A column with more distinct numbers offers round ones."""
EQUALITIES = [("==", "is"), ("!=", "is not")]
ORDERINGS = [("<", "below"), ("<=", "at most"), (">=", "at least"), (">", "above")]


def comparisons_for(column: Column | None) -> list[tuple[str, str]]:
    """Pairs of sign and title, the likeliest first."""
    return EQUALITIES if column is None or column.kind == "text" else ORDERINGS + EQUALITIES


@lru_cache(maxsize=2)
def values_for(column: Column) -> list[tuple[str, str]]:
    """Pairs of a value in the rule's syntax and its title."""
    if column.kind == "text":
        return [(written(Text(level)), level) for level in column.in_order(column.levels)[:MOST_LEVELS]]
    values = np.unique(column.values[~np.isnan(column.values)])
    if len(values) > MOST_VALUES:
        step = max(round_step(float(np.ptp(values)) / MOST_VALUES), float(column.kind == "date"))
        multiples = np.arange(np.ceil(values[0] / step), np.floor(values[-1] / step) + 1)
        values = np.array([float(f"{multiple * step:.15g}") for multiple in multiples])
    if column.kind == "date":
        return [(written(Text(text)), text) for text in map(column.text, values)]
    return [(text, text) for text in map(number_text, values)]


def clause(name: str, comparison: str, value: str) -> str:
    return f"{quoted_name(name)} {comparison} {value}"


def joined(rule: str, joint: str, condition: str) -> str:
    """`joint` is & or |, and applies to the whole rule."""
    return written(Chain(parse(rule), ((joint, parse(condition)),))) if rule else condition

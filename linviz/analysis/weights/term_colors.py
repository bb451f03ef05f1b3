"""Which color each term has. It follows from the term and the table, so every view and model agrees."""

import unicodedata
import zlib

from linviz.analysis.fitting.training import training
from linviz.base.pacing import checkpoint
from linviz.core.design.features import Expansion
from linviz.jobs.job import analysis
from linviz.jobs.requests import Sample

TERM_COLORS = 20
"""Each theme has this many term colors."""
MOST_LEVELS = 12
"""A text column with more, such as one of names, is seldom a feature, and reserves no colors."""


@analysis
def term_colors(sample: Sample, expansion: Expansion) -> tuple[str, ...]:
    """For each column of the design.

    A column of the table keeps its color, used or not. A term takes another than its usual one only if an earlier term
    has that, and some are still free.
    """
    features = training(sample, expansion).features
    checkpoint(4000.0 * len(features.term_scaling.scale))
    names = features.names()
    places = {name: place for place, name in enumerate(_plain_terms(sample))}
    slots: dict[str, int] = {}
    for name in sorted(names, key=lambda name: name not in places):
        slot = _usual_slot(name, places) % TERM_COLORS
        while len(slots) < TERM_COLORS and slot in slots.values():
            slot = (slot + 1) % TERM_COLORS
        slots[name] = slot
    return (*["muted"] * expansion.has_ones, *(f"term{slots[name]}" for name in names))


def _usual_slot(name: str, places: dict[str, int]) -> int:
    """The table's columns come first, then their squares, and so on. Any other term goes by its name."""
    if name in places:
        return places[name]
    if (base := name.rstrip("⁰¹²³⁴⁵⁶⁷⁸⁹")) in places:
        return places[base] + len(places) * (int(unicodedata.normalize("NFKC", name[len(base) :])) - 1)
    return zlib.crc32(name.encode(errors="replace"))


def _plain_terms(sample: Sample) -> list[str]:
    """The terms of a degree-1 model on every column of the table."""
    terms = []
    for column in sample.table.columns:
        if column.name != sample.columns.target and len(column.levels) <= MOST_LEVELS:
            is_text = column.kind == "text"
            terms += [f"{column.name}={level}" for level in column.levels[1:]] if is_text else [column.name]
    return terms

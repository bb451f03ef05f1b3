"""Take dates and times apart, many at once.

Cells that differ only in their digits share a layout, such as 00/00/0000 00:00. A million timestamps have a few
layouts, so each layout is matched once, and numpy reads the digits of all its cells.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Mask, Vector
from linviz.reading.cells.numbers import HASH

ZEROED = str.maketrans("123456789", "0" * 9)
LONGEST = 60
"""No date is spelled with more characters, weekday and zone included."""

Parts: TypeAlias = defaultdict[str, Vector]
"""For each named group of a pattern, its value in every cell; NaN where a cell has no such part."""


@dataclass(frozen=True)
class Grammar:
    patterns: Sequence[re.Pattern[str]]
    """Each pattern must treat all digits alike."""
    words: Mapping[str, float]
    """The values of parts that are not digits, in lower case. Any other such part counts as 1."""

    def match(self, cell: str) -> re.Match[str] | None:
        if len(cell) > LONGEST or HASH.match(cell):
            return None
        return next(filter(None, (pattern.fullmatch(cell) for pattern in self.patterns)), None)

    def parts(self, cells: list[str]) -> Parts:
        parts: Parts = defaultdict(lambda: np.full(len(cells), np.nan))
        layouts = defaultdict[str, int](count().__next__)
        zeroed = "\0".join(cells).translate(ZEROED).split("\0")
        codes = np.fromiter(map(layouts.__getitem__, zeroed), np.intp, len(cells))
        order = codes.argsort(kind="stable")
        starts = np.searchsorted(codes[order], np.arange(len(layouts) + 1))
        spellings = np.array(cells, object)
        for layout, code in layouts.items():
            if code % 10_000 == 0:
                checkpoint()
            if "0" not in layout or not (match := self.match(layout)):
                continue
            alike = order[starts[code] : starts[code + 1]]
            joined = "".join(spellings[alike].tolist()).encode("ascii", "replace")
            characters = np.frombuffer(joined, np.uint8).reshape(len(alike), len(layout))
            for name, text in match.groupdict("").items():
                if "0" in text:
                    parts[name][alike] = _number(characters[:, slice(*match.span(name))], text)
                elif text:
                    parts[name][alike] = self.words.get(text.lower(), 1)
        parts.default_factory = lambda: np.broadcast_to(np.nan, len(cells))  # a part that no cell has takes no memory
        return parts


def has(part: Vector) -> Mask:
    return ~np.isnan(part)


def coalesce(*parts: Vector | float) -> Vector:
    """For each cell, the first of these values that is not NaN."""
    chosen = np.asarray(parts[0], float)
    for part in parts[1:]:
        chosen = np.where(np.isnan(chosen), part, chosen)
    return chosen


def _number(characters: NDArray[np.uint8], layout: str) -> Vector:
    """One number for each row of characters, which are laid out as 00 or 00.000."""
    places = [place for place, character in enumerate(layout) if character == "0"]
    whole = np.zeros(len(characters))
    for place in places:
        whole = 10 * whole + (characters[:, place] - ord("0"))
    decimals = len(layout.replace(",", ".").partition(".")[2])
    return whole / 10.0**decimals

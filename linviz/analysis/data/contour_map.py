"""A regression over two inputs as a relief map: bands of like prediction, and the contours between them."""

from itertools import pairwise
from typing import NamedTuple

import contourpy
import numpy as np

from linviz.analysis.data.slices import RowPositions, Slice, contour_lines, joined, surface
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix
from linviz.jobs.job import Job, analysis
from linviz.scene.tables.generators import Limits

HIGHEST = 1e150
"""Wild heights are cut here, so that interpolating between them cannot overflow."""
BEYOND = 1e200
"""The outer edge of the first and last bands, which no height reaches."""
LIFT = 1e-9
"""Of the levels' range. Rounding must not break a flat fit that lies exactly on a level into islands."""


class ContourMap(NamedTuple):
    """Points of polygons and polylines, which rows of NaN separate."""

    bands: list[Matrix]
    """Below the first level, between each two, and above the last."""
    contours: list[Matrix]


@analysis
def contour_map(source: Job, at: Slice, limits: Limits, aspect: float, levels: tuple[float, ...]) -> ContourMap:
    x, y, heights = surface(source, at, limits, aspect)
    checkpoint(30.0 * heights.size * len(levels))
    heights = np.nan_to_num(heights).clip(-HIGHEST, HIGHEST) + LIFT * (levels[-1] - levels[0])
    filler = contourpy.contour_generator(x, y, heights, fill_type="OuterOffset")
    bands = []
    for low, high in pairwise((-BEYOND, *levels, BEYOND)):
        polygons = zip(*filler.filled(low, high), strict=True)
        bands.append(joined([ring for points, starts in polygons for ring in np.split(points, starts[1:-1])]))
    return ContourMap(bands, [contour_lines(x, y, heights, level) for level in levels])


@analysis
def by_band(placer: Job, levels: tuple[float, ...]) -> RowPositions:
    """With the index of the band that each row's target lies in as its target."""
    placed: RowPositions = placer.result()
    return placed._replace(target=np.searchsorted(levels, placed.target, side="right").astype(float))

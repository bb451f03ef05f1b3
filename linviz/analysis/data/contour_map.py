"""The contour lines and filled bands of a regression on two inputs."""

from itertools import pairwise
from typing import NamedTuple

import contourpy
import numpy as np

from linviz.analysis.data.slices import RowPositions, Slice, contour_lines, joined, surface
from linviz.base.pacing import checkpoint
from linviz.core.arrays import Matrix
from linviz.jobs.job import Job, analysis
from linviz.scene.tables.generators import Limits

MAX_HEIGHT = 1e150
"""Predictions are clipped to this, so that interpolating between them cannot overflow."""
OUTER_LEVEL = 1e200
"""The outer edge of the first and last bands, which no height reaches."""
TIE_BREAK = 1e-9
"""A share of the levels' range, added so that rounding cannot break up a flat fit that lies on a level."""


class ContourMap(NamedTuple):
    """Points of polygons and polylines, which rows of NaN separate."""

    bands: list[Matrix]
    """Below the first level, between each two, and above the last."""
    contours: list[Matrix]


@analysis
def contour_map(source: Job, at: Slice, limits: Limits, aspect: float, levels: tuple[float, ...]) -> ContourMap:
    x, y, heights = surface(source, at, limits, aspect)
    checkpoint(30.0 * heights.size * len(levels))
    heights = np.nan_to_num(heights).clip(-MAX_HEIGHT, MAX_HEIGHT) + TIE_BREAK * (levels[-1] - levels[0])
    filler = contourpy.contour_generator(x, y, heights, fill_type="OuterOffset")
    bands = []
    for low, high in pairwise((-OUTER_LEVEL, *levels, OUTER_LEVEL)):
        polygons = zip(*filler.filled(low, high), strict=True)
        bands.append(joined([ring for points, starts in polygons for ring in np.split(points, starts[1:-1])]))
    return ContourMap(bands, [contour_lines(x, y, heights, level) for level in levels])


@analysis
def by_band(placer: Job, levels: tuple[float, ...]) -> RowPositions:
    """The rows' positions, with each target replaced by the index of its band."""
    placed: RowPositions = placer.result()
    return placed._replace(target=np.searchsorted(levels, placed.target, side="right").astype(float))

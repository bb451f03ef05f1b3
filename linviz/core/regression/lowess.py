"""A smooth curve through scattered points."""

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.core.arrays import Vector

SPAN = 2 / 3
"""The share of the points that each local line is fitted to."""
NO_SPREAD = 1e-12
"""Of the squared width of a window. Points that spread less than this share one x, and say nothing about a slope."""


def lowess(x: Vector, y: Vector, at: Vector) -> Vector:
    """At each place, the height of a line fitted to the nearest points with tricube weights.

    See Cleveland (1979), “Robust locally weighted regression and smoothing scatterplots”. This is its first pass.
    """
    checkpoint(40.0 * len(x) * len(at))
    offsets = x - at[:, None]
    distances, nearest = np.abs(offsets), max(int(SPAN * len(x)), 1) - 1
    widths = np.partition(distances, nearest, axis=1)[:, nearest, None]
    offsets /= np.where(widths > 0, widths, 1.0)
    closeness = np.where(distances < widths, 1 - np.abs(offsets * offsets * offsets), 0.0)
    weights = closeness * closeness * closeness
    # Where x repeats, all of the nearest points may lie on the window's edge. They then count alike.
    weights = np.where(weights.any(axis=1, keepdims=True), weights, distances <= widths)
    weights /= weights.sum(axis=1, keepdims=True)
    middle = np.sum(weights * offsets, axis=1)
    offsets -= middle[:, None]
    spread = np.sum(weights * offsets * offsets, axis=1)
    slopes = (weights * offsets) @ y / np.where(spread > NO_SPREAD, spread, np.inf)
    return np.asarray(weights @ y - slopes * middle)

"""Grids and crowds of points as arrays of colors, the lowest row first."""

from typing import TypeAlias

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from linviz.core.arrays import Vector
from linviz.gui.theme import Theme
from linviz.views.marks import ColorBar, Heat, Shade

Bytes: TypeAlias = NDArray[np.uint8]
PALETTES = {
    "diverging": pg.ColorMap(None, [(5, 70, 130), (110, 175, 220), (248, 248, 248), (240, 160, 100), (160, 55, 0)]),
    "sequential": pg.ColorMap(None, [(252, 250, 215), (170, 220, 190), (75, 165, 195), (40, 90, 160), (25, 35, 85)]),
    "gray": pg.ColorMap(None, [(0, 0, 0), (255, 255, 255)]),
}
CROWD_OPACITY = (0.3, 0.9)
"""The opacity of a pixel with one point, and of the densest pixel."""


def color_map(bar: ColorBar, theme: Theme) -> pg.ColorMap:
    if isinstance(bar.palette, str):
        return PALETTES[bar.palette]
    edges = np.repeat(np.linspace(0, 1, len(bar.palette) + 1), 2)[1:-1]
    return pg.ColorMap(edges, [theme.color(*tint) for tint in bar.palette for _ in range(2)])


def shade_colors(shade: Shade, theme: Theme) -> Bytes:
    table = np.array([theme.color(slot).getRgb() for slot in range(len(theme.classes))], dtype=np.uint8)
    rgba: Bytes = table[shade.slots % len(table)]
    rgba[..., 3] = 255 * theme.tint * shade.alpha * np.nan_to_num(shade.strength).clip(0, 1) * (shade.slots >= 0)
    return rgba


def heat_colors(heat: Heat) -> Bytes:
    values = np.asarray(heat.values, dtype=float)
    shares = np.nan_to_num((values - heat.low) / (heat.high - heat.low or 1)).clip(0, 1)
    if values.ndim == 3:
        return np.asarray(255 * shares, dtype=np.uint8)
    rgba: Bytes = PALETTES[heat.palette].map(shares)
    rgba[..., 3] = 255 * heat.alpha * ~np.isnan(values)
    return rgba


def crowd_counts(across: Vector, up: Vector, width: int, height: int, color: QColor) -> tuple[Bytes, Bytes]:
    """Each point darkens the pixel that it falls in and its neighbors. Returns the counts, and a color for each."""
    cells = (up * height).astype(np.intp).clip(0, height - 1) * width + (across * width).astype(np.intp).clip(
        0, width - 1
    )
    counts = np.bincount(cells, minlength=width * height).astype(np.uint16).reshape(height, width)
    counts[1:] += counts[:-1].copy()
    counts[:, 1:] += counts[:, :-1].copy()
    # On a log scale, so that a lone point shows and the thick of the crowd is no flat blot.
    density = np.log(np.arange(1, 256)) / np.log(np.clip(counts.max(), 2, 255))
    table = np.full((256, 4), color.getRgb(), dtype=np.uint8)
    table[:, 3] = 255 * np.append(0, np.interp(density, (0, 1), CROWD_OPACITY))
    return np.minimum(counts, 255).astype(np.uint8), table

"""Grids and crowds of points as images."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage

from linviz.core.arrays import Array, Vector
from linviz.gui.theme import Theme
from linviz.views.marks import Heat, Shade

RAMP = np.linspace(0, 1, 256)
DIVERGING = np.array([(5, 70, 130), (110, 175, 220), (248, 248, 248), (240, 160, 100), (160, 55, 0)])


def _image(rgba: NDArray[np.uint8]) -> QImage:
    """From rows that run from the top."""
    rgba = np.ascontiguousarray(rgba)
    image = QImage(rgba.data, rgba.shape[1], rgba.shape[0], 4 * rgba.shape[1], QImage.Format.Format_RGBA8888)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def _rgb(color: QColor) -> tuple[int, int, int]:
    return color.red(), color.green(), color.blue()


def shade_image(shade: Shade, theme: Theme) -> QImage:
    table = np.array([(*_rgb(theme.color(slot)), 0) for slot in range(len(theme.classes))], dtype=np.uint8)
    rgba = table[shade.slots % len(table)]
    rgba[..., 3] = 255 * theme.tint * shade.alpha * np.nan_to_num(shade.strength).clip(0, 1) * (shade.slots >= 0)
    return _image(rgba[::-1])


@cache
def _palette(name: str) -> Array:
    stops = DIVERGING if name == "diverging" else np.array([(0, 0, 0), (255, 255, 255)])
    return np.column_stack([np.interp(RAMP, np.linspace(0, 1, len(stops)), channel) for channel in stops.T])


def heat_image(heat: Heat) -> QImage:
    values = np.asarray(heat.values, dtype=float)
    levels = (255 * np.nan_to_num((values - heat.low) / (heat.high - heat.low or 1)).clip(0, 1)).astype(np.uint8)
    rgba = np.empty((*values.shape[:2], 4), dtype=np.uint8)
    rgba[..., :3] = levels if values.ndim == 3 else _palette(heat.palette)[levels]
    rgba[..., 3] = 255 * heat.alpha * (1 if values.ndim == 3 else ~np.isnan(values))
    return _image(rgba[::-1])


def crowd_image(x: Vector, y: Vector, width: int, height: int, color: QColor) -> QImage:
    """Each point darkens the pixel that it falls in and its neighbors, so that density stays visible."""
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    cells = y[inside].astype(np.intp) * width + x[inside].astype(np.intp)
    counts = np.bincount(cells, minlength=width * height).astype(np.uint16).reshape(height, width)
    counts[1:] += counts[:-1].copy()
    counts[:, 1:] += counts[:, :-1].copy()
    each = np.clip(25_000 / max(len(cells), 1), 0.12, 0.7) * color.alphaF()
    alphas = np.append(0, np.maximum(1 - (1 - each) ** np.arange(1, 64), 0.3 * color.alphaF()))
    shades = np.ascontiguousarray(np.minimum(counts, 63), dtype=np.uint8)
    image = QImage(shades.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable([QColor(*_rgb(color), round(255 * alpha)).rgba() for alpha in alphas])
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)

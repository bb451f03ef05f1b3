"""Many quads, each of its own color, which pyqtgraph would need an item apiece for."""

from functools import lru_cache
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPolygonF

from linviz.gui.plots.projection import Projection
from linviz.views.marks import Facets

HEIGHTS = pg.ColorMap(None, [(72, 50, 130), (50, 105, 145), (35, 155, 140), (95, 200, 100), (205, 225, 50)])
OVERLAP = 0.8
"""Quads overlap by this many pixels, since antialiased edges that only touch leave a seam."""


@lru_cache(maxsize=4096)
def _brush(red: int, green: int, blue: int, alpha: float) -> QBrush:
    return QBrush(QColor(red, green, blue, round(255 * alpha)))


class FacetsItem(pg.GraphicsObject):
    _room = QRectF()

    def show_mark(self, facets: Facets, on: Projection) -> None:
        across, down = on.pixels(facets.x, facets.y)
        self._is_opaque = facets.alpha == 1
        corners = _grown(across + 1j * down) if self._is_opaque else across + 1j * down
        tint = np.array(on.style.theme.color(facets.color).getRgb())
        colors = (tint if facets.levels is None else HEIGHTS.map(facets.levels))[..., :3] * facets.light[:, None]
        each = zip(corners.real.tolist(), corners.imag.tolist(), colors.astype(int).tolist(), strict=True)
        self.quads = [(QPolygonF(list(map(QPointF, x, y))), _brush(*color, facets.alpha)) for x, y, color in each]
        self.prepareGeometryChange()
        self._room = QRectF(on.rect)
        self.setTransform(on.transform.inverted()[0])
        self.update()

    def boundingRect(self) -> QRectF:
        return self._room

    def paint(self, painter: QPainter, *_: Any) -> None:
        # Translucent quads cannot overlap unseen, but without antialiasing they share no pixel and leave none out.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, self._is_opaque)
        painter.setPen(Qt.PenStyle.NoPen)
        for quad, brush in self.quads:
            painter.setBrush(brush)
            painter.drawPolygon(quad)


def _grown(corners: Any) -> Any:
    """Each corner, as a complex number, moves outward along both of the quad's own directions."""
    a, b, c, d = corners.T
    along, across = (side / np.maximum(np.abs(side), 1e-9) for side in (b + c - a - d, c + d - a - b))
    return corners + OVERLAP * (np.outer(along, [-1, 1, 1, -1]) + np.outer(across, [-1, -1, 1, 1]))

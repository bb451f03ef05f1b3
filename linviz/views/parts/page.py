"""For views that are laid out like a page, in pixels from the top left, whatever range their hidden axes have."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from linviz.core.arrays import Vector
from linviz.scene.tables.generators import Limits
from linviz.views.marks import Boxes, Color, Text
from linviz.views.parts.captions import shortened
from linviz.views.view import Viewport

CHARACTER = 7.3
"""The width of an average character at size 1, in pixels."""


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def columns(self, count: int, gap: float) -> list["Box"]:
        width = (self.width - gap * (count - 1)) / count
        return [self._replace(left=self.left + index * (width + gap), width=width) for index in range(count)]

    def rows(self, count: int, gap: float) -> list["Box"]:
        height = (self.height - gap * (count - 1)) / count
        return [self._replace(top=self.top + index * (height + gap), height=height) for index in range(count)]

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Box":
        return Box(
            self.left + left, self.top + top, max(self.width - left - right, 1), max(self.height - top - bottom, 1)
        )


class Page(NamedTuple):
    viewport: Viewport

    @property
    def box(self) -> Box:
        return Box(0, 0, self.viewport.width, self.viewport.height).inset(4, 4, 4, 4)

    def at(self, x: ArrayLike, y: ArrayLike) -> tuple[Vector, Vector]:
        """Convert pixels to axis units."""
        left, right, bottom, top = self.viewport.limits
        across, down = np.asarray(x) / self.viewport.width, np.asarray(y) / self.viewport.height
        return left + (right - left) * across, top - (top - bottom) * down

    def limits(self, box: Box) -> Limits:
        (left, right), (bottom, top) = self.at((box.left, box.right), (box.bottom, box.top))
        return left, right, bottom, top

    def fill(self, box: Box, color: Color, alpha: float = 1.0) -> Boxes:
        return Boxes(*self.limits(box), color=color, alpha=alpha)

    def text(
        self, x: float, y: float, text: str, align: float, size: float, color: Color = "ink", bold: bool = False
    ) -> Text:
        """Centered on y. An `align` of 0 starts it at x, and 1 ends it there."""
        across, up = map(float, self.at(x, y))
        return Text(across, up, text, (align, 0.5), bold=bold, size=size, tidy=False, color=color)


def fitting(room: float, size: float, *wordings: str) -> str:
    """The first wording that fits so many pixels, or else the last, cut short."""
    most = max(int(room / (CHARACTER * size)), 2)
    return next((wording for wording in wordings if len(wording) <= most), shortened(wordings[-1], most))

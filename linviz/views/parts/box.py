"""A rotatable 3D box of axes: its far walls, its ticks, and the projection of points inside it."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from linviz.core.arrays import Array, Matrix, Vector
from linviz.views.axes import Axis, Tick, round_levels
from linviz.views.marks import Color, Facets, Line, Mark, Text
from linviz.views.parts.camera import Angles, Camera
from linviz.views.parts.captions import shortened
from linviz.views.view import Context, Frame

BOX = "box"
"""The key of a frame whose coordinates are those of a projection, and mean nothing from one scene to the next."""
SIDES = np.array([1.0, 1.0, 0.72])
LIGHT = np.array([-0.45, 0.55, 0.7])
"""From the viewer's upper left: across, up, and out of the screen."""
TOP = 0.6
"""How far up from its middle the box may reach in the plot."""
PIXELS_PER_TICK = 42
SMALL_PLOT = 300
"""Below so many pixels high, the type is smaller."""
NARROW_PLOT, LONG_NAME = 380, 6
"""In a narrower plot, or with more letters, the vertical axis's name goes above it rather than beside it."""
EDGE_ON = 0.12
"""An axis that is foreshortened below this share has no room for ticks."""


def box_frame(title: str) -> Frame:
    return Frame(title, Axis.hidden(-0.92, 0.92), Axis.hidden(-0.74, TOP + 0.02), key=BOX, equal=True)


class Box:
    """Points are in the axes' units, with their three coordinates along the last axis of an array.

    `extent` is the share of its length that each axis has. Near 0, the box is pressed flat against that axis's low end.
    """

    def __init__(
        self, context: Context, angles: Angles, axes: Sequence[Axis], extent: Sequence[float] = (1, 1, 1)
    ) -> None:
        self._extent = np.maximum(extent, 1e-9)
        self._angles, self._axes, self._viewport = angles, axes, context.viewport
        self.low, self.high = np.array([(axis.low, axis.high) for axis in axes]).T
        self._camera = Camera(context.scene, angles)
        # It is as large as fits at this tilt, whatever the turn, so that it does not pulse while it is turned.
        upright = abs(self._camera.screen[1, 2])
        self._sides = SIDES * min(2 * TOP / (upright * SIDES[2] + np.sqrt(2 * max(1 - upright**2, 0))), 1.0)

    def _scaled(self, points: Array) -> Array:
        return np.asarray(((points - self.low) / (self.high - self.low) * self._extent - 0.5) * self._sides)

    def project(self, points: Array) -> tuple[Array, Array]:
        return self._camera.project(self._scaled(points))

    @property
    def toward(self) -> Vector:
        """The direction to the viewer, in the axes' units."""
        return np.asarray(self._camera.toward / SIDES / self._extent * (self.high - self.low))

    def exits(self, points: Matrix) -> Matrix:
        """Where the line of sight from each point leaves the box."""
        toward = self.toward
        with np.errstate(divide="ignore", invalid="ignore"):
            distances = np.where(toward == 0, np.inf, (np.where(toward > 0, self.high, self.low) - points) / toward)
        return np.asarray(points + distances.min(axis=1, keepdims=True).clip(min=0) * toward)

    def trimmed(self, mesh: Array) -> Array:
        """A grid without what lies above or below the box, which becomes NaN.

        A point just outside slides along the grid to where the surface leaves the box, so that the cut is smooth.
        """
        levels = mesh[..., 2:].clip(self.low[2], self.high[2])
        inside = np.where(levels == mesh[..., 2:], mesh, np.nan)
        around, trimmed = np.pad(inside, ((1, 1), (1, 1), (0, 0)), constant_values=np.nan), inside
        for row, column in ((0, 1), (2, 1), (1, 0), (1, 2), (0, 0), (0, 2), (2, 0), (2, 2)):
            step = around[row : row + mesh.shape[0], column : column + mesh.shape[1]] - mesh
            crossing = mesh + step * (levels - mesh[..., 2:]) / step[..., 2:]
            trimmed = np.where(np.isnan(trimmed), crossing, trimmed)
        return trimmed

    def polylines(self, lines: Array) -> tuple[Vector, Vector]:
        """The x and y of equally long lines, one along each entry of the first axis."""
        x, y = self.project(np.pad(lines, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan))
        return x.ravel(), y.ravel()

    def facets(self, mesh: Array, fill: Color | Literal["height"], alpha: float = 1.0) -> Facets:
        """A grid of points as quads, each lit by Lambert's law and sorted for the painter's algorithm."""
        grid, camera = self._scaled(mesh), self._camera
        quads = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2).reshape(-1, 4, 3)
        quads = quads[np.isfinite(quads).all(axis=(1, 2))]
        quads = quads[np.argsort(quads.mean(axis=1) @ camera.toward)]
        normals = np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1])
        normals *= np.sign(normals @ camera.toward)[:, None]  # the side that is seen
        light = LIGHT @ np.vstack([camera.screen, camera.toward])
        lit = (normals @ light / np.maximum(np.linalg.norm(normals, axis=1), 1e-300)).clip(0, 1)
        x, y = camera.project(quads)
        if fill == "height":
            return Facets(x, y, 0.62 + 0.38 * lit, quads[..., 2].mean(axis=1) / self._sides[2] + 0.5, alpha=alpha)
        return Facets(x, y, 0.7 + 0.3 * lit, color=fill, alpha=alpha)

    def walls(self) -> Iterator[Mark]:
        """The three far walls as one curve of pairs, with the ticks and names of the axes, and the drag that turns."""
        yield self._angles.backdrop
        is_high_near = self._camera.toward > 0
        near, far = np.where(is_high_near, self.high, self.low), np.where(is_high_near, self.low, self.high)
        ticks, lines = [self._ticks(along) for along in range(3)], []
        for along in range(3):
            for value in (self.low[along], self.high[along], *(value for value, _ in ticks[along])):
                for across in {0, 1, 2} - {along}:
                    line = np.array([far, far])
                    line[:, along], line[1, across] = value, near[across]
                    lines.append(line)
        yield Line(*self.polylines(np.array(lines)), 1.0, color="muted", alpha=0.3)
        # The level axes run along the near edges of the floor, and the upright along the leftmost edge of a wall.
        uprights = np.array([[near[0], far[1], far[2]], [far[0], near[1], far[2]]])
        edges = uprights[1], uprights[0], uprights[self.project(uprights)[0].argmin()]
        for along, edge in enumerate(edges):
            yield from self._scale(along, edge, ticks[along])

    def _ticks(self, along: int) -> tuple[Tick, ...]:
        axis, viewport = self._axes[along], self._viewport
        seen = float(np.linalg.norm(self._camera.screen[:, along]) * self._extent[along])
        if seen < EDGE_ON:
            return ()
        pixels = seen * self._sides[along] * viewport.height / (viewport.y.high - viewport.y.low)
        ticks = round_levels(axis.low, axis.high, int(np.clip(pixels / PIXELS_PER_TICK + 1, 3, 7)))
        return tuple((value, axis.text(value)) for value, _ in ticks) if axis.is_dated else ticks

    def _scale(self, along: int, edge: Vector, ticks: Sequence[Tick]) -> Iterator[Mark]:
        """Labels stand off their edge at right angles, away from the middle of the box."""
        if not ticks:
            return
        places = np.tile(edge, (len(ticks) + 1, 1))
        places[:, along] = *(value for value, _ in ticks), (self.low[along] + self.high[along]) / 2
        (x, y), (run, rise) = self.project(places), self._camera.screen[:, along]
        outward = np.array([rise, -run]) / np.hypot(run, rise)
        right, up = (outward if outward @ (x[-1], y[-1]) > 0 else -outward).tolist()
        size = 0.8 if self._viewport.height < SMALL_PLOT else 1.0
        anchor = float(np.clip(0.5 - right, 0, 1)), float(np.clip(0.5 + up, 0, 1))
        widest = max(len(text) for _, text in ticks)
        room = size * (12 + abs(right) * 7 * widest + abs(up) * 14)
        name = shortened(self._axes[along].label, 22)
        if along == 2 and (self._viewport.width < NARROW_PLOT or len(name) > LONG_NAME):
            top_x, top_y = self.project(np.append(edge[:2], self.high[2]))
            yield Text(float(top_x), float(top_y), name, (0.8, 1), (0, -7), True, size)
        else:
            yield Text(x[-1], y[-1], name, anchor, (room * right, -room * up), True, size)
        for across, height, (_, text) in zip(x, y, ticks, strict=False):
            yield Text(across, height, text, anchor, (4 * right, -4 * up), size=0.9 * size, color="muted")

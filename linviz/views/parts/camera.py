"""An orthographic projection whose angles are view options, and the drag that rotates it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from linviz.catalog.parameters import Parameter
from linviz.core.arrays import Array, Vector
from linviz.scene.edits import set_option
from linviz.scene.scene import Scene
from linviz.views.marks import Backdrop, Grip
from linviz.views.view import option

DEGREES_PER_UNIT = 110.0


class Angles(NamedTuple):
    turn: Parameter[float]
    tilt: Parameter[float]

    @staticmethod
    def named(prefix: str, turn: float, tilt: float) -> "Angles":
        around = "Degrees around the upright. Dragging sideways changes it too."
        above = "Degrees above the level. Dragging up or down changes it too."
        return Angles(
            Parameter(f"{prefix}turn", "Turn", "linear", turn, around, -180, 180),
            Parameter(f"{prefix}tilt", "Tilt", "linear", tilt, above, -90, 90),
        )

    @property
    def backdrop(self) -> Backdrop:
        return Backdrop(self._dragged, "Drag to turn the picture.")

    def _dragged(self, scene: Scene, grip: Grip) -> Scene:
        if not (grip.dx or grip.dy):
            return scene
        turn = (option(scene, self.turn) + DEGREES_PER_UNIT * grip.dx + 180) % 360 - 180
        tilt = min(max(option(scene, self.tilt) - DEGREES_PER_UNIT * grip.dy, self.tilt.low), self.tilt.high)
        return set_option(set_option(scene, self.turn, round(turn, 1)), self.tilt, round(tilt, 1))


class Camera:
    def __init__(self, scene: Scene, angles: Angles, middle: ArrayLike = 0.0) -> None:
        turn, tilt = np.radians([option(scene, angles.turn), option(scene, angles.tilt)])
        right, away = np.array([np.cos(turn), -np.sin(turn), 0]), np.array([np.sin(turn), np.cos(turn), 0])
        self.screen = np.array([right, np.sin(tilt) * away + np.cos(tilt) * np.array([0, 0, 1])])
        self.toward: Vector = np.cross(*self.screen)
        """The direction to the viewer."""
        self._middle = np.asarray(middle)

    def __call__(self, *points: Vector) -> tuple[Vector, Vector]:
        return self.project(np.array(points))

    def project(self, points: Array) -> tuple[Array, Array]:
        """The x and y of points whose coordinates lie along the last axis."""
        flat = (points - self._middle) @ self.screen.T
        return flat[..., 0], flat[..., 1]

"""Reshapes a row of pixel columns into an image."""

import math
from typing import NamedTuple

from linviz.base.notices import Refusal
from linviz.catalog.parameters import Parameter
from linviz.core.arrays import Array, Vector
from linviz.scene.scene import Scene
from linviz.views.view import option

WIDTH: Parameter[int] = Parameter(
    "image-width",
    "Image width",
    "integer",
    0,
    "Pixels in a row of the image; auto guesses a square.",
    0,
    5000,
    slider=(0, 64),
    zero="auto",
)
CHANNELS: Parameter[str] = Parameter(
    "image-channels",
    "Pixels",
    "choice",
    "auto",
    "How the columns hold the image, row by row from the top.",
    choices=(("auto", "Guess"), ("gray", "Gray"), ("rgb", "RGB, pixel by pixel"), ("planes", "RGB, all the red first")),
)


class Shape(NamedTuple):
    height: int
    width: int
    channels: str

    def fold(self, pixels: Vector) -> Array:
        """Reshape the pixels into an image, bottom row first."""
        count = self.height * self.width
        if self.channels == "gray":
            return pixels[:count].reshape(self.height, self.width)[::-1]
        colors = pixels.reshape(3, count).T if self.channels == "planes" else pixels
        return colors.reshape(self.height, self.width, 3)[::-1]


def image_shape(scene: Scene, count: int) -> Shape:
    width, channels, known = option(scene, WIDTH), option(scene, CHANNELS), scene.data.image
    # For clusters and components, the column of labels may follow the pixels as one more feature.
    if known and not width and channels in ("auto", "gray") and count - known[0] * known[1] in (0, 1):
        return Shape(*known, "gray")
    if channels == "auto":
        channels = "rgb" if count == 3 * (width or math.isqrt(count // 3)) ** 2 else "gray"
    pixels = count / (1 if channels == "gray" else 3)
    across = width or math.isqrt(int(pixels))
    if not across or pixels % across or (not width and across**2 != pixels):
        kind = f"{'a gray' if channels == 'gray' else 'an RGB'} image"
        raise Refusal(
            f"{count:,} features do not make {kind} that is {f'{width} pixels wide' if width else 'square'}. "
            "Use every pixel column as a feature, and set the image's width in this view's options."
        )
    return Shape(int(pixels // across), across, channels)

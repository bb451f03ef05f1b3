"""The images that a lesson's pages hold, and their limits."""

import hashlib
import warnings
from io import BytesIO
from typing import TYPE_CHECKING

from linviz.base.notices import Refusal
from linviz.scene.scene import Image

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

MAX_BYTES = 20_000_000
MAX_PIXELS = 50_000_000
FORMATS = ("PNG", "JPEG", "GIF", "BMP")
"""Those that every browser shows too. SVG is not among them, since it can hold scripts and links."""


def check_image_size(size: int = 0, pixels: int = 0) -> None:
    if size > MAX_BYTES:
        raise Refusal(f"An image can have at most {MAX_BYTES // 10**6} MB.")
    if pixels > MAX_PIXELS:
        raise Refusal(f"An image can have at most {MAX_PIXELS // 10**6} million pixels.")


def opened_image(content: bytes) -> "ImageFile":
    """Check an image by its header, without decoding it."""
    import PIL.Image  # kept off the start

    check_image_size(len(content))
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow warns of sizes that are refused here anyway
            opened = PIL.Image.open(BytesIO(content), formats=FORMATS)
    except PIL.Image.DecompressionBombError:
        check_image_size(pixels=MAX_PIXELS + 1)
    except (OSError, ValueError):
        raise Refusal("An image must be a PNG, JPEG, GIF or BMP file.") from None
    check_image_size(pixels=opened.width * opened.height)
    return opened


def new_image(content: bytes) -> Image:
    """Named after its content, so that images from different lessons do not share a name."""
    opened_image(content)
    return Image(f"image-{hashlib.sha256(content).hexdigest()[:8]}", content)

"""Images beside the training images that vote on them."""

from collections.abc import Iterator

import numpy as np

from linviz.analysis.data.slices import input_names
from linviz.analysis.weights.images import MOST_NEIGHBORS, images_to_look_up, nearest_images
from linviz.catalog.parameters import Parameter
from linviz.views.marks import Heat, Line, Mark
from linviz.views.parts.page import Box, Page, fitting
from linviz.views.view import Context, Frame, Layer, Variant, model_of, option
from linviz.views.weights.image_shape import CHANNELS, WIDTH, image_shape

NEAREST: Parameter[bool] = Parameter(
    "nearest-images",
    "Nearest images",
    "switch",
    True,
    "Images beside those that vote on them; otherwise, the mistakes.",
)
FIRST: Parameter[int] = Parameter(
    "first-image", "From image", "integer", 1, "Leafs through the images that are looked up.", 1, slider=(1, 100)
)
LINE_HEIGHT = 62.0
MOST_LINES = 4
SMALLEST_PITCH = 34.0


def _frame(context: Context) -> Frame:
    name = images_to_look_up(context.request.sample, context.scene.display.test_revealed)[1]
    return Frame("Nearest images: each finds itself first" if name == "train" else f"Nearest to each {name} image")


def _looked_up(context: Context, count: int) -> list[float]:
    ids = images_to_look_up(context.request.sample, context.scene.display.test_revealed)[0]
    return [float(one) for one in np.roll(ids, 1 - option(context.scene, FIRST))[:count]]


def _tile(page: Page, box: Box, image: Heat, caption: str, agrees: bool, size: float, is_query: bool) -> Iterator[Mark]:
    left, right, bottom, top = image.limits
    yield image
    outline = [left, right, right, left, left], [bottom, bottom, top, top, bottom]
    yield Line(*outline, 1.0 if agrees else 3.0, color="faint" if agrees else "accent")
    text, color = fitting(1.15 * box.width + 8, 0.9 * size, caption), "ink" if agrees else "accent"
    yield page.text(box.left + box.width / 2, box.bottom + 9 * size, text, 0.5, size, color, is_query)


def _images(context: Context) -> Iterator[Mark]:
    shape, page = image_shape(context.scene, len(input_names(context.request.sample))), Page(context.viewport)
    size = float(np.clip(min(page.box.width / 420, page.box.height / 300), 0.9, 1.3))
    box, caption, aspect = page.box.inset(top=20 * size), 20 * size, shape.width / shape.height
    ids = _looked_up(context, int(np.clip(box.height / LINE_HEIGHT, 1, MOST_LINES)))
    lookups = [nearest_images(context.request, one) for one in ids]
    voters = max(lookup.gallery.total for lookup in lookups) - 1
    count = int(np.clip(box.width / SMALLEST_PITCH - 1.5, 1, min(voters, MOST_NEIGHBORS)))
    pitch = max(min(box.width / (count + 1.5), (box.height / len(ids) - caption) * aspect / 0.9), 8)
    left, width = box.left + max(box.width - pitch * (count + 1.5), 0) / 2, 0.9 * pitch
    cut = f"nearest {count} of {voters}"
    wordings = (f"{cut} training images", cut) if count < voters else ("training images, nearest first", "nearest")
    start, y = left + 1.5 * pitch, page.box.top + 8 * size
    heading = fitting(1.4 * pitch + 2 * (left - box.left), size, "true → answer", "image")
    yield page.text(max(left + width / 2, box.left + 3.6 * size * len(heading)), y, heading, 0.5, size, "muted")
    yield page.text(start + 4, y, fitting(box.right - start, size, *wordings), 0, size, "muted")
    for line, (gallery, agrees) in enumerate(lookups):
        top = box.top + line * (width / aspect + caption)
        for place, pixels in enumerate(gallery.pixels[: count + 1]):
            tile = Box(start + (place - 1) * pitch if place else left, top, width, width / aspect)
            image = Heat(shape.fold(pixels), page.limits(tile), gallery.low, gallery.high, "gray")
            yield from _tile(page, tile, image, gallery.captions[place], agrees[place], size, place == 0)


NEAREST_IMAGES = Variant(
    NEAREST,
    _frame,
    (Layer(_images),),
    lambda scene: scene.task == "classification" and model_of(scene).neighbors,
    lambda scene: [FIRST, WIDTH, CHANNELS],
)

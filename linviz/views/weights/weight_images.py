"""For a table of pixels: the weights as pictures, and the pictures that a classifier gets wrong."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from linviz.analysis.data.slices import input_names
from linviz.analysis.weights.images import (
    Gallery,
    center_images,
    class_means,
    component_images,
    misclassified,
    templates,
)
from linviz.base.numbers import number
from linviz.catalog.parameters import Parameter, Value
from linviz.scene.scene import Scene
from linviz.scene.tables.table import SET_NAMES
from linviz.scene.terms import has_plain_inputs
from linviz.views.marks import Heat, Line, Mark
from linviz.views.parts.counting import counted_options, counted_set
from linviz.views.parts.page import CHARACTER, Box, Page, fitting
from linviz.views.view import Context, Frame, Layer, View, model_of, option
from linviz.views.weights.image_shape import CHANNELS, WIDTH, Shape, image_shape
from linviz.views.weights.nearest_images import NEAREST_IMAGES

SHOW: Parameter[str] = Parameter(
    "images",
    "Show",
    "choice",
    "both",
    "The weights of each class, the images that are classified wrongly, both, or the weights under each class's mean.",
    choices=(("both", "Both"), ("templates", "Templates"), ("mistakes", "Mistakes"), ("means", "Class means")),
)
FEWEST_PIXELS = 9
SMALLEST_TILE = 40.0


class Section(NamedTuple):
    titles: tuple[str, ...]
    gallery: Gallery
    is_signed: bool


def _sections(context: Context) -> Iterator[Section]:
    scene, request = context.scene, context.request
    if scene.task == "projection":
        yield Section(("Components and their share of the variance", "Components"), component_images(request), True)
    elif scene.task == "clustering":
        yield Section(("Cluster centers",), center_images(context.source, request.sample), False)
    else:
        show = option(scene, SHOW) if context.model.linear else "mistakes"
        if show == "means":
            yield Section(("The mean training image of each class", "Means"), class_means(request.sample), False)
        if show != "mistakes":
            weights = templates(context.source, request)
            reach = f"±{number(weights.high, 2)}"
            titles = f"Orange raises a class's score, blue lowers it; within {reach}", f"Weights, {reach}"
            yield Section(titles, weights, True)
        if show in ("both", "mistakes"):
            wrong, seen = misclassified(context.source, request.sample, SET_NAMES.index(counted_set(scene)))
            share = f"{wrong.total:,} of {seen:,} {counted_set(scene)} images wrong"
            titles = f"{share}: true → predicted" if wrong.total else share, f"{wrong.total:,} of {seen:,} wrong"
            yield Section(titles, wrong, False)


def _grid(box: Box, count: int, aspect: float, caption: float) -> tuple[int, float]:
    """The number of columns that gives the widest tiles, and their width."""
    columns = np.arange(1, count + 1)
    widths = np.minimum(box.width / columns, (box.height / np.ceil(count / columns) - caption) * aspect)
    return int(columns[widths.argmax()]), float(widths.max())


def _tiles(page: Page, box: Box, section: Section, shape: Shape, size: float) -> Iterator[Mark]:
    gallery, aspect, caption = section.gallery, shape.width / shape.height, 16 * size
    below, count = box.inset(top=20 * size), len(gallery.pixels)
    smallest = size * max(SMALLEST_TILE, min(CHARACTER * max(map(len, gallery.captions), default=0), 90))
    smallest = min(smallest, (below.height - caption) * aspect)  # a low box still gets one full row
    while count > 1 and _grid(below, count, aspect, caption)[1] < smallest:
        count -= 1
    titles = [f"{title} (first {count})" if count < gallery.total else title for title in section.titles]
    yield page.text(box.left, box.top + 8 * size, fitting(box.width, size, *titles), 0, size, "muted")
    if not count:
        return
    columns, pitch = _grid(below, count, aspect, caption)
    pitch = max(min(pitch, 0.5 * max(box.width, box.height)), 8)
    width, outlines = 0.9 * pitch, []
    for index in range(count):
        row, column = divmod(index, columns)
        tile = Box(below.left + column * pitch, below.top + row * (pitch / aspect + caption), width, width / aspect)
        low, high = (gallery.low, gallery.high) if gallery.high > gallery.low else (-1, 1)
        image = shape.fold(gallery.pixels[index])
        yield Heat(image, page.limits(tile), low, high, "diverging" if section.is_signed else "gray")
        text = fitting(pitch + 6, 0.9 * size, gallery.captions[index])
        yield page.text(tile.left + width / 2, tile.bottom + 8 * size, text, 0.5, 0.95 * size)
        outlines.append(page.limits(tile))
    corners = np.column_stack([outlines, np.full(count, np.nan)])  # left, right, bottom, top, and a gap
    x, y = corners[:, [0, 1, 1, 0, 0, 4]].ravel(), corners[:, [2, 2, 3, 3, 2, 4]].ravel()
    yield Line(x, y, 1.0, color="faint")


def _images(context: Context) -> Iterator[Mark]:
    shape, page = image_shape(context.scene, len(input_names(context.request.sample))), Page(context.viewport)
    sections, box = list(_sections(context)), page.box
    size = float(np.clip(min(box.width / 420, box.height / 300), 0.9, 1.3))
    boxes = [box]
    if len(sections) == 2 and box.height < 200:
        sections = sections[:1]  # too low for both to be read
    elif len(sections) == 2 and option(context.scene, SHOW) == "means":
        boxes = box.rows(2, 0)
    elif len(sections) == 2:
        # The templates keep their place and size as mistakes come and go.
        boxes = [box.inset(bottom=0.37 * box.height), box.inset(top=0.64 * box.height)]
    for part, section in zip(boxes, sections, strict=True):
        yield from _tiles(page, part, section, shape, size)


def _frame(context: Context) -> Frame:
    scene = context.scene
    only_mistakes = scene.task == "classification" and (option(scene, SHOW) == "mistakes" or not context.model.linear)
    return Frame("Mistakes" if only_mistakes else "Weights as pictures")


def _options(scene: Scene) -> list[Parameter[Value]]:
    if scene.task != "classification":
        return [WIDTH, CHANNELS]
    return [*([SHOW] if model_of(scene).linear else []), *counted_options(scene), WIDTH, CHANNELS]


def _has_pixels(scene: Scene) -> bool:
    return scene.task != "regression" and len(scene.columns.features) >= FEWEST_PIXELS and has_plain_inputs(scene)


VIEW = View(
    "weight-images",
    "Weights as pictures",
    "With one weight per pixel, a weight vector is a picture too: a template that each image is matched against.",
    _has_pixels,
    _frame,
    (Layer(_images),),
    _options,
).with_variant(NEAREST_IMAGES)

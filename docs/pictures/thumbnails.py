"""The gallery's thumbnails: each lesson's most telling picture, and each example's data."""

import re
from pathlib import Path

from msgspec.structs import replace
from PIL import Image, ImageOps, ImageQt

from linviz.controls.actions import acted
from linviz.files.library import bundled_lesson, courses, example_scene, examples, lesson_files
from linviz.gui.printing.figures import figure_image
from linviz.gui.printing.page import Figure, Page
from linviz.scene.scene import LessonStep
from linviz.views.registry import shown_views

FOLDER = Path(__file__).parents[2] / "assets" / "thumbnails"
SIZE = (416, 260)
TELLING_STEP = {
    "four-kinds": 1,
    "weather-line": 4,
    "ridge": 1,
    "too-many-features": 2,
    "overfitting": 1,
    "bias-variance": 1,
    "robust": 4,
    "least-squares-classes": 2,
    "neighbors": 1,
    "hinge": 4,
    "softmax": 2,
    "high-dimensions": 3,
    "irls": 1,
    "interactions": 1,
    "diagnostics": 4,
    "thresholds": 2,
    "scores-that-lie": 5,
    "bending": 1,
}
"""The first step, for the lessons not listed."""
TELLING_PAGE = {
    "course-introduction": "The parts of an objective",
    "course-statistical": "From ∇F = 0 to the normal equations",
}


def drawn(page, size):
    return ImageQt.fromqimage(figure_image(page, Figure(*size))).convert("RGB")


def save_image(image, name):
    image.quantize(96, Image.Quantize.FASTOCTREE).save(FOLDER / f"{name}.png", optimize=True)


def save(scene, view, name):
    save_image(drawn(Page.of(LessonStep(scene), view), SIZE), name)


def make_course_thumbnails():
    """A page's formulas alone, since its text would be too small to read."""
    for name in courses():
        step = next(step for step in bundled_lesson(name).steps if step.title == TELLING_PAGE[name])
        formulas = re.sub(r"& \\text.*", "", step.page.split("$$")[1])
        image = drawn(Page.of(replace(step, title="", page=f"$${formulas}$$")), (1600, 1000))
        image = ImageOps.expand(image.crop(ImageOps.invert(image).getbbox()), 40, "white")
        save_image(ImageOps.pad(image, SIZE, Image.Resampling.LANCZOS, "white"), f"lesson-{name}")


def make_thumbnails():
    make_course_thumbnails()
    for name in lesson_files().keys() - courses().keys():
        step = bundled_lesson(name).steps[TELLING_STEP.get(name, 0)]
        scene = acted(step.scene, step.action) if step.action else step.scene
        save(scene, shown_views(scene)[0].name, f"lesson-{name}")
    for name, example in examples().items():
        save(example_scene(name), "weight-images" if example.image else "data", f"example-{name}")

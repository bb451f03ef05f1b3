"""The gallery's thumbnails: each lesson's most telling picture, and each example's data."""

from pathlib import Path

from PIL import Image, ImageQt

from linviz.controls.actions import acted
from linviz.files.library import bundled_lesson, example_scene, examples, lesson_files
from linviz.gui.printing.figures import figure_image
from linviz.gui.printing.page import Figure, Page
from linviz.scene.scene import LessonStep
from linviz.views.registry import shown_views

FOLDER = Path(__file__).parents[2] / "assets" / "thumbnails"
SIZE = (416, 260)
TELLING_STEP = {
    "four-kinds": 1,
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
    "diagnostics": 2,
    "thresholds": 2,
    "scores-that-lie": 5,
    "bending": 1,
}
"""The first step, for the lessons not listed."""


def save(scene, view, name):
    image = ImageQt.fromqimage(figure_image(Page.of(LessonStep(scene), view), Figure(*SIZE))).convert("RGB")
    image.quantize(96, Image.Quantize.FASTOCTREE).save(FOLDER / f"{name}.png", optimize=True)


def make_thumbnails():
    for name in lesson_files():
        step = bundled_lesson(name).steps[TELLING_STEP.get(name, 0)]
        scene = acted(step.scene, step.action) if step.action else step.scene
        save(scene, shown_views(scene)[0].name, f"lesson-{name}")
    for name, example in examples().items():
        save(example_scene(name), "weight-images" if example.image else "data", f"example-{name}")

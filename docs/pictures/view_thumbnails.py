"""The view menu's thumbnails. Each view is drawn on a bundled scene that it suits, so a new one needs no entry."""

from contextlib import suppress
from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from linviz.controls.reaching import with_large_view
from linviz.core.notices import Refusal
from linviz.files.library import bundled_lesson, example_scene, lesson_files
from linviz.gui.plots.canvas import PlotView
from linviz.gui.plots.content import Content
from linviz.gui.plots.style import Style
from linviz.gui.theme import THEMES
from linviz.scene.sources import opening_scene
from linviz.views.registry import all_views, view_named
from linviz.views.view import Context

FOLDER = Path(__file__).parents[2] / "assets" / "thumbnails"
PLOT_SIZE, SIZE = (340, 250), (216, 135)
TELLING_EXAMPLE = {
    **dict.fromkeys(("coefficients", "subsets", "effects", "residuals", "qq", "influence", "inference"), "diabetes"),
    **dict.fromkeys(("biplot", "variance", "confusion"), "iris"),
    "weight-images": "digits",
}


def scene_for(name):
    """A lesson that shows the view was made to show it well."""
    if name in TELLING_EXAMPLE:
        return with_large_view(example_scene(TELLING_EXAMPLE[name]), name)
    if name in opening_scene().display.views:
        return opening_scene()
    for step in (step for lesson in lesson_files() for step in bundled_lesson(lesson).steps):
        if name in step.scene.display.views:
            with suppress(Refusal):
                view_named(step.scene, name)
                return step.scene
    return with_large_view(opening_scene(), name)


def save(name):
    """Only what lies inside the axes: their labels could not be read at this size."""
    scene, sheet, style = scene_for(name), PlotView(), Style(THEMES["light"])
    plot = sheet.add_plot()
    plot.resize(*PLOT_SIZE)
    plot.set_content(Content(view_named(scene, name)), style)
    plot.refresh(Context.of(scene), style)
    plot.draw(style)
    inside = plot.projection.rect
    image = QImage((inside.size() * 2).toSize(), QImage.Format.Format_RGB32)
    image.fill(style.theme.color("paper"))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        sheet.scene().render(painter, QRectF(image.rect()), inside)
    small = ImageQt.fromqimage(image).convert("RGB").resize((SIZE[0] - 4, SIZE[1] - 4), Image.Resampling.LANCZOS)
    framed = Image.new("RGB", SIZE, style.theme.color("faint").name())
    framed.paste(small, (2, 2))
    framed.quantize(64, dither=Image.Dither.NONE).save(FOLDER / f"view-{name}.png", optimize=True)


def make_view_thumbnails():
    for name in dict.fromkeys(view.name for view in all_views()):
        save(name)

"""The view menu's thumbnails. Each view is drawn on a bundled scene that it suits, so a new one needs no entry."""

from pathlib import Path

from PIL import Image, ImageQt
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from linviz.controls.actions import acted
from linviz.controls.search_edits import with_large_view
from linviz.files.library import bundled_lesson, example_scene, lesson_files
from linviz.gui.plots.canvas import PlotView
from linviz.gui.plots.content import Content
from linviz.gui.plots.style import Style
from linviz.gui.theme import THEMES
from linviz.scene.edits import choose_model
from linviz.scene.pins import pin_fit
from linviz.scene.sources import choose_generator, opening_scene
from linviz.views.registry import all_views, view_named
from linviz.views.view import Context

FOLDER = Path(__file__).parents[2] / "assets" / "thumbnails"
PLOT_SIZE, SIZE = (340, 250), (216, 135)
TELLING_EXAMPLE = {
    **dict.fromkeys(("coefficients", "subsets", "residuals", "qq", "influence", "inference"), "diabetes"),
    **dict.fromkeys(("biplot", "variance", "confusion", "pairs"), "iris"),
    **dict.fromkeys(("surface", "effects", "sampling"), "stackloss"),
    "learning-curve": "diabetes",
    "weight-images": "digits",
}


def scenes_for(name):
    """The most telling first. A lesson that has the view was made to show it well."""
    if name in TELLING_EXAMPLE:
        yield example_scene(TELLING_EXAMPLE[name])
    if name == "comparison":
        ridge = choose_model(pin_fit(example_scene("diabetes")), "ridge")
        yield choose_model(pin_fit(ridge), "knn-regression")
    if name not in opening_scene().display.views:
        steps = (step for lesson in lesson_files() for step in bundled_lesson(lesson).steps)
        for step in (step for step in steps if name in step.scene.display.views):
            yield acted(step.scene, step.action) if step.action and step.action.knob == name else step.scene
    yield opening_scene()
    yield choose_generator(opening_scene("classification"), "two-blobs")


def drawn(name, sheet, style):
    for scene in (with_large_view(scene, name) for scene in scenes_for(name)):
        plot = sheet.add_plot()
        plot.resize(*PLOT_SIZE)
        plot.set_content(Content(view_named(scene, name)), style)
        plot.refresh(Context.of(scene), style)
        plot.draw(style)
        if not plot.content.refusal:
            return plot
        plot.hide()
    raise LookupError(f"No bundled scene shows the view {name}.")


def save(name):
    """Only what lies inside the axes: their labels could not be read at this size."""
    sheet, style = PlotView(), Style(THEMES["light"])
    plot = drawn(name, sheet, style)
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

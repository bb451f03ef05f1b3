"""Regenerates every picture in the docs and the gallery, from the real window."""

import os
import tempfile
from pathlib import Path

from lesson_images import make_lesson_images
from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageQt
from PySide6.QtCore import QPoint, QStandardPaths, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog
from thumbnails import make_thumbnails
from view_thumbnails import make_view_thumbnails

from linviz.files.library import bundled_lesson, example_scene
from linviz.gui.window import Window
from linviz.scene.edits import choose_model, set_display, toggle_test
from linviz.scene.history import Work
from linviz.scene.sources import choose_generator, opening_scene
from linviz.views.marks import Handle, Rule

HERE = Path(__file__).parent
POINTER = [(0, 0), (0, 22), (5, 17), (9, 26), (13, 24), (9, 16), (16, 16)]
LEFT = Qt.MouseButton.LeftButton
EUROPEAN_FILE = """Greenhouse trial
day;water (l);variety;height (cm)
03/04/2026;1,2;early;4,5
10/04/2026;1,4;early;7,25
01/05/2026;n/a;late;11,8
08/05/2026;1,9;late;15,1
"""


def settled(window):
    QTest.qWait(80)
    while not window.engine.is_settled or window.documents.loader.is_busy:
        QTest.qWait(20)
    return window


def opened(work, size=(1440, 900)):
    window = Window(work)
    window.start()
    window.showNormal()
    window.resize(*size)
    return settled(window)


def close(window):
    window.shut_down()
    window.hide()


def picture_of(widget):
    return ImageQt.fromqimage(widget.grab().toImage()).convert("RGB")


def save(widget, name):
    picture_of(widget).quantize(256, dither=Image.Dither.NONE).save(HERE / f"{name}.png", optimize=True)


class Animation:
    """Works the window with the mouse, and keeps a frame, with the pointer drawn in, after each move."""

    def __init__(self, window):
        self.window, self.at, self.frames, self.durations = window, QPoint(640, 300), [], []

    def keep(self, milliseconds):
        frame = picture_of(settled(self.window))
        ImageDraw.Draw(frame).polygon([(self.at.x() + x, self.at.y() + y) for x, y in POINTER], "black", "white")
        self.frames.append(frame)
        self.durations.append(milliseconds)

    def glide(self, to, frames=5, *, dragging=False):
        start = self.at
        for frame in range(1, frames + 1):
            self.at = start + (to - start) * (frame / frames)
            if dragging or frame == frames:
                QTest.mouseMove(self.window.windowHandle(), self.at)
            self.keep(80)

    def click(self, to, pause):
        self.glide(to)
        QTest.mouseClick(self.window.windowHandle(), LEFT, pos=to)
        self.keep(pause)

    def drag(self, start, end):
        self.glide(start)
        QTest.mousePress(self.window.windowHandle(), LEFT, pos=start)
        self.glide(end, 24, dragging=True)
        QTest.mouseRelease(self.window.windowHandle(), LEFT, pos=end)
        self.keep(900)

    def save(self, name):
        # One palette for all frames, so that each stores only what has changed.
        sample = Image.new("RGB", (self.frames[0].width, 2 * self.frames[0].height))
        sample.paste(self.frames[0])
        sample.paste(self.frames[-1], (0, self.frames[0].height))
        palette = sample.quantize(96, Image.Quantize.FASTOCTREE)
        first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in self.frames)
        first.save(HERE / name, save_all=True, append_images=rest, duration=self.durations, loop=0, optimize=True)


def overfitting():
    """From the opening scene: pin the fit, drag λ, take the best value, reveal the test rows."""
    window = opened(Work(opening_scene()), (1180, 780))
    animation, error = Animation(window), window.stage.canvases[2]

    def middle(widget):
        return widget.mapTo(window, widget.rect().center())

    def on_error_plot(x, y):
        return error.viewport().mapTo(window, error.plot.projection.point(x, y).toPoint())

    animation.keep(1500)
    animation.click(middle(window.stage.headers[0].pin), 700)
    line = next(mark for mark in error.content.marks if isinstance(mark, Rule) and mark.drag)
    animation.drag(on_error_plot(line.x, 0.06), on_error_plot(1000, 0.06))
    star = next(mark for mark in error.content.marks if isinstance(mark, Handle) and mark.label == "best")
    animation.click(on_error_plot(star.x, star.y), 1300)
    window.session.edit(toggle_test)
    animation.keep(3000)
    animation.save("overfitting.gif")
    close(window)


def windows():
    moons = choose_generator(opening_scene("classification"), "moons")
    robust = choose_model(choose_generator(opening_scene(), "outliers"), "robust")
    lasso = choose_model(example_scene("diabetes"), "lasso")
    scenes = {
        "window": with_settings(set_display(lasso, views=("path", "data", "error")), **{"lambda": 1000.0}),
        "classification": with_settings(
            set_display(moons, views=("data", "cursor", "error")), degree=3, **{"lambda": 0.05}
        ),
        "inside": with_settings(set_display(robust, views=("data", "loss-shape", "solver")), degree=1),
    }
    for name, scene in scenes.items():
        save(window := opened(Work(scene)), name)
        close(window)


def with_settings(scene, **values):
    return replace(scene, settings=scene.settings.updated(values))


def lecturing():
    window = opened(Work.of(bundled_lesson("hinge")))
    window.show_lesson_editor()
    while window.lesson_editor.preview.slide is None:
        settled(window)
    save(settled(window), "lesson-editor")
    window.lesson_editor.finish()
    window.show_gallery()
    save(gallery := front_dialog(window), "gallery")
    gallery.close()
    window.slide_show.start()
    window.showNormal()
    window.resize(1024, 768)
    save(settled(window), "presenting")
    close(window)


def importing(folder):
    (path := folder / "greenhouse.csv").write_text(EUROPEAN_FILE, encoding="utf-8")
    window = opened(Work(opening_scene()))
    window.importer.open(path)
    save(dialog := front_dialog(window), "import")
    dialog.close()
    close(window)


def front_dialog(window):
    return [dialog for dialog in settled(window).findChildren(QDialog) if dialog.isVisible()][-1]


if __name__ == "__main__":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    QStandardPaths.setTestModeEnabled(True)  # leaves the user's own settings and autosaves alone
    application = QApplication([])
    application.setStyle("Fusion")
    make_lesson_images()
    make_thumbnails()
    make_view_thumbnails()
    overfitting()
    windows()
    lecturing()
    with tempfile.TemporaryDirectory() as scratch:
        importing(Path(scratch))

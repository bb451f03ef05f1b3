"""Regenerates every picture in the docs and the gallery, from the real window."""

import os
import tempfile
from pathlib import Path

import numpy as np
from lesson_images import make_lesson_images
from msgspec.structs import replace
from PIL import Image, ImageDraw, ImageQt
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog
from thumbnails import make_thumbnails
from view_thumbnails import make_view_thumbnails

from linviz.controls.actions import scenes_between
from linviz.files.library import bundled_lesson, example_scene
from linviz.gui.stage.gliding import GHOST_MS
from linviz.gui.widgets import Slider
from linviz.gui.window import Window
from linviz.scene.edits import choose_model, set_display
from linviz.scene.history import Work
from linviz.scene.sources import choose_generator, opening_scene

HERE = Path(__file__).parent
POINTER = [(0, 0), (0, 22), (5, 17), (9, 26), (13, 24), (9, 16), (16, 16)]
HANDLE_RADIUS = 8
CLICK_COLOR = "#d55e00"
ARCH = (0.2, 0.47, 0.53, 0.74, 0.68, 0.77, 0.63, 0.62, 0.38, 0.26)
"""The heights of the clicked points, as shares of the plot."""
LEFT = Qt.MouseButton.LeftButton
EUROPEAN_FILE = """Greenhouse trial
day;water (l);variety;height (cm)
03/04/2026;1,2;early;4,5
12/04/2026;1,4;early;7,25
01/05/2026;n/a;late;11,8
11/05/2026;1,9;late;15,1
"""


def settled(window):
    QTest.qWait(80)
    while not window.engine.is_drawn or window.documents.loader.is_busy:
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
    picture_of(widget).save(HERE / f"{name}.png", optimize=True)


class Animation:
    """Works the window with the mouse, and keeps a frame, with the pointer drawn in, after each move."""

    def __init__(self, window):
        self.window, self.at, self.frames, self.durations = window, QPoint(300, 200), [], []

    def keep(self, milliseconds, *, pressed=False):
        frame = picture_of(settled(self.window))
        if menu := QApplication.activePopupWidget():
            frame.paste(picture_of(menu), self.window.mapFromGlobal(menu.pos()).toTuple())
        pen = ImageDraw.Draw(frame)
        if pressed:
            pen.circle(self.at.toTuple(), 14, outline=CLICK_COLOR, width=3)
        pen.polygon([(self.at.x() + x, self.at.y() + y) for x, y in POINTER], "black", "white")
        self.frames.append(frame)
        self.durations.append(milliseconds)

    def glide(self, to, frames):
        """Only the drawn pointer moves, so that no tooltip or hover mark flickers on the way."""
        start = self.at
        for frame in range(1, frames + 1):
            self.at = start + (to - start) * (frame / frames)
            self.keep(50)

    def click(self, to, pause, frames=6):
        self.glide(to, frames)
        QTest.mouseClick(self.window.windowHandle(), LEFT, pos=to)
        self.keep(pause, pressed=True)

    def choose(self, menu, text):
        bar = self.window.menuBar()
        title = bar.actionGeometry(menu.menuAction())
        self.glide(bar.mapTo(self.window, title.center()), 6)
        menu.popup(bar.mapToGlobal(title.bottomLeft()))
        action = next(action for action in menu.actions() if action.text().startswith(text))
        menu.setActiveAction(action)
        self.glide(self.window.mapFromGlobal(menu.mapToGlobal(menu.actionGeometry(action).center())), 3)
        self.keep(700, pressed=True)
        menu.close()
        action.trigger()
        self.keep(500)

    def set_slider(self, slider, value):
        across = HANDLE_RADIUS + (slider.width() - 2 * HANDLE_RADIUS) * value // slider.maximum()
        self.click(slider.mapTo(self.window, QPoint(across, slider.height() // 2)), 700, 3)

    def jump(self, button):
        """The window's glide goes by the clock, which is too fast to photograph, so its frames are shown again."""
        session, before = self.window.session, self.window.session.scene
        self.glide(button.mapTo(self.window, button.rect().center()), 6)
        self.keep(300, pressed=True)
        QTest.mouseClick(self.window.windowHandle(), LEFT, pos=self.at)
        while not settled(self.window).engine.is_settled:
            pass
        for scene in (*scenes_between(before, session.scene, 7), None):
            session.set_focus(jumped_from=before, gliding=scene)
            self.keep(100 if scene else GHOST_MS)
        session.set_focus(jumped_from=None)

    def save(self, name):
        # One palette for all frames, so that each stores only what has changed.
        samples = self.frames[:: len(self.frames) // 8]
        sheet = Image.fromarray(np.vstack(samples))
        palette = sheet.quantize(128, Image.Quantize.FASTOCTREE)
        palette.putpalette([255 if level > 251 else level for level in palette.getpalette()])  # keeps the paper white
        first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in self.frames)
        first.save(HERE / name, save_all=True, append_images=rest, duration=self.durations, loop=0, optimize=True)


def overfitting():
    """File › New, ten clicks, a degree that overfits them, and ★ Best."""
    window = opened(Work(opening_scene()), (1280, 780))
    animation, panel = Animation(window), window.model_panel
    animation.choose(window.menus["file"], "&New")

    canvas = window.stage.canvases[0]
    for across, up in zip(np.linspace(0.08, 0.92, len(ARCH)), ARCH, strict=True):
        x, y = canvas.plot.viewport.x.at_share(across), canvas.plot.viewport.y.at_share(up)
        animation.click(canvas.viewport().mapTo(window, canvas.plot.projection.point(x, y).toPoint()), 200, 3)
    animation.keep(1200)

    degree = next(one for one in panel.findChildren(Slider) if one.isVisible() and one.accessibleName() == "Degree")
    for value in (5, 7, 9):
        animation.set_slider(degree, value)
    animation.keep(2500)
    assert panel.verdict.verdict.headline == "Overfits"

    animation.jump(panel.best)
    animation.keep(3000)
    assert panel.verdict.verdict.headline == "About right"
    animation.save("overfitting.gif")
    close(window)


def windows():
    moons = choose_generator(opening_scene("classification"), "moons")
    circles = choose_generator(opening_scene("classification"), "circles")
    lasso = choose_model(example_scene("diabetes"), "lasso")
    scenes = {
        "window": with_settings(set_display(lasso, views=("path", "data", "error")), **{"lambda": 1000.0}),
        "classification": with_settings(
            set_display(moons, views=("data", "cursor", "error")), degree=3, **{"lambda": 0.05}
        ),
        "inside": with_settings(set_display(circles, views=("lift", "data", "solver")), degree=2, **{"lambda": 0.01}),
    }
    for name, scene in scenes.items():
        options = scene.display.options.updated({"threshold-handle": False})
        save(window := opened(Work(set_display(scene, options=options))), name)
        close(window)


def with_settings(scene, **values):
    return replace(scene, settings=scene.settings.updated(values))


def lecturing():
    window = opened(Work.of(bundled_lesson("neighbors"), 1))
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
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ["LINVIZ_DATA"] = scratch  # leaves the user's own settings and autosaves alone
        application = QApplication([])
        application.setStyle("Fusion")
        make_lesson_images()
        make_thumbnails()
        make_view_thumbnails()
        overfitting()
        windows()
        lecturing()
        importing(Path(scratch))

"""What a long lecture must not pile up. The long walk measures the whole."""

import gc
import weakref

import pytest
from PySide6.QtGui import QPixmap, QPixmapCache
from PySide6.QtWidgets import QApplication, QPushButton

from linviz.files.library import bundled_lesson
from linviz.gui.plots.content import Content
from linviz.scene.history import Work
from linviz.scene.points import clear_points
from linviz.scene.sources import opening_scene
from linviz.views.registry import all_views
from linviz.views.view import Context
from tests.gui.driver import run_events
from tests.gui.memory import family_size


def test_the_view_picker_paints_the_same_icons_each_time(app):
    def icons():
        app.type("v")
        picker = QApplication.activePopupWidget()
        keys = {one.icon().cacheKey() for one in picker.findChildren(QPushButton) if not one.icon().isNull()}
        picker.close()
        return keys

    assert (first := icons())
    assert icons() == first


def test_another_step_lets_go_of_the_cached_bitmaps(launch):
    app = launch(Work.of(bundled_lesson("ridge")))
    QPixmapCache.insert("a thumbnail", QPixmap(8, 8))
    app.type("r")
    assert QPixmapCache.find("a thumbnail")
    app.window.navigator.go_to(1)
    assert not QPixmapCache.find("a thumbnail")


def test_a_plot_with_nothing_to_show_keeps_nothing_of_its_caller(qapp):
    """Such as the frames of a GIF, through the traceback of a refusal."""
    content = Content(next(view for view in all_views() if view.name == "path"))

    def draw(frames):
        content.refresh_frame(Context.of(clear_points(opening_scene())), hold_still=False)
        return weakref.ref(frames)

    still_there = draw(set())
    gc.collect()
    assert content.refusal
    assert still_there() is None


@pytest.mark.parametrize("path", [("Export", "Copy a table"), ("View", "Large view")])
def test_a_menu_that_is_filled_anew_keeps_nothing_old(app, path):
    sizes = set()
    for _ in range(2):
        assert any(entry.menu() for entry in app.entries(*path).values())
        run_events()
        sizes.add(family_size(app.window.menus[path[0].lower()]))
    assert len(sizes) == 1

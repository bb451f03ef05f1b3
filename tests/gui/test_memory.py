"""What a long lecture must not pile up. The long walk measures the whole."""

import gc
import weakref

import pytest
from PySide6.QtGui import QPixmap, QPixmapCache
from PySide6.QtWidgets import QApplication, QPushButton

from linviz.controls.actions import sweep_across
from linviz.files.library import bundled_lesson
from linviz.gui.printing.animation import Animation
from linviz.gui.printing.page import Figure
from linviz.scene.history import Work
from linviz.scene.points import clear_points
from linviz.scene.scene import LessonStep
from linviz.scene.sources import opening_scene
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


def test_an_animation_is_freed_although_a_plot_had_nothing_to_show(qapp):
    step = LessonStep(clear_points(opening_scene()), action=sweep_across(opening_scene(), "degree"))
    animation = Animation(step, Figure(400, 300))
    animation.add_frame()
    still_there = weakref.ref(animation)
    del animation
    gc.collect()
    assert still_there() is None


@pytest.mark.parametrize("path", [("Export", "Copy a table"), ("View", "Large view")])
def test_a_menu_that_is_filled_anew_keeps_nothing_old(app, path):
    sizes = set()
    for _ in range(2):
        assert any(entry.menu() for entry in app.entries(*path).values())
        run_events()
        sizes.add(family_size(app.window.menus[path[0].lower()]))
    assert len(sizes) == 1

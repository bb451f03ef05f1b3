"""What a long lecture must not pile up. The long walk measures the whole."""

from PySide6.QtGui import QPixmap, QPixmapCache
from PySide6.QtWidgets import QApplication, QPushButton

from linviz.files.library import bundled_lesson
from linviz.scene.history import Work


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

"""A classifier's plane under the hand: its axes' menus, its knob and its place."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from linviz.scene.edits import set_features
from linviz.scene.scene import Split
from linviz.scene.sources import set_split
from tests.scenes import noisy_cells, scene_with
from tests.views.drawn import scene_from


def iris():
    scene = scene_from("iris", "softmax")
    numbers = (column.name for column in scene.data.table.columns if column.kind == "number")
    return set_features(set_split(scene, Split()), tuple(numbers))


def labels(app):
    return app.canvas().plot.viewport.x.label, app.canvas().plot.viewport.y.label


def test_a_column_is_chosen_on_the_axis_and_one_click_fits_on_the_two(launch):
    app = launch(iris())
    canvas, first, up = app.canvas(), app.scene.columns.features[0], labels(app)[1]
    label = canvas.plot.getAxis("bottom").label
    app.click(canvas.viewport().mapTo(app.window, canvas.mapFromScene(label.sceneBoundingRect().center())))
    menu = QApplication.activePopupWidget()
    (entry,) = (action for action in menu.actions() if action.text() == first)
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(entry).center())
    app.settle()
    assert labels(app) == (first, up)
    app.push("Fit on just these two")
    assert app.scene.columns.features == labels(app) == (first, up)


def test_the_plane_holds_still_through_a_drag_and_says_when_it_stops_being_true(launch):
    app = launch(iris())
    before, place, slider = labels(app), app.canvas().geometry(), app.slider("Penalty λ")
    with app.holding(app.place_of(slider, 0.5)) as move_to:
        move_to(app.place_of(slider, 0.1))
        assert labels(app) == before
        assert "lie in their predicted region" in app.notes()
    assert labels(app)[0] == "first direction of the scores"
    assert "predicted region" not in app.notes()
    assert app.canvas().geometry() == place


def test_axes_with_one_scale_get_a_place_that_is_near_square(launch):
    app = launch(scene_from("blobs", "softmax"))
    for size in ((1440, 900), (1024, 768), (1920, 1080)):
        app.window.resize(*size)
        app.settle()
        large, *small = app.window.stage.canvases
        assert 0.7 < large.width() / large.height() < 1.45
        assert all(min(one.width(), one.height()) > 200 for one in small)


def test_a_picture_without_regions_offers_a_fit_that_has_them(launch):
    app = launch(scene_with(noisy_cells(3), "knn", k=1))
    assert "No regions" in app.notes()
    app.push("Fit on just two features")
    assert set(app.scene.columns.features) == set(labels(app)) == {"u", "v"}
    assert "No regions" not in app.notes()

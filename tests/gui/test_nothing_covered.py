"""Notices, messages and legends keep off the data, and the data keeps its room."""

from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QApplication

from linviz.gui.plots.legend import Legend
from linviz.scene.edits import set_display
from linviz.scene.sources import opening_scene
from linviz.views.marks import Points
from tests.scenes import scene_with
from tests.views.drawn import draw

UNTIDY = "Weights by site\nsite,x,twice,y\n" + "".join(f"a,{at},{2 * at},{at % 7}\n" for at in range(30)) + "a,,3,4\n"


def in_window(app, widget):
    return QRect(widget.mapTo(app.window, QPoint()), widget.size())


def listed():
    popup = QApplication.activePopupWidget()
    texts = [text.text() for text in popup.texts]
    popup.close()
    return texts


def test_a_files_notices_share_a_line_and_the_large_plot_keeps_half_the_height(app):
    stage = in_window(app, app.window.stage)
    app.paste(UNTIDY)
    assert app.window.targets.isVisible()
    assert app.canvas().height() >= app.window.height() / 2 - 1
    assert in_window(app, app.window.notices).top() > stage.bottom() == in_window(app, app.window.stage).bottom()
    assert app.window.data_panel.split.bar.visibleRegion().boundingRect() == app.window.data_panel.split.bar.rect()
    app.push("Show all notices")
    assert [text.split()[0] for text in listed()] == ["Skipped"]  # the data panel tells of the missing cell
    app.pick("Data", "Draw your own")
    assert not app.notices


def test_a_plots_notes_stand_above_its_axes_and_open_on_a_click(launch):
    app = launch(scene_with({"x": [1.0, 2, 3], "y": [2.0, 1, 5]}, "least-squares", degree=9))
    plot = app.canvas().plot
    assert 0 < plot.note_box.bottom() < plot.projection.rect.top()
    app.click(app.canvas().mapTo(app.window, plot.note_box.center().toPoint()))
    assert " ".join(listed()) == app.notes()


def test_a_passing_message_and_a_hovers_legend_stay_outside_the_axes(app):
    app.session.said.emit("Saved.")
    assert not in_window(app, app.window.toast).intersects(in_window(app, app.window.stage))
    app.press("P")
    room = app.canvas().plot.projection.rect
    app.hover(app.at_row(next(row for row, (_, _, color) in app.rows.items() if color == "train")))
    (legend,) = (one for one in app.items(Legend) if one.items)
    assert any("without" in label.text for _, label in legend.items)
    assert legend.sceneBoundingRect().bottom() <= room.top()
    assert app.canvas().plot.projection.rect == room


def test_only_a_mistake_is_a_ring():
    rings = [one for one in draw(opening_scene("classification")).all(Points, symbol="o") if one.fill != "solid"]
    assert [one.label for one in rings] == ["wrong"]


def test_a_small_plot_names_every_class(app):
    names = ["Adelie", "Chinstrap", "Gentoo", "Emperor", "Macaroni"]
    scene = scene_with(
        {"a": range(20), "b": [3, 1, 4, 1, 5] * 4, "y": sorted(names * 4)}, "softmax", features=("a", "b")
    )
    app.window.resize(1024, 768)
    app.session.edit(lambda _: set_display(scene, views=("confusion", "data", "error")))
    app.settle()
    (legend,) = (one for one in app.items(Legend) if one.items)
    texts = " ".join(label.text for _, label in legend.items)
    assert all(name in texts for name in names), texts
    assert legend.sceneBoundingRect().bottom() <= app.canvas().plot.projection.rect.top()

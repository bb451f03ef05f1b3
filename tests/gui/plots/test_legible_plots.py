"""Crowds and labels that must stay readable."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from linviz.files.library import example_scene
from linviz.gui.fonts import text_width
from linviz.gui.plots.images import crowd_counts
from linviz.gui.plots.style import Style
from linviz.gui.theme import THEMES
from linviz.scene.sources import opening_scene
from linviz.views.axes import tick_texts
from tests.scenes import scene_with
from tests.views.drawn import draw, scene_from


def test_the_thick_of_a_crowd_shows_its_density():
    places = np.repeat([0.1, 0.3, 0.5, 0.7], [1, 10, 50, 250])
    counts, colors = crowd_counts(places, places, 100, 100, QColor("black"))
    opacities = colors[counts[[10, 30, 50, 70], [10, 30, 50, 70]], 3] / 255
    assert opacities[0] > 0.25
    assert np.diff(opacities).min() > 0.1


def test_an_axis_writes_its_numbers_in_one_way():
    assert tick_texts([-1e6, -5e5, 0, 5e5], 5e5) == ["−1000000", "−500000", "0", "500000"]


def test_a_value_without_room_beside_its_bar_joins_the_name():
    scene = scene_from("diabetes", "least-squares", ["tc"])
    assert sorted(draw(scene, "coefficients").texts) == ["16.3", "tc"]
    assert draw(scene, "coefficients", size=(200, 200)).texts == ["tc: 16.3"]


def test_a_long_name_beside_its_bar_stays_inside_the_plot(qapp):
    cells = {"ShelveLoc": ["Bad", "Good", "Medium"] * 2, "y": np.arange(6.0)}
    for width in range(200, 320, 10):
        texts = draw(scene_with(cells, features=["ShelveLoc"]), "coefficients", size=(width, 200)).texts
        assert max(text_width(line) for text in texts for line in text.splitlines()) <= width / 2


def test_no_tick_label_is_cut_by_the_edge_of_its_plot(app, monkeypatch):
    plot, boxes = app.canvas().plot, []
    axis = plot.getAxis("bottom")
    monkeypatch.setattr(pg.AxisItem, "drawPicture", lambda self, p, line, ticks, texts: boxes.extend(texts))
    labels = [(QRectF(left - axis.x(), 0, 40, 12), 0, str(left)) for left in (-5, 100, plot.width() - 30)]
    axis.drawPicture(None, None, None, labels)
    assert [text for _, _, text in boxes] == ["100"]


def test_the_ticks_of_equal_scales_follow_what_is_on_show(launch):
    plot = launch(opening_scene("clustering")).canvas().plot
    assert plot.content.frame.equal
    for theme in THEMES.values():  # each lays the plot out again, with the range that the ViewBox already has
        plot.draw(Style(theme, 1.0))
        ranges = [plot.getAxis(side).range for side in ("bottom", "left")]
        np.testing.assert_allclose(ranges, [(axis.low, axis.high) for axis in (plot.viewport.x, plot.viewport.y)])


def test_only_the_panel_that_has_the_hovered_row_names_it(launch):
    app = launch(example_scene("anscombe"))
    canvas = app.canvas()
    plot = canvas.plots[0]
    app.hover(canvas.viewport().mapTo(app.window, (plot.pos() + plot.projection.point(10, 8.04)).toPoint()))
    tips = [[mark.text for mark in one.content.layers[-1].marks] for one in canvas.plots]
    assert tips == [["row 1\ny = 8.04\nx = 10"], [], [], []]


def test_long_names_in_a_small_paths_margin_still_differ(launch):
    names = [f"{part} {measure} (cm)" for part in ("petal", "sepal") for measure in ("length", "width")]
    cells = dict(zip([*names, "y"], np.random.default_rng(0).normal(size=(5, 30)), strict=True))
    app = launch(scene_with(cells, "ridge", features=names))
    shown = {item.toPlainText() for item in app.items(pg.TextItem, "path")}
    assert len({text for text in shown if text.startswith(("pet", "sep"))} - set(names)) == 4

"""The plots are pyqtgraph's, and its items show what the views ask for."""

from xml.etree import ElementTree

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QNativeGestureEvent, QPointingDevice
from PySide6.QtWidgets import QApplication

from linviz.base.numbers import SUPERSCRIPTS
from linviz.files.library import example_scene
from linviz.gui.printing.figures import save_figure
from linviz.gui.printing.page import Figure, Page
from linviz.scene.edits import set_display
from linviz.scene.scene import Dataset, LessonStep
from linviz.scene.sources import opening_scene, regenerate, scene_of
from linviz.scene.tables.table import Column, Table, date_text
from linviz.views.marks import Points, Rule
from linviz.views.view import Layer
from linviz.worker.scheduler import Pending
from tests.gui.driver import Button
from tests.scenes import scene_with
from tests.views.drawn import Drawn, scene_from

PLAIN_DIGITS = {raised: plain for plain, raised in SUPERSCRIPTS.items()}


def value_of(label):
    """From 0.1, −20, 10⁻⁴ or 2×10¹³."""
    label = label.replace("−", "-")
    plain = label.rstrip("".join(map(chr, PLAIN_DIGITS)))
    if plain == label:
        return float(label)
    factor = plain.removesuffix("10").removesuffix("×")
    power = "".join(chr(PLAIN_DIGITS[ord(sign)]) for sign in label[len(plain) :])
    return float({"": 1, "-": -1}.get(factor, factor)) * 10.0 ** int(power)


def texts(app, view="data"):
    return [item.toPlainText() for item in app.items(pg.TextItem, view)]


def fit_curve(app):
    (curve,) = (one for one in app.items(pg.PlotCurveItem) if one.opts["pen"].widthF() == 3)
    return curve


def on_axis(app, side):
    canvas = app.canvas()
    return canvas.viewport().mapTo(app.window, canvas.plot.getAxis(side).geometry().center().toPoint())


def test_stock_items_hold_the_rows_and_the_fit(launch):
    x = np.arange(6.0)
    app = launch(scene_with({"x": x, "y": 3 - 2 * x + [1, -1, 0, 0, -1, 1]}))
    (points,) = app.items(pg.ScatterPlotItem)
    np.testing.assert_allclose(points.getData(), [x, [4, 0, -1, -3, -6, -6]])
    across, up = fit_curve(app).getData()
    in_sight = (across >= 0) & (across <= 4.5)
    assert in_sight.sum() > 10
    np.testing.assert_allclose(up[in_sight], 3 - 2 * across[in_sight], atol=1e-9)


def test_the_knob_updates_its_items_and_leaves_the_others_alone(app):
    items, curve = app.items(pg.PlotCurveItem, "path"), fit_curve(app)
    before, heights = [item.getData()[1] for item in items], curve.getData()[1]
    app.type("]")
    (line,) = (line for line in app.items(pg.InfiniteLine, "path") if line.angle == 90)
    assert 10 ** line.value() == pytest.approx(app.value("Penalty λ"))
    assert fit_curve(app) is curve
    assert curve.getData()[1] is not heights
    assert app.items(pg.PlotCurveItem, "path") == items
    assert all(item.getData()[1] is old for item, old in zip(items, before, strict=True))


def test_each_tick_label_stands_at_its_value(app):
    for view in ("data", "path", "error"):  # linear, logarithmic and symmetric logarithmic axes
        for side in (app.canvas(view).plot.y_side, "bottom"):
            labels = app.tick_labels(view, side)
            assert len(labels) >= 3
            assert list(map(value_of, labels)) == pytest.approx(list(labels.values()), rel=1e-6, abs=1e-9)


def test_dates_and_extreme_numbers_get_labels_that_differ(launch):
    days = Column("day", 18_000 + 9.0 * np.arange(50), "date")
    app = launch(scene_of(Dataset("dated", Table.of([days, Column("y", 1.7e12 + np.arange(50.0))]))))
    dates, numbers = app.tick_labels("data", "bottom"), app.tick_labels("data", "left")
    assert min(len(dates), len(numbers)) >= 3
    assert [f"{label}-01" for label in dates] == [date_text(round(day)) for day in dates.values()]
    assert list(map(value_of, numbers)) == pytest.approx(list(numbers.values()), abs=0.01, rel=0)
    assert app.shows("fit", app.at(18_000 + 9 * 24.5, 1.7e12 + 24.5))


def test_a_stale_layer_is_dimmed_until_its_answer_comes(app):
    def pending(context):
        raise Pending

    curve, layers = fit_curve(app), app.canvas().content.layers
    (drawn,) = (one for one in layers if any(mark.label.startswith("ridge") for mark in one.marks))
    answering, drawn.layer = drawn.layer, Layer(pending)
    app.session.touch()
    app.wait_until(lambda: curve.effectiveOpacity() < 0.5)
    assert all(points.effectiveOpacity() == 1 for points in app.items(pg.ScatterPlotItem))
    drawn.layer = answering
    app.session.touch()
    app.wait_until(lambda: curve.effectiveOpacity() == 1)


@pytest.mark.parametrize(("side", "toward"), [("bottom", QPoint(60, 0)), ("left", QPoint(0, -60))])
def test_the_wheel_or_a_drag_on_an_axis_zooms_it_alone(app, side, toward):
    own, other = (0, 1) if side == "bottom" else (1, 0)
    at = on_axis(app, side)
    for zoom in (lambda: app.wheel(at, 2), lambda: app.drag(at, at + toward)):
        before = np.reshape(app.limits(), (2, 2))
        zoom()
        after = np.reshape(app.limits(), (2, 2))
        assert np.ptp(after[own]) < 0.8 * np.ptp(before[own])
        assert after[other] == pytest.approx(before[other])


def test_a_pinch_zooms_and_an_empty_wheel_event_does_nothing(app):
    at, before = app.at_share(0.5, 0.5), app.limits()
    app.wheel(at, 0)
    assert not app.canvas().content.is_moved
    places = QPointF(at), QPointF(at), QPointF(app.window.mapToGlobal(at))
    touchpad = QPointingDevice.primaryPointingDevice()
    pinch = QNativeGestureEvent(Qt.NativeGestureType.ZoomNativeGesture, touchpad, 2, *places, 0.25, QPointF())
    QApplication.sendEvent(app.window.windowHandle(), pinch)
    app.settle()
    assert np.ptp(app.limits()[:2]) == pytest.approx(0.8 * np.ptp(before[:2]))


def test_a_drag_with_the_right_button_pans_and_removes_nothing(app):
    """This is what macOS makes of a drag with Control."""
    scene, row = app.scene, next(iter(app.rows))
    place = app.at_row(row)
    app.drag(place, place + QPoint(30, 10), button=Button.RightButton)
    assert app.scene is scene
    assert app.at_row(row) == place + QPoint(30, 10)


def test_a_hovered_point_is_named_with_its_values(launch):
    app = launch(example_scene("weather"))
    app.hover(app.at(30, 62))
    assert "Austin\ntemperature = 62\nlatitude = 30" in texts(app)


def test_a_point_out_of_sight_gets_an_arrow_at_the_edge(launch):
    app = launch(set_display(scene_with({"x": [1, 2, 9], "y": [1, 2, 3]}), limits=(0, 4, 0, 4)))
    places = sorted(np.transpose(points.getData()).tolist() for points in app.items(pg.ScatterPlotItem))
    assert places == [[[1, 1], [2, 2]], [[4, 3]]]


def test_the_labels_of_the_path_keep_apart(app):
    boxes = [item.sceneBoundingRect().adjusted(4, 4, -4, -4) for item in app.items(pg.TextItem, "path")]
    assert len(boxes) > 6
    assert not any(one.intersects(other) for at, one in enumerate(boxes) for other in boxes[:at])
    assert not any(box.intersects(app.canvas("path").plot.vb.sceneBoundingRect()) for box in boxes)


def test_a_click_compares_the_path_with_the_lassos_and_another_ends_that(launch):
    app = launch(scene_from("diabetes", "ridge"))
    app.push("Compare with lasso")
    ridge, lasso = app.canvas("path").plots
    assert (ridge.content.frame.title, lasso.content.frame.title) == ("Ridge", "Lasso")
    assert ridge.content.ranges == lasso.content.ranges
    assert ridge.vb.width() == pytest.approx(lasso.vb.width(), abs=1)
    app.drag(app.at_share(0.8, 0.5, "path"), app.at_share(0.4, 0.5, "path"))
    for plot in (ridge, lasso):
        drawn = Drawn(plot.content.frame, list(plot.content.marks))
        places = [drawn.one(Rule, color="fit").x, drawn.one(Points).x[0]]
        assert plot.viewport.x.share(places) == pytest.approx([0.4, 0.4], abs=0.01)
    app.push("Back to one plot")
    assert [plot.viewport.x.label for plot in app.canvas("path").plots] == ["λ"]


def test_points_shrink_and_fade_as_they_crowd_and_then_become_an_image(launch):
    looks = []
    for size in (30, 1500):
        options = launch(regenerate(opening_scene(), size=size)).items(pg.ScatterPlotItem)[0].opts
        looks.append((options["size"], options["brush"].color().alphaF()))
    assert (np.divide(looks[1], looks[0]) < 0.7).all()
    assert launch(regenerate(opening_scene(), size=20_000)).items(pg.ImageItem)


def test_an_svg_names_the_bundled_font_with_fallbacks_and_its_lines_scale(qapp, tmp_path):
    save_figure([Page.of(LessonStep(opening_scene()))], Figure(), path := tmp_path / "figure.svg")
    families = {one.get("font-family") for one in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")}
    assert families == {"DejaVu Sans, Verdana, sans-serif"}
    assert "non-scaling-stroke" not in path.read_text("utf-8")

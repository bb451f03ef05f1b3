"""Judging a fit in the window: linked points, the table that scrolls and is copied, and intervals."""

import csv
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QLineEdit

from linviz.files.library import example_scene
from linviz.gui.plots.table import LEGIBLE, Table
from linviz.scene.edits import set_display
from linviz.views.marks import Line, Points
from tests.gui.driver import pixels
from tests.scenes import scene_with
from tests.views.drawn import scene_from


def test_the_worst_row_lights_up_everywhere_and_x_leaves_it_out(launch):
    app = launch(set_display(scene_from("stackloss", "least-squares"), views=("influence", "qq", "residuals")))
    app.hover(app.at(*app.drawn("influence").rows[20][:2], "influence"))
    for view in app.views:
        ring = app.drawn(view).one(Points, color="accent")
        assert (ring.x[0], ring.y[0]) == app.drawn(view).rows[20][:2]
    app.type("x")

    assert {app.drawn(view).rows[20][2] for view in app.views} == {"muted"}
    assert app.drawn("influence").texts[0] == "row 4"


def test_the_menu_bar_offers_the_paths_horizontal_axis(launch):
    app = launch(set_display(scene_from("correlated", "ridge"), views=("data", "path")))
    app.choose("View", "Second view", "Horizontal axis", "Degrees of freedom")
    assert app.canvas("path").content.frame.x.label == "degrees of freedom"


def test_a_long_table_scrolls_and_goes_out_whole(launch, tmp_path):
    cells = dict(zip([f"x_{at}" for at in range(61)], np.random.default_rng(0).normal(size=(61, 90)), strict=True))
    app = launch(set_display(scene_with(cells), views=("inference",)))
    (table,), middle = app.items(Table, "inference"), app.at_share(0.5, 0.5, "inference")
    assert table.sceneTransform().m11() > 0.95 * LEGIBLE
    before = pixels(app.canvas("inference").grab().toImage())
    app.wheel(middle, -3)
    wheeled, after = table.scrolled.y(), pixels(app.canvas("inference").grab().toImage())
    assert wheeled > 100
    assert (before[:45, :400] == after[:45, :400]).all()  # the header stays, beside the scroll bar
    assert (before[60:] != after[60:]).any()
    app.drag(middle, middle + QPoint(0, 60))
    assert table.scrolled.y() == pytest.approx(wheeled - 60 / table.sceneTransform().m11())

    app.choose("View", "Large view", "Copy the table", "LaTeX")
    assert r"x\_59 & " in QApplication.clipboard().text()
    app.will_answer(Path(tmp_path / "table.csv"))
    app.choose("View", "Large view", "Export the table", "CSV")
    header, *rows = csv.reader((tmp_path / "table.csv").read_text().splitlines())
    assert (header[:9], len(rows)) == (["term", "estimate", "SE", "t", "p", "95% from", "95% to", "VIF", "R2"], 61)


def test_anscombes_four_sets_have_one_line(launch):
    app = launch(example_scene("anscombe"))
    plots = app.canvas().plots
    assert [plot.content.frame.title.split(" · ")[0] for plot in plots] == [
        f"dataset {one}" for one in ("I", "II", "III", "IV")
    ]
    for plot in plots:
        (line,) = (mark for mark in plot.content.marks if isinstance(mark, Line) and mark.width == 3)
        (points,) = (mark for mark in plot.content.marks if isinstance(mark, Points) and mark.ids is not None)
        assert len(points.x) == 11
        np.testing.assert_allclose(np.polyfit(line.x, line.y, 1), [0.5, 3], atol=0.003)


def test_a_typed_prediction_has_its_intervals(launch):
    app = launch(scene_with({"x": [-1, -1, 1, 1], "y": [0, 2, 4, 6]}))
    app.push(app.find("Inputs to predict for", QLineEdit))
    app.type("0")
    # σ̂ = √2 and t = 4.303 at two degrees of freedom; the leverage at the mean is ¼.
    assert app.window.model_panel.readouts.prediction.text().replace("\xa0", " ").splitlines() == [
        "y = 3",
        "95% confidence: −0.0424 to 6.04",
        "95% prediction: −3.8 to 9.8",
    ]

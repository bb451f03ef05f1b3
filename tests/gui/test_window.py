"""What the window says when things are odd or go wrong, its looks, and starting it."""

import logging
import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import Qt, QTextDocumentFragment
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWidget

from linviz.gui.printing.figures import save_figure
from linviz.gui.printing.page import Figure, Page
from linviz.gui.theme import THEMES
from linviz.scene.scene import LessonStep
from linviz.views.data import curve as data_curve
from linviz.views.marks import Line
from tests.gui.driver import svg_texts
from tests.scenes import scene_with

DEGENERATE = {
    "one point": ({"x": [1.0], "y": [2.0]}, {}, "one "),
    "equal x": ({"x": [1.0, 1, 1], "y": [1.0, 2, 3]}, {}, "same"),
    "constant target": ({"x": [1.0, 2, 3], "y": [5.0, 5, 5]}, {}, "every training target is the same"),
    "more terms than points": ({"x": [1.0, 2, 3], "y": [1.0, 4, 2]}, {"degree": 7}, "rank"),
    "one class": ({"u": [1.0, 2], "v": [2.0, 1], "y": ["a", "a"]}, {"model": "softmax"}, "class"),
    "separable": ({"u": [1.0, 2, 5, 6], "v": [2.0, 1, 6, 5], "y": list("aabb")}, {"lam": 0.0}, "separa"),
}


@pytest.mark.parametrize(("cells", "settings", "cause"), DEGENERATE.values(), ids=DEGENERATE)
def test_a_degenerate_state_says_why(launch, cells, settings, cause):
    app = launch(scene_with(cells, **settings))
    assert cause in app.notes().lower()
    assert len(app.rows) == len(cells["y"])


def test_an_empty_plot_says_what_to_do_and_shows_no_stale_fit(app):
    app.push("Clear")
    assert app.window.data_panel.source.currentText() == "My points"
    assert "noise" not in app.window.data_panel.about.text()
    assert "click" in app.notes().lower()
    assert all(app.notes(view) for view in app.views)
    assert not app.drawn().all(Line, color="fit")
    assert not app.window.model_panel.errors.summary.lines
    app.click(app.at(0.5, 0.5))
    assert app.curve == pytest.approx(0.5, abs=0.01)


def test_an_exception_is_reported_and_the_points_survive(app, monkeypatch, caplog):
    count = len(app.rows)
    with monkeypatch.context() as broken:
        broken.setattr(data_curve, "curve_of", lambda *_: 1 / 0)
        app.click(app.at_share(0.15, 0.1))
    assert "ZeroDivisionError" in app.banners["fault"].text.text()
    assert len(app.rows) == count + 1
    app.push("Copy details")
    assert "Traceback" in QApplication.clipboard().text()
    assert {record.levelno for record in caplog.records} == {logging.ERROR}
    caplog.clear()
    curve = app.curve
    app.type("-")
    assert app.curve != pytest.approx(curve)


def test_a_views_menu_swaps_places_and_closes_them(app):
    app.click(app.canvas("error").mapTo(app.window, QPoint(30, 14)))
    app.push("Make this the large view")
    assert app.views == ["error", "path", "data"]
    app.choose("View", "Second view", "Close this view")
    assert app.views == ["error", "data"]


def shown_text(text):
    return QTextDocumentFragment.fromHtml(text).toPlainText() if Qt.mightBeRichText(text) else text


def test_names_stay_text(app, tmp_path):
    names, classes, file = ["<b>x</b>", "a&b", "=1+1"], ["<i>c</i>", "r&d"], tmp_path / "q&a.csv"
    file.write_text(",".join(names) + "".join(f"\n{2 * at},{at * at % 7},{classes[at % 2]}" for at in range(8)))
    app.drop(file)
    labels = [one for one in app.window.findChildren(QLabel) if "<" in one.text()]
    assert any(names[0] in one.text() for one in labels)
    assert {one.textFormat() for one in labels} == {Qt.TextFormat.PlainText}
    features = app.window.data_panel.columns.list.rows
    assert [shown_text(features.index(at).data(Qt.ItemDataRole.ToolTipRole)) for at in (0, 1)] == names[:2]
    assert app.find("Target").text() == names[2]
    app.push("Add")  # a table shows its classes once there is something to draw or relabel
    assert app.find("r&d", QAbstractButton).shortcut().isEmpty()
    assert next(iter(app.entries("File", "Open recent"))).startswith("q&a.csv")
    assert shown_text(app.find("Data", QWidget).toolTip()).startswith("q&a.csv")
    save_figure([Page.of(LessonStep(app.scene))], Figure(), tmp_path / "figure.svg")
    assert svg_texts(tmp_path / "figure.svg") >= {*names[:2], *classes}


def test_a_theme_recolors_everything_and_is_remembered(app, launch):
    point = app.at_row(next(row for row, (_, _, color) in app.rows.items() if color == "train"))
    for theme in (THEMES["contrast"], THEMES["dark"]):
        app.choose("View", "Theme", theme.title)
        assert app.session.theme is theme
        assert app.shows("train", point)
        assert (app.screen().mean() < 70) == theme.is_dark
    assert launch().screen().mean() < 70


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_no_display_gives_a_sentence(tmp_path):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    environment |= {"QT_QPA_PLATFORM": "xcb", "LINVIZ_DATA": str(tmp_path)}
    ended = subprocess.run([sys.executable, "-m", "linviz"], env=environment, capture_output=True, encoding="utf-8")
    assert ended.returncode == 2
    (line,) = ended.stderr.splitlines()
    assert "no display" in line

"""The first screen has few controls, and no text is cut off in a small window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
)

from linviz.files.library import example_scene
from linviz.gui.fonts import text_width
from linviz.gui.panels.data.split import SplitBar
from linviz.scene.scene import TASKS
from linviz.scene.sources import opening_scene
from linviz.scene.tables.table import TEST
from tests.gui.driver import name_of, run_events, shown_in
from tests.scenes import scene_with

CONTROLS = QAbstractButton | QAbstractSlider | QAbstractItemView | QComboBox | QLineEdit | QPlainTextEdit | SplitBar
LAPTOP, PROJECTOR, DOUBLED_1080P = (1366, 768), (1024, 768), (960, 540)


def panels(app):
    return app.window.data_panel, app.window.model_panel


def controls(app):
    """Whatever takes a click or the focus. A slider and its number are two, and a scroll bar would be one."""
    shown = (one for panel in panels(app) for one in shown_in(panel))
    return [name_of(one) for one in shown if isinstance(one, CONTROLS) or one.focusPolicy() != Qt.FocusPolicy.NoFocus]


def resized(app, size):
    app.window.resize(*size)
    for _ in range(2):  # the panels make room once the frame has filled them
        app.settle()
        run_events()
    assert app.window.size().toTuple() == size


def clipped(app):
    """The texts that need more room than they have, by their own font's metrics."""
    for one in shown_in(app.window.centralWidget()):
        if isinstance(one, QLabel) and one.wordWrap():
            fits = one.heightForWidth(one.width()) <= one.height()
        elif isinstance(one, QLabel):
            fits = one.fontMetrics().size(0, one.text()).width() <= one.width()
        elif isinstance(one, QAbstractButton):
            fits = one.sizeHint().width() <= one.width() and one.fontMetrics().height() <= one.height()
        elif isinstance(one, QComboBox):
            fits = one.fontMetrics().horizontalAdvance(one.currentText()) + 30 <= one.width()
        else:
            continue
        if not (fits and one.parentWidget().rect().contains(one.geometry())):
            yield one.currentText() if isinstance(one, QComboBox) else one.text()
    for canvas, header in zip(app.window.stage.canvases, app.window.stage.headers, strict=False):
        title = [placed.words.text for placed in canvas.plot.title_lines]
        if " ".join(title) != f"{canvas.content.frame.title} ▾" or text_width(title[0], bold=True) + 10 > header.x():
            yield canvas.content.frame.title
        for side, axis in (("bottom", canvas.content.frame.x), (canvas.plot.y_side, canvas.content.frame.y)):
            label = canvas.plot.getAxis(side).label
            words = label.mapRectToScene(label.boundingRect().adjusted(4, 4, -4, -4)).toRect()
            buttons = [one for one in shown_in(canvas) if isinstance(one, QAbstractButton) and one.parent() is canvas]
            if (
                axis.label
                and axis.is_drawn
                and (
                    label.toPlainText().strip().removesuffix(" ▾") != axis.label
                    or any(one.geometry().intersects(words.adjusted(0, 0, 0, -2)) for one in buttons)
                )
            ):
                yield axis.label


def test_the_first_screen_has_at_most_twelve_controls(app):
    resized(app, LAPTOP)
    assert len(controls(app)) <= 12, controls(app)
    assert {"Standardize", "Penalty λ", "Degree", "New sample"} <= set(controls(app))
    panel = app.window.model_panel
    assert panel.readouts.minimized.isVisible()
    assert "z⁹" in panel.equation.text.text()


@pytest.mark.parametrize("start", [*TASKS, "diabetes"])
def test_nothing_is_clipped_or_needs_scrolling(launch, start):
    app = launch(opening_scene(start) if start in TASKS else example_scene(start))
    for size in (LAPTOP, PROJECTOR, DOUBLED_1080P):
        resized(app, size)
        assert not list(clipped(app)), size
        assert not [panel for panel in panels(app) if panel.scroller.verticalScrollBar().maximum()], size
        panel = app.window.model_panel
        always = [panel.verdict, panel.errors] if app.scene.columns.target else []
        for one in (app.find("Standardize"), app.find("Search"), *always):
            assert one.visibleRegion().boundingRect() == one.rect(), size


def test_more_is_marked_while_something_in_it_is_not_the_default(app):
    more = app.window.model_panel.more
    assert not {"Solver", "Intercept", "Textbook form"} & set(controls(app))
    assert "●" not in more.button.text()
    app.pick("Intercept", "None")
    app.push(more.button)
    assert "Intercept" not in controls(app)
    assert "●" in more.button.text()
    assert more.changes.isVisible()
    assert more.changes.text() == "Intercept: None"
    app.press("Ctrl+Z")
    assert "●" not in more.button.text()


def test_an_overlay_is_reached_and_switched_by_keys_alone(app):
    header = app.window.stage.headers[0]
    app.press("Tab", "Tab")
    assert QApplication.focusWidget() is header.opener
    app.type(" ")
    app.activate(header.options)
    before = len(app.drawn().marks)
    assert name_of(header.options.focusWidget()) == "Residuals"
    app.type(" ")
    assert len(app.drawn().marks) < before
    app.press("Esc")
    assert not header.options.isVisible()


def test_the_test_rows_are_revealed_from_the_plot(app):
    hidden = len(app.rows)
    app.push("Test rows")
    assert len(app.rows) == hidden + np.count_nonzero(app.scene.data.table.sets.values == TEST) > hidden


def test_a_long_title_wraps_beside_the_controls(launch):
    cells = {"the length of the bill in mm": [1.0, 2, 3, 4], "the mass of the whole body in grams": [2.0, 1, 5, 3]}
    app = launch(scene_with(cells))
    assert len(app.canvas().plot.title_lines) == 2
    assert app.canvas().plot.title_box.bottom() <= app.canvas().plot.projection.rect.top()

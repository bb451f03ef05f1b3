"""Holds what a window shows against what it should show."""

import re
import tempfile
from dataclasses import fields
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QWidget

from linviz.controls.slides import staged
from linviz.gui.panels.data.data_panel import DataPanel
from linviz.gui.panels.model.errors import ErrorBars, VerdictLine
from linviz.gui.panels.model.formula import Formula
from linviz.gui.panels.model.model_panel import ModelPanel
from linviz.gui.plots.content import Content
from linviz.gui.presenting.slide_foot import SlideFoot
from linviz.gui.widgets import NumberField
from linviz.jobs.cache import Cache
from linviz.jobs.job import CACHE
from linviz.views.registry import shown_views
from linviz.views.view import Context
from tests.gui.driver import name_of, pixels, shown_in
from tests.views.drawn import Drawn, words_of

TOLERANCE = 1e-6
NOT_A_NUMBER = re.compile(r"(?<!np\.)\b(nan|inf)\b", re.IGNORECASE)
"""scikit-learn's `C=np.inf` is meant."""


def check_words(window):
    contents = [canvas.content for canvas in window.stage.canvases]
    words = [word for one in contents for word in (one.refusal, *words_of(Drawn(one.frame, list(one.marks))))]
    words += [word for _, word in _readings(window)]
    assert not [word for word in words if NOT_A_NUMBER.search(word)]
    assert all(np.isfinite(canvas.plot.viewport.limits).all() for canvas in window.stage.canvases)


def check_against_fresh_analysis(window):
    """Computed on the spot with an empty cache. The window's own cache is put back, with whatever is wrong in it."""
    session = window.session
    context = Context.of(session.scene)
    context = context._replace(hover=session.hover, selection=session.focus.selection, step=session.focus.step)
    context = context._replace(first_fit=session.context.first_fit)  # a plane holds still while the settings change
    context = staged(session.work.step, context, session.focus.clicked_on)
    with patch.dict(vars(CACHE), vars(Cache())):
        for canvas, view in zip(window.stage.canvases, shown_views(session.scene), strict=True):
            for plot in canvas.plots:
                fresh = _checked_content(plot.content, view, context._replace(viewport=plot.viewport))
                _check_pixels(canvas, plot, fresh)
        _check_panels(window, context)


def _checked_content(shown, view, context):
    """New content that looks where the shown one does."""
    assert shown.view is view
    assert not shown.is_waiting, view.name
    fresh = Content(view, shown.panel)
    fresh.refresh_frame(context, hold_still=False)
    assert _captions(shown) == _captions(fresh)
    fresh.note_lines = shown.note_lines
    fresh.ranges, fresh.legend_lines, fresh.shared_labels = shown.ranges, shown.legend_lines, shown.shared_labels
    fresh.refresh_layers(context)
    for old, new in zip(shown.layers, fresh.layers, strict=True):
        assert [type(mark) for mark in old.marks] == [type(mark) for mark in new.marks], view.name
        for one, other in zip(old.marks, new.marks, strict=True):
            for name in (field.name for field in fields(one)):
                _check_same(getattr(one, name), getattr(other, name), f"{view.name}: {type(one).__name__}.{name}")
    return fresh


def _captions(plot):
    axes = (plot.frame.x, plot.frame.y)
    return plot.frame.title, plot.refusal, plot.frame.plane, [(axis.label, axis.scale) for axis in axes]


def _check_same(shown, fresh, what):
    is_numbers = isinstance(fresh, list | tuple) and all(isinstance(one, float) for one in fresh)
    if is_numbers or isinstance(fresh, float | np.ndarray):
        sizes = np.abs(np.asarray(fresh, float))
        typical = np.median(sizes[np.isfinite(sizes)]) if np.isfinite(sizes).any() else 0.0
        assert np.shape(shown) == np.shape(fresh), what
        np.testing.assert_allclose(shown, fresh, TOLERANCE, TOLERANCE * typical, err_msg=what)
    elif not callable(fresh):
        assert shown == fresh, what


def _check_pixels(canvas, plot, fresh):
    """The screen holds what was last painted, so this finds a stale item and a repaint that was never asked for."""
    window = canvas.window()
    plot.scroll_table(QPointF(1e9, 1e9))  # to where a new table starts
    QApplication.sendPostedEvents(canvas.scene(), QEvent.Type.MetaCall)  # the scene passes on what has changed
    QApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)
    box = QRect(canvas.mapTo(window, canvas.rect().topLeft()), canvas.size()).adjusted(8, 8, -8, -8) & window.rect()
    on_screen = window.screen().grabWindow(window.winId(), *box.getRect())
    shown, style = plot.content, plot.projection.style
    plot.set_content(fresh, style)  # with new items
    canvas.viewport().repaint()
    repainted = window.screen().grabWindow(window.winId(), *box.getRect())
    plot.set_content(shown, style)
    # Wider integers would take 50 MB, which the heap keeps and the walk then counts as the window's.
    differs = np.abs(pixels(on_screen.toImage(), np.int16) - pixels(repainted.toImage(), np.int16)) > 40
    assert not differs.any(), f"{fresh.view.name}: see {_kept(on_screen=on_screen, repainted=repainted)}"


def _kept(**pictures):
    folder = Path(tempfile.mkdtemp())
    for name, picture in pictures.items():
        picture.save(str(folder / f"{name}.png"))
    return folder


def _check_panels(window, context):
    session = window.session
    if window.table and window.table.isVisible():
        assert window.table.rows.scene.data.table == session.scene.data.table
    stand_in = QWidget(size=window.size())
    stand_in.deleteLater()
    if session.focus.is_presenting:
        pairs = [(window.slide_foot, SlideFoot(session))]
        pairs[0][1].setParent(stand_in)
    else:
        model, data = ModelPanel(session, window.engine), DataPanel(session, print, print)
        model.readouts.inputs.blockSignals(True)
        model.readouts.inputs.setText(window.model_panel.readouts.inputs.text())
        pairs = [(window.model_panel, model), (window.data_panel, data)]
        window.data_panel.columns.formula.explanation.hide()  # it is about what was typed, and not about the scene
        model.equation.is_open = window.model_panel.equation.is_open
        # Only these are measured. Under a style sheet, Qt would leak 2 KB for each combo box that is deleted.
        for part in (model.equation, model.scroller.verticalScrollBar()):
            part.setStyleSheet(window.styleSheet())
        for shown, fresh in pairs:
            _arrange_alike(shown, fresh, stand_in)
    for shown, fresh in pairs:
        for part in [fresh] if isinstance(fresh, DataPanel) else fresh.parts:
            part.refresh(context)
        assert set(_readings(shown)) == set(_readings(fresh))


def _arrange_alike(shown, fresh, stand_in):
    """What a panel shows also depends on its room, its window's size, and whether “More” is open."""
    fresh.setParent(stand_in)
    fresh.ensurePolished()
    fresh.resize(shown.size())
    fresh.more.button.setChecked(shown.more.is_open)
    for one, other in zip(shown.spare, fresh.spare, strict=True):
        other.setHidden(one.isHidden())


def _readings(panel):
    """The name and the text of all that can be read in it."""
    for one in shown_in(panel):
        if isinstance(one, QLabel | NumberField):
            yield name_of(one), one.text()
        elif isinstance(one, QAbstractButton) and one.isCheckable():
            yield name_of(one), str(one.isChecked())
        elif isinstance(one, QComboBox):
            yield name_of(one), one.currentText()
        elif isinstance(one, ErrorBars):
            yield name_of(one), str(one.summary).replace("size=inf", "size=∞")  # a bar's length, which is not written
        elif isinstance(one, VerdictLine):
            yield name_of(one), str(one.verdict)
        elif isinstance(one, Formula):
            yield name_of(one), one.latex

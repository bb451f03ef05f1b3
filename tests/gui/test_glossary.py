"""A click on a word explains it, and search finds it."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QGraphicsTextItem, QLabel

from linviz.controls.search_edits import with_large_view
from linviz.files.glossary import glossary, mentions
from linviz.gui.plots.table import Table
from linviz.scene.sources import opening_scene
from linviz.views.marks import Band
from linviz.views.registry import shown_views
from tests.gui.commands.test_finding import search
from tests.gui.driver import shown_in
from tests.scenes import scene_with


def explained(app, at):
    """The title of what a click there opens."""
    app.click(at)
    if popup := QApplication.activePopupWidget():
        title = popup.title.text()
        popup.close()
        return title
    return None


def in_plot(app, text, view="data"):
    (item,) = (one for one in app.items(QGraphicsTextItem, view) if one.toPlainText().strip() == text)
    return app.canvas(view).viewport().mapTo(app.window, item.sceneBoundingRect().center().toPoint())


def test_a_click_explains_a_word_in_a_panel_a_legend_and_an_axis_label(app):
    before = app.scene
    degree = next(one for one in shown_in(app.window.model_panel) if isinstance(one, QLabel) and one.text() == "Degree")
    app.hover(word := degree.mapTo(app.window, QPoint(10, degree.height() // 2)))
    assert app.window.word_help.isVisible()
    assert explained(app, word) == "Degree"
    assert explained(app, in_plot(app, "true curve")) == "True curve"
    assert explained(app, in_plot(app, "1 SE", "error")) == "1 SE"
    assert explained(app, in_plot(app, "λ", "error")) == "Penalty"
    assert explained(app, in_plot(app, "x")) is None
    assert app.scene == before


def test_a_column_named_like_a_word_is_not_explained(launch):
    app = launch(scene_with({"margin": [1.0, 2, 3, 4], "profit": [2.0, 1, 5, 3]}))
    assert explained(app, in_plot(app, "margin")) is None


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("log loss 0.3, loss 2", ["Log loss", "Loss"]),
        ("0.4 z² + size", ["z"]),
        ("R² and adj. R²", ["R²", "Adjusted R²"]),
        ("it isn't f or P", []),
    ],
)
def test_the_longest_whole_word_is_meant(text, titles):
    assert [one.definition.title for one in mentions(text)] == titles


def test_each_name_has_one_meaning_and_each_view_can_be_reached():
    for word in glossary():
        for name in (word.title, *word.other_names):
            assert [one.definition for one in mentions(name)] == [word], name
    for view, switch in {(word.view, word.switch) for word in glossary() if word.view}:
        assert shown_views(with_large_view(opening_scene(), view, switch))[0].name == view


def test_search_leads_from_what_people_say_to_the_thing_itself(app):
    search(app, "prediction interval")
    assert [band for band in app.drawn().all(Band) if "prediction" in band.label]
    for words in ("p value", "anova", "summary"):
        search(app, "residuals")
        search(app, words)
        assert app.views[0] == "inference", words
    search(app, "rmse")
    assert QApplication.activePopupWidget().title.text() == "RMSE"
    QApplication.activePopupWidget().close()


def test_a_tables_heading_is_explained(app):
    search(app, "p value")
    app.activate(app.window)
    app.screen()
    (table,) = app.items(Table, "inference")
    (cell,) = (one.box for one in table.written if one.text == "VIF")
    at = table.mapToScene(cell.right() - 5, cell.center().y()).toPoint()
    assert explained(app, app.canvas("inference").viewport().mapTo(app.window, at)) == "VIF"

"""The view menu, the search box, the manual and the gallery."""

import re

import pytest
from PySide6.QtCore import QPoint, QUrl
from PySide6.QtWidgets import QApplication

from linviz.catalog import all_models
from linviz.controls.search_edits import with_large_view
from linviz.files.library import examples, lesson_files
from linviz.files.manual import anchor_of, manual_folder, page_text, page_titles, paragraph_on
from linviz.gui.commands.search import matches
from linviz.scene.sources import opening_scene
from linviz.views.registry import all_views, shown_views, suited_views
from tests.gui.driver import name_of

VIEW_NAMES = sorted({view.name for view in all_views()})


def search(app, text):
    app.press("Ctrl+K")
    app.activate(QApplication.activeModalWidget())
    app.type(text)
    app.press("Return")


def test_the_view_menu_has_each_suited_view_under_its_question(app):
    app.click(app.canvas().mapTo(app.window, QPoint(30, 14)))
    picker = QApplication.activePopupWidget()
    titles = {question: [name_of(tile) for tile in tiles] for question, tiles in picker.tiles.items()}
    assert list(titles) == ["Data", "Weights", "Is it good?", "Inside the solver"]
    listed = [title for own in titles.values() for title in own]
    assert sorted(listed) == sorted(view.title for view in suited_views(app.scene).values())
    assert "Posterior" in titles["Weights"]
    assert picker.tiles["Weights"][0].icon().availableSizes()
    app.push("Residuals")
    assert app.views[0] == "residuals"


def test_a_view_is_chosen_by_keys_alone(app):
    app.type("v")
    app.activate(QApplication.activePopupWidget())
    app.press("Right", "Down", "Return")
    assert app.views[0] == "coefficients"


def test_search_leads_to_views_models_examples_and_commands(app):
    search(app, "roc")
    assert (app.views[0], app.scene.task) == ("roc", "classification")
    search(app, "lasso")
    assert app.scene.settings.model == "lasso"
    search(app, "pin the")
    assert len(app.scene.display.pins) == 1
    search(app, "penguins")
    assert app.scene.data.title == examples()["penguins"].title


def test_search_finds_everything_by_its_name(app):
    app.push("Search")
    box = QApplication.activeModalWidget()
    everything = box.found
    box.reject()
    for kind, names in {
        "View": VIEW_NAMES,
        "Model": all_models(),
        "Example": examples(),
        "Lesson": lesson_files(),
    }.items():
        for name in names:
            assert (kind, name) in [(one.kind, one.name) for one in matches(name, everything)[:4]]
    assert not matches("zzzz", everything)


@pytest.mark.parametrize("name", VIEW_NAMES)
def test_every_view_can_be_reached_and_is_explained(name):
    assert shown_views(with_large_view(opening_scene(), name))[0].name == name
    assert paragraph_on(name), "It needs a paragraph in docs/reading-plots.md."


def test_a_plot_explains_itself_and_leads_on_to_the_manual(app):
    app.push(app.window.stage.headers[2].explain)
    assert "The star is its lowest point" in QApplication.activePopupWidget().paragraph.text()
    app.push("Open the manual")
    page = app.window.manual.page
    assert page.toPlainText().startswith("Views")
    page.anchorClicked.emit(QUrl("students.md#draw"))
    assert page.cursorForPosition(QPoint(30, 30)).block().text() == "Draw"
    assert not page.loadResource(0, QUrl("pictures/classification.png")).isNull()


def test_the_manuals_links_stay_inside_it():
    for page in page_titles():
        without_examples = re.sub(r"`!\[[^`]*`", "", page_text(page))
        for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", without_examples):
            assert (manual_folder() / (file or page)).resolve().is_relative_to(manual_folder().resolve())
            assert (manual_folder() / (file or page)).is_file(), (page, file)
            headings = re.findall(r"^#+ (.+)", page_text(file or page), re.MULTILINE) if anchor else [""]
            assert anchor in map(anchor_of, headings), (page, anchor)


def test_each_course_is_numbered_without_gaps(app):
    app.press("Ctrl+L")
    gallery = QApplication.activeModalWidget()
    for shelf in map(gallery.tabs.widget, range(gallery.tabs.count() - 1)):
        assert shelf.item(0).text() == "The whole course"
        assert not shelf.item(0).icon().isNull()
        numbers = [int(shelf.item(row).text().partition(".")[0]) for row in range(1, shelf.count())]
        assert numbers == list(range(1, shelf.count()))
    gallery.reject()

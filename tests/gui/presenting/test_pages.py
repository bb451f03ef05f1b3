"""Pages of Markdown, their images, boards, kept ink and the overview."""

from io import BytesIO

import numpy as np
import PIL.Image
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QApplication

from linviz.files.scenes import decode, encode, save_lesson
from linviz.gui.pages.typeset_page import decoded
from linviz.gui.printing.figures import figure_image
from linviz.gui.printing.page import Figure, lesson_pages
from linviz.scene.history import Work
from linviz.scene.images import new_image
from linviz.scene.scene import Lesson, LessonStep
from linviz.scene.sources import opening_scene
from tests.gui.driver import pixels

SCENE = opening_scene()
PROOF = LessonStep(SCENE, "Proof", page="So:\n$$\na &= b\n&= c\n$$", plots=False)
BESIDE = LessonStep(SCENE, "Beside", page="- a point")
BOARD = LessonStep(SCENE, "Board", plots=False)
LESSON = Lesson((PROOF, BESIDE, BOARD))


def printed(step):
    return pixels(figure_image(lesson_pages([step])()[-1], Figure(1024, 768)))


def extent(image, top=60):
    """The left, right and bottom of what is drawn under the title."""
    rows, columns = np.nonzero(image[top:].min(axis=2) < 128)
    return columns.min(), columns.max(), rows.max() + top


def titles(app):
    return [step.title for step in app.session.work.lesson.steps]


def test_a_page_appears_line_by_line_and_ends_as_it_is_printed(launch):
    app = launch(Work.of(LESSON))
    app.press("F5")
    app.window.setGeometry(0, 0, 1024, 768)
    app.settle()
    assert app.views == []
    first = extent(app.screen())
    app.press("Right")
    assert extent(app.screen())[2] > first[2] + 30
    assert extent(app.screen()) == pytest.approx(extent(printed(PROOF)), abs=8)
    app.type("]")
    app.press("Left")
    assert (extent(app.screen()), app.scene) == (first, SCENE)
    app.press("Right", "Right")
    assert app.window.page.geometry().right() < app.window.stage.x() < 512
    assert app.drawn().rows


def test_a_board_keeps_its_ink_and_other_steps_do_on_a_key(launch):
    app = launch(Work.of(LESSON, 2))
    stroke, middle = (QPoint(400, 400), QPoint(500, 400)), QPoint(450, 400)
    app.drag(*stroke)
    app.push("Previous step")
    assert not app.shows("accent", middle)
    app.type("i")
    app.drag(*stroke)
    app.type("k")
    app.press("Esc", "PgDown")
    assert app.shows("accent", middle)
    app.click(middle, Qt.MouseButton.RightButton)
    assert not app.shows("accent", middle)
    app.press("Ctrl+Z", "PgUp")
    assert app.shows("accent", middle)
    _, beside, board = decode(encode(app.session.as_saved), "saved").steps
    assert len(beside.ink) == len(board.ink) == 1
    assert (printed(board) == app.session.theme.color("accent").getRgb()[:3]).all(axis=2).any()


def test_a_page_is_typed_and_takes_pasted_and_dropped_images(app, tmp_path):
    app.choose("Lessons", "Add a page")
    app.type("Look")
    red = QImage(40, 30, QImage.Format.Format_RGB32)
    red.fill(QColor("red"))
    QApplication.clipboard().setImage(red)
    app.press("Ctrl+V")
    PIL.Image.new("RGB", (40, 30), "blue").save(tmp_path / "blue.png")
    app.drop(tmp_path / "blue.png")
    PIL.Image.new("1", (8000, 7000)).save(tmp_path / "huge.png")
    app.drop(tmp_path / "huge.png")
    assert "50 million pixels" in app.toast
    step = decode(encode(app.session.as_saved), "saved").steps[1]
    assert step.page.startswith("Look\n![](image-")
    for image in (app.screen(), printed(step)):
        assert all((image == color).all(axis=2).sum() > 5000 for color in ((255, 0, 0), (0, 0, 255)))
    app.press("Ctrl+A", "Backspace")
    assert decode(encode(app.session.as_saved), "saved").steps[1].images == ()


def test_the_overview_rearranges_inserts_and_jumps(launch, tmp_path, monkeypatch):
    app = launch(Work.of(LESSON))
    app.type("o")
    overview = app.window.overview
    grid = overview.grid

    def at(row):
        return grid.viewport().mapTo(overview, grid.visualItemRect(grid.item(row)).center())

    app.activate(overview)
    assert pixels(grid.item(1).icon().pixmap(220, 165).toImage())[40:, 110:].std() > 10
    app.press("Right", "Ctrl+D", "Ctrl+Right")
    assert titles(app) == ["Proof", "Beside", "Board", "Beside"]
    app.drag(at(0), at(1), at(2), top=overview)
    assert titles(app) == ["Beside", "Board", "Proof", "Beside"]
    app.press("Del", "Ctrl+Z", "Home", "Del")
    assert titles(app) == ["Board", "Proof", "Beside"]

    save_lesson(Lesson(tuple(LessonStep(SCENE, title) for title in "abc")), path := tmp_path / "other.linviz")
    monkeypatch.setattr(app.window.preferences, "ask_what_to_open", lambda *_: path)
    overview.sources.menu().aboutToShow.emit()
    overview.sources.menu().actions()[0].trigger()
    app.settle()
    app.click(at(1), keys=Qt.KeyboardModifier.ControlModifier, top=overview)
    app.push(app.find("Insert the selected steps", within=overview))
    assert titles(app) == ["Board", "a", "c", "Proof", "Beside"]

    app.press("Esc", "F5")
    app.type("o")
    app.activate(overview)
    app.press("Del", "PgDown", "PgDown", "Return")
    assert (app.window.lesson_bar.title.text(), len(titles(app))) == ("Proof", 5)
    assert app.session.focus.is_presenting


def test_sixteen_bits_of_gray_stay_gray():
    PIL.Image.new("I;16", (4, 4), 100 * 257).save(content := BytesIO(), "png")
    assert decoded(new_image(content.getvalue())).pixelColor(0, 0).getRgb() == (100, 100, 100, 255)

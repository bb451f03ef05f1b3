"""Figures, tables and scripts, from the window and from `linviz render`."""

import csv
import re
from itertools import starmap
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from linviz.analysis.evaluation.verdict import Best
from linviz.catalog import all_models
from linviz.cli import main
from linviz.controls.actions import take_best
from linviz.files.export.script import script_for
from linviz.files.scenes import load_lesson, save_lesson
from linviz.gui import engine
from linviz.gui.documents import exporting
from linviz.gui.preferences import Preferences
from linviz.gui.printing.figures import save_figure
from linviz.gui.theme import THEMES
from linviz.jobs import cache
from linviz.jobs.job import CACHE
from linviz.scene.edits import set_display
from linviz.scene.history import Work
from linviz.scene.points import clear_points
from linviz.scene.scene import Action, Lesson, LessonStep
from linviz.scene.sources import FIRST_GENERATOR, opening_scene
from linviz.views.parts import held_out
from linviz.views.registry import all_views, suited_views
from linviz.worker.text_job import text_from
from tests.gui.attendant import Answer
from tests.gui.driver import pixels, run_events, svg_texts
from tests.scenes import configured, lesson_of
from tests.views.drawn import scene_from
from tests.worker.gated_jobs import gated

LESSON = lesson_of(*(configured(opening_scene(), degree=degree) for degree in (1, 3, 9)))


@pytest.fixture(autouse=True)
def _in_a_folder(qapp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def share_in(image, meaning, theme="light"):
    """Of the pixels, those that have this color."""
    return (np.abs(pixels(image) - THEMES[theme].color(meaning).getRgb()[:3]).max(axis=2) < 40).mean()


def page_count(name):
    return len(re.findall(rb"/Type /Page\s", Path(name).read_bytes()))


def export(app, entry, name, *replies, remark=""):
    app.will_answer(*replies, Path(name).absolute())
    app.choose("Export", entry)
    assert app.toast == f"Saved {name}. {remark}".strip()
    return Path(name)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def figure_options(view=0, format=0, scale=1):
    def reply(dialog):
        dialog.views.setCurrentIndex(view)
        dialog.format.setCurrentIndex(format)
        dialog.across.setValue(450)
        dialog.down.setValue(300)
        dialog.scale.setValue(scale)
        dialog.accept()

    return reply


def test_a_png_keeps_its_proportions_at_any_scale(app):
    small, large = (
        QImage(export(app, "Figure", f"{scale}.png", figure_options(view=1, scale=scale))) for scale in (2, 4)
    )
    assert (small.size().toTuple(), large.size().toTuple()) == ((900, 600), (1800, 1200))
    for meaning in ("fit", "ink"):
        assert share_in(large, meaning) == pytest.approx(share_in(small, meaning), rel=0.3)
        assert share_in(small, meaning) > 0.001


def test_vector_figures_hold_all_the_views_or_one(app):
    titles = [app.drawn(view).frame.title for view in app.views]
    assert svg_texts(export(app, "Figure", "all.svg", figure_options(format=2))) >= set(titles[:2])
    assert svg_texts(export(app, "Figure", "one.svg", figure_options(view=2, format=2))) & set(titles) == {titles[1]}
    pdf = export(app, "Figure", "figure.pdf", figure_options(format=1))
    assert page_count(pdf) == 1
    assert b"/Subtype /Image" not in pdf.read_bytes()


def test_a_lesson_gives_a_page_per_step(launch):
    assert page_count(export(launch(Work.of(LESSON)), "Lesson as PDF", "slides.pdf")) == 3
    save_lesson(LESSON, Path("lesson.linviz"))
    assert main(["render", "lesson.linviz", "--out", "rendered.pdf"]) == 0
    assert page_count("rendered.pdf") == 3


def test_the_clipboard_takes_pictures_and_the_equation(app):
    clipboard = QApplication.clipboard()
    app.press("Ctrl+C")
    assert clipboard.image().size() == app.canvas().size() * 2
    app.press("Ctrl+Shift+C")
    assert clipboard.image().size() == app.window.stage.size() * 2
    assert share_in(clipboard.image(), "fit") > 0.001
    app.choose("Export", "Copy the equation")
    assert r"\hat{y}" in clipboard.text()


def test_tables_and_the_script(app):
    app.paste("x,y\n1,3\n2,5\n3,7\n")
    fitted = rows_of(export(app, "Data with predictions", "fitted.csv"))
    at = next(at for at, name in enumerate(fitted[0]) if "predicted" in name)
    assert [float(row[at]) for row in fitted[1:]] == pytest.approx([3, 5, 7])
    Path("new.csv").write_text("x\n10\n")
    other = rows_of(export(app, "Predictions for another", "other.csv", Path("new.csv").absolute()))
    assert float(other[1][1]) == pytest.approx(21)
    assert [float(row[1]) for row in rows_of(export(app, "Coefficients", "beta.csv"))[1:]] == pytest.approx([1, 2])
    app.pick("Model", "Lasso")
    assert [float(row[-1]) for row in rows_of(export(app, "Coefficient path", "path.csv"))[1:]] == pytest.approx([0, 2])
    assert export(app, "Python script", "fit.py").read_text("utf-8") == script_for(app.scene)


def test_an_export_says_how_many_predictions_are_blank(app):
    app.paste("site,y\nnorth,3.5\nsouth,5\nnorth,4\nsouth,7.5\n")
    Path("new.csv").write_text("site\neast\nsouth\n")
    said = "The prediction is blank in 1 of 2 rows; the note column says why."
    written = export(app, "Predictions for another", "other.csv", Path("new.csv").absolute(), remark=said)
    _, east, south = rows_of(written)
    assert (east[1], east[-1], float(south[1])) == ("", "No training row has “east” in “site”.", pytest.approx(6.25))


def test_a_second_table_that_is_in_doubt_gets_the_preview(app):
    app.paste("x,y\n1,3\n2,5\n3,7\n")
    rows = app.rows
    Path("new.csv").write_text('code,x\n007,"1,200"\n008,"2,500"\n')
    app.will_answer(Path("new.csv").absolute())
    app.choose("Export", "Predictions for another")
    app.pick("Decimal mark", "comma")
    app.pick("Kind of code", "text")
    app.will_answer(Path("other.csv").absolute())
    app.push("Import")
    _, *predicted = rows_of(Path("other.csv"))
    assert [row[:2] for row in predicted] == [["007", "1.2"], ["008", "2.5"]]
    assert [float(row[2]) for row in predicted] == pytest.approx([3.4, 6])
    assert app.rows == rows


def test_the_export_menu_has_the_tables_of_views_that_are_not_on_show(app):
    app.choose("Export", "Copy a table", "Normal Q–Q", "Markdown")
    assert "normal quantile" in QApplication.clipboard().text()
    app.will_answer(Path("error.csv").absolute())
    app.choose("Export", "Export a table", "Error curve", "CSV")
    assert rows_of(Path("error.csv"))[0] == ["lambda", "train MSE", "held-out MSE", "SE"]


def test_no_export_asks_for_a_name_and_then_refuses(app, monkeypatch):
    """Each model's texts, and every command where there are no points to fit."""
    texts = ["Data with", "Coefficients", "Coefficient path", "Python script"]
    cases = [(scene_from(FIRST_GENERATOR[model.task], name), texts) for name, model in all_models().items()]
    cases += [(clear_points(opening_scene()), [text for text in app.entries("Export") if text.endswith("…")])]
    outcomes, asked = set(), []

    def name_it(self, window, title, name, kinds):
        asked.append(Path(f"{len(asked)}-{name}").absolute())
        return asked[-1]

    monkeypatch.setattr(Preferences, "ask_where_to_save", name_it)
    monkeypatch.setattr(held_out, "best_on_curve", lambda *_: Best(1, 9e9, 0))  # slow, and only for the verdict
    app.attendant.improvise = figure_options()
    for scene, commands in cases:
        app.window.session.edit(lambda _, scene=scene: set_display(scene, views=("data",)))
        for command in commands:
            before = len(asked)
            app.window.banners.withdraw("file")
            app.choose("Export", command)
            outcomes.add(has_asked := len(asked) > before)
            assert asked[-1].exists() if has_asked else "file" in app.banners, (scene.settings.model, command)
    assert outcomes == {True, False}


@pytest.mark.parametrize("view", sorted({view.name for view in all_views()}))
def test_render_draws_every_view(view):
    sources = [(FIRST_GENERATOR[one.task], name) for name, one in all_models().items()]
    sources += [("diabetes", "least-squares"), ("digits", "ls-classifier"), ("moons", "logistic")]
    scene = next(scene for scene in starmap(scene_from, sources) if view in suited_views(scene))
    save_lesson(lesson_of(scene), Path("scene.linviz"))
    assert main(["render", "scene.linviz", "--view", view, "--size", "500x320", "--out", "view.png"]) == 0
    image = QImage("view.png")
    assert image.size().toTuple() == (500, 320)
    assert share_in(image.copy(70, 40, 400, 220), "paper") < 0.995


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--out figure.bmp", ".png, .svg, .pdf"),
        ("--out figure.png --view nothing", "no view called nothing"),
        ("--out figure.png --view confusion", "does not apply"),
        ("--out figure.png --size large", "WIDTHxHEIGHT"),
        ("--out figure.png --size 5x5", "at least"),
        ("--out figure.png --size 19000x19000", "limited"),
        ("--out figure.png --scale 0", "scale must be"),
        ("--out figure.png --theme pink", "no theme called pink"),
        ("--out figure.png --no-answers", "--no-answers is for"),
        ("--out figure.pdf --no-answers --moment after", "--no-answers is for"),
        ("--out absent/figure.png", "Cannot write"),
    ],
)
def test_render_names_what_it_refuses(options, cause, capsys):
    assert main(["render", "weather", *options.split()]) == 2
    assert cause in capsys.readouterr().err
    assert not list(Path().iterdir())


@pytest.fixture
def busy_app(app, tmp_path, monkeypatch):
    """The worker is on lesson.pdf until a file called `go` appears."""
    monkeypatch.setattr(exporting, "save_figure", lambda *_: text_from(gated, tmp_path))
    app.is_hurried = True
    app.will_answer(tmp_path / "lesson.pdf")
    app.choose("Export", "Lesson as PDF")
    app.wait_until((tmp_path / "started").exists)
    return app


def test_a_later_export_does_not_wait_for_a_slow_one(busy_app, tmp_path):
    busy_app.will_answer(tmp_path / "coefficients.csv")
    busy_app.choose("Export", "Coefficients")
    busy_app.wait_until(lambda: busy_app.toast == "Saved coefficients.csv.")
    assert not (tmp_path / "ended").exists()
    (tmp_path / "go").touch()
    busy_app.settle()
    assert busy_app.toast == "Saved lesson.pdf."
    assert (tmp_path / "started").read_text() == "x"  # it gave way, and lost nothing


def test_a_later_export_to_the_same_file_replaces_a_slow_one(busy_app, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "save_figure", save_figure)
    busy_app.will_answer(tmp_path / "lesson.pdf")
    busy_app.choose("Export", "Lesson as PDF")
    busy_app.settle()
    busy_app.wait_until((tmp_path / "ended").exists)
    assert page_count(tmp_path / "lesson.pdf") == 1


def test_a_slow_export_is_announced_and_can_be_cancelled(busy_app, tmp_path):
    busy_app.wait_until(lambda: "exports" in busy_app.banners)
    run_events()
    assert busy_app.banners["exports"].text.text() == "Still working on lesson.pdf."
    busy_app.push(busy_app.banners["exports"].buttons["Cancel"])
    busy_app.settle()
    busy_app.wait_until((tmp_path / "ended").exists)
    assert not busy_app.banners
    assert busy_app.toast.startswith("Cancelled")


def test_the_banner_of_a_slow_export_stays_while_a_quick_one_passes(busy_app):
    busy_app.wait_until(lambda: "exports" in busy_app.banners)
    banner = busy_app.banners["exports"]
    busy_app.choose("Export", "Copy the equation")
    busy_app.wait_until(lambda: "LaTeX" in busy_app.toast)
    assert busy_app.banners["exports"] is banner
    assert banner.text.text() == "Still working on lesson.pdf."


def test_quitting_asks_before_it_drops_an_export(busy_app):
    busy_app.will_answer(Answer.Cancel)
    busy_app.choose("File", "Quit")
    assert busy_app.window.isVisible()
    busy_app.will_answer(Answer.Discard)
    busy_app.choose("File", "Quit")
    assert not busy_app.window.isVisible()


def test_keys_and_plots_do_not_wait_for_a_slow_export(busy_app, tmp_path):
    app, degree = busy_app, int(busy_app.number("Degree"))
    app.type("+")
    app.wait_until(lambda: app.number("Degree") == str(degree + 1))
    assert app.toast == "Writing lesson.pdf…"
    (tmp_path / "go").touch()
    app.settle()
    assert app.toast == "Saved lesson.pdf."


def test_slides_are_finished_though_the_cache_cannot_hold_them_all(launch, monkeypatch):
    app = launch(Work.of(lesson_of(*(configured(opening_scene(), degree=degree) for degree in range(1, 8)))))
    held, put = set(), CACHE.put
    monkeypatch.setattr(cache, "MAX_ENTRIES", 40)
    monkeypatch.setattr(engine, "LARGE_VIEW_SECONDS", 0.001)
    monkeypatch.setattr(CACHE, "put", lambda key, value: (held.add(key), put(key, value)))
    CACHE.clear()
    assert page_count(export(app, "Lesson as PDF", "slides.pdf")) == 7
    assert len(held) > 2 * cache.MAX_ENTRIES


def test_an_export_does_not_wait_for_the_verdicts_other_curves(app, tmp_path, monkeypatch):
    monkeypatch.setattr(held_out, "best_on_curve", lambda *_: (text_from(gated, tmp_path), Best(1, 9e9, 0))[1])
    app.is_hurried = True
    app.window.session.edit(lambda _: take_best(scene_from("sine", "ridge", degree=5)))
    app.wait_until((tmp_path / "started").exists)
    (own := tmp_path / "export").mkdir()
    (own / "go").touch()
    monkeypatch.setattr(exporting, "save_figure", lambda *_: text_from(gated, own))
    app.will_answer(tmp_path / "lesson.pdf")
    app.choose("Export", "Lesson as PDF")
    app.wait_until(lambda: app.toast == "Saved lesson.pdf.")
    assert not (tmp_path / "ended").exists()
    (tmp_path / "go").touch()
    app.settle()


def test_students_get_a_handout_and_a_copy_without_answers(launch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    asked = LessonStep(LESSON.steps[0].scene, "Why?", answer="Because.", notes="Secret")
    save_lesson(lesson := Lesson((asked, asked)), tmp_path / "own.linviz")
    assert page_count(export(launch(Work.of(lesson)), "Lesson as a handout without", "handout.pdf")) == 1
    for flags, pages, answer in (([], 2, "Because."), (["--no-answers"], 1, "")):
        assert main(["render", "own.linviz", "--out", "rendered.pdf", "--handout", *flags]) == 0
        assert main(["render", "own.linviz", "--out", "copy.linviz", *flags]) == 0
        step = load_lesson(tmp_path / "copy.linviz").steps[0]
        assert (page_count("rendered.pdf"), step.answer, step.notes) == (pages, answer, "")
    assert main(["render", "own.linviz", "--out", "own.linviz"]) == 2
    assert load_lesson(tmp_path / "own.linviz") == lesson


def test_a_handout_without_answers_does_not_show_the_scene_as_it_was_solved(launch, monkeypatch):
    app, printed = launch(Work.of(LESSON)), []
    monkeypatch.setattr(exporting, "save_handout", lambda pages, *_: printed.extend(pages))
    app.type("+")
    assert app.scene != LESSON.steps[0].scene
    export(app, "Lesson as a handout without", "handout.pdf")
    assert [page.context.scene for page in printed] == [step.scene for step in LESSON.steps]


def test_the_window_writes_an_animation(launch):
    scene = set_display(LESSON.steps[0].scene, views=("data",))
    app = launch(Work.of(Lesson((LessonStep(scene, action=Action("sweep", "degree", 3)),))))
    with Image.open(export(app, "Animation", "sweep.gif", figure_options())) as animation:
        assert (animation.n_frames, animation.size) == (3, (450, 300))
        assert animation.convert("RGB").getpixel((0, 0)) == THEMES["light"].color("paper").getRgb()[:3]


def test_a_huge_formula_becomes_a_picture_of_a_bounded_size():
    step = LessonStep(opening_scene(), page=r"$$\rule{9999em}{9999em}$$", plots=False)
    save_lesson(Lesson((step,)), Path("huge.linviz"))
    assert main(["render", "huge.linviz", "--out", "huge.html"]) == 0
    assert 'class="formula"' in Path("huge.html").read_text("utf-8")

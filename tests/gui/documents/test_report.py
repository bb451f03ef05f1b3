"""The report: what it says, and that its command gives the same fit."""

import html
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QSizeF
from PySide6.QtGui import QTextDocument

import linviz
from linviz.analysis.reports.answers import fit_answer, strict
from linviz.base.numbers import number
from linviz.catalog import all_models
from linviz.cli import main
from linviz.controls.write_up import Repetition, write_up
from linviz.files.opening import Origin, open_source
from linviz.gui.printing.markup import Markup
from linviz.gui.printing.report import _keep_code_whole
from linviz.gui.theme import THEMES
from linviz.options.command import repetition
from linviz.scene.edits import choose_model
from linviz.scene.exclusion import toggle_rows
from linviz.scene.points import remove_points
from linviz.scene.sources import opening_scene
from tests.scenes import scene_with


@pytest.fixture(autouse=True)
def _with_a_table(qapp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    rows = [
        f"{x:.2f},{'abc'[at % 3]},s{at // 4},{2 * x + at % 3 + random.normal():.2f}"
        for at, x in enumerate(random.uniform(1, 9, 60))
    ]
    Path("my cars.csv").write_text("\n".join(["x,<b>kind,subject,y", ",a,s0,1", *rows]))


def text_of(page):
    return html.unescape(re.sub(r"(<[^>]+>)+", " ", page.partition("<body>")[2] or page))


def report(*flags):
    assert main(["report", "my cars.csv", "--out", "report.html", *flags]) == 0
    return text_of(Path("report.html").read_text("utf-8"))


def fitted_by(command, capsys):
    assert main([*shlex.split(command)[1:], "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    return answer["rows"], answer["coefficients"], answer["metrics"]


def command_in(text):
    return re.search(r"linviz fit .*", text)[0]


@pytest.mark.parametrize(
    "flags",
    [
        "--formula 'log(y + 5) ~ poly(x, 2) + `<b>kind`' --where 'x > 2' --test 0.2 --seed 3 --last-row 55",
        "--target y --features x --transform x=log --degree 3 --model lasso --lambda 0.5 --no-standardize --fill",
        "--formula 'I(y > 9) ~ x' --model logistic --validation 0.3 --shuffle --test-where 'x < 2'",
    ],
)
def test_its_command_gives_the_same_fit(flags, capsys):
    command = command_in(report(*shlex.split(flags)))
    assert fitted_by(command, capsys) == fitted_by(f"linviz fit 'my cars.csv' {flags}", capsys)


def test_it_has_the_tests_and_the_pins_but_the_test_error_only_once_revealed(capsys):
    flags = ["--target", "y", "--groups", "subject", "--test", "0.3"]
    pins = ["--with", "--features x --name Simple", "--with", "--features 'x,<b>kind'"]
    hidden, revealed = report(*flags, *pins), report(*flags, *pins, "--reveal")
    rows, _, metrics = fitted_by(command_in(hidden), capsys)
    expected = ["my cars.csv", "y ~ x + `<b>kind`", f"{rows['train']} training rows", "missing or unusable 1"]
    expected += ["in whole groups", "clustered SE", "95% interval", "as a whole", "guessing", "Verdict", "Simple"]
    assert [text for text in expected if text not in hidden] == []
    for figure in (f"test rows {number(metrics['test']['rmse'])}", number(metrics["test"]["mse"], 4)):
        assert figure in revealed
        assert figure not in hidden


@pytest.mark.parametrize("name", all_models())
def test_every_model_is_written_up(name):
    model = all_models()[name]
    x, y = np.arange(40.0) % 7, np.arange(40.0) % 5
    needs_its_own = name in ("poisson", "logistic")  # counts, and classes that overlap
    scene = scene_with({"x": x, "y": y}, name) if needs_its_own else choose_model(opening_scene(model.task), name)
    blocks = write_up(scene, Repetition("linviz fit x"), [])
    text = text_of(Markup(THEMES["light"]).blocks(blocks, {}))
    assert {"clustering": "Centers", "projection": "share of variance"}.get(model.task, "Verdict") in text
    assert ("95% interval" in text) == bool(model.linear)
    assert not (needs_its_own and "rows count" in text)


def test_it_says_why_no_command_can_repeat_a_fit():
    scene, origin = open_source("my cars.csv").lesson.steps[0].scene, Origin("my cars.csv")
    assert repetition(remove_points(scene, [3]), origin)[:2] == ("", "cells were edited")
    assert repetition(toggle_rows(scene, [3]), origin)[:2] == ("", "rows were left out by hand")
    Path("my cars.csv").write_text(Path("my cars.csv").read_text().replace(",a,", ",b,", 2))
    assert "my cars.csv as that is now" in repetition(scene, origin).obstacle


def test_from_a_file_to_a_report_in_the_window(app, capsys):
    app.drop(str(Path("my cars.csv").absolute()))
    app.type("+")
    for entry, name in (("Report as a web page", "report.html"), ("Report as PDF", "report.pdf")):
        app.will_answer(Path(name).absolute())
        app.choose("Export", entry)
    answer = strict(fit_answer(app.scene, None))
    command = command_in(text_of(Path("report.html").read_text("utf-8")))
    assert fitted_by(command, capsys) == (answer["rows"], answer["coefficients"], answer["metrics"])
    assert Path("report.pdf").read_bytes().count(b"/Subtype /Image") > len(app.views)


def test_the_library_writes_it_too():
    linviz.fit("my cars.csv", "y ~ x", last_row=50).report_page("fit.html")
    assert "--last-row 50" in command_in(text_of(Path("fit.html").read_text("utf-8")))


def test_an_exported_table_names_its_data(capsys):
    models = ["--with", "--formula 'y ~ 1'", "--with", "--formula 'y ~ x'"]
    assert main(["compare", "my cars.csv", *models, "--format", "markdown"]) == 0
    assert r"Data: my cars.csv. Target: y. Formula: y \~ 1; y \~ x. n: 60 training rows." in capsys.readouterr().out


def test_a_command_stays_on_one_page_of_a_pdf():
    for lines in range(1, 9):
        document = QTextDocument()
        code = f'<pre style="white-space: pre-wrap; background-color: gray">{"--flag value " * 20}</pre>'
        document.setHtml("<p>text</p>" * lines + code)
        document.setPageSize(QSizeF(400, 250))
        _keep_code_whole(document)
        box = document.documentLayout().blockBoundingRect(document.lastBlock())
        layout = document.lastBlock().layout()
        assert layout.lineCount() > 1
        assert len({(box.top() + layout.lineAt(at).y() + 1) // 250 for at in range(layout.lineCount())}) == 1

"""Standard input, and output that is a file, a Western console or a closed pipe."""

import io
import json
import os
import subprocess
import sys

import pytest

from linviz.cli import main

TABLE = "größe λ;y\n1;3\n2;5\n3;7,5\n4;9\n"


@pytest.fixture
def printed(monkeypatch, capsys):
    def run(piped, *words):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped), encoding="cp1252"))
        assert main(words) == 0
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("words", ["fit", "table", "code", "path --model ridge", "tune --folds 2", "compare --folds 2"])
def test_standard_input_is_read_as_a_file_is(words, printed, tmp_path):
    (file := tmp_path / "table.csv").write_bytes(TABLE.encode("utf-16"))
    assert printed(file.read_bytes(), *words.split(), "-") == printed(b"", *words.split(), str(file))


def test_a_scene_and_the_rows_to_predict_can_be_piped(printed, tmp_path):
    scene = tmp_path / "saved.linviz"
    first = json.loads(printed(b"x,y\n1,3\n2,5\n3,7\n", "fit", "-", "--json", "--save", str(scene)))
    assert json.loads(printed(scene.read_bytes(), "fit", "-", "--json")) == first
    answer = json.loads(printed(b"x\n10\n", "fit", str(scene), "--predict", "-", "--json"))
    assert answer["predictions"] == pytest.approx([21])


def test_a_script_is_written_as_utf8_and_never_over_its_source(printed, tmp_path):
    printed(TABLE.encode(), "code", "-", "--out", str(tmp_path / "fit.py"))
    assert (tmp_path / "fit.py").read_bytes().decode() == printed(TABLE.encode(), "code", "-")
    (table := tmp_path / "table.csv").write_bytes(TABLE.encode())
    assert main(["code", str(table), "--out", str(table)]) == 2
    assert table.read_bytes() == TABLE.encode()


def test_a_short_report_survives_a_western_console_and_a_closed_pipe():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONUNBUFFERED": ""}
    command = [sys.executable, "-m", "linviz", "fit", "stackloss"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_an_export_never_replaces_the_file_on_standard_input(monkeypatch, tmp_path):
    (table := tmp_path / "table.csv").write_bytes(TABLE.encode())
    with table.open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        assert main(["fit", "-", "--export-coefficients", str(table)]) == 2
        assert main(["fit", "-", "--export-coefficients", str(tmp_path / "other.csv")]) == 0
    assert table.read_bytes() == TABLE.encode()


def test_a_dash_names_no_file_to_write(printed, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    assert printed(b"", "code", "stackloss", "--out", "-") == printed(b"", "code", "stackloss")
    assert main(["fit", "stackloss", "--export-coefficients", "-"]) == 2
    assert not (tmp_path / "-").exists()

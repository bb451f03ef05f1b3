"""Users' files and words come to no harm on the command line, and do none."""

import json
import shlex
from pathlib import Path

import pytest

from linviz.cli import main
from linviz.files.scenes import save_lesson
from linviz.scene.edits import set_display
from tests.scenes import lesson_of, scene_with

LOUD, AGE = "a\x1b[2Jb", "גיל"
SCENE = scene_with({LOUD: [1, 2, 3, 5], AGE: [2, 1, 4, 3], "y": [1, 3, 2, 6]}, "ridge")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save_lesson(lesson_of(SCENE), Path("talk.linviz"))

    def run(words, status=0):
        assert main(shlex.split(words)) == status
        return "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(("words", "status"), [("fit", 0), ("path", 0), ("fit --target none", 2)])
def test_what_people_read_has_no_control_characters_and_isolates_names(run, words, status):
    text = run(f"{words} talk.linviz", status)
    assert "a\ufffd[2Jb" in text
    assert text.count(AGE) == text.count(f"\u2068{AGE}\u2069") > 0


def test_what_programs_read_keeps_the_names(run):
    assert json.loads(run("fit talk.linviz --json --export-coefficients out.csv"))["terms"] == [LOUD, AGE]
    assert f"{AGE}," in Path("out.csv").read_text("utf-8")
    for words in ("code", "fit --latex"):
        text = run(f"{words} talk.linviz")
        assert AGE in text
        assert not {"\x1b", "\u2068"} & set(text)


@pytest.mark.parametrize("words", ["fit --export-predictions", "fit --export-coefficients", "path --export"])
def test_an_export_does_not_replace_its_source_under_another_name(run, words):
    """A hard link is to any disk what another letter case is to a disk that ignores case."""
    Path("other.csv").hardlink_to("talk.linviz")
    assert "would be lost" in run(f"{words} other.csv talk.linviz", 2)


def test_an_unknown_view_is_named(run):
    save_lesson(lesson_of(set_display(SCENE, views=("data", "pie"))), Path("talk.linviz"))
    assert "unknown view, “pie”" in run("fit talk.linviz", 2)

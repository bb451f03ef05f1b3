"""What each release saved still opens, whole, and what was written against it still runs."""

import json
import shutil

import pytest

import linviz.core
from linviz.files.autosave import abandoned
from linviz.files.scenes import load_lesson, save_lesson
from tests.releases import interface
from tests.releases.samples import contents

RELEASES = sorted(interface.HERE.glob("version-*"))
SCENES = [path for release in RELEASES for path in sorted(release.glob("*.linviz"))]
SOLVER_TOLERANCE = 1e-6  # iterative solvers may stop a step sooner or later on another machine
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text("utf-8"))


def nearly(value):
    if isinstance(value, dict):
        return {key: nearly(item) for key, item in value.items()}
    if isinstance(value, list):
        return [nearly(item) for item in value]
    return pytest.approx(value, rel=SOLVER_TOLERANCE, abs=1e-9) if isinstance(value, float) else value


@pytest.mark.parametrize("path", SCENES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_saved_scene_opens_whole_with_the_same_numbers_and_can_be_saved_again(path, tmp_path):
    assert json.loads(json.dumps(contents(path))) == nearly(recorded(path.parent, "contents")[path.stem])
    save_lesson(load_lesson(path), tmp_path / path.name)
    assert load_lesson(tmp_path / path.name) == load_lesson(path)


@each_release
def test_an_autosave_is_offered_back(release, tmp_path):
    (work,) = abandoned(shutil.copytree(release / "autosave", tmp_path / "autosave"))
    assert work.load() == load_lesson(release / "lesson.linviz")


@each_release
def test_public_functions_take_the_same_calls(release):
    for name, before in recorded(release, "interface")["signatures"].items():
        assert name in linviz.core.__all__
        now = interface.signature(name)
        positional = [parameter for parameter in before if parameter[1] != "KEYWORD_ONLY"]
        assert now[: len(positional)] == positional
        assert all(parameter in now for parameter in before)
        assert all(default is not None for *_, default in (one for one in now if one not in before))


@each_release
def test_every_flag_and_choice_remains(release):
    before, choices = recorded(release, "interface"), interface.choices()
    for command, flags in before["flags"].items():
        assert set(flags.split()) <= set(interface.flags(command)), command
    for name, words in before["choices"].items():
        assert set(words.split()) <= set(choices[name].split()), name


@each_release
def test_every_json_key_remains_with_its_type(release):
    for command, keys in recorded(release, "interface")["keys"].items():
        now = interface.keys(interface.answer(interface.filled(command)))
        assert [key for key in keys.split(", ") if not any(one.startswith(key) for one in now)] == [], command

import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from linviz.base.notices import Refusal
from linviz.files.autosave import RECORD, Autosave, abandoned
from linviz.scene.points import move_points
from linviz.scene.sources import opening_scene
from tests.scenes import configured, lesson_of, scene_with

LARGE = scene_with({"x": np.arange(3000), "y": np.zeros(3000)})
WINDOW = """
import sys
from pathlib import Path
from linviz.files.autosave import Autosave
from linviz.scene.scene import Lesson, LessonStep
from linviz.scene.sources import opening_scene

autosave = Autosave(Path(sys.argv[1]))
autosave.save(Lesson((LessonStep(opening_scene()),)), Path(sys.argv[1], "talk.linviz"))
print("saved", flush=True)
sys.stdin.read()
"""


def lose_lock(autosave):
    """All that the end of its process does to an autosave."""
    autosave._lock.release()


def column_files(folder):
    return {file.name: file.stat().st_ino for file in folder.glob("*/*") if file.name != RECORD}


def test_work_is_offered_once_its_process_is_killed(tmp_path):
    started = datetime.now(UTC)
    with subprocess.Popen(
        [sys.executable, "-c", WINDOW, tmp_path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as window:
        assert window.stdout.readline().strip() == b"saved"
        assert abandoned(tmp_path) == []
        window.kill()
    [work] = abandoned(tmp_path)
    assert work.path == tmp_path / "talk.linviz"
    assert started <= work.saved_at <= datetime.now(UTC)
    assert work.load() == lesson_of(opening_scene())
    work.discard()
    assert list(tmp_path.iterdir()) == []


def test_two_windows_keep_apart_and_the_newest_comes_first(tmp_path):
    first, second = Autosave(tmp_path), Autosave(tmp_path)
    first.save(lesson_of(LARGE), None)
    second.save(lesson_of(configured(LARGE, degree=2)), None)
    assert abandoned(tmp_path) == []
    lose_lock(first)
    assert [work.load() for work in abandoned(tmp_path)] == [lesson_of(LARGE)]
    lose_lock(second)
    newer, older = abandoned(tmp_path)
    older.discard()
    assert (newer.load(), newer.path) == (lesson_of(configured(LARGE, degree=2)), None)


def test_columns_are_written_once_and_deleted_when_unused(tmp_path):
    autosave = Autosave(tmp_path)
    autosave.save(lesson_of(LARGE), None)
    before = column_files(tmp_path)
    scene = LARGE
    for row in range(3):
        scene = move_points(scene, [row], {"y": 1})
        autosave.save(lesson_of(scene), None)
        assert before.items() < column_files(tmp_path).items()
        assert len(column_files(tmp_path)) == len(before) + 1
    lose_lock(autosave)
    assert abandoned(tmp_path)[0].load() == lesson_of(scene)


def test_a_wide_table_is_one_file(tmp_path):
    Autosave(tmp_path).save(lesson_of(scene_with({f"x{index}": [index] for index in range(300)})), None)
    assert len(column_files(tmp_path)) == 1


def test_saving_on_another_thread_then_discarding_leaves_nothing(tmp_path):
    autosave = Autosave(tmp_path / "new")
    autosave.discard()
    for _ in range(2):
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(autosave.save, [lesson_of(LARGE), lesson_of(opening_scene())], [None, Path("a")]))
        assert abandoned(tmp_path / "new") == []
        autosave.discard()
        assert list((tmp_path / "new").iterdir()) == []


def test_a_failed_save_leaves_the_last_one_whole(tmp_path, monkeypatch):
    autosave = Autosave(tmp_path)
    autosave.save(lesson_of(LARGE), None)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Refusal, match="No space left"):
        autosave.save(lesson_of(opening_scene()), None)
    lose_lock(autosave)
    assert abandoned(tmp_path)[0].load() == lesson_of(LARGE)


@pytest.mark.parametrize("damage", [Path.unlink, lambda file: file.write_text("{")])
def test_damaged_work_gets_a_message_or_is_not_offered(tmp_path, damage):
    autosave = Autosave(tmp_path)
    autosave.save(lesson_of(LARGE), None)
    lose_lock(autosave)
    [work] = abandoned(tmp_path)
    damage(work.folder / next(iter(column_files(tmp_path))))
    with pytest.raises(Refusal, match="The autosaved work"):
        work.load()
    damage(work.folder / RECORD)
    assert abandoned(tmp_path) == []


def test_a_folder_that_is_not_there_holds_nothing(tmp_path):
    assert abandoned(tmp_path / "missing") == []

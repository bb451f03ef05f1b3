import codecs
import errno
import json
import os
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from linviz.base.notices import Refusal
from linviz.catalog import all_models
from linviz.files import scenes
from linviz.files.scenes import READABLE_ROWS, decode, encode, load_lesson, save_lesson
from linviz.scene import edits, points, sources
from linviz.scene.pins import pin_fit
from linviz.scene.scene import TASKS, Action, Dataset, Lesson, LessonStep, Split
from linviz.scene.sources import opening_scene
from linviz.scene.tables.generators import GENERATORS
from linviz.scene.tables.table import Column, Table
from tests.scenes import configured, lesson_of, noisy_cells, scene_with, text_column

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=80)
NUMBERS = st.floats(allow_nan=False, allow_infinity=False)
WORDS = st.text(st.characters(min_codepoint=0, max_codepoint=0x2100) | st.just("🙂"), max_size=6)
IDS = st.lists(st.integers(0, 40), max_size=4)


@st.composite
def opened_scenes(draw):
    rows, repeats = draw(st.integers(0, 5)), draw(st.sampled_from([1, 1, READABLE_ROWS]))

    def cells(strategy):
        return draw(st.lists(strategy, min_size=rows, max_size=rows)) * repeats

    columns = [Column("first", np.ones(rows * repeats))]
    for name in draw(st.sets(WORDS, max_size=3)) - {"first"}:
        kind = draw(st.sampled_from(["number", "date", "text"]))
        if kind == "text":
            columns.append(text_column(name, cells(WORDS)))
        else:
            columns.append(Column(name, cells(NUMBERS | st.just(np.nan)), kind, is_index=draw(st.booleans())))
    return sources.scene_of(Dataset(draw(WORDS), Table.of(columns), credit=draw(WORDS)))


def any_edit(draw, scene):
    model = all_models()[scene.settings.model]
    column = st.sampled_from(list(scene.data.table.by_name))
    numeric = [name for name in scene.columns.features[:2] if scene.data.table[name].kind != "text"]

    def turn():
        parameter = draw(st.sampled_from(model.parameters or all_models()["ridge"].parameters))
        values = st.sampled_from([choice for choice, _ in parameter.choices] or [0, 1, 3, 1e-7, True, False])
        return edits.set_value(scene, parameter, draw(values))

    def add():
        cells = {name: np.array([draw(st.floats(-1e6, 1e6))]) for name in numeric}
        label = draw(WORDS) if scene.task == "classification" else None
        return points.add_points(scene, cells, draw(st.integers(0, 2)), label) if cells else scene

    choices = [
        turn,
        add,
        lambda: sources.open_table(scene, draw(opened_scenes())),
        lambda: sources.switch_task(scene, draw(st.sampled_from(TASKS))),
        lambda: sources.choose_generator(
            scene, draw(st.sampled_from([name for name, one in GENERATORS.items() if scene.task in one.tasks]))
        ),
        lambda: sources.set_split(scene, Split(draw(st.floats(0, 0.6)), draw(st.floats(0, 0.3)))),
        lambda: sources.new_sample(scene),
        lambda: sources.back_to_drawn(scene),
        lambda: edits.choose_model(
            scene, draw(st.sampled_from([n for n, m in all_models().items() if m.task == model.task]))
        ),
        lambda: edits.set_transform(scene, draw(column), draw(st.sampled_from(["log", "sqrt"]))),
        lambda: edits.set_features(scene, tuple(draw(st.lists(column, max_size=2, unique=True)))),
        lambda: pin_fit(edits.toggle_test(scene)),
        lambda: points.remove_points(scene, draw(IDS)),
        lambda: points.move_points(scene, draw(IDS), {name: draw(st.floats(-1e6, 1e6)) for name in numeric}),
        lambda: points.clear_points(scene),
        lambda: replace(scene, start=((draw(NUMBERS), draw(NUMBERS)),)),
    ]
    return choices[draw(st.integers(0, len(choices) - 1))]()


@st.composite
def lessons(draw):
    scene, steps = draw(st.builds(opening_scene, st.sampled_from(TASKS)) | opened_scenes()), []
    for _ in range(draw(st.integers(1, 3))):
        for _ in range(draw(st.integers(0, 6))):
            with suppress(Refusal):
                scene = any_edit(draw, scene)
        action = draw(st.none() | st.builds(Action, st.just("sweep"), st.just("lambda"), NUMBERS))
        steps.append(LessonStep(scene, draw(WORDS), draw(WORDS), draw(st.sampled_from([None, (), ("k",)])), action))
    return Lesson(tuple(steps), draw(WORDS))


@SEEDED
@given(lessons())
def test_any_scene_survives_saving_and_opening(lesson):
    assert decode(encode(lesson), "scene") == lesson


def test_steps_share_one_copy_of_their_table():
    scene = scene_with(noisy_cells())
    content = encode(lesson_of(scene, configured(scene, degree=2), points.move_points(scene, [0], {"y": 1})))
    saved = json.loads(content)
    assert (len(saved["tables"]), len(saved["columns"])) == (2, 7)
    first, second, _ = decode(content, "scene").steps
    assert first.scene.data.table is second.scene.data.table


GOOD = encode(lesson_of(pin_fit(scene_with({"x": [1, 2], "class": ["a", "b"]}, split=Split(0.5), lam=2))))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a linviz scene"),
        (b"x,y\n1,2\n", "not a linviz scene"),
        (b"\x89PNG\r\n\x1a\n\xff", "not a linviz scene"),
        (b'{"cells": []}', "not a linviz scene"),
        (b"[" * 100_000, "not a linviz scene"),
        (GOOD[:-40], "cut short"),
        (GOOD.replace(b'"version":', b'"more":0,"version":9'), "newer linviz"),
        (GOOD.replace(b'"softmax"', b'"forest"'), "no model called"),
        (GOOD.replace(b'["lambda",2]', b'["lambda",-2]'), "lambda must be"),
        (GOOD.replace(b'["lambda",2]', b'["degree","3"]'), "not text"),
        (GOOD.replace(b'"target":"class"', b'"target":"other"'), "names a column"),
        (GOOD.replace(b"[1.0,2.0]", b"[1.0]"), "another length"),
        (GOOD.replace(b"[1.0,2.0]", b'"not base64"'), "damaged"),
        (GOOD.replace(b'["a","b"]', b'["a"]'), "lacks a label"),
        (GOOD.replace(b'"table":0', b'"table":7'), "damaged"),
    ],
    ids=range(15),
)
def test_damaged_newer_and_foreign_files_get_a_message(content, message):
    with pytest.raises(Refusal, match=f"^talk.linviz.*{message}"):
        decode(content, "talk.linviz")


def test_the_very_next_format_is_refused():
    with pytest.raises(Refusal, match="newer linviz"):
        decode(json.dumps(json.loads(GOOD) | {"version": scenes.VERSION + 1}).encode(), "talk.linviz")


def test_a_byte_order_mark_is_no_damage():
    assert decode(codecs.BOM_UTF8 + GOOD, "talk.linviz") == decode(GOOD, "talk.linviz")


def test_a_write_protected_file_is_not_replaced(tmp_path):
    path = tmp_path / "talk.linviz"
    path.write_bytes(GOOD)
    path.chmod(0o444)
    with pytest.raises(Refusal, match="write-protected"):
        save_lesson(lesson_of(opening_scene()), path)
    assert path.read_bytes() == GOOD
    assert list(tmp_path.iterdir()) == [path]


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    path, old = tmp_path / "talk.linviz", lesson_of(opening_scene())
    save_lesson(old, path)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Refusal, match="No space left"):
        save_lesson(lesson_of(opening_scene("clustering")), path)
    assert load_lesson(path) == old
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["missing/talk.linviz", "."])
def test_a_path_that_is_no_file_gets_a_message(tmp_path, name):
    with pytest.raises(Refusal, match="Cannot write"):
        save_lesson(lesson_of(opening_scene()), tmp_path / name)
    with pytest.raises(Refusal, match="Cannot open"):
        load_lesson(tmp_path / name)


def test_a_scene_too_large_to_open_is_neither_read_nor_written(tmp_path, monkeypatch):
    path = tmp_path / "talk.linviz"
    path.write_bytes(GOOD)
    monkeypatch.setattr(scenes, "MAX_BYTES", 100)
    with pytest.raises(Refusal, match="larger than"):
        load_lesson(path)
    with pytest.raises(Refusal, match="larger than"):
        save_lesson(lesson_of(opening_scene()), path)
    assert path.read_bytes() == GOOD


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(Refusal, match="not a file"):
        save_lesson(lesson_of(opening_scene()), tmp_path / "pipe")
    assert (tmp_path / "pipe").is_fifo()


def test_a_column_that_is_written_in_several_pieces_opens_whole():
    values = np.random.default_rng(0).random(2 * scenes.PIECE_ROWS + 1)
    lesson = lesson_of(sources.scene_of(Dataset("long", Table.of([Column('a,"values":"', values)]))))
    assert decode(encode(lesson), "long") == lesson

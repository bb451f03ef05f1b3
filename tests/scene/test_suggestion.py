"""What a table opens with, and how the task follows the target."""

import numpy as np
import pytest

from linviz.files.library import example_scene
from linviz.reading import read_text
from linviz.scene import edits, sources
from linviz.scene.scene import Columns, Dataset, Split
from linviz.scene.suggestion import reasons_not_suggested, suggest
from linviz.scene.tables.roles import role_of
from linviz.scene.tables.table import TEST, TRAIN, VALIDATION, Column, Table

ROWS = 60
RANDOM = np.random.default_rng(1)
A, B = RANDOM.normal(size=(2, ROWS)).round(3)
COUNTER = range(1, ROWS + 1)
NAMES = [f"Town {chr(65 + at % 26)}{chr(97 + at // 26)}" for at in range(ROWS)]
SOILS = ["clay", "loam", "sand"] * (ROWS // 3)


def data_of(cells):
    lines = [cells.keys(), *zip(*cells.values(), strict=True)]
    return Dataset("test", read_text("\n".join(",".join(map(str, line)) for line in lines)).table)


def test_beside_a_label_y_is_a_coordinate():
    task, columns = suggest(data_of({"label": SOILS, "x": A, "y": B}))
    assert (task, columns.target, columns.features) == ("classification", "label", ("x", "y"))


@pytest.mark.parametrize(
    ("name", "cells", "label"),
    [
        ("town", NAMES, "town"),
        ("ref", [f"K{at}Z" for at in COUNTER], "ref"),
        ("remark", [f"it was seen to move at about step {at} or so" for at in COUNTER], None),
        ("PatientID", RANDOM.permutation(9000)[:ROWS], None),
        ("subject_id", [7, 8, 9] * 20, None),
        ("Postal code", [10115, 20095, 80331] * 20, None),
        ("invoice no", RANDOM.permutation(9000)[:ROWS], None),
        ("n", COUNTER, None),
        ("site", ["north"] * ROWS, None),
        ("gain", [2.5] * ROWS, None),
        ("retest", [1.5, 2.5, 3.1, *[""] * (ROWS - 3)], None),
        ("part", ["train", "test"] * 30, None),
        ("train", [1, 0] * 30, None),
        ("seen", [f"2020-{1 + at // 28:02}-{1 + at % 28:02}" for at in range(ROWS)], None),
    ],
)
def test_what_is_no_measurement_is_neither_target_nor_feature(name, cells, label):
    task, columns = suggest(data_of({"a": A, "soil": SOILS, "b": B, name: cells}))
    assert (task, columns.target, columns.features, columns.label) == ("regression", "b", ("a", "soil"), label)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("season", range(1960, 2020)),
        ("day", COUNTER),
        ("paid", RANDOM.permutation(900)[:ROWS]),
        ("Number", [3, 5] * 30),
    ],
)
def test_years_and_other_whole_quantities_are_features(name, cells):
    assert suggest(data_of({name: cells, "a": A, "b": B})).columns.features == (name, "a")


def test_a_counter_serves_when_nothing_else_is_left():
    columns = suggest(data_of({"b": B, "n": COUNTER})).columns
    assert (columns.target, columns.features) == ("b", ("n",))


def test_nothing_is_suggested_for_names_alone():
    assert suggest(data_of({"town": NAMES, "site": ["north"] * ROWS})).task is None


@pytest.mark.parametrize(
    ("name", "cells", "task"),
    [
        ("Outcome", [0, 1] * 30, "classification"),
        ("y", list(range(1, 7)) * 10, "classification"),
        ("y", COUNTER, "regression"),
        ("target", [0] * 40 + [1] * 12 + [2] * 6 + [3] * 2, "regression"),
        ("class", SOILS, "classification"),
    ],
)
def test_a_column_named_like_a_target_is_one_wherever_it_stands(name, cells, task):
    suggestion = suggest(data_of({name: cells, "a": A, "b": B}))
    assert (suggestion.task, suggestion.columns.target, suggestion.columns.features) == (task, name, ("a", "b"))


def test_features_with_gaps_leave_half_of_the_rows_complete():
    gaps = {f"g{part}": np.where(np.arange(ROWS) % 3 == part, "", A.astype(str)) for part in range(3)}
    assert suggest(data_of({**gaps, "a": A, "b": B})).columns.features == ("g0", "a")


def test_a_constant_y_does_not_trade_places_with_x():
    columns = sources.scene_of(data_of({"x": [2, 5, 9], "y": [4, 4, 4]})).columns
    assert (columns.target, columns.features) == ("y", ("x",))


def test_a_rare_event_in_a_long_column_is_not_taken_for_a_constant():
    events = np.zeros(200_000)
    events[1] = 1
    assert role_of(Column("fraud", events)) == "number"


def test_blank_pixels_stay_in_a_picture():
    pixels = [Column(f"p{at}", A * (at % 8)) for at in range(64)]
    assert len(suggest(Dataset("test", Table.of([*pixels, Column("y", B)]))).columns.features) == 64


@pytest.mark.parametrize(
    ("name", "cells"), [("built", RANDOM.integers(1900, 2020, ROWS)), ("model_year", RANDOM.integers(70, 83, ROWS))]
)
def test_a_year_is_the_target_only_if_nothing_else_can_be(name, cells):
    assert suggest(data_of({"a": A, "b": B, name: cells})).columns == Columns("b", ("a", name))
    assert suggest(data_of({"id": COUNTER, name: cells})).columns.target == name


@pytest.mark.parametrize("name", ["years", "sales per year", "price"])
def test_other_whole_numbers_are_no_years(name):
    assert suggest(data_of({"a": A, name: RANDOM.integers(1500, 2200, ROWS)})).columns.target == name


def test_each_column_that_is_passed_over_has_its_reason():
    states = [f"S{at % 25}" for at in range(ROWS)]
    gaps = [1.5, 2.5, *[""] * (ROWS - 2)]
    data = data_of({"id": COUNTER, "state": states, "retest": gaps, "soil": SOILS, "a": A, "b": B})
    assert reasons_not_suggested(data, "b") == {
        "id": "a row number",
        "state": "too many levels",
        "retest": "too many gaps",
    }
    assert reasons_not_suggested(data, None)["soil"] == "text"


@pytest.mark.parametrize(
    ("name", "marked", "others"),
    [
        *((name, TEST, TRAIN) for name in ("is_test", "TestSet", "istest", "hold_out", "not_train")),
        *((name, TRAIN, TEST) for name in ("train", "train_test", "split", "latest", "not_test")),
        *((name, VALIDATION, TRAIN) for name in ("is_validation", "is_valid")),
    ],
)
def test_true_marks_the_set_that_a_split_column_is_named_for(name, marked, others):
    data = sources.with_split(data_of({"a": A, "b": B, name: ["TRUE", "FALSE", "FALSE"] * 20}), Split(column=name))
    assert data.table.sets.values.tolist() == [marked, others, others] * 20


def test_the_task_follows_the_target_and_starts_plain():
    data = data_of({"id": COUNTER, "a": A, "b": B, "soil": SOILS})
    scene = sources.open_table(sources.opening_scene(), sources.scene_of(data))
    assert (scene.settings.model, scene.columns.features) == ("softmax", ("a", "b"))
    scene = sources.choose_target(scene, "a")
    assert (scene.settings.model, scene.columns.features) == ("least-squares", ("b", "soil"))
    assert sources.switch_task(scene, "projection").columns.features == ("a", "b")
    picked = edits.set_features(scene, ("b",))
    assert sources.choose_target(picked, "soil").columns.features == ("b",)


def test_an_example_does_not_inherit_the_model_of_the_drawn_points():
    scene = sources.open_example(sources.opening_scene(), example_scene("diabetes"))
    assert scene.settings == example_scene("diabetes").settings

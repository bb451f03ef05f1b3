import numpy as np
import pytest

from linviz.base.notices import Refusal
from linviz.scene import points
from linviz.scene.edits import set_transform
from linviz.scene.scene import Split
from linviz.scene.sources import new_sample, opening_scene, regenerate, set_split
from linviz.scene.tables.table import TEST, TRAIN, VALIDATION, Column, Table
from tests.scenes import noisy_cells, scene_with


def add(scene, row_set=TRAIN, label=None, **cells):
    return points.add_points(scene, {name: np.array([value]) for name, value in cells.items()}, row_set, label)


def sets_by_id(scene):
    return dict(zip(scene.data.table.ids.values, scene.data.table.sets.values, strict=True))


def counts(scene):
    return np.bincount(scene.data.table.sets.values.astype(int), minlength=3).tolist()


def test_rows_keep_their_sets_as_others_come_and_go():
    scene = opening_scene()
    edited = points.remove_points(add(add(scene, x=0.5, y=0.0), TEST, x=0.6, y=0.1), [0, 5, 6])
    kept = {row: row_set for row, row_set in sets_by_id(scene).items() if row not in (0, 5, 6)}
    assert sets_by_id(edited) == kept | {38: TRAIN, 39: TEST}


def test_a_new_point_never_takes_the_id_of_an_erased_original():
    scene = add(points.clear_points(opening_scene()), x=0.5, y=0.0)
    assert scene.data.table.ids.values.tolist() == [38]


def test_moving_shares_the_untouched_columns_and_can_be_reverted():
    scene = scene_with({"x": [1, 2, 3], "y": [4, 5, 6]})
    moved = points.move_points(scene, [1], {"y": 0.5})
    assert moved.data.table["y"].values.tolist() == [4, 5.5, 6]
    assert moved.data.table["x"] is scene.data.table["x"]
    assert moved.data.unedited == scene.data.table
    assert points.revert(moved) == points.move_points(moved, [1], {"y": -0.5}) == scene


@pytest.mark.parametrize(("transform", "added", "moved"), [("log", np.e**2, np.e), ("sqrt", 4, 4)])
def test_coordinates_are_as_plotted(transform, added, moved):
    scene = set_transform(scene_with({"x": [1.0], "y": [0.0]}), "x", transform)
    scene = points.move_points(add(scene, x=2.0, y=1.0), [0], {"x": 1})
    np.testing.assert_allclose(scene.data.table["x"].values, [moved, added])


def test_columns_that_are_not_plotted_get_missing_cells():
    assert np.isnan(add(scene_with(noisy_cells()), u=1.0, y=2.0).data.table["color"].values[-1])


@pytest.mark.parametrize(("labels", "new"), [(["b", "c"], "a"), ([2, 3], "1")])
def test_a_class_keeps_its_color_when_another_comes_or_goes(labels, new):
    scene = scene_with({"x": [1, 2], "class": labels}, "softmax")
    edited = points.remove_points(add(scene, label=new, x=3.0), [0])
    assert points.class_slots(scene.data.table["class"], edited.data.table["class"]) == [*map(str, labels), new]


def test_relabeling():
    scene = points.relabel_points(scene_with({"x": [1, 2], "class": ["a", "b"]}), [0], "z")
    column = scene.data.table["class"]
    assert list(map(column.text, column.values)) == ["z", "b"]


@pytest.mark.parametrize("label", ["cat", "inf", "nan"])
def test_a_column_of_numbers_takes_only_numbers_as_classes(label):
    with pytest.raises(Refusal, match="holds numbers"):
        points.relabel_points(scene_with({"x": [1, 2], "class": [0, 1]}, "softmax"), [0], label)


def test_moving_rows_to_a_set():
    assert sets_by_id(points.move_to_set(scene_with({"x": [1, 2], "y": [3, 4]}), [1], TEST)) == {0: TRAIN, 1: TEST}


def test_shares_are_met_and_seeded():
    scene = scene_with(noisy_cells(rows=100), split=Split(0.25, 0.1, seed=3))
    assert counts(scene) == [65, 25, 10]
    assert scene == scene_with(noisy_cells(rows=100), split=Split(0.25, 0.1, seed=3))
    assert counts(new_sample(scene)) == counts(scene)
    assert sets_by_id(new_sample(scene)) != sets_by_id(scene)


def test_more_validation_rows_do_not_disturb_the_test_rows():
    few, many = (sets_by_id(scene_with(noisy_cells(), split=Split(share, 0.2))) for share in (0.1, 0.5))
    assert [row for row in few if few[row] == TEST] == [row for row in many if many[row] == TEST]


@pytest.mark.parametrize("split", [Split(0.9), Split(test=0.9), Split(0.4, 0.55)])
@pytest.mark.parametrize("rows", [0, 1, 2])
def test_a_row_is_left_to_train_on(split, rows):
    assert counts(scene_with({"x": np.arange(rows), "y": np.arange(rows)}, split=split))[TRAIN] == min(rows, 1)


def test_shares_that_leave_nothing_are_refused():
    with pytest.raises(Refusal, match="less than 1"):
        set_split(opening_scene(), Split(0.5, 0.5))


def test_most_generated_rows_keep_their_sets_as_the_sample_grows():
    before, after = sets_by_id(opening_scene()), sets_by_id(regenerate(opening_scene(), size=80))
    assert sum(before[row] != after[row] for row in before) <= 2


@pytest.mark.parametrize(
    ("cells", "sets"),
    [
        (["Train", "validation", "TEST"], [TRAIN, VALIDATION, TEST]),
        (["TRUE", "FALSE", "TRUE"], [TRAIN, TEST, TRAIN]),
        ([1, 0, 1], [TRAIN, TEST, TRAIN]),
    ],
)
def test_a_split_column(cells, sets):
    scene = set_split(scene_with({"x": [1, 2, 3], "part": cells, "y": [1, 2, 3]}), Split(column="part"))
    assert scene.data.table.sets.values.tolist() == sets
    assert scene.columns.features == ("x",)


@pytest.mark.parametrize(("cell", "message"), [("holdout", "“holdout”"), ("", "an empty cell")])
def test_a_split_column_with_another_word_is_refused(cell, message):
    with pytest.raises(Refusal, match=message):
        set_split(scene_with({"part": ["train", cell], "y": [1, 2]}), Split(column="part"))


def test_added_rows_share_memory_and_leave_every_other_table_as_it_was():
    def added(table, value):
        return table.with_rows({"x": np.array([value])}, TRAIN)

    first = added(Table.of([Column("x", np.zeros(640))]), 1.0)
    second, after_undo = added(first, 2.0), added(first, 3.0)
    assert np.shares_memory(first["x"].values, second["x"].values)
    last = second
    for value in range(4, 30):  # beyond the spare room
        last = added(last, value)
    ends = [table["x"].values[640:].tolist() for table in (first, second, after_undo, last)]
    assert ends == [[1], [1, 2], [1, 3], [1, 2, *range(4, 30)]]

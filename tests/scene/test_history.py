import numpy as np

from linviz.scene import history
from linviz.scene.history import History, Work
from linviz.scene.points import add_points, move_points
from tests.scenes import configured, scene_with

ROWS = 1000
SCENE = scene_with({"x": np.arange(ROWS), "y": np.zeros(ROWS)}, "ridge")


def recorded(edit, count):
    past, states = History(), [Work(SCENE)]
    for index in range(count):
        states.append(Work(edit(states[-1].scene, index)))
        past.record(*states[-2:])
    return past, states


def turn(scene, index):
    return configured(scene, lam=index)


def drag(scene, index):
    return move_points(scene, [index], {"y": 1})


def undo_all(past, state):
    seen = []
    while past.can_undo:
        seen.append(state := past.undo(state))
    return seen


def test_undo_and_redo_retrace_every_step():
    past, states = recorded(turn, 3)
    assert undo_all(past, states[-1]) == states[-2::-1]
    assert past.undo(states[0]) == states[0]
    assert [past.redo(state) for state in states] == [*states[1:], states[-1]]
    assert not past.can_redo


def test_an_edit_ends_redo():
    past, states = recorded(turn, 2)
    past.record(past.undo(states[-1]), states[0])
    assert not past.can_redo


def test_the_oldest_steps_go(monkeypatch):
    monkeypatch.setattr(history, "MAX_STEPS", 5)
    past, states = recorded(turn, 9)
    assert undo_all(past, states[-1]) == states[-2:-7:-1]


def test_only_replaced_columns_count_against_the_bytes(monkeypatch):
    monkeypatch.setattr(history, "MAX_BYTES", 4 * 8 * ROWS)
    for edit, kept in ((drag, 4), (turn, 20)):
        past, states = recorded(edit, 20)
        assert len(undo_all(past, states[-1])) == kept


def test_the_last_step_can_be_undone_however_large(monkeypatch):
    monkeypatch.setattr(history, "MAX_BYTES", 1)
    past, states = recorded(drag, 3)
    assert undo_all(past, states[-1]) == [states[-2]]


def test_a_column_that_grows_in_place_is_counted_once(monkeypatch):
    monkeypatch.setattr(history, "MAX_BYTES", 9 * 8 * ROWS)
    past, states = recorded(lambda scene, index: add_points(scene, {"x": np.ones(1), "y": np.ones(1)}, 0), 12)
    assert len(undo_all(past, states[-1])) == 12

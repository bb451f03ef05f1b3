"""Draw your own: an empty plane whose points follow the user, by mouse or by keys."""

import numpy as np
import pytest

from linviz.scene.sources import opening_scene

PLACES = [(0.2, 0.3), (0.5, 0.4), (0.8, 0.9)]


def places(app):
    return np.array([row[:2] for _, row in sorted(app.rows.items())])


@pytest.fixture
def drawn(app):
    app.pick("Data", "Draw your own")
    for place in PLACES:
        app.click(app.at_share(*place))
    return app


def test_new_gives_an_empty_plane_whose_points_get_a_straight_line(app):
    assert app.find("Data").itemText(0) == "Draw your own"
    app.press("Ctrl+N")
    assert (app.window.windowTitle(), app.find("Data").currentText()) == ("My points – linviz", "My points")
    assert not app.rows
    limits = app.limits()
    for place in PLACES:
        app.click(app.at_share(*place))
    line = np.polyfit(*places(app).T, 1)
    assert app.curve == pytest.approx(np.polyval(line, np.linspace(*limits[:2], 100)))
    assert app.limits() == limits
    app.type("r")
    assert len(app.rows) == 3


def test_the_points_follow_between_tasks_and_survive_other_data(drawn):
    app = drawn
    app.press("Ctrl+2")
    app.type("2")
    app.click(app.at(2, 8))
    everywhere = places(app)
    assert app.scene.data.table["class"].values.tolist() == [0, 0, 0, 1]
    for key in "3412":
        app.press(f"Ctrl+{key}")
        assert places(app) == pytest.approx(everywhere)
    app.click(app.at(3, 7))
    app.pick("Data", "Moons")
    app.paste("u,v\n1,2\n2,4\n3,5\n")
    app.pick("Data", "Back to my points")
    assert (app.scene.task, len(app.rows)) == ("regression", 5)


def test_every_task_says_what_no_point_and_one_point_lack(app):
    app.press("Ctrl+N")
    for key in "2341":
        app.press(f"Ctrl+{key}")
        assert all(app.notes(view) for view in app.views)
        assert "no points yet" in app.notes()
    app.click(app.at(3, 4))
    assert app.notes() == "One training point says nothing about a slope. Add a second."
    for key, lack in (("2", "second class"), ("3", "k = 1 is used"), ("4", "Add another")):
        app.press(f"Ctrl+{key}")
        assert lack in " ".join(map(app.notes, app.views))
        assert len(app.rows) == 1


def test_they_push_no_edited_points_out_of_a_task(app):
    app.press("Ctrl+2")
    app.click(app.at_share(0.1, 0.9))
    edited = app.scene.data
    app.press("Ctrl+1")
    app.pick("Data", "Draw your own")
    app.press("Ctrl+2")
    assert not app.rows
    app.pick("Data", "Back to Three blobs, as edited")
    assert app.scene.data == edited


def test_they_are_saved_reopened_and_undone(drawn, launch, tmp_path):
    app, path = drawn, tmp_path / "mine.linviz"
    app.press("Ctrl+3", "Ctrl+1")
    scene, rows = app.scene, app.rows
    app.will_answer(path)
    app.press("Ctrl+S")
    app.press(*["Ctrl+Z"] * 5)
    assert (app.scene.data.title, app.rows) == ("My points", {})
    app.press("Ctrl+Z")
    assert app.scene == opening_scene()
    app = launch()
    app.drop(path)
    assert (app.scene, app.rows) == (scene, rows)


def test_points_are_added_selected_and_moved_by_keys_alone(app):
    app.press("Ctrl+N", "Return", "Return")
    left, right, bottom, top = app.limits()
    step, added = np.array([right - left, top - bottom]) / 50, places(app)
    assert added[1] - added[0] == pytest.approx(step * (5, 0))
    app.press("Left", "Ctrl+Up", "Ctrl+Up", "Ctrl+Shift+Left")
    assert places(app) == pytest.approx(np.array([added[0] + step * (-5, 2), added[1]]))
    app.press("Ctrl+Z")
    assert places(app) == pytest.approx(added)
    app.press("Right", "Del")
    assert places(app) == pytest.approx(added[:1])

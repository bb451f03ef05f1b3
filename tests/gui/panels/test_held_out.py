"""No held-out score counts a row that its model was fitted to, whatever the user does.

Each row is a class of its own, and the model answers with the nearest training row. So it is right on every row that
it was fitted to and wrong on every other: a held-out error below 100% is a leak.
"""

import json

import numpy as np
import pytest

from linviz.cli import main
from linviz.controls.errors import error_summary, model_list
from linviz.files.scenes import save_lesson
from linviz.scene import edits, points, sources
from linviz.scene.pins import pin_fit
from linviz.scene.scene import Split
from linviz.views.marks import Line, Points
from linviz.views.view import Context
from tests.scenes import lesson_of, noisy_cells, scene_with
from tests.views.drawn import draw, scene_from, with_options

HELD_OUT = ("validation", "test")


def edited(scene, random):
    ids = random.choice(scene.data.table.ids.values, 3).tolist()
    place = {name: random.random(1) for name in scene.columns.features}
    split = Split(*random.choice([0.1, 0.2, 0.3], 2).tolist(), seed=int(random.integers(9)))
    scene = edits.set_display(scene, pins=scene.display.pins[-2:])
    choices = (
        lambda: pin_fit(scene),
        lambda: pin_fit(sources.set_split(scene, Split())),
        lambda: sources.set_split(scene, split),
        lambda: sources.new_sample(sources.set_split(scene, split)),
        lambda: sources.regenerate(scene, size=int(random.integers(25, 40))),
        lambda: points.move_to_set(scene, ids, int(random.integers(3))),
        lambda: points.move_points(scene, ids, dict.fromkeys(place, random.normal())),
        lambda: points.remove_points(scene, ids[:1]),
        lambda: points.add_points(scene, place, int(random.integers(3)), f"new {random.integers(10**9)}"),
        lambda: points.revert(scene),
    )
    return edits.set_display(choices[random.integers(len(choices))](), test_revealed=True)


def walk(scene, seed, length):
    random = np.random.default_rng(seed)
    for _ in range(length):
        scene = edited(scene, random)
        yield scene


def own_classes():
    u, v = np.random.default_rng(0).random((2, 30))
    return scene_with({"u": u, "v": v, "y": [f"row {row}" for row in range(30)]}, "knn", k=1)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("start", [own_classes, lambda: scene_from("blobs", "memorize")])
def test_the_table_of_errors_and_its_pins(start, seed):
    checked = 0
    for scene in walk(start(), seed, 40):
        errors = error_summary(Context.of(scene)).lines
        assert {errors[name].text for name in ("held out", "test") if name in errors} == {"100%"}
        for line in model_list(Context.of(scene)).lines[:-1]:
            cells = [line.cells[name] for name in ("held out", "test") if name in line.cells]
            assert set(cells) <= {"100%"}
            checked += len(cells) * bool(line.pin)
    assert checked > 20


def test_the_plots_and_the_command_line(tmp_path, capsys):
    def answer(command, *flags):
        assert main([command, str(tmp_path / "scene.linviz"), "--json", *flags]) == 0
        return json.loads(capsys.readouterr().out)

    for scene in walk(sources.set_split(own_classes(), Split(0.2, 0.2)), 2, 8):
        for method in ("auto", "5"):
            drawn = draw(with_options(scene, {"method": method}), "error")
            assert set(drawn.one(Line, color="validation").y) == {100}
            assert all(list(marker.y) == [100] for marker in drawn.all(Points, label="test"))
        title = draw(scene, "confusion").frame.title
        assert "train" in title or ": 0 of" in title
        save_lesson(lesson_of(scene), tmp_path / "scene.linviz")
        for flags in ((), ("--validation", "0.3", "--test", "0.2")):
            metrics = answer("fit", *flags)["metrics"]
            assert {name: one["error_rate"] for name, one in metrics.items()} == {
                name: float(name in HELD_OUT) for name in metrics
            }
        for flags in ((), ("--folds", "3")):
            assert answer("tune", "--values", "1", *flags)["validation_error"] == [1]
            assert {model["validation_error"] for model in answer("compare", *flags)["models"]} == {1}


def test_the_learning_curve():
    for scene in walk(scene_with(noisy_cells(2), "memorize", features=["u", "v"]), 0, 8):
        # From a few rows of one class, that class is the answer, and is often right.
        assert set(draw(scene, "learning-curve").one(Line, color="validation").y[-4:]) == {100}


def test_a_pin_is_refitted_when_rows_are_held_out():
    scene = sources.set_split(pin_fit(scene_from("diabetes", "least-squares", degree=2)), Split(0.3))
    current, (pinned, _) = error_summary(Context.of(scene)).lines, model_list(Context.of(scene)).lines
    assert pinned.cells == {name: current[name].text for name in ("train", "held out")}

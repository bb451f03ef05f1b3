"""What each migration changes, on the files that the older release wrote."""

import json

import pytest
from msgspec.structs import replace

from linviz.base.notices import Refusal
from linviz.files.migrations import migrate
from linviz.files.scenes import decode, load_lesson
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import choose_model
from linviz.views.parts.tuning import curve_for, swept
from tests.releases.interface import HERE
from tests.scenes import table_of

VERSION_1 = HERE / "version-1"


def test_a_threshold_of_version_1_stays_with_the_least_squares_classifier_alone():
    scene = load_lesson(VERSION_1 / "logistic-threshold.linviz").steps[0].scene
    held = {one.settings.model: dict(one.settings.pairs) for one in (scene, *scene.display.pins)}
    waiting = {"threshold:ls-classifier": 0.9}
    assert held == {"logistic": {"lambda": 0.5} | waiting, "ls-classifier": {"threshold": 0.9}, "svm": waiting}
    assert dict(FitRequest.of(scene).settings.pairs)["threshold"] == 0.5
    assert dict(choose_model(scene, "ls-classifier").settings.pairs)["threshold"] == 0.9


@pytest.mark.parametrize("lesson", [None, {}, {"steps": [1]}, {"steps": [{"scene": {"settings": 1}}]}])
def test_a_damaged_file_of_version_1_gets_a_sentence(lesson):
    saved = json.loads((VERSION_1 / "lesson.linviz").read_bytes()) | {"lesson": lesson}
    with pytest.raises(Refusal, match="is damaged: it is not laid out as format 1 is"):
        decode(json.dumps(saved).encode(), "talk.linviz")


def test_a_pin_of_version_1_keeps_its_own_points_and_color_and_gets_its_scenes_columns():
    scene = load_lesson(VERSION_1 / "table-with-pins.linviz").steps[0].scene
    first, second = scene.display.pins
    assert (len(first.table), len(second.table)) == (len(scene.data.table) + 1, len(scene.data.table))
    assert (first.color, second.color) == (0, 1)
    assert first.columns == second.columns == replace(scene.columns, label=None)
    # The first was pinned before a row was erased, so it is the fit to the unedited table.
    as_pinned = replace(scene, data=replace(scene.data, table=scene.data.unedited), settings=first.settings)
    assert FitRequest.of(scene, first) == FitRequest.of(as_pinned)


@pytest.mark.parametrize("release", ["version-1", "version-2"])
def test_a_logistic_scene_is_still_tuned_by_the_error_rate(release):
    scene = load_lesson(HERE / release / "logistic-threshold.linviz").steps[0].scene
    assert curve_for(scene, FitRequest.of(scene), swept(scene)).scoring == "error"


def test_the_slides_of_an_older_lesson_get_no_verdict_but_a_plain_scene_does():
    assert not any(step.verdict for step in load_lesson(HERE / "version-2" / "lesson.linviz").steps if step.title)
    assert load_lesson(HERE / "version-2" / "drawn-points.linviz").steps[0].verdict


def test_annotations_of_version_2_stay_on_the_axes_that_they_were_made_on():
    def migrated(axes):
        display = {"annotations": [{"at": [1, 2], "axes": axes}]}
        columns = {"target": "y", "features": ["a", "b", "c"], "transforms": [["b", "log"]]}
        scene = {"settings": {"model": "svm"}, "data": {"table": 0}, "columns": columns, "display": display}
        migrate({"steps": [{"scene": scene}]}, 2, [table_of({name: [1.0, 2.0] for name in "abcy"})])
        return display

    assert migrated(["a", "log(b)"])["options"]["pairs"] == [("x", "a"), ("y", "b")]
    assert migrated(["actual y", "predicted"])["annotations"] == [{"at": [2, 1], "axes": ("", "y")}]


@pytest.mark.parametrize(("labels", "at", "axis"), [("aab", [2, 4], "β of x"), ("abc", [1, 2], "β of x (b)")])
def test_an_annotation_in_the_weight_space_of_two_classes_follows_the_weights(labels, at, axis):
    note = {"at": [1, 2], "view": "weight-space", "axes": ["β of x (b)"] * 2}
    scene = {"settings": {"model": "svm"}, "data": {"table": 0}, "columns": {"target": "y", "features": ["x"]}}
    scene["display"] = {"annotations": [note]}
    migrate({"steps": [{"scene": scene}]}, 2, [table_of({"x": [1.0, 2, 3], "y": list(labels)})])
    assert (note["at"], note["axes"]) == (at, (axis.removeprefix("β of "),) * 2)

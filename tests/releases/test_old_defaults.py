"""Scenes of format 2 keep the answers that its defaults gave. The counts of errors are that release's own."""

import json

import pytest

from linviz.analysis.evaluation.validation import Folds, error_curve
from linviz.analysis.fitting.fit import fit
from linviz.files.scenes import decode, encode, load_lesson
from linviz.jobs.requests import FitRequest
from linviz.scene.edits import choose_model
from linviz.views.multiples import panels_of
from tests.releases.interface import HERE

DISTANCES = HERE / "version-2" / "unscaled-distances.linviz"
REFERENCE = HERE / "version-2" / "second-class-as-reference.linviz"


def errors(scene):
    """Of its own fit, and of each pin."""
    scores = (fit(FitRequest.of(scene, pin)).scores["train"] for pin in (None, *scene.display.pins))
    return [round(score.error * score.rows) for score in scores]


def test_pins_and_parked_tasks_measure_distances_as_they_did():
    scene = load_lesson(DISTANCES).steps[0].scene
    assert errors(scene) == [3, 8, 1]
    assert [fit(FitRequest.of(one)).solution.features.expansion.standardize for one in scene.parked] == [False, False]


def test_a_threshold_stays_in_place_though_the_positive_class_changes():
    logistic, softmax = (step.scene for step in load_lesson(REFERENCE).steps)
    assert errors(logistic) == [2, 4, 2]
    held = [dict(one.settings.pairs)["threshold"] for one in (logistic, *logistic.display.pins)]
    assert held == [0.8, 0.1, 0.2]
    assert choose_model(softmax, "logistic").settings == logistic.settings


def test_a_sweep_of_that_threshold_ends_where_it_did():
    saved = json.loads(REFERENCE.read_bytes())
    saved["lesson"]["steps"][0]["action"] = {"kind": "sweep", "knob": "threshold", "to": 0.7}
    assert decode(json.dumps(saved).encode(), "lesson").steps[0].action.to == pytest.approx(0.3)


def test_repeated_subjects_and_copies_keep_their_shuffled_sets_and_folds():
    request = FitRequest.of(load_lesson(HERE / "shuffled-subjects-of-version-2.linviz").steps[0].scene)
    assert fit(request).scores["test"].error == pytest.approx(0.7633149984)
    assert error_curve(request, "degree", (1, 2), Folds(seed=3)).validation == pytest.approx([0.38003080, 0.53944421])


def test_panels_over_models_measure_distances_as_they_did():
    saved = json.loads(DISTANCES.read_bytes())
    scene = saved["lesson"]["steps"][0]["scene"]
    scene["settings"] = {"model": "logistic"}
    scene["display"]["repeat"] = {"over": "model", "values": ["logistic", "knn"]}
    panels = panels_of(decode(encode(decode(json.dumps(saved).encode(), "lesson")), "again").steps[0].scene)
    assert [fit(FitRequest.of(one.scene)).solution.features.expansion.standardize for one in panels] == [True, False]

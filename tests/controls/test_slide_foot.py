"""What a slide offers under its plots: knobs and errors."""

import numpy as np
import pytest

from linviz.analysis.fitting.fit import fit
from linviz.controls.control import all_controls
from linviz.controls.errors import error_summary
from linviz.controls.slides import after, before
from linviz.scene.scene import Action, LessonStep
from linviz.scene.tables.table import TRAIN
from tests.views.drawn import cells, scene_from


@pytest.mark.parametrize(("generator", "has_threshold"), [("two-blobs", True), ("blobs", False)])
def test_only_two_generated_classes_have_a_threshold(generator, has_threshold):
    assert ("threshold" in all_controls(scene_from(generator, "ls-classifier"))) == has_threshold


def test_a_robust_fit_is_judged_by_its_median_absolute_error():
    step = LessonStep(scene_from("outliers", "robust", degree=1, delta=5.0), action=Action("sweep", "delta", 0.1))
    rows, shown = cells(step.scene, "x", "y", row_set=TRAIN), []
    for slide in (before(step), after(step)):
        misses = rows[:, 1] - fit(slide.context.request).solution.predict(rows[:, :1])
        title, text = slide.errors["train"]
        assert (title, float(text)) == ("train MedAE", pytest.approx(np.median(abs(misses)), rel=0.005))
        assert error_summary(slide.context).lines["train"].aside == text
        shown.append(float(text))
    assert shown[1] < shown[0]
    assert after(step).context.scores["train"].error > before(step).context.scores["train"].error


def test_a_step_can_do_without_its_errors():
    scene = scene_from("line", "least-squares")
    assert before(LessonStep(scene)).errors["train"][0] == "train RMSE"
    assert before(LessonStep(scene, errors=False)).errors == {}

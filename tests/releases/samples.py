"""Writes the samples of the current format version: `python -m tests.releases.samples`.

Run it when the format grows and when a release is made. A released version's folder is never written again.
"""

import hashlib
import io
import json
import shlex
import shutil
import tempfile
from pathlib import Path

import msgspec
import numpy as np
import PIL.Image
from msgspec.structs import replace

from linviz.files.autosave import Autosave
from linviz.files.opening import open_source
from linviz.files.scenes import READABLE_ROWS, VERSION, load_lesson, save_lesson
from linviz.scene import edits, points, sources
from linviz.scene.images import new_image
from linviz.scene.pins import pin_fit
from linviz.scene.scene import Action, Choice, Dealing, Exercise, Goal, Lesson, LessonStep, Split
from linviz.scene.tables.table import TRAIN
from tests.releases.interface import HERE, answer, describe
from tests.scenes import configured, lesson_of, scene_with

RESULTS = ("model", "target", "rows", "terms", "classes", "intercept", "coefficients", "objective", "centers")
SCORES = ("mse", "error_rate")


def trees(target, model, **settings):
    data = open_source(str(HERE / "trees.csv")).lesson.steps[0].scene.data
    scene = sources.scene_of(sources.with_split(data, Split(column="part")), target, model)
    return configured(edits.set_features(scene, ("girth", "age")), **settings)


def small(task):
    return sources.regenerate(sources.opening_scene(task), size=12)


def drawn_points():
    scene = configured(small("regression"), degree=3, lam=0.1)
    (x,), y = scene.columns.features, scene.columns.target
    scene = points.add_points(scene, {x: np.array([0.2, 0.7]), y: np.array([1.5, -1.0])}, TRAIN)
    scene = points.move_points(points.remove_points(scene, [3]), [5], {y: 0.25})
    return replace(edits.set_display(scene, limits=(-1.0, 2.0, -3.0, 3.0)), parked=(small("clustering"),))


def table_with_pins():
    scene = edits.set_transform(trees("height", "least-squares"), "age", "log")
    scene = sources.open_table(small("regression"), replace(scene, columns=replace(scene.columns, label="name")))
    scene = points.remove_points(pin_fit(scene), [0])
    scene = pin_fit(configured(edits.choose_model(scene, "ridge"), lam=2.0, degree=2))
    return edits.toggle_test(configured(edits.choose_model(scene, "lasso"), lam=0.5))


def threshold_left_behind():
    """The threshold was set for the least-squares classifier, which is pinned, and stays in the next models."""
    scene = pin_fit(trees("species", "ls-classifier", threshold=0.9))
    scene = pin_fit(edits.choose_model(scene, "svm"))
    return configured(edits.choose_model(scene, "logistic"), lam=0.5)


def lesson():
    ridge = trees("height", "ridge", lam=0.01)
    clusters = small("clustering")
    steps = (
        LessonStep(ridge, "Shrink", "Turn λ up.\nWhat gives?", ("lambda",), Action("sweep", "lambda", 100.0)),
        LessonStep(ridge, "Choose", "The best λ.", ("lambda", "degree"), Action("best")),
        LessonStep(ridge, "Test", "", (), Action("reveal")),
        LessonStep(small("regression"), "Again", "Another sample.", None, Action("resample")),
        LessonStep(replace(clusters, start=((0.0, 0.0), (1.0, 1.0), (-1.0, 1.0))), "Lloyd", action=Action("solve")),
    )
    return Lesson((*steps, *pages_and_exercises(ridge)), "Trees")


def pages_and_exercises(scene):
    PIL.Image.new("RGB", (4, 3), "teal").save(content := io.BytesIO(), "png")
    image = new_image(content.getvalue())
    page = f"# Girth\n\n![A tree]({image.name})\n\n$$\ny &= a + b x \\\\\n&= 2\n$$"
    choice = Exercise("choice", (Choice("Up", hint="Look at the penalty."), Choice("Down", correct=True)))
    number = Exercise("number", value=1.5, tolerance=0.1, hint="Read the slope.")
    goal = Exercise("goal", goals=(Goal("held-out-error", max=3.0), Goal("terms", 1.0, 2.0)), locked=True)
    return (
        LessonStep(scene, "Page", page=page, plots=False, images=(image,), notes="Slowly."),
        LessonStep(scene, "Board", plots=False, ink=(((0.1, 0.2), (0.5, 0.75)), ((0.9, 0.9),))),
        LessonStep(scene, "Choice", "Which way?", answer="They shrink.", page="- Beside the plots", exercise=choice),
        LessonStep(scene, "Number", "How steep?", exercise=number),
        LessonStep(scene, "Goal", knobs=("lambda",), exercise=goal),
    )


def with_gaps(model, **dealing):
    """Counts on subjects that are each seen thrice, with missing cells that are filled in."""
    day = np.arange(24.0)
    cells = {"dose": np.where(day % 5 == 4, np.nan, day % 7), "subject": day // 3, "day": day, "y": day % 7 + day % 2}
    scene = edits.set_features(scene_with(cells, model, split=Split(0.25)), ("dose",))
    return edits.set_fill(sources.with_dealing(scene, Dealing(**dealing)), True)


def long_table():
    """Long enough for its columns to be saved in base64."""
    x = np.arange(READABLE_ROWS + 1.0)
    return scene_with({"x": x % 7}, "kmeans", k=2)


def results(path, step):
    found = answer(f"fit {shlex.quote(str(path))} --step {step}")
    scores = {f"{name} {key}": one[key] for name, one in found["metrics"].items() for key in SCORES if key in one}
    return {key: found[key] for key in RESULTS if key in found} | scores


def since_version_3(step):
    """Only what a step has, since earlier versions' records lack these keys."""
    parts = {
        "page": step.page,
        "images": {one.name: hashlib.sha256(one.content).hexdigest() for one in step.images},
        "ink": step.ink,
        "exercise": step.exercise and [msgspec.to_builtins(step.exercise), step.answer],
        "page notes": step.page and step.notes,
    }
    return {key: value for key, value in parts.items() if value}


def contents(path):
    """What a user would miss: each step's words, what is on screen or set aside, and the numbers of its fit."""
    lesson = load_lesson(path)
    return [
        {
            "words": [lesson.title, step.title, step.caption, step.scene.data.title, step.scene.columns.label],
            "knobs": step.knobs,
            "action": step.action and [step.action.kind, step.action.knob, step.action.to],
            "views": step.scene.display.views,
            "limits": step.scene.display.limits,
            "test revealed": step.scene.display.test_revealed,
            "pins": [pin.settings.model for pin in step.scene.display.pins],
            "start": step.scene.start,
            "unedited rows": len(step.scene.data.unedited),
            "drawn rows": step.scene.drawn and len(step.scene.drawn.table),
            "parked": [[other.task, len(other.data.table)] for other in step.scene.parked],
            "fit": results(path, number) if step.plots else None,
        }
        | since_version_3(step)
        for number, step in enumerate(lesson.steps, 1)
    ]


def write(folder):
    lessons = {
        "drawn-points": lesson_of(drawn_points()),
        "table-with-pins": lesson_of(table_with_pins()),
        "ls-classifier-threshold": lesson_of(trees("species", "ls-classifier", threshold=0.9)),
        "logistic-threshold": lesson_of(threshold_left_behind()),
        "long-table": lesson_of(long_table()),
        "poisson-in-groups": lesson_of(with_gaps("poisson", groups="subject")),
        "kernel-in-order": lesson_of(with_gaps("kernel-ridge", order="day")),
        "lesson": lesson(),
    }
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, one in lessons.items():
        save_lesson(one, folder / f"{name}.linviz")
    with tempfile.TemporaryDirectory() as scratch:
        autosave = Autosave(Path(scratch))
        autosave.save(lessons["lesson"], None)
        shutil.copytree(next(Path(scratch).glob("*.work")), folder / "autosave" / "lesson.work")
        autosave.discard()
    described = {"contents": {name: contents(folder / f"{name}.linviz") for name in lessons}, "interface": describe()}
    for name, value in described.items():
        (folder / f"{name}.json").write_text(f"{_by_line(value)}\n", "utf-8")


def _by_line(value, depth=2):
    """JSON with a line for each entry of the outer two levels."""
    if not depth:
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, list):
        return "[\n" + ",\n".join(_by_line(item, depth - 1) for item in value) + "\n]"
    return "{\n" + ",\n".join(f"{json.dumps(key)}: {_by_line(item, depth - 1)}" for key, item in value.items()) + "\n}"


if __name__ == "__main__":
    write(HERE / f"version-{VERSION}")

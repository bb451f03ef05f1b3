"""The real window beside a bare pyqtgraph one, each in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from linviz.catalog import model_named
from linviz.catalog.parameters import Settings
from linviz.files.scenes import save_lesson
from linviz.scene.scene import Lesson, LessonStep, Scene, Split
from linviz.scene.sources import opening_scene, regenerate, set_split

STARTS = 5
LAUNCH = "from {module} import main; from benchmarks.stopwatch import run; run(main)"


class Case(NamedTuple):
    name: str
    scene: Scene
    knob_target: float
    point_target: float | None = None


def _scene(model: str, size: int, split: Split, **settings: float) -> Scene:
    """With its usual views: the data, the path if there is one, and the error curve."""
    scene = set_split(regenerate(opening_scene(model_named(model).task), size=size), split)
    return replace(scene, settings=Settings(model=model).updated(settings))


def cases() -> list[Case]:
    held_out, folds, small = Split(validation=0.3), Split(), {"lambda": 1e-4}
    return [
        Case("Ridge, degree 9, 30 points", _scene("ridge", 30, held_out, degree=9, **small), 1.5, 2),
        Case("Lasso, degree 12, 30 points, 10 folds", _scene("lasso", 30, folds, degree=12, **small), 1.5, 3),
        Case(
            "Softmax, degree 3, 300 points, 10 folds", _scene("softmax", 300, folds, degree=3, **{"lambda": 0.1}), 2.5
        ),
        Case("SVM, degree 3, 300 points, 10 folds", _scene("svm", 300, folds, degree=3, **{"lambda": 0.1}), 2.5),
        Case("Neighbors, 300 points, 10 folds", _scene("knn", 300, folds, k=1), 4),
        Case("Ridge, degree 5, 200,000 points, 10 folds", _scene("ridge", 200_000, folds, degree=5), 3),
    ]


def measure(module: str, *arguments: str) -> dict[str, float]:
    """One start is too noisy to go by, so the fastest of several counts."""
    starts = [_launch(module, *arguments, "start")["start"] for _ in range(STARTS)]
    return _launch(module, *arguments, "all") | {"start": min(starts)}


def _launch(module: str, *arguments: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home}
        if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
            environment["QT_QPA_PLATFORM"] = "offscreen"
        command = [sys.executable, "-c", LAUNCH.format(module=module), *arguments, str(time.time())]
        return json.loads(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout)


def _cell(ms: float, bare_ms: float, target: float | None) -> str:
    return f"{ms:.0f} ms, {ms / bare_ms:.1f}×" + (f" (≤ {target:g})" if target else "")


def table() -> Iterator[tuple[str, ...]]:
    yield "Scene", "First paint", "Knob", "New point: the fit", "… every view", "Longest frame", "Memory", "Idle CPU"
    bare = measure("benchmarks.bare_window")
    yield "Bare pyqtgraph", *(f"{bare[key]:.0f} ms" for key in ("start", "knob", "point", "all")), *_costs(bare)
    for case in cases():
        with tempfile.TemporaryDirectory() as folder:
            save_lesson(Lesson((LessonStep(case.scene),)), path := Path(folder) / "scene.linviz")
            ours = measure("linviz.cli", str(path))
        targets = {"start": 1.5, "knob": case.knob_target, "point": None, "all": case.point_target}
        yield case.name, *(_cell(ours[key], bare[key], target) for key, target in targets.items()), *_costs(ours)


def _costs(figures: dict[str, float]) -> tuple[str, ...]:
    return f"{figures['frame']:.0f} ms", f"{figures['megabytes']:.0f} MB", f"{figures['idle']:.0%}"

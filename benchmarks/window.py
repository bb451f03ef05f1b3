"""The real window beside a bare pyqtgraph one, each in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from linviz.catalog import model_named
from linviz.catalog.parameters import Settings
from linviz.files.scenes import save_lesson
from linviz.scene.scene import Dataset, Lesson, LessonStep, Scene, Split
from linviz.scene.sources import opening_scene, regenerate, set_split
from linviz.scene.tables.table import Column, Table

STARTS = 5
LAUNCH = "from {module} import main; from benchmarks.stopwatch import run; run(main)"


class Screen(NamedTuple):
    width: int = 1440
    height: int = 900
    density: int = 1
    is_presenting: bool = False


USUAL, DENSE = Screen(), Screen(density=2)


class Case(NamedTuple):
    name: str
    scene: Scene
    knob_target: float | None = None
    point_target: float | None = None
    screen: Screen = USUAL


def generated(model: str, size: int, split: Split | None = None, **settings: float) -> Scene:
    """With its usual views: the data, the path if there is one, and the error curve."""
    scene = set_split(regenerate(opening_scene(model_named(model).task), size=size), split or Split())
    return replace(scene, settings=Settings(model=model).updated(settings))


def cases() -> list[Case]:
    """With their targets, as multiples of the bare window's times."""
    small, mild = {"lambda": 1e-4}, {"lambda": 0.1}
    return [
        Case("Ridge, the opening scene", opening_scene(), 3, 3),
        Case("… at twice the density", opening_scene(), 3, screen=DENSE),
        Case("Lasso, degree 12, 30 points, 10 folds", generated("lasso", 30, degree=12, **small), 3, 4),
        Case("Softmax, degree 3, 300 points, 10 folds", generated("softmax", 300, degree=3, **mild), 3, 10),
        Case("SVM, degree 3, 300 points, 10 folds", generated("svm", 300, degree=3, **mild), 3, 30),
        Case("Neighbors, 300 points, 10 folds", generated("knn", 300, k=1), 4),
        Case("Ridge, degree 5, 200,000 points, 10 folds", generated("ridge", 200_000, degree=5), 3, 15),
    ]


def million_rows() -> Scene:
    """Of ten columns, two of which are plotted."""
    scene, chance = generated("ridge", 30, Split(validation=0.3), degree=1), np.random.default_rng(0)
    names = [*scene.data.table.by_name, *(f"other {index}" for index in range(10))][:10]
    table = Table.of([Column(name, chance.random(1_000_000)) for name in names])
    return replace(scene, data=Dataset("A million rows", table))


@contextmanager
def saved(scene: Scene) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        save_lesson(Lesson((LessonStep(scene),)), path := Path(folder) / "scene.linviz")
        yield str(path)


def measure(module: str, *arguments: str, screen: Screen) -> dict[str, float]:
    """One start is too noisy to go by, so the fastest of several counts."""
    starts = [launch(module, *arguments, "start", screen=screen)["start"] for _ in range(STARTS)]
    return launch(module, *arguments, "all", screen=screen) | {"start": min(starts)}


def launch(module: str, *arguments: str, screen: Screen = USUAL) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {
            "XDG_CONFIG_HOME": home,
            "XDG_DATA_HOME": home,
            "QT_SCALE_FACTOR": str(screen.density),
        }
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program does not compile itself at each start
        if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
            screens = Path(home) / "screens.json"  # Qt's own is smaller than the window
            screens.write_text(json.dumps({"screens": [{"width": 3840, "height": 2160}]}))
            environment["QT_QPA_PLATFORM"] = f"offscreen:configfile={screens}"
        command = [sys.executable, "-c", LAUNCH.format(module=module), *arguments, json.dumps(screen), str(time.time())]
        return json.loads(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout)


def _cell(ms: float, bare_ms: float, target: float | None) -> str:
    return f"{ms:.0f} ms, {ms / bare_ms:.1f}×" + (f" (≤ {target:g})" if target else "")


def table() -> Iterator[tuple[str, ...]]:
    yield "Scene", "First paint", "Knob", "New point: the fit", "… every view", "Longest frame", "Memory", "Idle CPU"
    bares = {screen: measure("benchmarks.bare_window", screen=screen) for screen in (USUAL, DENSE)}
    bare = bares[USUAL]
    yield "Bare pyqtgraph", *(f"{bare[key]:.0f} ms" for key in ("start", "knob", "point", "all")), *_costs(bare)
    for case in cases():
        with saved(case.scene) as path:
            ours, bare = measure("linviz.cli", path, screen=case.screen), bares[case.screen]
        targets = {"start": 2.2, "knob": case.knob_target, "point": None, "all": case.point_target}
        yield case.name, *(_cell(ours[key], bare[key], target) for key, target in targets.items()), *_costs(ours)
    with saved(opening_scene()) as path:
        curve = launch("linviz.cli", path, "curve")
    rough, whole = f"rough: {curve['rough']:.0f} ms (≤ 1000)", f"{curve['all']:.0f} ms"
    yield "Opening the digits, with softmax's error curve", "", "", rough, whole, "", *_costs(curve | {"frame": 0})[1:]
    with saved(million_rows()) as path:
        yield "Autosaving and saving 1,000,000 × 10", "", "", "", "", *_costs(launch("linviz.cli", path, "save"))


def _costs(figures: dict[str, float]) -> tuple[str, ...]:
    return f"{figures['frame']:.0f} ms", f"{figures['megabytes']:.0f} MB", f"{figures['idle']:.0%}"

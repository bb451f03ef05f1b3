"""The command that repeats a scene's fit. It is only given once it has been tried on the source."""

import csv
import io
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from linviz.base.notices import Refusal
from linviz.base.pacing import require_worker
from linviz.catalog import model_named
from linviz.controls.write_up import Repetition
from linviz.files.library import examples, lesson_files, lesson_plan
from linviz.files.opening import Origin, open_source
from linviz.jobs.job import analysis
from linviz.jobs.requests import FitRequest
from linviz.options.declared import Options
from linviz.options.model import load
from linviz.options.reading import given_to_read
from linviz.scene.scene import Scene
from linviz.scene.terms import formula_text


@analysis
def repetition(scene: Scene, origin: Origin) -> Repetition:
    require_worker()  # it reads the file again
    source = origin.source or _bundled_name(scene, origin.lesson)
    if not source or source == "-":
        return Repetition(obstacle="its data came from no file")
    try:
        opened = open_source(source, origin.reading)
    except Refusal:
        return Repetition(obstacle=f"{Path(source).name} can no longer be read")
    notices = opened.reading.notices if opened.reading else ()
    fixed = given_to_read(origin.reading) | {"step": origin.step if len(opened.lesson.steps) > 1 else None}
    own = _given(scene, opened.lesson.steps[0].scene)
    for given in [own] if opened.reading else [{}, own]:
        options = Options.of(source, given | fixed)
        with suppress(Refusal):
            if FitRequest.of(load(options, opened=opened).scene) == FitRequest.of(scene):
                return Repetition(_command_line(options), notices=notices)
    obstacles = {
        "cells were edited": scene.data.original is not None,
        "rows were left out by hand": scene.data.left_out,
        "the solver's start was placed by hand": FitRequest.of(scene).start,
        f"no options lead to it from {Path(source).name} as that is now": True,
    }
    return Repetition(obstacle=next(text for text, holds in obstacles.items() if holds), notices=notices)


def _bundled_name(scene: Scene, lesson: str) -> str | None:
    lessons = (name for name in lesson_files() if lesson and lesson_plan(name).title == lesson)
    return next(lessons, None) or next(
        (name for name, one in examples().items() if one.title == scene.data.title), None
    )


def _given(scene: Scene, opened: Scene) -> dict[str, Any]:
    """The options that lead from `opened` to `scene`. Those that name the model are always there."""
    columns, given = scene.columns, dict[str, Any]()
    if columns.terms is not None or columns.response:
        given["formula"] = formula_text(scene)
    else:
        csv.writer(names := io.StringIO(), lineterminator="").writerow(columns.features)
        transforms = dict.fromkeys(dict(opened.columns.transforms), "none") | dict(columns.transforms)
        given |= {"target": columns.target, "features": names.getvalue()}
        given["transform"] = [f"{name}={how}" for name, how in transforms.items()]
    known = {one.name for one in model_named(scene.settings.model).parameters}
    given |= {"model": scene.settings.model} | {name: value for name, value in scene.settings.pairs if name in known}
    now, then = _about_rows(scene), _about_rows(opened)
    given |= {name: value for name, value in now.items() if value != then[name]}
    return {name: str(value) if type(value) in (int, float) else value for name, value in given.items()}


def _about_rows(scene: Scene) -> dict[str, Any]:
    split, dealing = scene.data.split, scene.data.dealing
    return {
        "where": scene.data.where,
        "fill": scene.columns.fill,
        "split-column": split.column,
        "validation": split.validation,
        "test": split.test,
        "test-where": split.test_where,
        "seed": split.seed,
        "groups": dealing.groups,
        "order": dealing.order,
        "shuffle": not (dealing.groups or dealing.order),
    }


def _command_line(options: Options) -> str:
    """The file goes by its name alone, since a report is handed to others."""
    name = Path(str(options.source)).name
    words = ["linviz", "fit", f"./{name}" if name.startswith("-") else name]
    for word in options.as_flags():
        words += [word] if word.partition("=")[2].startswith("-") else word.split("=", 1)
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)

"""Opens whatever the user names: a data file, a scene, or a bundled lesson or example."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from linviz.base.notices import Notice, Refusal
from linviz.files.library import bundled_lesson, example_scene, examples, lesson_files
from linviz.files.scenes import SUFFIX, decode, load_lesson
from linviz.reading import Reading, ReadOptions, read_table
from linviz.reading.options import DETECT
from linviz.reading.source.decoding import STANDARD_INPUT, file_bytes
from linviz.scene.dependence import default_dealing
from linviz.scene.scene import Dataset, Lesson, LessonStep, Scene
from linviz.scene.sources import scene_of
from linviz.scene.tables.table import Table

SCENE_START = re.compile(rb'\s*\{\s*"format"\s*:\s*"linviz"')


class Opened(NamedTuple):
    lesson: Lesson
    path: Path | None = None
    """Where it came from, unless it is bundled or piped."""
    reading: Reading | None = None
    """How it was read, if it is a data file."""
    options: ReadOptions = DETECT
    """Those that it was asked to be read with."""


class Origin(NamedTuple):
    """Where a scene came from, as far as that is known, for the command that repeats it."""

    source: str | None = None
    reading: ReadOptions = DETECT
    step: int = 1
    lesson: str = ""
    """The title of a lesson without a file, which may be a bundled one."""


@dataclass(frozen=True)
class Loaded:
    """The data or lesson that a command names, with the command's options applied to every step."""

    opened: Opened
    index: int
    notices: tuple[Notice, ...]
    is_target_guessed: bool = False

    @property
    def scene(self) -> Scene:
        return self.opened.lesson.steps[self.index].scene


def is_scene_file(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def named_dataset(table: Table, file_name: str) -> Dataset:
    """A dataset named after its file, with any bytes that are not valid text replaced."""
    return Dataset(file_name.encode(errors="replace").decode(), table, dealing=default_dealing(table))


def opened_table(reading: Reading, title: str, path: Path | None = None) -> Opened:
    return Opened(Lesson((LessonStep(scene_of(named_dataset(reading.table, title))),)), path, reading)


def read_rows_to_predict(path: Path, scene: Scene, options: ReadOptions = DETECT) -> Reading:
    """Read rows in the training table's format. `options.kinds` may name absent columns."""
    if str(path) in examples() and not path.is_file():
        return Reading(example_scene(str(path)).data.table, (), DETECT, (), (), False)
    return read_table(path, options, scene.data.table.columns)


def open_source(source: str, options: ReadOptions = DETECT) -> Opened:
    """Open a file, standard input, or a bundled example or lesson. A file takes precedence."""
    path = Path(source)
    if path == STANDARD_INPUT:
        if SCENE_START.match(content := file_bytes(path)):
            return Opened(decode(content, "Standard input"))
        return opened_table(read_table(path, options), "Standard input")
    try:
        is_file, exists = path.is_file(), path.exists()
    except (OSError, ValueError):
        is_file = exists = False
    if not is_file and source in examples():
        return Opened(Lesson((LessonStep(example_scene(source)),)))
    if not is_file and source in lesson_files():
        return Opened(bundled_lesson(source))
    if not exists:
        hint = "" if path.suffix else " `linviz lessons` lists the bundled lessons and examples."
        raise Refusal(f"There is no file called {source}.{hint}")
    if is_scene_file(path):
        return Opened(load_lesson(path), path)
    return opened_table(read_table(path, options), path.name, path)._replace(options=options)

"""The bundled examples and lessons."""

import re
import tomllib
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from itertools import pairwise

import msgspec
from msgspec.structs import replace

from linviz.base.notices import Refusal
from linviz.catalog.model import Task
from linviz.files.lesson_plans import Library, Plan, lesson_from
from linviz.reading import read_text
from linviz.scene.scene import Dataset, Display, Image, Lesson, Repeat, Scene, Split
from linviz.scene.sources import FIRST_MODEL, scene_of, with_split


class Example(msgspec.Struct, frozen=True):
    name: str
    title: str
    task: Task
    target: str
    about: str
    credit: str
    features: tuple[str, ...] = ()
    label: str | None = None
    split: str | None = None
    image: tuple[int, int] | None = None
    groups: str | None = None
    """A column whose groups of rows open side by side."""


def asset(*parts: str) -> Traversable:
    return resources.files("linviz.assets").joinpath(*parts)


@cache
def examples() -> dict[str, Example]:
    listed = tomllib.loads(asset("examples", "examples.toml").read_text("utf-8"))["example"]
    return {example.name: example for example in msgspec.convert(listed, list[Example])}


def example_scene(name: str) -> Scene:
    example = examples()[name]
    table = read_text(asset("examples", f"{name}.csv").read_text("utf-8")).table
    data = Dataset(example.title, table, credit=example.credit, image=example.image)
    scene = scene_of(with_split(data, Split(column=example.split)), example.target, FIRST_MODEL[example.task])
    features = example.features or scene.columns.features
    display = Display(("weight-images", "confusion", "error")) if example.image else scene.display
    if example.groups:
        display = Display(("data",), repeat=Repeat("groups", (example.groups,)))
    return replace(scene, columns=replace(scene.columns, features=features, label=example.label), display=display)


@cache
def lesson_files() -> dict[str, Traversable]:
    """The lesson files by name, in order, such as `04-overfitting.toml`. A course has no number."""
    files = sorted(asset("lessons").iterdir(), key=lambda file: file.name)
    return {named[1]: file for file in files if (named := re.fullmatch(r"(?:\d+-|(?=course-))(.+)\.toml", file.name))}


def lesson_plan(name: str) -> Plan:
    """Read a lesson's plan, which has its title and captions, without building its data."""
    return msgspec.toml.decode(lesson_files()[name].read_bytes(), type=Plan)


def bundled_lesson(name: str) -> Lesson:
    if name not in lesson_files():
        raise Refusal(f"There is no lesson called {name}.")
    return lesson_from(lesson_plan(name), LIBRARY)


def _bundled_image(name: str) -> Image:
    if not (file := asset("lessons", name)).is_file():
        raise Refusal(f"There is no image called {name}.")
    return Image(name, file.read_bytes())


LIBRARY = Library(example_scene, bundled_lesson, _bundled_image)


@cache
def courses() -> dict[str, list[str]]:
    """By each course's name, the lessons that it joins, in the order of teaching."""
    plans = {name: lesson_plan(name) for name in lesson_files() if name.startswith("course-")}
    return {
        name: list(dict.fromkeys(step["lesson"] for step in plan.step if "lesson" in step))
        for name, plan in plans.items()
    }


def lesson_after(title: str) -> str | None:
    """The name of the lesson that follows the bundled one of this title, in the first course that goes on."""
    pairs = (pair for names in courses().values() for pair in pairwise(names))
    return next((following for name, following in pairs if lesson_plan(name).title == title), None)

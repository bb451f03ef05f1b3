"""Builds a bundled lesson from its plan: a short TOML file that names its data and says what differs in each step.

docs/writing-lessons.md describes the keys. Most are the fields of a scene's parts, so a new field needs no code here.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import msgspec
import numpy as np
from msgspec.structs import replace

from linviz.analysis.text.markdown import Picture, parse_page
from linviz.base.notices import Refusal
from linviz.catalog import model_named
from linviz.catalog.parameters import Settings
from linviz.reading import read_text
from linviz.scene import points, sources
from linviz.scene.checks import check_lesson
from linviz.scene.scene import Columns, Dataset, Dealing, Display, Image, Lesson, LessonStep, Scene, Split
from linviz.scene.tables.generators import generator_named
from linviz.scene.tables.table import TEST, Table

Keys: TypeAlias = dict[str, Any]
MERGED_KEYS = ("settings", "options")
"""A step adds to these. Any other key of a step replaces the one that the steps share."""


class DataPlan(msgspec.Struct, forbid_unknown_fields=True, rename="kebab"):
    """An example, a generator or a table of its own. Rows are counted from 1."""

    example: str | None = None
    generator: str | None = None
    csv: str = ""
    title: str = ""
    credit: str = ""
    points: int | None = None
    noise: float | None = None
    seed: int | None = None
    decimals: int | None = None
    split: Split | None = None
    rows: tuple[int, ...] = ()
    test_rows: tuple[int, ...] = ()
    erased_rows: tuple[int, ...] = ()


class Plan(msgspec.Struct, forbid_unknown_fields=True, rename="kebab"):
    title: str
    step: list[Keys]
    data: dict[str, DataPlan] = {}
    every_step: Keys = {}


class Inclusion(msgspec.Struct, forbid_unknown_fields=True):
    """Steps of another lesson, counted from 1, or all of them."""

    lesson: str
    steps: tuple[int, ...] = ()


class Library(NamedTuple):
    """Looks up what a plan names."""

    example: Callable[[str], Scene]
    lesson: Callable[[str], Lesson]
    image: Callable[[str], Image]


def lesson_from(plan: Plan, library: Library) -> Lesson:
    starts = {name: _starting_scene(data, library.example) for name, data in plan.data.items()}
    steps: list[LessonStep] = []
    for number, own in enumerate(plan.step, 1):
        keys = plan.every_step | own | {key: plan.every_step.get(key, {}) | own.get(key, {}) for key in MERGED_KEYS}
        try:
            if "lesson" in own:
                steps += _included(msgspec.convert(own, Inclusion), library)
                continue
            step = _step(keys, starts) if keys.get("plots", True) else _step_without_plots(own)
            pictures = (one for one in parse_page(step.page) if isinstance(one, Picture)) if step.page else ()
            steps.append(replace(step, images=tuple(library.image(one.name) for one in pictures)))
        except (Refusal, msgspec.ValidationError) as fault:
            raise Refusal(f"Step {number} of “{plan.title}”: {fault}") from None
    lesson = Lesson(tuple(steps), plan.title)
    check_lesson(lesson)
    return lesson


def _included(inclusion: Inclusion, library: Library) -> list[LessonStep]:
    steps = dict(enumerate(library.lesson(inclusion.lesson).steps, 1))
    for number in set(inclusion.steps) - steps.keys():
        raise Refusal(f"{inclusion.lesson} has no step {number}.")
    return [steps[number] for number in inclusion.steps or steps]


def _step_without_plots(keys: Keys) -> LessonStep:
    return msgspec.convert({"knobs": ()} | keys | {"plots": False, "scene": sources.opening_scene()}, LessonStep)


def _starting_scene(plan: DataPlan, example_scene: Callable[[str], Scene]) -> Scene:
    """The data, with the columns that a step uses unless it names others."""
    if plan.example:
        scene = example_scene(plan.example)
    elif plan.generator:
        given = {"size": plan.points, "noise": plan.noise, "seed": plan.seed}
        recipe = replace(sources.first_recipe(plan.generator), **{k: v for k, v in given.items() if v is not None})
        data, task = sources.generated(recipe, Split()), generator_named(plan.generator).tasks[0]
        scene = Scene(data, sources.default_columns(data, task), Settings(model=sources.FIRST_MODEL[task]))
    else:
        scene = sources.scene_of(Dataset("", read_text(plan.csv).table))
    data = sources.with_split(scene.data, plan.split or scene.data.split)
    data = replace(data, table=_adjusted(data.table, plan), title=plan.title or data.title)
    scene = replace(scene, data=replace(data, credit=plan.credit or data.credit))
    return points.remove_points(scene, (row - 1 for row in plan.erased_rows))


def _adjusted(table: Table, plan: DataPlan) -> Table:
    if plan.decimals is not None:
        rounded = (column.holding(column.values.round(plan.decimals)) for column in table.columns)
        table = Table(tuple(rounded), table.ids, table.sets)
    table = table.with_sets(np.where(table.rows_with(row - 1 for row in plan.test_rows), TEST, table.sets.values))
    return table.take(table.rows_with(row - 1 for row in plan.rows)) if plan.rows else table


def _step(keys: Keys, starts: dict[str, Scene]) -> LessonStep:
    keys = {key.replace("-", "_"): value for key, value in keys.items()}
    if keys.get("data") not in starts:
        raise Refusal(f"data must be one of {', '.join(starts)}.")
    start = starts[keys.pop("data")]
    if "dealing" in keys:
        start = sources.with_dealing(start, msgspec.convert(keys.pop("dealing"), Dealing))
    settings = _take_settings(keys)
    columns = msgspec.structs.asdict(start.columns) | _take(keys, Columns)
    if not sources.is_supervised(model_named(settings["model"]).task):
        columns["target"] = None
    columns["features"] = [name for name in columns["features"] if name != columns["target"]]
    keys["options"] = {"pairs": sorted(keys["options"].items())}
    keys["pins"] = [_pin(dict(pin), at, start.data.unedited, columns) for at, pin in enumerate(keys.get("pins", ()))]
    scene = {"data": start.data, "columns": columns, "settings": settings, "display": _take(keys, Display)}
    scene |= _take(keys, Scene)
    return msgspec.convert(keys | {"scene": scene}, LessonStep)  # which refuses any key that is left over


def _pin(keys: Keys, place: int, table: Table, step_columns: Keys) -> Keys:
    settings, columns = _take_settings(keys), step_columns | _take(keys, Columns) | {"label": None}
    return {"color": place} | keys | {"settings": settings, "columns": columns, "table": table}


def _take_settings(keys: Keys) -> Keys:
    model, values = model_named(keys.pop("model", "")), keys.pop("settings", {})
    for name in values.keys() - {parameter.name for parameter in model.parameters}:
        raise Refusal(f"{model.name} has no setting called {name}.")
    return {"model": model.name, "pairs": sorted(values.items())}


def _take(keys: Keys, part: type[msgspec.Struct]) -> Keys:
    """Removes and returns the keys that are fields of this part."""
    return {name: keys.pop(name) for name in part.__struct_fields__ if name in keys}

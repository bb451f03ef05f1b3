"""Edits that change where the data comes from, or the task that it serves."""

import numpy as np
from msgspec.structs import replace

from linviz.catalog import model_named
from linviz.catalog.common import DEGREE, LAMBDA, STANDARDIZE
from linviz.catalog.model import Task
from linviz.catalog.parameters import Settings
from linviz.catalog.pca import COMPONENTS
from linviz.core.notices import Refusal
from linviz.scene.generators import generator_named
from linviz.scene.scene import Columns, Dataset, Display, Recipe, Scene, Split
from linviz.scene.splits import dealt
from linviz.scene.table import Column

OPENING_SPLIT: dict[Task, Split] = {
    "regression": Split(validation=0.32, test=0.32),  # so few rows train that the opening curve overfits
    "classification": Split(validation=0.2, test=0.2),
}
FIRST_GENERATOR: dict[Task, str] = {
    "regression": "sine",
    "classification": "blobs",
    "clustering": "blobs",
    "projection": "two-blobs",
}
FIRST_MODEL: dict[Task, str] = {
    "regression": "least-squares",
    "classification": "softmax",
    "clustering": "kmeans",
    "projection": "pca",
}
FEW_LABELS = 20


def is_supervised(task: Task) -> bool:
    return task in ("regression", "classification")


def generated(recipe: Recipe, split: Split) -> Dataset:
    generator = generator_named(recipe.generator)
    recipe = replace(recipe, size=min(recipe.size, generator.max_size))
    table = generator.table(recipe.size, recipe.noise, recipe.seed)
    return Dataset(generator.title, dealt(table, split, generated=True), recipe=recipe, split=split)


def first_recipe(name: str) -> Recipe:
    generator = generator_named(name)
    return Recipe(name, generator.size, generator.noise, generator.seed)


def opening_scene(task: Task = "regression") -> Scene:
    data = generated(first_recipe(FIRST_GENERATOR[task]), OPENING_SPLIT.get(task, Split()))
    settings = Settings(model=FIRST_MODEL[task])
    if task == "regression":
        settings = Settings(model="ridge").set(DEGREE, 9).set(LAMBDA, 1e-5)
    if task == "projection":
        settings = settings.set(COMPONENTS, 1)  # two would keep all of the plane
    return Scene(data, default_columns(data, task), settings)


def default_target(data: Dataset) -> str:
    usable = [column for column in data.table.columns if not column.is_empty and column.name != data.split.column]
    if not usable:
        raise Refusal("The table has no data: every column is empty.")
    return usable[-1].name


def default_features(data: Dataset, target: str | None) -> tuple[str, ...]:
    """The other numeric columns; failing those, the dates."""
    others = [
        column
        for column in data.table.columns
        if column.name not in (target, data.split.column) and not column.is_index and not column.is_empty
    ]
    numbers = tuple(column.name for column in others if column.kind == "number")
    return numbers or tuple(column.name for column in others if column.kind == "date")[:1]


def default_columns(data: Dataset, task: Task, target: str | None = None) -> Columns:
    if data.recipe:
        generator = generator_named(data.recipe.generator)
        return Columns(generator.target if is_supervised(task) else None, generator.features)
    target = (target or default_target(data)) if is_supervised(task) else None
    return Columns(target, default_features(data, target))


def task_for(target: Column) -> Task:
    return "classification" if target.kind == "text" else "regression"


def scene_of(data: Dataset, target: str | None = None, model: str | None = None) -> Scene:
    """A table as `linviz fit` reads it."""
    task = model_named(model).task if model else task_for(data.table[target or default_target(data)])
    return Scene(data, default_columns(data, task, target), Settings(model=model or FIRST_MODEL[task]))


def open_table(scene: Scene, opened: Scene) -> Scene:
    """Show a table in its own task. The drawn points of every task are kept."""
    home = _unparked(scene, opened.task)
    home = _set_aside(home)
    return replace(opened, drawn=home.drawn, drawn_settings=home.drawn_settings, parked=home.parked)


def open_example(scene: Scene, example: Scene) -> Scene:
    """It is picked to try the model in hand, so that stays wherever it suits the example."""
    if scene.task != example.task and is_supervised(scene.task):
        return open_table(scene, example)
    columns = example.columns if is_supervised(scene.task) else replace(example.columns, target=None)
    display = example.display if scene.task == example.task else Display()
    settings = Settings(model=scene.settings.model)
    return open_table(scene, replace(example, columns=columns, settings=settings, display=display))


def switch_task(scene: Scene, task: Task) -> Scene:
    """Each task keeps its own drawn points and model; an opened table comes along."""
    if task == scene.task:
        return scene
    other = _unparked(scene, task)
    if scene.data.recipe:
        return other if other.data.recipe else back_to_drawn(other)
    if other.data.title == scene.data.title and other.data.unedited.columns == scene.data.unedited.columns:
        return replace(other, data=scene.data)
    settings = other.settings.without(DEGREE.name, *[COMPONENTS.name] * (task == "projection"))
    return replace(_with_data(_set_aside(other), scene.data, _carried_columns(scene, task)), settings=settings)


def back_to_drawn(scene: Scene) -> Scene:
    data = scene.drawn or opening_scene(scene.task).data
    scene = replace(scene, settings=scene.drawn_settings or scene.settings, drawn=None, drawn_settings=None)
    return _with_data(scene, data, default_columns(data, scene.task))


def choose_generator(scene: Scene, name: str) -> Scene:
    recipe, is_designed = scene.data.recipe, generator_named(name).is_designed
    was_designed = recipe is not None and generator_named(recipe.generator).is_designed
    split = scene.data.split if recipe and not was_designed else opening_scene(scene.task).data.split
    data = generated(first_recipe(name), Split() if is_designed else split)
    columns = default_columns(data, scene.task)
    # A degree that suits one feature is far too high for many.
    more_features = len(columns.features) > len(scene.columns.features)
    settings = scene.settings.without(DEGREE.name) if more_features else scene.settings
    if columns != scene.columns:
        settings = settings.without(LAMBDA.name)  # it was set for other data, on another scale
    if is_designed or was_designed:
        settings = settings.set(STANDARDIZE, False) if is_designed else settings.without(STANDARDIZE.name)
    return replace(_with_data(scene, data, columns), settings=settings, drawn=None, drawn_settings=None)


def regenerate(scene: Scene, **changes: object) -> Scene:
    """Draw the generator's points again with another size, noise or seed."""
    if scene.data.recipe is None:
        return scene
    return replace(scene, data=generated(replace(scene.data.recipe, **changes), scene.data.split))


def new_sample(scene: Scene) -> Scene:
    """Fresh points from a generator; for a table, a fresh deal of its rows into the sets."""
    hidden = replace(scene, display=replace(scene.display, test_revealed=False))
    if recipe := scene.data.recipe:
        return regenerate(hidden, seed=recipe.seed + 1)
    split = scene.data.split
    if not (split.validation or split.test):
        raise Refusal("A table has no other sample. Hold out some rows to deal them afresh.")
    return set_split(hidden, replace(split, seed=split.seed + 1))


def with_split(data: Dataset, split: Split) -> Dataset:
    is_generated = data.recipe is not None
    original = None if data.original is None else dealt(data.original, split, generated=is_generated)
    return replace(data, table=dealt(data.table, split, generated=is_generated), original=original, split=split)


def set_split(scene: Scene, split: Split) -> Scene:
    if split.column is not None and split.column == scene.columns.target:
        raise Refusal(f"“{split.column}” is the target, so it cannot also be the split column.")
    features = tuple(name for name in scene.columns.features if name != split.column)
    return replace(scene, data=with_split(scene.data, split), columns=replace(scene.columns, features=features))


def _unparked(scene: Scene, task: Task) -> Scene:
    everything = {one.task: one for one in (*scene.parked, replace(scene, parked=()))}
    chosen = everything.pop(task, None) or opening_scene(task)
    return replace(chosen, parked=tuple(everything.values()))


def _set_aside(scene: Scene) -> Scene:
    """The drawn points wait, with their model, while a table is open."""
    return replace(scene, drawn=scene.data, drawn_settings=scene.settings) if scene.data.recipe else scene


def _with_data(scene: Scene, data: Dataset, columns: Columns) -> Scene:
    display = Display(scene.display.views, scene.display.options)
    return replace(scene, data=data, columns=columns, display=display, start=())


def _carried_columns(scene: Scene, task: Task) -> Columns:
    """The same columns, as far as they suit the other task."""
    data, columns = scene.data, scene.columns
    if not is_supervised(task):
        return replace(columns, target=None)

    def suits(column: Column) -> bool:
        if column.is_index or column.is_empty or column.name == data.split.column:
            return False
        if task == "regression":
            return column.kind == "number"
        return 2 <= len(np.unique(column.values[:5000])) <= FEW_LABELS

    # Labels make the likeliest classes; otherwise the target tends to stand last.
    candidates = sorted(data.table.columns, key=lambda c: (c.name == columns.target, c.kind == "text"))[::-1]
    target = next((column.name for column in candidates if suits(column)), columns.target or default_target(data))
    features = tuple(name for name in columns.features if name != target) or default_features(data, target)
    transforms = tuple(pair for pair in columns.transforms if pair[0] in features)
    return Columns(target, features, transforms, columns.label)

"""Edits that change where the data comes from, or the task that it serves."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from linviz.base.notices import Refusal
from linviz.catalog import model_named
from linviz.catalog.common import DEGREE, LAMBDA, STANDARDIZE
from linviz.catalog.model import Task
from linviz.catalog.models.pca import COMPONENTS
from linviz.catalog.parameters import Settings
from linviz.scene.dependence import default_dealing
from linviz.scene.exclusion import excluded_rows, kept_table
from linviz.scene.formulas.columns import retargeted, target_text, without_column, without_formula
from linviz.scene.formulas.expressions import rows_where
from linviz.scene.own_points import is_own, own_points, with_own_points
from linviz.scene.scene import Columns, Dataset, Dealing, Display, Recipe, Scene, Split
from linviz.scene.splits import assign_sets
from linviz.scene.suggestion import (
    last_column,
    suggest,
    suggested_features,
    suggested_label,
    suggested_target,
    task_for,
)
from linviz.scene.tables.generators import EMPTY_PLANE, generator_named
from linviz.scene.tables.roles import level_counts
from linviz.scene.tables.table import Table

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


def is_supervised(task: Task) -> bool:
    return task in ("regression", "classification")


def generated(recipe: Recipe, split: Split) -> Dataset:
    generator = generator_named(recipe.generator)
    recipe = replace(recipe, size=min(recipe.size, generator.max_size))
    table = generator.table(recipe.size, recipe.noise, recipe.seed)
    return Dataset(generator.title, assign_sets(table, split, Dealing(), generated=True), recipe=recipe, split=split)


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


def default_columns(data: Dataset, task: Task) -> Columns:
    """The target and features that a generator's data opens with."""
    assert data.recipe is not None
    return Columns(*generator_named(data.recipe.generator).columns_in(task))


def scene_of(
    data: Dataset, target: str | None = None, model: str | None = None, features: tuple[str, ...] | None = None
) -> Scene:
    """A table as it opens in the window, the commands and the library."""
    task = model_named(model).task if model else None
    if task and not is_supervised(task):
        columns = Columns(None, features or suggested_features(data, None), label=suggested_label(data))
    else:
        target = target or suggested_target(data, task, features or ()) or last_column(data)
        task, columns = suggest(data, target, task, features)
    assert task is not None
    return Scene(data, columns, Settings(model=model or FIRST_MODEL[task]))


def open_table(scene: Scene, opened: Scene) -> Scene:
    """Show a table in its own task. The drawn points of every task are kept."""
    current = _scene_for_task(scene, opened.task)
    current = _set_aside(current)
    return replace(opened, drawn=current.drawn, drawn_settings=current.drawn_settings, parked=current.parked)


def open_example(scene: Scene, example: Scene) -> Scene:
    """Open an example. While clustering or projecting, the task stays the same."""
    if not is_supervised(scene.task):
        settings, columns = Settings(model=FIRST_MODEL[scene.task]), suited_columns(example, scene.task)
        example = replace(example, columns=columns, settings=settings, display=Display())
    return open_table(scene, example)


def suited_columns(scene: Scene, task: Task) -> Columns:
    """The columns that a table uses after a switch to another task."""
    data, old = scene.data, scene.columns
    if is_supervised(task):
        keeps_target = old.target and task == "regression" and data.table[old.target].kind == "number"
        target = old.target if keeps_target else suggested_target(data, task)
        return _columns_for_target(scene, target or old.target or last_column(data), task)
    old = without_formula(old)
    if data.image:  # its label is no pixel
        return replace(old, target=None)
    wanted = {*suggested_features(data, None), *(name for name in old.features if data.table[name].kind == "number")}
    return replace(old, target=None, features=tuple(name for name in data.table.by_name if name in wanted))


def switch_task(scene: Scene, task: Task, columns_for: Callable[[Scene, Task], Columns] = suited_columns) -> Scene:
    """Each task keeps its generated points and its model.

    An opened table or the user's own points come along, and start on the plainest model.
    """
    if task == scene.task:
        return scene
    other = _scene_for_task(scene, task)
    if scene.data.recipe:
        other = other if other.data.recipe else back_to_drawn(other)
        follows = is_own(scene.data) and not is_own(other.data)
        return _use_own_points(other, scene.data) if follows else other
    if other.data.title == scene.data.title and other.data.unedited.columns == scene.data.unedited.columns:
        return restratified(replace(other, data=scene.data), scene)
    moved = _with_data(_set_aside(other), scene.data, replace(columns_for(scene, task), fill=scene.columns.fill))
    return restratified(replace(moved, settings=Settings(model=FIRST_MODEL[task])), scene)


def choose_target(scene: Scene, target: str) -> Scene:
    """Change the target, and switch to the task that suits it."""
    if target == scene.columns.target and not scene.columns.response:
        return scene
    if target == scene.data.dealing.groups:
        scene = with_dealing(scene, default_dealing(scene.data.table, [target]))
    task = task_for(scene.data.unedited[target])
    columns, moved = _columns_for_target(scene, target, task), switch_task(scene, task)
    return moved if columns == moved.columns else restratified(_with_data(moved, moved.data, columns), moved)


def back_to_drawn(scene: Scene) -> Scene:
    data = scene.drawn or opening_scene(scene.task).data
    settings, scene = scene.drawn_settings or scene.settings, _with_own_points_aside(scene)
    if is_own(data):
        scene = replace(scene, drawn=None, drawn_settings=None)
    return replace(_with_data(scene, data, default_columns(data, scene.task)), settings=settings)


def draw_your_own(scene: Scene) -> Scene:
    return _use_own_points(scene, generated(first_recipe(EMPTY_PLANE.name), Split()))


def _use_own_points(scene: Scene, points: Dataset) -> Scene:
    """Show the drawn points with the task's simplest model. Edited generated points are set aside."""
    is_edited = scene.data.recipe and not is_own(scene.data) and scene.data.original is not None
    drawn, drawn_settings = (scene.data, scene.settings) if is_edited else (None, None)
    settings = (
        Settings(model=FIRST_MODEL[scene.task]) if scene.task == "regression" else opening_scene(scene.task).settings
    )
    scene = _with_data(scene, points, default_columns(points, scene.task))
    return replace(scene, settings=settings, drawn=drawn, drawn_settings=drawn_settings)


def choose_generator(scene: Scene, name: str) -> Scene:
    recipe, is_designed = scene.data.recipe, generator_named(name).is_designed
    was_designed = recipe is not None and generator_named(recipe.generator).is_designed
    split = scene.data.split
    if not recipe or is_own(scene.data) or was_designed or split.test_where:  # a rule names the old columns
        split = opening_scene(scene.task).data.split
    data = generated(first_recipe(name), Split() if is_designed else split)
    columns = default_columns(data, scene.task)
    # A degree that suits one feature is far too high for many, and may be for another kind of target.
    is_unlike = len(columns.features) > len(scene.columns.features) or columns.target != scene.columns.target
    settings = scene.settings.without(DEGREE.name) if is_unlike else scene.settings
    if columns != scene.columns:
        settings = settings.without(LAMBDA.name)  # it was set for other data, on another scale
    if is_designed or was_designed:
        settings = settings.set(STANDARDIZE, False) if is_designed else settings.without(STANDARDIZE.name)
    return replace(_with_data(_with_own_points_aside(scene), data, columns), settings=settings)


def regenerate(scene: Scene, **changes: object) -> Scene:
    """Draw the generator's points again with another size, noise or seed."""
    if scene.data.recipe is None or is_own(scene.data):
        return scene
    data = generated(replace(scene.data.recipe, **changes), scene.data.split)
    return _with_where(replace(scene, data=data), scene.data.where)


def new_sample(scene: Scene) -> Scene:
    """Draw new points from a generator, or split a table's rows again with a new seed."""
    if is_own(scene.data):
        raise Refusal("Your own points have no other sample. Generated points, under Data, do.")
    hidden = replace(scene, display=replace(scene.display, test_revealed=False))
    if recipe := scene.data.recipe:
        return regenerate(hidden, seed=recipe.seed + 1)
    split = scene.data.split
    if not (split.validation or split.test):
        raise Refusal("A table has no other sample. Hold out some rows to split them again.")
    if scene.data.dealing.order:
        raise Refusal("A series has no other split: its last rows are held out.")
    return set_split(hidden, replace(split, seed=split.seed + 1))


def with_split(data: Dataset, split: Split, strata: Columns | None = None) -> Dataset:
    def deal(table: Table) -> Table:
        return assign_sets(table, split, data.dealing, generated=bool(data.recipe), where=data.where, strata=strata)

    original = None if data.original is None else deal(data.original)
    return replace(data, table=deal(data.table), original=original, split=split)


def _strata(scene: Scene) -> Columns | None:
    return scene.columns if scene.task == "classification" else None


def dealt_again(scene: Scene) -> Scene:
    """Deal the held-out shares anew, if there are any."""
    split = scene.data.split
    return (
        replace(scene, data=with_split(scene.data, split, _strata(scene))) if split.validation or split.test else scene
    )


def restratified(scene: Scene, before: Scene) -> Scene:
    """Deal the sets as if the new target had been chosen before the split. Sets that were changed by hand stay."""
    old, new = (strata and target_text(strata) for strata in (_strata(before), _strata(scene)))
    if old == new or scene.data.recipe:
        return scene
    is_as_dealt = np.array_equal(dealt_again(before).data.table.sets.values, before.data.table.sets.values)
    return dealt_again(scene) if is_as_dealt else scene


def set_split(scene: Scene, split: Split) -> Scene:
    if split.column is not None and split.column == scene.columns.target:
        raise Refusal(f"“{split.column}” is the target, so it cannot also be the split column.")
    columns = without_column(scene.columns, split.column, scene.data.table)
    return replace(scene, data=with_split(scene.data, split, _strata(scene)), columns=columns)


def with_dealing(scene: Scene, dealing: Dealing) -> Scene:
    data = replace(scene.data, dealing=dealing)
    return scene if dealing == scene.data.dealing else dealt_again(replace(scene, data=data))


def set_dealing(scene: Scene, groups: str | None = None, order: str | None = None) -> Scene:
    """Deal by the groups of a column, in the order of a column, or with neither at random."""
    data = scene.data
    if order and data.table[order].kind == "text" and not data.table[order].is_ordered:
        raise Refusal(f"“{order}” holds text, which has no order. Choose a column of dates or numbers.")
    if (name := groups or order) and len(level_counts(data.table[name])[0]) < 2:
        raise Refusal(f"“{name}” has fewer than two values, so no rows could be held out by it.")
    columns = scene.columns
    if columns.features == suggested_features(data, columns.target) and len(columns.features) > 1:
        columns = without_column(columns, groups, data.table)
    return with_dealing(replace(scene, columns=columns), replace(data.dealing, groups=groups, order=order))


def set_where(scene: Scene, rule: str) -> Scene:
    """Keep the rows for which a rule holds; with no rule, all."""
    scene = _with_where(scene, rule.strip())
    data = scene.data
    if data.where and excluded_rows(data).all():
        raise Refusal(f"The rule {data.where} keeps none of the {len(data.table):,} rows.")
    return scene


def take_all_back(scene: Scene) -> Scene:
    return _with_where(replace(scene, data=replace(scene.data, left_out=())), "")


def _with_where(scene: Scene, rule: str) -> Scene:
    return scene if rule == scene.data.where else dealt_again(replace(scene, data=replace(scene.data, where=rule)))


def set_test_where(scene: Scene, rule: str) -> Scene:
    """Make the rows for which a rule holds the test rows, in place of a share."""
    rule, split = rule.strip(), scene.data.split
    if rule:
        held_out = rows_where(rule, kept_table(scene.data))
        if not held_out.any():
            raise Refusal(f"The rule {rule} holds for none of the {len(held_out):,} rows, so there are no test rows.")
        if held_out.all():
            raise Refusal(f"The rule {rule} holds for all {len(held_out):,} rows, so none is left to train on.")
    return set_split(scene, replace(split, test_where=rule, test=0.0 if rule else split.test))


def _scene_for_task(scene: Scene, task: Task) -> Scene:
    everything = {one.task: one for one in (*scene.parked, replace(scene, parked=()))}
    if points := own_points(scene):
        everything = {name: with_own_points(one, points) for name, one in everything.items()}
    chosen = everything.pop(task, None) or opening_scene(task)
    return replace(chosen, parked=tuple(everything.values()))


def _set_aside(scene: Scene) -> Scene:
    """Set the drawn points and their model aside while a table is open."""
    is_replaceable = scene.drawn and scene.data.original is None  # it can be generated again, unlike those that wait
    if not scene.data.recipe or is_replaceable:
        return scene
    return replace(scene, drawn=scene.data, drawn_settings=scene.settings)


def _with_own_points_aside(scene: Scene) -> Scene:
    """Set the user's own points aside while generated ones are shown. Any other stored data is dropped."""
    if is_own(scene.data) and len(scene.data.table):
        return replace(scene, drawn=scene.data, drawn_settings=scene.settings)
    return scene if scene.drawn and is_own(scene.drawn) else replace(scene, drawn=None, drawn_settings=None)


def _with_data(scene: Scene, data: Dataset, columns: Columns) -> Scene:
    display = Display(scene.display.views, scene.display.options)
    return replace(scene, data=data, columns=columns, display=display, start=())


def _columns_for_target(scene: Scene, target: str, task: Task) -> Columns:
    """The columns for a new target. Features that the user picked stay; suggested ones are suggested again."""
    data, old = scene.data, scene.columns
    if old.terms and (columns := retargeted(old, target, data.table)).terms:
        return columns
    were_picked = old.target is not None and old.features != suggested_features(data, old.target)
    kept = tuple(name for name in old.features if name != target) if were_picked else ()
    transforms = tuple(pair for pair in old.transforms if pair[0] != target or task == "regression")
    return Columns(target, kept or suggested_features(data, target), transforms, old.label, fill=old.fill)

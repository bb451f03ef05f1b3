"""Opens the source, and applies the data and model options to its scenes."""

import csv
from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from linviz.analysis.evaluation.leaks import leaks_in
from linviz.base.notices import Notice, Refusal, option
from linviz.base.numbers import first_few
from linviz.catalog import all_models, model_named, resolve
from linviz.catalog.abilities.class_weights import CLASS_WEIGHTS
from linviz.catalog.common import SEED
from linviz.catalog.parameters import Parameter
from linviz.files.opening import Loaded, Opened, open_source
from linviz.options.declared import Options
from linviz.options.formulas import with_given_formula, without_replaced_formula
from linviz.options.reading import read_options
from linviz.scene import edits, sources
from linviz.scene.dependence import default_dealing
from linviz.scene.scene import TEST_SHARE, VALIDATION_SHARE, Lesson, LessonStep, Scene, Split
from linviz.scene.suggestion import reasons_not_suggested, task_for
from linviz.scene.tables.table import Table
from linviz.scene.terms import transform_column

MOST_NAMED = 20
TRANSFORMS: dict[str, Literal["log", "sqrt"] | None] = {"log": "log", "sqrt": "sqrt", "none": None}


def open_given(options: Options) -> Opened:
    if options.source is None:
        opened = Opened(Lesson((LessonStep(sources.opening_scene()),)))
    else:
        opened = open_source(options.source, read_options(options))
    if not opened.reading and (opened.path or options.source == "-"):
        from linviz.views.registry import check_views  # the views take too long to import for every command

        check_views(opened.lesson, opened.path.name if opened.path else "Standard input")
    return opened


def load(options: Options, *, opened: Opened | None = None) -> Loaded:
    opened = opened or open_given(options)
    steps = opened.lesson.steps
    chosen = Parameter("step", "Step", "integer", 1, "", 1, len(steps)).check(options.step or 1)
    is_table = opened.reading is not None
    steps = tuple(replace(step, scene=_overridden(step.scene, options, is_table)) for step in steps)
    index = int(str(chosen)) - 1
    notices = (*(opened.reading.notices if opened.reading else ()), *_unused(steps[index].scene, options))
    is_guessed = is_table and options.target is None and options.formula is None
    if is_table and options.features is None and options.formula is None:
        notices += _passed_over(steps[index].scene)
    notices += tuple(leak.notice for leak in leaks_in(steps[index].scene))
    return Loaded(opened._replace(lesson=replace(opened.lesson, steps=steps)), index, notices, is_guessed)


def _overridden(scene: Scene, options: Options, is_table: bool) -> Scene:
    table, before = scene.data.table, (scene.data.split, scene.data.dealing)
    split = _split(scene, options)
    target = None if options.target is None else table.spelled(options.target)
    model = None if options.model is None else model_named(options.model.lower())
    scene = _with_dealing(without_replaced_formula(scene, options), options, is_table)
    if options.formula is not None:
        dealt = replace(scene, data=sources.with_split(scene.data, split)) if split != scene.data.split else scene
        scene = with_given_formula(dealt, options.formula, options, is_table=is_table)
    elif is_table:
        features = None if options.features is None else _column_names(table, options.features)
        scene = sources.scene_of(sources.with_split(scene.data, split), target, model.name if model else None, features)
    elif model:
        scene = edits.choose_model(sources.switch_task(scene, model.task), model.name)
    elif target not in (None, scene.columns.target):
        scene = sources.switch_task(scene, task_for(table[str(target)]))
    if target and target != scene.columns.target and sources.is_supervised(scene.task):
        scene = edits.set_target(scene, target)
    elif target:  # nothing is predicted, but a column named as the target is no feature
        scene = edits.set_features(scene, tuple(name for name in scene.columns.features if name != target))
    if split != scene.data.split or (split.column and split.column == scene.columns.target):
        scene = sources.set_split(scene, split)
    if options.groups is not None and scene.data.dealing.groups == scene.columns.target:
        raise Refusal(f"“{scene.columns.target}” is the target, so it cannot also group the rows.")
    if scene.task == "classification" and (split, scene.data.dealing) != before:
        scene = sources.dealt_again(scene)  # only now are the classes known
    scene = _with_row_rules(scene, options)
    return _with_settings(_with_columns(scene, options), options)


def _with_dealing(scene: Scene, options: Options, is_table: bool) -> Scene:
    table = scene.data.table
    groups, order = (None if name is None else table.spelled(name) for name in (options.groups, options.order))
    given = [name for name in ("groups", "order", "shuffle") if options.given.get(name)]
    if len(given) > 1:
        raise Refusal(option(given[0]) + " and " + option(given[1]) + " both say how to deal the rows. Give one.")
    if given:
        return sources.set_dealing(scene, groups, order)
    if not (is_table and scene.data.dealing.groups):
        return scene
    named = {*_column_names(table, options.features or ()), options.target and table.spelled(options.target)}
    if options.formula is not None:
        columns = with_given_formula(scene, options.formula, options, is_table=True).columns
        named = {columns.target, *columns.features}
    if scene.data.dealing.groups not in named:
        return scene
    return sources.with_dealing(scene, default_dealing(table, named))


def _split(scene: Scene, options: Options) -> Split:
    split = scene.data.split
    if options.split_column is not None:
        split = Split(column=scene.data.table.spelled(options.split_column))
    given = [one for one in (VALIDATION_SHARE, TEST_SHARE, SEED) if one.name in options.given]
    changed = replace(split, **{one.name: one.check(options.given[one.name]) for one in given})
    changed = replace(changed, test_where="") if options.test is not None and changed.test else changed
    return changed if changed.validation or changed.test else replace(changed, seed=split.seed)


def _with_row_rules(scene: Scene, options: Options) -> Scene:
    """Apply --where and --test-where. An empty rule removes the scene's own."""
    if options.test_where and options.test is not None and scene.data.split.test:
        raise Refusal(option("test-where") + " and " + option("test") + " both choose the test rows. Give one of them.")
    if options.where is not None:
        scene = sources.set_where(scene, options.where)
    return scene if options.test_where is None else sources.set_test_where(scene, options.test_where)


def _with_columns(scene: Scene, options: Options) -> Scene:
    table = scene.data.table
    if options.features is not None:
        scene = edits.set_features(scene, _column_names(table, options.features))
    if options.fill is not None:
        scene = edits.set_fill(scene, options.fill)
    if options.label is not None:
        scene = replace(scene, columns=replace(scene.columns, label=table.spelled(options.label)))
    for text in options.transform or ():
        for pair in [text] if text.rpartition("=")[0] in table.by_name else text.split(","):
            name, _, transform = pair.rpartition("=")
            if not name or transform not in TRANSFORMS:
                raise Refusal(option("transform") + f" takes COLUMN=log or COLUMN=sqrt, not “{pair}”.")
            scene = transform_column(scene, table.spelled(name), TRANSFORMS[transform])
    return scene


def _column_names(table: Table, names: str | Sequence[str]) -> tuple[str, ...]:
    """Column names from a list, or from one text in which they are separated and quoted as in a CSV."""
    if isinstance(names, str):
        line = names.replace("\n", " ")
        names = [names] if names in table.by_name else next(csv.reader([line], skipinitialspace=True))
    return tuple(map(table.spelled, names))


def _with_settings(scene: Scene, options: Options) -> Scene:
    model, weighting = model_named(scene.settings.model), options.settings.get(CLASS_WEIGHTS.name)
    if weighting and CLASS_WEIGHTS.check(weighting) != CLASS_WEIGHTS.default and CLASS_WEIGHTS not in model.parameters:
        able = ", ".join(name for name, one in all_models().items() if CLASS_WEIGHTS in one.parameters)
        raise Refusal(
            f"{model.name} has no loss over classes to weight. " + option("class-weights") + f" is for {able}."
        )
    for parameter in model.parameters:
        if (given := options.settings.get(parameter.name)) is not None:
            scene = edits.set_value(scene, parameter, parameter.check(given))
    return scene


def _passed_over(scene: Scene) -> tuple[Notice, ...]:
    reasons = reasons_not_suggested(scene.data, scene.columns.target)
    listed = first_few([f"“{name}” ({reason})" for name, reason in reasons.items()], MOST_NAMED)
    message = f"Not taken as features: {listed}. To choose others, use " + option("features") + "."
    return (Notice("columns-passed-over", message),) if reasons else ()


def _unused(scene: Scene, options: Options) -> list[Notice]:
    used = {name for name, _ in resolve(scene.settings).pairs} | {SEED.name}
    unused = [name for name in options.settings if name not in used]
    return [
        Notice("unused-option", option(name) + f" has no effect on this {scene.settings.model} fit.") for name in unused
    ]

"""The model options that every command and `linviz.fit` take, and how they override a scene."""

import argparse
import csv

from msgspec.structs import replace

from linviz.base.notices import Notice, Refusal
from linviz.base.numbers import first_few
from linviz.catalog import all_models, model_named, resolve
from linviz.catalog.abilities.class_weights import (
    CLASS_WEIGHTS,
)
from linviz.catalog.common import SEED
from linviz.catalog.parameters import Parameter, Value
from linviz.files.opening import Loaded, Opened, open_source
from linviz.options.formulas import with_given_formula, without_replaced_formula
from linviz.options.reading import read_options
from linviz.scene import edits, sources
from linviz.scene.scene import TEST_SHARE, VALIDATION_SHARE, Lesson, LessonStep, Scene, Split
from linviz.scene.suggestion import passed_over, task_for
from linviz.scene.tables.table import Table
from linviz.scene.terms import transform_column

MOST_NAMED = 20


def all_parameters() -> dict[str, Parameter[Value]]:
    found: dict[str, Parameter[Value]] = {SEED.name: SEED}
    for model in all_models().values():
        found |= {parameter.name: parameter for parameter in model.parameters if parameter.name not in found}
    return found


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    data = parser.add_argument_group("data")
    data.add_argument("--target", metavar="COLUMN", help="default: the suggested one, which `linviz table` names")
    data.add_argument("--features", metavar="A,B,…", help="default: numbers, and text with few levels")
    data.add_argument(
        "--formula", metavar="TEXT", help="as in R: 'y ~ a*b + log(c) + poly(d, 3)'; in place of those two"
    )
    data.add_argument("--transform", metavar="COLUMN=log|sqrt", action="append", help="repeatable; none undoes one")
    data.add_argument("--label", metavar="COLUMN", help="a column that names the points")
    data.add_argument("--split-column", metavar="COLUMN", help="says train, validation or test; or TRUE or FALSE")
    data.add_argument("--where", metavar="RULE", help="keep only these rows, as in 'origin == \"US\" & year > 75'")
    data.add_argument("--test-where", metavar="RULE", help="make these rows the test rows")
    for share in (VALIDATION_SHARE, TEST_SHARE):
        data.add_argument(f"--{share.name}", metavar="SHARE", help=share.help)
    data.add_argument("--step", metavar="N", help="the step of a lesson, from 1")
    group = parser.add_argument_group("model")
    group.add_argument("--model", metavar="NAME", help=", ".join(all_models()))
    for name, parameter in all_parameters().items():
        if parameter.kind == "switch":
            group.add_argument(f"--{name}", dest=name, action=argparse.BooleanOptionalAction, help=parameter.help)
            continue
        offered = [parameter, *(one for model in all_models().values() for one in model.parameters if one.name == name)]
        choices = "|".join(dict.fromkeys(choice for one in offered for choice, _ in one.choices))
        placeholder = choices or {"integer": "N", "class": "CLASS"}.get(parameter.kind, "X")
        meanings = {one.label: one.help for one in reversed(offered)}
        labelled = " ".join(f"{label}: {text}" for label, text in reversed(meanings.items()))
        help = labelled if len(meanings) > 1 else parameter.help
        group.add_argument(f"--{name}", dest=name, metavar=placeholder, help=help.replace("%", "%%"))


def open_given(arguments: argparse.Namespace) -> Opened:
    if arguments.source is None:
        opened = Opened(Lesson((LessonStep(sources.opening_scene()),)))
    else:
        opened = open_source(arguments.source, read_options(arguments))
    if not opened.reading and (opened.path or arguments.source == "-"):
        from linviz.views.checks import check_views  # the views take too long to import for every command

        check_views(opened.lesson, opened.path.name if opened.path else "Standard input")
    return opened


def load(arguments: argparse.Namespace, *, opened: Opened | None = None) -> Loaded:
    opened = opened or open_given(arguments)
    steps = opened.lesson.steps
    chosen = Parameter("step", "Step", "integer", 1, "", 1, len(steps)).check(arguments.step or 1)
    is_table = opened.reading is not None
    steps = tuple(replace(step, scene=_overridden(step.scene, arguments, is_table)) for step in steps)
    index = int(str(chosen)) - 1
    notices = (*(opened.reading.notices if opened.reading else ()), *_unused(steps[index].scene, arguments))
    is_guessed = is_table and arguments.target is None and arguments.formula is None
    if is_table and arguments.features is None and arguments.formula is None:
        notices += _passed_over(steps[index].scene)
    return Loaded(opened._replace(lesson=replace(opened.lesson, steps=steps)), index, notices, is_guessed)


def _overridden(scene: Scene, arguments: argparse.Namespace, is_table: bool) -> Scene:
    table = scene.data.table
    split = _split(scene, arguments)
    target = None if arguments.target is None else table.spelled(arguments.target)
    model = None if arguments.model is None else model_named(arguments.model.lower())
    scene = without_replaced_formula(scene, arguments)
    if arguments.formula is not None:
        dealt = replace(scene, data=sources.with_split(scene.data, split)) if split != scene.data.split else scene
        scene = with_given_formula(dealt, arguments, is_table=is_table)
    elif is_table:
        features = None if arguments.features is None else _column_names(table, arguments.features)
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
    scene = _with_row_rules(scene, arguments)
    return _with_settings(_with_columns(scene, arguments), arguments)


def _split(scene: Scene, arguments: argparse.Namespace) -> Split:
    split = scene.data.split
    if arguments.split_column is not None:
        split = Split(column=scene.data.table.spelled(arguments.split_column))
    given = [one for one in (VALIDATION_SHARE, TEST_SHARE, SEED) if vars(arguments)[one.name] is not None]
    changed = replace(split, **{one.name: one.check(vars(arguments)[one.name]) for one in given})
    changed = replace(changed, test_where="") if arguments.test is not None and changed.test else changed
    return changed if changed.validation or changed.test else replace(changed, seed=split.seed)


def _with_row_rules(scene: Scene, arguments: argparse.Namespace) -> Scene:
    """An empty rule takes away the one that a scene holds."""
    if arguments.test_where and arguments.test is not None and scene.data.split.test:
        raise Refusal("--test-where and --test both choose the test rows. Give one of them.")
    if arguments.where is not None:
        scene = sources.set_where(scene, arguments.where)
    return scene if arguments.test_where is None else sources.set_test_where(scene, arguments.test_where)


def _with_columns(scene: Scene, arguments: argparse.Namespace) -> Scene:
    table = scene.data.table
    if arguments.features is not None:
        scene = edits.set_features(scene, _column_names(table, arguments.features))
    if arguments.label is not None:
        scene = replace(scene, columns=replace(scene.columns, label=table.spelled(arguments.label)))
    for text in arguments.transform or ():
        for pair in [text] if text.rpartition("=")[0] in table.by_name else text.split(","):
            name, _, transform = pair.rpartition("=")
            if not name or transform not in ("log", "sqrt", "none"):
                raise Refusal(f"--transform takes COLUMN=log or COLUMN=sqrt, not “{pair}”.")
            scene = transform_column(scene, table.spelled(name), None if transform == "none" else transform)
    return scene


def _column_names(table: Table, text: str) -> tuple[str, ...]:
    """Names that hold commas are quoted as in a CSV."""
    listed = [text] if text in table.by_name else next(csv.reader([text.replace("\n", " ")], skipinitialspace=True))
    return tuple(map(table.spelled, listed))


def _with_settings(scene: Scene, arguments: argparse.Namespace) -> Scene:
    model, weighting = model_named(scene.settings.model), vars(arguments)[CLASS_WEIGHTS.name]
    if weighting and CLASS_WEIGHTS.check(weighting) != CLASS_WEIGHTS.default and CLASS_WEIGHTS not in model.parameters:
        able = ", ".join(name for name, one in all_models().items() if CLASS_WEIGHTS in one.parameters)
        raise Refusal(f"{model.name} has no loss over classes to weight. --class-weights is for {able}.")
    for parameter in model.parameters:
        if (given := vars(arguments)[parameter.name]) is not None:
            scene = edits.set_value(scene, parameter, parameter.check(given))
    return scene


def _passed_over(scene: Scene) -> tuple[Notice, ...]:
    reasons = passed_over(scene.data, scene.columns.target)
    listed = first_few([f"“{name}” ({reason})" for name, reason in reasons.items()], MOST_NAMED)
    message = f"Not taken as features: {listed}. To choose others, use --features."
    return (Notice("columns-passed-over", message),) if reasons else ()


def _unused(scene: Scene, arguments: argparse.Namespace) -> list[Notice]:
    used = {name for name, _ in resolve(scene.settings).pairs} | {SEED.name}
    unused = [name for name in all_parameters() if name not in used and vars(arguments)[name] is not None]
    return [Notice("unused-option", f"--{name} has no effect on this {scene.settings.model} fit.") for name in unused]

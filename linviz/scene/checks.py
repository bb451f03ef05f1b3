"""Validates a lesson from a file beyond its types, so that the rest of the program can trust it."""

import numpy as np

from linviz.base.notices import Refusal
from linviz.catalog import all_models, model_named, resolve
from linviz.catalog.parameters import LARGEST_WHOLE, Settings
from linviz.scene.exercises import check_exercise
from linviz.scene.formulas.columns import factors_in, read_by_target, with_terms
from linviz.scene.formulas.expressions import rows_where
from linviz.scene.formulas.factors import factor_from
from linviz.scene.formulas.formula import checked_factor
from linviz.scene.formulas.syntax import parse
from linviz.scene.history import tables_of
from linviz.scene.images import opened_image
from linviz.scene.lessons import LONGEST_PAGE
from linviz.scene.own_points import is_own
from linviz.scene.pins import LONGEST_NAME, MAX_PINS
from linviz.scene.scene import NOISE, SIZE, TEST_SHARE, VALIDATION_SHARE, Columns, Lesson, Scene
from linviz.scene.sources import is_supervised
from linviz.scene.tables.generators import generator_named
from linviz.scene.tables.table import TEST, TRAIN, VALIDATION, Table


def check_lesson(lesson: Lesson) -> None:
    _require(bool(lesson.steps), "it has no steps")
    for table in {table for step in lesson.steps for table in tables_of(step.scene)}:
        _check_table(table)
    for step in lesson.steps:
        for scene in (step.scene, *step.scene.parked):
            _check_scene(scene)
        if step.exercise:
            check_exercise(step.exercise)
        _require(len(step.page) <= LONGEST_PAGE, f"a page has more than {LONGEST_PAGE:,} characters")
        _require(all(abs(at) < 100 for line in step.ink for place in line for at in place), "its ink is off the slide")
        for image in step.images:
            opened_image(image.content)


def _require(holds: bool | np.bool_, fault: str) -> None:
    if not holds:
        raise Refusal(fault)


def _check_table(table: Table) -> None:
    _require(0 < len(table.by_name) == len(table.columns), "a table's columns are missing or share a name")
    _require(np.isfinite(table.ids.values).all() and (np.diff(table.ids.values) > 0).all(), "row ids are out of order")
    _require(np.isin(table.sets.values, (TRAIN, VALIDATION, TEST)).all(), "a row belongs to no set")
    for column in (*table.columns, table.sets):
        _require(len(column.values) == len(table), f"column “{column.name}” has another length than its table")
        _require(not np.isinf(column.values).any(), f"column “{column.name}” holds an infinite number")
        if column.spelling and column.spelling.cells:
            column.spelling.cells.unpacked()  # for its ValueError
        if column.kind == "text":
            codes = column.values[~np.isnan(column.values)]
            _require(np.isin(codes, np.arange(len(column.levels))).all(), f"column “{column.name}” lacks a label")


def _check_settings(settings: Settings) -> None:
    """Check the settings, even those that the model does not use, since they carry over to the next model."""
    resolve(settings)
    for parameter in (parameter for model in all_models().values() for parameter in model.parameters):
        if parameter.kind in ("integer", "linear", "log"):
            _require(not isinstance(settings[parameter], str), f"{parameter.name} must be a number, not text")


def _check_columns(columns: Columns, table: Table) -> None:
    named = {columns.target, columns.label, *columns.features}
    _require(named - {None} <= table.by_name.keys(), "it names a column that its table lacks")
    for text in {*factors_in(columns.terms), *filter(None, [columns.response])}:
        _require(checked_factor(parse(text), table).text == text, f"“{text}” is not as linviz writes it")
    if columns.terms is not None:
        is_sound = all(0 < len(set(term)) == len(term) for term in columns.terms)
        _require(is_sound and with_terms(columns, columns.terms, table) == columns, "its terms and features disagree")
    if columns.response is not None:
        is_sound = factor_from(columns.response).kind in ("value", "factor")
        _require(is_sound and columns.target in read_by_target(columns, table), "its target is not its formula's")


def _check_scene(scene: Scene) -> None:
    columns, display = scene.columns, scene.display
    for settings in (scene.settings, *(pin.settings for pin in display.pins)):
        _check_settings(settings)
    _require(len(display.pins) <= MAX_PINS, f"it has more than {MAX_PINS} pinned fits")
    for pin in display.pins:
        _require(model_named(pin.settings.model).task == scene.task, "a pinned fit has another task's model")
        _require(0 <= pin.color < MAX_PINS and len(pin.name) <= LONGEST_NAME, "a pinned fit's color or name is amiss")
        _require((pin.columns.target is None) == (columns.target is None), "a pinned fit's target does not suit it")
        for table in (scene.data.table, pin.table):
            _check_columns(pin.columns, table)
    if display.repeat:
        _require(len(display.repeat.values) <= MAX_PINS, f"it repeats a view more than {MAX_PINS} times")
        for name in display.repeat.values if display.repeat.over == "model" else ():
            model_named(str(name))
    drawn_model = model_named(resolve(scene.drawn_settings or scene.settings).model)
    _require(drawn_model.task == scene.task, "its drawn points have another task's model")
    _require((columns.target is not None) == is_supervised(scene.task), "its target does not suit its model")
    for table in (scene.data.table, scene.data.unedited):
        _check_columns(columns, table)
    _require(1 <= len(display.views) <= 3, "it must show one to three views")
    if display.limits:
        left, right, bottom, top = display.limits
        _require(left < right and bottom < top, "its plot limits are out of order")
    for left, right, bottom, top in (zoom.limits for zoom in display.zooms):
        _require(left != right and bottom != top, "a view is zoomed to nothing")
    _require(all(one.text or one.to for one in display.annotations), "an annotation has neither text nor arrow")
    _require(len({len(point) for point in scene.start}) <= 1, "its placed points differ in length")
    for data in filter(None, (scene.data, scene.drawn)):
        VALIDATION_SHARE.check(data.split.validation)
        TEST_SHARE.check(data.split.test)
        _require(data.split.seed >= 0 and min(data.image or (1,)) > 0, "a seed or a picture size is negative")
        _require(all(0 <= row < LARGEST_WHOLE for row in data.left_out), "it leaves out a row that cannot exist")
        dealt_by = [name for name in (data.dealing.groups, data.dealing.order) if name is not None]
        _require(len(dealt_by) < 2 and {*dealt_by} <= data.table.by_name.keys(), "it deals rows by no single column")
        for rule in filter(None, (data.where, data.split.test_where)):
            rows_where(rule, data.table)
        if data.recipe:
            generator = generator_named(data.recipe.generator)
            if not is_own(data):
                SIZE.check(data.recipe.size)
            NOISE.check(data.recipe.noise)
            _require(data.recipe.seed >= 0, "its seed is negative")
            _require({*generator.features, generator.target} <= data.table.by_name.keys(), "its recipe is not its own")

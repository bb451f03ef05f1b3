"""A valid scene with one field changed either opens and can be shown, or is refused in a sentence."""

import json
import random
import re
from contextlib import suppress

import msgspec
import pytest

from linviz.analysis.reports.answers import fit_answer
from linviz.base.notices import Refusal
from linviz.catalog import all_models
from linviz.controls.actions import acted
from linviz.controls.control import all_controls
from linviz.files.scenes import decode, encode
from linviz.scene.tables.table import Table
from linviz.views.registry import check_views, shown_views
from tests.releases import samples
from tests.scenes import lesson_of
from tests.views.drawn import draw

CHANGES_TRIED = 150
REMOVED = object()
STRANGERS = [REMOVED, None, True, 0, -1, 0.5, 7, 1e300, 10**30, "", "other", [], {}, [[]], [[1.0]], ["other"]]
PYTHON_WORDS = re.compile(r"`|\(\)|NoneType|Expected|\b(int|str|float|dict|tuple|list|argument|index|key)\b|^\S+$")
LESSONS = {
    "drawn points": lambda: lesson_of(samples.drawn_points()),
    "table with pins": lambda: lesson_of(samples.table_with_pins()),
    "classes": lambda: lesson_of(samples.threshold_left_behind()),
    "lesson": lambda: msgspec.structs.replace(samples.lesson(), steps=samples.lesson().steps[::4]),
}


def spelled_out(lesson):
    """The saved JSON with the defaults that a file leaves out, so that every field there is gets changed."""
    tables = {}

    def plain(value):
        if isinstance(value, msgspec.Struct):
            return {field.encode_name: plain(getattr(value, field.name)) for field in msgspec.structs.fields(value)}
        if isinstance(value, Table):
            return tables.setdefault(value, len(tables))
        return [plain(item) for item in value] if isinstance(value, tuple) else value

    return json.loads(encode(lesson)) | {"lesson": plain(lesson)}


def places_in(value, path=()):
    """Of a column's cells, the first stands for all."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys[:1] if path[-1:] == ("values",) else keys:
        yield (*path, key), value[key]
        yield from places_in(value[key], (*path, key))


def changes(saved):
    """Values of any type, and near misses: a longer or shorter list, another column's name, another model."""
    names = sorted({column["name"] for column in saved["columns"].values()})
    for path, value in places_in(saved):
        near = []
        if isinstance(value, list):
            near = [value * 2, value * 9, value[1:], value[::-1]]
        elif isinstance(value, str):
            near = list(all_models()) if value in all_models() else names
        yield from ((path, other) for other in (*STRANGERS, *near))


def changed(saved, path, value):
    holder = copy = json.loads(json.dumps(saved))
    for key in path[:-1]:
        holder = holder[key]
    if value is REMOVED:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    return json.dumps(copy).encode()


def opened(content):
    """The lesson, or None if it is properly refused."""
    try:
        return check_views(decode(content, "talk.linviz"), "talk.linviz")
    except Refusal as refusal:
        message = str(refusal)
    assert re.fullmatch(r"talk\.linviz .*\.", message)
    assert not PYTHON_WORDS.search(message), message
    return None


def show(scene):
    all_controls(scene)
    with suppress(Refusal):
        fit_answer(scene, None)
    for view in shown_views(scene):
        with suppress(Refusal):
            draw(scene, view.name, (300, 200))


@pytest.mark.parametrize("name", LESSONS)
def test_one_changed_field_gives_a_picture_or_a_sentence(name):
    valid = LESSONS[name]()
    saved, refused = spelled_out(valid), 0
    assert opened(json.dumps(saved).encode()) == valid
    for path, value in random.Random(name).sample(list(changes(saved)), CHANGES_TRIED):
        try:
            lesson = opened(changed(saved, path, value))
            for step in lesson.steps if lesson and lesson != valid else ():
                for scene in (step.scene, *step.scene.parked):
                    show(scene)
                if step.action:
                    with suppress(Refusal):
                        acted(step.scene, step.action, 0.5)
        except Exception as error:
            error.add_note(f"with {path} changed to {value!r}")
            raise
        refused += lesson is None
    assert 0 < refused < CHANGES_TRIED


SCENE = ("lesson", "steps", 0, "scene")


@pytest.mark.parametrize(
    ("path", "change", "message"),
    [
        (("display", "pins"), lambda pins: pins * 9, "more than . pinned fits"),
        (("display", "pins", 0, "settings", "model"), lambda _: "svm", "pinned fit has another task's model"),
        (("display", "views", 1), lambda _: "pie", "unknown view, “pie”"),
        (("data", "table"), lambda _: None, r"steps\[0\].scene.data.table holds a value that cannot be used"),
        (("data", "table"), lambda _: -1, r"data.table holds a value"),
        (("columns", "features"), lambda _: REMOVED, r"scene.columns lacks the field “features”"),
        (("columns",), lambda columns: columns | {"tagret": "y"}, "has an unknown field, “tagret”"),
    ],
)
def test_the_sentence_names_the_fault(path, change, message):
    saved = spelled_out(LESSONS["table with pins"]())
    content = changed(saved, SCENE + path, change(dict(places_in(saved))[SCENE + path]))
    with pytest.raises(Refusal, match=message):
        check_views(decode(content, "talk.linviz"), "talk.linviz")


def test_a_sweep_to_an_impossible_value_is_refused_when_it_is_played():
    content = changed(spelled_out(LESSONS["lesson"]()), ("lesson", "steps", 0, "action", "to"), -1)
    step = opened(content).steps[0]
    with pytest.raises(Refusal, match="lambda must be a number of at least 0"):
        acted(step.scene, step.action, 0.5)

"""The files that the bundled lessons are written in."""

import re
from pathlib import Path

import msgspec
import pytest

from linviz.base.notices import Refusal
from linviz.files.lesson_plans import Plan, lesson_from
from linviz.files.library import LIBRARY, courses, lesson_files
from linviz.files.scenes import decode, encode
from linviz.views.registry import suited_views
from tests.lessons.slides import lesson

GUIDE = Path(__file__).parents[2] / "docs" / "writing-lessons.md"
EXAMPLE, *_ = re.findall(r"```toml\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)


def built(text):
    return lesson_from(msgspec.toml.decode(text, type=Plan), LIBRARY)


def test_a_step_adds_to_what_all_share_and_takes_nothing_from_the_one_before():
    first, second = (step.scene for step in built(EXAMPLE).steps)
    assert (first.settings.model, dict(first.settings.pairs)) == ("ridge", {"degree": 9, "lambda": 1e-6})
    assert (len(first.data.table), first.data.split.test) == (30, 0.3)
    assert [pin.settings.model for pin in first.display.pins] == ["least-squares"]
    assert (second.settings.model, dict(second.settings.pairs), second.display.pins) == ("lasso", {"degree": 1}, ())
    assert (second.columns.target, second.columns.features) == ("progression", ("bmi", "glu"))


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("features =", "feature =", "Step 2 of “Shrinking”.*feature"),
        ("lambda =", "lamda =", "Step 1.*ridge has no setting called lamda"),
        ('data = "patients"', 'data = "people"', "Step 2.*one of wave, patients"),
        ('"bmi"', '"height"', "names a column"),
    ],
)
def test_a_slip_is_named(right, wrong, message):
    with pytest.raises(Refusal, match=message):
        built(EXAMPLE.replace(right, wrong))


def test_a_saved_lesson_holds_its_own_data():
    assert decode(encode(lesson("lasso")), "mine.linviz") == lesson("lasso")


@pytest.mark.parametrize("name", [name for name in lesson_files() if name not in courses()])
def test_every_option_belongs_to_a_view(name):
    for step in lesson(name).steps:
        offered = {one.name for view in suited_views(step.scene).values() for one in view.options(step.scene)}
        assert set(dict(step.scene.display.options.pairs)) <= offered, step.title

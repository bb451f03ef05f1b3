"""What a question hides, and the ghost of an action's start."""

import re

import numpy as np
import pytest

from linviz.analysis.text.typeset import split_formulas, typeset
from linviz.controls.slides import after, before
from linviz.scene.scene import Action, LessonStep
from linviz.scene.sources import opening_scene
from linviz.views.marks import Line, Points, Text
from linviz.views.registry import view_named
from linviz.views.staging import staged_layers
from linviz.views.view import Viewport


def marks_of(slide, name):
    view = view_named(slide.context.scene, name)
    frame = view.frame(slide.context)
    context = slide.context._replace(viewport=Viewport(frame.x, frame.y))
    return [mark for layer in staged_layers(view) for mark in layer.marks(context)]


@pytest.mark.parametrize("task", ["regression", "classification", "clustering", "projection"])
def test_a_hidden_fit_leaves_the_rows_alone(task):
    marks = marks_of(before(LessonStep(opening_scene(task), hide=("fit",))), "data")
    drawn = [mark for mark in marks if not isinstance(mark, Points) or len(mark.x)]
    assert drawn
    assert all(isinstance(mark, Points) and mark.ids is not None for mark in drawn)
    if task == "clustering":
        assert len({(mark.color, mark.symbol) for mark in drawn}) == 1


def test_the_star_comes_with_the_click():
    step = LessonStep(opening_scene(), hide=("best",))
    assert [any(mark.label == "best" for mark in marks_of(at(step), "error")) for at in (before, after)] == [
        False,
        True,
    ]


def test_hidden_numbers_leave_no_count_in_a_confusion_matrix():
    step = LessonStep(opening_scene("classification"), hide=("numbers",))
    asked, told = (
        "".join(m.text for m in marks_of(at(step), "confusion") if isinstance(m, Text)) for at in (before, after)
    )
    assert any(map(str.isdigit, told))
    assert not any(map(str.isdigit, asked))


def test_the_ghost_lies_where_the_fit_began():
    step = LessonStep(opening_scene(), action=Action("sweep", "lambda", 10))
    (start,) = (mark for mark in marks_of(before(step), "data") if isinstance(mark, Line) and mark.width == 3)
    (ghost,) = (mark for mark in marks_of(after(step), "data") if mark.label == "at the start")
    np.testing.assert_array_equal(ghost.y, start.y)


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("$5 or $10", []),
        ("$5/$6", []),
        ("For $5, fit $y = 2x$.", ["y = 2x"]),
        (r"\$a\$", []),
        ("$2$ and $b$", ["2", "b"]),
    ],
)
def test_prices_are_not_formulas(text, formulas):
    assert [piece for piece, is_formula in split_formulas(text) if is_formula] == formulas


def test_a_sign_is_set_closer_than_a_subtraction_and_a_relation_wider_than_an_accent():
    def width(latex):
        return float(re.search(rb'width="([\d.]+)"', typeset(latex))[1])

    assert width("x = -1") < width("x = 1") + width("1 - 1") - width("11") - 5
    assert width(r"a \sim b") == pytest.approx(width("a = b"), abs=3)
    assert width(r"\text{(-1)}") == pytest.approx(width(r"\text{(1-)}"), abs=1)

"""A column that says which set each row is in."""

import re

import numpy as np

from linviz.base.notices import Refusal
from linviz.core.arrays import Vector
from linviz.scene.tables.table import TEST, TRAIN, VALIDATION, Column, words_of

SETS = (
    dict.fromkeys(["train", "training"], TRAIN)
    | dict.fromkeys(["validation", "valid", "val"], VALIDATION)
    | dict.fromkeys(["test", "testing"], TEST)
)
YES, NO = ("true", "t", "1", "yes"), ("false", "f", "0", "no")
HEADINGS = {
    TRAIN: re.compile(r"train"),
    TEST: re.compile(r"(\b|^is)(test(ing|set)?|(hold|held) ?out)\b"),
    VALIDATION: re.compile(r"\b(val|valid|validation)\b"),
}
NEGATION = re.compile(r"\b(not|non)\b")


def names_sets(column: Column) -> bool:
    """Whether a column could be the split column."""
    if column.kind == "text":
        return all(level.lower() in (*SETS, *YES, *NO) for level in column.levels)
    return bool(np.isin(column.values[:1000], (0, 1)).all())


def read_sets(column: Column) -> Vector:
    """TRUE marks the set that the heading names, as in is_test; under any other heading, the training rows."""
    marked = next((one for one, heading in HEADINGS.items() if heading.search(words_of(column.name))), TRAIN)
    yes, no = (NO, YES) if NEGATION.search(words_of(column.name)) else (YES, NO)  # as in not_test
    sets = SETS | dict.fromkeys(yes, marked) | dict.fromkeys(no, TEST if marked == TRAIN else TRAIN)
    values, inverse = np.unique(column.values, return_inverse=True)
    for value in values:
        if column.text(value).lower() not in sets:
            cell = f"“{column.text(value)}”" if column.text(value) else "an empty cell"
            raise Refusal(
                f"The split column “{column.name}” holds {cell}. "
                "Each row must say train, validation or test; or TRUE or FALSE; or 1 or 0."
            )
    return np.array([sets[column.text(value).lower()] for value in values], dtype=float)[inverse]

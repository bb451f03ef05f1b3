import random

import numpy as np
import pytest

from linviz.scene.formulas.expressions import evaluated, resolved, rows_where
from linviz.scene.formulas.syntax import Mistake, parse, written
from linviz.scene.tables.table import Column, Table

nan = np.nan
TABLE = Table.of(
    [
        Column("x", np.array([1, 2, 3, nan])),
        Column("unit price", np.array([4.0, 0, -1, 9])),
        Column("g", np.array([1, 0, nan, 1]), "text", ("US", "a`b")),
        Column("day", np.array([0.0, 1, 2, 3]), "date"),
    ]
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2 + 2 * 3", [5, 2, -3, nan]),
        ("2**3**2 / 2^-1 - 4 - X", [1019, 1018, 1017, nan]),
        ("np.log(`unit price`)", [np.log(4), nan, nan, np.log(9)]),
        ("x * (x > 1)", [0, 2, 3, nan]),
        ("!x > 1", [1, 0, 0, nan]),
        ("x > 2 | g == 'a`b'", [1, 0, 1, 1]),
        ('x < 3 & g != "US"', [1, 0, 0, nan]),
        ('day >= "1970-01-03"', [0, 0, 1, 1]),
    ],
)
def test_values_are_those_of_r(text, expected):
    np.testing.assert_allclose(evaluated(resolved(parse(text), TABLE), TABLE).values, expected)


def test_a_rule_does_not_hold_where_a_cell_is_missing():
    assert rows_where("x != 2", TABLE).tolist() == [True, False, True, False]


@pytest.mark.parametrize(
    ("text", "underlined", "says"),
    [
        ("x > dya", "dya", "Did you mean “day”"),
        ("g == US", "US", "quotes"),
        ("log(x > 1", "(", "never closed"),
        ("print(x) > 1", "print(x)", "“print”"),
        ("x = 1", "=", "=="),
        ("unit price > 1", "unit price", "backticks"),
        ("g > 1", "g", "holds text"),
        ("day > 2005", "2005", "holds dates"),
        ("x + 1", "x + 1", "not a condition"),
        ("(" * 31 + "x > 1" + ")" * 31, "x", "30 levels"),
        ("x > 1" + " " * 1995 + "0", "0", "2,000"),
    ],
    ids=range(11),
)
def test_a_mistake_is_explained_and_placed(text, underlined, says):
    with pytest.raises(Mistake, match=says) as caught:
        rows_where(text, TABLE)
    assert text[slice(*caught.value.span)] == underlined


def test_text_at_the_limits_is_accepted():
    assert rows_where("(" * 30 + "x > 1" + ")" * 30, TABLE).sum() == 2
    assert rows_where("+".join("x" * 998) + ">999", TABLE).sum() == 2


def test_random_text_is_refused_or_read_back_as_written():
    words = ["x", "g", "day", "`unit price`", "1", "'US'", "log(", "I(", "==", "**", *'()[]+-*/^:~&|!<>=,.`"\\é ']
    generator, accepted, places = random.Random(0), 0, []
    for _ in range(6000):
        text = "".join(generator.choices(words, k=generator.randint(0, 6)))
        try:
            tree = parse(text)
            assert parse(written(tree)) == tree
            accepted += len(evaluated(resolved(tree, TABLE), TABLE).values) == len(TABLE)
        except Mistake as mistake:
            places.append((0, *mistake.span, len(text)))
    assert all(list(place) == sorted(place) for place in places)
    assert accepted > 100

"""Numbers that stand for a missing value."""

import numpy as np
import pytest

from linviz.reading import ReadOptions, read_text

ORDINARY = [1, 2, 3, 5, 11]


def lost(options=None, **columns):
    """For each column, the values that became missing."""
    rows = [columns, *zip(*columns.values(), strict=True)]
    reading = read_text("\n".join(",".join(map(str, row)) for row in rows), options or ReadOptions())
    found = [np.array(given)[np.isnan(reading.table[name].values)].tolist() for name, given in columns.items()]
    assert [notice.code for notice in reading.notices] == ["missing-code"] * any(found)
    return found


@pytest.mark.parametrize("codes", [[99], [-9999], [-99.99], [999.9], [-200], [-30], [-999, 999], [-99, -999]])
def test_a_repeated_code_far_from_the_others_is_missing(codes):
    assert lost(x=ORDINARY + 2 * codes) == [2 * codes]
    assert lost(ReadOptions(keep_codes=True), x=ORDINARY + 2 * codes) == [[]]


@pytest.mark.parametrize(
    "values",
    [
        [*ORDINARY, -999],
        [*ORDINARY, 900, 900],
        [*ORDINARY, -250, -250],
        [*ORDINARY, 998, 998],
        [1, 2, 3, 5, 5, -999, -999],
        [0, 2, 3, 5, 10, -30, -30],
        [120, 450, 780, 310, 640, 999, 999],
        [0.01, 0.02, 0.03, 0.04, 0.05, 0.99, 0.99],
    ],
)
def test_other_extremes_are_values(values):
    assert lost(x=values) == [[]]


def test_a_large_code_counts_in_other_columns_where_it_lies_outside_the_rest():
    assert lost(
        proof=[*ORDINARY, -200, -200],
        once=[0, 300, 900, 1200, 1500, 1700, -200],
        inside=[-500, -300, 0, 100, 400, -200, -200],
        few=[0, 1, 0, 1, 0, 1, -200],
    ) == [[-200, -200], [-200], [], []]


def test_a_small_code_counts_only_in_its_own_column():
    assert lost(proof=[*ORDINARY, 99, 99], age=[20, 35, 50, 64, 80, 99, 99]) == [[99, 99], []]

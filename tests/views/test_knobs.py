import pytest

from linviz.catalog.common import DEGREE, LAMBDA
from linviz.views.parts.knobs import snapped


@pytest.mark.parametrize(
    ("parameter", "value", "wanted"),
    [(DEGREE, -4, 1), (DEGREE, 3.6, 4), (DEGREE, 99, 10), (LAMBDA, 0.5, 0), (LAMBDA, 2.3456, 2.35), (LAMBDA, 1e9, 10)],
)
def test_a_value_from_the_pointer_is_rounded_and_stays_in_the_range(parameter, value, wanted):
    assert snapped(parameter, value, 1, 10) == wanted

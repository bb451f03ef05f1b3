"""An answer that comes from the nearest training rows."""

from collections.abc import Callable
from typing import NamedTuple

from linviz.catalog.parameters import Parameter, Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Indices, Vector


class Voters(NamedTuple):
    """The training rows that vote at one query, nearest first."""

    rows: Indices
    votes: Vector
    """1 each, or less for rows that are tied for the last places."""
    radius: float
    power: float
    """The p of the norm that distance is measured in."""


class Neighborhood(NamedTuple):
    size: Parameter[int]
    voters: Callable[[Problem, Settings, Vector], Voters]
    """At one design row."""

"""A solver with steps to watch."""

from collections.abc import Callable
from typing import NamedTuple

from linviz.catalog.common import DESCENT_SOLVERS, SOLVER
from linviz.catalog.parameters import Settings


class Iteration(NamedTuple):
    has_steps: Callable[[Settings], bool]
    takes_start: Callable[[Settings], bool]
    """Whether the solver sets out from `Problem.start`."""


ITERATIVE = Iteration(lambda _: True, lambda _: True)
"""Whichever solver is chosen."""


def descends(settings: Settings) -> bool:
    return settings[SOLVER] in DESCENT_SOLVERS

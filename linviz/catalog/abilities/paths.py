"""The optimum at every λ."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linviz.catalog.abilities.thresholds import THRESHOLD
from linviz.catalog.common import LAMBDA
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import OfProblem, Problem, Solver
from linviz.core.arrays import Array, Vector
from linviz.core.steps import last

MAX_PATHS = 10
"""The number of paths cached for one problem. A long table's error curve asks for its path in several pieces."""


class Knots(NamedTuple):
    """Where an exact path bends or jumps."""

    lambdas: Vector
    """Descending, down to 0."""
    events: tuple[tuple[float, int, str], ...]
    """λ, the design column, and `enters` or `leaves`."""
    jumps: bool = False
    """Whether the path is constant between knots, rather than linear."""


class Path(NamedTuple):
    weights: Callable[[Problem, Settings, Vector], Array]
    """At each λ, in the order given, stacked along a new first axis."""
    span: OfProblem[tuple[float, float]]
    """The range of λ over which the fit to these rows visibly changes."""
    knots: OfProblem[Knots] | None = None
    freedom: Callable[[Problem, Settings, float, Vector], float] | None = None
    """The degrees of freedom of the fit at a λ with these weights. A free intercept counts."""


def cached_path(
    weights: Callable[[Problem, Settings, Vector], Array], problem: Problem, settings: Settings, lambdas: Vector
) -> Array:
    """Cache a path that takes many fits, since both its plot and the training error need it."""
    known: dict[Hashable, Array] = problem.remember("paths", dict)
    if (key := (settings.without(LAMBDA.name, THRESHOLD.name), lambdas.tobytes())) not in known:
        known[key] = weights(problem, settings, lambdas)
        if len(known) > MAX_PATHS:
            del known[next(iter(known))]
    return known[key].copy()


def warm_started(solver: Solver, problem: Problem, settings: Settings, lambdas: Vector) -> Array:
    """A path by refitting, each fit from that of the next larger λ."""
    fits: dict[float, Array] = {}
    previous = None
    for lam in sorted(set(lambdas.tolist()), reverse=True):
        # At 0 there may be no optimum, and then the answer depends on the start.
        posed = replace(problem, start=previous if lam > 0 else None)
        fits[lam] = previous = last(solver(posed, settings.set(LAMBDA, lam))).weights
    return np.array([fits[lam] for lam in lambdas.tolist()])

"""The optimum at every λ."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linviz.catalog.abilities.losses import Loss
from linviz.catalog.abilities.penalties import Penalty
from linviz.catalog.abilities.thresholds import THRESHOLD
from linviz.catalog.common import LAMBDA
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import OfProblem, Problem, Solver
from linviz.core.arrays import Array, Vector
from linviz.core.steps import Step, last

MOST_PATHS = 10
"""That are remembered for one problem. A long table's error curve asks for its path in several pieces."""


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


def point_on(path: Path, loss: Loss, penalty: Penalty) -> Solver:
    """The solver of a model whose whole path is computed exactly: a fit is one point of it."""

    def steps(problem: Problem, settings: Settings) -> Iterator[Step]:
        weights = path.weights(problem, settings, np.array([settings[LAMBDA]]))[0]
        objective = loss.value(problem, settings, weights) + penalty.value(problem, settings, weights)
        yield Step(weights, objective, "converged")

    return steps


def remembered(
    weights: Callable[[Problem, Settings, Vector], Array], problem: Problem, settings: Settings, lambdas: Vector
) -> Array:
    """A path that takes many fits is found once, for the picture of it and for the training error."""
    known: dict[Hashable, Array] = problem.remember("paths", dict)
    if (key := (settings.without(LAMBDA.name, THRESHOLD.name), lambdas.tobytes())) not in known:
        known[key] = weights(problem, settings, lambdas)
        if len(known) > MOST_PATHS:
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

"""Turns a line through two hand-placed points into a linear model's weights, at any degree and in any basis."""

from collections.abc import Callable

import numpy as np

from linviz.base.pacing import checkpoint
from linviz.catalog.model import Model
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import Problem
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.regression.ridge import Spectrum

STEEPNESS_POWERS = np.arange(-14.0, 7.0, 2.0)
"""The powers of 2 that are tried first. The last is steep enough for a separating boundary to cost nearly nothing."""
REFINEMENTS = 16


def line_weights(model: Model, problem: Problem, settings: Settings, inputs: Matrix, placed: Matrix) -> Array | None:
    """None unless the points make a line over one input, or a boundary between two classes over two."""
    if placed.shape != (2, 2):
        return None
    run, rise = placed[1] - placed[0]
    if model.is_linear_regression and inputs.shape[1] == 1 and run:
        at_mean = placed[0, 1] + rise / run * (inputs.mean() - placed[0, 0])
        return np.asarray(_imitations(problem, inputs) @ (at_mean, rise / run))
    if len(problem.classes) == 2 and inputs.shape[1] == 2 and (run or rise):
        normal = np.array([-rise, run])
        spread = float(np.sqrt(np.mean(((inputs - placed[0]) @ normal) ** 2))) or 1.0
        distance = np.append((inputs.mean(axis=0) - placed[0]) @ normal, normal) / spread
        return _boundary_weights(model, problem, model.complete(problem, settings), inputs, distance)
    return None


def _imitations(problem: Problem, inputs: Matrix) -> Matrix:
    """Columns of weights with which the design comes closest to a constant 1 and to each centered input."""

    def solve() -> Matrix:
        wanted = np.column_stack([np.ones(len(inputs)), inputs - inputs.mean(axis=0)])
        return Spectrum(problem.design, wanted, problem.free_intercept).weights(0.0)

    return problem.remember(_imitations, solve)


def _boundary_weights(model: Model, problem: Problem, settings: Settings, inputs: Matrix, distance: Vector) -> Matrix:
    """A boundary says neither which side is which nor how fast the scores change, so it gets the best of both."""
    vectors, imitations = len(model.vector_names(problem, settings)), _imitations(problem, inputs)
    # How the second class's lead follows from the weight vectors' scores is read off the model's own predictor.
    probed = model.predictor(problem, settings, np.eye(vectors))(np.eye(vectors + 1, vectors, -1))
    lead = probed[:, 1] - probed[:, 0] - model.needed_lead(settings, problem.classes)
    gains = lead[1:] - lead[0]

    def weights_at(steepness: float) -> Matrix:
        return np.outer(imitations @ (steepness * distance) - lead[0] * imitations[:, 0], gains / (gains @ gains))

    def objective(steepness: float) -> float:
        checkpoint(30.0 * problem.design.size)
        return model.objective(problem, settings, weights_at(steepness))

    return weights_at(_best_steepness(objective))


def _best_steepness(objective: Callable[[float], float]) -> float:
    """The objective is convex, so its minimum lies beside the best of a coarse grid."""
    best = float(min((sign * 2.0**power for sign in (1, -1) for power in STEEPNESS_POWERS), key=objective))
    for halvings in range(REFINEMENTS):
        factor = 2.0 ** (0.5**halvings)
        best = min(best, best / factor, best * factor, key=objective)
    return best

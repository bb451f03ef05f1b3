"""The loss: the part of the objective that measures the fit to the targets."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from linviz.base.pacing import checkpoint
from linviz.catalog.parameters import Settings
from linviz.catalog.problem import AtWeights, Problem
from linviz.core.arrays import Array, Matrix, Vector
from linviz.core.robust.potentials import Potential, Square

Curve: TypeAlias = Callable[[Array], Array]
Deviance: TypeAlias = Callable[[Array, Vector], Array]
"""Each row's, from the predictions and the targets."""


class ResidualLoss(NamedTuple):
    """A loss that is the sum of `curve` over the residuals of a linear regression."""

    curve: Callable[[Settings], Curve]
    potential: Callable[[Settings], Potential] | None = None
    """The same curve with its weight ω, if that is finite."""


class MarginLoss(NamedTuple):
    """A loss that is `factor` times the sum of `curve` over the margins of a linear classifier."""

    name: str
    curve: Callable[[Settings], Curve]
    margins: AtWeights[Matrix]
    """For each training row, one for each term of its loss."""
    factor: float = 1.0
    bound: Callable[[Array, float], Array] | None = None
    """The parabola above the curve that touches it at a given margin."""


class Loss(NamedTuple):
    """The objective without its penalty. One that is a sum over residuals or margins can be drawn."""

    value: AtWeights[float]
    residual: ResidualLoss | None = None
    margin: MarginLoss | None = None
    latex: str = ""


def residuals(problem: Problem, weights: Vector) -> Vector:
    checkpoint(problem.design.size)
    return problem.target - problem.design @ weights


def on_residuals(curve: Callable[[Settings], Curve], potential: Callable[[Settings], Potential] | None = None) -> Loss:
    return Loss(
        lambda problem, settings, weights: float(curve(settings)(residuals(problem, weights)).sum()),
        ResidualLoss(curve, potential),
    )


def _half_sum_of_squares(problem: Problem, settings: Settings, weights: Vector) -> float:
    errors = residuals(problem, weights)
    return float(errors @ errors) / 2


SQUARED = Loss(
    _half_sum_of_squares,
    ResidualLoss(lambda _: Square().value, lambda _: Square()),
    latex=r"\frac{1}{2}\|y - X\beta\|^2",
)
